package jarpress.maven;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** What all goals share: skipping, the binary, and the way that failures are reported. */
public abstract class JarpressMojo extends AbstractMojo {
    /** Whether to do nothing. */
    @Parameter(property = "jarpress.skip", defaultValue = "false")
    private boolean skip;

    /** The jarpress binary. By default, the one of the plugin's version is resolved from the build's repositories. */
    @Parameter(property = "jarpress.executable")
    private File executable;

    @Parameter(defaultValue = "${project}", readonly = true)
    protected MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true)
    protected MavenSession session;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true)
    protected MojoExecution execution;

    @Inject
    private RepositorySystem repositories;

    /** Does the goal's work. */
    protected abstract void run() throws IOException, JarpressException, MojoExecutionException, MojoFailureException;

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        // A parent POM may declare the plugin for its modules.
        if (skip || project.getPackaging().equals("pom")) {
            getLog().info("jarpress is skipped.");
            return;
        }
        try {
            run();
        } catch (JarpressException failure) {
            throw new MojoFailureException(failure.getMessage());
        } catch (IOException failure) {
            throw new MojoExecutionException(failure.toString(), failure);
        }
    }

    /** The folder under {@code target} for this execution's own files. */
    protected File workFolder() {
        String name = execution.getGoal() + "-" + execution.getExecutionId();
        return new File(project.getBuild().getDirectory(), "jarpress/" + name);
    }

    protected Binary binary() throws JarpressException {
        File file = executable != null ? executable : resolveBinary();
        return new Binary(file, project.getBasedir(), workFolder(), getLog()::info, getLog()::warn);
    }

    /** The files of the dependencies that have one of these scopes, in the order of the class path. */
    protected List<File> dependencies(String... scopes) {
        return project.getArtifacts().stream()
                .filter(it -> Set.of(scopes).contains(it.getScope()) && it.getArtifactHandler().isAddedToClasspath())
                .map(Artifact::getFile)
                .filter(File::exists)
                .collect(Collectors.toList());
    }

    private File resolveBinary() throws JarpressException {
        DefaultArtifact binary =
                new DefaultArtifact(execution.getGroupId(), "jarpress", Binary.classifier(), "exe", execution.getVersion());
        // The binary is published beside the plugin, so a plugin repository is all that a build has to add.
        List<RemoteRepository> sources = new ArrayList<>(project.getRemotePluginRepositories());
        project.getRemoteProjectRepositories().stream().filter(it -> !sources.contains(it)).forEach(sources::add);
        try {
            ArtifactRequest request = new ArtifactRequest(binary, sources, null);
            return repositories.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
        } catch (ArtifactResolutionException failure) {
            throw new JarpressException("Cannot resolve the jarpress binary for this platform. Publish it, or set "
                    + "`executable` to one that you have. " + failure.getMessage());
        }
    }
}
