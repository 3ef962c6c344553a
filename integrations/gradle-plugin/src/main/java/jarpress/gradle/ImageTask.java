package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.work.DisableCachingByDefault;

/** Presses jars into a folder that runs with no Java installed. */
@DisableCachingByDefault(because = "The runtime is this machine's, and its archive depends on the dates of files.")
public abstract class ImageTask extends ShippingTask {
    /** The launcher's name. */
    @Input
    public abstract Property<String> getImageName();

    /** More arguments for {@code jarpress image}, such as {@code --locales=de}. */
    @Input
    public abstract ListProperty<String> getImageArguments();

    /** The folder to write. */
    @OutputDirectory
    public abstract DirectoryProperty getImageFolder();

    @Override
    protected List<File> write(Press press, Binary binary) throws IOException, JarpressException {
        File folder = getImageFolder().get().getAsFile();
        File mapping = getMapping().getAsFile().getOrNull();
        return withSettings(press).writeImage(binary, folder, getImageName().get(), getImageArguments().get(), mapping);
    }
}
