//! Whatever the input has written to an object stream, the output reads, and the other way round.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::Project;

const MODEL: &str = r#"package shop;
    import java.io.*;
    import java.util.*;
    public class Model {
        interface Part { int size(); }
        interface Marked extends Serializable { int mark(); }
        static class Tax { int rate() { return 2; } }
        static abstract class Entity implements Serializable { long id; Entity(long id) { this.id = id; } }
        protected static class Order extends Entity implements Part {
            int net = 5;
            Part[] parts = {new Wheel()};
            Order() { super(7); }
            public int size() { return net * new Tax().rate(); }
            void unused(Tax tax) {}
            public String toString() { return "order " + id + " " + size() + " " + parts[0].size(); }
        }
        static class Wheel implements Part, Serializable { public int size() { return 4; } }
        static class Mistaken implements Serializable {
            private final long serialVersionUID = 1L;
            static int unused = 3;
            Tax unusedToo() { return null; }
            public String toString() { return "mistaken"; }
        }
        static class Listed implements Serializable {
            private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField("count", int.class)};
            transient int count = 6;
            public String toString() { return "listed " + count; }
        }
        static class Resolved implements Serializable { protected Object readResolve() { return "resolved"; } }
        static class Hiding extends Resolved {
            protected Object readResolve() { return this; }
            public String toString() { return "hiding"; }
        }
        static class Host implements Serializable {
            private Host() {}
            static class Guest extends Host { public String toString() { return "guest"; } }
        }
        static class Described implements Serializable { void unused() {} }
        enum Size { SMALL, LARGE { public String toString() { return "large"; } } }
        record Pair(int left, Size right) implements Serializable { public String toString() { return left + " " + right; } }
        public static class Writer {
            public static void main(String[] args) throws Exception {
                Runnable task = (Runnable & Serializable) () -> System.out.print("ran ");
                try (var out = new ObjectOutputStream(new FileOutputStream("stored"))) {
                    out.writeObject(new Object[] {new Order(), new Mistaken(), new Listed(), new Resolved(), new Hiding(),
                        new Host.Guest(), new Pair(1, Size.LARGE), EnumSet.of(Size.SMALL), Described.class, Marked.class, task});
                }
            }
        }
        public static void main(String[] args) throws Exception {
            if (args.length > 0) { Writer.main(args); return; }
            try (var in = new ObjectInputStream(new FileInputStream("stored"))) {
                for (Object it : (Object[]) in.readObject()) {
                    if (it instanceof Runnable task) task.run();
                    else System.out.print((it instanceof Class ? it == Described.class || it == Marked.class : it) + ", ");
                }
            }
        }
    }"#;

fn compile(source: &str) -> Files {
    Jdk::get(17).compile(&[("shop/Model.java", source)])
}

impl Project {
    #[track_caller]
    fn java(&self, line: &str) -> String {
        stdout_of(Jdk::get(17).java().args(line.split(' ')).current_dir(self.path("")))
    }
}

#[test]
fn input_and_output_read_each_others_objects() {
    let project = Project::new(&compile(MODEL).with_main_class("shop.Model"));
    let expected = "order 7 10 4, mistaken, listed 6, resolved, hiding, guest, 1 large, [SMALL], true, true, ran ";
    for options in ["", "--rename"] {
        project.press(&format!("app.jar -o out.jar {options}"));
        for (writer, reader) in [("app", "app"), ("app", "out"), ("out", "app")] {
            project.java(&format!("-jar {writer}.jar write"));
            assert_eq!(project.java(&format!("-jar {reader}.jar")), expected, "{writer} to {reader} {options}");
        }
    }
}

#[test]
fn a_program_that_only_reads_keeps_the_constructors_that_the_jdk_looks_for() {
    let source = r#"package shop;
        import java.io.*;
        public class Model {
            static abstract class Entity implements Serializable { long id; Entity(long id) { this.id = id; } }
            static class Order extends Entity { Order() { super(7); } }
            static class Host implements Serializable { int size = 3; private Host() {} static class Guest extends Host {} }
            public static void main(String[] args) throws Exception {
                try (var in = new ObjectInputStream(new FileInputStream("stored"))) {
                    System.out.print(((Order) in.readObject()).id + " " + ((Host) (Host.Guest) in.readObject()).size);
                }
            }
            public static class Writer {
                public static void main(String[] args) throws Exception {
                    try (var out = new ObjectOutputStream(new FileOutputStream("stored"))) {
                        out.writeObject(new Order());
                        out.writeObject(new Host.Guest());
                    }
                }
            }
        }"#;
    let project = Project::new(&compile(source).with_main_class("shop.Model"));
    project.java("-cp app.jar shop.Model$Writer");
    for options in ["", "--rename"] {
        project.press(&format!("app.jar -o out.jar {options}"));
        assert_eq!(project.java("-jar out.jar"), "7 3");
    }
}
