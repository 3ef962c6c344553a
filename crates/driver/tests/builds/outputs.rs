//! Checks on what the builds write, which are the same for Maven and Gradle.

use std::collections::BTreeSet;

use jarpress_testkit::{Files, Jdk, maven_class_path, output_of, stdout_of};

use crate::{Build, assert_contains, assert_lacks};

/// A public class that nothing in `shop` uses.
pub(crate) const CATALOG: &str = "package shop; public class Catalog { public int size() { return 1; } }";
/// Gives a class of the dependency of `shop` a name that jarpress would not choose.
pub(crate) const MAPPING: &str = "joptsimple.OptionParser -> joptsimple.Chosen:\n";

impl Build {
    /// The jar of `shop` runs by itself, and has lost what is unused of the project and of its dependency.
    #[track_caller]
    pub(crate) fn assert_is_pressed_shop(&self, jar: &str) {
        assert_eq!(stdout_of(Jdk::get(17).java().arg("-jar").arg(self.path(jar)).args(["-d", "Bulk"])), "90");
        let is_wrong = |name: &&String| ["Unused", "InetAddress", "javax/"].iter().any(|part| name.contains(part));
        assert_eq!(Files::read_jar(&self.path(jar)).keys().find(is_wrong), None);
    }

    /// The jar of `shop` has its API under the old names, and its dependency below `package`.
    #[track_caller]
    pub(crate) fn assert_is_pressed_library(&self, jar: &str, package: &str) {
        let files = Files::read_jar(&self.path(jar));
        assert!(files.contains_key("shop/Catalog.class") && !files.contains_key("shop/Unused.class"));
        assert!(files.keys().any(|name| name.starts_with(package)), "{:?}", files.keys());
        // The dependency finds its messages by the names of its exceptions, so those have to stay.
        assert!(!files.contains_key("joptsimple/OptionParser.class"));
        let mistaken = output_of(Jdk::get(17).java().arg("-cp").arg(self.path(jar)).args(["shop.Main", "-x"]));
        assert_contains(str::from_utf8(&mistaken.stderr).unwrap(), "x is not a recognized option");
        assert_lacks(str::from_utf8(&files["META-INF/MANIFEST.MF"]).unwrap(), "Main-Class");
        let mut java = Jdk::get(17).java();
        assert_eq!(stdout_of(java.arg("-cp").arg(self.path(jar)).args(["shop.Main", "-d", "Bulk"])), "90");
    }

    /// The war of `servlet` is smaller than its input, and answers in a real Tomcat.
    #[track_caller]
    pub(crate) fn assert_is_pressed_war(&self, input: &str, output: &str) {
        assert!(self.read(output).len() < self.read(input).len());
        self.write("Server.java", include_str!("Server.java"));
        let tomcat = maven_class_path("org.apache.tomcat.embed", "tomcat-embed-core", "11.0.29");
        let mut java = Jdk::get(17).java();
        java.current_dir(self.path("")).arg("-cp").arg(tomcat).arg("Server.java").arg(self.path(output));
        assert_eq!(stdout_of(&mut java), "90");
    }

    /// The archive of `boot-web` is smaller than its input, and prints the same through Spring Boot's own loader: as it
    /// is, and once `-Djarmode=tools` has extracted its layers. `inside` is `BOOT-INF` or `WEB-INF`.
    #[track_caller]
    pub(crate) fn assert_is_pressed_boot_archive(&self, input: &str, output: &str, inside: &str) {
        let java = |arguments: &[&str]| stdout_of(Jdk::get(17).java().current_dir(self.path("")).args(arguments));
        assert!(self.read(output).len() < self.read(input).len());
        let expected = java(&["-jar", input]);
        assert_contains(&expected, "/orders 201");
        assert_eq!(java(&["-jar", output]), expected);
        assert_indexes_match(&Files::read_jar(&self.path(input)), &Files::read_jar(&self.path(output)), inside);

        java(&["-Djarmode=tools", "-jar", output, "extract", "--layers", "--launcher", "--destination", "layers"]);
        for layer in java(&["-Djarmode=tools", "-jar", output, "list-layers"]).lines() {
            Files::read_folder(&self.path("layers").join(layer)).write_folder(&self.path("image"));
        }
        let launcher = if inside == "WEB-INF" { "WarLauncher" } else { "JarLauncher" };
        assert_eq!(java(&["-cp", "image", &format!("org.springframework.boot.loader.launch.{launcher}")]), expected);

        // Without `--launcher`, the result is a plain jar whose manifest names the others.
        java(&["-Djarmode=tools", "-jar", output, "extract", "--destination", "plain"]);
        let plain = Files::read_folder(&self.path("plain")).keys().find(|name| !name.contains('/')).cloned().unwrap();
        assert_eq!(java(&["-jar", &format!("plain/{plain}")]), expected);
    }
}

/// `classpath.idx` lists the nested jars that it did before, and `layers.idx` names only what exists and covers all.
#[track_caller]
fn assert_indexes_match(input: &Files, output: &Files, inside: &str) {
    let listed = |index: &str, prefix: &str| -> Vec<String> {
        let text = str::from_utf8(&output[&format!("{inside}/{index}")]).unwrap();
        text.lines().filter_map(|line| Some(line.strip_prefix(prefix)?.trim_matches('"').to_owned())).collect()
    };
    let jars = |files: &Files| files.keys().filter(|name| name.ends_with(".jar")).cloned().collect::<BTreeSet<_>>();
    assert_eq!(jars(output), jars(input));
    let class_path = listed("classpath.idx", "- ");
    assert!(class_path.len() > 10 && class_path.iter().all(|jar| output.contains_key(jar)), "{class_path:?}");

    let layers = listed("layers.idx", "  - ");
    let covers = |path: &String, name: &String| name == path || path.ends_with('/') && name.starts_with(path);
    assert_eq!(layers.iter().find(|path| !output.keys().any(|name| covers(path, name))), None);
    let mut files = output.keys().filter(|name| !name.ends_with('/'));
    assert_eq!(files.find(|name| !layers.iter().any(|path| covers(path, name))), None);
}
