//! GraalVM's reachability metadata in the inputs.

use super::*;

const SOURCE: &str = r#"
    class Main {
        public static void main(String[] args) throws Exception {
            Class<?> plugin = Class.forName(" Plugin".trim());
            Object instance = plugin.getDeclaredConstructor(int[].class).newInstance(new int[2]);
            System.out.print(plugin.getDeclaredField(" size".trim()).get(instance));
            System.out.print(plugin.getDeclaredMethod(" name".trim()).invoke(instance));
        }
    }
    class Plugin { int size; Plugin(int[] values) { size = values.length; } String name() { return "x"; } }
    interface Proxied {}
    class Saved implements java.io.Serializable {}
    class Texts_de extends java.util.ListResourceBundle { protected Object[][] getContents() { return null; } }
    class Dead {}
    class Guarded {}
"#;

const MEMBERS: &str = r#""fields": [{"name": "size"}],
    "methods": [{"name": "<init>", "parameterTypes": ["int[]"]}, {"name": "name"}]"#;

fn project(metadata: &[(&str, &str)]) -> Project {
    let classes = Jdk::get(17).compile(&[("Main.java", SOURCE)]).with_main_class("Main");
    let add =
        |files: Files, (name, text): &(&str, &str)| files.with(&format!("META-INF/native-image/a/b/{name}"), text);
    Project::new(&metadata.iter().fold(classes, add))
}

fn assert_keeps_what_is_registered(project: &Project) {
    project.press("app.jar -o out.jar --rename");
    assert_eq!(project.run_output(), "2x");
    let output = project.output();
    let classes: Vec<_> = names(&output).into_iter().filter_map(|name| name.strip_suffix(".class")).collect();
    assert_eq!(classes, ["Main", "Plugin", "Proxied", "Saved", "Texts_de"]);
}

#[test]
fn the_files_for_each_kind_count_as_rules() {
    let reflection = format!(
        r#"[{{"condition": {{"typeReachable": "Main"}}, "name": "Plugin", {MEMBERS}}}, {{"name": "[B"}},
            {{"condition": {{"typeReachable": "Dead"}}, "name": "Guarded"}}, {{"name": "x\n-keep class *"}}]"#
    );
    assert_keeps_what_is_registered(&project(&[
        ("reflect-config.json", &reflection),
        ("proxy-config.json", r#"[["Proxied"]]"#),
        ("serialization-config.json", r#"{"types": [{"name": "Saved"}]}"#),
        ("resource-config.json", "\u{feff}{\"resources\": {\"includes\": []}, \"bundles\": [{\"name\": \"Texts\"}]}"),
    ]));
}

#[test]
fn the_single_file_counts_as_rules() {
    let metadata = format!(
        r#"{{"reflection": [{{"condition": {{"typeReached": "java.lang.String"}}, "type": "Plugin", {MEMBERS}}},
            {{"condition": {{"typeReached": "Dead"}}, "type": "Guarded"}}, {{"type": {{"proxy": ["Proxied"]}}}},
            {{"type": "Saved", "serializable": true}}], "resources": [{{"glob": "*"}}, {{"bundle": "Texts"}}]}}"#
    );
    assert_keeps_what_is_registered(&project(&[("reachability-metadata.json", &metadata)]));
}

#[test]
fn a_damaged_file_is_named_in_a_warning() {
    let messages = project(&[("jni-config.json", "[{")]).press("app.jar -o out.jar");
    assert_contains(&messages, "warning: app.jar!/META-INF/native-image/a/b/jni-config.json: EOF");
}
