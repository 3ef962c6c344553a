//! Programs with what protoc generates for the lite runtime. None has a keep rule for its messages.

use jarpress_testkit::Protobuf;

use super::*;

const REGISTER_ALL: &str = "var all = ExtensionRegistryLite.newInstance(); Shop.registerAllExtensions(all);";
const LOOK_UP: &str = "var all = new Lookup();";
const PRUNED_CLASSES: [&str; 4] = ["Unused", "UnusedGuest", "Idle", "IdleColor"];

/// `registry` declares `all`, and `edit` sees each source before it is compiled.
fn shop_with(protobuf: &Protobuf, registry: &str, edit: impl Fn(String) -> String) -> Project {
    let registry = format!(
        "import com.google.protobuf.*; import shop.*;
        class Registry {{ static ExtensionRegistryLite all() {{ {registry} return all; }} }}"
    );
    let sources = protobuf.generate(&[
        ("shop.proto", include_str!("protobuf/shop.proto")),
        ("item.proto", include_str!("protobuf/item.proto")),
        ("Main.java", include_str!("protobuf/Main.java")),
        ("Lookup.java", include_str!("protobuf/Lookup.java")),
        ("Registry.java", &registry),
    ]);
    let sources: Vec<_> = sources.into_iter().map(|(name, text)| (name, edit(text))).collect();
    Project::new(&protobuf.compile_generated(&Jdk::get(17), &sources).with_main_class("Main"))
}

fn shop(registry: &str) -> Project {
    shop_with(&Protobuf::get(), registry, |text| text)
}

impl Project {
    /// Checks that the output behaves like the input. Returns this pass's remarks, as `subject=REASON`.
    #[track_caller]
    fn press_protos(&self, options: &str) -> Vec<String> {
        let messages = self.press(&format!("app.jar -o out.jar --remarks remarks --mapping mapping {options}"));
        assert!(!messages.contains("bug in jarpress"), "{messages}");
        assert_eq!(self.run_output(), Jdk::get(17).run_jar(&self.path("app.jar")), "with `{options}`");
        let remarks = String::from_utf8(self.read("remarks")).unwrap();
        let remarks = remarks.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let brief = |it: serde_json::Value| format!("{}={}", it["subject"], it["reason"]).replace('"', "");
        remarks.filter(|remark| remark["pass"] == "proto-shrinking").map(brief).collect()
    }

    fn has_class(&self, name: &str) -> bool {
        String::from_utf8(self.read("mapping")).unwrap().contains(&format!("\nshop.{name} -> "))
    }
}

#[track_caller]
fn assert_remarks(remarks: &[String], expected: &[&str]) {
    for remark in expected {
        assert!(remarks.iter().any(|it| it == remark), "no `{remark}` in {remarks:#?}");
    }
}

#[test]
fn messages_need_no_rule_and_their_fields_are_renamed() {
    let project = shop(REGISTER_ALL).with("plain.pro", "-dontoptimize");
    for options in ["", "--rename --rules plain.pro", "--rename"] {
        assert_eq!(project.press_protos(options), [""; 0]);
        assert!(PRUNED_CLASSES.iter().all(|name| project.has_class(name)));
        let has_old_name = project.output().values().any(|bytes| bytes.windows(11).any(|it| it == b"onlyTested_"));
        assert_eq!(has_old_name, options.is_empty());
    }
}

#[test]
fn pruning_keeps_what_is_used_or_validated() {
    for registry in [REGISTER_ALL, LOOK_UP] {
        let project = shop(registry).with("prune.pro", "-shrinkunusedprotofields -dontoptimize");
        for options in ["--prune-protos --verify-each", "--prune-protos --rename", "--rules prune.pro"] {
            let remarks = project.press_protos(options);
            Jdk::get(17).verify(&project.path("out.jar"));
            let expected = [
                "shop.Shop#unused=EXTENSION_PRUNED",
                "shop.Shop#unusedText=EXTENSION_PRUNED",
                "shop.Note#lodger=EXTENSION_PRUNED",
                "shop.Order#idleChoice_=FIELD_PRUNED",
                "shop.Order#idleGroup_=FIELD_PRUNED",
                "shop.Item#marks_=FIELD_PRUNED",
                "shop.Order#ring_=VALIDATED",
                "shop.Shop#tally=VALIDATED",
                "shop.Shop#carrier=VALIDATED",
            ];
            assert_remarks(&remarks, &expected);
            PRUNED_CLASSES.iter().for_each(|name| assert!(!project.has_class(name), "{name} with `{options}`"));
        }
    }
}

#[test]
fn the_runtime_may_be_a_library() {
    let project = shop(REGISTER_ALL);
    let mut own = Files::read_jar(&project.path("app.jar"));
    own.retain(|name, _| !name.starts_with("com/"));
    let manifest = "Manifest-Version: 1.0\r\nMain-Class: Main\r\nClass-Path: runtime.jar\r\n\r\n";
    let project = Project::new(&own.with("META-INF/MANIFEST.MF", manifest))
        .with("runtime.jar", fs::read(Protobuf::get().runtime()).unwrap());
    let remarks = project.press_protos("--lib runtime.jar --trust-rules --prune-protos --rename");
    assert_remarks(&remarks, &["shop.Shop#unused=EXTENSION_PRUNED", "shop.Order#idle_=FIELD_PRUNED"]);
}

#[test]
fn a_program_that_asks_the_registry_keeps_all_extensions() {
    let ask = "System.out.println(all.findLiteExtensionByNumber(Order.getDefaultInstance(), 101).getNumber());";
    for registry in [REGISTER_ALL, LOOK_UP] {
        let remarks = shop(&format!("{registry} {ask}")).press_protos("--prune-protos");
        assert_remarks(&remarks, &["shop.Shop#unused=LOOKUP_USED", "shop.Order#idle_=FIELD_PRUNED"]);
    }
}

#[test]
fn hand_written_registrations_are_pruned_only_where_that_is_safe() {
    let registry = r#"
        class Own {
            static final GeneratedMessageLite.GeneratedExtension<Order, Integer> twin =
                GeneratedMessageLite.newSingularGeneratedExtension(
                    Order.getDefaultInstance(), 0, null, null, 100, WireFormat.FieldType.INT32, Integer.class);
        }
        class Loud {
            static { System.out.println("initialized"); }
            static final GeneratedMessageLite.GeneratedExtension<Order, Integer> loud =
                GeneratedMessageLite.newSingularGeneratedExtension(
                    Order.getDefaultInstance(), 0, null, null, 200, WireFormat.FieldType.INT32, Integer.class);
        }
        var all = ExtensionRegistryLite.newInstance();
        boolean yes = System.nanoTime() != 0;
        all.add(Own.twin);
        all.add(Loud.loud);
        all.add(yes ? Shop.note : Shop.unusedColor);
        all.add(yes ? Shop.unusedText : Shop.unusedList);
        all.add(yes ? Note.lodger : java.util.List.of(Shop.note).get(0));
        all.add(Shop.unused);"#;
    let project = shop(registry).with("keep.pro", "-keep class shop.Shop { *** unused; }");
    let expected = [
        "Registry$1Own#twin=SHARED_NUMBER",
        "Registry$1Loud#loud=UNKNOWN_DEFINITION",
        "shop.Shop#unusedColor=SHARED_CALL",
        "shop.Shop#unusedText=EXTENSION_PRUNED",
        "shop.Shop#unusedList=EXTENSION_PRUNED",
        "Registry#all()=UNKNOWN_ORIGIN",
        "shop.Shop#unused=PINNED",
    ];
    assert_remarks(&project.press_protos("--prune-protos --rules keep.pro"), &expected);
}

#[test]
fn what_a_method_that_keeps_its_bytecode_registers_stays() {
    let project = shop(REGISTER_ALL).with("keep.pro", "-keepcode class shop.Shop { void registerAllExtensions(...); }");
    let remarks = project.press_protos("--prune-protos --rules keep.pro");
    assert_remarks(
        &remarks,
        &["shop.Shop#registerAllExtensions(com.google.protobuf.ExtensionRegistryLite)=UNEDITABLE_CODE"],
    );
    assert!(!remarks.iter().any(|it| it == "shop.Shop#unused=EXTENSION_PRUNED"), "{remarks:?}");
}

#[test]
fn a_table_of_unknown_shape_is_left_alone() {
    let project = shop_with(&Protobuf::get(), REGISTER_ALL, |text| text.replace(r#""idles_","#, r#""idles_".trim(),"#));
    let remarks = project.press_protos("--prune-protos --rename");
    assert_remarks(&remarks, &["shop.Order=UNKNOWN_TABLE", "shop.Item#marks_=FIELD_PRUNED"]);
    assert!(project.has_class("Idle"));
}

#[test]
fn protobuf_4_is_traced_and_pruned_too() {
    assert_is_traced_and_pruned(&Protobuf::version_4());
}

#[test]
fn lite_messages_on_the_full_runtime_are_traced_and_pruned_too() {
    assert_is_traced_and_pruned(&Protobuf::with_full_runtime());
}

fn assert_is_traced_and_pruned(protobuf: &Protobuf) {
    let project = shop_with(protobuf, REGISTER_ALL, |text| text);
    assert_eq!(project.press_protos("--rename"), [""; 0]);
    let remarks = project.press_protos("--prune-protos --rename");
    assert_remarks(&remarks, &["shop.Shop#unused=EXTENSION_PRUNED", "shop.Order#idle_=FIELD_PRUNED"]);
    PRUNED_CLASSES.iter().for_each(|name| assert!(!project.has_class(name), "{name}"));
}

#[test]
fn a_message_prints_all_its_fields() {
    // The first line has the class and a hash.
    let print = r#"System.out.println(order.toString().replaceAll(". .*@.*", ""));"#;
    for protobuf in [Protobuf::get(), Protobuf::version_4()] {
        let with_print = |text: String| text.replace("ByteString ring =", &format!("{print} ByteString ring ="));
        let project = shop_with(&protobuf, REGISTER_ALL, with_print);
        for options in ["", "--rename"] {
            project.press_protos(options);
            ["only_tested: 0", "idles {", "sizes {"].iter().for_each(|it| assert_contains(&project.run_output(), it));
        }
    }
}

#[test]
fn namesakes_of_the_runtime_are_not_taken_for_it() {
    let registry = "var all = ExtensionRegistryLite.newInstance(); new own.ExtensionRegistry().add(Shop.unused);";
    let own = r#"package own; public class ExtensionRegistry {
        public void add(com.google.protobuf.ExtensionLite<?, ?> it) { System.out.println(it.getNumber()); }
    }"#;
    let main = format!(
        "import com.google.protobuf.*; import shop.*; class Main {{ public static void main(String[] args) {{ {registry} }} }}"
    );
    let files = [
        ("shop.proto", include_str!("protobuf/shop.proto")),
        ("Main.java", &main),
        ("own/ExtensionRegistry.java", own),
    ];
    let project = Project::new(&Protobuf::get().compile(&Jdk::get(17), &files).with_main_class("Main"));
    project.press_protos("--prune-protos");
    assert_eq!(project.run_output().trim(), "101");
}
