package jarpress.common;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the classes that have a {@code public static void main(String[])}. It reads them, since they may be too new to load. */
final class MainMethods {
    private static final int MAGIC = 0xCAFEBABE;
    private static final int PUBLIC_STATIC = Modifier.PUBLIC | Modifier.STATIC;

    /** The size of a constant after its tag, by tag (JVMS 4.4). A UTF-8 constant states its own size. */
    private static final int[] CONSTANT_SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final int UTF8 = 1;

    private MainMethods() {}

    /** The binary names of such classes in a jar or a class folder. */
    static SortedSet<String> in(File input) throws IOException {
        if (input.isDirectory()) return under(input.toPath());
        try (FileSystem jar = FileSystems.newFileSystem(input.toPath(), (ClassLoader) null)) {
            return under(jar.getPath("/"));
        }
    }

    private static SortedSet<String> under(Path root) throws IOException {
        SortedSet<String> names = new TreeSet<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : (Iterable<Path>) files.filter(Files::isRegularFile)::iterator) {
                String path = root.relativize(file).toString();
                if (path.endsWith(".class") && !path.startsWith("META-INF") && hasMain(Files.readAllBytes(file))) {
                    names.add(path.replaceFirst("\\.class$", "").replace(root.getFileSystem().getSeparator(), "."));
                }
            }
        }
        return names;
    }

    private static boolean hasMain(byte[] classFile) {
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile));
            if (in.readInt() != MAGIC) return false;
            in.skipBytes(4); // The version.
            String[] texts = readTexts(in);
            in.skipBytes(6); // The flags, the name and the superclass.
            in.skipBytes(2 * in.readUnsignedShort()); // The interfaces.
            readMembers(in, texts); // The fields.
            return readMembers(in, texts);
        } catch (IOException | IndexOutOfBoundsException damaged) {
            // jarpress reads the same file next, and says what is wrong with it.
            return false;
        }
    }

    /** Reads the constant pool, and returns its UTF-8 constants by index. */
    private static String[] readTexts(DataInputStream in) throws IOException {
        String[] texts = new String[in.readUnsignedShort()];
        for (int index = 1; index < texts.length; index++) {
            int tag = in.readUnsignedByte();
            if (tag == UTF8) texts[index] = in.readUTF();
            in.skipBytes(CONSTANT_SIZES[tag]);
            // A long or a double takes two indexes.
            if (CONSTANT_SIZES[tag] == 8) index++;
        }
        return texts;
    }

    /** Reads the table of fields or of methods, and returns whether it has a main method. */
    private static boolean readMembers(DataInputStream in, String[] texts) throws IOException {
        boolean found = false;
        for (int members = in.readUnsignedShort(); members > 0; members--) {
            boolean isPublicStatic = (in.readUnsignedShort() & PUBLIC_STATIC) == PUBLIC_STATIC;
            String name = texts[in.readUnsignedShort()];
            String descriptor = texts[in.readUnsignedShort()];
            found |= isPublicStatic && "main".equals(name) && "([Ljava/lang/String;)V".equals(descriptor);
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipBytes(2);
                in.skipBytes(in.readInt());
            }
        }
        return found;
    }
}
