//! A small assembler, for bytecode that javac never writes. `docs/contributing/testing.md` describes its language.

use std::collections::BTreeMap;

/// The last version that allows subroutines and needs no stack map frames.
const VERSION: u16 = 49;
const PUBLIC: u16 = 0x01;
const STATIC: u16 = 0x08;
const FINAL: u16 = 0x10;
const SUPER: u16 = 0x20;
/// The size of every method's operand stack, and the number of its local slots.
const FRAME_SIZE: u16 = 32;

/// Runs of instructions, each with the opcode of its first.
const OPCODES: [(u8, &str); 7] = [
    (0, "nop aconst_null"),
    (9, "lconst_0 lconst_1"),
    (19, "ldc ldc2 iload lload fload dload aload"),
    (46, "iaload laload faload daload aaload baload caload saload istore lstore fstore dstore astore"),
    (
        79,
        "iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 \
          dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem \
          drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f \
          l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq \
          if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret",
    ),
    (
        171,
        "lookupswitch ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield \
           invokevirtual invokespecial invokestatic",
    ),
    (
        187,
        "new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide multianewarray \
           ifnull ifnonnull goto_w jsr_w",
    ),
];
/// The element types of `newarray`, whose codes start at 4.
const ARRAY_TYPES: [&str; 8] = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];

/// The entry name and the bytes of the class in a file such as `a/B.jasm`. Its members are public and static.
pub fn assemble(path: &str, text: &str) -> Result<(String, Vec<u8>), String> {
    let name = path.strip_suffix(".jasm").ok_or_else(|| format!("{path} is not assembly"))?;
    let (mut pool, mut fields, mut methods) = (Pool::default(), Vec::new(), Vec::<Method<'_>>::new());
    for line in text.lines() {
        match line.split_whitespace().collect::<Vec<&str>>()[..] {
            [] | ["#", ..] => {}
            ["field", name, ty] => fields.push(shorts(&[PUBLIC | STATIC, pool.text(name), pool.text(ty), 0])),
            ["field", "final", name, ty] => {
                fields.push(shorts(&[PUBLIC | STATIC | FINAL, pool.text(name), pool.text(ty), 0]))
            }
            ["method", name, descriptor] => methods.push(Method { name, descriptor, ..Method::default() }),
            ref words => {
                let method = methods.last_mut().ok_or_else(|| format!("`{line}` is in no method"))?;
                method.add(&mut pool, words).ok_or_else(|| format!("cannot assemble `{line}`"))?;
            }
        }
    }
    let mut body = shorts(&[PUBLIC | SUPER, pool.class(name), pool.class("java/lang/Object"), 0, fields.len() as u16]);
    body.extend([fields.concat(), shorts(&[methods.len() as u16])].concat());
    for method in methods {
        let name = method.name;
        body.extend(method.finish(&mut pool).ok_or_else(|| format!("a label in {name} is missing or out of reach"))?);
    }
    let header = shorts(&[0xcafe, 0xbabe, 0, VERSION, pool.0.len() as u16 + 1]);
    Ok((format!("{name}.class"), [header, pool.0.concat(), body, shorts(&[0])].concat()))
}

fn shorts(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

#[derive(Default)]
struct Pool(Vec<Vec<u8>>);

impl Pool {
    fn add(&mut self, tag: u8, content: &[u8]) -> u16 {
        let entry = [&[tag], content].concat();
        let known = self.0.iter().position(|other| *other == entry);
        known.map_or_else(
            || {
                self.0.push(entry);
                self.0.len()
            },
            |index| index + 1,
        ) as u16
    }

    fn text(&mut self, text: &str) -> u16 {
        self.add(1, &[&shorts(&[text.len() as u16]), text.as_bytes()].concat())
    }

    fn of_texts(&mut self, tag: u8, texts: &[&str]) -> u16 {
        let indices: Vec<u16> = texts.iter().map(|text| self.text(text)).collect();
        self.add(tag, &shorts(&indices))
    }

    fn class(&mut self, name: &str) -> u16 {
        self.of_texts(7, &[name])
    }

    fn member(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let parts = shorts(&[self.class(class), self.of_texts(12, &[name, descriptor])]);
        self.add(if descriptor.starts_with('(') { 10 } else { 9 }, &parts)
    }

    fn constant(&mut self, word: &str) -> Option<u16> {
        Some(match word.strip_prefix('"') {
            Some(text) => self.of_texts(8, &[text.strip_suffix('"')?]),
            None => self.add(3, &word.parse::<i32>().ok()?.to_be_bytes()),
        })
    }
}

#[derive(Default)]
struct Method<'a> {
    name: &'a str,
    descriptor: &'a str,
    code: Vec<u8>,
    labels: BTreeMap<&'a str, usize>,
    /// The label, where its instruction starts, where the offset goes, and how many bytes that takes.
    jumps: Vec<(&'a str, usize, usize, usize)>,
    /// The start, the end and the target, and the class.
    handlers: Vec<([&'a str; 3], u16)>,
}

impl<'a> Method<'a> {
    fn add(&mut self, pool: &mut Pool, words: &[&'a str]) -> Option<()> {
        match *words {
            [label] if label.ends_with(':') => _ = self.labels.insert(label.trim_end_matches(':'), self.code.len()),
            ["catch", start, end, target, class] => {
                self.handlers.push(([start, end, target], if class == "any" { 0 } else { pool.class(class) }));
            }
            ["repeat", count, ref instruction @ ..] => {
                (0..count.parse::<u16>().ok()?).try_for_each(|_| self.add(pool, instruction))?
            }
            [mnemonic, ref operands @ ..] => self.instruction(pool, mnemonic, operands)?,
            [] => return None,
        }
        Some(())
    }

    fn instruction(&mut self, pool: &mut Pool, mnemonic: &str, operands: &[&'a str]) -> Option<()> {
        let find =
            |&(first, names): &(u8, &str)| Some(first + names.split(' ').position(|name| name == mnemonic)? as u8);
        let start = self.code.len();
        self.code.push(OPCODES.iter().find_map(find)?);
        match (mnemonic, operands) {
            (_, []) => {}
            ("ldc", [constant]) => self.code.extend(pool.constant(constant)?.to_be_bytes()),
            ("newarray", [ty]) => self.code.push(4 + ARRAY_TYPES.iter().position(|name| name == ty)? as u8),
            ("new" | "anewarray" | "checkcast" | "instanceof", [class]) => {
                self.code.extend(pool.class(class).to_be_bytes())
            }
            ("iinc", [slot, by]) => self.code.extend([slot.parse().ok()?, by.parse::<i8>().ok()?.cast_unsigned()]),
            ("lookupswitch", [default, cases @ ..]) => {
                self.code.resize(self.code.len().next_multiple_of(4), 0);
                self.offset(default, start, 4);
                self.code.extend((cases.len() as u32 / 2).to_be_bytes());
                for case in cases.chunks(2) {
                    self.code.extend(case[0].parse::<i32>().ok()?.to_be_bytes());
                    self.offset(case.get(1)?, start, 4);
                }
            }
            (_, [class, name, descriptor]) => self.code.extend(pool.member(class, name, descriptor).to_be_bytes()),
            (_, [operand]) => match operand.parse() {
                Ok(slot) => self.code.push(slot),
                Err(_) => self.offset(operand, start, if mnemonic.ends_with("_w") { 4 } else { 2 }),
            },
            _ => return None,
        }
        Some(())
    }

    fn offset(&mut self, label: &'a str, start: usize, size: usize) {
        self.jumps.push((label, start, self.code.len(), size));
        self.code.resize(self.code.len() + size, 0);
    }

    fn finish(mut self, pool: &mut Pool) -> Option<Vec<u8>> {
        for (label, start, at, size) in self.jumps {
            let offset = Some(*self.labels.get(label)? as i32 - start as i32)
                .filter(|&it| size == 4 || i16::try_from(it).is_ok())?;
            self.code[at..at + size].copy_from_slice(&offset.to_be_bytes()[4 - size..]);
        }
        let mut tables = vec![self.handlers.len() as u16];
        for (labels, class) in self.handlers {
            let [start, end, target] = labels.map(|label| self.labels.get(label).map(|&offset| offset as u16));
            tables.extend([start?, end?, target?, class]);
        }
        tables.push(0);
        let with_length = |bytes: Vec<u8>| [(bytes.len() as u32).to_be_bytes().to_vec(), bytes].concat();
        let attribute = [shorts(&[FRAME_SIZE; 2]), with_length(self.code), shorts(&tables)].concat();
        let header = shorts(&[PUBLIC | STATIC, pool.text(self.name), pool.text(self.descriptor), 1, pool.text("Code")]);
        Some([header, with_length(attribute)].concat())
    }
}
