use std::process::Command;

use jarpress_diagnostics::Source;
use jarpress_ir::{Builder, Cont, Function, Tail, Value, ValueType};
use jarpress_names::Condition;
use jarpress_printers::{cfg, dot, html, rpo, sexpr, turbolizer};
use jarpress_testkit::{TempDir, graphviz, stdout_of};

const LOOP: &str = r#"(Function f ((n int)) int
  (LetCont
    (Handler caught ((e java/lang/Throwable)) (InvokeContinuation return -1))
    (Join head ((i int))
      (Chain h java/lang/ArithmeticException caught)
      (LetPrim next (Div int i n) (Catch h))
      (LetCont (Join again () (InvokeContinuation head next)) (Join done () (InvokeContinuation return next)))
      (Branch Gt next 9 again done)))
  (InvokeContinuation head 100))"#;

/// Means something in each format.
const MARKUP: &str = r#"</title></script><i>&amp; \N \l "]; <|@ end_HIR"#;

fn parse(text: &str) -> Function {
    sexpr::parse(&Source::new("f.cps", text)).unwrap_or_else(|error| panic!("{error}")).remove(0).1
}

fn with_markup() -> Function {
    parse(&format!("(Function f () java/lang/String (InvokeContinuation return {MARKUP:?}))"))
}

/// The texts that Graphviz draws, and the number of edges.
fn drawn(dot: &str) -> (Vec<String>, usize) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("f.dot"), dot).unwrap();
    let svg = stdout_of(Command::new(graphviz()).arg("-Tsvg").arg(folder.path().join("f.dot")));
    let texts = svg.lines().filter_map(|line| line.strip_suffix("</text>")?.split_once('>'));
    (
        texts.map(|(_, text)| html_escape::decode_html_entities(text).into()).collect(),
        svg.matches("class=\"edge\"").count(),
    )
}

#[test]
fn rpo_lists_inputs_first_and_cuts_cycles() {
    let expected = "\
#20:Constant[100]()  [Type: int]
#0:Start()
#18:Constant[9]()  [Type: int]
#4:IfSuccess(#2:Div)
#5:Branch[Gt](#2:Div, #18:Constant, #4:IfSuccess)
#6:IfTrue(#5:Branch)
#11:Loop(#0:Start, #6:IfTrue)
#13:Phi(#20:Constant, #2:Div, #11:Loop)  [Type: int]
#1:Parameter[0](#0:Start)  [Type: int]
#12:EffectPhi(#0:Start, #2:Div, #11:Loop)
#2:Div[int](#13:Phi, #1:Parameter, #12:EffectPhi, #11:Loop)  [Type: int]
#7:IfFalse(#5:Branch)
#8:Return(#2:Div, #2:Div, #7:IfFalse)
#19:Constant[-1]()  [Type: int]
#3:IfException(#2:Div, #2:Div)
#10:Catch[java/lang/ArithmeticException](#3:IfException)
#15:Merge(#10:Catch)
#16:EffectPhi(#10:Catch, #15:Merge)
#9:Return(#19:Constant, #16:EffectPhi, #15:Merge)
#14:Terminate(#12:EffectPhi, #11:Loop)
#21:End(#8:Return, #9:Return, #14:Terminate)
";
    assert_eq!(rpo::print(&parse(LOOP)), expected);
}

#[test]
fn the_end_reaches_an_endless_loop() {
    let function = parse(
        r#"(Function f () void
             (LetCont (Join spin () (LetPrim x (InvokeStatic A run "()V")) (InvokeContinuation spin)))
             (InvokeContinuation spin))"#,
    );
    let listing = rpo::print(&function);
    assert!(listing.contains(r#":InvokeStatic[A run "()V"]("#) && listing.ends_with(":Terminate)\n"), "{listing}");
}

#[test]
fn graphviz_draws_every_edge_and_takes_names_as_text() {
    let (looping, odd) = (parse(LOOP), with_markup());
    let (texts, edges) = drawn(&dot::print(MARKUP, &[("first", &looping), ("second", &odd)]));
    assert_eq!(edges, 5);
    for text in [MARKUP, "second", "java/lang/ArithmeticException", &format!("InvokeContinuation return {MARKUP:?}")] {
        assert!(texts.iter().any(|drawn| drawn == text), "{text} is not in {texts:?}");
    }
    let long = parse(&format!("(Function f () void (Throw \"{}\"))", "x".repeat(60_000)));
    assert!(drawn(&dot::print("f", &[("p", &long)])).0.iter().any(|text| text.ends_with("x…")));
}

#[test]
fn cfg_has_both_ends_of_each_edge_and_takes_names_as_text() {
    let text = cfg::print("f", &[("pass", &parse(LOOP))]);
    let count = |property: &str| -> usize {
        text.lines().filter(|line| line.trim().starts_with(property)).map(|line| line.matches("\"B").count()).sum()
    };
    assert_eq!(["name", "predecessors", "successors", "xhandlers"].map(count), [5, 5, 4, 1]);
    assert!(text.lines().any(|line| line.starts_with("      0 3 v") && line.contains(" int = Div int v")), "{text}");

    let text = cfg::print(&format!("{MARKUP}\n"), &[("pass", &with_markup())]);
    assert_eq!(text.lines().nth(1).unwrap().matches('"').count(), 2);
    assert!(text.lines().filter(|line| line.starts_with("      0 ")).all(|line| line.matches("<|@").count() == 1));
}

#[test]
fn turbolizer_keeps_ids_and_lists_both_ends_of_each_edge() {
    let (before, mut after) = (parse(LOOP), parse(LOOP));
    let (arm, n) = (after.conts()[1], after.params()[0]);
    after[arm].tail = Tail::jump(after.return_cont(), &[n]);
    let json: serde_json::Value = turbolizer::print(MARKUP, &[("a", &before), ("b", &after)]).parse().unwrap();
    assert_eq!(json["function"], MARKUP);
    let ids = json["phases"].as_array().unwrap().iter().map(|phase| {
        let [nodes, edges] = ["nodes", "edges"].map(|part| phase["data"][part].as_array().unwrap());
        let is_listed = |id: &serde_json::Value| nodes.iter().any(|node| node["id"] == *id);
        assert!(edges.len() > 10 && edges.iter().all(|edge| is_listed(&edge["source"]) && is_listed(&edge["target"])));
        ["Div[int]", "End"].map(|label| &nodes.iter().find(|node| node["label"] == label).unwrap()["id"])
    });
    let ids: Vec<_> = ids.collect();
    assert_eq!(ids[0], ids[1]);
}

#[test]
fn html_marks_what_changed_and_takes_names_as_text() {
    let (before, mut after) = (parse(LOOP), parse(LOOP));
    let Tail::Branch(branch) = &mut after[before.conts()[1]].tail else { panic!() };
    branch.condition = Condition::Le;
    let page = html::print("f", &[("a", &before), ("b", &after)]);
    let marked = |class: &str| page.lines().filter_map(|line| line.strip_prefix(class)?.get(..9)).collect::<Vec<_>>();
    assert_eq!(marked("<div class=\"line doomed\">"), ["Branch Gt"]);
    assert_eq!(marked("<div class=\"line added\">"), ["Branch Le"]);
    assert_eq!([page.matches("<rect").count(), page.matches("class=\"edge").count()], [10, 10]);

    let page = html::print(MARKUP, &[(MARKUP, &with_markup())]);
    assert_eq!([page.matches("</script>").count(), page.matches("<i>").count()], [1, 0]);
    assert_eq!(page.matches("&lt;i&gt;&amp;amp;").count(), 4);
}

fn print_all(function: &Function) -> [String; 5] {
    let phases = &[("pass", function)];
    let others = [dot::print, cfg::print, turbolizer::print, html::print].map(|print| print("f", phases));
    let [dot, cfg, turbolizer, html] = others;
    [rpo::print(function), dot, cfg, turbolizer, html]
}

#[test]
fn broken_ir_prints() {
    let mut function = parse(LOOP);
    let (entry, head, chain) = (function.entry(), function.conts()[1], function.chains()[0]);
    function[entry].tail = Tail::jump(head, &[]);
    function[chain].next = chain.into();
    let Tail::Branch(branch) = &mut function[head].tail else { panic!() };
    (branch.operands[1], branch.arms[1]) = (Value::from_u32(999), Cont::from_u32(999));
    let [rpo, dot, ..] = print_all(&function);
    assert!(rpo.contains(":Phi(#-1:null, ") && rpo.contains(":Div, #-1:null, "), "{rpo}");
    assert!(drawn(&dot).0.iter().any(|text| text.contains("(Removed v999)")));
}

#[test]
fn every_operation_and_deep_nesting_print() {
    let every_operation = print_all(&parse(include_str!("version-1.cps")));
    assert!(every_operation.iter().all(|text| text.contains("ConstDynamic") && text.contains("MonitorExit")));

    let mut builder = Builder::new(&[ValueType::Int], ValueType::Void);
    let n = builder.param(0);
    for _ in 0..3000 {
        let (_, other) = builder.branch(Condition::Eq, n, n);
        builder.switch_to(other);
    }
    let [rpo, .., html] = print_all(&builder.finish());
    assert_eq!(rpo.matches(":Branch[Eq]").count(), 3000);
    assert!(html.contains("6001 blocks are too many to draw"));
}
