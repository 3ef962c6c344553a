//! Mappings as other tools write them, and stack traces as logs hold them.

use jarpress_mapping::{Mapping, Retracer};

const MAPPING: &str = "\u{feff}# compiler: R8\r
shop.Cart -> a:\r
# {'id':'sourceFile','fileName':'Cart.kt'}\r
    int shop.Base.count -> a\r
    1:4:void add(shop.Item, int):20:23 -> a\r
      # {\"id\":\"com.android.tools.r8.residualsignature\",\"signature\":\"(I)V\"}\r
    5:5:long shop.Item.price():9:9 -> a\r
    5:5:void add(shop.Item,int):24 -> a\r
    5:5:void bridge():0 -> a\r
      # {\"id\":\"com.android.tools.r8.synthesized\"}\r
    6:6:void clear():31:31 -> a\r
    40:45:void unmoved() -> b\r
    # {\"id\":\"unknown\"}\r
shop.Cart$Full -> b:\r
";

fn retrace(text: &str) -> String {
    Retracer::new(&MAPPING.parse().unwrap()).retrace(text)
}

#[test]
fn writing_and_parsing_agree() {
    let mapping: Mapping = MAPPING.parse().unwrap();
    assert_eq!(mapping.classes[0].stacks().map(<[_]>::len).collect::<Vec<_>>(), [1, 1, 3, 1, 1]);
    assert_eq!(mapping.to_string().parse(), Ok(mapping));
}

#[test]
fn frames_keep_what_surrounds_them() {
    assert_eq!(
        retrace("[db]  at app//a.a(SourceFile:5) ~[app.jar]\r\n"),
        "[db]  at app//shop.Item.price(Item.java:9) ~[app.jar]\r\n[db]  at app//shop.Cart.add(Cart.kt:24) ~[app.jar]\r\n"
    );
    assert_eq!(retrace("at a.a(:3)\nat a.b(X:42)"), "at shop.Cart.add(Cart.kt:22)\nat shop.Cart.unmoved(Cart.kt:42)");
    assert_eq!(retrace("at b.<init>(Native Method)"), "at shop.Cart$Full.<init>(Native Method)");
}

#[test]
fn a_frame_without_a_line_lists_the_choices() {
    let restored = retrace("at a.a(Unknown Source)");
    assert!(
        restored.starts_with("at shop.Cart.add(Cart.kt)\n") && restored.ends_with("<OR> at shop.Cart.clear(Cart.kt)")
    );
}

#[test]
fn exceptions_are_restored_and_prose_is_not() {
    assert_eq!(retrace("Exception in thread \"a\" b: a cart"), "Exception in thread \"a\" shop.Cart$Full: a cart");
    assert_eq!(retrace("Caused by: java.lang.Error: b: full"), "Caused by: java.lang.Error: shop.Cart$Full: full");
    assert_eq!(retrace("b\n\tat java.lang.Thread.run(T:1)"), "shop.Cart$Full\n\tat java.lang.Thread.run(T:1)");
    assert_eq!(retrace("a: look at a cart (now)\nb\n"), "a: look at a cart (now)\nb\n");
}

#[test]
fn an_error_names_its_line() {
    for (text, line) in [("  int a -> b", 1), ("a -> b:\n\n  x:1:void a() -> b", 3), ("a -> b:\n  void a( -> b", 2)] {
        assert_eq!(text.parse::<Mapping>().unwrap_err().line, line);
    }
}

#[test]
fn classes_in_messages_are_restored() {
    let mapping: Mapping = "shop.Cart -> a:\n    int size() -> c\nshop.Item -> b:\nshop.Tax -> x.y:\n".parse().unwrap();
    for (message, expected) in [
        (
            "class a cannot be cast to class b (a and b are in unnamed module of loader 'app')",
            "class shop.Cart cannot be cast to class shop.Item (shop.Cart and shop.Item are in unnamed module of loader 'app')",
        ),
        (
            r#"Cannot invoke "a.c(b)" because "<local1>" is null"#,
            r#"Cannot invoke "shop.Cart.size(shop.Item)" because "<local1>" is null"#,
        ),
        ("java.io.NotSerializableException: b", "java.io.NotSerializableException: shop.Item"),
        ("No enum constant a.RED", "No enum constant shop.Cart.RED"),
        (
            "a list has b@1f, [La;@2e and x/y, but no x.y.",
            "a list has shop.Item@1f, [Lshop.Cart;@2e and shop/Tax, but no shop.Tax.",
        ),
        (r#"plan b and "a" are in a file, a.txt"#, r#"plan b and "a" are in a file, a.txt"#),
    ] {
        let line = |message| format!("Caused by: java.lang.Error: {message}");
        assert_eq!(Retracer::new(&mapping).retrace(&line(message)), line(expected));
    }
}

#[test]
fn a_logger_that_repeats_frames_or_cuts_them_short_is_left_its_way() {
    for ending in ["\tat T.run(T:1)\n", "\t... 9 more\n"] {
        let trace = format!("E\n\tat T.run(T:1)\nCaused by: F\n\tat U.run(U:2)\n{ending}");
        assert_eq!(retrace(&trace), trace);
    }
}
