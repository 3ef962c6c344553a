package jarpress.maven;

import jarpress.common.JarpressException;
import jarpress.common.Recording;
import java.io.File;
import java.io.IOException;
import javax.inject.Inject;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Runs the unit tests against the unpressed classes, and writes keep rules for the reflection that they lead to. */
@Mojo(name = "record", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
public class RecordMojo extends JarpressMojo {
    /** The rule file to create or add to. */
    @Parameter(property = "jarpress.recordedRules", defaultValue = "${project.basedir}/" + Recording.RULES)
    private File recordedRules;

    @Inject
    private BuildPluginManager plugins;

    @Override
    protected void run() throws IOException, JarpressException, MojoExecutionException, MojoFailureException {
        Surefire surefire = new Surefire(project, new File(workFolder(), "reports"));
        Recording recording = new Recording(binary());
        Xpp3Dom options = surefire.variable(Recording.VARIABLE);
        options.setValue(recording.jvmOptions(options.getValue() != null ? options.getValue() : System.getenv(Recording.VARIABLE)));
        surefire.run(plugins, session);
        recording.finish(recordedRules);
    }
}
