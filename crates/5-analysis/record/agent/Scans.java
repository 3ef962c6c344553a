package jarpress.agent;

import java.io.IOException;
import java.lang.StackWalker.StackFrame;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/** Keeps the class files that the program reads as data, as a scan for components does, and what they declare. */
final class Scans {
    private static final String ENDING = ".class";
    private static final String ATTRIBUTES =
            "*Annotation*,EnclosingMethod,Exceptions,InnerClasses,MethodParameters,PermittedSubclasses,Record,Signature";

    /** The loaders of the code on the stack; none if a file is read in order to load its class. */
    static final Function<Stream<StackFrame>, Set<ClassLoader>> READERS = new Function<>() {
        @Override
        public Set<ClassLoader> apply(Stream<StackFrame> stack) {
            var loaders = new LinkedHashSet<ClassLoader>();
            for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
                StackFrame frame = frames.next();
                Class<?> caller = frame.getDeclaringClass();
                if (ClassLoader.class.isAssignableFrom(caller) && isLoading(frame.getMethodName())) return Set.of();
                loaders.add(caller.getClassLoader());
            }
            loaders.add(Thread.currentThread().getContextClassLoader());
            return loaders;
        }
    };

    private static boolean isLoading(String method) {
        return method.equals("loadClass") || method.equals("findClass") || method.equals("defineClass");
    }

    /** {@code file} is a path, in any of the forms that the JDK opens. */
    static void opened(Object file) throws IOException {
        String path = path(file);
        if (!path.endsWith(ENDING)) return;
        String name = path.substring(0, path.length() - ENDING.length()).replace('\\', '/');
        for (ClassLoader loader : Hooks.STACK.walk(READERS)) {
            // Any folder of the path may be the one at which the packages start.
            for (int start = 0; start < name.length(); start++) {
                boolean isStart = name.charAt(start) != '/' && (start == 0 || name.charAt(start - 1) == '/');
                String rest = name.substring(start);
                if (isStart && isPlain(rest) && Program.has(loader, rest)) keep(loader, Program.read(loader, rest));
            }
        }
    }

    /** A loader may refuse the name of a resource that looks like a URL. */
    private static boolean isPlain(String name) {
        return name.indexOf(':') < 0 && name.indexOf('!') < 0;
    }

    private static String path(Object file) {
        if (file instanceof URL url) {
            String path = url.getPath();
            boolean isEncoded = path != null && path.endsWith(ENDING) && path.matches("([^%]++|%\\p{XDigit}{2})*+");
            return isEncoded ? URLDecoder.decode(path.replace("+", "%2B"), StandardCharsets.UTF_8) : String.valueOf(path);
        }
        if (file instanceof ZipEntry entry) return entry.getName();
        return file instanceof Path || file instanceof String ? file.toString() : "";
    }

    private static void keep(ClassLoader loader, ClassBytes scanned) throws IOException {
        if (scanned.name.equals("module-info") || !Log.SCANNED.rule("-keep", scanned.name, "*;")) return;
        Log.SCANNED.rule("-keepattributes " + ATTRIBUTES);
        Log.SCANNED.rule("-keepparameternames");
        // An annotation spells its type, and a class that is its value, as a descriptor.
        for (int index = 1; index < scanned.pool.length; index++) {
            if (scanned.tag(index) != ClassBytes.UTF8) continue;
            String text = scanned.text(index);
            boolean isDottedName = text.indexOf('.') > 0 && Syntax.name(text).equals(text);
            for (String name : isDottedName ? List.of(text) : Syntax.classesIn(text)) {
                if (!Program.has(loader, name)) continue;
                boolean isAnnotation = Program.read(loader, name).supertypes.contains("java/lang/annotation/Annotation");
                Log.SCANNED.rule("-keep", name, isAnnotation ? "<methods>;" : "");
            }
        }
        var seen = new HashSet<String>();
        for (var pending = new ArrayDeque<>(scanned.supertypes); !pending.isEmpty(); ) {
            String name = pending.pop();
            if (!seen.add(name) || !Program.has(loader, name)) continue;
            Log.SCANNED.rule("-keep", name, "");
            pending.addAll(Program.read(loader, name).supertypes);
        }
    }
}
