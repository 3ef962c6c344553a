package jarpress.agent;

import java.util.ArrayList;
import java.util.List;

/** Spells names and descriptors in the rule language. */
final class Syntax {
    /** A character that could mean something in a rule becomes the wildcard for one character. */
    static String name(String name) {
        var text = new StringBuilder();
        for (int at = 0; at < name.length(); at += Character.charCount(name.codePointAt(at))) {
            int c = name.codePointAt(at);
            boolean isPlain = Character.isLetterOrDigit(c) || "$_.".indexOf(c) >= 0 || (c == '-' && at > 0);
            text.appendCodePoint(c == '/' ? '.' : isPlain ? c : '?');
        }
        return text.toString();
    }

    /** A field or a method, as in {@code int[] run(long);}. */
    static String member(String name, String descriptor) {
        List<String> types = new ArrayList<>();
        for (String type : types(descriptor)) types.add(type(type));
        String result = types.remove(types.size() - 1);
        String head = name.equals("<init>") ? name : result + " " + name(name);
        return head + (descriptor.startsWith("(") ? "(" + String.join(",", types) + ");" : ";");
    }

    /** The descriptors of the types in a descriptor. A method's result is the last. */
    static List<String> types(String descriptor) {
        List<String> types = new ArrayList<>();
        for (int at = 0; at < descriptor.length(); at++) {
            if ("()".indexOf(descriptor.charAt(at)) >= 0) continue;
            int start = at;
            while (descriptor.charAt(at) == '[') at++;
            if (descriptor.charAt(at) == 'L') at = descriptor.indexOf(';', at);
            types.add(descriptor.substring(start, at + 1));
        }
        return types;
    }

    /** The classes in a text that is a descriptor or a generic signature. Of other text it may make names that no class has. */
    static List<String> classesIn(String text) {
        List<String> names = new ArrayList<>();
        if (text.indexOf(';') < 0) return names;
        for (int start = text.indexOf('L'), end; start >= 0; start = text.indexOf('L', end)) {
            for (end = start + 1; end < text.length() && ";<>:.[() ".indexOf(text.charAt(end)) < 0; ) end++;
            if (end > start + 1 && (text.startsWith(";", end) || text.startsWith("<", end))) names.add(text.substring(start + 1, end));
        }
        return names;
    }

    /** The name of a class, or of the class of an array's elements. */
    static String element(String name) {
        return name.startsWith("[") && name.endsWith(";")
                ? name.substring(name.lastIndexOf('[') + 2, name.length() - 1) : name;
    }

    private static String type(String descriptor) {
        int dimensions = descriptor.lastIndexOf('[') + 1;
        String element = switch (descriptor.charAt(dimensions)) {
            case 'V' -> "void";
            case 'Z' -> "boolean";
            case 'B' -> "byte";
            case 'C' -> "char";
            case 'S' -> "short";
            case 'I' -> "int";
            case 'J' -> "long";
            case 'F' -> "float";
            case 'D' -> "double";
            default -> name(descriptor.substring(dimensions + 1, descriptor.length() - 1));
        };
        return element + "[]".repeat(dimensions);
    }
}
