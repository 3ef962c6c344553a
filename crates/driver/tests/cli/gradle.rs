//! The Gradle plugin, in a real Gradle. Its builds share one daemon, since a start takes long.

use std::io::Write;
use std::process::Command;
use std::{env, fs, iter};

use jarpress_testkit::{Jdk, TempDir, cache_folder, gradle, gradle_plugin, output_of};

use crate::{Project, assert_contains, hello};

const SETTINGS: &str = "
    pluginManagement { includeBuild '../plugin' }
    rootProject.name = 'shop'
    buildCache { local { directory = file('../cache') } }
";
const BUILD: &str = "
    plugins { id 'jarpress' }
    dependencies { implementation files('dependency.jar') }
    jar { manifest { attributes 'Main-Class': 'Shop' } }
    tasks.named('jarpress') {
        rules.from('app.pro')
        ruleInputs.from('common.pro')
        trustRules = true
        rename = true
    }
";
const SHOP: &str = "class Shop { public static void main(String[] args) { System.out.print(Used.text()); } }";
const BINARY: &str = if cfg!(windows) { "jarpress.exe" } else { "jarpress" };

/// Two checkouts of one project, each with a jarpress of its own, and a build cache for both.
struct Team(Project);

impl Team {
    fn new() -> Self {
        let mut project = Project(TempDir::new().unwrap());
        gradle_plugin().write_folder(&project.path("plugin"));
        let dependency = hello().to_jar();
        for checkout in ["first", "second one"] {
            let texts = [
                ("settings.gradle", SETTINGS),
                ("build.gradle", BUILD),
                ("src/main/java/Shop.java", SHOP),
                ("app.pro", "-include common.pro"),
                ("common.pro", "-keep class Used"),
            ];
            project = texts.iter().fold(project, |it, (name, text)| it.with(&format!("{checkout}/{name}"), text));
            project = project.with(&format!("{checkout}/dependency.jar"), &dependency);
            fs::copy(env!("CARGO_BIN_EXE_jarpress"), project.path(checkout).join(BINARY)).unwrap();
        }
        Self(project)
    }

    fn gradle(&self, checkout: &str) -> Command {
        let mut command = Command::new(gradle());
        command.current_dir(self.0.path(checkout)).env("JAVA_HOME", Jdk::get(17).home());
        command.env("GRADLE_USER_HOME", cache_folder("gradle-home")).env("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        command.args(["--offline", "--console=plain", "-Dorg.gradle.daemon.idletimeout=120000"]);
        command.arg("-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command
    }

    /// What the build prints. One checkout names its binary, and the other has it on `PATH`.
    #[track_caller]
    fn build(&self, checkout: &str, succeeds: bool) -> String {
        let mut command = self.gradle(checkout);
        if checkout == "first" {
            command.env("JARPRESS", self.0.path(checkout).join(BINARY));
        } else {
            let path = env::var_os("PATH").unwrap_or_default();
            let folders = iter::once(self.0.path(checkout)).chain(env::split_paths(&path));
            command.env_remove("JARPRESS").env("PATH", env::join_paths(folders).unwrap());
        }
        let output =
            output_of(command.args(["--build-cache", "--configuration-cache", "--warning-mode=fail", "jarpress"]));
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace("\r\n", "\n");
        assert_eq!(output.status.success(), succeeds, "{log}");
        log
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        let _ = self.gradle("first").arg("--stop").output();
    }
}

#[test]
fn the_task_shrinks_and_is_cached_wherever_the_project_is() {
    let team = Team::new();
    let project = &team.0;
    assert_contains(&team.build("first", true), "> Task :jarpress\n");
    let path = project.path("first/build/libs/shop-min.jar");
    assert_eq!(Jdk::get(17).run_jar(&path), "hi");
    let classes: Vec<_> = jarpress_testkit::Files::read_jar(&path).classes().map(|(name, _)| name).collect();
    assert_eq!(classes, ["Shop", "Used"]);
    let outputs = |checkout| ["jar", "map"].map(|it| project.read(&format!("{checkout}/build/libs/shop-min.{it}")));
    let expected = outputs("first");

    fs::remove_dir_all(project.path("first/build")).unwrap();
    let log = team.build("first", true);
    assert_contains(&log, "Reusing configuration cache");
    assert_contains(&log, "> Task :jarpress FROM-CACHE");
    assert_contains(&team.build("second one", true), "> Task :jarpress FROM-CACHE");
    assert_eq!([outputs("first"), outputs("second one")], [expected.clone(), expected.clone()]);

    // Another binary does the work again, and in another folder comes to the same bytes.
    let binary = project.path("second one").join(BINARY);
    fs::OpenOptions::new().append(true).open(binary).unwrap().write_all(b"another").unwrap();
    assert_contains(&team.build("second one", true), "> Task :jarpress\n");
    assert_eq!(outputs("second one"), expected);

    fs::write(project.path("first/build.gradle"), BUILD.replace("rename = true", "")).unwrap();
    fs::write(project.path("first/common.pro"), "-include unknown.pro").unwrap();
    fs::write(project.path("first/unknown.pro"), "").unwrap();
    assert_contains(&team.build("first", false), "unknown.pro, which is no input of this task");
}
