package jarpress;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** Starts the jarpress binary for a build tool that believes that it has started ProGuard or R8. */
public final class Launcher {
    private static final String BINARY = File.separatorChar == '\\' ? "jarpress.exe" : "jarpress";

    private Launcher() {}

    /** Runs {@code jarpress PEER ARGUMENTS}, and exits with its status if that is not 0. */
    public static void run(String peer, String[] arguments) throws InterruptedException {
        int status;
        try {
            Process process = command(peer, arguments).inheritIO().start();
            // A build that is cancelled ends this JVM only.
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
            status = process.waitFor();
        } catch (IOException cause) {
            System.err.println("error: cannot start jarpress: " + cause.getMessage());
            System.err.println("  = help: put it beside this jar or on PATH, or set JARPRESS to its path");
            status = 1;
        }
        if (status != 0) System.exit(status);
    }

    private static ProcessBuilder command(String peer, String[] arguments) {
        List<String> words = new ArrayList<>(Arrays.asList(binary(), peer));
        // Rules may use any system property in a file name. The JVM's own `sun.` ones repeat the whole command line.
        for (String name : new TreeSet<>(System.getProperties().stringPropertyNames())) {
            if (!name.startsWith("sun.") && !name.equals("java.class.path") && !name.equals("line.separator")) {
                words.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        words.addAll(Arrays.asList(arguments));
        // Without this, quotes inside an argument get lost on Windows.
        System.setProperty("jdk.lang.Process.allowAmbiguousCommands", "false");
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return command;
    }

    /** What JARPRESS names, else the binary beside this jar, else the one on PATH. */
    private static String binary() {
        String named = System.getenv("JARPRESS");
        if (named != null && !named.isEmpty()) return named;
        try {
            File jar = new File(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            File neighbour = new File(jar.getParentFile(), BINARY);
            return neighbour.isFile() ? neighbour.getPath() : BINARY;
        } catch (URISyntaxException | IllegalArgumentException notAFile) {
            return BINARY;
        }
    }
}
