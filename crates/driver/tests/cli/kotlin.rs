//! A Kotlin library, pressed in several ways and then used by the real compiler, `kotlin-reflect` and
//! `kotlin-metadata-jvm`. The sources are in `kotlin/`. Each start of the compiler takes seconds, so there are few.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jarpress_classfile::{ClassFile, ElementValue};
use jarpress_names::{Constant, Type};
use jarpress_testkit::{Files, Jdk, Kotlin, stdout_of};

use crate::{Project, assert_contains, has_text, part};

macro_rules! sources {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("kotlin/", $name)))),*] };
}

/// The library, its dependency, the client as compiled against those, and what the clients print with them.
struct Inputs {
    library: Files,
    dependency: Files,
    client: Files,
    printed: String,
}

static INPUTS: LazyLock<Inputs> = LazyLock::new(|| {
    let (kotlin, project) = (Kotlin::get(), Project::new(&Files::default()));
    let dependency = kotlin.compile("money", &[], sources!("Dependency.kt"));
    dependency.write_jar(&project.path("money.jar"));
    let library = kotlin.compile(
        "shop",
        &[&project.path("money.jar")],
        sources!("Library.kt", "TextA.kt", "TextB.kt", "Internal.kt"),
    );
    library.write_jar(&project.path("shop.jar"));
    let client = project.compile_clients(&["shop.jar", "money.jar"]);
    let printed = project.run_clients(&client, &["shop.jar", "money.jar"]);
    Inputs { library, dependency, client, printed }
});

impl Project {
    fn with_kotlin_library() -> Self {
        let stdlib = std::fs::read(Kotlin::get().jar("kotlin-stdlib")).unwrap();
        let project = Project::new(&Files::default()).with("stdlib.jar", stdlib);
        project.with("shop.jar", INPUTS.library.to_jar()).with("money.jar", INPUTS.dependency.to_jar())
    }

    fn kotlin_class_path(&self, jars: &[&str]) -> std::ffi::OsString {
        let of_kotlin = ["kotlin-stdlib", "kotlin-reflect", "kotlin-metadata-jvm"].map(|name| Kotlin::get().jar(name));
        std::env::join_paths(jars.iter().map(|jar| self.path(jar)).chain(of_kotlin)).unwrap()
    }

    /// A Kotlin and a Java client, compiled against `jars`.
    fn compile_clients(&self, jars: &[&str]) -> Files {
        let paths: Vec<PathBuf> = jars.iter().map(|jar| self.path(jar)).collect();
        let class_path: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let mut client = Kotlin::get().compile("client", &class_path, sources!("Client.kt"));
        std::fs::write(self.path("JavaClient.java"), include_str!("kotlin/JavaClient.java")).unwrap();
        let mut javac = Jdk::get(17).tool("javac");
        stdout_of(
            javac
                .arg("-cp")
                .arg(self.kotlin_class_path(jars))
                .args(["-d", "java", "JavaClient.java"])
                .current_dir(&self.0),
        );
        client.append(&mut Files::read_folder(&self.path("java")));
        client
    }

    fn run_clients(&self, client: &Files, jars: &[&str]) -> String {
        client.write_jar(&self.path("client.jar"));
        let class_path = self.kotlin_class_path(&[&["client.jar"], jars].concat());
        ["ClientKt", "JavaClient"]
            .map(|main| stdout_of(Jdk::get(17).java().arg("-cp").arg(&class_path).arg(main)))
            .concat()
    }

    /// The declarations in the metadata of `out.jar`, one a line. Fails if any of it is invalid or untrue.
    fn checked_metadata(&self) -> String {
        let of_kotlin = self.kotlin_class_path(&[]);
        let checker = Jdk::get(17).compile_with(&["-cp", of_kotlin.to_str().unwrap()], sources!("CheckMetadata.java"));
        checker.write_jar(&self.path("checker.jar"));
        let class_path = self.kotlin_class_path(&["checker.jar", "out.jar"]);
        stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg("CheckMetadata").arg(self.path("out.jar")))
    }
}

#[test]
fn clients_compile_against_the_api_of_a_renamed_library() {
    let project = Project::with_kotlin_library();
    let messages = project
        .press("--api shop.jar money.jar --lib stdlib.jar -o out.jar --rename --relocate-dependencies shop.shaded");
    assert_contains(&messages, "money.Price, in shop.Item#");
    assert_eq!(project.run_clients(&project.compile_clients(&["out.jar"]), &["out.jar"]), INPUTS.printed);

    let declarations = project.checked_metadata();
    for line in
        ["shop.Cart val items", "shop.LibraryKt typealias Amount", "package shop.text has shop/text/Text__TextAKt"]
    {
        assert_contains(&declarations, line);
    }
    let output = project.output();
    for text in [
        "nternalOnly",
        "privateOnly",
        "internalStatic",
        "InternalLine",
        "InternalAlias",
        "InternalKt",
        "internalPart",
        "Ledger",
        "neverCalled",
    ] {
        assert!(has_text(&INPUTS.library, text) || has_text(&INPUTS.dependency, text), "{text}");
        assert!(!has_text(&output, text), "{text}");
    }
    let outside: Vec<String> =
        output.classes().map(|(name, _)| name).filter(|name| !name.starts_with("shop.")).collect();
    assert_eq!(outside, ["money.Price"]);
}

#[test]
fn inline_functions_that_rules_keep_can_be_inlined() {
    let rules = "-keep public class shop.**, money.Price { public protected *; }\n-keepkotlinmetadata\n-keepattributes *Annotation*,Signature";
    let project = Project::with_kotlin_library().with("shop.pro", rules);
    project.press("shop.jar money.jar --lib stdlib.jar -o out.jar --rename --trust-rules --rules shop.pro");
    project.checked_metadata();
    assert_eq!(project.run_clients(&project.compile_clients(&["out.jar"]), &["out.jar"]), INPUTS.printed);
}

#[test]
fn a_library_keeps_its_metadata_without_a_rule_for_that() {
    let project = Project::with_kotlin_library().with("shop.pro", "-keep public class shop.** { public protected *; }");
    project.press("shop.jar money.jar --lib stdlib.jar -o out.jar --rename --rules shop.pro");
    assert_contains(&project.checked_metadata(), "shop.LibraryKt fun traced");
}

#[test]
fn a_compiled_client_runs_with_its_own_standard_library_beside_a_relocated_one() {
    let project = Project::with_kotlin_library();
    project.press("--api shop.jar money.jar stdlib.jar -o out.jar --relocate-dependencies shop.shaded");
    assert!(project.output().keys().any(|name| name.starts_with("shop/shaded/kotlin/")));
    assert_eq!(project.run_clients(&INPUTS.client, &["out.jar"]), INPUTS.printed);
}

#[test]
fn metadata_follows_names_that_rules_let_change() {
    let rules =
        "-keep,allowobfuscation class shop.Cart, money.Rounding, money.DependencyKt { public *; }\n-keepkotlinmetadata";
    let project = Project::with_kotlin_library().with("shop.pro", rules);
    project.press(
        "shop.jar money.jar --lib stdlib.jar -o out.jar --rename --trust-rules --rules shop.pro --mapping out.map",
    );
    let mapping = String::from_utf8(project.read("out.map")).unwrap();
    let new_name = |old: &str| {
        mapping.lines().find_map(|it| it.strip_prefix(old)?.strip_prefix(" -> ")?.strip_suffix(':')).unwrap()
    };
    let declarations = project.checked_metadata();
    for (class, function) in [("money.Rounding", "apply"), ("money.DependencyKt", "neverCalled")] {
        assert_ne!(new_name(class), class);
        assert_contains(&declarations, &format!("{} fun {function}", new_name(class)));
    }
    assert_contains(&declarations, &format!("has {}", new_name("money.DependencyKt").replace('.', "/")));
}

#[test]
fn metadata_that_stays_without_renaming_lists_only_what_is_left() {
    let project =
        Project::with_kotlin_library().with("shop.pro", "-keep class shop.Cart { public ** total(); <init>(); }");
    project.press("shop.jar money.jar --lib stdlib.jar -o out.jar --trust-rules --rules shop.pro --disable inliner");
    let declarations = project.checked_metadata();
    assert_contains(&declarations, "money.DependencyKt fun format");
    assert!(!declarations.contains("neverCalled") && !declarations.contains("fun audit"), "{declarations}");
}

#[test]
fn reflection_in_an_application_sees_relocated_classes() {
    let reflect = std::fs::read(Kotlin::get().jar("kotlin-reflect")).unwrap();
    let project = Project::with_kotlin_library().with("reflect.jar", reflect);
    INPUTS.client.clone().with_main_class("ClientKt").write_jar(&project.path("app.jar"));
    project.press("app.jar shop.jar money.jar --lib stdlib.jar --lib reflect.jar -o out.jar --rename --relocate money=x.money --relocate shop=x.shop");
    let printed =
        stdout_of(Jdk::get(17).java().arg("-cp").arg(project.kotlin_class_path(&["out.jar"])).arg("ClientKt"));
    assert_contains(&printed, "price: x.money.Price");
    assert!(INPUTS.printed.starts_with(&printed.replace("x.money", "money").replace("x.shop", "shop")), "{printed}");
}

#[test]
fn metadata_that_nothing_reads_is_dropped() {
    let source = "class Main { public static void main(String[] args) { System.out.print(new money.Price(7)); } }";
    let project = Project::with_kotlin_library().with("Main.java", source);
    stdout_of(Jdk::get(17).tool("javac").args(["-cp", "money.jar", "-d", "main", "Main.java"]).current_dir(&project.0));
    Files::read_folder(&project.path("main")).with_main_class("Main").write_jar(&project.path("app.jar"));
    project.press("app.jar money.jar stdlib.jar -o out.jar");
    assert_eq!(project.run_output(), "Price(cents=7)");
    assert!(!has_text(&project.output(), "kotlin/Metadata"));
    assert_eq!(project.checked_metadata(), "");
}

#[test]
fn source_maps_go_with_the_other_debug_tables_even_from_a_class_file_that_is_read() {
    let source = r#"class Main { public static void main(String[] args) throws Exception {
        System.out.print(Main.class.getResourceAsStream("/shop/Cart.class").read());
    } }"#;
    let project = Project::with_kotlin_library();
    Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main").write_jar(&project.path("app.jar"));
    project.press("app.jar shop.jar money.jar --lib stdlib.jar -o out.jar --rename");
    assert_eq!(project.run_output(), "202");
    let cart = |files: &Files| part(files, "shop/Cart.class");
    assert!(has_text(&cart(&INPUTS.library), "SMAP") && !has_text(&cart(&project.output()), "SMAP"));
    assert!(has_text(&cart(&project.output()), "NotNull"));
}

#[test]
fn metadata_of_a_newer_version_stays_as_it_is_with_what_it_names() {
    let metadata = |files: &Files| {
        let class = ClassFile::parse(files["shop/Cart.class"].clone()).unwrap();
        class
            .attributes
            .common
            .annotations
            .visible
            .into_iter()
            .find(|it| it.ty == Type::class("kotlin/Metadata"))
            .unwrap()
    };
    let mut class = ClassFile::parse(INPUTS.library["shop/Cart.class"].clone()).unwrap();
    let elements = class.attributes.common.annotations.visible.iter_mut().flat_map(|it| &mut it.elements);
    let version = [9, 0, 0].map(|number| ElementValue::Constant(Type::INT, Constant::Int(number)));
    elements.filter(|(name, _)| *name == "mv").for_each(|(_, value)| *value = ElementValue::Array(version.to_vec()));
    let library = INPUTS.library.clone().with("shop/Cart.class", class.write().unwrap());

    let project = Project::with_kotlin_library().with("shop.jar", library.to_jar());
    let messages =
        project.press("--api shop.jar money.jar --lib stdlib.jar -o out.jar --rename --relocate shop=moved -v");
    assert_contains(&messages, "shop.Cart, since its version, 9.0, is newer than");
    assert_contains(&messages, "shop.Ledger, since Kotlin metadata that cannot be rewritten names it");
    let output = project.output();
    assert_eq!(metadata(&output), metadata(&library));
    assert!(output.contains_key("shop/Ledger.class") && has_text(&output, "private only"));
}
