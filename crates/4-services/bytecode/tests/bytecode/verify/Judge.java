import java.io.IOException;
import java.util.jar.JarFile;

/**
 * Prints whether the JVM accepts each class that the entry `cases` of a jar lists, as a folder and a name. The other
 * classes come from the root of the jar.
 */
public class Judge extends ClassLoader {
    private final JarFile jar;
    private final String folder;

    Judge(JarFile jar, String folder) {
        super(null);
        this.jar = jar;
        this.folder = folder;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        var entry = jar.getEntry(folder + path);
        try (var input = jar.getInputStream(entry != null ? entry : jar.getEntry(path))) {
            byte[] bytes = input.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public static void main(String[] args) throws Exception {
        JarFile jar = new JarFile(args[0]);
        for (String line : new String(jar.getInputStream(jar.getEntry("cases")).readAllBytes()).split("\n")) {
            String[] words = line.split(" ");
            try {
                // Reflection on members links a class without initializing it.
                Class.forName(words[1], false, new Judge(jar, words[0])).getDeclaredFields();
                System.out.println("ok");
            } catch (VerifyError | ClassFormatError error) {
                System.out.println(error.toString().replace('\n', ' '));
            }
        }
    }
}
