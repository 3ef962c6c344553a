package jarpress.gradle;

import jarpress.common.Press;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.work.DisableCachingByDefault;

/** The settings of a jar or an image that the build for tests does not have. */
@DisableCachingByDefault(because = "The subclasses declare the outputs.")
public abstract class ShippingTask extends PressingTask {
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

    Press withSettings(Press press) {
        press.findsMainClass = getFindMainClass().get();
        press.relocate.addAll(getRelocate().get());
        press.relocateDependencies = getRelocateDependencies().getOrNull();
        press.applyMapping = getApplyMapping().getAsFile().getOrNull();
        return press;
    }
}
