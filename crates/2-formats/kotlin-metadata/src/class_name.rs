//! Classes as Kotlin names them, and the JVM types that they stand for.

use jarpress_names::{Symbol, Type};

/// The name of a class or a type alias. It has `/` between packages and `.` between nested classes, as in
/// `shop/Cart.Line`. Some names, such as `kotlin/Int`, have no class file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ClassName {
    /// The name.
    pub text: Symbol,
    /// Whether the class is declared inside a function.
    pub is_local: bool,
}

impl ClassName {
    /// The name of a class that is not local.
    pub fn new(text: &str) -> Self {
        Self { text: Symbol::new(text), is_local: false }
    }

    /// The JVM class that has this name, if there can be one.
    pub fn to_jvm(self) -> Option<Type> {
        Type::from_internal_name(Symbol::new(&self.text.text().replace('.', "$")).as_bytes()).ok()
    }

    /// The descriptor that a reader assumes for this type where metadata does not spell a signature out.
    pub(crate) fn default_descriptor(self) -> String {
        let text = self.text.text();
        let built_in = text.strip_prefix("kotlin/").and_then(built_in_descriptor);
        built_in.unwrap_or_else(|| format!("L{};", text.replace('.', "$")))
    }
}

/// `name` is what follows `kotlin/`.
fn built_in_descriptor(name: &str) -> Option<String> {
    let primitive = |name: &str| {
        let names = ["Boolean", "Char", "Byte", "Short", "Int", "Float", "Long", "Double"];
        names.iter().zip("ZCBSIFJD".chars()).find(|(known, _)| **known == name).map(|(_, letter)| letter)
    };
    let has_arity = |prefix: &str| name.strip_prefix(prefix).is_some_and(|n| n.parse::<u8>().is_ok_and(|n| n <= 22));
    if let Some(letter) = primitive(name) {
        return Some(letter.into());
    }
    if let Some(letter) = name.strip_suffix("Array").and_then(primitive) {
        return Some(format!("[{letter}"));
    }
    if let Some(owner) = name.strip_suffix(".Companion") {
        let is_mapped = matches!(owner, "String" | "Enum") || primitive(owner).is_some_and(|letter| letter != 'Z');
        return is_mapped.then(|| format!("Lkotlin/jvm/internal/{owner}CompanionObject;"));
    }
    if let Some(collection) = name.strip_prefix("collections/") {
        return match collection.strip_prefix("Mutable").unwrap_or(collection) {
            "Iterable" => Some("Ljava/lang/Iterable;".into()),
            "Map.Entry" | "Map.MutableEntry" => Some("Ljava/util/Map$Entry;".into()),
            it @ ("Iterator" | "Collection" | "List" | "Set" | "Map" | "ListIterator") => {
                Some(format!("Ljava/util/{it};"))
            }
            _ => None,
        };
    }
    Some(match name {
        "Unit" => "V".into(),
        "Any" => "Ljava/lang/Object;".into(),
        "Nothing" => "Ljava/lang/Void;".into(),
        "Annotation" => "Ljava/lang/annotation/Annotation;".into(),
        "String" | "CharSequence" | "Throwable" | "Cloneable" | "Number" | "Comparable" | "Enum" => {
            format!("Ljava/lang/{name};")
        }
        _ if has_arity("Function") => format!("Lkotlin/jvm/functions/{name};"),
        _ if has_arity("reflect/KFunction") => "Lkotlin/reflect/KFunction;".into(),
        _ => return None,
    })
}
