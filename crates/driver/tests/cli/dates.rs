//! What carries over of the dates of entries.

use super::*;

#[test]
fn a_class_that_was_newer_than_its_source_still_is() {
    let source = r#"public class Main {
        static long date(String name) throws Exception {
            return ((java.net.JarURLConnection) Main.class.getResource(name).openConnection()).getJarEntry().getTime();
        }
        public static void main(String[] args) throws Exception {
            for (String name : new String[] {"fresh", "stale"}) System.out.print(date(name + "__init.class") > date(name + ".src"));
        }
    } class fresh__init {} class stale__init {}"#;
    let jdk = Jdk::get(17);
    let files = jdk.compile(&[("Main.java", source), ("fresh.src", "old"), ("stale.src", "new")]);
    let project = Project::new(&files).with("app.pro", "-keep class *__init");
    files.write_folder(&project.path("files"));
    let (now, hour) = (std::time::SystemTime::now(), std::time::Duration::from_secs(3600));
    for (name, date) in [("files/fresh.src", now - hour), ("files/stale.src", now + hour)] {
        fs::File::options().write(true).open(project.path(name)).unwrap().set_modified(date).unwrap();
    }
    let mut jar = jdk.tool("jar");
    jarpress_testkit::stdout_of(jar.current_dir(project.path("")).args(["cfe", "app.jar", "Main", "-C", "files", "."]));
    project.press("app.jar -o out.jar --rules app.pro --trust-rules");
    assert_eq!([jdk.run_jar(&project.path("app.jar")), project.run_output()], ["truefalse"; 2]);
    project.press("app.jar -o out.jar --rules app.pro --trust-rules --timestamp 1609459170");
    assert_eq!(project.run_output(), "truefalse");
}

#[test]
fn a_timestamp_dates_every_entry() {
    let project = Project::new(&hello().with("a.txt", "a"));
    project.press("app.jar -o out.jar --timestamp 1577934246");
    let mut jar = Jdk::get(17).tool("jar");
    let listing = jarpress_testkit::stdout_of(jar.arg("-J-Duser.timezone=UTC").arg("tvf").arg(project.path("out.jar")));
    assert!(
        listing.lines().count() > 2 && listing.lines().all(|it| it.contains("Jan 02 03:04:06 UTC 2020")),
        "{listing}"
    );
    assert_contains(&messages_of(&mut project.command("app.jar -o out.jar --timestamp 0"), 2), "the years 1980 to");
}
