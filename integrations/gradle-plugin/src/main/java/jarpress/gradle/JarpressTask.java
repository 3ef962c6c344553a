package jarpress.gradle;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.process.ExecOperations;

/**
 * Runs jarpress. No path is part of the cache key, and jarpress gives the same bytes for the same input, so one machine
 * can use what another has built.
 */
@CacheableTask
public abstract class JarpressTask extends DefaultTask {
    /** The jars and class folders to shrink. Of two classes with one name, the first wins. */
    @Classpath
    public abstract ConfigurableFileCollection getJars();

    /** What is referred to but not written, other than the JDK. */
    @Classpath
    public abstract ConfigurableFileCollection getLibraries();

    /** Files of ProGuard rules. */
    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract ConfigurableFileCollection getRules();

    /** The files that the rules name, as with {@code -include} or {@code -applymapping}. */
    @InputFiles
    @PathSensitive(PathSensitivity.NAME_ONLY)
    public abstract ConfigurableFileCollection getRuleInputs();

    /** Whether to take the rules as complete, as ProGuard and R8 do. */
    @Input
    public abstract Property<Boolean> getTrustRules();

    /** Whether to shorten names too. */
    @Input
    public abstract Property<Boolean> getRename();

    /** More arguments for jarpress, such as {@code --prune-protos}. */
    @Input
    public abstract ListProperty<String> getArguments();

    /** The JDK that the program will run on. */
    @Nested
    public abstract Property<JavaLauncher> getJdk();

    /** The jarpress binary. Its content is an input, so another version never gets the results of this one. */
    @InputFile
    @Optional
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getExecutable();

    /** The jar to write. */
    @OutputFile
    public abstract RegularFileProperty getOutputJar();

    /** Where to write the mapping for {@code jarpress retrace}. */
    @OutputFile
    @Optional
    public abstract RegularFileProperty getMapping();

    @Inject
    protected abstract ExecOperations getExecOperations();

    @TaskAction
    public void press() throws IOException {
        if (!getExecutable().isPresent()) {
            throw new GradleException("jarpress is not on PATH. Install it, or name it in JARPRESS or in the task's `executable`.");
        }
        File namedFiles = new File(getTemporaryDir(), "named-files.txt");
        List<String> command = command(namedFiles);
        getExecOperations().exec(process -> process.commandLine(command));
        checkDeclared(Files.readAllLines(namedFiles.toPath()));
    }

    private List<String> command(File namedFiles) {
        List<String> words = new ArrayList<>(List.of(getExecutable().get().getAsFile().getPath()));
        words.add("--output=" + getOutputJar().get());
        words.add("--list-rule-inputs=" + namedFiles);
        words.add("--lib=" + getJdk().get().getMetadata().getInstallationPath());
        // A class path may name a folder that no task had anything to put in.
        getLibraries().filter(File::exists).forEach(library -> words.add("--lib=" + library));
        getRules().forEach(rules -> words.add("--rules=" + rules));
        if (getTrustRules().get()) words.add("--trust-rules");
        if (getRename().get()) words.add("--rename");
        if (getMapping().isPresent()) words.add("--mapping=" + getMapping().get());
        words.addAll(getArguments().get());
        words.add("--");
        getJars().filter(File::exists).forEach(jar -> words.add(jar.getPath()));
        return words;
    }

    /** A file that Gradle does not know of could change without a new run, and the result would be stale. */
    private void checkDeclared(List<String> namedFiles) throws IOException {
        Set<Path> declared = new HashSet<>();
        for (File input : getInputs().getFiles()) declared.add(input.getCanonicalFile().toPath());
        for (String name : namedFiles) {
            if (!declared.contains(new File(name).getCanonicalFile().toPath())) {
                throw new GradleException("The rules use " + name + ", which is no input of this task. Add it to `ruleInputs`.");
            }
        }
    }
}
