package jarpress.gradle;

import java.io.File;
import java.util.Arrays;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.RegularFile;
import org.gradle.api.plugins.BasePlugin;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.bundling.Jar;
import org.gradle.jvm.toolchain.JavaToolchainService;

/** Adds the task {@code jarpress}, which shrinks a project's jar and its runtime dependencies into one jar. */
public class JarpressPlugin implements Plugin<Project> {
    private static final String BINARY = File.separatorChar == '\\' ? "jarpress.exe" : "jarpress";

    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
        JavaPluginExtension java = project.getExtensions().getByType(JavaPluginExtension.class);
        project.getTasks().withType(JarpressTask.class).configureEach(task -> {
            task.getExecutable().convention(project.getLayout().file(executable(project.getProviders())));
            task.getJdk().convention(toolchains.launcherFor(java.getToolchain()));
            task.getTrustRules().convention(false);
            task.getRename().convention(false);
        });

        Provider<Jar> jar = project.getTasks().named(JavaPlugin.JAR_TASK_NAME, Jar.class);
        project.getTasks().register("jarpress", JarpressTask.class, task -> {
            task.setGroup(BasePlugin.BUILD_GROUP);
            task.setDescription("Shrinks and optimizes the jar and its runtime dependencies into one jar.");
            task.getJars().from(jar, project.getConfigurations().named(JavaPlugin.RUNTIME_CLASSPATH_CONFIGURATION_NAME));
            task.getOutputJar().convention(beside(jar.get(), "-min.jar"));
            Provider<RegularFile> mapping = beside(jar.get(), "-min.map");
            task.getMapping().convention(task.getRename().flatMap(renames -> renames ? mapping : null));
        });
    }

    private static Provider<RegularFile> beside(Jar jar, String ending) {
        return jar.getDestinationDirectory().file(jar.getArchiveFileName().map(name -> name.replaceFirst("\\.jar$", "") + ending));
    }

    /** What JARPRESS names, else the binary on PATH. */
    private static Provider<File> executable(ProviderFactory providers) {
        Provider<File> onPath = providers.environmentVariable("PATH").map(JarpressPlugin::search);
        return providers.environmentVariable("JARPRESS").map(File::new).orElse(onPath);
    }

    private static File search(String path) {
        return Arrays.stream(path.split(File.pathSeparator))
                .map(folder -> new File(folder, BINARY))
                .filter(File::isFile)
                .findFirst()
                .orElse(null);
    }
}
