use jarpress_classfile::{ClassFile, Remap};
use jarpress_names::Type;
use jarpress_testkit::{Files, Jdk};

use crate::{body, features, run};

struct MovePackage;

impl Remap for MovePackage {
    fn class(&mut self, class: Type) -> Type {
        let name = class.internal_name();
        name.strip_prefix(b"demo/").map_or(class, |rest| Type::from_internal_name(&[b"moved/", rest].concat()).unwrap())
    }
}

#[test]
fn a_program_moves_to_another_package_without_a_trace() {
    let jdk = Jdk::get(17);
    let original = features(&jdk);
    let mut moved = Files::default();
    for (name, bytes) in original.iter() {
        let (mut class, map) = (ClassFile::parse(bytes.clone()).unwrap(), &mut MovePackage);
        class.attributes.remap(class.ty, map);
        class.ty = map.class(class.ty);
        class.interfaces.iter_mut().for_each(|ty| *ty = map.class(*ty));
        for field in &mut class.fields {
            field.ty = map.ty(field.ty);
            field.attributes.remap(map);
        }
        for method in &mut class.methods {
            method.proto = map.proto(method.proto);
            method.attributes.remap(map);
            if method.code.is_some() {
                let mut code = body(method);
                code.remap(map);
                method.code = Some(code.into());
            }
        }
        let bytes = class.write().unwrap();
        assert!(!bytes.windows(5).any(|window| window == b"demo/"), "{name}");
        moved.insert(name.replace("demo/", "moved/"), bytes);
    }
    let expected = run(&jdk, original, "demo.Features").replace("demo.", "moved.");
    assert_eq!(run(&jdk, moved, "moved.Features"), expected);
}
