package jarpress.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** This JVM's findings: lines of a heading, a tab and a rule. Each is written at once, so a killed JVM loses none. */
enum Log {
    BY_NAME("Classes found by name"),
    LOOKED_UP("Members looked up"),
    LISTED("Members listed"),
    ANNOTATIONS("Annotations read"),
    GENERICS("Generic signatures read"),
    PROXIES("Interfaces of proxies"),
    SERIALIZED("Serialized classes"),
    RESOURCES("Classes that resources are relative to"),
    NAMES("Class names asked for"),
    SCANNED("Class files read"),
    SHAPES("Supertypes, nesting and parameters asked for"),
    JNI("Looked up through JNI"),
    LINKED("What classes defined at run time link against");

    private static final Set<String> WRITTEN = ConcurrentHashMap.newKeySet();
    private static OutputStream file;

    private final String heading;

    Log(String heading) {
        this.heading = heading;
    }

    static void open(File folder) throws IOException {
        // A process id may be used again, or in another namespace. Each line is one appending write.
        file = new FileOutputStream(new File(folder, ProcessHandle.current().pid() + ".log"), true);
    }

    /** Returns whether the rule is new. */
    boolean rule(String option, String className, String members) {
        return rule(option + " class " + Syntax.name(className) + (members.isEmpty() ? "" : " { " + members + " }"));
    }

    boolean rule(String rule) {
        return write(heading + "\t" + rule);
    }

    /** A line with no heading tells of something that could not be recorded. */
    static void failure(Object subject, Throwable failure) {
        write("\t" + (subject + ": " + failure).replace('\n', ' '));
    }

    private static boolean write(String line) {
        try {
            boolean isNew = WRITTEN.add(line);
            if (isNew) file.write((line + "\n").getBytes(StandardCharsets.UTF_8));
            return isNew;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
