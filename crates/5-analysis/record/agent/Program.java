package jarpress.agent;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;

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
        byte[] bytes = bytes(loader, name);
        return bytes == null ? null : new ClassBytes(bytes);
    }

    static byte[] bytes(ClassLoader loader, String name) throws IOException {
        ClassLoader source = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
        try (InputStream file = source.getResourceAsStream(path(name))) {
            return file == null ? null : file.readAllBytes();
        }
    }

    static String path(String className) {
        return className.replace('.', '/') + ".class";
    }

    static void keepTypes(Log log, ClassLoader loader, String descriptor) {
        for (String type : Syntax.types(descriptor)) keep(log, loader, "[" + type, "");
    }

    static void keep(Log log, ClassLoader loader, String name, String members) {
        String element = Syntax.element(name);
        if (has(loader, element)) log.rule("-keep", element, element.equals(name) ? members : "");
    }
}
