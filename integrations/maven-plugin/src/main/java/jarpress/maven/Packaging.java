package jarpress.maven;

import jarpress.common.JarpressException;
import java.io.File;
import java.util.List;
import java.util.Optional;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads from the POM whether Shade or Spring Boot bundles the dependencies, and where the result goes. */
final class Packaging {
    private static final String SHADE = "org.apache.maven.plugins:maven-shade-plugin";
    private static final String BOOT = "org.springframework.boot:spring-boot-maven-plugin";

    private final MavenProject project;
    private final Optional<PluginExecution> shade;
    private final Optional<PluginExecution> boot;

    Packaging(MavenProject project) {
        this.project = project;
        shade = execution(SHADE, "shade");
        boot = execution(BOOT, "repackage");
    }

    boolean shades() {
        return shade.isPresent();
    }

    /** Whether Shade may leave some runtime dependencies out. */
    boolean shadesOnlySome() {
        return shade.flatMap(it -> element(it, "artifactSet")).isPresent();
    }

    /** Whether each dependency stays a jar of its own inside the result. */
    boolean nestsJars() {
        return boot.isPresent() || project.getPackaging().equals("war");
    }

    /** Maven runs the plugins of one phase in the order of the POM, and jarpress needs the finished jar. */
    void checkComesBefore(MojoExecution press) throws JarpressException {
        if (!"package".equals(press.getLifecyclePhase())) return;
        List<Plugin> plugins = project.getBuildPlugins();
        for (Plugin later : plugins.subList(plugins.indexOf(press.getPlugin()) + 1, plugins.size())) {
            if (later.getKey().equals(SHADE) && shade.isPresent() || later.getKey().equals(BOOT) && boot.isPresent()) {
                throw new JarpressException("List jarpress-maven-plugin after " + later.getArtifactId()
                        + " in the POM, so that it presses the finished jar.");
            }
        }
    }

    /** The jar or war that is meant to be run. */
    File jar() throws JarpressException {
        File jar = setting(boot, "classifier").flatMap(this::attached).or(this::shadedElsewhere)
                .orElse(project.getArtifact().getFile());
        if (jar == null || !jar.isFile()) {
            throw new JarpressException("The project's jar has not been built. Run `mvn package` with this goal.");
        }
        return jar;
    }

    /** Where Shade has put its jar, if that has not replaced the project's. */
    private Optional<File> shadedElsewhere() {
        Optional<String> outputFile = setting(shade, "outputFile");
        if (outputFile.isPresent()) return outputFile.map(this::inProject);
        if (setting(shade, "shadedArtifactAttached").filter(Boolean::parseBoolean).isPresent()) {
            return attached(setting(shade, "shadedClassifierName").orElse("shaded"));
        }
        File folder = inProject(setting(shade, "outputDirectory").orElse(project.getBuild().getDirectory()));
        String extension = project.getArtifact().getArtifactHandler().getExtension();
        return setting(shade, "finalName").map(name -> new File(folder, name + "." + extension));
    }

    private File inProject(String path) {
        return project.getBasedir().toPath().resolve(path).toFile();
    }

    private Optional<File> attached(String classifier) {
        return project.getAttachedArtifacts().stream()
                .filter(it -> classifier.equals(it.getClassifier()))
                .map(Artifact::getFile)
                .findFirst();
    }

    /** The first execution of a goal that runs at {@code package}. */
    private Optional<PluginExecution> execution(String plugin, String goal) {
        return Optional.ofNullable(project.getPlugin(plugin)).stream()
                .flatMap(it -> it.getExecutions().stream())
                .filter(it -> it.getGoals().contains(goal) && (it.getPhase() == null || it.getPhase().equals("package")))
                .filter(it -> setting(Optional.of(it), "skip").filter(Boolean::parseBoolean).isEmpty())
                .findFirst();
    }

    private static Optional<String> setting(Optional<PluginExecution> execution, String name) {
        return execution.flatMap(it -> element(it, name)).map(Xpp3Dom::getValue).filter(value -> !value.isEmpty());
    }

    private static Optional<Xpp3Dom> element(PluginExecution execution, String name) {
        return Optional.ofNullable((Xpp3Dom) execution.getConfiguration()).map(it -> it.getChild(name));
    }
}
