package proguard;

/** Stands in for the main class of ProGuard. */
public final class ProGuard {
    private ProGuard() {}

    public static void main(String[] arguments) throws InterruptedException {
        jarpress.Launcher.run("proguard", arguments);
    }
}
