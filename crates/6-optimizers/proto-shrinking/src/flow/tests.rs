//! The flow of extensions through functions in text IR.

use jarpress_diagnostics::Source;
use jarpress_printers::sexpr;

use super::*;

const EXTENSION: &str = "pb/GeneratedMessageLite$GeneratedExtension";

fn runtime() -> Runtime {
    Runtime(vec![b"pb"])
}

/// `body` may say `EXTENSION`, `(Read name)`, `(Lookup)` and `(Add value)`.
fn parse(body: &str) -> Function {
    let reads = ["a", "b", "c"].iter().fold(body.to_owned(), |text, name| {
        text.replace(&format!("(Read {name})"), &format!("(GetStatic Holder {name} EXTENSION)"))
    });
    let body = reads
        .replace("(Lookup)", r#"(InvokeStatic R findLiteExtensionByNumber1 "(Lpb/MessageLite;I)LEXTENSION;" null n)"#)
        .replace("(Add ", r#"(InvokeVirtual pb/ExtensionRegistryLite add "(LEXTENSION;)V" registry "#);
    let text = format!("(Function f ((registry pb/ExtensionRegistryLite) (n int) (given EXTENSION)) EXTENSION {body})");
    sexpr::parse(&Source::new("flow.cps", text.replace("EXTENSION", EXTENSION))).unwrap().remove(0).1
}

fn describe(function: &Function, origins: &Origins) -> String {
    let name = |&read: &Value| match function.as_prim(read).unwrap().op {
        Op::Field(_, field) => field.name.to_string(),
        op => panic!("{op:?} is no read"),
    };
    let mut words: Vec<String> = origins.reads.iter().map(name).collect();
    words.sort();
    let flags = [(origins.has_lookup, "lookup"), (origins.has_null, "null"), (origins.has_unknown, "unknown")];
    words.extend(flags.iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_string()));
    words.join(" ")
}

#[test]
fn nested_phis_and_casts_lead_to_the_reads() {
    let function = parse(
        "(LetCont
           (Join one () (LetPrim a (Read a)) (InvokeContinuation inner a))
           (Join two () (LetPrim b (Read b)) (InvokeContinuation inner b))
           (Join low () (Branch Eq n 1 one two))
           (Join high () (LetPrim more (Lookup)) (InvokeContinuation outer more))
           (Join inner ((x java/lang/Object)) (LetPrim cast (CheckCast EXTENSION x)) (InvokeContinuation outer cast))
           (Join outer ((y EXTENSION)) (InvokeContinuation return y)))
         (Branch Lt n 9 low high)",
    );
    let flow = Flow::of(&function, &runtime(), true);
    assert_eq!(describe(&function, &flow.returned), "a b lookup");
    assert!(flow.used.reads.is_empty() && !flow.used.has_lookup);
    // Any other method hands them to its caller.
    assert_eq!(Flow::of(&function, &runtime(), false).used.reads.len(), 2);
}

#[test]
fn a_cycle_of_phis_ends() {
    let function = parse(
        "(LetCont
           (Join loop ((found EXTENSION))
             (LetCont
               (Join done () (InvokeContinuation return found))
               (Join look () (Branch Eq n 1 hit miss))
               (Join hit () (LetPrim a (Read a)) (InvokeContinuation next a))
               (Join miss () (InvokeContinuation next found))
               (Join next ((again EXTENSION)) (InvokeContinuation loop again)))
             (Branch Eq found null look done)))
         (InvokeContinuation loop null)",
    );
    let flow = Flow::of(&function, &runtime(), true);
    assert_eq!(describe(&function, &flow.returned), "a null");
    assert!(flow.used.reads.is_empty());
}

#[test]
fn other_origins_are_unknown_and_other_uses_count() {
    let function = parse(
        r#"(LetCont
             (Join known () (LetPrim a (Read a)) (InvokeContinuation end a))
             (Join other ()
               (LetPrim b (Read b))
               (LetPrim wrapped (InvokeStatic R wrap "(LEXTENSION;)LEXTENSION;" b))
               (InvokeContinuation end wrapped))
             (Join end ((x EXTENSION)) (InvokeContinuation return x)))
           (Branch Eq n 1 known other)"#,
    );
    let flow = Flow::of(&function, &runtime(), true);
    assert_eq!(describe(&function, &flow.returned), "a unknown");
    assert_eq!(describe(&function, &flow.used), "b unknown");
}

#[test]
fn each_registration_has_its_own_origins() {
    let function = parse(
        "(LetPrim a (Read a))
         (LetPrim first (Add a))
         (LetCont
           (Join known () (LetPrim b (Read b)) (InvokeContinuation end b))
           (Join other () (InvokeContinuation end given))
           (Join end ((x EXTENSION)) (LetPrim second (Add x)) (InvokeContinuation return null)))
         (Branch Eq n 1 known other)",
    );
    let flow = Flow::of(&function, &runtime(), false);
    let registered: Vec<String> = flow.registrations.iter().map(|(_, it)| describe(&function, it)).collect();
    assert_eq!(registered, ["a", "b unknown"]);
    assert!(flow.used.reads.is_empty());
}
