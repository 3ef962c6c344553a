package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.OutputFile;

/** Shrinks and optimizes jars into one jar. */
@CacheableTask
public abstract class JarpressTask extends ShippingTask {
    /** The jar to write. */
    @OutputFile
    public abstract RegularFileProperty getOutputJar();

    @Override
    protected List<File> write(Press press, Binary binary) throws IOException, JarpressException {
        return withSettings(press).writeJar(binary, getOutputJar().get().getAsFile(), getMapping().getAsFile().getOrNull());
    }
}
