//! The Maven plugin.

use std::fs;

use jarpress_testkit::{Files, Jdk, cache_folder, maven_jar, stdout_of};

use crate::outputs::{CATALOG, MAPPING};
use crate::{Build, assert_contains, assert_lacks, documented_arguments, examples, fails, passes};

const OUTPUT: &str = "target/shop-1.0-min.jar";
const OPTION_PARSER: &str = "net.sf.jopt-simple:jopt-simple:5.0.4:compile";
const INJECT: &str = "javax.inject:javax.inject:1:provided";
const JUNIT: &str = "org.junit.jupiter:junit-jupiter:6.1.3:test";
const SHADE: &str = r#"<plugin>
    <artifactId>maven-shade-plugin</artifactId><version>3.6.2</version>
    <executions><execution><goals><goal>shade</goal></goals></execution></executions>
    <configuration>
        <relocations><relocation><pattern>joptsimple</pattern><shadedPattern>moved</shadedPattern></relocation></relocations>
        <transformers><transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
            <mainClass>shop.Main</mainClass>
        </transformer></transformers>
    </configuration>
</plugin>"#;

/// Each is spelt `group:artifact:version:scope`. The version may be empty.
fn dependencies(all: &[&str]) -> String {
    let element = |dependency: &&str| {
        let parts = ["groupId", "artifactId", "version", "scope"].into_iter().zip(dependency.split(':'));
        let parts =
            parts.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("<{name}>{value}</{name}>"));
        format!("<dependency>{}</dependency>", parts.collect::<String>())
    };
    format!("<dependencies>{}</dependencies>", all.iter().map(element).collect::<String>())
}

fn plain_pom(project: &str, plugins: &str) -> String {
    include_str!("pom.xml").replace("<!-- project -->", project).replace("<!-- plugins -->", plugins)
}

/// A POM that has what the manual says to add, after `plugins`.
fn pom(project: &str, plugins: &str) -> String {
    let [repository, plugin] = examples("builds.md", "Maven", "xml");
    plain_pom(&(repository + project), &[plugins, &plugin].concat())
}

/// The project `shop` without its tests and without the jarpress plugin.
pub(crate) fn shop_with_only(plugins: &str) -> Build {
    Build::of("shop").without_tests().with("pom.xml", plain_pom(&dependencies(&[OPTION_PARSER, INJECT]), plugins))
}

pub(crate) fn shop(plugins: &str) -> Build {
    Build::of("shop").without_tests().with("pom.xml", pom(&dependencies(&[OPTION_PARSER, INJECT]), plugins))
}

impl Build {
    pub(crate) fn configure_plugin(&self, configuration: &str) {
        let name = "<artifactId>jarpress-maven-plugin</artifactId>";
        self.edit("pom.xml", name, &[name, configuration].concat());
    }

    /// A second build does not press, and a clean one gives the same bytes.
    #[track_caller]
    fn assert_maven_repeats(&self, output: &str) {
        let expected = self.read(output);
        let log = passes(self.maven("package"));
        assert_contains(&log, "-min.jar is up to date.");
        assert_lacks(&log, "Wrote ");
        fs::remove_dir_all(self.path("target")).unwrap();
        assert_contains(&passes(self.maven("package")), "Wrote ");
        assert!(self.read(output) == expected);
    }
}

#[test]
fn the_plugin_alone_presses_the_project_and_its_dependencies() {
    let build = shop("");
    assert_lacks(&passes(build.maven("package")), "WARNING");
    build.assert_is_pressed_shop(OUTPUT);
    let earlier = build.read(OUTPUT);
    assert_contains(&passes(build.maven("package")), "shop-1.0-min.jar is up to date.");

    build.write("src/main/jarpress/app.pro", "-keep klass A");
    assert_contains(&fails(build.maven("package")), "found `klass`");
    assert!(build.read(OUTPUT) == earlier);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn settings_reach_jarpress_and_each_change_presses_again() {
    let build = shop("").with("app.pro", "-include more.pro").with("more.pro", "");
    let [configuration] = examples("builds.md", "Settings", "xml");
    build.configure_plugin(&configuration);
    passes(build.maven("install -Dproject.build.outputTimestamp=2020-01-02T04:04:06+01:00"));
    build.assert_is_pressed_shop(OUTPUT);
    assert!(build.path("target/report.html").exists());
    assert_contains(&String::from_utf8(build.read("target/shop-1.0-min.map")).unwrap(), "joptsimple.OptionSet -> ");
    let installed = Files::read_folder(&cache_folder("tools").join("maven-local/example/shop/shop/1.0"));
    for name in ["shop-1.0-min.jar", "shop-1.0-min.map"] {
        assert!(installed[name] == build.read(&format!("target/{name}")));
    }
    let listing = stdout_of(Jdk::get(17).tool("jar").args(["-J-Duser.timezone=UTC", "tvf"]).arg(build.path(OUTPUT)));
    assert!(listing.lines().all(|line| line.contains("Jan 02 03:04:06 UTC 2020")), "{listing}");

    // The timestamp, an included rule file, a source file and the output change in turn.
    assert_contains(&passes(build.maven("package")), "Wrote ");
    build.write("more.pro", "-keep class shop.Unused");
    passes(build.maven("package"));
    assert!(Files::read_jar(&build.path(OUTPUT)).contains_key("shop/Unused.class"));
    build.edit("src/main/java/shop/Main.java", "100", "120");
    passes(build.maven("package"));
    assert_eq!(Jdk::get(17).run_jar(&build.path(OUTPUT)), "120");
    build.write(OUTPUT, "PK, and then nothing");
    passes(build.maven("package"));
    build.assert_maven_repeats(OUTPUT);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_main_class_must_be_clear() {
    let tool = "package shop; class Tool { static long big = 1L << 40; public static void main(String[] args) { System.out.print(big); } }";
    let build = shop("").with("src/main/java/shop/Tool.java", tool);
    assert_contains(&fails(build.maven("package")), "Several classes have a main method: shop.Main, shop.Tool.");
    passes(build.maven("package -Djarpress.mainClass=shop.Tool"));
    assert_eq!(Jdk::get(17).run_jar(&build.path(OUTPUT)), "1099511627776");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_modules_of_a_parallel_build_are_pressed() {
    let modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>";
    let mut build = Build::empty().with("pom.xml", pom(&(dependencies(&[OPTION_PARSER, INJECT, JUNIT]) + modules), ""));
    for name in ["a", "b"] {
        let parent = "<groupId>example.shop</groupId><artifactId>shop</artifactId><version>1.0</version>";
        let module =
            format!("<modelVersion>4.0.0</modelVersion><parent>{parent}</parent><artifactId>{name}</artifactId>");
        build =
            build.with_sources(name, "shop").with(&format!("{name}/pom.xml"), format!("<project>{module}</project>"));
    }
    assert_lacks(&passes(build.maven("--threads 2 package -DskipTests")), "WARNING");
    build.assert_is_pressed_shop("a/target/a-1.0-min.jar");
    build.assert_is_pressed_shop("b/target/b-1.0-min.jar");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_jar_of_shade_is_pressed_wherever_it_goes() {
    let assert_is_shaded = |build: &Build| {
        build.assert_is_pressed_shop(OUTPUT);
        assert!(Files::read_jar(&build.path(OUTPUT)).keys().all(|name| !name.starts_with("joptsimple/")));
    };
    let build = shop(SHADE);
    passes(build.maven("package"));
    assert_is_shaded(&build);
    build.assert_maven_repeats(OUTPUT);
    let places = [
        "<shadedArtifactAttached>true</shadedArtifactAttached>",
        "<finalName>all</finalName>",
        "<outputFile>out/all.jar</outputFile>",
    ];
    for place in places {
        let build = shop(&SHADE.replace("<relocations>", &format!("{place}<relocations>")));
        passes(build.maven("package"));
        assert_is_shaded(&build);
    }

    let build = shop("");
    build.edit("pom.xml", "</plugins>\n  </build>", &format!("{SHADE}</plugins></build>"));
    assert_contains(&fails(build.maven("package")), "List jarpress-maven-plugin after maven-shade-plugin");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn what_a_bundled_jar_leaves_out_is_a_library() {
    let left_out = "<outputFile>out/own.jar</outputFile>\
                    <artifactSet><excludes><exclude>net.sf.jopt-simple:*</exclude></excludes></artifactSet>";
    let (start, end) = (SHADE.find("<relocations>").unwrap(), SHADE.find("<transformers>").unwrap());
    let shade = [&SHADE[..start], left_out, &SHADE[end..]].concat();
    let assert_is_pressed = |build: &Build| {
        assert_lacks(&passes(build.maven("package")), "missing");
        let classes: Vec<_> = Files::read_jar(&build.path(OUTPUT)).classes().map(|(name, _)| name).collect();
        assert!(classes.iter().all(|name| name.starts_with("shop.") && name != "shop.Unused"), "{classes:?}");
        let jars = [build.path(OUTPUT), maven_jar("net.sf.jopt-simple:jopt-simple:5.0.4")];
        let mut java = Jdk::get(17).java();
        java.arg("-cp").arg(std::env::join_paths(jars).unwrap()).args(["shop.Main", "-d", "Bulk"]);
        assert_eq!(stdout_of(&mut java), "90");
    };
    let shaded = shop(&shade);
    assert_is_pressed(&shaded);
    let build = shop("").with("made elsewhere.jar", shaded.read("out/own.jar"));
    build.configure_plugin("<configuration><input>made elsewhere.jar</input></configuration>");
    assert_is_pressed(&build);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_tests_find_a_missing_rule_and_record_it() {
    let build = Build::of("shop").with("pom.xml", pom(&dependencies(&[OPTION_PARSER, INJECT, JUNIT]), ""));
    let test = documented_arguments("Checking the result with your tests", "mvn");
    let arguments = "<configuration><arguments><a>--report</a><a>report.html</a><a>--relocate=shop=moved</a></arguments></configuration>";
    build.configure_plugin(arguments);
    assert_contains(&passes(build.maven(&test)), "pressed: true true");
    assert!(!build.path("report.html").exists());
    build.edit("pom.xml", arguments, "");

    build.configure_plugin("<configuration><trustRules>true</trustRules><rename>true</rename></configuration>");
    assert_contains(&fails(build.maven(&test)), "ClassNotFoundException: shop.BulkDiscount");
    let record = documented_arguments("Recording rules from your tests", "mvn");
    assert_contains(&passes(build.maven(&record)), "pressed: false false");
    build.edit("pom.xml", "<goal>press</goal>", "<goal>press</goal><goal>test</goal>");
    assert_contains(&passes(build.maven("verify")), "pressed: true true");
    build.assert_is_pressed_shop(OUTPUT);
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_library_keeps_its_api_and_hides_its_dependencies() {
    let [configuration] = examples("builds.md", "Pressing a library", "xml");
    let build = Build::of("shop").with("pom.xml", pom(&dependencies(&[OPTION_PARSER, INJECT, JUNIT]), ""));
    build.write("src/main/java/shop/Catalog.java", CATALOG);
    build.configure_plugin(&configuration);
    assert_contains(&passes(build.maven("package jarpress:test")), "pressed: true true");
    build.assert_is_pressed_library(OUTPUT, "shop/internal/joptsimple/");

    let prefix = "<relocateDependencies>shop.internal</relocateDependencies>";
    build.edit("pom.xml", prefix, "<relocate><package>joptsimple=moved</package></relocate>");
    passes(build.maven("package -DskipTests"));
    build.assert_is_pressed_library(OUTPUT, "moved/");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_kotlin_library_leaves_the_standard_library_to_its_clients() {
    let [configuration] = examples("builds.md", "Pressing a library", "xml");
    let source = "package shop; public class Catalog { public kotlin.Pair<String, String> entry; }";
    let build = Build::empty()
        .with("pom.xml", pom(&dependencies(&["org.jetbrains.kotlin:kotlin-stdlib:2.3.20:compile"]), ""))
        .with("src/main/java/shop/Catalog.java", source);
    build.configure_plugin(&configuration);
    let has_pair = || {
        passes(build.maven("package"));
        Files::read_jar(&build.path(OUTPUT)).contains_key("kotlin/Pair.class")
    };
    assert!(has_pair());
    // The Kotlin compiler writes such a file.
    build.write("src/main/resources/META-INF/shop.kotlin_module", "");
    assert!(!has_pair());
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_mapping_is_applied_and_is_an_input() {
    let build = shop("").with("it's old.map", MAPPING);
    build.configure_plugin(
        "<configuration><rename>true</rename><applyMapping>it's old.map</applyMapping></configuration>",
    );
    passes(build.maven("package"));
    assert!(Files::read_jar(&build.path(OUTPUT)).contains_key("joptsimple/Chosen.class"));
    build.edit("it's old.map", "joptsimple.Chosen", "joptsimple.Other");
    passes(build.maven("package"));
    assert!(Files::read_jar(&build.path(OUTPUT)).contains_key("joptsimple/Other.class"));
    build.assert_is_pressed_shop(OUTPUT);
}

fn boot_web(project: &str, more_dependencies: &[&str]) -> Build {
    let parent = "<parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId>\
                  <version>4.2.0</version><relativePath/></parent>";
    let plugin =
        "<plugin><groupId>org.springframework.boot</groupId><artifactId>spring-boot-maven-plugin</artifactId></plugin>";
    let starters = [
        "org.springframework.boot:spring-boot-starter-webmvc::compile",
        "org.springframework.boot:spring-boot-starter-validation::compile",
    ];
    let project = [parent, project, &dependencies(&[&starters, more_dependencies].concat())].concat();
    Build::of("boot-web").with("pom.xml", pom(&project, plugin))
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_spring_boot_jar_starts_and_keeps_its_layers() {
    let build = boot_web("", &["org.springframework.boot:spring-boot-starter-test::test"]);
    passes(build.maven("package -DskipTests"));
    build.assert_is_pressed_boot_archive("target/shop-1.0.jar", OUTPUT, "BOOT-INF");
    assert_contains(&passes(build.maven("package -DskipTests")), "shop-1.0-min.jar is up to date.");
    assert_contains(&passes(build.maven("test-compile jarpress:test")), "pressed: true");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_spring_boot_jar_with_a_classifier_is_found_and_its_nested_jars_are_relocated() {
    let build = boot_web("", &[]).without_tests();
    let name = "<artifactId>spring-boot-maven-plugin</artifactId>";
    build.edit("pom.xml", name, &format!("{name}<configuration><classifier>exec</classifier></configuration>"));
    build.configure_plugin("<configuration><relocate><package>org.yaml=demo.yaml</package></relocate></configuration>");
    passes(build.maven("package"));
    assert_contains(&Jdk::get(17).run_jar(&build.path(OUTPUT)), "/orders 201");
    assert_contains(&String::from_utf8(build.read("target/shop-1.0-min.map")).unwrap(), "-> demo.yaml.snakeyaml.");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_spring_boot_war_starts_and_keeps_its_layers() {
    let tomcat = "org.springframework.boot:spring-boot-starter-tomcat-runtime::provided";
    let build = boot_web("<packaging>war</packaging>", &[tomcat]).without_tests();
    passes(build.maven("package"));
    build.assert_is_pressed_boot_archive("target/shop-1.0.war", "target/shop-1.0-min.war", "WEB-INF");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn a_war_runs_in_tomcat() {
    let dependencies = dependencies(&[OPTION_PARSER, "jakarta.servlet:jakarta.servlet-api:6.1.0:provided"]);
    let build = Build::of("servlet").with("pom.xml", pom(&(dependencies + "<packaging>war</packaging>"), ""));
    assert_lacks(&passes(build.maven("package")), "missing");
    build.assert_is_pressed_war("target/shop-1.0.war", "target/shop-1.0-min.war");
}
