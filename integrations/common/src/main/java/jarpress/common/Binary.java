package jarpress.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The jarpress binary: where a repository has it, and how to run it. */
public final class Binary {
    /** The start of another message, or the indented heading of the closing table. */
    private static final Pattern ENDS_WARNING = Pattern.compile("\\p{Alpha}.*| +before +after");

    private final File file;
    private final File projectFolder;
    private final Path workFolder;
    private final Consumer<String> notes;
    private final Consumer<String> warnings;

    /**
     * The binary runs in {@code projectFolder}, and temporary files go to {@code workFolder}. What a successful run
     * prints goes to {@code notes} and {@code warnings}, line by line.
     */
    public Binary(File file, File projectFolder, File workFolder, Consumer<String> notes, Consumer<String> warnings) {
        this.file = file;
        this.projectFolder = projectFolder;
        this.workFolder = workFolder.toPath();
        this.notes = notes;
        this.warnings = warnings;
    }

    /** The classifier of this platform's binary, spelt as for protoc: {@code linux-x86_64} or {@code osx-aarch_64}. */
    public static String classifier() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "aarch_64");
        return (system.startsWith("mac") ? "osx" : system.startsWith("windows") ? "windows" : system) + "-" + processor;
    }

    public File file() {
        return file;
    }

    public Path workFolder() throws IOException {
        return Files.createDirectories(workFolder);
    }

    /** Runs jarpress, and returns its standard output. If it fails, the exception has its messages. */
    public String run(List<String> arguments) throws IOException, JarpressException {
        List<String> command = new ArrayList<>(List.of(executable().getAbsolutePath()));
        command.addAll(arguments);
        Path output = workFolder().resolve("stdout.txt");
        Path errors = workFolder().resolve("stderr.txt");
        ProcessBuilder builder = new ProcessBuilder(command).directory(projectFolder);
        builder.environment().put("NO_COLOR", "1");
        int status = waitFor(builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start());

        String messages = new String(Files.readAllBytes(errors), UTF_8).stripTrailing();
        if (status != 0) throw new JarpressException("jarpress failed with exit status " + status + ":\n" + messages);
        log(messages);
        return new String(Files.readAllBytes(output), UTF_8);
    }

    /** Logs each line at the level of its message. A warning goes on for as long as its lines are indented. */
    void log(String messages) {
        Consumer<String> level = notes;
        for (String line : (Iterable<String>) messages.lines()::iterator) {
            if (line.startsWith("warning")) level = warnings;
            else if (ENDS_WARNING.matcher(line).matches()) level = notes;
            level.accept(line);
        }
    }

    /** A file from a repository has no permission to run. If the cache that holds it is read-only, a copy gets it. */
    private File executable() throws IOException, JarpressException {
        if (!file.isFile()) throw new JarpressException("There is no jarpress binary at " + file + ".");
        if (file.canExecute() || file.setExecutable(true)) return file;
        Path copy = Files.copy(file.toPath(), workFolder().resolve(file.getName()), StandardCopyOption.REPLACE_EXISTING);
        if (!copy.toFile().setExecutable(true)) throw new JarpressException("Cannot make " + copy + " executable.");
        return copy.toFile();
    }

    private static int waitFor(Process process) throws InterruptedIOException {
        try {
            return process.waitFor();
        } catch (InterruptedException cancelled) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The build was cancelled while jarpress ran.");
        }
    }
}
