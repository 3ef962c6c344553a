package jarpress.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import jarpress.common.Binary;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Remembers what the last run read and wrote, so that a build in which nothing has changed does not press again.
 *
 * <p>Dates say nothing here, since Shade and Spring Boot write their jars anew in every build. So the state is a digest
 * of contents. Its file has that digest on the first line, and then the files that the rules named.
 */
final class LastRun {
    private static final byte[] ZIP_START = {'P', 'K'};

    private final Path stateFile;
    private final List<File> outputs;
    private final String digestOfInputs;

    LastRun(Binary binary, Press press, List<File> outputs) throws IOException {
        this.stateFile = binary.workFolder().resolve("last-run.txt");
        this.outputs = outputs;
        List<File> files = new ArrayList<>(List.of(binary.file(), new File(press.jdk, "release")));
        files.addAll(press.inputs);
        files.addAll(press.libraries);
        digestOfInputs = digest(press.describe(), files);
    }

    boolean isUpToDate() throws IOException {
        List<String> lines = Files.exists(stateFile) ? Files.readAllLines(stateFile) : List.of();
        List<File> ruleInputs = lines.stream().skip(1).map(File::new).collect(Collectors.toList());
        return !lines.isEmpty() && lines.get(0).equals(state(ruleInputs));
    }

    void save(List<File> ruleInputs) throws IOException {
        List<String> lines = new ArrayList<>(List.of(state(ruleInputs)));
        ruleInputs.forEach(file -> lines.add(file.getPath()));
        Files.write(stateFile, lines);
    }

    private String state(List<File> ruleInputs) throws IOException {
        return digest(digestOfInputs, Stream.concat(ruleInputs.stream(), outputs.stream()).collect(Collectors.toList()));
    }

    private static String digest(String text, List<File> files) throws IOException {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("Every JVM has SHA-256.", impossible);
        }
        OutputStream out = new DigestOutputStream(OutputStream.nullOutputStream(), digest);
        out.write(text.getBytes(UTF_8));
        for (File file : files) {
            out.write(("\0" + file + " " + file.exists()).getBytes(UTF_8));
            if (!file.exists()) continue;
            try (Stream<Path> tree = Files.walk(file.toPath(), FileVisitOption.FOLLOW_LINKS)) {
                for (Path path : (Iterable<Path>) tree.filter(Files::isRegularFile).sorted()::iterator) add(path, out);
            }
        }
        return Base64.getEncoder().encodeToString(digest.digest());
    }

    /** A plain zip counts by the names and contents of its entries, and any other file by its bytes. */
    private static void add(Path file, OutputStream out) throws IOException {
        boolean isZip;
        try (InputStream in = Files.newInputStream(file)) {
            isZip = file.toString().matches(".*\\.[jw]ar") && Arrays.equals(in.readNBytes(ZIP_START.length), ZIP_START);
        }
        out.write(("\0" + file + " " + (isZip ? "zip" : Files.size(file))).getBytes(UTF_8));
        if (!isZip) {
            Files.copy(file, out);
            return;
        }
        try (ZipFile zip = new ZipFile(file.toFile())) {
            // Shade gives the entries another order when it finds its own earlier output in the place of the jar.
            Stream<ZipEntry> entries = zip.stream().map(ZipEntry.class::cast).sorted(Comparator.comparing(ZipEntry::getName));
            for (ZipEntry entry : (Iterable<ZipEntry>) entries::iterator) {
                out.write(("\0" + entry.getName() + " " + entry.getSize() + " " + entry.getComment()).getBytes(UTF_8));
                try (InputStream in = zip.getInputStream(entry)) {
                    in.transferTo(out);
                }
            }
        } catch (ZipException damaged) {
            // A damaged output is written again, and jarpress names a damaged input.
            Files.copy(file, out);
        }
    }
}
