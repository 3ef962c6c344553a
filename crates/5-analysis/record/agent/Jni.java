package jarpress.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;

/** Loads the library that {@code jni.rs} becomes, and turns what that sees into rules. */
final class Jni {
    /** A JVM that cannot load the library, such as one for another processor, still runs and records the rest. */
    static void watch(File library, Instrumentation jvm) {
        try {
            // From Java 24 on, `System.load` would add a warning to the program's output.
            var opened = Map.of("java.lang", Set.of(Jni.class.getModule()));
            jvm.redefineModule(Object.class.getModule(), Set.of(), Map.of(), opened, Set.of(), Map.of());
            Method load = Runtime.class.getDeclaredMethod("load0", Class.class, String.class);
            load.setAccessible(true);
            load.invoke(Runtime.getRuntime(), Jni.class, library.getAbsolutePath());
        } catch (ReflectiveOperationException | RuntimeException failure) {
            Log.failure("look-ups through JNI", failure instanceof InvocationTargetException ? failure.getCause() : failure);
        }
    }

    /** What the library calls. There is no name if native code found or allocated the class itself. */
    static void found(Class<?> type, String name, String descriptor) {
        Hooks.enter(Hook.JNI.ordinal(), type, name, descriptor);
    }

    static void keep(Class<?> type, String name, String descriptor) {
        if (name == null) {
            Program.keep(Log.JNI, type.getClassLoader(), type.getName(), "");
        } else if (Program.has(type) && !name.equals("<clinit>")) {
            // Serialization asks for `<clinit>`, which no rule needs to keep.
            Log.JNI.rule("-keepclassmembers", type.getName(), Syntax.member(name, descriptor));
            Program.keepTypes(Log.JNI, type.getClassLoader(), descriptor);
        }
    }
}
