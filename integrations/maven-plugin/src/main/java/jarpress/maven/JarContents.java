package jarpress.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Tells which dependencies a jar already holds. */
final class JarContents {
    private final File jar;
    private final List<ZipEntry> entries;

    JarContents(File jar) throws IOException {
        this.jar = jar;
        entries = entriesOf(jar);
    }

    /** Whether it is a Spring Boot jar or a war. */
    boolean hasNestedLayout() {
        return jar.getName().endsWith(".war") || entries.stream().anyMatch(it -> it.getName().startsWith("BOOT-INF/"));
    }

    /** The dependencies that are not an entry of the jar. Plugins rename such entries, so contents are compared. */
    List<File> notNested(List<File> dependencies) throws IOException {
        List<File> absent = new ArrayList<>();
        for (File dependency : dependencies) {
            CRC32 checksum = new CRC32();
            if (dependency.isFile()) checksum.update(Files.readAllBytes(dependency.toPath()));
            long size = dependency.length();
            if (entries.stream().noneMatch(it -> it.getSize() == size && it.getCrc() == checksum.getValue())) {
                absent.add(dependency);
            }
        }
        return absent;
    }

    /** The dependencies that have no class in the jar. One that was relocated is among them, which only costs size. */
    List<File> notUnpacked(List<File> dependencies) throws IOException {
        Set<String> classes = entries.stream()
                .map(ZipEntry::getName)
                .filter(name -> name.endsWith(".class") && !name.endsWith("module-info.class"))
                .collect(Collectors.toSet());
        List<File> absent = new ArrayList<>();
        for (File dependency : dependencies) {
            if (!dependency.isFile() || entriesOf(dependency).stream().noneMatch(it -> classes.contains(it.getName()))) {
                absent.add(dependency);
            }
        }
        return absent;
    }

    private static List<ZipEntry> entriesOf(File jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.stream().collect(Collectors.toList());
        }
    }
}
