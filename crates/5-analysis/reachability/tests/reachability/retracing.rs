use jarpress_ir::{Builder, Op, ValueType};
use jarpress_names::{InvokeKind, Type};
use jarpress_program::{Bodies, MethodId, Program};
use jarpress_reachability::{Extension, Fact, Reference, Tracer, trace};

use crate::{class, compile, field, method, parse, program_of, traced};

const SOURCE: &str = r#"
class Found { int named; }
class Main {
    static void first() {}
    static void second() { third(); }
    static void third() {}
    public static void main(String[] args) throws Exception { first(); second(); Class.forName("Found").getDeclaredField("named"); }
}"#;

#[test]
fn a_lifted_method_is_read_from_its_cps_and_reflection_is_remembered() {
    let (mut program, _) = traced(parse(&compile(SOURCE), None));
    let mut builder = Builder::new(&[ValueType::Ref(Type::STRING.array())], ValueType::Void);
    builder.prim(Op::Invoke(InvokeKind::Static, program[method(&program, "Main#third()")].reference()), &[]);
    builder.return_(&[]);
    let mut bodies = Bodies::default();
    bodies.insert(method(&program, "Main#main(java.lang.String[])"), builder.finish());

    let found = trace(&mut program, &bodies, &mut []).unwrap();
    assert!(found.runs(method(&program, "Main#third()")) && !found.is_live(method(&program, "Main#first()")));
    assert!(found.is_live(class(&program, "Found")) && found.is_live(field(&program, "Found#named")));
}

/// Holds back the calls of `first` and `second`, and follows the latter after all.
struct Deferring {
    main: MethodId,
    second: MethodId,
}

impl Extension for Deferring {
    fn revise(&self, _: &Program, _: &Bodies, method: MethodId, references: &mut Vec<Reference>) {
        if method == self.main {
            references.retain(|reference| !matches!(reference, Reference::Invoke(InvokeKind::Static, _)));
        }
    }

    fn when_idle(&mut self, tracer: &mut Tracer) {
        let call = Reference::Invoke(InvokeKind::Static, tracer.program()[self.second].reference());
        tracer.because_of(Fact::Runs(self.main), |tracer| tracer.follow(self.main, call));
    }
}

#[test]
fn an_extension_takes_part_in_the_fixed_point() {
    let mut program = program_of(parse(&compile(SOURCE), None));
    let (main, second) = (method(&program, "Main#main(java.lang.String[])"), method(&program, "Main#second()"));
    let found = trace(&mut program, &Bodies::default(), &mut [&mut Deferring { main, second }]).unwrap();
    assert!(!found.is_live(method(&program, "Main#first()")));
    assert_eq!(found.explain(&program, method(&program, "Main#third()")).len(), 3);
}
