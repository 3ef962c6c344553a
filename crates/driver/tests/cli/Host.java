package host;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;

/** Stands in for Spring Boot's launcher in its own jar, and for a servlet container when it is given a war. */
public class Host {
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Component {}

    public static void main(String[] args) throws Exception {
        boolean isBoot = args.length == 0;
        Path path = Path.of(isBoot ? System.getProperty("java.class.path") : args[0]).toAbsolutePath();
        String classes = isBoot ? "BOOT-INF/classes/" : "WEB-INF/classes/";
        JarFile jar = new JarFile(path.toFile());
        List<URL> urls = new ArrayList<>(List.of(new URL("jar:" + path.toUri() + "!/" + classes)));
        List<String> own = new ArrayList<>();
        for (JarEntry entry : jar.stream().toList()) {
            String name = entry.getName();
            if (name.endsWith(".jar")) {
                if (isBoot && entry.getMethod() != JarEntry.STORED) throw new AssertionError(name + " is compressed");
                Path copy = Files.createTempFile(path.getParent(), "nested", ".jar");
                urls.add(Files.write(copy, jar.getInputStream(entry).readAllBytes()).toUri().toURL());
            } else if (name.startsWith(classes) && name.endsWith(".class")) {
                own.add(name.substring(classes.length(), name.lastIndexOf('.')).replace('/', '.'));
            }
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new));
        String listed;
        if (isBoot) {
            Class<?> start = loader.loadClass(jar.getManifest().getMainAttributes().getValue("Start-Class"));
            start.getMethod("main", String[].class).invoke(null, (Object) args);
            listed = read(loader, "META-INF/spring.factories") + read(loader, "META-INF/spring/a.AutoConfiguration.imports");
        } else {
            listed = new String(jar.getInputStream(jar.getEntry("WEB-INF/web.xml")).readAllBytes());
        }
        for (var name : Pattern.compile("\\w+\\.\\w+\\$\\w+").matcher(listed).results().toList()) {
            start(loader.loadClass(name.group()));
        }
        for (String name : own) {
            if (loader.loadClass(name).isAnnotationPresent(Component.class)) start(loader.loadClass(name));
        }
    }

    private static String read(ClassLoader loader, String resource) throws Exception {
        return new String(loader.getResourceAsStream(resource).readAllBytes());
    }

    private static void start(Class<?> component) throws Exception {
        component.getMethod("start").invoke(component.getConstructor().newInstance());
    }
}
