use jarpress_archive::ClassPath;
use jarpress_classfile::ClassFile;
use jarpress_ir::Literal;
use jarpress_names::{MethodRef, Type};
use jarpress_program::{AssumedValue, InputClass, Item, Origin, Pin, Program};
use jarpress_rules::{Configuration, Matches, Query};
use jarpress_testkit::Jdk;

const SOURCE: &str = "
package shop;
@interface Mark {}
interface Priced { default int price() { return 0; } int weight(); }
abstract class Base extends java.util.AbstractList<String> {
    protected volatile int count;
    public String get(int index) { return null; }
    public int size() { return 0; }
    static void log(String text) {}
}
@Mark final class Cart extends Base implements Priced {
    @Mark long total;
    static boolean debug;
    Cart() {}
    Cart(int capacity, String name, int limit) {}
    public int size() { return 1; }
    public int weight() { return 1; }
    private Colour[] colours(Item item) { return null; }
}
class Item { Item(int id) {} }
class ItemAdapter {}
enum Colour {}";

fn apply(rules: &str) -> (Program, Matches) {
    apply_to(SOURCE, rules)
}

fn apply_to(source: &str, rules: &str) -> (Program, Matches) {
    let jdk = Jdk::get(17);
    let files = jdk.compile(&[("shop/Cart.java", source)]);
    let parse =
        |bytes: &[u8]| InputClass { file: ClassFile::parse(bytes.to_vec()).unwrap(), origin: Origin::default() };
    let classes = files.classes().map(|(_, bytes)| parse(bytes)).collect();
    let mut program = Program::new(classes, ClassPath::open(&[jdk.home().into()]).unwrap()).unwrap();
    let mut configuration = Configuration::default();
    configuration.add_text("app.pro", rules).unwrap_or_else(|error| panic!("{error}"));
    let matches = configuration.apply(&mut program);
    (program, matches)
}

fn names(program: &Program, items: impl IntoIterator<Item = Item>) -> String {
    let mut names: Vec<String> = items.into_iter().map(|item| program.subject(item).replace("shop.", "")).collect();
    names.sort();
    names.join(" ").replace("java.lang.", "")
}

fn pinned(rules: &str, pin: Pin) -> String {
    let (program, _) = apply(rules);
    let classes = program.classes().iter().map(|&class| Item::from(class));
    let items = classes.chain(program.fields().map(Item::from)).chain(program.methods().map(Item::from));
    names(&program, items.filter(|&item| program.pins.get(item).contains(pin)))
}

#[test]
fn class_specifications_select() {
    for (spec, expected) in [
        ("class shop.Item*", "Item ItemAdapter"),
        ("class !shop.Item,shop.I*,shop.Base", "Base ItemAdapter"),
        ("class !shop.I*,!shop.C*", "Base Mark Priced"),
        ("interface *", "Mark Priced"),
        ("@interface *", "Mark"),
        ("enum *", "Colour"),
        ("abstract !interface *", "Base"),
        ("@shop.Mark class *", "Cart"),
        ("class * extends shop.Base", "Cart"),
        ("class * implements java.util.Collection", "Base Cart"),
        ("class * extends @java.lang.FunctionalInterface *", ""),
    ] {
        assert_eq!(pinned(&format!("-keepnames {spec}"), Pin::NO_RENAME), expected, "{spec}");
    }
}

#[test]
fn member_specifications_select() {
    for (spec, expected) in [
        ("@shop.Mark *", "Cart#total"),
        ("!static <fields>", "Cart#total"),
        ("% *", "Cart#debug Cart#total"),
        ("private public <methods>", "Cart#colours(Item) Cart#size() Cart#weight()"),
        ("Cart()", "Cart#<init>()"),
        ("<init>(..., int)", "Cart#<init>(int,String,int)"),
        ("<init>(..., java.lang.String)", ""),
        ("**[] *(shop.*)", "Cart#colours(Item)"),
        ("public int !size()", "Cart#weight()"),
    ] {
        assert_eq!(
            pinned(&format!("-keepclassmembers class shop.Cart {{ {spec}; }}"), Pin::NO_SHRINK),
            expected,
            "{spec}"
        );
    }
}

#[test]
fn a_kept_class_keeps_its_constructor_and_what_it_inherits() {
    assert_eq!(
        pinned("-keep class shop.Cart { volatile *; public int *(); }", Pin::NO_SHRINK),
        "Base#count Cart Cart#<init>() Cart#size() Cart#weight() Priced#price()"
    );
}

#[test]
fn classes_with_members_need_every_pattern() {
    let rule = "-keepclasseswithmembernames class * { int size(); long *; }";
    assert_eq!(pinned(rule, Pin::NO_RENAME), "Cart Cart#size() Cart#total");
    assert_eq!(pinned(rule, Pin::NO_SHRINK), "");
}

#[test]
fn each_modifier_lifts_its_own_protection() {
    let (program, _) = apply("-keep,allowobfuscation,allowoptimization class shop.Item");
    let item = program.class(Type::class("shop/Item")).unwrap();
    assert_eq!(program.pins.get(item), Pin::NO_SHRINK | Pin::NO_WIDEN);
    assert_eq!(program.pins.cause(item, Pin::NO_SHRINK).unwrap().to_string(), "the rule at app.pro:1 matches it");
}

#[test]
fn a_condition_passes_its_captures_on_in_written_order() {
    let (mut program, _) = apply("-if class * { *** *(shop.*); } -keepnames class shop.<4>Adapter");
    let [conditional] = &program.pins.take_conditionals()[..] else { panic!("one way to match") };
    let clauses = conditional.triggers[0].clauses();
    assert_eq!(names(&program, clauses.iter().flatten().copied()), "Cart Cart#colours(Item)");
    assert_eq!(names(&program, conditional.pins.iter().map(|&(item, _)| item)), "ItemAdapter");
}

#[test]
fn assumptions_reach_overrides_and_libraries_but_not_object() {
    assert_eq!(pinned("-assumenosideeffects class java.util.List { int size(); }", Pin::NO_SIDE_EFFECTS), "");
    assert_eq!(
        pinned("-assumenosideeffects class shop.Base { int size(); }", Pin::NO_SIDE_EFFECTS),
        "Base#size() Cart#size()"
    );
    let (program, _) = apply("-assumenosideeffects class java.io.PrintStream,java.lang.Object { *; }");
    let is_pure = |method| program.pins.has_no_side_effects(program.resolve_method(method).unwrap());
    assert!(is_pure(MethodRef::known("java/io/PrintStream", "println", "()V")));
    assert!(!is_pure(MethodRef::known("java/io/PrintStream", "notify", "()V")));
}

#[test]
fn an_assumed_value_takes_the_type_of_its_member() {
    let (program, matches) = apply("-assumevalues class shop.Cart { long total = 7; boolean debug return 5; }");
    let values: Vec<_> = program.fields().filter_map(|field| program.pins.assumed_value(field)).collect();
    assert_eq!(values, [AssumedValue::Literal(Literal::Long(7))]);
    assert!(matches.diagnostics[0].message.contains("does not fit shop.Cart#debug"));
}

#[test]
fn a_rule_that_matches_nothing_gets_a_note() {
    let (_, matches) = apply("-keep class shop.Cart\n-keep class shop.Crat\n-keep class quiet.A\n-dontnote quiet.**");
    let places: Vec<String> = matches.diagnostics.iter().map(|note| note.span.as_ref().unwrap().to_string()).collect();
    assert_eq!(places, ["app.pro:2"]);
}

#[test]
fn a_recorded_rule_gets_no_note_but_one_after_its_block_does() {
    let (_, matches) =
        apply("# Recorded: Classes found by name\r\n-keep class a.A\r\n-keep class a.B\r\n\r\n-keep class a.C");
    let places: Vec<String> = matches.diagnostics.iter().map(|note| note.span.as_ref().unwrap().to_string()).collect();
    assert_eq!(places, ["app.pro:5"]);
}

#[test]
fn a_named_member_that_is_absent_gets_a_note_but_an_empty_kind_does_not() {
    let notes = |members: &str| apply(&format!("-keepclassmembers class shop.Item {{ {members} }}")).1.diagnostics;
    assert!(notes("public <fields>; public <init>(...);").is_empty());
    assert_eq!(
        notes("<fields>; void mian(...);")[0].message,
        "member pattern 2 of this rule matches nothing in shop.Item"
    );
}

#[test]
fn a_query_lists_its_items_and_pins_nothing() {
    let (program, matches) = apply("-checkdiscard class shop.Base { static *; }");
    assert_eq!(matches.queries[0].query, Query::CheckDiscarded);
    assert_eq!(names(&program, matches.queries[0].items.clone()), "Base#log(String)");
    assert!(program.pins.get(matches.queries[0].items[0]).is_empty());
}

#[test]
fn many_rules_that_start_with_a_wildcard_find_their_classes() {
    let source: String = (100..300).map(|number| format!("class Job{number}Runner {{}}")).collect();
    let rules: String = (100..300).step_by(5).map(|number| format!("-keep class **b{number}R*\n")).collect();
    let (program, _) = apply_to(&format!("package shop; {source}"), &(rules + "-keep class **99*"));
    for number in 100..300 {
        let class = program.class(Type::class(&format!("shop/Job{number}Runner"))).unwrap();
        assert_eq!(program.pins.is_kept(class), number % 5 == 0 || number % 100 == 99, "{number}");
    }
}
