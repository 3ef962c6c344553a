package jarpress.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;

/** Puts the hooks into the JDK, and watches for classes that are defined at run time. */
public final class Agent implements ClassFileTransformer {
    private final boolean patches;

    private Agent(boolean patches) {
        this.patches = patches;
    }

    public static void premain(String folder, Instrumentation jvm) throws IOException, UnmodifiableClassException {
        Log.open(new File(folder, "logs"));
        Hook.read(new File(folder, "hooks"));
        Hooks.prepare();
        Jni.watch(new File(folder, "jni.library"), jvm);
        // Those that cannot retransform come first, so this one sees a class before another agent changes it.
        jvm.addTransformer(new Agent(false), false);
        jvm.addTransformer(new Agent(true), true);
        for (Class<?> loaded : jvm.getAllLoadedClasses()) {
            if (Hook.isIn(loaded.getName().replace('.', '/'))) jvm.retransformClasses(loaded);
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        try {
            if (patches) return loader == null && name != null && Hook.isIn(name) ? Patcher.patch(new ClassBytes(bytes)) : null;
            if (loader != null && old == null) Hooks.defined(loader, bytes);
        } catch (IOException | RuntimeException failure) {
            Log.failure(name, failure);
        }
        return null;
    }
}
