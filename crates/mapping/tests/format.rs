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
