import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Links every class of a jar, which verifies it, and fails if the JVM rejects one. */
public class VerifyJar {
    public static void main(String[] args) throws Exception {
        boolean rejected = false;
        File file = new File(args[0]);
        try (JarFile jar = new JarFile(file);
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {file.toURI().toURL()}, ClassLoader.getPlatformClassLoader())) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                String path = entry.getName();
                if (!path.endsWith(".class") || path.startsWith("META-INF/") || path.equals("module-info.class")) {
                    continue;
                }
                String name = path.substring(0, path.length() - ".class".length()).replace('/', '.');
                try {
                    // Asking for fields links a class without initializing it. Constructors would skip interfaces.
                    Class.forName(name, false, loader).getDeclaredFields();
                } catch (NoClassDefFoundError absentDependency) {
                    // Programs may refer to optional classes. Running shows whether a needed one is gone.
                } catch (LinkageError error) {
                    System.out.println(name + ": " + error);
                    rejected = true;
                }
            }
        }
        System.exit(rejected ? 1 : 0);
    }
}
