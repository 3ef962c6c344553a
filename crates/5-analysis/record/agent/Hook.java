package jarpress.agent;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The kinds of reflection. The table of JDK methods in {@code jarpress-reflection} says which methods have each. */
enum Hook {
    FOR_NAME, LOAD_CLASS, FIELD, DECLARED_FIELD, METHOD, DECLARED_METHOD, CONSTRUCTOR, FIELDS, DECLARED_FIELDS, METHODS,
    DECLARED_METHODS, CONSTRUCTORS, DECLARED_CONSTRUCTORS, CLASSES, NAME, NESTED_NAME, NESTING, INTERFACES, PARAMETERS,
    RESOURCE, CLASS_ANNOTATIONS, ANNOTATION_TYPE, CLASS_SIGNATURE, FIELD_SIGNATURE, METHOD_SIGNATURE,
    CONSTRUCTOR_SIGNATURE, METHOD_HANDLE, BOUND_HANDLE, CONSTRUCTOR_HANDLE, FIELD_HANDLE, HIDDEN_CLASS, LAMBDA,
    HANDLE_PROXY, ALLOCATION, BARE_CONSTRUCTOR, SERIALIZATION, OPEN_RESOURCE, OPEN_URL, OPEN_ENTRY, OPEN_NEXT_ENTRY,
    OPEN_FILE, OPEN_PATH, OPEN_CHANNEL, COMPONENTS,
    /** No method of the JDK has this hook: {@link Jni} calls it. */
    JNI;

    static final Hook[] ALL = values();

    /** By class and method. It is complete before the first class is patched. */
    private static final Map<String, Map<String, Hook>> PLACES = new HashMap<>();

    /** Reads lines of a class, a method and a hook. */
    static void read(File table) throws IOException {
        try (var lines = new BufferedReader(new FileReader(table))) {
            for (String line; (line = lines.readLine()) != null; ) {
                String[] words = line.split(" ");
                PLACES.putIfAbsent(words[0], new HashMap<>());
                PLACES.get(words[0]).put(words[1], valueOf(words[2]));
            }
        }
    }

    static boolean isIn(String holder) {
        return PLACES.containsKey(holder);
    }

    /** The hook for all overloads of a method, or null. */
    static Hook of(String holder, String method) {
        return isIn(holder) ? PLACES.get(holder).get(method) : null;
    }
}
