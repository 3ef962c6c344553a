//! Many classes that repeat each other's texts, concatenations and throws, as those of a large program do.
//!
//! The passes that share code, strings and descriptors act only where there is enough of that to pay for a new class.

use jarpress_testkit::Random;

/// What is joined into strings. `loud` changes `count` when it is shown, so the order of evaluation matters.
const PARTS: [&str; 12] = [
    "loud",
    "loud",
    "count",
    "T.pass(count)",
    "text",
    "none",
    "list.size()",
    "number",
    "(char) n",
    "n * 3L",
    "n > 1",
    "n / 2f",
];
const EXCEPTIONS: [&str; 3] = ["IllegalArgumentException", "ArithmeticException", "IndexOutOfBoundsException"];
const SENTENCES: [&str; 2] = ["Something has happened. ", "All is well. "];

const BASE: &str = "package many;
import t.T;
public abstract class Base {
static int count;
static Object loud = new Object() {
public String toString() {
T.see(++count);
return T.small() == 0 ? null : \"loud\" + count;
}
};
public abstract void run(int n);
}
";

/// Adds the classes to `files`, and returns the statements that run them.
pub(super) fn generate(random: &mut Random, files: &mut Vec<(String, String)>) -> String {
    let names: Vec<String> = (0..8 + random.below(6)).map(|number| format!("M{number}")).collect();
    let mut shape = |_| (0..=random.below(3)).map(|_| *random.pick(&PARTS)).collect();
    let shapes: [Vec<&str>; 3] = std::array::from_fn(&mut shape);
    files.extend(names.iter().map(|name| (format!("many/{name}.java"), super::indent(&class(random, name, &shapes)))));
    files.push(("many/Base.java".to_owned(), super::indent(BASE)));
    let objects: Vec<String> = names.iter().map(|name| format!("new many.{name}()")).collect();
    // The type tests keep the classes from being merged.
    let tests: String = names.iter().map(|name| format!("t.T.see(one instanceof many.{name});\n")).collect();
    format!(
        "for (many.Base one : new many.Base[] {{ {} }}) {{\n{tests}for (int n = 0; n < 4; n++) {{\n\
         try {{ one.run(n); }} catch (RuntimeException e) {{ t.T.caught(e); }}\n}}\n}}\nt.T.print();\n",
        objects.join(", ")
    )
}

fn class(random: &mut Random, name: &str, shapes: &[Vec<&str>]) -> String {
    let statements: String = (0..10 + random.below(6)).map(|_| statement(random, shapes)).collect();
    format!(
        "package many;\nimport t.T;\npublic class {name} extends Base {{\n\
         String text = \"t\" + count, none = T.coin() ? null : text;\n\
         java.util.List<String> list = new java.util.ArrayList<>();\nNumber number = count;\n\
         public void run(int n) {{\nlist.add(none);\n{statements}}}\n}}\n"
    )
}

fn statement(random: &mut Random, shapes: &[Vec<&str>]) -> String {
    let sentence = format!("\"{}\"", random.pick(&SENTENCES).repeat(8));
    let parts = random.pick(shapes);
    let joined = match random.one_in(2) {
        true => format!("\"at \" + ({})", parts.join(") + (")),
        false => format!("new StringBuilder().append({}).toString()", parts.join(").append(")),
    };
    let throw = format!("if (T.small() == 0 && n > 1) throw new {}({joined});\n", random.pick(&EXCEPTIONS));
    match random.below(7) {
        0 => format!("T.see(({sentence} + none.substring(none.length())).intern() == {sentence});\n"),
        1 => format!("T.see(list.contains({sentence}) || list.add({sentence}));\n"),
        2 => format!("T.see({joined});\n"),
        3 => format!("none = {joined};\nT.see(number.intValue() + text.length());\n"),
        4 => format!("try {{\n{throw}}} catch (RuntimeException e) {{\nT.see(e.getMessage());\n}}\n"),
        5 => format!("synchronized (this) {{\nT.see(list.contains({sentence}));\n{throw}}}\n"),
        _ => throw,
    }
}
