package jarpress.common;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Records the reflection of test JVMs that the build tool starts. */
public final class Recording {
    /** The variable that hands the agent to a JVM, and to every JVM that this one starts. */
    public static final String VARIABLE = "JAVA_TOOL_OPTIONS";
    /** Where a project's recorded rules go by default. */
    public static final String RULES = Press.RULES_FOLDER + "/recorded.pro";

    private final Binary binary;
    private final Path folder;
    private final String agent;

    /** Unpacks the agent, and forgets what an earlier recording has logged. */
    public Recording(Binary binary) throws IOException, JarpressException {
        this.binary = binary;
        folder = Jars.emptyFolder(binary.workFolder().resolve("recording"));
        agent = binary.run(List.of("record", "--start=" + folder)).strip();
    }

    /** The value of {@link #VARIABLE} for a test JVM, given the value that it would otherwise have, or null. */
    public String jvmOptions(Object others) {
        return others == null ? agent : agent + " " + others;
    }

    /** Adds rules for what the JVMs did to the file {@code rules}. */
    public void finish(File rules) throws IOException, JarpressException {
        Files.createDirectories(rules.toPath().toAbsolutePath().getParent());
        binary.run(List.of("record", "--finish=" + folder, "--output=" + rules));
    }
}
