//! Seeded damage to each kind of input. The answer is a result or an error, never a panic.

use std::fs;

use jarpress_diagnostics::Source;
use jarpress_driver::{Event, Options};
use jarpress_mapping::{Mapping, Retracer};
use jarpress_rules::Configuration;
use jarpress_testkit::{Files, Jdk, Random};

use crate::{Project, hello};

/// Raise this for a longer hunt.
const SCALE: u64 = 1;

const PROGRAM: &str = r#"public class Main {
    interface Shape { default int sides() { return 0; } }
    enum Kind { ROUND, FLAT }
    record Square(long side, Kind kind) implements Shape { public int sides() { return 4; } }
    static int total;
    public static void main(String[] args) {
        for (String word : args) {
            try { total += Integer.parseInt(word); } catch (RuntimeException e) { total--; } finally { total *= 2; }
        }
        Square square = new Square(total, Kind.values()[total]);
        Runnable show = () -> System.out.println(square.sides() + " of " + square);
        switch (square.kind()) { case ROUND -> show.run(); default -> { synchronized (args) { total++; } } }
    }
}"#;

/// Some damage must be harmless and some must be noticed, or else the test reaches too little.
#[track_caller]
fn survive(bytes: &[u8], count: u64, is_accepted: impl Fn(Vec<u8>) -> bool) {
    assert!(is_accepted(bytes.to_vec()));
    let attempt = |&seed: &u64| {
        let attempt = std::panic::AssertUnwindSafe(|| is_accepted(Random::new(seed).damage(bytes)));
        std::panic::catch_unwind(attempt).unwrap_or_else(|_| panic!("seed {seed} panics"))
    };
    let accepted = (0..count).filter(attempt).count() as u64;
    assert!(0 < accepted && accepted < count, "{accepted} of {count}");
}

fn presses(project: &Project, jar: Vec<u8>) -> bool {
    // A new file, since the old one may still be mapped.
    fs::remove_file(project.path("app.jar")).and_then(|()| fs::write(project.path("app.jar"), jar)).unwrap();
    let mut options = Options::new([project.path("app.jar")], project.path("out.jar"));
    options.libraries.push(Jdk::get(17).home().into());
    (options.rename, options.mapping_file) = (true, Some(project.path("out.map")));
    let check = |event| {
        if let Event::Diagnostic(diagnostic) = event {
            assert!(!diagnostic.message.contains("panicked"), "{diagnostic}");
        }
    };
    jarpress_driver::run(&options, check).is_ok()
}

#[test]
fn damaged_archives() {
    let nested = Files::default().with("BOOT-INF/lib/a.jar", hello().to_jar());
    let project = Project::new(&hello());
    for files in [hello(), nested.with("META-INF/MANIFEST.MF", "Start-Class: Main\n")] {
        survive(&files.to_jar(), SCALE * 100, |jar| presses(&project, jar));
    }
}

#[test]
fn damaged_classes() {
    let files = Jdk::get(17).compile(&[("Main.java", PROGRAM)]).with_main_class("Main");
    let project = Project::new(&files);
    for name in ["Main.class", "Main$Square.class", "Main$Kind.class"] {
        survive(&files[name], SCALE * 100, |class| presses(&project, files.clone().with(name, class).to_jar()));
    }
}

#[test]
fn damaged_rules() {
    let rules = "-injars 'a b.jar'(a;!b) -outjars c -dontwarn !a.**,b.? -keepattributes *Annotation*
        -if @A class **$B { @B !static *** g*(int,...); } -keep,allowshrinking class <1> extends @C D,!E { <init>(); }
        -assumevalues class A { int f(int = 1) return -1 .. 0x7f; } # note
        -keepclassmembers enum * { public static **[] values(); <fields>; } -repackageclasses ''";
    let (program, ..) = jarpress_fixtures::lifted(PROGRAM);
    let program = std::sync::Mutex::new(program);
    survive(rules.as_bytes(), SCALE * 3000, |text| {
        let mut configuration = Configuration::default();
        let parsed = configuration.add_text("app.pro", &String::from_utf8_lossy(&text));
        configuration.apply(&mut program.lock().unwrap());
        parsed.map_err(|error| error.to_string()).is_ok()
    });
}

#[test]
fn damaged_mappings() {
    let mapping = "shop.Cart -> a:\n# {\"id\":\"sourceFile\",\"fileName\":\"Cart.kt\"}\n    int count -> a
        1:4:void add(shop.Item,int):20:23 -> a\n    5:5:long shop.Item.price():9:9 -> a\n    5:5:void add():24 -> a
        6:4294967290:void clear():4294967200:4294967295 -> a\nshop.Cart$Full -> b:\n";
    let trace = "b: oops\n\tat a.a(SourceFile:3)\n\tat a.a(SourceFile:5)\n\tat a.a(:4000)\n\tat a.a(Unknown Source)";
    survive(mapping.as_bytes(), SCALE * 3000, |text| {
        let Ok(mapping) = String::from_utf8_lossy(&text).parse::<Mapping>() else { return false };
        !Retracer::new(&mapping).retrace(trace).is_empty()
    });
}

#[test]
fn damaged_text_ir() {
    let (program, bodies, _) = jarpress_fixtures::lifted(PROGRAM);
    let main = bodies.get(jarpress_fixtures::method_named(&program, "main")).unwrap();
    let text = jarpress_printers::sexpr::Printer::new().print("main", main);
    survive(text.as_bytes(), SCALE * 2000, |text| {
        let parsed = jarpress_printers::sexpr::parse(&Source::new("main.cps", String::from_utf8_lossy(&text)));
        parsed.map_err(|error| error.to_string()).is_ok()
    });
}
