use std::fs;
use std::path::{Path, PathBuf};

use jarpress_diagnostics::Severity;
use jarpress_names::Type;
use jarpress_rules::{Configuration, Destination, OptionInfo, Repackaging, Support};

fn parse(text: &str) -> Configuration {
    let mut configuration = Configuration::default();
    configuration.properties.insert("java.home".into(), "jdk".into());
    configuration.add_text("app.pro", text).unwrap_or_else(|error| panic!("{error}"));
    configuration
}

fn error(text: &str) -> String {
    Configuration::default().add_text("app.pro", text).expect_err(text).to_string()
}

#[test]
fn an_error_has_file_line_and_caret() {
    assert_eq!(
        error("-dontwarn\n-keep klass A\n"),
        "error: expected `class`, `interface` or `enum`, found `klass`\n --> app.pro:2:7\n  |\n2 | -keep klass A\n  |       ^^^^^"
    );
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("-keeep class A", "did you mean `-keep`?"),
        ("-dont", "short for more than one option"),
        ("-keep,allowshrinkng class A", "did you mean `allowshrinking`?"),
        ("keep class A", "expected an option"),
        ("-keep class", "expected a name, but the rules end here"),
        ("-keep class\n-dontwarn", "expected a name, found `-dontwarn`"),
        ("-keep class a/B", "separate packages with dots"),
        ("-keep class A { *;\n-keep class B", "expected a member or `}`"),
        ("-keep class A { int x }", "expected `;`"),
        ("-keep class A { java.util.List<String> x; }", "leave out type arguments"),
        ("-keep class A { run(); }", "has no result type"),
        ("-keep class A { void run(int x); }", "types without names"),
        ("-keep class A { int x return 1; }", "take a value"),
        ("-assumevalues class A { int x return 5..1; }", "`5..1` is not a value"),
        ("-if class * -keep class <2>", "refers to nothing"),
        ("-if class * -dontwarn", "the keep option that `-if` guards"),
        ("-injars 'a.jar", "quote is not closed"),
        ("-injars <nowhere>/a.jar", "`nowhere` is not defined"),
        ("-outjars a.jar", "must follow an `-injars`"),
        ("-microedition", "`-microedition` is not supported"),
        ("-optimizationpasses 0", "from 1 up"),
        ("-target latest", "expected a release"),
        ("-repackageclasses ‘’", "typographic quote"),
        ("\u{fffd}\u{fffd}-\0k\0", "not UTF-8"),
    ] {
        assert!(error(text).contains(expected), "{text}\n{}", error(text));
    }
}

#[test]
fn no_cut_of_a_valid_file_panics() {
    let text = "-injars 'é b.jar'(a;!b)\n-if @A class **$é { @B !static *** g*(int,...); }\n-keep,allowshrinking class <1> \
                extends @C D,!E { <init>(); <1>[] !x; }\n-assumevalues class A { int f(int = 1) return -1 .. 0x7f; }";
    assert_eq!(parse(text).uses().len(), 3);
    for (cut, _) in text.char_indices() {
        for part in [&text[..cut], &text[cut..]] {
            if let Err(error) = Configuration::default().add_text("cut.pro", part) {
                assert!(error.to_string().contains("cut.pro:"), "{part}");
            }
        }
    }
}

#[test]
fn files_parse_the_same_however_they_were_saved() {
    let clean = "# Größe\n-printmapping my map.txt # here\n-dontwarn a.**\n-keep class A {\n  *;\n}\n";
    let saved = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim().replace("  ", "\t"),
    ];
    for text in saved {
        let configuration = parse(&text);
        assert_eq!(configuration.reports.mapping, Some(Destination::File("my map.txt".into())));
        assert_eq!(configuration.uses().len(), 3);
    }
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let units = || "\u{feff}-dontwarn größe.*\r\n".encode_utf16();
    for bytes in [units().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), units().flat_map(u16::to_be_bytes).collect()]
    {
        fs::write(folder.path().join("app.pro"), bytes).unwrap();
        let mut configuration = Configuration::default();
        configuration.add_file(&folder.path().join("app.pro")).unwrap();
        assert!(configuration.dont_warn.matches_class(Type::class("größe/A")));
    }
}

#[test]
fn paths_from_windows_work_or_are_named() {
    let configuration = parse(r"-injars build\libs\my app.jar(!META-INF\**);b.jar");
    let input = &configuration.jar_groups[0].inputs[0];
    assert_eq!(input.path, Path::new("build/libs/my app.jar"));
    assert!(!input.accepts_file("META-INF/a/b"));
    for text in [r"-injars C:\libs\a.jar", r"-printusage 'c:\my app\u.txt'", "-libraryjars a.jar;D:/b.jar"] {
        let outcome = Configuration::default().add_text("app.pro", text);
        assert_eq!(outcome.err().map(|it| it.message).as_deref(), (!cfg!(windows)).then_some("this is a Windows path"));
    }
}

#[test]
fn the_printed_configuration_reads_the_same_from_anywhere() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("it's here");
    fs::create_dir(&inner).unwrap();
    fs::write(inner.join("inner.pro"), "-injars a.jar(!x) -keep class A {\r\n *; # all\r\n}").unwrap();
    fs::write(folder.path().join("app.pro"), "@it's here/inner.pro\n-outjars b.jar -printconfiguration").unwrap();
    let mut configuration = Configuration::default();
    configuration.add_file(&folder.path().join("app.pro")).unwrap();
    configuration.add_embedded("odd\nname.jar!/a.pro", b"-dontwarn a.B").unwrap();

    let again = parse(&configuration.to_string());
    assert_eq!(again.jar_groups[0].inputs[0].path, inner.join("a.jar"));
    assert_eq!(again.jar_groups[0].outputs[0].path, folder.path().join("b.jar"));
    let options = again.uses().iter().map(|it| it.option.name()).filter(|&name| name != "basedirectory");
    assert_eq!(options.collect::<Vec<_>>(), ["injars", "keep", "outjars", "dontwarn"]);
}

#[test]
fn class_paths_form_groups_and_carry_filters() {
    let configuration = parse(
        "-injars a.jar;'b c.jar'(!META-INF/**) -injar d.jar -outjars o.jar -injars e.jar -outjars p.jar\n\
         -libraryjars <java.home>/jmods/java.base.jmod(!**.jar;!module-info.class)",
    );
    let [first, second] = &configuration.jar_groups[..] else { panic!("two groups") };
    assert_eq!(first.inputs.iter().map(|entry| &entry.path).collect::<Vec<_>>(), ["a.jar", "b c.jar", "d.jar"]);
    assert!(first.inputs[1].accepts_file("a/B.class") && !first.inputs[1].accepts_file("META-INF/a/b"));
    assert_eq!(second.outputs[0].path, Path::new("p.jar"));
    let jdk = &configuration.libraries[0];
    assert_eq!(jdk.path, Path::new("jdk/jmods/java.base.jmod"));
    assert!(!jdk.accepts_archive("lib/jrt-fs.jar") && !jdk.accepts_file("module-info.class"));
}

#[test]
fn the_first_match_of_a_filter_decides() {
    let configuration = parse("-dontwarn !a.b.*,a.** -dontwarn c.D -keepattributes *Annotation*, Signature -dontnote");
    let is_silenced = |name| configuration.dont_warn.matches_class(Type::class(name));
    assert_eq!(["a/b/C", "a/b/c/D", "c/D", "e/F"].map(is_silenced), [false, true, true, false]);
    let is_kept = |name| configuration.renaming.keep_attributes.matches(name);
    assert_eq!(["AnnotationDefault", "Signature", "SourceFile"].map(is_kept), [true, true, false]);
    assert!(configuration.dont_note.matches_class(Type::OBJECT));
}

#[test]
fn repackaging_wins_over_flattening() {
    let configuration = parse("-repackageclasses '' -flattenpackagehierarchy p");
    assert_eq!(configuration.renaming.repackaging, Some(Repackaging::Into(String::new())));
}

#[test]
fn includes_are_relative_to_their_file_and_cannot_loop() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &[u8]| -> PathBuf {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    fs::create_dir(folder.path().join("sub")).unwrap();
    write("sub/inner.pro", b"# Latin-1: \xe9\n-applymapping old.map -basedirectory .. -printseeds seeds.txt");
    let mut configuration = Configuration::default();
    configuration.add_file(&write("app.pro", b"-dontwarn @sub/inner.pro")).unwrap();
    assert_eq!(configuration.renaming.apply_mapping, Some(folder.path().join("sub/old.map")));
    assert_eq!(configuration.reports.seeds, Some(Destination::File(folder.path().join("sub/../seeds.txt"))));
    let error = configuration.add_file(&write("loop.pro", b"-include loop.pro")).unwrap_err();
    assert!(error.message.contains("includes nest"), "{error}");
}

#[test]
fn rules_in_a_jar_cannot_touch_files_or_phases() {
    let mut configuration = Configuration::default();
    let text = b"-dontoptimize -include none.pro -printmapping <x>/m -outjars o.jar -target 8 -dontwarn a.B";
    configuration.add_embedded("lib.jar!/lib.pro", text).unwrap();
    assert!(!configuration.dont_optimize && configuration.reports.mapping.is_none());
    assert!(configuration.dont_warn.matches_class(Type::class("a/B")));
    assert_eq!(configuration.diagnostics().iter().filter(|it| it.severity == Severity::Warning).count(), 5);
}

#[test]
fn an_ignored_option_says_why() {
    let configuration = parse("-optimizations !code/simplification/*,field/* -dontpreverify -verbose");
    assert_eq!(configuration.uses().iter().filter_map(|it| it.ignored_note()).count(), 2);
}

#[test]
fn the_manual_says_what_becomes_of_each_option() {
    let manual = fs::read_to_string(jarpress_testkit::workspace_root().join("docs/rules.md")).unwrap();
    let (_, tables) = manual.split_once("## Every option").unwrap();
    let mut listed: Vec<(&str, &str)> = Vec::new();
    for section in tables.split("### ").skip(1) {
        let (heading, rows) = section.split_once('\n').unwrap();
        let cells = rows.lines().filter_map(|row| row.strip_prefix("| ")?.split('|').next());
        listed.extend(cells.flat_map(|cell| cell.split('`')).filter_map(|it| Some((it.strip_prefix('-')?, heading))));
    }
    let heading = |option: &OptionInfo| match option.support() {
        Support::Honoured => "Honoured",
        Support::Ignored(_) => "Ignored",
        _ => "Refused",
    };
    let mut known: Vec<_> = OptionInfo::all().iter().map(|option| (option.name(), heading(option))).collect();
    known.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, known);
}
