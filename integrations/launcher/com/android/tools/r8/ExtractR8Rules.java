package com.android.tools.r8;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * Stands in for the tool that collects the rules which jars ship. Gradle Shadow runs it, and hands the result to R8 with
 * the same jar. jarpress reads those rules from its inputs by itself, so the result needs to hold none.
 */
public final class ExtractR8Rules {
    private ExtractR8Rules() {}

    public static void main(String[] arguments) throws IOException {
        int option = Arrays.asList(arguments).indexOf("--rules-output");
        if (option < 0 || option + 1 == arguments.length) {
            System.err.println("error: `--rules-output FILE` is missing");
            System.exit(2);
        }
        String comment = "# jarpress reads the rules that its inputs ship by itself.\n";
        Files.write(Paths.get(arguments[option + 1]), comment.getBytes(StandardCharsets.UTF_8));
    }
}
