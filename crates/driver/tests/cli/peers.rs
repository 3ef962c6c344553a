use jarpress_testkit::{Files, Jdk, output_of, stdout_of};

use crate::{Project, assert_contains, has_text, hello, messages_of, names};

const SHOP: &str = r#"package shop;
    public class Main {
        static int kept;
        private volatile long[] gone;
        Main() {}
        private Main(String name, int... sizes) {
        }
        public static void main(String[] args) throws Exception {
            System.out.print(new Cart().getClass().getName().equals("shop.Cart") ? "named" : "renamed");
        }
        protected static synchronized void unused() {}
        public static class Item { Item(int id) {} Item() {} }
    }
    class Cart { @Deprecated public String toString() { return "cart"; } }
    class Dead {}
"#;
const KEEP_MAIN: &str = "-keep class shop.Main { public static void main(...); }\n";

/// It has no manifest, so only rules keep anything.
pub(crate) fn shop() -> Project {
    let files = Jdk::get(17).compile(&[("shop/Main.java", SHOP), ("shop/data.txt", "data")]);
    Project::new(&files).with("app.pro", KEEP_MAIN)
}

pub(crate) fn run_shop(project: &Project, jar: &str) -> String {
    stdout_of(Jdk::get(17).java().arg("-cp").arg(project.path(jar)).arg("shop.Main"))
}

fn text(project: &Project, name: &str) -> String {
    String::from_utf8(project.read(name)).unwrap()
}

const PROGUARD: &str = "proguard -injars app.jar -outjars out.jar @app.pro";
const R8: &str = "r8 --classfile --output out.jar --pg-conf app.pro app.jar";

#[test]
fn every_spelling_of_a_run_renames_and_gives_the_same_jar() {
    let project = shop().with("conf/all.pro", "-injars ../app.jar -outjars ../out.jar @../app.pro");
    let project = project.with("args", "\u{feff}--release\r\n--classfile \r\n\r\n--pg-conf\r\napp.pro\r\napp.jar");
    let output = |command: &mut std::process::Command| {
        messages_of(command, 0);
        let output = project.read("out.jar");
        std::fs::remove_file(project.path("out.jar")).unwrap();
        output
    };
    let expected = output(&mut project.command(PROGUARD));
    assert_eq!(output(&mut project.command("@conf/all.pro --threads 1")), expected);
    let several_in_one = "-injars '<jar>' # a comment\n-outjars out.jar -libraryjars <java.home>/lib/rt.jar";
    assert_eq!(output(project.command("proguard -Djar=app.jar").args([several_in_one, KEEP_MAIN])), expected);
    assert_eq!(output(&mut project.command("r8 @args --pg-compat --output out.jar --thread-count 1")), expected);

    for line in [PROGUARD, R8] {
        project.press(line);
        assert_eq!(run_shop(&project, "out.jar"), "renamed");
        assert_eq!(project.output().classes().count(), 2);
    }
}

#[test]
fn a_missing_class_is_fatal_unless_it_is_silenced() {
    let mut files = hello();
    files.remove("Used.class");
    let project = Project::new(&files).with("app.pro", "").with("quiet.pro", "-dontwarn Used");
    for line in [PROGUARD, R8] {
        let messages = messages_of(&mut project.command(line), 1);
        assert_contains(&messages, "Used, used by Main");
        assert_contains(&messages, "-ignorewarnings");
        assert!(!project.path("out.jar").exists());
    }
    assert!(!project.press(&format!("{PROGUARD} -dontwarn Used")).contains("warning"));
    assert!(!project.press(&format!("{R8} --pg-conf quiet.pro")).contains("warning"));
    assert_contains(&project.press(&format!("{PROGUARD} -ignorewarnings")), "Used, used by Main");
    project.press(&format!("{R8} --map-diagnostics:MissingDefinitionsDiagnostic error warning"));
}

#[test]
fn each_peer_has_its_own_reading_of_attributes_and_constructors() {
    let project = shop().with("annotations.pro", "-keepattributes *Annotation* -printseeds seeds.txt");
    let keeps = |line: String, attribute: &str| {
        project.press(&line);
        has_text(&project.output(), attribute)
    };
    assert!(keeps(format!("{PROGUARD} -dontobfuscate"), "LineNumberTable"));
    assert!(keeps(format!("{R8} --no-minification --pg-compat"), "LineNumberTable"));
    assert!(!keeps(format!("{R8} --no-minification"), "LineNumberTable"));
    assert_eq!(run_shop(&project, "out.jar"), "named");
    assert!(keeps(format!("{R8} --debug"), "LineNumberTable"));
    assert!(keeps(format!("{R8} --source-file-template it's-hidden"), "it's-hidden"));

    assert!(keeps(format!("{PROGUARD} @annotations.pro"), "Ljava/lang/Deprecated;"));
    assert_contains(&text(&project, "seeds.txt"), "shop.Main: Main()");
    assert!(!keeps(format!("{R8} --pg-conf annotations.pro"), "Ljava/lang/Deprecated;"));
    assert!(!text(&project, "seeds.txt").contains("Main()"));
    project.press(&format!("{R8} --no-tree-shaking"));
    assert_eq!(project.output().classes().count(), 4);
}

#[test]
fn r8_writes_loose_files_and_its_reports() {
    let project = shop().with("loose/.keep", "");
    let options = "--classfile --no-minification --pg-conf app.pro --pg-map-output map --pg-conf-output all.pro";
    project.press(&format!("r8 {options} --no-data-resources --output loose app.jar"));
    assert_eq!(names(&Files::read_folder(&project.path("loose"))), [".keep", "shop/Cart.class", "shop/Main.class"]);
    assert_contains(&text(&project, "map"), "shop.Cart -> shop.Cart:");
    assert_contains(&text(&project, "all.pro"), KEEP_MAIN);
}

#[test]
fn what_r8_cannot_have_is_refused_by_name_and_what_is_ignored_is_noted() {
    let project = shop();
    for (line, expected) in [
        ("r8 --output out.jar app.jar".to_owned(), "run D8 on the output"),
        ("r8 --classfile app.jar".to_owned(), "`--output` is missing"),
        (format!("{R8} --dex"), "run D8 on the output"),
        (format!("{R8} --force-ea:shop..."), "`--force-ea` is not supported"),
        (format!("{R8} --map-diagnostics warning error"), "is not supported"),
        (format!("{R8} --lib"), "`--lib` needs a value"),
        (format!("{R8} --no-such"), "--no-such"),
        (format!("{R8} @absent"), "cannot read absent"),
    ] {
        assert_contains(&messages_of(&mut project.command(&line), 2), expected);
    }
    assert_contains(&project.press(&format!("{R8} --no-desugaring -v")), "`--no-desugaring` is ignored");
    assert_contains(&project.press(&format!("{PROGUARD} -dontpreverify -v")), "`-dontpreverify` is ignored");
    assert!(stdout_of(&mut project.command("r8 --version")).starts_with("jarpress "));
}

#[test]
fn a_target_holds_if_no_class_is_newer() {
    let project = shop().with("old.pro", "-target 1.8");
    project.press(&format!("{PROGUARD} -target 17"));
    project.press(&format!("{R8} --pg-conf old.pro"));
    assert_contains(&messages_of(&mut project.command(&format!("{PROGUARD} @old.pro")), 1), "needs Java 17");
}

/// The expected texts have the forms that ProGuard 6.2 and R8 3.3 print.
#[test]
fn seeds_and_usage_have_the_forms_of_the_peers() {
    let rules =
        "-keep class shop.Main { void main(...); int kept; } -keepclassmembers class shop.Main$* { <init>(int); }
        -if class shop.Cart -keep class shop.Main$Item  -if class shop.Dead -keep class shop.Cart";
    let project = shop().with("app.pro", rules).with("usage.pro", "-printusage usage.txt");
    let output = output_of(&mut project.command("app.jar -o out.jar --rules app.pro --rules usage.pro"));
    assert!(output.status.success() && output.stdout.is_empty());
    let usage = "shop.Dead\nshop.Main:\n    private volatile long[] gone\n    \
        6:7:private varargs Main(java.lang.String,int[])\n    11:11:protected static synchronized void unused()\n";
    assert_eq!(text(&project, "usage.txt"), usage);

    project.press(&format!("{R8} --pg-conf usage.pro"));
    assert_contains(&text(&project, "usage.txt"), "\n    private varargs void <init>(java.lang.String,int[])\n");

    let seeds = "shop.Main\nshop.Main: int kept\nshop.Main: Main()\nshop.Main: void main(java.lang.String[])\n\
        shop.Main$Item\nshop.Main$Item: Main$Item(int)\nshop.Main$Item: Main$Item()\n";
    assert_eq!(stdout_of(&mut project.command(&format!("{PROGUARD} -printseeds"))), seeds);
}

#[test]
fn a_printed_configuration_repeats_the_run_and_never_replaces_a_rule_file() {
    let project = shop();
    project.press(&format!("{PROGUARD} -printconfiguration elsewhere/all.pro"));
    let first = project.read("out.jar");
    let project = project.with("out.jar", "");
    project.press("@elsewhere/all.pro");
    assert_eq!(project.read("out.jar"), first);

    for line in [format!("{PROGUARD} -printconfiguration app.pro"), format!("{R8} --pg-conf-output app.pro")] {
        assert_contains(&messages_of(&mut project.command(&line), 1), "which this run also uses");
    }
    assert_eq!(text(&project, "app.pro"), KEEP_MAIN);
}

#[test]
fn a_mapping_that_windows_has_saved_is_applied() {
    let saved: Vec<u8> = "\u{feff}shop.Cart -> shop.Wägelchen:\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = shop().with("maps/old one.txt", saved).with("apply.pro", r"-applymapping maps\old one.txt");
    project.press(&format!("{PROGUARD} @apply.pro"));
    assert!(project.output().contains_key("shop/Wägelchen.class"));
}

#[test]
fn optimizationpasses_limits_the_rounds() {
    let project = shop();
    let runs_of_inliner = |rounds: u32| -> u32 {
        let messages = project.press(&format!("{PROGUARD} -optimizationpasses {rounds} --timings"));
        let line = messages.lines().find(|line| line.starts_with("pass inliner")).unwrap();
        line.split_once(" of ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    assert!(runs_of_inliner(1) < runs_of_inliner(2));
}

#[test]
fn the_peers_trust_the_rules_and_our_own_command_line_only_when_told() {
    use clap::Parser;
    use jarpress_driver::{Arguments, Command, PeerCommand};
    let trusts = |line: &str| {
        let arguments = Arguments::parse_from(line.split(' '));
        let options = match arguments.command {
            Some(Command::Proguard { words }) => PeerCommand::proguard(words).unwrap().to_options(drop).unwrap(),
            Some(Command::R8 { words }) => PeerCommand::r8(words).unwrap().to_options(drop).unwrap(),
            _ => arguments.to_options(),
        };
        options.trust_rules
    };
    assert!(trusts("jarpress proguard -dontwarn") && trusts("jarpress r8 --classfile --output out.jar app.jar"));
    for line in ["jarpress app.jar -o out.jar", "jarpress why Main app.jar", "jarpress bisect app.jar --test true"] {
        assert!(!trusts(&format!("{line} --rules app.pro --rename")) && trusts(&format!("{line} --trust-rules")));
    }
}
