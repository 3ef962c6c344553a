package jarpress.maven;

import jarpress.common.JarpressException;
import java.io.File;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.InvalidPluginDescriptorException;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.MojoNotFoundException;
import org.apache.maven.plugin.PluginConfigurationException;
import org.apache.maven.plugin.PluginDescriptorParsingException;
import org.apache.maven.plugin.PluginManagerException;
import org.apache.maven.plugin.PluginNotFoundException;
import org.apache.maven.plugin.PluginResolutionException;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.configuration.PlexusConfiguration;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Runs the project's tests with its own Surefire version and settings, of which a goal may change some. */
final class Surefire {
    private final MavenProject project;
    private final Plugin plugin;
    private final Xpp3Dom settings;

    Surefire(MavenProject project, File reports) throws JarpressException {
        this.project = project;
        plugin = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
        if (plugin == null || !new File(project.getBuild().getTestOutputDirectory()).isDirectory()) {
            throw new JarpressException("The project has no compiled tests. Run `mvn test-compile` with this goal.");
        }
        PluginExecution usual = plugin.getExecutionsAsMap().get("default-test");
        Object configured = usual != null ? usual.getConfiguration() : plugin.getConfiguration();
        settings = configured == null ? new Xpp3Dom("configuration") : new Xpp3Dom((Xpp3Dom) configured);
        set("reportsDirectory", reports.getPath());
    }

    void set(String name, String value) {
        child(settings, name).setValue(value);
    }

    void addToClassPath(File jar) {
        Xpp3Dom element = new Xpp3Dom("additionalClasspathElement");
        element.setValue(jar.getPath());
        child(settings, "additionalClasspathElements").addChild(element);
    }

    /** The setting for an environment variable of the test JVMs. Its value is null until it is set. */
    Xpp3Dom variable(String name) {
        return child(child(settings, "environmentVariables"), name);
    }

    void run(BuildPluginManager plugins, MavenSession session) throws MojoExecutionException, MojoFailureException {
        try {
            MojoDescriptor goal = plugins.getMojoDescriptor(
                    plugin, "test", project.getRemotePluginRepositories(), session.getRepositorySession());
            plugins.executeMojo(session, new MojoExecution(goal, withDefaults(goal)));
        } catch (PluginNotFoundException | PluginResolutionException | PluginDescriptorParsingException
                | MojoNotFoundException | InvalidPluginDescriptorException | PluginConfigurationException
                | PluginManagerException failure) {
            throw new MojoExecutionException("Cannot run Surefire: " + failure.getMessage(), failure);
        }
    }

    /** Does what Maven does before it runs a goal: it drops unknown settings, and adds the defaults of the others. */
    private Xpp3Dom withDefaults(MojoDescriptor goal) {
        Xpp3Dom all = new Xpp3Dom("configuration");
        goal.getParameters().forEach(parameter -> {
            Xpp3Dom own = settings.getChild(parameter.getName());
            if (own == null && parameter.getAlias() != null) own = settings.getChild(parameter.getAlias());
            Xpp3Dom setting = own == null ? new Xpp3Dom(parameter.getName()) : new Xpp3Dom(own, parameter.getName());
            PlexusConfiguration declared = goal.getMojoConfiguration().getChild(parameter.getName(), false);
            if (declared != null) {
                String defaultValue = declared.getAttribute("default-value", null);
                if (defaultValue != null) setting.setAttribute("default-value", defaultValue);
                // The declared value is the expression for the parameter's user property, such as ${test}.
                if (own == null) setting.setValue(declared.getValue(null));
            }
            if (own != null || declared != null) all.addChild(setting);
        });
        return all;
    }

    private static Xpp3Dom child(Xpp3Dom parent, String name) {
        if (parent.getChild(name) == null) parent.addChild(new Xpp3Dom(name));
        return parent.getChild(name);
    }
}
