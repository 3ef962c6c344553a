//! `-applymapping` with the mapping of a library that was renamed in an earlier run.

use jarpress_testkit::{Jdk, stdout_of};

use crate::{Project, assert_contains, has_text, part};

const LIBRARY: [(&str, &str); 4] = [
    (
        "lib/Listener.java",
        "package lib; public interface Listener extends java.io.Serializable { String hear(Event event); }",
    ),
    (
        "lib/Event.java",
        r#"package lib; public class Event { public static int sequence; public String payload = "event" + ++sequence; }"#,
    ),
    (
        "lib/Plugin.java",
        r#"package lib; public abstract class Plugin {
            protected abstract String title();
            protected String suffix() { return "!"; }
            public String announce(Listener listener) { return title() + suffix() + listener.hear(new Event()); }
        }"#,
    ),
    (
        "lib/Marked.java",
        "package lib; @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface Marked { String reason(); }",
    ),
];

const MAIN: &str = r#"
    import java.io.*;
    import lib.*;
    @Marked(reason = "marked")
    public class Main extends Plugin {
        protected String title() { return own() + Event.sequence; }
        String own() { return System.getProperty("own", "main"); }
        static String describe(Event event) { return event.payload; }

        public static void main(String[] args) throws Exception {
            Plugin plugin = args.length == 0 ? new Main() : new Main() { protected String suffix() { return "?"; } };
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject((Listener) event -> event.payload);
            Listener restored = (Listener) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            System.out.print(plugin.announce(restored) + " " + plugin.announce(Main::describe));
            System.out.print(" " + Main.class.getAnnotation(Marked.class).reason() + " " + (Class.forName("lib.Event") == Event.class));
        }
    }"#;

fn plugin() -> Project {
    let files = Jdk::get(17).compile(&[&LIBRARY[..], &[("Main.java", MAIN)]].concat());
    Project::new(&part(&files, "Main").with_main_class("Main")).with("lib.jar", part(&files, "lib/").to_jar())
}

#[test]
fn references_overrides_and_lambdas_follow_a_renamed_library() {
    let project = plugin().with("lib.pro", "-keep,allowobfuscation class lib.* { *; }\n-keepattributes *Annotation*");
    let project = project.with("app.pro", "-applymapping lib.map\n-keepattributes *Annotation*");
    project.press("lib.jar -o small-lib.jar --rename --trust-rules --rules lib.pro --mapping lib.map");
    let class_path = std::env::join_paths(["out.jar", "small-lib.jar"].map(|jar| project.path(jar))).unwrap();
    for options in ["", "--trust-rules"] {
        let messages = project.press(&format!("app.jar --lib lib.jar -o out.jar --rename --rules app.pro {options}"));
        assert!(!messages.contains("warning"), "{messages}");
        let printed = stdout_of(Jdk::get(17).java().arg("-cp").arg(&class_path).arg("Main"));
        assert_eq!(printed, "main0!event1 main1!event2 marked true");
        for old in ["lib/Event", "lib/Listener", "title", "hear", "payload"] {
            assert!(!has_text(&project.output(), old), "{old} {options}");
        }
    }
}

#[test]
fn a_member_that_was_changed_in_other_ways_is_reported() {
    let mapping = r#"lib.Plugin -> a.a:
    java.lang.String announce(lib.Listener) -> a
    # {"id":"com.android.tools.r8.residualsignature","signature":"()Ljava/lang/String;"}
"#;
    let project = plugin().with("lib.map", mapping).with("app.pro", "-applymapping lib.map");
    let messages = project.press("app.jar --lib lib.jar -o out.jar --rename --rules app.pro");
    assert_contains(&messages, "lib.Plugin#announce(lib.Listener): the library has changed more of it than its name");
}
