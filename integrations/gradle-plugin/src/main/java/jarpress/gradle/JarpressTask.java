package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;

/** Shrinks and optimizes jars into one jar. */
@CacheableTask
public abstract class JarpressTask extends PressingTask {
    /**
     * Whether the first jar decides the main class, even if its manifest names none. Its only class with a main method
     * is then taken, and never the {@code Main-Class} of another jar.
     */
    @Input
    public abstract Property<Boolean> getFindMainClass();

    /** The packages to move, each as {@code FROM=TO}. */
    @Input
    public abstract ListProperty<String> getRelocate();

    /** With {@code api}, the package below which the dependencies are to move. */
    @Input
    @Optional
    public abstract Property<String> getRelocateDependencies();

    /** A mapping whose new names the output is to follow, as with {@code -applymapping}. */
    @InputFile
    @Optional
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getApplyMapping();

    /** The jar to write. */
    @OutputFile
    public abstract RegularFileProperty getOutputJar();

    @Override
    protected List<File> write(Press press, Binary binary) throws IOException, JarpressException {
        press.findsMainClass = getFindMainClass().get();
        press.relocate.addAll(getRelocate().get());
        press.relocateDependencies = getRelocateDependencies().getOrNull();
        press.applyMapping = getApplyMapping().getAsFile().getOrNull();
        return press.writeJar(binary, getOutputJar().get().getAsFile(), getMapping().getAsFile().getOrNull());
    }
}
