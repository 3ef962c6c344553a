package jarpress.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import jarpress.common.Binary;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.initialization.dsl.ScriptHandler;
import org.gradle.api.logging.Logger;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;

/** Finds the jarpress binary for a task that names none. */
final class BinaryLocator {
    private static final String NAME = File.separatorChar == '\\' ? "jarpress.exe" : "jarpress";

    private BinaryLocator() {}

    /**
     * What JARPRESS names, or else the published binary of this plugin's version. A plugin that was built from source
     * by {@code includeBuild} has no version, and takes the binary on PATH.
     */
    static Provider<File> locate(Project project) {
        ProviderFactory providers = project.getProviders();
        String version = version();
        Provider<File> usual = version.equals(Project.DEFAULT_VERSION)
                ? providers.environmentVariable("PATH").map(BinaryLocator::search)
                : providers.provider(() -> resolve(project, version));
        return providers.environmentVariable("JARPRESS").map(File::new).orElse(usual);
    }

    /** The binary in {@code file}, set up to run in the project's folder and to write to the log of {@code task}. */
    static Binary forTask(Task task, RegularFileProperty file, ProjectLayout layout) {
        if (!file.isPresent()) {
            throw new GradleException("jarpress is not on PATH. Install it, or name it in JARPRESS or in the task's `executable`.");
        }
        File projectFolder = layout.getProjectDirectory().getAsFile();
        Logger log = task.getLogger();
        return new Binary(file.get().getAsFile(), projectFolder, task.getTemporaryDir(), log::lifecycle, log::warn);
    }

    /** Tries the repositories that plugins come from first, so that a build has to add only one. */
    private static File resolve(Project project, String version) {
        String artifact = "jarpress:jarpress:" + version + ":" + Binary.classifier() + "@exe";
        ScriptHandler script = project.getBuildscript();
        Configuration besidePlugin = script.getConfigurations().detachedConfiguration(script.getDependencies().create(artifact));
        for (File found : besidePlugin.getIncoming().artifactView(view -> view.lenient(true)).getFiles()) return found;
        return project.getConfigurations().detachedConfiguration(project.getDependencies().create(artifact)).getSingleFile();
    }

    private static File search(String path) {
        return Arrays.stream(path.split(File.pathSeparator))
                .map(folder -> new File(folder, NAME))
                .filter(File::isFile)
                .findFirst()
                .orElse(null);
    }

    private static String version() {
        try (InputStream text = BinaryLocator.class.getResourceAsStream("version.txt")) {
            return new String(text.readAllBytes(), UTF_8).strip();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
