//! `jarpress record` with a JNI library, and with signals.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use jarpress_testkit::stdout_of;

use super::*;

const NATIVE: &str = r#"
    package app;
    public class Main {
        static native int start(Peer peer);
        static native void fail();
        public static void main(String[] args) {
            System.load(new java.io.File("libpeer.so").getAbsolutePath());
            System.out.println(start(new Peer()) + " " + Registered.triple(2));
            try { fail(); } catch (RuntimeException thrown) { System.out.println(thrown.getMessage()); }
        }
    }
    class Base { int inherited = 1; int add(Made made) { return made.size + 10; } }
    class Peer extends Base { static int shared = 100; static int twice(int n) { return 2 * n; } void neverUsed() {} }
    class Made { int size; Made(int size) { this.size = size; } }
    class Registered { static native int triple(int n); }
    class Fault extends RuntimeException { Fault(String message) { super(message); } }
"#;

const LIBRARY: &str = r#"
    #include <jni.h>
    #define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
    static jint triple(JNIEnv *env, jclass type, jint n) { return 3 * n; }
    JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
        JNIEnv *env;
        (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
        JNINativeMethod method = {"triple", "(I)I", triple};
        JNI(RegisterNatives, JNI(FindClass, "app/Registered"), &method, 1);
        return JNI_VERSION_1_8;
    }
    JNIEXPORT jint Java_app_Main_start(JNIEnv *env, jclass main, jobject peer) {
        jclass type = JNI(GetObjectClass, peer), made = JNI(FindClass, "app/Made");
        if (JNI(GetFieldID, type, "absent", "I") || !JNI(ExceptionCheck)) return -1;
        JNI(ExceptionClear);
        jobject object = JNI(NewObject, made, JNI(GetMethodID, made, "<init>", "(I)V"), 1000);
        int sum = JNI(CallIntMethod, peer, JNI(GetMethodID, type, "add", "(Lapp/Made;)I"), object);
        if (JNI(ExceptionCheck)) return -1;
        sum += JNI(GetIntField, peer, JNI(GetFieldID, type, "inherited", "I"));
        sum += JNI(GetStaticIntField, type, JNI(GetStaticFieldID, type, "shared", "I"));
        return JNI(CallStaticIntMethod, type, JNI(GetStaticMethodID, type, "twice", "(I)I"), sum);
    }
    JNIEXPORT void Java_app_Main_fail(JNIEnv *env, jclass main) { JNI(ThrowNew, JNI(FindClass, "app/Fault"), "thrown"); }
"#;

#[test]
fn what_native_code_looks_up_is_recorded() {
    let files = Jdk::get(17).compile(&[("app/Main.java", NATIVE)]).with_main_class("app.Main");
    let project = Project::new(&files).with("peer.c", LIBRARY);
    let include = Jdk::get(17).home().join("include");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "peer.c", "-o", "libpeer.so"]).current_dir(&project.0);
    for folder in fs::read_dir(&include).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        cc.arg("-I").arg(folder);
    }
    stdout_of(cc.arg("-I").arg(include));

    let expected = "2222 6\nthrown\n";
    for jdk in [Jdk::get(17), Jdk::get(25)] {
        let _ = fs::remove_file(project.path("app.pro"));
        let mut command = project.command("record -o app.pro --");
        // The JVM's checker writes what it finds wrong with the recorder's calls to standard output.
        let options = ["-Xcheck:jni", "--enable-native-access=ALL-UNNAMED", "-jar", "app.jar"];
        let printed = stdout_of(command.arg(jdk.java().get_program()).args(options));
        // On JDK 17 it also warns of the JDK's own `getAllLoadedClasses`.
        let is_clean = printed.split("WARNING").skip(1).all(|warning| warning.contains("getAllLoadedClasses0"));
        assert!(is_clean && printed.ends_with(expected), "{printed}");
        let rules = String::from_utf8(project.read("app.pro")).unwrap();
        assert_contains(&rules, "-keepclassmembers class app.Base { int inherited; }");
        assert!(!rules.contains("neverUsed") && !rules.contains("absent") && !rules.contains("class java."), "{rules}");
        project.press("app.jar -o out.jar --rules app.pro --rename");
        assert_eq!(stdout_of(jdk.java().args(["-jar", "out.jar"]).current_dir(&project.0)), expected, "{rules}");
    }
}

#[test]
fn ctrl_c_keeps_what_was_recorded() {
    let source = "class Main { public static void main(String[] args) throws Exception {
        Class.forName(args[0]); System.out.println(); Thread.sleep(60_000); } } class Plugin {}";
    let jdk = Jdk::get(17);
    let project = Project::new(&jdk.compile(&[("Main.java", source)]).with_main_class("Main"));
    let mut command = project.command("record -o app.pro --");
    command.arg(jdk.java().get_program()).args(["-jar", "app.jar", "Plugin"]).process_group(0);
    let mut recorder = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    recorder.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    // A terminal signals the whole group.
    stdout_of(Command::new("sh").args(["-c", &format!("kill -s INT -- -{}", recorder.id())]));
    assert_eq!(recorder.wait().unwrap().code(), Some(130));
    assert_contains(&String::from_utf8(project.read("app.pro")).unwrap(), "-keep class Plugin\n");
}
