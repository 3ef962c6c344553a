package jarpress.gradle;

import jarpress.common.JarpressException;
import jarpress.common.Recording;
import java.io.IOException;
import java.io.UncheckedIOException;
import javax.inject.Inject;
import org.gradle.api.GradleException;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.api.tasks.testing.Test;

/** Runs tests against the unpressed classes, and writes keep rules for the reflection that they lead to. */
@UntrackedTask(because = "It adds to a source file, which no cache may overwrite.")
public abstract class RecordTask extends Test {
    /** The jarpress binary. A test task's {@code executable} is that of its JVM. */
    @Internal
    public abstract RegularFileProperty getJarpressExecutable();

    /** The rule file to create or add to. */
    @OutputFile
    public abstract RegularFileProperty getRecordedRules();

    @Inject
    protected abstract ProjectLayout getLayout();

    @Override
    @TaskAction
    public void executeTests() {
        try {
            Recording recording = new Recording(BinaryLocator.forTask(this, getJarpressExecutable(), getLayout()));
            environment(Recording.VARIABLE, recording.jvmOptions(getEnvironment().get(Recording.VARIABLE)));
            super.executeTests();
            recording.finish(getRecordedRules().get().getAsFile());
        } catch (JarpressException failure) {
            throw new GradleException(failure.getMessage());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
