//! `--relocate`: packages that move, and all that has to follow them.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, messages_of, part};

const MAIN: &str = r#"package app;
    import java.io.*;
    import java.util.*;
    public class Main {
        interface Loader { Class<?> load(String name) throws Exception; }
        static String read(InputStream in) throws IOException { return new String(in.readAllBytes()).trim(); }
        static Object make(Class<?> type) throws Exception { return type.getConstructor().newInstance(); }

        public static void main(String[] args) throws Exception {
            ClassLoader loader = Main.class.getClassLoader();
            String name = "dep.Plain";
            System.out.println(name + " is " + make(Class.forName(name)) + " " + Class.forName("[Ldep.Plain;").isArray());
            System.out.println(make(Class.forName("dep." + System.getProperty("kind", "Pieced") + "Codec")));
            System.out.println(make(loader.loadClass(read(loader.getResourceAsStream("dep/codec.txt")))));
            Loader byReference = ((java.net.URLClassLoader) new java.net.URLClassLoader(new java.net.URL[0], loader))::loadClass;
            System.out.println(make(byReference.load("dep.Plain")));

            System.out.println(read(dep.Plain.class.getResourceAsStream("codec.txt")) + " is in dep/codec.txt");
            System.out.println(read(Main.class.getResourceAsStream("/dep/" + System.getProperty("file", "v1.0/ü b") + ".txt")));
            System.out.println(loader.getResource("dep/Plain.class") != null && loader.getResource("dep") != null);
            System.out.println(ResourceBundle.getBundle(System.getProperty("bundle", "dep.Text"), Locale.GERMAN).getString("hi"));
            ServiceLoader.load(dep.Codec.class).forEach(System.out::println);
            String own = new dep.Plain().getClass().getName();
            System.out.println(own.equals("dep.Plain") + " " + own.startsWith("dep.") + " " + dep.Plain.class.getPackage().getImplementationVersion());

            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(List.of(dep.Plain.task(), (dep.Task) plain -> "lambda " + plain));
            for (Object task : (List<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()) {
                System.out.println(((dep.Task) task).run(new dep.Plain()));
            }
            System.out.println(dep.Release.name());
        }
    }"#;

fn application() -> Project {
    let codec = |name: &str| {
        format!(
            "package dep; public class {name} implements Codec {{ public String toString() {{ return \"{}\"; }} }}",
            name.to_lowercase()
        )
    };
    let release = |name: &str| {
        format!(
            "package dep; public class Release {{ public static String name() {{ return \"{name}\" + new Plain(); }} }}"
        )
    };
    let plain = r#"package dep; public class Plain {
        public static Task task() { return Plain::describe; }
        static String describe(Plain plain) { return "reference " + plain; }
        public String toString() { return "plain"; } }"#;
    let jdk = Jdk::get(17);
    let compile = |release: &str| {
        jdk.compile(&[
            ("app/Main.java", MAIN),
            ("dep/Plain.java", plain),
            ("dep/Codec.java", "package dep; public interface Codec {}"),
            (
                "dep/Task.java",
                "package dep; public interface Task extends java.io.Serializable { String run(Plain plain); }",
            ),
            ("dep/PiecedCodec.java", &codec("PiecedCodec")),
            ("dep/Listed.java", &codec("Listed")),
            ("dep/Provider.java", &codec("Provider")),
            ("dep/Release.java", release),
        ])
    };
    let files = compile(&release("base"));
    let dependency = part(&files, "dep/")
        .with("META-INF/MANIFEST.MF", "Multi-Release: true\nImplementation-Version: 7\n")
        .with("META-INF/versions/11/dep/Release.class", &compile(&release("eleven"))["dep/Release.class"])
        .with("META-INF/services/dep.Codec", "dep.Provider\n")
        .with("dep/", "")
        .with("dep/codec.txt", "dep.Listed")
        .with("dep/v1.0/ü b.txt", "odd name")
        .with("dep/Text_de.properties", "hi=hallo");
    Project::new(&part(&files, "app/").with_main_class("app.Main")).with("dep.jar", dependency.to_jar())
}

#[test]
fn all_that_finds_a_class_or_a_resource_follows_and_other_text_stays() {
    let project = application().with("plain.pro", "-dontoptimize");
    let class_path = std::env::join_paths(["app.jar", "dep.jar"].map(|jar| project.path(jar))).unwrap();
    let expected = stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg("app.Main"));
    assert_contains(&expected, "dep.Plain is plain true\n");
    assert_contains(&expected, "true true 7\n");
    for options in
        ["--report report.html", "--rename", "--rules plain.pro", "--relocate app=moved.app --mapping out.map"]
    {
        project.press(&format!("app.jar dep.jar -o out.jar --relocate dep=shaded.dep {options}"));
        assert_eq!(project.run_output(), expected, "{options}");
        let output = project.output();
        assert!(
            output.keys().all(|name| !name.starts_with("dep/") && !name.contains("11/dep/")),
            "{:?}",
            output.keys()
        );
        Jdk::get(17).verify(&project.path("out.jar"));
    }
    assert_contains(&String::from_utf8(project.read("out.map")).unwrap(), "dep.Plain -> shaded.dep.Plain:");
}

#[test]
fn a_class_that_others_know_by_name_stays_with_a_note() {
    let files = Jdk::get(17).compile(&[
        (
            "app/Main.java",
            r#"package app; public class Main { public static void main(String[] args) throws Exception {
                System.out.print(dep.Bridge.version() + java.beans.Beans.instantiate(null, "dep.Bean"));
                switch (java.util.List.of(new dep.sub.Case()).get(0).getClass().getName()) { case "dep.sub.Case" -> System.out.print(" case"); }
            } }"#,
        ),
        ("dep/Bridge.java", "package dep; public class Bridge { static native void call(); public static String version() { return Helper.text(); } }"),
        ("dep/Helper.java", r#"package dep; class Helper { static String text() { return System.getProperty("text", "native "); } }"#),
        ("dep/Bean.java", r#"package dep; public class Bean { public String toString() { return "bean"; } }"#),
        ("dep/sub/Case.java", "package dep.sub; public class Case {}"),
        ("dep/sub/Free.java", "package dep.sub; public class Free {}"),
    ]);
    let project = Project::new(&files.with_main_class("app.Main")).with("app.pro", "-keep class dep.sub.Free");
    let messages = project.press("app.jar -o out.jar --relocate dep=shaded --rules app.pro --passes=");
    assert_contains(&messages, "dep.Bridge, since it has native methods");
    assert!(!messages.contains("dep.sub.Case"), "{messages}");
    assert_eq!(project.run_output(), "native bean case");
    assert!(project.output().contains_key("shaded/sub/Free.class"));

    // Bytecode that is left as it is cannot be given the old name.
    let project = project.with("app.pro", "-dontoptimize");
    assert_contains(&project.press("app.jar -o out.jar --relocate dep=shaded --rules app.pro"), "dep.sub.Case, since");
    assert_eq!(project.run_output(), "native bean case");
}

#[test]
fn a_prefix_that_names_are_tested_for_keeps_its_meaning() {
    let main = r#"public class Main { public static void main(String[] args) {
        for (Object it : new Object[] {new dep.Bridge(), new dep.Plain(), new other.Plain()}) {
            String name = it.getClass().getName();
            System.out.print(name.startsWith("dep.") + "," + name.startsWith("other.") + " ");
            if (name.startsWith("other.")) System.out.print(name.substring("other.".length()));
            if (name.startsWith("x.") || it.getClass().getPackageName().startsWith("dep") != name.startsWith("dep.")) throw null;
        }
    } }"#;
    let files = Jdk::get(17).compile(&[
        ("Main.java", main),
        ("dep/Bridge.java", "package dep; public class Bridge { static native void call(); }"),
        ("dep/Plain.java", "package dep; public class Plain {}"),
        ("other/Plain.java", "package other; public class Plain {}"),
    ]);
    let project = Project::new(&files.with_main_class("Main").with("libdep.so", "\x7fELF\0Java_dep_Bridge_call\0"));
    let messages = project.press("app.jar -o out.jar --relocate dep=x --relocate other=yy");
    assert_contains(&messages, "dep.Bridge, since it has native methods");
    assert_eq!(project.run_output(), "true,false true,false false,true Plain");
    assert!(["x/Plain.class", "yy/Plain.class"].iter().all(|&name| project.output().contains_key(name)));

    // Here a new name does not tell what the old one was.
    let messages = project.press("app.jar -o out.jar --relocate dep=x --relocate absent=other");
    assert_contains(&messages, "dep.Plain, since Main#main(java.lang.String[]) tests for the prefix");
}

#[test]
fn a_class_whose_name_goes_to_the_jdk_stays() {
    let files = Jdk::get(17).compile(&[
        (
            "Main.java",
            r#"public class Main { public static void main(String[] args) throws Exception {
                System.out.print(java.beans.Beans.instantiate(null, "dep.Bean") + " " + new dep.Other());
            } }"#,
        ),
        ("dep/Bean.java", r#"package dep; public class Bean { public String toString() { return "bean"; } }"#),
        ("dep/Other.java", r#"package dep; public class Other { public String toString() { return "other"; } }"#),
    ]);
    let project = Project::new(&files.with_main_class("Main"));
    let messages = project.press("app.jar -o out.jar --relocate dep=shaded");
    assert_contains(&messages, "dep.Bean, since Main#main(java.lang.String[]) spells its name");
    assert_eq!(project.run_output(), "bean other");
    assert!(project.output().contains_key("shaded/Other.class"));
}

/// What `Main` prints with `host.jar` beside it.
fn run_hosted(project: &Project, jar: &str) -> String {
    let class_path = std::env::join_paths([jar, "host.jar"].map(|jar| project.path(jar))).unwrap();
    stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg("Main"))
}

#[test]
fn a_name_that_is_compared_indirectly_keeps_its_class_in_place() {
    let main = r#"import java.util.*;
        public class Main {
            static final Set<String> KNOWN = Set.of("dep.InSet");
            static String[] prefixes = {"listed.", "java."};
            static Object load(String name, int tries) throws Exception {
                return tries > 0 ? load(name, tries - 1) : Class.forName(name).getConstructor().newInstance();
            }
            public static void main(String[] args) throws Exception {
                Properties weights = new Properties();
                weights.load(Main.class.getResourceAsStream("weights.properties"));
                for (Object it : new Object[] {new dep.InSet(), new dep.InFile(), new listed.One(), new matched.Two(), load("dep.Free", 1)}) {
                    String name = it.getClass().getName();
                    System.out.println(KNOWN.contains(name) + " " + weights.get(name + ".weight") + " " + name.matches("matched\\..*")
                        + " " + Arrays.stream(prefixes).anyMatch(prefix -> name.startsWith(prefix))
                        + " " + (Main.class.getResource("META-INF/roles/" + name) != null));
                }
                System.out.println("dep.Free is only printed");
            }
        }"#;
    let classes = ["dep.InSet", "dep.InFile", "dep.Free", "listed.One", "matched.Two"].map(|name| {
        let (package, simple) = name.split_once('.').unwrap();
        (format!("{package}/{simple}.java"), format!("package {package}; public class {simple} {{}}"))
    });
    let sources: Vec<_> = classes.iter().map(|(path, text)| (&**path, &**text)).chain([("Main.java", main)]).collect();
    let files = Jdk::get(17).compile(&sources).with_main_class("Main");
    let project =
        Project::new(&files.with("weights.properties", "dep.InFile.weight=7").with("META-INF/roles/dep.Free", ""));
    let expected = Jdk::get(17).run_jar(&project.path("app.jar"));
    for options in ["", "--rename"] {
        let messages = project
            .press(&format!("app.jar -o out.jar --relocate dep=x --relocate listed=y --relocate matched=z {options}"));
        assert_contains(
            &messages,
            "dep.InFile, since weights.properties spells its name, which the program may compare",
        );
        assert_eq!(project.run_output(), expected);
        assert!(["x/Free.class", "y/One.class"].iter().all(|&name| project.output().contains_key(name)));
    }
}

#[test]
fn a_resource_that_the_jdk_or_a_library_is_asked_for_is_in_both_places() {
    let main = r#"public class Main { public static void main(String[] args) throws Exception {
        System.out.print(java.util.logging.Logger.getLogger("log", "dep.Text").getResourceBundle().getString("hi"));
        System.out.print(host.Host.has("classpath:/dep/sql/" + args.length + ".sql") + " " + dep.Own.has("/dep/own.txt", 1));
    } }"#;
    let host = "package host; public class Host {
        public static boolean has(String place) { return Host.class.getResource(place.substring(10)) != null; } }";
    let own = "package dep; public class Own { public static boolean has(String path, int tries) {
        return tries > 0 ? has(path, tries - 1) : Own.class.getResource(path) != null; } }";
    let files = Jdk::get(17).compile(&[("Main.java", main), ("host/Host.java", host), ("dep/Own.java", own)]);
    let application = part(&files, "dep/").with("Main.class", &files["Main.class"]).with_main_class("Main");
    let application =
        application.with("dep/Text.properties", "hi=hello ").with("dep/sql/0.sql", "").with("dep/own.txt", "");
    let project = Project::new(&application).with("host.jar", part(&files, "host/").to_jar());
    project.press("app.jar --lib host.jar -o out.jar --relocate dep=x");
    assert_eq!(run_hosted(&project, "out.jar"), "hello true true");
    let output = project.output();
    assert!(output.contains_key("x/sql/0.sql") && !output.contains_key("dep/own.txt"), "{:?}", output.keys());
}

#[test]
fn a_name_that_many_classes_spell_follows_in_each() {
    const PACKAGE: &str = "dep.with.a.name.that.is.lengthy.enough.to.be.worth.sharing";
    let check = |number: u32| {
        format!(
            r#"class Check{number} {{ public static String of(Object it, int depth) {{
                return depth > 0 ? of(it, depth - 1) : " " + it.getClass().getName().equals("{PACKAGE}.Plain")
                    + it.getClass().getPackageName().equals("{PACKAGE}"); }} }}"#
        )
    };
    let calls: String = (0..12).map(|number| format!("System.out.print(Check{number}.of(it, 1));")).collect();
    let main = format!(
        "public class Main {{ public static void main(String[] args) {{
            for (Object it : new Object[] {{new {PACKAGE}.Plain(), args}}) {{ {calls} }} }} }} {}",
        (0..12).map(check).collect::<String>()
    );
    let (folder, plain) = (PACKAGE.replace('.', "/"), format!("package {PACKAGE}; public class Plain {{}}"));
    let files = Jdk::get(17).compile(&[("Main.java", &main), (&format!("{folder}/Plain.java"), &plain)]);
    let project = Project::new(&files.with_main_class("Main"));
    project.press("app.jar -o out.jar --relocate dep=x.dep --passes string-sharing");
    assert_eq!(project.run_output(), " truetrue".repeat(12) + &" falsefalse".repeat(12));
    assert!(project.output().contains_key(&format!("x/{folder}/Plain.class")));
}

#[test]
fn the_settings_that_a_dependency_ships_for_build_tools_follow() {
    const RULES: &str = "META-INF/proguard/dep.pro";
    const REFLECTION: &str = "META-INF/native-image/dep/reachability-metadata.json";
    let rules =
        |package: &str| format!("-keep class {package}.io.Kept {{ int dep; }}\n-dontwarn {package}.**,other.**\n");
    let reflection = |package: &str| {
        let folder = package.replace('.', "/");
        format!(
            r#"[{{"type": "{package}.io.Kept"}}, {{"type": "{package}.io.Gone"}}, {{"pattern": "\\Q{folder}/io/a.txt\\E"}}]"#
        )
    };
    let files = Jdk::get(17).compile(&[("dep/io/Kept.java", "package dep.io; public class Kept { int dep; }")]);
    let dependency = files.with(RULES, rules("dep")).with(REFLECTION, reflection("dep")).with("dep/io/a.txt", "");
    let project =
        Project::new(&crate::hello()).with("dep.jar", dependency.with("META-INF/dep.kotlin_module", "").to_jar());
    project.press("app.jar dep.jar -o out.jar --relocate dep=my.dep");
    let output = project.output();
    assert_eq!(str::from_utf8(&output[RULES]).unwrap(), rules("my.dep"));
    assert_eq!(str::from_utf8(&output[REFLECTION]).unwrap(), reflection("my.dep"));
    let modules: Vec<_> = output.keys().filter(|name| name.ends_with(".kotlin_module")).collect();
    assert_eq!(modules, ["META-INF/my.dep.io.dep.kotlin_module"]);
}

#[test]
fn a_class_that_a_library_links_against_stays() {
    let files = Jdk::get(17).compile(&[
        (
            "Main.java",
            "public class Main { public static void main(String[] args) { host.Host.show(new dep.Note()); } }",
        ),
        (
            "host/Host.java",
            "package host; public class Host { public static void show(dep.Note note) { System.out.print(note); } }",
        ),
        ("dep/Note.java", r#"package dep; public class Note { public String toString() { return "note"; } }"#),
    ]);
    let application = part(&files, "dep/").with("Main.class", &files["Main.class"]).with_main_class("Main");
    let project = Project::new(&application).with("host.jar", part(&files, "host/").to_jar());
    assert_contains(
        &project.press("app.jar --lib host.jar -o out.jar --relocate dep=x"),
        "dep.Note, since a library names it",
    );
    assert_eq!(run_hosted(&project, "out.jar"), "note");
}

#[test]
fn a_module_descriptor_follows() {
    let project = Project::new(&Files::default())
        .with("src/module-info.java", "module app { exports dep; opens dep; uses dep.Codec; provides dep.Codec with dep.impl.Zip; }")
        .with("src/dep/Codec.java", "package dep; public interface Codec {}")
        .with("src/dep/impl/Zip.java", r#"package dep.impl; public class Zip implements dep.Codec { public String toString() { return "zip"; } }"#)
        .with("src/app/Main.java", "package app; public class Main { public static void main(String[] a) { java.util.ServiceLoader.load(dep.Codec.class).forEach(System.out::print); } }");
    let jdk = Jdk::get(17);
    let run =
        |mut tool: std::process::Command, line: &str| stdout_of(tool.args(line.split(' ')).current_dir(&project.0));
    run(jdk.tool("javac"), "-d classes --module-source-path app=src -m app");
    run(jdk.tool("jar"), "-c -f app.jar -e app.Main -C classes/app .");
    project.press("app.jar -o out.jar --relocate dep=app.shaded");
    assert_eq!(run(jdk.java(), "-p out.jar -m app"), "zip");
    let description = run(jdk.java(), "-p out.jar -d app");
    for line in ["exports app.shaded\n", "opens app.shaded\n", "provides app.shaded.Codec with app.shaded.impl.Zip\n"] {
        assert_contains(&description, line);
    }
}

#[test]
fn mistakes_get_a_message() {
    let project = application();
    let fail = |options: &str, status| {
        messages_of(&mut project.command(&format!("app.jar dep.jar -o out.jar {options}")), status)
    };
    assert_contains(&fail("--relocate dep", 2), "with `=` between them");
    assert_contains(&fail("--relocate dep.**=x", 2), "`dep.**` is not the name of a package");
    assert_contains(&fail("--relocate dep=x --relocate dep=y", 1), "`dep` is moved to two places");
    assert_contains(&fail("--relocate de=x", 0), "no effect on `de`");

    let sources =
        [("a/Same.java", "package a; public class Same {}"), ("b/Same.java", "package b; public class Same {}")];
    let project = Project::new(&Jdk::get(17).compile(&sources));
    assert_contains(
        &messages_of(&mut project.command("--api app.jar -o out.jar --relocate a=b"), 1),
        "cannot move a.Same to b.Same",
    );
}
