//! Spring Boot jars, wars and aars.

use std::sync::LazyLock;

use jarpress_archive::{Archive, JarEntry, write_jar};
use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::failures::assert_fails;
use crate::outputs::within;
use crate::{Project, assert_contains, names};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

static CLASSES: LazyLock<Files> = LazyLock::new(|| {
    let main = r#"package app; public class Main {
        public static void main(String[] args) { System.out.print(lib.Library.greet()); }
        @host.Host.Component public static class Scanned { public void start() { System.out.print(" scanned"); } }
        public static class Servlet extends lib.Library.Base {}
        static class Dead {}
    }"#;
    let library = r#"package lib; public class Library {
        public static String greet() {
            return "hi " + java.util.ServiceLoader.load(CharSequence.class, Library.class.getClassLoader()).stream().count();
        }
        public static class Base { public void start() { System.out.print(" servlet"); } }
        public static class Auto { public void start() { System.out.print(" auto"); } }
        public static class Factory { public void start() { System.out.print(" factory"); } }
        static class Dead {}
    }"#;
    let sources =
        [("app/Main.java", main), ("lib/Library.java", library), ("host/Host.java", include_str!("Host.java"))];
    Jdk::get(17).compile(&sources)
});

fn library() -> Files {
    within(&CLASSES, "lib/")
}

fn with_application(files: Files, folder: &str) -> Files {
    within(&CLASSES, "app/").iter().fold(files, |files, (name, bytes)| files.with(&format!("{folder}{name}"), bytes))
}

impl Project {
    fn nested(&self, jar: &str, entry: &str) -> Files {
        std::fs::write(self.path("nested.jar"), &self.jar(jar)[entry]).unwrap();
        self.jar("nested.jar")
    }
}

#[test]
fn a_spring_boot_jar_is_shrunk_in_place() {
    let library = library()
        .with("META-INF/spring.factories", "a.Listener=\\\n  lib.Library$Factory\n")
        .with("META-INF/spring/a.AutoConfiguration.imports", "lib.Library$Auto\n");
    let unused = Jdk::get(17).compile(&[("idle/Idle.java", "package idle; class Idle {}")]).with(MANIFEST, "A: b\n");
    let top = within(&CLASSES, "host/")
        .with(MANIFEST, "Main-Class: host.Host\nStart-Class: app.Main\n")
        .with("BOOT-INF/classes/", "")
        .with("BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/z.jar\"\n- \"BOOT-INF/lib/a.jar\"\n")
        .with("BOOT-INF/layers.idx", "- \"dependencies\":\n  - \"BOOT-INF/lib/\"\n");
    let files = with_application(top.clone(), "BOOT-INF/classes/");
    let mut entries: Vec<_> = files.iter().map(|(name, bytes)| JarEntry::compress(name, bytes)).collect();
    entries.push(JarEntry::store("BOOT-INF/lib/z.jar", &library.to_jar()));
    entries.push(JarEntry::store("BOOT-INF/lib/a.jar", &unused.to_jar()));
    let project = Project::new(&top);
    write_jar(&project.path("app.jar"), b"", &entries).unwrap();

    assert!(!project.press("app.jar -o out.jar --rename").contains("warning"));
    assert_eq!(project.run_output(), "hi 0 factory auto scanned");
    let output = project.output();
    assert!(top.iter().all(|(name, bytes)| name == MANIFEST || output[name] == *bytes));
    assert_eq!(within(&output, "BOOT-INF/classes/").classes().count(), 2);
    assert_eq!(project.nested("out.jar", "BOOT-INF/lib/z.jar").classes().count(), 3);
    assert_eq!(names(&project.nested("out.jar", "BOOT-INF/lib/a.jar")), [MANIFEST]);
    let listing = Archive::open(&project.path("out.jar")).unwrap();
    let jars = listing.entries().iter().filter_map(|entry| entry.name().strip_prefix("BOOT-INF/lib/"));
    assert!(jars.eq(["z.jar", "a.jar"]));
}

#[test]
fn a_class_at_the_top_still_links_against_the_nested_jars() {
    let tool = "public class Tool extends lib.Parts.Base {
        protected String own() { return lib.Parts.text(); }
        public static void main(String[] args) { System.out.print(new Tool().both()); }
    }";
    let parts = r#"package lib; public class Parts {
        public static String text() { return "own"; }
        public static abstract class Base { protected abstract String own(); public String both() { return own() + " base"; } }
        static class Dead {}
    }"#;
    let classes = Jdk::get(17).compile(&[("Tool.java", tool), ("lib/Parts.java", parts)]);
    let top = Files::default().with("Tool.class", &classes["Tool.class"]).with(MANIFEST, "Main-Class: Tool\n");
    let project = Project::new(&top.with("BOOT-INF/lib/parts.jar", within(&classes, "lib/").to_jar()));
    project.press("app.jar -o out.jar --trust-rules --rename");
    assert_eq!(project.nested("out.jar", "BOOT-INF/lib/parts.jar").classes().count(), 2);
    let class_path = std::env::join_paths(["out.jar", "nested.jar"].map(|it| project.path(it))).unwrap();
    assert_eq!(stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg("Tool")), "own base");
}

#[test]
fn a_war_keeps_what_its_descriptor_names() {
    let descriptor = "<web-app><servlet><servlet-class>app.Main$Servlet</servlet-class></servlet></web-app>";
    let top = Files::default().with("WEB-INF/web.xml", descriptor).with("WEB-INF/lib/lib.jar", library().to_jar());
    let war = with_application(top.with("index.html", "page"), "WEB-INF/classes/");
    let project = Project::new(&within(&CLASSES, "host/").with_main_class("host.Host")).with("app.war", war.to_jar());
    project.press("app.war -o out.war --lib app.jar --rename");
    let mut server = Jdk::get(17).java();
    assert_eq!(
        stdout_of(server.current_dir(project.path("")).args(["-jar", "app.jar", "out.war"])),
        " servlet scanned"
    );
    assert_eq!(project.jar("out.war").classes().count(), 3, "all but `Dead`");
    assert_eq!(project.jar("out.war")["index.html"], b"page");
    assert_eq!(project.nested("out.war", "WEB-INF/lib/lib.jar").classes().count(), 2, "`Base` and the class around it");
}

#[test]
fn an_aar_gives_its_classes_and_rules_to_a_jar_or_stays_an_aar() {
    let aar = Files::default()
        .with("AndroidManifest.xml", "<manifest/>")
        .with("proguard.txt", "-keep class app.Main { public static void main(...); }")
        .with("classes.jar", within(&CLASSES, "app/").to_jar())
        .with("libs/lib.jar", library().with("data.txt", "").to_jar());
    let project = Project::new(&crate::hello()).with("lib.aar", aar.to_jar());
    project.press("lib.aar -o out.jar");
    assert_eq!(project.run_class_path(&["out.jar"], "app.Main"), "hi 0");
    assert_eq!(names(&project.output()), ["app/Main.class", "data.txt", "lib/Library.class"]);

    project.press("lib.aar -o out/");
    let output = project.jar("out/lib.aar");
    assert_eq!(names(&output), names(&aar));
    output.write_folder(&project.path("parts"));
    assert_eq!(project.run_class_path(&["parts/classes.jar", "parts/libs/lib.jar"], "app.Main"), "hi 0");
    assert_eq!(names(&project.jar("parts/classes.jar")), ["app/Main.class"]);

    let main = Files::default().with("app/Main.class", &CLASSES["app/Main.class"]).with_main_class("app.Main");
    let project = project.with("main.jar", main.to_jar());
    assert_contains(&project.press("main.jar -o out.jar"), "lib.Library, used by");
    assert!(!project.press("main.jar -o out.jar --lib lib.aar").contains("lib.Library, used by"));
}

#[test]
fn damage_inside_a_nested_jar_is_named() {
    let project = |jar: &[u8]| Project::new(&Files::default().with("BOOT-INF/lib/a.jar", jar));
    assert_fails(project(b"text"), "app.jar -o out.jar", "app.jar!/BOOT-INF/lib/a.jar: not a jar");
    let cut = Files::default().with("A.class", b"\xca\xfe\xba\xbe").to_jar();
    assert_fails(project(&cut), "app.jar -o out.jar", "app.jar!/BOOT-INF/lib/a.jar!/A.class: the class file is");
}

#[test]
fn nested_jars_keep_their_marks_and_both_their_orders() {
    let jdk = Jdk::get(17);
    let compile = |word: &str| {
        let main =
            "package app; class Main { public static void main(String[] a) { System.out.print(lib.Word.get()); } }";
        let source =
            format!(r#"package lib; public class Word {{ public static String get() {{ return "{word}"; }} }}"#);
        jdk.compile(&[("app/Main.java", main), ("lib/Word.java", &source)])
    };
    let (a, z) = (compile("a"), compile("z"));
    let project = Project::new(&a);
    let entries = [
        JarEntry::store(MANIFEST, b"Start-Class: app.Main\nSpring-Boot-Classpath-Index: BOOT-INF/order.idx\n"),
        JarEntry::store("BOOT-INF/classes/app/Main.class", &a["app/Main.class"]),
        JarEntry::store("BOOT-INF/lib/a.jar", &within(&a, "lib/").to_jar()).with_comment(b"UNPACK:0"),
        JarEntry::store("BOOT-INF/lib/z.jar", &within(&z, "lib/").to_jar()),
        JarEntry::store("BOOT-INF/order.idx", b"- \"BOOT-INF/lib/z.jar\"\n- \"BOOT-INF/lib/a.jar\"\n"),
    ];
    write_jar(&project.path("app.jar"), b"", &entries).unwrap();
    project.press("app.jar -o out.jar --rename");

    project.output().write_folder(&project.path("out"));
    for (first, second) in [("a", "z"), ("z", "a")] {
        let jars = [first, second].map(|name| format!("out/BOOT-INF/lib/{name}.jar"));
        assert_eq!(project.run_class_path(&["out/BOOT-INF/classes", &jars[0], &jars[1]], "app.Main"), first);
    }
    let reader = r#"class Marks { public static void main(String[] args) throws Exception {
        new java.util.zip.ZipFile("out.jar").stream().filter(it -> it.getComment() != null)
            .forEach(it -> System.out.print(it + " " + it.getComment()));
    } }"#;
    jdk.compile(&[("Marks.java", reader)]).write_folder(&project.path(""));
    let marks = stdout_of(jdk.java().current_dir(project.path("")).args(["-cp", ".", "Marks"]));
    assert_eq!(marks, "BOOT-INF/lib/a.jar UNPACK:0");
}
