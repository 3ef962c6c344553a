import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.util.Arrays;

/** Runs a main method again and again in one JVM, and writes the nanoseconds of the fastest run to a file. */
public class Repeat {
    /** The JVM's compilers need most of this for a program as large as a Java compiler. */
    private static final long NANOSECONDS = 15_000_000_000L;

    private static final class Exit extends Error {}

    /** The arguments are the file, the main class, and its own arguments. */
    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        Method main = Class.forName(args[1]).getMethod("main", String[].class);
        main.setAccessible(true);
        System.setSecurityManager(new SecurityManager() {
            @Override public void checkPermission(Permission permission) {}
            @Override public void checkPermission(Permission permission, Object context) {}
            @Override public void checkExit(int status) { throw new Exit(); }
        });
        long fastest = Long.MAX_VALUE;
        for (long first = System.nanoTime(); System.nanoTime() - first < NANOSECONDS; ) {
            long start = System.nanoTime();
            try {
                main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
            } catch (InvocationTargetException thrown) {
                if (!(thrown.getCause() instanceof Exit)) throw thrown;
            }
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        Files.writeString(Path.of(args[0]), Long.toString(fastest));
        System.setSecurityManager(null);
        Runtime.getRuntime().halt(0);
    }
}
