package jarpress.gradle;

import jarpress.common.Binary;
import jarpress.common.JarpressException;
import jarpress.common.Press;
import java.io.File;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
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
import org.gradle.work.DisableCachingByDefault;

/**
 * The settings of a run of jarpress. No path is part of the cache key, and jarpress gives the same bytes for the same
 * input, so one machine can use what another has built.
 */
@DisableCachingByDefault(because = "The subclasses declare the outputs.")
public abstract class PressingTask extends DefaultTask {
    /** The jars and class folders to shrink. Of two classes with one name, the first wins. */
    @Classpath
    public abstract ConfigurableFileCollection getJars();

    /** What is referred to but not written, other than the JDK. */
    @Classpath
    public abstract ConfigurableFileCollection getLibraries();

    /** The class that starts the program, in the place of the one that the first jar's manifest names. */
    @Input
    @Optional
    public abstract Property<String> getMainClass();

    /** Whether the first jar is a library, whose API must stay as it is. */
    @Input
    public abstract Property<Boolean> getApi();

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

    /** Where to write the mapping for {@code jarpress retrace}. */
    @OutputFile
    @Optional
    public abstract RegularFileProperty getMapping();

    @Inject
    protected abstract ProjectLayout getLayout();

    /** Writes the outputs, and returns the rule files and the files that they name. */
    protected abstract List<File> write(Press press, Binary binary) throws IOException, JarpressException;

    @TaskAction
    public void press() throws IOException {
        Press press = new Press();
        press.inputs.addAll(existing(getJars()));
        press.libraries.addAll(existing(getLibraries()));
        press.rules.addAll(getRules().getFiles());
        press.arguments.addAll(getArguments().get());
        press.jdk = getJdk().get().getMetadata().getInstallationPath().getAsFile();
        press.trustRules = getTrustRules().get();
        press.rename = getRename().get();
        press.mainClass = getMainClass().getOrNull();
        press.api = getApi().get();
        try {
            Binary binary = BinaryLocator.forTask(this, getExecutable(), getLayout());
            EarlierOutputs earlier = new EarlierOutputs(getOutputs().getFiles(), binary.workFolder());
            File undeclared = firstUndeclared(write(press, binary));
            if (undeclared == null) return;
            earlier.restore();
            throw new GradleException("The rules use " + undeclared + ", which is no input of this task. Add it to `ruleInputs`.");
        } catch (JarpressException failure) {
            throw new GradleException(failure.getMessage());
        }
    }

    /** A class path may name a folder that no task had anything to put in. */
    static List<File> existing(FileCollection files) {
        return files.getFiles().stream().filter(File::exists).toList();
    }

    /** A file that Gradle does not know of could change without a new run, and the result would be stale. */
    private File firstUndeclared(List<File> ruleInputs) throws IOException {
        Set<File> declared = new HashSet<>();
        for (File input : getInputs().getFiles()) declared.add(input.getCanonicalFile());
        for (File used : ruleInputs) {
            if (!declared.contains(used.getCanonicalFile())) return used;
        }
        return null;
    }
}
