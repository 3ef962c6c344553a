package jarpress;

/** ProGuard's command line, for a class path that has the real {@code proguard.ProGuard} too. */
public final class ProGuard {
    private ProGuard() {}

    public static void main(String[] arguments) throws InterruptedException {
        Launcher.run("proguard", arguments);
    }
}
