package jarpress.maven;

import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Presses what {@code press} does into {@code target/image}, a folder that runs with no Java installed. */
@Mojo(
        name = "image",
        defaultPhase = LifecyclePhase.PACKAGE,
        requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME,
        threadSafe = true)
public class ImageMojo extends PressMojo {
    /** The folder to write. */
    @Parameter(property = "jarpress.imageFolder", defaultValue = "${project.build.directory}/image")
    private File imageFolder;

    /** The launcher's name. */
    @Parameter(defaultValue = "${project.artifactId}")
    private String imageName;

    /** More arguments for {@code jarpress image}, such as {@code --locales=de}. */
    @Parameter
    private List<String> imageArguments = List.of();

    @Override
    protected void write(Press press, File input) throws IOException, JarpressException {
        File mapping = new File(project.getBuild().getDirectory(), "image.map");
        press.writeImage(binary(), imageFolder, imageName, imageArguments, mapping);
    }
}
