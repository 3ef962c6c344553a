package jarpress.maven;

import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Presses the project's classes and runtime dependencies, and runs the unit tests against the result. */
@Mojo(
        name = "test",
        defaultPhase = LifecyclePhase.INTEGRATION_TEST,
        requiresDependencyResolution = ResolutionScope.TEST,
        threadSafe = true)
public class TestMojo extends PressingMojo {
    /** Whether to skip this goal, like the usual tests. */
    @Parameter(property = "skipTests", defaultValue = "${maven.test.skip}")
    private boolean skipTests;

    @Inject
    private BuildPluginManager plugins;

    @Override
    protected void run() throws IOException, JarpressException, MojoExecutionException, MojoFailureException {
        if (skipTests) {
            getLog().info("Tests are skipped.");
            return;
        }
        Surefire surefire = new Surefire(project, new File(workFolder(), "reports"));
        Press press = configuredPress();
        press.inputs.add(new File(project.getBuild().getOutputDirectory()));
        press.inputs.addAll(dependencies(Artifact.SCOPE_COMPILE, Artifact.SCOPE_RUNTIME));
        press.libraries.addAll(dependencies(Artifact.SCOPE_PROVIDED, Artifact.SCOPE_SYSTEM));
        List<File> tests = new ArrayList<>(List.of(new File(project.getBuild().getTestOutputDirectory())));
        tests.addAll(dependencies(Artifact.SCOPE_TEST));

        File folder = new File(workFolder(), "classes");
        File mapping = new File(workFolder(), "pressed.map");
        press.writeForTests(binary(), tests, folder, mapping, new Packaging(project).nestsJars());

        surefire.set("classesDirectory", folder.getPath());
        Arrays.stream(folder.listFiles()).filter(it -> it.getName().endsWith(".jar")).sorted().forEach(surefire::addToClassPath);
        // To Surefire, `runtime` means the scopes `compile` and `runtime`.
        surefire.set("classpathDependencyScopeExclude", "runtime");
        surefire.set("useModulePath", "false");
        surefire.run(plugins, session);
    }
}
