//! Methods that javac never writes: irreducible loops, subroutines, overlapping handlers, values that stay on the stack
//! across branches, slots that change their type, every form of `dup`, and `int`s too large for their declared type.
//!
//! A method is a number of blocks that jump to each other at random. Each block has its own shape of the operand stack,
//! and spends fuel. `Main` is compiled by javac, so what is inlined into it needs stack map frames.

use jarpress_testkit::Random;

const METHODS: usize = 3;
const DESCRIPTOR: &str = "(IIJLjava/lang/Object;)I";

const MAIN: &str = r#"import t.T;
public class Main {
    public static void main(String[] args) {
        Object[] objects = {null, "text", 7};
        for (int i = 0; i < 9; i++) {
            try { T.see(Odd.m1(i - 2, T.sum, 5L << i * 7, objects[i % 3])); } catch (RuntimeException e) { T.caught(e); }
            try { T.see(Odd.m2(1, i, -1L, "x")); } catch (RuntimeException e) { T.caught(e); }
            T.print();
        }
    }
}
"#;
const STUB: &str = "public class Odd {
    static native int m1(int a, int b, long c, Object d);
    static native int m2(int a, int b, long c, Object d);
}
";
/// The JVM truncates what is stored or returned as one of these.
const NARROW_TYPES: [char; 4] = ['Z', 'B', 'C', 'S'];

const INT_SLOTS: [usize; 3] = [0, 1, 5];
const LONG_SLOT: usize = 2;
const OBJECT_SLOT: usize = 4;
const FUEL_SLOT: usize = 6;
const ARRAY_SLOT: usize = 7;
/// The first of three scratch slots, which hold values of any type.
const SCRATCH_SLOT: usize = 8;
/// The slot for the return address of the first subroutine.
const RETURN_ADDRESS_SLOT: usize = 12;

/// With how many slots each copies, and how many it puts the copy under.
const DUPS: [(&str, usize, usize); 6] =
    [("dup", 1, 0), ("dup_x1", 1, 1), ("dup_x2", 1, 2), ("dup2", 2, 0), ("dup2_x1", 2, 1), ("dup2_x2", 2, 2)];
const CAUGHT: [&str; 5] = [
    "any",
    "java/lang/ArithmeticException",
    "java/lang/NullPointerException",
    "java/lang/RuntimeException",
    "java/lang/ClassCastException",
];

/// A type, as the prefix of its instructions: `i` as in `iload`.
type Kind = char;

fn width(kind: Kind) -> usize {
    if kind == 'l' { 2 } else { 1 }
}

pub(crate) fn generate(random: Random) -> Vec<(String, String)> {
    let mut writer =
        Writer { random, text: String::new(), stack: Vec::new(), method: 0, labels: 0, places: Vec::new() };
    for ty in NARROW_TYPES {
        writer.text += &format!("field f{ty} {ty}\nmethod to{ty} (I){ty}\n    iload 0\n    ireturn\n");
    }
    (0..METHODS).for_each(|method| writer.method(method));
    [("Odd.jasm", writer.text), ("Main.java", MAIN.into()), ("Odd.java", STUB.into())]
        .map(|(path, text)| (path.into(), text))
        .into()
}

struct Writer {
    random: Random,
    text: String,
    stack: Vec<Kind>,
    /// A method may call only those that were generated before it.
    method: usize,
    labels: usize,
    /// The labels at which the range of a handler may start or end.
    places: Vec<String>,
}

impl Writer {
    /// Instructions between semicolons.
    fn emit(&mut self, instructions: &str) {
        for line in instructions.split("; ") {
            self.text.extend([if line.ends_with(':') { "" } else { "    " }, line, "\n"]);
        }
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn shape(&mut self) -> Vec<Kind> {
        (0..self.random.below(4)).map(|_| *self.random.pick(&['i', 'i', 'l', 'a'])).collect()
    }

    fn method(&mut self, method: usize) {
        self.method = method;
        self.text += &format!("method m{method} {DESCRIPTOR}\n");
        self.emit(&format!(
            "ldc 3; istore {}; ldc 12; istore {FUEL_SLOT}; ldc 3; newarray int; astore {ARRAY_SLOT}",
            INT_SLOTS[2]
        ));
        let subroutines: Vec<Vec<Kind>> = (0..self.random.below(3)).map(|_| self.shape()).collect();
        let blocks: Vec<Vec<Kind>> = (0..=self.random.below(7)).map(|_| self.shape()).collect();
        let handlers = self.random.below(3);
        // HotSpot refuses a subroutine that is called both by the method and by another subroutine.
        let outermost = if self.random.one_in(2) { subroutines.len().saturating_sub(1) } else { 0 };

        self.stack.clear();
        self.jump(&blocks);
        for block in 0..blocks.len() + handlers {
            self.stack = blocks.get(block).cloned().unwrap_or_default();
            self.emit(&format!("b{block}:"));
            if block >= blocks.len() {
                self.emit("invokestatic t/T caught (Ljava/lang/Throwable;)V");
            }
            let go_on = self.label();
            self.emit(&format!("iinc {FUEL_SLOT} -1; iload {FUEL_SLOT}; ifge {go_on}; iload 0; ireturn; {go_on}:"));
            self.steps(&subroutines, outermost);
            self.jump(&blocks);
        }
        let places = std::mem::take(&mut self.places);
        for _ in 0..handlers * 2 {
            let [a, b] = [(); 2].map(|()| self.random.below(places.len()));
            let (target, class) = (blocks.len() + self.random.below(handlers), self.random.pick(&CAUGHT));
            if a != b {
                self.emit(&format!("catch {} {} b{target} {class}", places[a.min(b)], places[a.max(b)]));
            }
        }
        (0..subroutines.len()).for_each(|number| self.subroutine(&subroutines[..=number], outermost > 0));
    }

    /// The last of `shapes`. If it `nests` it may call the others. It leaves the stack in the shape in which it found it.
    fn subroutine(&mut self, shapes: &[Vec<Kind>], nests: bool) {
        let number = shapes.len() - 1;
        let slot = RETURN_ADDRESS_SLOT + number;
        self.stack.clone_from(&shapes[number]);
        self.emit(&format!("s{number}:; astore {slot}; s{number}_start:"));
        self.steps(&shapes[..number], if nests { 0 } else { number });
        self.reshape(&shapes[number]);
        if self.random.one_in(3) {
            let stay = self.label();
            self.emit(&format!("iload 1; ifne {stay}; iload 0; ireturn; {stay}:"));
        }
        self.emit(&format!("s{number}_end:; ret {slot}"));
        // HotSpot refuses a `ret` that a handler around a nested call leads to.
        if number == 0 && self.random.one_in(2) {
            self.emit(&format!("catch s{number}_start s{number}_end s{number}_catch any; s{number}_catch:; pop"));
            self.stack.clear();
            self.reshape(&shapes[number]);
            self.emit(&format!("goto s{number}_end"));
        }
        self.places.clear();
    }

    /// They may call the subroutines from `first_callable` on.
    fn steps(&mut self, subroutines: &[Vec<Kind>], first_callable: usize) {
        for _ in 0..=self.random.below(7) {
            let place = self.label();
            self.emit(&format!("{place}:; nop"));
            self.places.push(place);
            match self.random.below(subroutines.len() + 8) {
                number if (first_callable..subroutines.len()).contains(&number) => {
                    self.reshape(&subroutines[number]);
                    self.emit(&format!("jsr s{number}"));
                }
                _ => self.step(),
            }
        }
    }

    fn push(&mut self, kind: Kind) {
        let slot = *self.random.pick(&INT_SLOTS);
        let sources = match kind {
            'i' => [
                format!("iload {slot}"),
                format!("iload {slot}"),
                format!("ldc {}", self.random.pick(&[0, 1, 2, -1, 300, 70000])),
            ],
            'l' => [format!("lload {LONG_SLOT}"), "lconst_1".into(), format!("iload {slot}; i2l")],
            _ => [format!("aload {OBJECT_SLOT}"), "aconst_null".into(), "ldc \"s\"".into()],
        };
        let source = self.random.pick(&sources);
        self.emit(source);
        self.stack.push(kind);
    }

    /// Takes the top value away, mostly into a variable or the checksum.
    fn consume(&mut self) {
        let slot = *self.random.pick(&INT_SLOTS);
        let sinks = match self.stack.pop() {
            Some('i') => [format!("istore {slot}"), "i2l; invokestatic t/T see (J)V".into(), "pop".into()],
            Some('l') => [format!("lstore {LONG_SLOT}"), "invokestatic t/T see (J)V".into(), "pop2".into()],
            Some(_) => [
                format!("astore {OBJECT_SLOT}"),
                "instanceof java/lang/String; invokestatic t/T see (Z)V".into(),
                "pop".into(),
            ],
            None => return,
        };
        let sink = &sinks[self.random.below(5) / 2];
        self.emit(sink);
    }

    fn reshape(&mut self, shape: &[Kind]) {
        while !shape.starts_with(&self.stack) {
            self.consume();
        }
        shape[self.stack.len()..].iter().for_each(|&kind| self.push(kind));
    }

    /// Runs instructions that take `operands`, with those that are on the stack if they fit.
    fn apply(&mut self, operands: &[Kind], instructions: &str, result: Kind) {
        let present = (0..=operands.len()).rev().find(|&count| self.stack.ends_with(&operands[..count])).unwrap_or(0);
        operands[present..].iter().for_each(|&kind| self.push(kind));
        self.emit(instructions);
        self.stack.truncate(self.stack.len() - operands.len());
        self.stack.push(result);
    }

    fn step(&mut self) {
        let (narrow, kind) = (*self.random.pick(&NARROW_TYPES), *self.random.pick(&['i', 'i', 'l', 'a']));
        let operator = *self.random.pick(&["add", "sub", "mul", "div", "rem", "and", "xor"]);
        let (scratch, [first, second]) = (SCRATCH_SLOT + self.random.below(2), [self.label(), self.label()]);
        match self.random.below(18) {
            _ if self.stack.len() > 6 => self.consume(),
            0 | 1 => self.push(kind),
            2 => self.consume(),
            3..=5 => self.shuffle(),
            6 | 7 if kind != 'a' => self.apply(&[kind, kind], &format!("{kind}{operator}"), kind),
            8 => self.apply(&[kind], &format!("{kind}store {scratch}; iinc 0 1; {kind}load {scratch}"), kind),
            9 => self.apply(&['a'], "checkcast java/lang/String; invokevirtual java/lang/String length ()I", 'i'),
            10 => self.apply(&['i'], &format!("invokestatic Odd to{narrow} (I){narrow}"), 'i'),
            11 => {
                self.apply(&['i'], &format!("putstatic Odd f{narrow} {narrow}; getstatic Odd f{narrow} {narrow}"), 'i')
            }
            12 => {
                let (element, letter) =
                    *self.random.pick(&[("boolean", 'b'), ("byte", 'b'), ("char", 'c'), ("short", 's')]);
                let store = format!("ldc 1; newarray {element}; dup_x1; swap; ldc 0; swap; {letter}astore");
                self.apply(&['i'], &format!("{store}; ldc 0; {letter}aload"), 'i');
            }
            13 => self.apply(
                &['i', 'i'],
                &format!("aload {ARRAY_SLOT}; dup_x2; dup_x2; pop; iastore; ldc 1; iaload"),
                'i',
            ),
            14 if self.method > 0 => {
                let callee = self.random.below(self.method);
                self.apply(&['i', 'i', 'l', 'a'], &format!("invokestatic Odd m{callee} {DESCRIPTOR}"), 'i');
            }
            // One object, with a constructor call on each of two paths.
            15 => {
                let construct = "invokespecial java/lang/StringBuilder <init>";
                let paths = format!(
                    "ifeq {first}; {construct} ()V; goto {second}; {first}:; ldc \"new\"; {construct} (Ljava/lang/String;)V"
                );
                let length = "invokevirtual java/lang/StringBuilder length ()I";
                self.apply(
                    &['i'],
                    &format!("new java/lang/StringBuilder; dup_x1; swap; {paths}; {second}:; {length}"),
                    'i',
                );
            }
            16 => self.apply(&['l', 'l'], "lcmp", 'i'),
            _ => self.apply(&['i'], "invokestatic t/T pass (I)I", 'i'),
        }
    }

    /// Where the values that make up the top `slots` start; `None` if that would split a `long`.
    fn start_of(&self, slots: usize) -> Option<usize> {
        (0..=self.stack.len()).find(|&start| self.stack[start..].iter().copied().map(width).sum::<usize>() == slots)
    }

    fn shuffle(&mut self) {
        let (name, copied, skipped) = *self.random.pick(&DUPS);
        let Some((copy, place)) = self.start_of(copied).zip(self.start_of(copied + skipped)) else {
            return self.push('i');
        };
        if name == "dup_x1" && self.random.one_in(2) {
            self.stack.swap(place, copy);
            self.emit("swap");
        } else if name == "dup2" && self.random.one_in(3) {
            self.stack.truncate(copy);
            self.emit("pop2");
        } else {
            self.stack.splice(place..place, self.stack[copy..].to_vec());
            self.emit(name);
        }
    }

    fn jump(&mut self, blocks: &[Vec<Kind>]) {
        for _ in 0..self.random.below(3) {
            let (target, next) = (self.random.below(blocks.len()), self.label());
            self.reshape(&blocks[target]);
            let (operands, test): (&[Kind], _) = match self.random.below(6) {
                0 => (&['a'], format!("ifnull b{target}")),
                1 => (&['i', 'i'], format!("if_icmplt b{target}")),
                2 => (&['i'], format!("lookupswitch {next} 0 b{target} 2 b{target}; {next}:")),
                _ => (&['i'], format!("ldc 1; iand; ifeq b{target}")),
            };
            operands.iter().for_each(|&kind| self.push(kind));
            self.emit(&test);
            self.stack.clone_from(&blocks[target]);
        }
        let target = self.random.below(blocks.len());
        match self.random.below(10) {
            0 => self.apply(&['i'], "ireturn", 'i'),
            1 => self.emit("new java/lang/ArithmeticException; dup; invokespecial java/lang/ArithmeticException <init> ()V; athrow"),
            _ => {
                self.reshape(&blocks[target]);
                self.emit(&format!("goto b{target}"));
            }
        }
    }
}
