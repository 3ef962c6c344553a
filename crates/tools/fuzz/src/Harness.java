import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.jar.*;
import javax.tools.*;

/** Compiles and runs one program after another, which saves the start of a JVM and keeps javac warm. */
public class Harness {
    static final int TIME_LIMIT_SECONDS = 20;
    static JavaCompiler javac;
    static StandardJavaFileManager files;

    /** A request is a line of words between tabs. The answer ends with a line of a NUL and a status. */
    public static void main(String[] args) throws Exception {
        // Each program has the path of the one before.
        URLConnection.setDefaultUseCaches("jar", false);
        PrintStream answers = System.out;
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            List<String> words = List.of(line.split("\t"));
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
            FutureTask<Boolean> task = new FutureTask<>(() -> words.get(0).equals("run")
                    ? run(new File(words.get(1)))
                    : compile(words.get(1), words.get(2), words.subList(3, words.size())));
            new Thread(task).start();
            String status = "failed";
            try {
                // The first compilation is slow, but it ends.
                if (words.get(0).equals("run") ? task.get(TIME_LIMIT_SECONDS, TimeUnit.SECONDS) : task.get()) status = "done";
            } catch (ExecutionException failure) {
                failure.getCause().printStackTrace(System.out);
            } catch (TimeoutException endless) {
                // Nothing else stops a thread.
                Runtime.getRuntime().halt(1);
            }
            answers.print(printed.toString(StandardCharsets.UTF_8) + "\0" + status + "\n");
            answers.flush();
        }
    }

    /** `--release` would write the same classes, but opens the platform's signatures anew each time. */
    static boolean compile(String release, String output, List<String> sources) {
        if (javac == null) {
            javac = ToolProvider.getSystemJavaCompiler();
            files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        }
        List<String> options = List.of("-source", release, "-target", release, "-g", "-proc:none", "-nowarn", "-Xlint:none", "-d", output);
        StringWriter messages = new StringWriter();
        boolean compiled = javac.getTask(messages, files, null, options, null, files.getJavaFileObjectsFromStrings(sources)).call();
        System.out.print(messages);
        return compiled;
    }

    static boolean run(File file) throws Exception {
        try (JarFile jar = new JarFile(file);
                URLClassLoader loader = new URLClassLoader(new URL[] {file.toURI().toURL()}, null)) {
            List<Class<?>> classes = new ArrayList<>();
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    classes.add(Class.forName(entry.getName().replace(".class", "").replace('/', '.'), false, loader));
                }
            }
            // Asking for fields links a class, and so verifies it, without initializing it.
            for (Class<?> type : classes) type.getDeclaredFields();
            Class.forName("Main", true, loader).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            if (Boolean.getBoolean("harness.resolveAll")) {
                for (Class<?> type : classes) resolveMethods(type);
            }
            return true;
        }
    }

    /**
     * `-Xcomp` compiles a method when a call is resolved to it and its class is initialized. That misses an override
     * that is reached through a call site resolved earlier, so which methods it sees changes with the shape of the code.
     */
    static void resolveMethods(Class<?> type) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
        for (Method method : type.getDeclaredMethods()) {
            MethodType signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            if (Modifier.isStatic(method.getModifiers())) {
                lookup.findStatic(type, method.getName(), signature);
            } else {
                lookup.findVirtual(type, method.getName(), signature);
            }
        }
    }
}
