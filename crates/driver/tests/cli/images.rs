//! The modules that a program needs, and `jarpress image`.

use super::*;

/// Each line needs a module that no class file names.
const WORLDLY: &str = r#"
    import java.nio.charset.Charset;
    import java.security.KeyStore;
    import java.text.NumberFormat;
    import java.util.*;
    import javax.net.ssl.*;
    class Main {
        @java.beans.ConstructorProperties("name") Main(String name) {}
        public static void main(String[] args) throws Exception {
            System.out.println(Arrays.toString(args) + " " + Arrays.toString("\u0416".getBytes(Charset.forName("IBM1025"))));
            System.out.println(NumberFormat.getInstance(Locale.GERMANY).format(1234567.5));
            System.out.println(Main.class.getDeclaredConstructor(String.class).getAnnotations()[0].annotationType());
            var store = KeyStore.getInstance(new java.io.File("keys.p12"), "secret".toCharArray());
            var keys = KeyManagerFactory.getInstance("PKIX");
            keys.init(store, "secret".toCharArray());
            var trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            var loopback = java.net.InetAddress.getLoopbackAddress();
            var server = context.getServerSocketFactory().createServerSocket(0, 1, loopback);
            new Thread(() -> {
                try (var socket = server.accept()) { socket.getOutputStream().write(7); }
                catch (Exception failure) { throw new RuntimeException(failure); }
            }).start();
            var client = (SSLSocket) context.getSocketFactory().createSocket(loopback, server.getLocalPort());
            System.out.println(client.getInputStream().read() + " " + client.getSession().getProtocol());
        }
    }
"#;

fn running(body: &str) -> Project {
    let source = format!("class Main {{ public static void main(String[] args) throws Exception {{ {body} }} }}");
    Project::new(&Jdk::get(17).compile(&[("Main.java", &source)]).with_main_class("Main"))
}

fn modules_of(project: &Project) -> String {
    let messages = project.press("app.jar -o out.jar");
    messages.lines().find_map(|line| line.strip_prefix("JDK modules: ")).unwrap().to_owned()
}

#[test]
fn the_summary_names_the_modules_of_live_code_and_why_says_what_needs_each() {
    let source = r#"class Main {
        public static void main(String[] args) { System.out.print(java.sql.Types.class); }
        static Object unused() { return new javax.swing.JButton(); }
    }"#;
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    assert_eq!(modules_of(&project), "java.base,java.logging,java.sql");
    let why = |module: &str| jarpress_testkit::stdout_of(&mut project.command(&format!("why {module} app.jar")));
    assert_eq!(why("java.sql"), "java.sql is needed:\n  Main refers to java.sql.Types\n");
    assert_contains(&why("java.xml"), "java.sql requires it, and Main refers to java.sql.Types");
    assert_contains(&why("java.desktop"), "java.desktop is not needed");
}

#[test]
fn modules_that_no_reference_names_are_found() {
    let plain = modules_of(&Project::new(&hello()));
    for (body, module) in [
        (r#"Class.forName("javax.script.ScriptEngine");"#, "java.scripting"),
        (r#"Class.forName("java.net.http." + args[0]);"#, "java.net.http"),
        (r#"System.out.printf("%,d", args.length);"#, "jdk.localedata"),
        (r#"String.class.getMethod("getBytes", String.class).invoke("", args[0]);"#, "jdk.charsets"),
        ("java.nio.file.FileSystems.newFileSystem(java.nio.file.Path.of(args[0]));", "jdk.zipfs"),
        ("System.out.print(java.security.Security.getProviders().length);", "java.xml.crypto"),
        ("new javax.naming.InitialContext().lookup(args[0]);", "jdk.naming.dns"),
        ("javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, args);", "jdk.compiler"),
        (r#"ModuleLayer.boot().findModule("jdk.httpserver").get();"#, "jdk.httpserver"),
        ("com.sun.tools.javac.Main.compile(args);", "jdk.zipfs"),
        ("org.ietf.jgss.GSSManager.getInstance().createCredential(0);", "jdk.security.auth"),
        ("System.out.print(new java.sql.Timestamp(0).toLocaleString());", "jdk.localedata"),
    ] {
        assert!(!plain.contains(module), "{plain}");
        assert_contains(&modules_of(&running(body)), module);
    }
    let configured = Project::new(&hello().with("app.xml", "<bean class='java.util.prefs.Preferences'/>"));
    assert_contains(&modules_of(&configured), "java.prefs");
    let plugin = Jdk::get(17).compile(&[("Plugin.java", "class Plugin { java.net.http.HttpClient client; }")]);
    let host = Project::new(&hello().with("plugins/a.jar", plugin.to_jar()));
    let why = jarpress_testkit::stdout_of(&mut host.command("why java.net.http app.jar"));
    assert_contains(&why, "plugins/a.jar!/Plugin.class refers to java.net.http.HttpClient");
}

#[cfg(unix)]
fn check_image_on(version: u32) {
    use jarpress_testkit::stdout_of;

    let jdk = Jdk::get(version);
    let files = Jdk::get(17).compile(&[("Main.java", WORLDLY)]).with_main_class("Main");
    let project = Project::new(&files).with("it's$a.jar", files.to_jar());
    let key = "-genkeypair -keyalg EC -dname CN=localhost -keystore keys.p12 -storepass secret";
    stdout_of(Jdk::get(17).tool("keytool").args(key.split(' ')).current_dir(&project.0));
    let mut image = project.command("image -o out --timings --lib");
    let messages = messages_of(image.arg(jdk.home()).arg("it's$a.jar"), 0);
    assert!(!messages.contains("warning"), "{messages}");
    assert_contains(&messages, "link runtime");

    let start = |launcher: &str, options: &str| {
        let mut command = Command::new(project.path(launcher));
        command.env_clear().env("PATH", "/nonexistent").env("JAVA_OPTS", options);
        stdout_of(command.args(["a b", "*"]).current_dir(&project.0))
    };
    let expected = "[a b, *] [-20]\n1.234.567,5\ninterface java.beans.ConstructorProperties\n7 TLSv1.3\n";
    assert_eq!(start("out/bin/it's$a", ""), expected);
    assert_contains(&start("out/bin/it's$a", "-Xlog:class+load"), " Main source: shared objects file");
    // One annotation does not bring in the rest of `java.desktop`.
    assert!(!project.path("out/runtime/lib/libawt.so").exists());

    // A copy has another place and new dates, and falls back on the runtime's own archive.
    stdout_of(Command::new("cp").args(["-R", "out", "a copy"]).current_dir(&project.0));
    fs::remove_dir_all(project.path("out")).unwrap();
    assert_eq!(start("a copy/bin/it's$a", ""), expected);
    assert_contains(&start("a copy/bin/it's$a", "-Xlog:class+load"), "java.lang.Object source: shared objects file");
}

#[test]
#[cfg(unix)]
fn an_image_has_tls_charsets_and_locales_with_no_other_java() {
    check_image_on(17);
}

#[test]
#[cfg(unix)]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn so_has_one_of_jdk_25() {
    check_image_on(25);
}

#[test]
#[cfg(unix)]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_options_reach_the_image_and_a_new_one_replaces_only_the_old_one() {
    let project = running(
        r#"if (args.length > 0) new java.io.File(args[0]).createNewFile();
           System.out.printf(java.util.Locale.GERMAN, "%.1f ", 0.5);
           System.out.printf(java.util.Locale.FRENCH, "%.1f", 0.5);"#,
    );
    let start = |launcher: &str| jarpress_testkit::stdout_of(&mut Command::new(project.path(launcher)));
    project.press("image app.jar -o out --train=trained");
    assert!(project.path("trained").exists() && project.path("out/lib/app.jsa").exists());
    std::os::unix::fs::symlink("out/bin/app", project.path("link")).unwrap();
    assert_eq!(start("link"), "0,5 0,5");
    assert_contains(&messages_of(&mut project.command("image app.jar -o out --train=absent/file"), 1), "IOException");
    assert_eq!(start("link"), "0,5 0,5");

    let project = project.with("out/lib/mine.txt", "data");
    project.press("image app.jar -o out --name other --locales de --no-archive --add-modules jdk.sctp");
    assert_eq!(jarpress_testkit::stdout_of(&mut Command::new(project.path("out/bin/other"))), "0,5 0.5");
    assert_eq!(names(&Files::read_folder(&project.path("out/lib"))), ["mine.txt", "other.jar"]);
    assert_contains(&String::from_utf8(project.read("out/runtime/release")).unwrap(), "jdk.sctp");
}

#[test]
#[cfg(unix)]
fn what_cannot_become_an_image_is_refused_and_leaves_nothing() {
    let manifest = |lines: &str| hello().with("META-INF/MANIFEST.MF", lines).to_jar();
    let project = Project::new(&hello())
        .with("notes/mine.txt", "data")
        .with("library.jar", manifest("Manifest-Version: 1.0\n"))
        .with("thin.jar", manifest("Main-Class: Main\nClass-Path: library.jar\n"))
        .with("all.pro", "-keep class Main")
        .with("jre/release", "JAVA_VERSION=\"17.0.1\"")
        .with("jre/lib/modules", "");
    let refusal = |line: &str| {
        let messages = messages_of(&mut project.command(line), 1);
        assert!(!project.path("out").exists());
        messages
    };
    let messages = refusal("image app.jar -o out --lib jre");
    assert_contains(&messages, "it has no jlink");
    assert_contains(&messages, "`openjdk-17-jdk-headless`");
    fs::create_dir(project.path("jre/bin")).unwrap();
    std::os::unix::fs::symlink(Jdk::get(17).home().join("bin/jlink"), project.path("jre/bin/jlink")).unwrap();
    assert_contains(&refusal("image app.jar -o out --lib jre"), "it has no `jmods` folder");

    assert_contains(&refusal("image app.jar -o notes"), "neither an empty folder nor an earlier image");
    assert_contains(&refusal("image app.jar -o ."), "that would change app.jar");
    assert_contains(&refusal("image library.jar -o out --rules all.pro"), "needs a main class");
    assert_contains(&refusal("image thin.jar -o out"), "library.jar, which the image would lack");
    assert_contains(&refusal("image app.jar -o out --add-modules java.sq"), "no module `java.sq`");
    assert_contains(&refusal("image app.jar -o out --name ../up"), "cannot be the name of a launcher");
    assert_eq!(names(&Files::read_folder(&project.path("notes"))), ["mine.txt"]);
}
