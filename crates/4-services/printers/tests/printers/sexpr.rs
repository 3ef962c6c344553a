use jarpress_diagnostics::Source;
use jarpress_ir::{Builder, Function, Tail, ValueType, check};
use jarpress_names::Condition;
use jarpress_printers::sexpr::{Printer, parse};

/// Users store this format, so this file stays as it is.
const VERSION_1: &str = include_str!("version-1.cps");

fn reprint(text: &str, printer: Printer<'_>) -> String {
    let functions = parse(&Source::new("f.cps", text)).unwrap_or_else(|error| panic!("{error}"));
    functions.iter().map(|(name, function)| printer.print(name, function)).collect()
}

fn in_full() -> Printer<'static> {
    Printer::new().with_types().with_debug_info()
}

#[test]
fn every_form_of_version_1_reads_and_prints_as_it_was() {
    assert_eq!(reprint(VERSION_1, in_full()), VERSION_1);
    assert_eq!(reprint(&format!("\u{feff}; saved\r\n{}", VERSION_1.replace('\n', "\r\n")), in_full()), VERSION_1);
}

#[test]
fn the_types_that_are_left_out_are_inferred() {
    let typed = Printer::new().with_types();
    assert_eq!(reprint(&reprint(VERSION_1, Printer::new()), typed), reprint(VERSION_1, typed));
}

#[test]
fn errors_name_the_cause_and_point_at_it() {
    for (body, message, place) in [
        ("(InvokeContinuation return m)", "no value `m` is declared above", "m"),
        ("(LetPrim n (Negate int n)) (Unreachable)", "there already is a value `n`", "n"),
        ("(LetPrim x (Plus int n n)) (Unreachable)", "there is no operation `Plus`", "Plus"),
        ("(InvokeContinuation return 1L)", "expected Int, found Long", "(InvokeContinuation return 1L)"),
        ("(InvokeContinuation return 4294967296)", "the number is malformed or out of range", "4294967296"),
        ("(Throw \"\\x\")", "the string has a bad escape", "\"\\x\""),
        ("(Unreachable) (Throw n)", "nothing can follow the tail of a body", "(Throw n)"),
        ("(Branch Lt n)", "expected an operand before this `)`", ")"),
        ("(Throw \"n)", "this string does not end", "\""),
        ("(Unreachable", "this `(` is never closed", "("),
        ("(Unreachable)) (Version 2", "this jarpress reads text IR up to version 1", "(Version 2)"),
    ] {
        let error = parse(&Source::new("f.cps", format!("(Function f ((n int)) int\n{body})"))).unwrap_err();
        assert_eq!((&*error.message, error.span.as_ref().unwrap().text()), (message, place));
    }
}

#[test]
fn text_with_a_word_missing_or_misplaced_never_panics() {
    let spaced = VERSION_1.replace('(', " ( ").replace(')', " ) ").replace("\" ( ", "\"(").replace(" ) V", ")V");
    let spaced = spaced.replace("> ( J", ">(J").replace(" ) I\"", ")I\"").replace(" ) Z", ")Z");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let attempt = |words: &[&str]| parse(&Source::new("f.cps", words.join(" "))).is_ok();
    assert!(attempt(&words));
    for index in 0..words.len() {
        for other in ["", "void", "v0", "k0", "return", "()"] {
            attempt(&[&words[..index], &[other], &words[index + 1..]].concat());
        }
    }
}

fn nested_branches(depth: usize) -> Function {
    let mut builder = Builder::new(&[ValueType::Int], ValueType::Int);
    let n = builder.param(0);
    for level in 0..depth {
        let level = builder.int(level as i32);
        let (equal, other) = builder.branch(Condition::Eq, n, level);
        builder.switch_to(equal);
        builder.return_(&[level]);
        builder.switch_to(other);
    }
    builder.finish()
}

#[test]
fn deep_nesting_needs_neither_a_deep_stack_nor_long_lines() {
    let text = in_full().print("deep", &nested_branches(10_000));
    assert!(text.lines().all(|line| line.len() < 150));
    assert!(reprint(&text, in_full()) == text);
}

#[test]
fn broken_ir_prints_with_its_fault_marked() {
    let mut function = nested_branches(1);
    let (arm, n) = (function.conts()[1], function.params()[0]);
    let stray = function.add_cont(jarpress_ir::ContKind::Join, &[ValueType::Int]);
    function[stray].tail = Tail::jump(stray, &[n]);
    function[arm].tail = Tail::jump(stray, &[n]);
    let error = check(&function).unwrap_err();
    let expected = "(Version 1)
(Function f ((v0 int)) int
  (LetCont
    (Join k0 ()
      (InvokeContinuation k2 v0))
    ; ^^^ the continuation is not in scope
    (Join k1 ()
      (Unreachable)))
  (Branch Eq v0 0 k0 k1)
  (Unbound
    (Join k2 ((v1 int))
      (InvokeContinuation k2 v0))))
";
    assert_eq!(Printer::new().marking(error.node, &error.message).print("f", &function), expected);
}
