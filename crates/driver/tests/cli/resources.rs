//! `--platform` and `--prune-resources`.

use std::path::Path;

use jarpress_testkit::{Browser, maven_class_path, stdout_of};

use super::*;

fn sqlite() -> PathBuf {
    Path::new(&maven_class_path("org.xerial", "sqlite-jdbc", "3.54.1.0")).with_file_name("sqlite-jdbc-3.54.1.0.jar")
}

#[test]
fn sqlite_works_with_only_the_libraries_of_this_platform() {
    let source = r#"class Main { public static void main(String[] args) throws Exception {
        var rows = java.sql.DriverManager.getConnection("jdbc:sqlite::memory:").createStatement().executeQuery("select 6 * 7");
        System.out.print(rows.next() ? rows.getInt(1) : 0);
    } }"#;
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    messages_of(project.command(&format!("-o out.jar --platform {platform} app.jar")).arg(sqlite()), 0);
    assert_eq!(project.run_output(), "42");
    assert!(project.read("out.jar").len() * 100 <= fs::read(sqlite()).unwrap().len() * 15);
}

#[test]
fn libraries_are_told_by_their_content_and_not_by_their_paths() {
    let jar = Files::read_jar(&sqlite());
    let library = |folder: &str| {
        jar.iter().find(|(name, _)| name.contains(&format!("/{folder}/")) && !name.ends_with('/')).unwrap().1
    };
    let (arm, intel) = (library("Mac/aarch64"), library("Mac/x86_64"));
    let header = [0xcafe_babe, 2, 0x0100_000c, 0, 48, arm.len(), 0, 0x0100_0007, 3, 48 + arm.len(), intel.len(), 0];
    let universal = [&header.map(|word| (word as u32).to_be_bytes()).concat()[..], arm, intel].concat();
    let files = hello()
        .with("windows/glibc.dll", library("Linux/x86_64"))
        .with("musl", library("Linux-Musl/x86_64"))
        .with("linux/freebsd.so", library("FreeBSD/x86_64"))
        // These two have no OS ABI. One needs FreeBSD's `libc.so.7`; the other a `libc.so`, which Android has too.
        .with("arm/freebsd", library("FreeBSD/aarch64"))
        .with("arm/unknown", library("Linux-Musl/aarch64"))
        .with("universal", universal)
        .with("win64", library("Windows/x86_64"))
        .with("win32", library("Windows/x86"))
        .with("damaged.so", &library("Linux/x86")[..100]);
    let mut executable = library("Windows/x86").clone();
    let flags = usize::from(u16::from_le_bytes([executable[0x3c], executable[0x3d]])) + 23;
    executable[flags] &= !0x20;
    let project = Project::new(&files).with("tool.jar", Files::default().with("tool.exe", executable).to_jar());
    for (options, expected) in [
        ("linux-x86_64", &["musl", "windows/glibc.dll"][..]),
        ("linux-amd64-glibc", &["windows/glibc.dll"]),
        ("linux/arm64", &["arm/unknown"]),
        ("android-aarch64 --platform freebsd-x86_64", &["arm/unknown", "linux/freebsd.so"]),
        ("macos-x86_64,windows-x86_64", &["universal", "win64"]),
        ("windows-x86_64 tool.jar", &["tool.exe", "win32", "win64"]),
    ] {
        project.press(&format!("app.jar -o out.jar --trust-rules --platform {options}"));
        let mut output = project.output();
        assert!(output.remove("damaged.so").is_some());
        assert_eq!(resources_of(&output), expected, "{options}");
    }
    assert_contains(
        &messages_of(&mut project.command("app.jar -o out.jar --platform linux"), 2),
        "as in `linux-x86_64`",
    );
}

fn resources_of(files: &Files) -> Vec<&str> {
    names(files).into_iter().filter(|it| !it.ends_with(".class") && !it.starts_with("META-INF/")).collect()
}

/// A program that reads four of its resources, and then runs `more`.
fn reader(more: &str) -> Project {
    let source = format!(
        r#"package shop; class Main {{
            public static void main(String[] args) throws Exception {{
                System.out.print(read("near.txt") + read("/top.txt") + read("cards/" + args.length + ".card"));
                System.out.print(java.util.ResourceBundle.getBundle("shop.Texts", java.util.Locale.GERMAN).getString("key"));
                {more}
            }}
            static String read(String name) throws Exception {{ return new String(Main.class.getResourceAsStream(name).readAllBytes()); }}
            static String unused() throws Exception {{ return read("dead.txt"); }}
        }}"#
    );
    let files = Jdk::get(17).compile(&[
        ("shop/Main.java", &source),
        ("shop/near.txt", "a"),
        ("top.txt", "b"),
        ("shop/cards/0.card", "c"),
        ("shop/Texts_de.properties", "key=d"),
        ("shop/Other.properties", "key=e"),
        ("shop/dead.txt", &"f".repeat(9000)),
        ("shop/fonts/License.txt", "g"),
    ]);
    Project::new(&files.with_main_class("shop.Main"))
}

#[test]
fn resources_that_only_dead_code_reads_go() {
    let project = reader("");
    project.press("app.jar -o out.jar");
    assert!(project.output().contains_key("shop/dead.txt"));
    for options in ["", "--rename"] {
        assert_contains(
            &project.press(&format!("app.jar -o out.jar --prune-resources {options}")),
            "Unread resources removed: 2",
        );
        let kept =
            ["shop/Texts_de.properties", "shop/cards/0.card", "shop/fonts/License.txt", "shop/near.txt", "top.txt"];
        assert_eq!(resources_of(&project.output()), kept);
        assert_eq!(project.run_output(), "abcd");
    }
    let why = |name: &str| stdout_of(&mut project.command(&format!("why {name} app.jar --prune-resources")));
    assert_contains(&why("top.txt"), "since shop.Main#read(java.lang.String) may read it");
    assert_contains(&why("shop/dead.txt"), "is removed:\n  Removed shop/dead.txt since no live code can read it");
}

#[test]
fn nothing_goes_that_may_be_read_in_a_way_that_is_not_followed() {
    for (more, options, cause) in [
        ("read(args[0]);", "", "shop.Main#read(java.lang.String) asks for one by a name that is not known"),
        ("", "--trust-rules", "by a name that is not known"),
        (r#"Class.class.getMethod("getResourceAsStream", String.class).invoke(Main.class, args[0]);"#, "", "not known"),
        (
            r#"new java.net.URL(Main.class.getResource("near.txt"), args[0]).openStream();"#,
            "",
            "the URL of shop/near.txt",
        ),
        (r#"System.out.print(Main.class.getResource("").getPath());"#, "", "may get the URL of"),
        ("System.out.print(Main.class.getProtectionDomain());", "", "getProtectionDomain"),
        (r#"new java.util.zip.ZipFile(System.getProperty("java.class.path"));"#, "", "java.class.path"),
        (r#"new java.util.zip.ZipFile(System.getProperty("sun.java.command"));"#, "", "sun.java.command"),
    ] {
        let project = reader(more);
        assert_contains(&project.press(&format!("app.jar -o out.jar --prune-resources {options}")), cause);
        assert_eq!(resources_of(&project.output()).len(), 7, "{more}");
    }
    let project = reader(r#"java.util.logging.Logger.getLogger("shop", "shop.Other").info("key");"#);
    project.press("app.jar -o out.jar --prune-resources");
    assert!(project.output().contains_key("shop/Other.properties") && !project.output().contains_key("shop/dead.txt"));
}

#[test]
fn the_report_ranks_resources_beside_classes() {
    let project = reader("")
        .with("more.jar", Files::default().with("<b>.card", "").with("cards/<i>.card", [b'x'; 5000]).to_jar());
    project.press("app.jar more.jar -o out.jar --prune-resources --report report.html");
    let page = &mut Browser::open(&project.path("report.html"), 1400, 900);
    page.click("#to-largest", "");
    let ranking = page.text_of("#shipped", "shop.Main");
    let places = ["cards/<i>.card", "shop.Main\n", "shop/near.txt"].map(|name| ranking.find(name).unwrap());
    assert!(places.is_sorted() && !ranking.contains("dead.txt"), "{ranking}");
    assert_contains(&page.text_of("#dropped .row", "shop/dead.txt"), "9.00 kB");
    page.click("#shipped a", "shop.Main");
    page.text_of("#details h2", "Main");
    assert!(page.complaints().is_empty());
}
