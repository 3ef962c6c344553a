package jarpress.maven;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.apache.maven.project.MavenProjectHelper;

/**
 * Shrinks and optimizes the project and its runtime dependencies into {@code target/NAME-min.jar}, and attaches that
 * jar and its mapping.
 *
 * <p>The project's own jar is never replaced. Maven's jar plugin would take the pressed jar for its own up-to-date
 * output, and the next build would shade or press it a second time.
 */
@Mojo(
        name = "press",
        defaultPhase = LifecyclePhase.PACKAGE,
        requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME,
        threadSafe = true)
public class PressMojo extends PressingMojo {
    /** A jar that already holds the dependencies, to press in the place of the one that the plugin would choose. */
    @Parameter
    private File input;

    /** The packages to move, each as {@code FROM=TO}. */
    @Parameter
    private List<String> relocate = List.of();

    /** With {@code api}, the package below which the dependencies are to move. */
    @Parameter
    private String relocateDependencies;

    /** A mapping whose new names the output is to follow, as with {@code -applymapping}. */
    @Parameter
    private File applyMapping;

    /** The end of the output's name, and its classifier in a repository. */
    @Parameter(defaultValue = "min")
    private String classifier;

    /** The date of the output's entries, in ISO 8601 or as seconds since 1970. By default 1 February 1980. */
    @Parameter(defaultValue = "${project.build.outputTimestamp}")
    private String outputTimestamp;

    @Inject
    private MavenProjectHelper projectHelper;

    @Override
    protected void run() throws IOException, JarpressException {
        Packaging packaging = new Packaging(project);
        packaging.checkComesBefore(execution);
        File jar = input != null ? input : packaging.jar();
        Press press = configuredPress();
        addInputs(press, packaging, jar);
        press.relocate.addAll(relocate);
        press.relocateDependencies = relocateDependencies;
        press.applyMapping = applyMapping;
        // By Maven's convention, a single character turns a parent's timestamp off.
        if (outputTimestamp != null && outputTimestamp.length() > 1) press.arguments.add("--timestamp=" + seconds());
        write(press, jar);
    }

    /** Writes the goal's outputs. {@code input} is the project's jar or war. */
    protected void write(Press press, File input) throws IOException, JarpressException {
        String type = input.getName().endsWith(".war") ? "war" : "jar";
        String name = project.getBuild().getFinalName() + "-" + classifier;
        File output = new File(project.getBuild().getDirectory(), name + "." + type);
        File mapping = new File(project.getBuild().getDirectory(), name + ".map");
        Binary binary = binary();
        LastRun lastRun = new LastRun(binary, press, List.of(output, mapping));
        if (lastRun.isUpToDate()) getLog().info(output.getName() + " is up to date.");
        else lastRun.save(press.writeJar(binary, output, mapping));

        projectHelper.attachArtifact(project, type, classifier, output);
        projectHelper.attachArtifact(project, "map", classifier, mapping);
    }

    private void addInputs(Press press, Packaging packaging, File jar) throws IOException {
        List<File> runtime = dependencies(Artifact.SCOPE_COMPILE, Artifact.SCOPE_RUNTIME);
        List<File> libraries = new ArrayList<>(dependencies(Artifact.SCOPE_PROVIDED, Artifact.SCOPE_SYSTEM));
        JarContents contents = new JarContents(jar);
        press.inputs.add(jar);
        if (contents.hasNestedLayout()) {
            // Spring Boot packs `provided` dependencies too.
            libraries = contents.notNested(libraries);
        } else if (input != null || packaging.shadesOnlySome()) {
            libraries.addAll(contents.notUnpacked(runtime));
        } else if (!packaging.shades()) {
            press.inputs.addAll(runtime);
            press.findsMainClass = true;
        }
        press.libraries.addAll(libraries);
    }

    private long seconds() throws JarpressException {
        try {
            boolean isNumber = outputTimestamp.matches("[0-9]{1,18}");
            return isNumber ? Long.parseLong(outputTimestamp) : OffsetDateTime.parse(outputTimestamp).toEpochSecond();
        } catch (DateTimeParseException failure) {
            throw new JarpressException("`outputTimestamp` is neither a number of seconds nor a time such as "
                    + "2020-01-01T00:00:00Z: " + outputTimestamp);
        }
    }
}
