//! The Gradle plugin, with the configuration cache on.

use std::fs;

use jarpress_testkit::{Files, Jdk};

use crate::outputs::{CATALOG, MAPPING};
use crate::{Build, assert_contains, assert_lacks, documented_arguments, examples, fails, passes};

const OUTPUT: &str = "build/libs/shop-min.jar";
const DEPENDENCIES: &str = "
    dependencies {
        implementation 'net.sf.jopt-simple:jopt-simple:5.0.4'
        compileOnly 'javax.inject:javax.inject:1'
    }
";
const TESTS: &str = "
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:6.1.3'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
        testRuntimeOnly 'javax.inject:javax.inject:1'
    }
    test {
        useJUnitPlatform()
        systemProperty 'shop.setting', 'from the build'
    }
    tasks.withType(Test).configureEach {
        testLogging { showStandardStreams = true; exceptionFormat = 'full' }
    }
";

impl Build {
    /// Adds the manual's `settings.gradle`, and `script` as `build.gradle`.
    pub(crate) fn with_script(self, script: &str) -> Self {
        let [settings, _] = examples("builds.md", "Gradle", "groovy");
        self.with("settings.gradle", settings).with("build.gradle", script)
    }

    fn add_to_script(&self, text: &str) {
        self.write("build.gradle", [&self.read("build.gradle"), text.as_bytes()].concat());
    }

    #[track_caller]
    fn assert_gradle_does_not_press_again(&self) {
        let log = passes(self.gradle("build"));
        assert_contains(&log, "Reusing configuration cache");
        assert_contains(&log, "> Task :jarpress UP-TO-DATE");
    }

    #[track_caller]
    fn assert_gradle_rebuilds_the_same(&self) {
        let expected = self.read(OUTPUT);
        assert_contains(&passes(self.gradle("clean build")), "Wrote ");
        assert!(self.read(OUTPUT) == expected);
    }
}

pub(crate) fn application_script() -> String {
    let [_, script] = examples("builds.md", "Gradle", "groovy");
    script
}

/// The project `shop` without its tests.
pub(crate) fn shop(script: &str) -> Build {
    Build::of("shop").without_tests().with_script(&[script, DEPENDENCIES].concat())
}

#[test]
fn the_plugin_alone_presses_an_application() {
    let build = shop(&application_script());
    assert_lacks(&passes(build.gradle("build --warning-mode=fail")), "warning");
    build.assert_is_pressed_shop(OUTPUT);
    let earlier = build.read(OUTPUT);
    build.assert_gradle_does_not_press_again();

    build.write("src/main/jarpress/app.pro", "-keep klass A");
    assert_contains(&fails(build.gradle("build")), "found `klass`");
    assert!(build.read(OUTPUT) == earlier);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn settings_reach_jarpress() {
    let [settings] = examples("builds.md", "Settings", "groovy");
    let build = shop(&(application_script() + &settings)).with("app.pro", "-keep class shop.Unused");
    passes(build.gradle("build"));
    assert_eq!(Jdk::get(17).run_jar(&build.path(OUTPUT)), "100");
    assert!(Files::read_jar(&build.path(OUTPUT)).contains_key("shop/Unused.class"));
    assert!(build.path("build/report.html").exists());
    assert_contains(&String::from_utf8(build.read("build/libs/shop-min.map")).unwrap(), "joptsimple.OptionSet -> ");
    build.assert_gradle_rebuilds_the_same();
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_main_class_is_never_that_of_a_dependency() {
    let tool = "public class Tool { public static void main(String[] args) {} }";
    let tool = Jdk::get(17).compile(&[("Tool.java", tool)]).with_main_class("Tool");
    let script = application_script().replace("id 'application'", "").replace("application {", "// ");
    let build = shop(&(script + "dependencies { implementation files('tool.jar') }")).with("tool.jar", tool.to_jar());
    passes(build.gradle("build"));
    build.assert_is_pressed_shop(OUTPUT);

    build.edit("src/main/java/shop/Main.java", "void main", "void start");
    build.write("src/main/jarpress/app.pro", "-keep class shop.Main { *; }");
    passes(build.gradle("build"));
    let output = Files::read_jar(&build.path(OUTPUT));
    assert!(output.contains_key("shop/Main.class") && !output.contains_key("Tool.class"));
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_subproject_is_pressed_with_the_projects_that_it_uses() {
    let script = application_script() + "dependencies { implementation project(':library') }";
    let build = Build::empty().with_script("").with_sources("library", "shop").with("app/build.gradle", script);
    fs::remove_dir_all(build.path("library/src/test")).unwrap();
    build.write(
        "library/build.gradle",
        ["plugins { id 'java-library' }\nrepositories { mavenCentral() }", DEPENDENCIES].concat(),
    );
    build.edit("settings.gradle", "rootProject", "include 'app', 'library'\nrootProject");
    // The compiler gets the library as a class folder, which must not count as a library of jarpress.
    assert_lacks(&passes(build.gradle("build")), "build/classes");
    build.assert_is_pressed_shop("app/build/libs/app-min.jar");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_jar_of_shadow_is_pressed() {
    let [script] = examples("builds.md", "With Shadow", "groovy");
    let build = shop(&(script + "shadowJar { relocate 'joptsimple', 'moved' }"));
    passes(build.gradle("build"));
    build.assert_is_pressed_shop(OUTPUT);
    assert!(Files::read_jar(&build.path(OUTPUT)).keys().all(|name| !name.starts_with("joptsimple/")));
    build.assert_gradle_does_not_press_again();
    build.assert_gradle_rebuilds_the_same();
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_tests_find_a_missing_rule_and_record_it() {
    let build = Build::of("shop").with_script(&[&application_script(), DEPENDENCIES, TESTS].concat());
    let test = documented_arguments("Checking the result with your tests", "gradle");
    assert_contains(&passes(build.gradle(&test)), "pressed: true true");

    build.add_to_script("jarpress { trustRules = true; rename = true }\ncheck.dependsOn 'jarpressTest'");
    assert_contains(&fails(build.gradle(&test)), "ClassNotFoundException: shop.BulkDiscount");
    let record = documented_arguments("Recording rules from your tests", "gradle");
    let log = passes(build.gradle(&format!("{record} build")));
    assert_contains(&log, "pressed: false false");
    assert_contains(&log, "pressed: true true");
    build.assert_is_pressed_shop(OUTPUT);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_library_keeps_its_api_and_hides_its_dependencies() {
    let [settings] = examples("builds.md", "Pressing a library", "groovy");
    let script = application_script().replace("id 'application'", "id 'java-library'").replace("application {", "// ");
    let build = Build::of("shop").with_script(&[&script, &settings, DEPENDENCIES, TESTS].concat());
    build.write("src/main/java/shop/Catalog.java", CATALOG);
    assert_contains(&passes(build.gradle("assemble jarpressTest")), "pressed: true true");
    build.assert_is_pressed_library(OUTPUT, "shop/internal/joptsimple/");

    build.edit("build.gradle", "relocateDependencies = 'shop.internal'", "relocate.add('joptsimple=moved')");
    passes(build.gradle("assemble"));
    build.assert_is_pressed_library(OUTPUT, "moved/");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_mapping_is_applied() {
    let settings = "jarpress { rename = true; applyMapping = file('old.map') }";
    let build = shop(&(application_script() + settings)).with("old.map", MAPPING);
    passes(build.gradle("build"));
    assert!(Files::read_jar(&build.path(OUTPUT)).contains_key("joptsimple/Chosen.class"));
    build.assert_is_pressed_shop(OUTPUT);
}

fn boot_web() -> Build {
    let [script] = examples("builds.md", "With Spring Boot", "groovy");
    Build::of("boot-web").without_tests().with_script(&script)
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_spring_boot_jar_starts_and_keeps_its_layers() {
    let build = boot_web();
    passes(build.gradle("build"));
    build.assert_is_pressed_boot_archive("build/libs/shop.jar", OUTPUT, "BOOT-INF");
    // Spring Boot's plugin looks at the class folder, which the first build has made, so Gradle configures once more.
    assert_contains(&passes(build.gradle("build")), "> Task :jarpress UP-TO-DATE");
    build.assert_gradle_does_not_press_again();
    build.assert_gradle_rebuilds_the_same();
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_spring_boot_war_starts_and_keeps_its_layers() {
    let build = boot_web();
    build.edit("build.gradle", "id 'java'", "id 'war'");
    passes(build.gradle("build"));
    build.assert_is_pressed_boot_archive("build/libs/shop.war", "build/libs/shop-min.war", "WEB-INF");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_war_runs_in_tomcat() {
    let script = application_script().replace("id 'application'", "id 'war'").replace("application {", "// ");
    let servlets = "dependencies { providedCompile 'jakarta.servlet:jakarta.servlet-api:6.1.0' }";
    let build = Build::of("servlet").with_script(&[&script, DEPENDENCIES, servlets].concat());
    assert_lacks(&passes(build.gradle("build")), "missing");
    build.assert_is_pressed_war("build/libs/shop.war", "build/libs/shop-min.war");
}
