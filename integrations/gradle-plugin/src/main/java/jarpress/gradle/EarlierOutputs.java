package jarpress.gradle;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Copies of a task's output files, for a failure that shows only once jarpress has replaced them. */
final class EarlierOutputs {
    /** An output that did not exist has a copy that does not either. */
    private final Map<Path, Path> copies = new HashMap<>();

    EarlierOutputs(Iterable<File> outputs, Path folder) throws IOException {
        for (File output : outputs) {
            if (output.isDirectory()) continue;
            Path copy = folder.resolve("earlier-" + copies.size());
            Files.deleteIfExists(copy);
            if (output.exists()) Files.copy(output.toPath(), copy);
            copies.put(output.toPath(), copy);
        }
    }

    void restore() throws IOException {
        for (Map.Entry<Path, Path> entry : copies.entrySet()) {
            if (Files.exists(entry.getValue())) Files.move(entry.getValue(), entry.getKey(), REPLACE_EXISTING);
            else Files.deleteIfExists(entry.getKey());
        }
    }
}
