package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputFile;

/** Shrinks and optimizes jars into one jar. */
@CacheableTask
public abstract class JarpressTask extends PressingTask {
    /**
     * Whether the first jar decides the main class, even if its manifest names none. Its only class with a main method
     * is then taken, and never the {@code Main-Class} of another jar.
     */
    @Input
    public abstract Property<Boolean> getFindMainClass();

    /** The jar to write. */
    @OutputFile
    public abstract RegularFileProperty getOutputJar();

    @Override
    protected List<File> write(Press press, Binary binary) throws IOException, JarpressException {
        press.findsMainClass = getFindMainClass().get();
        return press.writeJar(binary, getOutputJar().get().getAsFile(), getMapping().getAsFile().getOrNull());
    }
}
