package jarpress.gradle;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.component.ComponentIdentifier;
import org.gradle.api.artifacts.component.ModuleComponentIdentifier;
import org.gradle.api.artifacts.result.ResolutionResult;
import org.gradle.api.file.FileCollection;
import org.gradle.api.plugins.JavaApplication;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.tasks.bundling.War;
import org.gradle.jvm.tasks.Jar;

/**
 * Tells which archive a project means to run, and which dependencies are in it. The answers depend on plugins that may
 * be applied after ours, so ask only once the project is configured.
 */
final class Packaging {
    /** The tasks that bundle the dependencies. The first that the project has is taken. */
    private static final List<String> BUNDLING_TASKS = List.of("bootWar", "bootJar", "shadowJar", "war");

    private final Project project;

    Packaging(Project project) {
        this.project = project;
    }

    private String taskName() {
        Set<String> tasks = project.getTasks().getNames();
        return BUNDLING_TASKS.stream().filter(tasks::contains).findFirst().orElse(JavaPlugin.JAR_TASK_NAME);
    }

    private Jar archive() {
        return project.getTasks().named(taskName(), Jar.class).get();
    }

    private boolean isShadowed() {
        return taskName().equals("shadowJar");
    }

    /** Whether the archive holds only the project's own classes. */
    boolean isPlain() {
        return taskName().equals(JavaPlugin.JAR_TASK_NAME);
    }

    /** Whether each dependency stays a jar of its own inside the archive. */
    boolean nestsJars() {
        return !isPlain() && !isShadowed();
    }

    /** The task that the output is named after. Shadow's {@code -all} would only be in the way. */
    Jar namesake() {
        return isShadowed() ? plainJar() : archive();
    }

    Jar plainJar() {
        return project.getTasks().named(JavaPlugin.JAR_TASK_NAME, Jar.class).get();
    }

    FileCollection inputs() {
        return isPlain() ? project.files(archive(), runtimeClassPath()) : project.files(archive());
    }

    /** The main class of the {@code application} plugin, if the jar would otherwise have none; or null. */
    String mainClass() {
        JavaApplication application = project.getExtensions().findByType(JavaApplication.class);
        boolean isNeeded = isPlain() && !archive().getManifest().getAttributes().containsKey("Main-Class");
        return application != null && isNeeded ? application.getMainClass().getOrNull() : null;
    }

    /** What the program is compiled against or runs with, but is not in the archive. */
    FileCollection libraries() {
        // Spring Boot packs all that is needed at run time, even what a servlet container would provide.
        if (isPlain() || taskName().startsWith("boot")) return compileOnly();
        Object bundled = archive() instanceof War war ? war.getClasspath() : archive().property("includedDependencies");
        return compileOnly().plus(runtimeClassPath().minus(project.files(bundled)));
    }

    FileCollection compileOnly() {
        Configuration compile = project.getConfigurations().getByName(JavaPlugin.COMPILE_CLASSPATH_CONFIGURATION_NAME);
        return compile.minus(runtimeDependenciesIn(compile));
    }

    Configuration runtimeClassPath() {
        return project.getConfigurations().getByName(JavaPlugin.RUNTIME_CLASSPATH_CONFIGURATION_NAME);
    }

    /**
     * The files that stand for the runtime dependencies on another class path. They need not be the same files: a
     * library may have another version there, and a project may be a class folder.
     */
    FileCollection runtimeDependenciesIn(Configuration other) {
        ResolutionResult runtime = runtimeClassPath().getIncoming().getResolutionResult();
        Set<Object> components = runtime.getAllComponents().stream()
                .filter(component -> !component.getId().equals(runtime.getRoot().getId()))
                .map(component -> withoutVersion(component.getId()))
                .collect(Collectors.toSet());
        return other.getIncoming()
                .artifactView(view -> view.componentFilter(id -> components.contains(withoutVersion(id))))
                .getFiles()
                .plus(runtimeClassPath());
    }

    private static Object withoutVersion(ComponentIdentifier id) {
        return id instanceof ModuleComponentIdentifier module ? module.getModuleIdentifier() : id;
    }
}
