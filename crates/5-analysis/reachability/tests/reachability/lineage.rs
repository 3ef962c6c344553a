use crate::{class, compile, parse, program_of};

#[test]
fn a_lineage_sums_up_the_supertypes_in_whichever_order_it_is_asked() {
    let mut files = compile(
        r#"
        interface Gone {}
        interface Top { Object SHARED = new Object(); }
        interface Left extends Top {}
        interface Right extends Top, Gone {}
        class Plain extends Thread {}
        class Half extends Plain implements Left {}
        class Both extends Half implements Right {}
        class Main { public static void main(String[] args) {} }"#,
    );
    files.remove("Gone.class");
    let expected = [
        ("Plain", false, false),
        ("Left", true, false),
        ("Half", true, false),
        ("Right", true, true),
        ("Both", true, true),
    ];
    for order in [expected.to_vec(), expected.into_iter().rev().collect()] {
        let program = program_of(parse(&files, None));
        for (name, has_initializer, lacks_supertype) in order {
            let lineage = program.lineage(class(&program, name));
            assert_eq!(
                (lineage.has_initializer, lineage.lacks_supertype),
                (has_initializer, lacks_supertype),
                "{name}"
            );
        }
    }
}
