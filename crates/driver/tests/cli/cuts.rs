//! What a program says when its rules are trusted, and miss a class that reflection makes.

use super::*;

/// Each class gets into the program in a way of its own. With an argument it is made; without, it is null.
const SOURCE: &str = r#"
    import java.lang.reflect.*;
    public class Main {
        static boolean makes;
        static Stored stored;
        public static InStatic inStatic;
        public InField inField;
        public InArray[] inArray;
        interface Service { Returned get(); }
        public static void handle(Passed passed) { System.out.println(passed.text()); }
        public static void ignore(Ignored ignored) { System.out.println("ignored"); }
        static Object make(Class<?> type) throws Exception {
            Class<?> unsafe = Class.forName(hide("sun.misc.Unsafe"));
            Field only = unsafe.getDeclaredField("theUnsafe");
            only.setAccessible(true);
            return makes ? unsafe.getMethod("allocateInstance", Class.class).invoke(only.get(null), type) : null;
        }
        static Class<?> find(String name) throws Exception { return Class.forName(hide(name)); }
        static String hide(String name) { return System.getProperty("absent", name); }
        static void call(String name, String type) throws Throwable {
            try { Main.class.getMethod(hide(name), find(type)).invoke(null, make(find(type))); }
            catch (InvocationTargetException e) { throw e.getCause(); }
        }
        void use(int way) throws Throwable {
            switch (way) {
                case 0 -> System.out.println(((Cast) make(find("Cast"))).text());
                case 1 -> { stored = (Stored) make(find("Stored")); System.out.println(stored.text()); }
                case 2 -> System.out.println(inStatic.text());
                case 3 -> System.out.println(inField.text());
                case 4 -> System.out.println(inArray[0].text());
                case 5 -> call("handle", "Passed");
                case 6 -> System.out.println(((Service) Proxy.newProxyInstance(Main.class.getClassLoader(),
                    new Class<?>[] {Service.class}, (self, method, arguments) -> make(method.getReturnType()))).get().text());
                default -> call("ignore", "Ignored");
            }
        }
        public static void main(String[] args) throws Exception {
            makes = args.length > 0;
            Main main = new Main();
            Object array = Array.newInstance(find("InArray"), 1);
            Array.set(array, 0, make(find("InArray")));
            Main.class.getField(hide("inArray")).set(main, array);
            Main.class.getField(hide("inStatic")).set(null, make(find("InStatic")));
            Main.class.getField(hide("inField")).set(main, make(find("InField")));
            for (int way = 0; way < 8; way++) {
                try { main.use(way); }
                catch (NullPointerException e) { System.out.println("null"); }
                catch (Throwable e) { System.out.println(e); }
            }
        }
    }
    class Cast { String text() { return "a"; } }
    class Stored { String text() { return "b"; } }
    class InStatic { String text() { return "c"; } }
    class InField { String text() { return "d"; } }
    class InArray { String text() { return "e"; } }
    class Passed { String text() { return "f"; } }
    class Returned { String text() { return "g"; } }
    class Ignored {}
"#;

#[test]
fn cut_code_names_the_class_that_nothing_makes_and_null_is_still_null() {
    let jdk = Jdk::get(17);
    let project = Project::new(&jdk.compile(&[("Main.java", SOURCE)]).with_main_class("Main"));
    let rules = "-keep class Main { public *; }\n-keep interface Main$Service { *; }\n-keepnames class *\n";
    let project = project.with("app.pro", rules).with("plain.pro", "-dontoptimize");
    let classes = ["Cast", "Stored", "InStatic", "InField", "InArray", "Passed", "Returned"];
    let error = |it| format!("java.lang.Error: jarpress cut this code, since nothing makes a {it}; add a keep rule\n");
    for options in ["", "--rename", "--rules plain.pro", "--passes="] {
        project.press(&format!("app.jar -o out.jar --rules app.pro --trust-rules {options}"));
        assert_eq!(project.run_output(), jdk.run_jar(&project.path("app.jar")), "{options}");
        let printed = jarpress_testkit::stdout_of(jdk.java().arg("-jar").arg(project.path("out.jar")).arg("make"));
        assert_eq!(printed, classes.map(error).concat() + "ignored\n", "{options}");
    }
}
