package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputDirectory;

/** Presses the program so that its unchanged tests can run against the result. */
@CacheableTask
public abstract class PressForTestsTask extends PressingTask {
    /** The test classes and the test libraries. What they refer to is kept. */
    @Classpath
    public abstract ConfigurableFileCollection getTests();

    /** Whether to write one jar for each input jar, as they are in a Spring Boot jar or a war. */
    @Input
    public abstract Property<Boolean> getKeepJarsApart();

    /** The folder to write. The class path of the result is this folder, followed by the jars in it. */
    @OutputDirectory
    public abstract DirectoryProperty getOutputFolder();

    @Override
    protected List<File> write(Press press, Binary binary) throws IOException, JarpressException {
        File folder = getOutputFolder().get().getAsFile();
        File mapping = getMapping().get().getAsFile();
        return press.writeForTests(binary, existing(getTests()), folder, mapping, getKeepJarsApart().get());
    }
}
