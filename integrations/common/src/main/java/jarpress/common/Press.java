package jarpress.common;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of jarpress. A plugin fills in the fields, and calls one of the {@code write} methods. */
public final class Press {
    /** The rule files in this folder of a project are used without being named. */
    public static final String RULES_FOLDER = "src/main/jarpress";

    private static final List<String> AGENT_ATTRIBUTES = List.of("Premain-Class", "Agent-Class");
    /** The options among {@code arguments} that the build for tests leaves out. Each takes a value. */
    private static final List<String> FOR_THE_JAR_ONLY =
            List.of("--report", "--remarks", "--dump-dir", "--relocate", "--relocate-dependencies");

    /** The jars and class folders to shrink, in the order of the class path. The project's own come first. */
    public final List<File> inputs = new ArrayList<>();
    public final List<File> libraries = new ArrayList<>();
    public final List<File> rules = new ArrayList<>();
    public final List<String> arguments = new ArrayList<>();
    public File jdk;
    public boolean trustRules;
    public boolean rename;
    /** The {@code Main-Class} to give the output, or null. */
    public String mainClass;
    /** Whether the first input is the project's plain jar, whose main class is to be found if none is named. */
    public boolean findsMainClass;
    /** Whether the project is a library, whose API must stay as it is. */
    public boolean api;
    /** The packages to move, each as {@code FROM=TO}. */
    public final List<String> relocate = new ArrayList<>();
    /** The package below which a library's dependencies are to move, or null. */
    public String relocateDependencies;
    /** A mapping whose new names the output is to follow, or null. */
    public File applyMapping;

    /** All settings but the inputs, as a text that differs whenever one of them does. */
    public String describe() {
        return Arrays.asList(options(), mainClass, findsMainClass, api, relocate, relocateDependencies, applyMapping).toString();
    }

    /** The options that the jar and the build for tests have in common. */
    private List<String> options() {
        List<String> words = new ArrayList<>(List.of("--lib=" + jdk));
        libraries.forEach(library -> words.add("--lib=" + library));
        rules.forEach(file -> words.add("--rules=" + file));
        if (trustRules) words.add("--trust-rules");
        if (rename) words.add("--rename");
        words.addAll(arguments);
        return words;
    }

    /** Writes the jar, and the mapping unless that is null. Returns the rule files and the files that they name. */
    public List<File> writeJar(Binary binary, File jar, File mapping) throws IOException, JarpressException {
        return write(binary, new ArrayList<>(List.of("--output=" + jar)), mapping);
    }

    /** Like {@link #writeJar}, for a folder that runs with no Java installed, and whose launcher is {@code bin/name}. */
    public List<File> writeImage(Binary binary, File folder, String name, List<String> imageArguments, File mapping)
            throws IOException, JarpressException {
        List<String> words = new ArrayList<>(List.of("image", "--output=" + folder, "--name=" + name));
        words.addAll(imageArguments);
        return write(binary, words, mapping);
    }

    private List<File> write(Binary binary, List<String> words, File mapping) throws IOException, JarpressException {
        words.addAll(options());
        if (mapping != null) words.add("--mapping=" + mapping);
        relocate.forEach(pair -> words.add("--relocate=" + pair));
        if (relocateDependencies != null) words.add("--relocate-dependencies=" + relocateDependencies);
        List<File> jars = withMainClass(Jars.emptyFolder(binary.workFolder().resolve("inputs")));
        if (api && !jars.isEmpty()) {
            words.add("--api=" + jars.get(0));
            for (File standard : kotlinOfClients(jars)) {
                jars.remove(standard);
                words.add("--lib=" + standard);
            }
        }
        if (applyMapping == null) return run(binary, words, jars);

        // The rule names a copy, so that no character of the real path can be taken for a part of the rule.
        if (!applyMapping.isFile()) throw new JarpressException("There is no mapping at " + applyMapping + ".");
        Path copy = Files.write(binary.workFolder().resolve("applied.map"), Files.readAllBytes(applyMapping.toPath()));
        Path rule = Files.writeString(copy.resolveSibling("applied.pro"), "-applymapping applied.map\n");
        words.add("--rules=" + rule);
        List<File> ruleInputs = run(binary, words, jars);
        ruleInputs.removeAll(List.of(copy.toFile(), rule.toFile()));
        ruleInputs.add(applyMapping);
        return ruleInputs;
    }

    /**
     * Writes a build that unchanged tests can run against. It also keeps what {@code tests}, which are the test classes
     * and the test libraries, refer to. Its class path is {@code folder}, followed by the jars in that folder.
     * The tests know the old names, so nothing is relocated and no mapping is applied.
     *
     * @param keepsJarsApart whether to write one jar for each input jar, as they are in a Spring Boot jar or a war
     * @return the rule files and the files that they name
     */
    public List<File> writeForTests(Binary binary, List<File> tests, File folder, File mapping, boolean keepsJarsApart)
            throws IOException, JarpressException {
        Jars.emptyFolder(folder.toPath());
        List<String> words = new ArrayList<>();
        for (Iterator<String> all = options().iterator(); all.hasNext(); ) {
            String word = all.next();
            if (!FOR_THE_JAR_ONLY.contains(word.split("=", 2)[0])) words.add(word);
            else if (!word.contains("=") && all.hasNext()) all.next();
        }
        words.add("--output=" + (keepsJarsApart ? folder : new File(folder, "pressed.jar")));
        words.add("--mapping=" + mapping);
        tests.forEach(test -> words.add("--caller=" + test));
        if (api) inputs.stream().filter(File::isDirectory).forEach(own -> words.add("--api=" + own));
        File entryPoints = Files.write(binary.workFolder().resolve("entry-points.pro"), entryPointRules()).toFile();
        words.add("--rules=" + entryPoints);
        List<File> ruleInputs = run(binary, words, inputs);
        ruleInputs.remove(entryPoints);
        return ruleInputs;
    }

    /** A Kotlin library shares the standard library with its clients, and a second, shrunk copy would break both. */
    private static List<File> kotlinOfClients(List<File> jars) throws IOException {
        List<File> standard = new ArrayList<>();
        if (!Jars.hasEntry(jars.get(0), name -> name.endsWith(".kotlin_module"))) return standard;
        for (File dependency : jars.subList(1, jars.size())) {
            if (Jars.hasEntry(dependency, name -> name.startsWith("kotlin/"))) standard.add(dependency);
        }
        return standard;
    }

    private static List<File> run(Binary binary, List<String> words, List<File> inputs)
            throws IOException, JarpressException {
        Path ruleInputs = binary.workFolder().resolve("rule-inputs.txt");
        words.addAll(List.of("--list-rule-inputs=" + ruleInputs, "--"));
        inputs.forEach(input -> words.add(input.getPath()));
        // Rules such as `-printusage` write to standard output.
        binary.log(binary.run(words));
        return Files.readAllLines(ruleInputs).stream().map(File::new).collect(Collectors.toList());
    }

    /**
     * jarpress takes the first {@code Main-Class} that any input names. So the project's jar is given one, and if the
     * project has none, the dependencies lose theirs. The jars that need a change are copied into {@code copies}.
     */
    private List<File> withMainClass(Path copies) throws IOException, JarpressException {
        List<File> changed = new ArrayList<>(inputs);
        if (inputs.isEmpty() || mainClass == null && !findsMainClass) return changed;
        Attributes own = Jars.manifest(inputs.get(0)).getMainAttributes();
        if (mainClass == null && own.containsKey(Attributes.Name.MAIN_CLASS)) return changed;
        if (own.getValue("Start-Class") != null) {
            throw new JarpressException("Set the main class of a Spring Boot application in Spring Boot's plugin.");
        }
        boolean isAgent = AGENT_ATTRIBUTES.stream().anyMatch(name -> own.getValue(name) != null);
        String name = mainClass != null || isAgent || api ? mainClass : onlyMainClass(inputs.get(0));
        if (name != null) {
            if (!inputs.get(0).isFile()) throw new JarpressException("`mainClass` needs a jar as the first input.");
            changed.set(0, Jars.withMainClass(inputs.get(0), name, copies));
            return changed;
        }
        for (int position = 1; position < inputs.size(); position++) {
            File dependency = inputs.get(position);
            if (Jars.manifest(dependency).getMainAttributes().containsKey(Attributes.Name.MAIN_CLASS)) {
                changed.set(position, Jars.withMainClass(dependency, null, copies.resolve(String.valueOf(position))));
            }
        }
        return changed;
    }

    /** The one class of the jar that has a main method, or null. Rules can say what to keep in its place. */
    private String onlyMainClass(File jar) throws IOException, JarpressException {
        SortedSet<String> candidates = MainMethods.in(jar);
        if (candidates.size() > 1 && rules.isEmpty()) {
            throw new JarpressException("Several classes have a main method: " + String.join(", ", candidates)
                    + ". Set `mainClass` to the one that starts the program.");
        }
        return candidates.size() == 1 ? candidates.first() : null;
    }

    /** The project's class folders have no manifest, so rules keep their main methods. */
    private List<String> entryPointRules() throws IOException, JarpressException {
        SortedSet<String> names = new TreeSet<>();
        for (File input : inputs) {
            if (input.isDirectory()) names.addAll(MainMethods.in(input));
        }
        if (mainClass != null) names.add(mainClass);
        for (String name : names) {
            if (Stream.of("'", "*", "?", "\n").anyMatch(name::contains)) {
                throw new JarpressException("`" + name + "` is not the name of a main class.");
            }
        }
        return names.stream().map(name -> "-keep class '" + name + "' { void main(...); }").collect(Collectors.toList());
    }
}
