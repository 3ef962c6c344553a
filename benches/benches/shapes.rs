//! Whole runs on programs whose shapes tempt quadratic code, at one size and at ten times that.

use criterion::{BenchmarkId, Criterion};
use jarpress_driver::{Options, run};
use jarpress_testkit::{Files, Jdk, cache_folder};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A program, as the body of `main`, further declarations, and rules.
///
/// javac takes minutes on a deep hierarchy. So a class whose name ends in `NEXT__` is compiled once and then copied: in copy
/// `i`, that text becomes the number `i`, and `LAST__` the number before. Elsewhere they become the size and zero.
#[derive(Default)]
struct Program {
    main: String,
    classes: String,
    rules: String,
    /// The licences of further jars.
    licences: Vec<String>,
}

struct Shape {
    name: &'static str,
    /// The smaller size.
    size: usize,
    program: fn(usize) -> Program,
}

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn only_main(main: String) -> Program {
    Program { main, ..Program::default() }
}

const SHAPES: [Shape; 15] = [
    Shape {
        name: "long method",
        size: 330,
        program: |size| only_main(repeat(size, |i| format!("if (n % {} == 0) n += f(n);\n", i % 100 + 2))),
    },
    Shape {
        name: "deep nesting",
        size: 100,
        program: |size| only_main(repeat(size, |i| format!("while (f(n++) > {i}) {{\n")) + &"}".repeat(size)),
    },
    Shape {
        name: "wide switch",
        size: 300,
        program: |size| {
            only_main(format!("switch (n) {{ {} }}", repeat(size, |i| format!("case {i}: n = f(n + {i}); break;\n"))))
        },
    },
    Shape {
        name: "many handlers",
        size: 300,
        program: |size| {
            only_main(repeat(size, |_| "try { n = f(n); } catch (RuntimeException e) { n++; }\n".to_owned()))
        },
    },
    Shape {
        name: "many implementers",
        size: 300,
        program: |size| Program {
            main: format!(
                "I[] all = {{ {} }}; for (I i : all) n += i.get(n);",
                repeat(size, |i| format!("new C{i}(),"))
            ),
            classes: "interface I { int get(int n); }".to_owned()
                + &repeat(size, |i| {
                    format!("class C{i} implements I {{ public int get(int n) {{ return n * {i}; }} }}\n")
                }),
            ..Program::default()
        },
    },
    Shape {
        name: "deep hierarchy",
        size: 100,
        program: |_| Program {
            main: "n = ANEXT__.run(n);".to_owned(),
            classes: "class Root { int get(int n) { return n; } }
                class User { static int use(Root it, int n) { return it.get(n); } }
                class ALAST__ extends Root { int get(int n) { return n + 1; } static int run(int n) { return n; } }
                class ANEXT__ extends ALAST__ {
                    int get(int n) { return super.get(n) * 3; }
                    static int run(int n) { return ALAST__.run(User.use(new ANEXT__(), n)); }
                }"
            .to_owned(),
            ..Program::default()
        },
    },
    Shape {
        name: "long call chain",
        size: 1000,
        program: |size| Program {
            main: "n = Chain.m0(n);".to_owned(),
            classes: format!(
                "class Chain {{ {} static int m{size}(int n) {{ return n; }} }}",
                repeat(size, |i| format!("static int m{i}(int n) {{ return m{}(Main.f(n) + {i}); }}\n", i + 1))
            ),
            ..Program::default()
        },
    },
    Shape {
        name: "many wildcard rules",
        size: 300,
        program: |size| Program {
            classes: repeat(size, |i| format!("class A{i}Service {{ void run{i}() {{}} }}\n")),
            rules: repeat(size, |i| format!("-keep class **{i}Serv* {{ void run*(); }}\n")),
            ..Program::default()
        },
    },
    Shape {
        name: "many conditional rules",
        size: 300,
        program: |size| Program {
            main: "n = new A0().hashCode();".to_owned(),
            classes: repeat(size + 1, |i| format!("class A{i} {{}}\n")),
            rules: repeat(size, |i| format!("-if class A{i} -keep class A{}\n", i + 1)),
            ..Program::default()
        },
    },
    Shape {
        name: "one signature in many classes",
        size: 2000,
        program: |_| Program {
            main: "n = ANEXT__.run(n);".to_owned(),
            classes: "class ALAST__ { static int run(int n) { return n; } }
                class ANEXT__ {
                    synchronized int f(int unused) { return Main.f(1); }
                    static int run(int n) { return ALAST__.run(new ANEXT__().f(n)); }
                }"
            .to_owned(),
            rules: "-keep class A* { static int run(int); }".to_owned(),
            ..Program::default()
        },
    },
    Shape {
        name: "stacked diamonds",
        size: 20,
        program: |_| {
            Program {
            main: "n = CNEXT__.run(n);".to_owned(),
            classes: "interface ILAST__ { default int get(int n) { return n; } }
                interface LNEXT__ extends ILAST__ { default int get(int n) { return n + 1; } }
                interface RNEXT__ extends ILAST__ {}
                interface INEXT__ extends LNEXT__, RNEXT__ { default int get(int n) { return n + 2; } }
                class CLAST__ { static int run(int n) { return n; } }
                class CNEXT__ implements INEXT__ {
                    static int run(int n) { INEXT__ it = new CNEXT__(); System.out.println(it); return CLAST__.run(it.get(n)); }
                }".to_owned(),
            ..Program::default()
        }
        },
    },
    Shape {
        name: "many licences",
        size: 200,
        program: |size| Program {
            licences: (0..size).map(|i| format!("Copyright {i}. {}", "Permission is granted. ".repeat(400))).collect(),
            ..Program::default()
        },
    },
    Shape {
        name: "wildcard rules with members",
        size: 300,
        program: |size| Program {
            classes: SERVICES.to_owned(),
            rules: repeat(size, |i| format!("-keepclasseswithmembers class ** {{ void run{:06}*(); }}\n", i + 1)),
            ..Program::default()
        },
    },
    Shape {
        name: "wildcard conditions",
        size: 300,
        program: |size| Program {
            classes: SERVICES.to_owned(),
            rules: "-keep class A* { void run*(); }\n".to_owned()
                + &repeat(size, |i| {
                    format!("-if class * {{ void run{:06}(); }} -keep class <1> {{ <init>(); }}\n", i + 1)
                }),
            ..Program::default()
        },
    },
    Shape {
        name: "chain of wildcard conditions",
        size: 300,
        program: |size| Program {
            main: "n = new ALAST__().hashCode();".to_owned(),
            classes: "class ALAST__ {} class ANEXT__ {}".to_owned(),
            rules: repeat(size, |i| format!("-if class *{i:06} -keep class *{:06}\n", i + 1)),
            ..Program::default()
        },
    },
];

const SERVICES: &str = "class ANEXT__ { void runNEXT__() {} }";

/// Makes the copies that [`Program`] describes. The numbers are as long as the texts, so the class files stay valid.
fn with_copies(compiled: &Files, size: usize) -> Files {
    let mut files = Files::default();
    for (name, bytes) in compiled.iter() {
        let numbers = if name.contains("NEXT__") { (1..=size).map(|i| (i, i - 1)).collect() } else { vec![(size, 0)] };
        for (next, last) in numbers {
            let numbered = |text: &[u8]| {
                let mut text = text.to_vec();
                for start in 0..text.len().saturating_sub(5) {
                    let place = &mut text[start..start + 6];
                    let number = [(b"NEXT__", next), (b"LAST__", last)].into_iter().find(|(it, _)| *it == place);
                    number.into_iter().for_each(|(_, number)| place.copy_from_slice(format!("{number:06}").as_bytes()));
                }
                text
            };
            files.insert(String::from_utf8(numbered(name.as_bytes())).unwrap(), numbered(bytes));
        }
    }
    files
}

/// The options for one shape at one size. Its jar is compiled once, and again when the source changes.
fn options_for(shape: &Shape, size: usize) -> Options {
    let Program { main, classes, rules, licences } = (shape.program)(size);
    let source = format!(
        "public class Main {{
            static int f(int n) {{ return Integer.getInteger(\"n\", n); }}
            public static void main(String[] args) {{ int n = args.length; {main} System.out.println(n); }}
        }} {classes}"
    );
    let (jdk, stem) = (Jdk::get(17), cache_folder("shapes").join(format!("{} {size}", shape.name)));
    let file = |extension: &str| stem.with_extension(extension);
    if std::fs::read_to_string(file("java")).ok().as_ref() != Some(&source) {
        let compiled = jdk.compile_with(&["-J-Xss512m"], &[("Main.java", &source)]);
        with_copies(&compiled, size).with_main_class("Main").write_jar(&file("jar"));
        std::fs::write(file("java"), source).unwrap();
    }
    std::fs::write(file("pro"), rules).unwrap();
    let mut options = Options::new([file("jar")], file("out"));
    for (number, text) in licences.into_iter().enumerate() {
        options.inputs.push(file(&format!("{number}.jar")));
        Files::default().with("META-INF/LICENSE", text).write_jar(&file(&format!("{number}.jar")));
    }
    options.rule_files.push(file("pro"));
    options.libraries.push(jdk.home().into());
    options.rename = true;
    options
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for shape in &SHAPES {
        let mut group = criterion.benchmark_group(shape.name);
        for size in [shape.size, 10 * shape.size] {
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
                let options = options_for(shape, size);
                bencher.iter(|| assert_eq!(run(&options, drop).unwrap().bailouts, 0));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
