use jarpress_classfile::{ClassFile, CodeTarget, UnknownAttribute};
use jarpress_names::{Symbol, Type};
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};

use crate::{body, class_with, features, rewritten, run};

fn rewrite_all(files: &Files) -> Files {
    let mut files = files.clone();
    for bytes in files.values_mut() {
        *bytes = ClassFile::parse(bytes.clone()).unwrap().write().unwrap();
    }
    files
}

#[test]
fn a_rewritten_program_prints_the_same() {
    for jdk in Jdk::VERSIONS.map(Jdk::get) {
        let original = features(&jdk);
        assert_eq!(run(&jdk, rewrite_all(&original), "demo.Features"), run(&jdk, original, "demo.Features"));
    }
}

#[test]
fn every_structure_survives_and_no_body_grows() {
    for (_, bytes) in features(&Jdk::get(25)).classes() {
        let before = ClassFile::parse(bytes.to_vec()).unwrap();
        let after = rewritten(&before);
        assert_eq!(before.attributes, after.attributes);
        assert!(before.fields.iter().map(|it| &it.attributes).eq(after.fields.iter().map(|it| &it.attributes)));
        for (before, after) in before.methods.iter().zip(&after.methods) {
            assert_eq!(before.attributes, after.attributes);
            if let (Some(old), Some(new)) = (&before.code, &after.code) {
                assert_eq!(old.decode(), new.decode());
                assert_eq!(old.decode_instructions().unwrap().instructions, body(after).instructions);
                assert!(new.byte_len() <= old.byte_len());
            }
        }
        assert_eq!(before.write(), after.write());
    }
}

#[test]
fn the_tables_of_a_body_are_decoded() {
    let class = ClassFile::parse(features(&Jdk::get(17))["demo/Features.class"].clone()).unwrap();
    let code = body(class.methods.iter().find(|method| method.name == "annotated").unwrap());
    let local = code.variables.iter().find(|variable| variable.name == "local").unwrap();
    assert_eq!(local.signature.unwrap(), "Ljava/util/List<Ljava/lang/String;>;");
    let targets: Vec<_> = code.type_annotations.visible.iter().map(|annotation| &annotation.target).collect();
    assert!(targets.contains(&&CodeTarget::Variable(vec![(local.start..local.end, local.slot)])));
    assert!(targets.contains(&&CodeTarget::Instruction(0)) && targets.contains(&&CodeTarget::Catch(0)));
    assert_eq!((targets.len(), code.type_annotations.invisible.len()), (4, 1));
}

#[test]
fn dynamic_constants_survive() {
    let source = r#"class Main {
        sealed interface Suit {}
        enum Red implements Suit { HEARTS, DIAMONDS }
        public static void main(String[] args) {
            Suit suit = Red.DIAMONDS;
            System.out.print(switch (suit) { case Red.HEARTS -> "hearts"; case Red.DIAMONDS -> "diamonds"; });
        }
    }"#;
    let jdk = Jdk::get(25);
    assert_eq!(run(&jdk, rewrite_all(&jdk.compile(&[("Main.java", source)])), "Main"), "diamonds");
}

#[test]
fn a_module_descriptor_describes_the_same_module() {
    let declaration = "module shop { requires static transitive java.sql; exports api to java.sql; opens api;
        uses Runnable; provides Runnable with api.Job; }";
    let job = "package api; public class Job implements Runnable { public void run() {} }";
    let jdk = Jdk::get(17);
    let folder = TempDir::new().unwrap();
    let jar = folder.path().join("shop.jar");
    let sources = [("module-info.java", declaration), ("api/Job.java", job)];
    jdk.compile_with(&["--module-version", "1.2"], &sources).write_jar(&jar);
    stdout_of(jdk.tool("jar").args(["--update", "--main-class", "api.Job", "--file"]).arg(&jar));
    let describe = || {
        let text = stdout_of(jdk.tool("jar").args(["--describe-module", "--file"]).arg(&jar));
        assert!(text.contains("shop@1.2") && text.contains("main-class api.Job"), "{text}");
        text
    };
    let before = describe();

    let mut files = Files::read_jar(&jar);
    let mut class = ClassFile::parse(files["module-info.class"].clone()).unwrap();
    files.insert("module-info.class".into(), class.write().unwrap());
    files.write_jar(&jar);
    assert_eq!(describe(), before);

    let module = class.attributes.module.as_mut().unwrap();
    assert_eq!(module.packages, Some(vec![Symbol::new("api")]));
    (module.target, module.resolution) = (Some(Symbol::new("linux-amd64")), Some(1));
    let hashes = vec![(Symbol::new("java.sql"), [1, 2, 3].into())];
    module.hashes = Some(jarpress_classfile::ModuleHashes { algorithm: Symbol::new("SHA-256"), hashes });
    assert_eq!(rewritten(&class).attributes, class.attributes);
}

#[test]
fn declarations_hold_what_linking_needs() {
    let files = features(&Jdk::get(17));
    let shape = ClassFile::parse_declarations(&files["demo/Features$Shape.class"]).unwrap();
    assert_eq!(shape.attributes.nest_host, Some(Type::class("demo/Features")));
    assert_eq!(shape.attributes.permitted_subclasses.unwrap().len(), 2);
    assert_eq!(shape.attributes.source_file, None);
    assert!(shape.methods.len() == 2 && shape.methods.iter().all(|method| method.code.is_none()));
    let note = ClassFile::parse_declarations(&files["demo/Features$Note.class"]).unwrap();
    assert_eq!(note.attributes.common.annotations.visible[0].ty, Type::class("java/lang/annotation/Retention"));
}

#[test]
fn unknown_attributes_are_kept_only_if_they_hold_no_pool_index() {
    let attribute = |name, bytes: &[u8]| UnknownAttribute { name: Symbol::new(name), bytes: bytes.into() };
    let kept = [attribute("Marker", &[]), attribute("ScalaSig", &[5, 0, 0])];
    let mut class = class_with(vec![jarpress_classfile::Instruction::Return(None)]);
    class.attributes.common.unknown = [&kept[..], &[attribute("ScalaInlineInfo", &[1, 0, 0, 7])]].concat();
    assert_eq!(rewritten(&class).attributes.common.unknown, kept);
}
