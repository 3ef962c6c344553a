package jarpress.common;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** Small operations on jars and folders. */
final class Jars {
    private Jars() {}

    /** The manifest of a jar. It is empty for a jar without one, and for any other kind of input. */
    static Manifest manifest(File input) throws IOException {
        if (!input.isFile()) return new Manifest();
        try (JarFile jar = new JarFile(input, false)) {
            return jar.getManifest() == null ? new Manifest() : jar.getManifest();
        } catch (ZipException notAJar) {
            // jarpress also takes class files, and reports a damaged jar by itself.
            return new Manifest();
        }
    }

    /** Whether the input is a jar with an entry of such a name. */
    static boolean hasEntry(File input, Predicate<String> accepts) throws IOException {
        if (!input.isFile()) return false;
        try (JarFile jar = new JarFile(input, false)) {
            return jar.stream().anyMatch(entry -> accepts.test(entry.getName()));
        } catch (ZipException notAJar) {
            return false;
        }
    }

    /** Copies a jar into {@code folder}, with another {@code Main-Class}, or without one if that is null. */
    static File withMainClass(File jar, String mainClass, Path folder) throws IOException {
        Manifest manifest = manifest(jar);
        Attributes attributes = manifest.getMainAttributes();
        attributes.putIfAbsent(Attributes.Name.MANIFEST_VERSION, "1.0");
        if (mainClass == null) attributes.remove(Attributes.Name.MAIN_CLASS);
        else attributes.put(Attributes.Name.MAIN_CLASS, mainClass);

        Path copy = Files.createDirectories(folder).resolve(jar.getName());
        // Unlike `Files.copy`, this gives a file that is writable even if the jar is not.
        try (OutputStream out = Files.newOutputStream(copy)) {
            Files.copy(jar.toPath(), out);
        }
        try (FileSystem files = FileSystems.newFileSystem(copy, (ClassLoader) null)) {
            Files.createDirectories(files.getPath("META-INF"));
            try (OutputStream out = Files.newOutputStream(files.getPath(JarFile.MANIFEST_NAME))) {
                manifest.write(out);
            }
        }
        return copy.toFile();
    }

    /** Creates {@code folder}, or deletes all that is in it. */
    static Path emptyFolder(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : (Iterable<Path>) files.sorted(Comparator.reverseOrder())::iterator) Files.delete(file);
            }
        }
        return Files.createDirectories(folder);
    }
}
