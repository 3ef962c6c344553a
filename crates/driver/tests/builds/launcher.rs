//! The examples of `docs/launcher.md`, in which another plugin starts jarpress in the place of ProGuard or R8.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Build, assert_contains, examples, gradle, maven, passes};

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn proguard_maven_plugin_starts_jarpress() {
    let [plugin] = examples("launcher.md", "proguard-maven-plugin", "xml");
    let build = maven::shop_with_only(&plugin);
    assert_contains(&passes(build.maven("package")), "Wrote ");
    let classes: Vec<_> = Files::read_jar(&build.path("target/shop-small.jar")).classes().map(|it| it.0).collect();
    assert!(classes.contains(&"shop.Main".into()) && !classes.contains(&"shop.Unused".into()), "{classes:?}");
    let dependency = jarpress_testkit::maven_class_path("net.sf.jopt-simple", "jopt-simple", "5.0.4");
    let class_path = std::env::join_paths([build.path("target/shop-small.jar").into(), dependency]).unwrap();
    assert_eq!(stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg("shop.Main")), "100");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn shadow_starts_jarpress() {
    let [script] = examples("launcher.md", "Gradle Shadow", "groovy");
    for version in ["9.6.1", "9.5.1"] {
        let build = gradle::shop(&script.replace("9.6.1", version));
        // Shadow 9.6.1 leaves it to its R8 to find the rules that a jar ships.
        let rules = "-keep class joptsimple.util.PathConverter\n-dontwarn javax.inject.*";
        build.write("src/main/resources/META-INF/proguard/shop.pro", rules);
        assert_contains(&passes(build.gradle("shadowJar")), "Wrote ");
        let jar = build.path("build/libs/shop-all.jar");
        assert_eq!(stdout_of(Jdk::get(17).java().arg("-jar").arg(&jar).args(["-d", "Bulk"])), "90");
        let has = |name: &str| Files::read_jar(&jar).contains_key(&format!("joptsimple/util/{name}.class"));
        assert!(has("PathConverter") && !has("InetAddressConverter"));
    }
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn compose_desktop_starts_jarpress() {
    // A test has no screen, so the program draws into an image.
    let main = r#"
        import androidx.compose.foundation.background
        import androidx.compose.foundation.layout.*
        import androidx.compose.ui.*
        import androidx.compose.ui.graphics.*

        @OptIn(ExperimentalComposeUiApi::class)
        fun main() {
            val image = renderComposeScene(8, 8) { Box(Modifier.fillMaxSize().background(Color.Red)) }
            println("is red: " + (image.toComposeImageBitmap().toPixelMap()[4, 4] == Color.Red))
            System.exit(0)
        }
    "#;
    let [script] = examples("launcher.md", "Compose Desktop", "groovy");
    let build = Build::empty().with_script(&script).with("src/main/kotlin/Main.kt", main);
    let log = passes(build.gradle("runRelease -Pkotlin.compiler.execution.strategy=in-process"));
    assert_contains(&log, "Wrote ");
    assert_contains(&log, "is red: true");
}
