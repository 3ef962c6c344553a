package jarpress.agent;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.HashSet;

/** Tells the program's classes, which have class files outside the JDK, from the JDK's and from generated ones. */
final class Program {
    private static final ClassValue<Boolean> HAS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return has(type.getClassLoader(), type.getName());
        }
    };

    static boolean has(Class<?> type) {
        return type.getClassLoader() != null && HAS.get(type);
    }

    static boolean has(ClassLoader loader, String name) {
        URL file = loader == null || name.startsWith("jarpress.agent.") ? null : loader.getResource(path(name));
        return file != null && !file.getProtocol().equals("jrt");
    }

    /** The class file that a loader has for a name, or null. */
    static ClassBytes read(ClassLoader loader, String name) throws IOException {
        ClassLoader source = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
        try (InputStream file = source.getResourceAsStream(path(name))) {
            return file == null ? null : new ClassBytes(file.readAllBytes());
        }
    }

    static String path(String className) {
        return className.replace('.', '/') + ".class";
    }

    /** Keeps what a generated class names and what it overrides, since no build will see that class. */
    static void keepLinks(ClassLoader loader, ClassBytes generated) throws IOException {
        Log log = generated.supertypes.contains("java/lang/reflect/Proxy") ? Log.PROXIES : Log.LINKED;
        for (int index = 1; index < generated.pool.length; index++) {
            switch (generated.tag(index)) {
                case ClassBytes.CLASS -> keep(log, loader, generated.className(index), "");
                case ClassBytes.FIELD, ClassBytes.METHOD, ClassBytes.INTERFACE_METHOD -> {
                    String descriptor = generated.memberDescriptor(index);
                    String member = Syntax.member(generated.memberName(index), descriptor);
                    keep(log, loader, generated.memberHolder(index), member);
                    keepTypes(log, loader, descriptor);
                }
                default -> {}
            }
        }
        var declared = new HashSet<String>();
        for (ClassBytes.Method method : generated.methods) {
            keepTypes(log, loader, method.descriptor());
            if (!method.name().startsWith("<")) declared.add(method.name() + method.descriptor());
        }
        var seen = new HashSet<String>();
        for (var pending = new ArrayDeque<>(generated.supertypes); !pending.isEmpty(); ) {
            String name = pending.pop();
            if (!seen.add(name) || !has(loader, name)) continue;
            ClassBytes supertype = read(loader, name);
            pending.addAll(supertype.supertypes);
            for (ClassBytes.Method method : supertype.methods) {
                if (!Modifier.isPrivate(method.flags()) && declared.contains(method.name() + method.descriptor())) {
                    log.rule("-keep", name, Syntax.member(method.name(), method.descriptor()));
                }
            }
        }
    }

    static void keepTypes(Log log, ClassLoader loader, String descriptor) {
        for (String type : Syntax.types(descriptor)) keep(log, loader, "[" + type, "");
    }

    static void keep(Log log, ClassLoader loader, String name, String members) {
        String element = Syntax.element(name);
        if (has(loader, element)) log.rule("-keep", element, element.equals(name) ? members : "");
    }
}
