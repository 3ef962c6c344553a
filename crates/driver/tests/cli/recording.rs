//! `jarpress record`, and whether its rules are enough.

use super::*;

/// Every name is computed, so that only a recording can tell what is used.
const REFLECTIVE: &str = r#"
    package app;
    import java.io.*;
    import java.lang.annotation.*;
    import java.lang.invoke.*;
    import java.lang.reflect.*;
    import java.util.*;
    public class Main {
        static String s(String text) { return new StringBuilder(text).toString().trim(); }
        static Class<?> c(String name) throws Exception { return Class.forName(s("app." + name)); }
        static void p(Object value) { System.out.println(value); }
        public static void main(String[] args) throws Throwable {
            Object plugin = c("Plugin").getDeclaredConstructor(int.class).newInstance(7);
            p(plugin.getClass().getMethod(s("inherited"), String[].class).invoke(plugin, (Object) args));
            p(plugin.getClass().getDeclaredField(s("size")).get(plugin));
            p(Main.class.getClassLoader().loadClass(s("app.Loaded")) != null);
            p(Arrays.toString(c("Listed").getDeclaredFields()));
            p(c("Loaded").getConstructors().length + c("Loaded").getFields().length);
            p(MethodHandles.lookup().findStatic(c("Plugin"), s("handled"), MethodType.methodType(long.class)).invoke());
            p(Arrays.toString(c("Listed").getAnnotations()));
            p(c("Listed").getGenericSuperclass());
            p(((Greeter) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {c("Greeter")},
                (self, method, arguments) -> method.getName())).greet());
            var bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(new Saved());
            p(Arrays.hashCode(bytes.toByteArray()));
            p(ResourceBundle.getBundle(s("app.Texts")).getString("key"));
            p(new Named.Inner().getClass().getSimpleName());
            p(new Named().getClass().getResource(s("late.bin")) != null);
            byte[] late = Main.class.getResourceAsStream("/app/late.bin").readAllBytes();
            p(((Base) MethodHandles.lookup().defineClass(late).getDeclaredConstructor().newInstance()).overridden());
        }
        public static class Base {
            public int inherited(String[] args) { return args.length; }
            String overridden() { return "base"; }
        }
    }
    class Plugin extends Main.Base {
        int size;
        Plugin(int size) { this.size = size; }
        static long handled() { return 3; }
        void neverUsed() {}
    }
    class Loaded {}
    @Retention(RetentionPolicy.RUNTIME) @interface Mark { int level() default 4; }
    @Mark class Listed extends ArrayList<Loaded> { String first; }
    interface Greeter { String greet(); }
    class Saved implements Serializable { int count = 5; }
    class Named { static class Inner {} }
    class Late extends Main.Base { String overridden() { return Linked.text(); } }
    class Linked { static String text() { return "late"; } }
    class Unused {}
"#;

const TEXTS: &str = r#"
    package app;
    public class Texts extends java.util.ListResourceBundle {
        protected Object[][] getContents() { return new Object[][] {{"key", "text"}}; }
    }
"#;

fn record(project: &Project, jdk: &Jdk, arguments: &[&str]) -> std::process::Output {
    let mut command = project.command("record -o app.pro --");
    output_of(command.arg(jdk.java().get_program()).args(["-jar", "app.jar"]).args(arguments))
}

#[test]
fn recorded_rules_are_enough_for_a_renamed_program() {
    let classes = Jdk::get(17).compile(&[("app/Main.java", REFLECTIVE), ("app/Texts.java", TEXTS)]);
    let files = classes.iter().fold(Files::default(), |files, (name, bytes)| {
        files.with(if name == "app/Late.class" { "app/late.bin" } else { name }, bytes)
    });
    for jdk in [Jdk::get(17), Jdk::get(25)] {
        let project = Project::new(&files.clone().with_main_class("app.Main"));
        let recorded = record(&project, &jdk, &[]);
        let messages = String::from_utf8(recorded.stderr).unwrap();
        assert!(recorded.status.success() && !messages.contains("warning"), "{messages}");
        let expected = jdk.run_jar(&project.path("app.jar"));
        assert_eq!(String::from_utf8(recorded.stdout).unwrap(), expected);

        let rules = String::from_utf8(project.read("app.pro")).unwrap();
        for part in ["-keep class app.Loaded\n", "{ long handled(); }", "app.Linked { java.lang.String text(); }"] {
            assert_contains(&rules, part);
        }
        assert!(!rules.contains("neverUsed") && !rules.contains("Unused") && !rules.contains("class java."), "{rules}");
        let messages = project.press("app.jar -o out.jar --rules app.pro --trust-rules --rename");
        assert!(!messages.contains("matches nothing"), "{messages}");
        assert_eq!(jdk.run_jar(&project.path("out.jar")), expected, "{rules}");
    }
}

/// Records `app.jar`, which needs `lib.jar`, and checks that the rules are enough and give no note.
#[track_caller]
fn assert_recording_is_enough(files: Files, library: &Files, expected: &str) {
    for jdk in [Jdk::get(17), Jdk::get(25)] {
        let project = Project::new(&files).with("lib.jar", library.to_jar());
        let class_path = |jar: &str| std::env::join_paths([jar, "lib.jar"].map(|it| project.path(it))).unwrap();
        let mut command = project.command("record -o app.pro --");
        let recorded =
            output_of(command.arg(jdk.java().get_program()).arg("-cp").arg(class_path("app.jar")).arg("Main"));
        let messages = String::from_utf8(recorded.stderr).unwrap();
        assert!(recorded.status.success() && !messages.contains("warning"), "{messages}");
        assert_eq!(String::from_utf8(recorded.stdout).unwrap().replace("\r\n", "\n"), expected);

        let rules = String::from_utf8(project.read("app.pro")).unwrap();
        let messages = project.press("app.jar -o out.jar --lib lib.jar --rules app.pro --trust-rules --rename");
        assert!(!messages.contains("note") && !rules.contains("Unused"), "{messages}{rules}");
        let printed = jarpress_testkit::stdout_of(jdk.java().arg("-cp").arg(class_path("out.jar")).arg("Main"));
        assert_eq!(printed, expected, "{rules}");
    }
}

#[test]
fn generated_classes_link_though_they_extend_each_other_or_shadow_a_class_file() {
    let source = r#"public class Main {
            public static void main(String[] args) throws Exception {
                var loader = new ClassLoader(Main.class.getClassLoader()) {
                    Class<?> define(String name) throws Exception {
                        byte[] bytes = Main.class.getResourceAsStream("/" + name + ".bin").readAllBytes();
                        return defineClass(name, bytes, 0, bytes.length);
                    }
                };
                loader.define("Middle");
                Class<?> leaf = loader.define("Leaf");
                System.out.println(((Base) leaf.getConstructor().newInstance()).hook() + leaf.getField("held").getType().getModifiers());
            }
            public static class Base { public String hook() { return "base"; } protected String inherited() { return "a"; } }
            public static class Linked { public static String text() { return "b"; } }
            public static class Held {}
        } class Unused {}"#;
    let leaf = r#"public class Leaf extends Middle {
        public Main.Held held;
        public String hook() { return inherited() + Main.Linked.text(); }
    }"#;
    let sources =
        [("Main.java", source), ("Middle.java", "public class Middle extends Main.Base {}"), ("Leaf.java", leaf)];
    let mut files = Jdk::get(17).compile(&[("Leaf.java", "public class Leaf {}")]);
    for (name, bytes) in Jdk::get(17).compile(&sources).iter() {
        let is_generated = ["Middle.class", "Leaf.class"].contains(&name.as_str());
        files = files.with(&if is_generated { name.replace(".class", ".bin") } else { name.clone() }, bytes);
    }
    assert_recording_is_enough(files, &Files::default(), "ab9\n");
}

#[test]
fn a_scan_of_class_files_finds_the_same_however_it_opens_them() {
    let source = r#"import java.io.*; import java.nio.file.*; import java.util.jar.*;
        public class Main {
            static String text(String text) { return System.getProperty("absent", text); }
            static void scan(InputStream file, String... words) throws Exception {
                String content = new String(file.readAllBytes(), "ISO-8859-1");
                for (String word : words) System.out.println(content.contains(word));
            }
            public static void main(String[] args) throws Exception {
                File jar = new File(System.getProperty("java.class.path").split(File.pathSeparator)[0]);
                scan(Main.class.getResourceAsStream(text("/Component.class")), "Role", "LNeeds;", "LNamed;", "method");
                System.out.println(Main.class.getResource(text("/Present.class")) != null);
                try (JarFile file = new JarFile(jar)) { scan(file.getInputStream(file.getEntry(text("Repository.class"))), "Marker"); }
                try (var files = FileSystems.newFileSystem(jar.toPath())) { scan(Files.newInputStream(files.getPath(text("/Mapper.class"))), "query"); }
            }
        }
        @interface Needs { Class<?> value(); }
        interface Role {} interface Marker {} class Named {} class Present {} class Unused {}
        @Needs(Named.class) class Component implements Role { void method() {} }
        interface Repository extends Marker {}
        interface Mapper { void query(); }"#;
    let files = Jdk::get(17).compile(&[("Main.java", source)]);
    assert_recording_is_enough(files, &Files::default(), &"true\n".repeat(7));
}

#[test]
fn shapes_and_made_up_instances_are_recorded_and_a_library_gives_no_note() {
    let source = r#"import java.lang.invoke.*;
        public class Main {
            static Class<?> find(String name) throws Exception { return Class.forName(System.getProperty("absent", name)); }
            public static String work() { return "worked"; }
            public static void main(String[] args) throws Throwable {
                System.out.println(find("Provided").getDeclaredMethods().length);
                System.out.println(find("Tagged").getInterfaces().length + " " + find("Main$Inner").isMemberClass());
                System.out.println(find("Child").getDeclaredConstructors().length + new Child().text());
                var lookup = MethodHandles.lookup();
                var type = MethodType.methodType(String.class);
                var work = lookup.findStatic(Main.class, "work", type);
                var site = LambdaMetafactory.metafactory(lookup, "run", MethodType.methodType(Task.class), type, work, type);
                System.out.println(((Task) site.getTarget().invoke()).run() + MethodHandleProxies.asInterfaceInstance(Job.class, work).go());
            }
            static class Inner {}
            public interface Job { String go(); }
        }
        abstract class Parent { Object made = new Object(); String text() { return " " + (made != null); } } class Child extends Parent {}
        interface Task { String run(); } interface Tag {} class Tagged implements Tag {} class Unused {}"#;
    let library = Jdk::get(17).compile(&[("Provided.java", "public class Provided { void only() {} }")]);
    assert_recording_is_enough(
        Jdk::get(17).compile(&[("Main.java", source)]),
        &library,
        "1\n1 true\n1 true\nworkedworked\n",
    );
}

#[test]
fn the_accessors_of_listed_components_are_recorded() {
    let source = r#"public class Main {
        public record Point(int x, int y) {}
        public static void main(String[] args) throws Exception {
            Object point = new Point(1, 2);
            for (var component : Class.forName(System.getProperty("absent", "Main$Point")).getRecordComponents()) {
                System.out.println(component.getAccessor().invoke(point));
            }
        }
    }"#;
    assert_recording_is_enough(
        Jdk::get(17).compile(&[("Main.java", source)]),
        &Files::default().with("a.txt", ""),
        "1\n2\n",
    );
}

#[test]
fn a_later_recording_adds_to_the_file_and_the_status_passes_through() {
    let source = "class Main { public static void main(String[] args) throws Exception {
        Class.forName(args[0]); new Linked(); Runtime.getRuntime().halt(3); } } class A {} class B {} class Linked {}";
    let jdk = Jdk::get(17);
    let project = Project::new(&jdk.compile(&[("Main.java", source)]).with_main_class("Main"));
    let project = project.with("app.pro", "-dontwarn mine.**\n");
    for class in ["B", "A"] {
        assert_eq!(record(&project, &jdk, &[class]).status.code(), Some(3));
    }
    let rules = String::from_utf8(project.read("app.pro")).unwrap();
    let start = "-dontwarn mine.**\n\n# Recorded: Classes found by name\n-keep class A\n-keep class B\n";
    assert!(rules.starts_with(start) && !rules.contains("Linked"), "{rules}");
}

#[test]
fn a_command_that_cannot_start_is_an_error() {
    let project = Project::new(&hello());
    assert_contains(&messages_of(&mut project.command("record -o app.pro -- ./absent"), 1), "cannot run ./absent");
    assert!(!project.path("app.pro").exists());
}

const LOADS_PLUGIN: &str = "
    class Main { public static void main(String[] args) throws Exception { Class.forName(args[0]); } }
    class Plugin {}
";

#[test]
fn a_runtime_without_a_compiler_can_be_recorded() {
    let jdk = Jdk::get(17);
    let project = Project::new(&jdk.compile(&[("Main.java", LOADS_PLUGIN)]).with_main_class("Main"));
    let mut jlink = jdk.tool("jlink");
    jarpress_testkit::stdout_of(jlink.args(["--add-modules", "java.instrument", "--output"]).arg(project.path("jre")));
    let mut command = project.command("record -o app.pro -- java -jar app.jar Plugin");
    messages_of(command.env("JAVA_HOME", project.path("jre")).env("PATH", project.path("jre/bin")), 0);
    assert_contains(&String::from_utf8(project.read("app.pro")).unwrap(), "-keep class Plugin\n");
}

#[test]
fn a_jvm_that_something_else_starts_can_be_recorded() {
    let jdk = Jdk::get(17);
    let project = Project::new(&jdk.compile(&[("Main.java", LOADS_PLUGIN)]).with_main_class("Main"));
    let options = jarpress_testkit::stdout_of(project.command("record --start").arg("a folder"));
    let finish = |status| messages_of(project.command("record -o app.pro --finish").arg("a folder"), status);
    assert_contains(&finish(1), "no JVM has run with the agent");
    let mut java = jdk.java();
    java.env("JAVA_TOOL_OPTIONS", options.trim_end()).arg("-jar").arg(project.path("app.jar")).arg("Plugin");
    jarpress_testkit::stdout_of(&mut java);
    finish(0);
    assert_contains(&String::from_utf8(project.read("app.pro")).unwrap(), "-keep class Plugin\n");
}
