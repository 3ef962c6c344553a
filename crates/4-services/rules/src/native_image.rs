//! Reads GraalVM's reachability metadata as rules.
//!
//! `{"condition": {"typeReached": "a.A"}, "type": "a.B", "fields": [{"name": "size"}]}` becomes
//! `-if class a.A -keep class a.B { *** size; }`.

use jarpress_diagnostics::Diagnostic;
use serde_json::Value;

use crate::{Configuration, literal_name};

const FOLDER: &str = "META-INF/native-image/";

/// Each file, and the kind of its entries if it is a bare list.
const FILES: [(&str, Kind); 7] = [
    ("reachability-metadata.json", Kind::Reflection),
    ("reflect-config.json", Kind::Reflection),
    ("reflection-config.json", Kind::Reflection),
    ("jni-config.json", Kind::Reflection),
    ("proxy-config.json", Kind::Reflection),
    ("serialization-config.json", Kind::Serialization),
    ("resource-config.json", Kind::Bundle),
];

/// The lists in a file that is an object.
const SECTIONS: [(&str, Kind); 8] = [
    ("reflection", Kind::Reflection),
    ("jni", Kind::Reflection),
    ("proxies", Kind::Reflection),
    ("serialization", Kind::Serialization),
    ("types", Kind::Serialization),
    ("lambdaCapturingTypes", Kind::Serialization),
    ("bundles", Kind::Bundle),
    ("resources", Kind::Resource),
];

/// The flags `allX` and `queryAllX`, by their `X`, with the members that they stand for.
const GROUPS: [(&str, &str); 7] = [
    ("DeclaredConstructors", "<init>(...);"),
    ("PublicConstructors", "public <init>(...);"),
    ("DeclaredMethods", "<methods>;"),
    ("PublicMethods", "public <methods>;"),
    ("DeclaredFields", "<fields>;"),
    ("PublicFields", "public <fields>;"),
    ("RecordComponents", "!static <fields>; public *** *();"),
];

const SERIALIZED: &str = "!static !transient <fields>; static *** serial*; *** writeObject(...); *** readObject*(...); \
                          *** writeReplace(); *** readResolve(); *** $deserializeLambda$(...);";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Reflection,
    Serialization,
    Bundle,
    Resource,
}

/// Whether an entry of a jar is one that [`Configuration::add_native_image_metadata`] reads.
pub fn is_native_image_metadata(entry_name: &str) -> bool {
    entry_name.starts_with(FOLDER) && kind_of_file(entry_name).is_some()
}

fn kind_of_file(path: &str) -> Option<Kind> {
    FILES.iter().find(|(name, _)| path.rsplit('/').next() == Some(name)).map(|&(_, kind)| kind)
}

impl Configuration {
    /// Adds rules for a file of GraalVM reachability metadata. `name` ends with the file's own, which tells its kind.
    pub fn add_native_image_metadata(&mut self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let rules = translate(name, bytes).map_err(|cause| Diagnostic::error(format!("{name}: {cause}")))?;
        let first = self.rules.len();
        self.add_embedded(&format!("{name} (as rules)"), rules.as_bytes())?;
        self.rules[first..].iter_mut().for_each(|rule| rule.holds_for_library_class = true);
        Ok(())
    }
}

fn translate(name: &str, bytes: &[u8]) -> serde_json::Result<String> {
    let file: Value = serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))?;
    let sections = SECTIONS.map(|(key, kind)| (&file[key], kind));
    let mut rules = String::new();
    for (list, kind) in kind_of_file(name).map(|kind| (&file, kind)).into_iter().chain(sections) {
        for entry in items(list) {
            let condition = &entry["condition"];
            let condition = condition["typeReached"].as_str().or(condition["typeReachable"].as_str());
            let guard = condition.and_then(class_name).map(|class| format!("-if class {class} ")).unwrap_or_default();
            rules.extend(kept_by(entry, kind).iter().map(|kept| format!("{guard}-keep class {kept}\n")));
        }
    }
    Ok(rules)
}

/// The class specifications of what an entry registers.
fn kept_by(entry: &Value, kind: Kind) -> Vec<String> {
    let classes = |list| items(list).filter_map(Value::as_str).filter_map(class_name);
    if matches!(kind, Kind::Bundle | Kind::Resource) {
        let base = entry[if kind == Kind::Bundle { "name" } else { "bundle" }].as_str();
        let base = base.and_then(|name| class_name(&name.rsplit(':').next()?.replace('/', ".")));
        let bundles = base.map(|base| format!("{base},{base}_* extends java.util.ResourceBundle"));
        return bundles.into_iter().chain(classes(&entry["classNames"])).collect();
    }
    let proxied = [entry, &entry["interfaces"], &entry["type"]["proxy"]].into_iter().flat_map(classes);
    let mut kept: Vec<_> = proxied.map(|interface| format!("{interface} {{ <methods>; }}")).collect();
    if let Some(class) = entry["type"].as_str().or(entry["name"].as_str()).and_then(class_name) {
        if has_flag(entry, "DeclaredClasses") || has_flag(entry, "PublicClasses") {
            kept.push(format!("{class}$*"));
        }
        let members = members(entry, kind);
        kept.push(if members.is_empty() { class } else { format!("{class} {{ {} }}", members.join(" ")) });
    }
    kept
}

fn members(entry: &Value, kind: Kind) -> Vec<String> {
    let groups = GROUPS.iter().filter(|(group, _)| has_flag(entry, group)).map(|&(_, members)| members);
    let serialized = (kind == Kind::Serialization || entry["serializable"] == true).then_some(SERIALIZED);
    let fields = items(&entry["fields"]).filter_map(name_of).map(|name| format!("*** {};", literal_name(name)));
    let methods = items(&entry["methods"]).chain(items(&entry["queriedMethods"])).filter_map(|method| {
        let name = name_of(method)?;
        let head = if name == "<init>" { name.to_owned() } else { format!("*** {}", literal_name(name)) };
        let params = method["parameterTypes"]
            .as_array()
            .map_or("...".to_owned(), |types| types.iter().map(parameter).collect::<Vec<_>>().join(","));
        Some(format!("{head}({params});"))
    });
    groups.chain(serialized).map(str::to_owned).chain(fields).chain(methods).collect()
}

/// An array that is spelt as `Class.getName` does matches any type.
fn parameter(ty: &Value) -> String {
    ty.as_str().filter(|name| !name.is_empty() && !name.starts_with('[')).map_or("***".to_owned(), literal_name)
}

/// The class that a type names: itself, or that of an array's elements.
fn class_name(ty: &str) -> Option<String> {
    let class = match ty.strip_prefix('[') {
        Some(descriptor) => descriptor.trim_start_matches('[').strip_prefix('L')?.strip_suffix(';')?,
        None => ty.trim_end_matches("[]"),
    };
    let is_primitive = ["boolean", "byte", "char", "short", "int", "long", "float", "double", "void"].contains(&class);
    (!class.is_empty() && !is_primitive).then(|| literal_name(class))
}

fn name_of(member: &Value) -> Option<&str> {
    member["name"].as_str().filter(|name| !name.is_empty())
}

fn has_flag(entry: &Value, group: &str) -> bool {
    entry[format!("all{group}")] == true || entry[format!("queryAll{group}")] == true
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
