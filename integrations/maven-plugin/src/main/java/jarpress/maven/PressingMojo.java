package jarpress.maven;

import jarpress.common.Press;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;

/** The settings that {@code press} and {@code test} share, so that the tests see what the jar gets. */
public abstract class PressingMojo extends JarpressMojo {
    /** The class that starts the program. By default the manifest's, or else the only one with a main method. */
    @Parameter(property = "jarpress.mainClass")
    private String mainClass;

    /** Whether the project is a library, whose API must stay as it is. */
    @Parameter(property = "jarpress.api", defaultValue = "false")
    private boolean api;

    /** Files of ProGuard rules, besides the {@code .pro} files in {@code src/main/jarpress}. */
    @Parameter
    private List<File> rules = List.of();

    /** Whether to take the rules as complete, as ProGuard and R8 do. */
    @Parameter(property = "jarpress.trustRules", defaultValue = "false")
    private boolean trustRules;

    /** Whether to shorten names too. */
    @Parameter(property = "jarpress.rename", defaultValue = "false")
    private boolean rename;

    /** More arguments for jarpress, such as {@code --prune-protos}. */
    @Parameter
    private List<String> arguments = List.of();

    /** The home of the JDK that the program will run on. By default the toolchain's, or else the one that runs Maven. */
    @Parameter(property = "jarpress.jdk")
    private File jdk;

    @Inject
    private ToolchainManager toolchains;

    /** A run with these settings, which has no inputs yet. */
    protected Press configuredPress() {
        Press press = new Press();
        File[] conventional = new File(project.getBasedir(), Press.RULES_FOLDER).listFiles();
        if (conventional != null) {
            Arrays.stream(conventional).filter(it -> it.getName().endsWith(".pro")).sorted().forEach(press.rules::add);
        }
        rules.stream().filter(it -> !press.rules.contains(it)).forEach(press.rules::add);
        press.arguments.addAll(arguments);
        press.jdk = jdk != null ? jdk : defaultJdk();
        press.trustRules = trustRules;
        press.rename = rename;
        press.mainClass = mainClass;
        press.api = api;
        return press;
    }

    private File defaultJdk() {
        Toolchain toolchain = toolchains.getToolchainFromBuildContext("jdk", session);
        String java = toolchain == null ? null : toolchain.findTool("java");
        return java == null ? new File(System.getProperty("java.home")) : new File(java).getParentFile().getParentFile();
    }
}
