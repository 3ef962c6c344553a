package jarpress.gradle;

import jarpress.common.Press;
import jarpress.common.Recording;
import java.io.File;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.Directory;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.FileTree;
import org.gradle.api.file.RegularFile;
import org.gradle.api.plugins.BasePlugin;
import org.gradle.api.plugins.JavaBasePlugin;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.testing.Test;
import org.gradle.jvm.toolchain.JavaToolchainService;

/**
 * Adds the task {@code jarpress}, which shrinks a project and its runtime dependencies into one jar at {@code assemble};
 * {@code jarpressImage}, which writes a folder that runs with no Java installed;
 * {@code jarpressTest}, which runs the tests against pressed classes; and {@code jarpressRecord}, which writes keep rules.
 */
public class JarpressPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        setDefaults(project);
        Packaging packaging = new Packaging(project);
        TaskProvider<JarpressTask> press = registerPress(project, packaging);
        project.getTasks().named(BasePlugin.ASSEMBLE_TASK_NAME, assemble -> assemble.dependsOn(press));
        registerImage(project, press);
        registerTest(project, registerPressForTests(project, packaging, press));
        registerRecord(project, press);
    }

    /** These also hold for the tasks that a build registers by itself. */
    private static void setDefaults(Project project) {
        JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
        project.getTasks().withType(PressingTask.class).configureEach(task -> {
            task.getExecutable().convention(project.getLayout().file(BinaryLocator.locate(project)));
            task.getJdk().convention(toolchains.launcherFor(java(project).getToolchain()));
            task.getApi().convention(false);
            task.getTrustRules().convention(false);
            task.getRename().convention(false);
            task.mustRunAfter(project.getTasks().withType(RecordTask.class));
        });
        project.getTasks().withType(ShippingTask.class).configureEach(task -> task.getFindMainClass().convention(false));
    }

    private static TaskProvider<JarpressTask> registerPress(Project project, Packaging packaging) {
        return project.getTasks().register("jarpress", JarpressTask.class, task -> {
            task.setGroup(BasePlugin.BUILD_GROUP);
            task.setDescription("Shrinks and optimizes the project and its runtime dependencies into one jar.");
            task.getJars().from(later(packaging::inputs));
            task.getLibraries().from(later(packaging::libraries));
            task.getMainClass().convention(project.provider(packaging::mainClass));
            task.getFindMainClass().convention(project.provider(packaging::isPlain));
            task.getRules().from(conventionalRules(project));
            task.getOutputJar().convention(besideArchive(project, packaging, "-min$1"));
            task.getMapping().convention(besideArchive(project, packaging, "-min.map"));
        });
    }

    private static void registerImage(Project project, TaskProvider<JarpressTask> pressTask) {
        project.getTasks().register("jarpressImage", ImageTask.class, task -> {
            task.setGroup(BasePlugin.BUILD_GROUP);
            task.setDescription("Writes a folder that runs with no Java installed.");
            task.getImageName().convention(project.getName());
            task.getImageFolder().convention(project.getLayout().getBuildDirectory().dir("image"));
            task.getMapping().convention(project.getLayout().getBuildDirectory().file("image.map"));

            JarpressTask press = pressTask.get();
            follow(press, task);
            task.getJars().from(press.getJars());
            task.getLibraries().from(press.getLibraries());
            task.getFindMainClass().convention(press.getFindMainClass());
            task.getRelocate().convention(press.getRelocate());
            task.getRelocateDependencies().convention(press.getRelocateDependencies());
            task.getApplyMapping().convention(press.getApplyMapping());
        });
    }

    private static TaskProvider<PressForTestsTask> registerPressForTests(
            Project project, Packaging packaging, TaskProvider<JarpressTask> pressTask) {
        return project.getTasks().register("jarpressForTests", PressForTestsTask.class, task -> {
            task.setDescription("Presses the classes that jarpressTest runs against.");
            FileCollection classes = java(project).getSourceSets().getByName(SourceSet.MAIN_SOURCE_SET_NAME).getOutput();
            task.getJars().from(classes, packaging.runtimeClassPath());
            task.getLibraries().from(later(packaging::compileOnly));
            task.getTests().from(later(() -> {
                Configuration all = project.getConfigurations().getByName(JavaPlugin.TEST_RUNTIME_CLASSPATH_CONFIGURATION_NAME);
                FileCollection program = project.files(classes, packaging.plainJar(), packaging.runtimeDependenciesIn(all));
                return usualTests(project).getClasspath().minus(program);
            }));
            task.getKeepJarsApart().convention(project.provider(packaging::nestsJars));
            task.getOutputFolder().convention(project.getLayout().getBuildDirectory().dir("jarpress/classes"));
            task.getMapping().convention(project.getLayout().getBuildDirectory().file("jarpress/pressed.map"));
            follow(pressTask.get(), task);
        });
    }

    /** Gives a task the settings of the jar. */
    private static void follow(JarpressTask press, PressingTask task) {
        task.getExecutable().convention(press.getExecutable());
        task.getJdk().convention(press.getJdk());
        task.getMainClass().convention(press.getMainClass());
        task.getApi().convention(press.getApi());
        task.getRules().from(press.getRules());
        task.getRuleInputs().from(press.getRuleInputs());
        task.getTrustRules().convention(press.getTrustRules());
        task.getRename().convention(press.getRename());
        task.getArguments().convention(press.getArguments());
    }

    private static void registerTest(Project project, TaskProvider<PressForTestsTask> pressTask) {
        project.getTasks().register("jarpressTest", Test.class, task -> {
            task.setGroup(JavaBasePlugin.VERIFICATION_GROUP);
            task.setDescription("Runs the tests against pressed classes.");
            TestSettings.copy(usualTests(project), task);
            Provider<Directory> folder = pressTask.flatMap(PressForTestsTask::getOutputFolder);
            FileTree jars = project.fileTree(folder).matching(files -> files.include("*.jar"));
            // As in the usual run, a resource of the tests hides one of the program.
            FileCollection own = java(project).getSourceSets().getByName(SourceSet.TEST_SOURCE_SET_NAME).getOutput();
            task.setClasspath(project.files(own, folder, jars, pressTask.get().getTests()));
        });
    }

    private static void registerRecord(Project project, TaskProvider<JarpressTask> press) {
        project.getTasks().register("jarpressRecord", RecordTask.class, task -> {
            task.setGroup(JavaBasePlugin.VERIFICATION_GROUP);
            task.setDescription("Runs the tests, and writes keep rules for the reflection that they lead to.");
            TestSettings.copy(usualTests(project), task);
            task.setClasspath(usualTests(project).getClasspath());
            task.getJarpressExecutable().convention(press.get().getExecutable());
            task.getRecordedRules().convention(project.getLayout().getProjectDirectory().file(Recording.RULES));
        });
    }

    /** The rule files that need not be named. They are sorted, since a file tree has no fixed order. */
    private static Provider<List<File>> conventionalRules(Project project) {
        FileTree files = project.fileTree(Press.RULES_FOLDER).matching(it -> it.include("*.pro"));
        return files.getElements().map(all -> List.copyOf(new TreeSet<>(all.stream().map(it -> it.getAsFile()).toList())));
    }

    /** A file named like the archive, with {@code ending} for its extension. {@code $1} stands for that extension. */
    private static Provider<RegularFile> besideArchive(Project project, Packaging packaging, String ending) {
        return project.provider(packaging::namesake).flatMap(archive -> archive.getDestinationDirectory()
                .file(archive.getArchiveFileName().map(name -> name.replaceFirst("(\\.[jw]ar|)$", ending))));
    }

    /** Gradle calls a {@code Callable} in a file collection only when it needs the files. */
    private static Callable<FileCollection> later(Callable<FileCollection> files) {
        return files;
    }

    private static Test usualTests(Project project) {
        return project.getTasks().named(JavaPlugin.TEST_TASK_NAME, Test.class).get();
    }

    private static JavaPluginExtension java(Project project) {
        return project.getExtensions().getByType(JavaPluginExtension.class);
    }
}
