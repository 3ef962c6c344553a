//! Whole runs on programs whose shapes tempt quadratic code, at one size and at ten times that.

use criterion::{BenchmarkId, Criterion};
use jarpress_driver::{Options, run};
use jarpress_testkit::{Jdk, cache_folder};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A program, as the body of `main`, further declarations, and rules.
#[derive(Default)]
struct Program {
    main: String,
    classes: String,
    rules: String,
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

const SHAPES: [Shape; 9] = [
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
        program: |size| Program {
            main: format!(
                "C0[] all = {{ {} }}; for (C0 c : all) n += c.get(n);",
                repeat(size, |i| format!("new C{}(),", i + 1))
            ),
            classes: "class C0 { int get(int n) { return n; } }".to_owned()
                + &repeat(size, |i| {
                    // javac takes many minutes if every class overrides.
                    let method = if i % 25 == 0 { "int get(int n) { return super.get(n) * 3; }" } else { "" };
                    format!("class C{} extends C{i} {{ {method} }}\n", i + 1)
                }),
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
        },
    },
];

/// The options for one shape at one size. Its jar is compiled once, and again when the source changes.
fn options_for(shape: &Shape, size: usize) -> Options {
    let Program { main, classes, rules } = (shape.program)(size);
    let source = format!(
        "public class Main {{
            static int f(int n) {{ return Integer.getInteger(\"n\", n); }}
            public static void main(String[] args) {{ int n = args.length; {main} System.out.println(n); }}
        }} {classes}"
    );
    let (jdk, stem) = (Jdk::get(17), cache_folder("shapes").join(format!("{} {size}", shape.name)));
    let file = |extension: &str| stem.with_extension(extension);
    if std::fs::read_to_string(file("java")).ok().as_ref() != Some(&source) {
        jdk.compile_with(&["-J-Xss512m"], &[("Main.java", &source)]).with_main_class("Main").write_jar(&file("jar"));
        std::fs::write(file("java"), source).unwrap();
    }
    std::fs::write(file("pro"), rules).unwrap();
    let mut options = Options::new([file("jar")], file("out"));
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
