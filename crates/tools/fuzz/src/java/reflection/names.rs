//! The ways to obtain the name of a class or a member.

use super::{Scribe, capitalized};

/// How often the parts of a name are built from parts again.
const MAX_DEPTH: usize = 2;

impl Scribe<'_> {
    /// A `String` with this text, made of what the program carries.
    pub(super) fn name(&mut self, text: &str) -> String {
        self.name_within(text, MAX_DEPTH)
    }

    /// A `String` with this text, of which the program has no trace. It stands for a user's input.
    pub(super) fn name_from_outside(&mut self, text: &str) -> String {
        let (decode, key) = (self.fresh("decode"), self.number());
        let body = format!(
            "char[] text = new char[codes.length];\n\
             for (int i = 0; i < text.length; i++) text[i] = (char) (codes[i] - {key} * i);\nreturn new String(text);\n"
        );
        self.member(format!("static String {decode}(int... codes) {{\n{body}}}"));
        let codes: Vec<String> =
            text.bytes().enumerate().map(|(at, it)| (usize::from(it) + key * at).to_string()).collect();
        self.carry("String", format!("{decode}({})", codes.join(", ")))
    }

    fn name_within(&mut self, text: &str, depth: usize) -> String {
        let expression = match self.random.below(8) {
            _ if depth == 0 => format!("\"{text}\""),
            0 | 1 => format!("\"{text}\""),
            2..=4 => self.joined(text, depth - 1),
            5 => self.edited(text, depth - 1),
            _ => self.stored(text),
        };
        self.carry("String", expression)
    }

    /// Mostly cuts a name where a programmer would: at a dot or at the start of a word.
    fn joined(&mut self, text: &str, depth: usize) -> String {
        let (bytes, anywhere) = (text.as_bytes(), self.random.one_in(8));
        let is_seam = |&at: &usize| anywhere || !bytes[at].is_ascii_lowercase() || bytes[at - 1] == b'.';
        let seams: Vec<usize> = (1..text.len()).filter(is_seam).collect();
        if seams.is_empty() {
            return format!("\"{text}\"");
        }
        let (head, tail) = text.split_at(*self.random.pick(&seams));
        let b = self.name_within(tail, depth);
        if self.random.one_in(4) {
            return match self.random.below(3) {
                0 => format!("String.format(\"{head}%s\", {b})"),
                1 => format!("\"{head}@\".replace(\"@\", {b})"),
                _ => format!("\"{head}\" + {b}"),
            };
        }
        let a = self.name_within(head, depth);
        match self.random.below(7) {
            0 => format!("{a}.concat({b})"),
            1 => format!("new StringBuilder({a}).append({b}).toString()"),
            2 => format!("String.join(\"\", {a}, {b})"),
            3 => {
                let builder = self.carry("StringBuilder", "new StringBuilder()");
                self.line(format!("for (String part : Arrays.asList({a}, {b})) {builder}.append(part);"));
                format!("{builder}.toString()")
            }
            4 => format!("new StringBuffer({b}).insert(0, {a}).toString()"),
            _ => format!("{a} + {b}"),
        }
    }

    fn edited(&mut self, text: &str, depth: usize) -> String {
        let lowered = text[..1].to_lowercase() + &text[1..];
        match self.random.below(6) {
            0 | 1 if lowered != text => {
                let word = self.name_within(&lowered, depth);
                self.capitalize(&word)
            }
            0 if text.contains('.') => {
                format!("{}.replace('/', '.')", self.name_within(&text.replace('.', "/"), depth))
            }
            1 if text == text.to_lowercase() => {
                format!("{}.toLowerCase(Locale.ROOT)", self.name_within(&capitalized(text), depth))
            }
            2 => format!("{}.substring(4)", self.name_within(&format!("use:{text}"), depth)),
            3 => {
                let whole = self.name_within(&format!("{text}#1"), depth);
                format!("{whole}.substring(0, {whole}.lastIndexOf('#'))")
            }
            4 => format!("{}.split(\",\", 2)[1].trim()", self.name_within(&format!("none,{text}"), depth)),
            _ => format!("T.fuel > 1000 ? \"none\" : {}", self.name_within(text, depth)),
        }
    }

    pub(super) fn capitalize(&mut self, word: &str) -> String {
        match self.random.one_in(2) {
            true => format!("Character.toUpperCase({word}.charAt(0)) + {word}.substring(1)"),
            false => format!("{word}.substring(0, 1).toUpperCase(Locale.ROOT) + {word}.substring(1)"),
        }
    }

    /// Stores a string outside the code, where no `ldc` loads it.
    fn stored(&mut self, text: &str) -> String {
        let (name, class, mark) = (self.fresh("s"), self.class.clone(), &self.family.mark);
        let path = format!("conf/{class}{name}");
        match self.random.below(5) {
            0 => {
                self.member(format!("@{mark}(text = \"{text}\") static class Note{name} {{ }}"));
                format!("Note{name}.class.getAnnotation({mark}.class).text()")
            }
            1 => {
                let members =
                    format!("ONLY(\"{text}\");\nfinal String text;\nKind{name}(String text) {{ this.text = text; }}\n");
                self.member(format!("enum Kind{name} {{\n{members}}}"));
                format!("Kind{name}.values()[0].text")
            }
            2 => {
                let properties = self.bind("Properties", "new Properties()");
                self.line(format!("{properties}.load({class}.class.getResourceAsStream(\"/{path}.properties\"));"));
                self.resources.push((format!("{path}.properties"), format!("other=1\nkey={text}\n")));
                format!("{properties}.getProperty(\"key\")")
            }
            3 => {
                self.resources.push((format!("{path}.xml"), format!("<item use=\"{text}\"/>\n")));
                let stream = format!("{}.getResourceAsStream(\"{path}.xml\")", self.loader());
                format!("{}.split(\"\\\"\")[1]", first_line(&stream))
            }
            _ => {
                self.resources.push((format!("{}/{class}{name}.txt", self.family.package), format!("{text}\n")));
                first_line(&format!("{class}.class.getResourceAsStream(\"{class}{name}.txt\")"))
            }
        }
    }
}

fn first_line(stream: &str) -> String {
    format!("new java.io.BufferedReader(new java.io.InputStreamReader({stream}, \"UTF-8\")).readLine()")
}
