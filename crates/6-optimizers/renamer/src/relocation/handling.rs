//! What a method does with the strings that it is given.

use jarpress_names::{MethodRef, Type};
use jarpress_program::{MethodId, Program};

use crate::spellings;

/// How two strings are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Whole,
    /// The first is tested for starting with the second.
    Start,
    /// One is sought in the other in some other way.
    Part,
}

/// Where the JDK keeps settings under a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Registry {
    Loggers,
    Properties,
}

pub(super) enum Handling {
    /// It is the program's, so its code tells.
    Own(MethodId),
    /// It prints them, makes a message of them, or only measures them.
    Shows,
    /// It returns its first operand, or a piece of it.
    Returns,
    /// It returns a string that has them as parts.
    Joins,
    /// It compares the first two.
    Compares(Test),
    /// It stores them, and compares them with what is stored.
    Searches(Test),
    /// It reads or writes the system property or the logger that the first names.
    Configures { registry: Registry, writes: bool },
    /// It stores the last under a key, which it compares with what is stored.
    Puts,
    /// It may keep them, and return any that was kept.
    Stores,
    /// It may also open the resources at these paths, or at those that it reads from the objects that it is given.
    Opens { reads_objects: bool },
}

/// The methods that take a key.
const KEYED: [&str; 12] = [
    "add",
    "binarySearch",
    "compute",
    "computeIfAbsent",
    "contains",
    "containsKey",
    "get",
    "getOrDefault",
    "getProperty",
    "getString",
    "indexOf",
    "remove",
];

/// The JDK's methods that lead to a resource, other than the [look-ups](spellings::Lookup), which are forwarded.
const OPENING: [(&str, &[&str]); 11] = [
    ("java/lang/module/ModuleReader", &["find", "open", "read"]),
    ("java/net/URI", &["<init>", "create", "resolve"]),
    ("java/net/URL", &["<init>"]),
    ("java/nio/file/FileSystem", &["getPath"]),
    ("java/util/ResourceBundle$Control", &["newBundle"]),
    ("java/util/jar/JarFile", &["getEntry", "getJarEntry"]),
    ("java/util/logging/Level", &["<init>"]),
    ("java/util/logging/LogRecord", &["setResourceBundleName"]),
    ("java/util/logging/Logger", &["<init>", "getAnonymousLogger", "logrb"]),
    ("java/util/zip/ZipFile", &["getEntry"]),
    ("javax/swing/UIDefaults", &["addResourceBundle"]),
];

pub(super) fn is_builder(ty: Type) -> bool {
    ty.is_class() && matches!(ty.internal_name(), b"java/lang/StringBuilder" | b"java/lang/StringBuffer")
}

impl Handling {
    pub(super) fn of(program: &Program, called: MethodRef) -> Self {
        let name = &*called.name.text();
        if spellings::compares(called) {
            let has_offset = called.holder == Type::STRING && called.proto.params().len() > 1;
            let test = if has_offset { Test::Part } else { Test::Start };
            return Self::Compares(if name.starts_with("startsWith") { test } else { Test::Whole });
        }
        let Ok(method) = program.resolve_method(called) else { return Self::Stores };
        let (holder, result) = (program[program[method].holder()].ty(), called.proto.result());
        match holder.internal_name() {
            b"kotlin/jvm/internal/Intrinsics" if result == Type::VOID => Self::Shows,
            _ if !program.is_library(method) => Self::Own(method),
            _ if Self::is_foreign(program, method) => {
                let is_object = |ty: &Type| ty.is_reference() && *ty != Type::STRING;
                Self::Opens { reads_objects: called.proto.params().iter().any(is_object) }
            }
            b"java/lang/String" | b"java/lang/CharSequence" => of_string(name, result),
            b"kotlin/text/StringsKt__StringsKt" | b"kotlin/text/StringsKt__StringsJVMKt" => {
                of_string(name.trim_end_matches("$default"), result)
            }
            _ if is_builder(called.holder) => Self::Joins,
            b"java/io/PrintStream" => Self::Shows,
            _ if program.is_subtype(holder, Type::THROWABLE) == Some(true) => Self::Shows,
            b"java/lang/Object" | b"java/util/Objects" if matches!(name, "toString" | "requireNonNull") => {
                Self::Returns
            }
            b"java/lang/Object" => Self::Shows,
            b"java/lang/System" | b"java/lang/Boolean" | b"java/lang/Integer" | b"java/lang/Long"
                if matches!(name, "getProperty" | "setProperty" | "getBoolean" | "getInteger" | "getLong") =>
            {
                Self::Configures { registry: Registry::Properties, writes: name == "setProperty" }
            }
            b"java/util/regex/Pattern" => Self::Searches(Test::Part),
            b"java/util/logging/Logger" if name == "getLogger" => match called.proto.params() {
                [_name] => Self::Configures { registry: Registry::Loggers, writes: true },
                _name_and_bundle => Self::Opens { reads_objects: false },
            },
            class if OPENING.iter().any(|(it, names)| it.as_bytes() == class && names.contains(&name)) => {
                Self::Opens { reads_objects: false }
            }
            _ if matches!(name, "put" | "putIfAbsent") && called.proto.params().len() == 2 => Self::Puts,
            _ if KEYED.contains(&name) => Self::Searches(Test::Whole),
            _ => Self::Stores,
        }
    }

    /// Whether a method is of a library other than the JDK and Kotlin's standard library.
    pub(super) fn is_foreign(program: &Program, method: MethodId) -> bool {
        let holder = &program[program[method].holder()];
        holder.is_library() && !holder.is_in_jdk() && !holder.ty().internal_name().starts_with(b"kotlin/")
    }
}

fn of_string(method: &str, result: Type) -> Handling {
    match method {
        "compareTo" | "compareToIgnoreCase" | "equals" => Handling::Compares(Test::Whole),
        "contains" | "endsWith" | "indexOf" | "lastIndexOf" | "matches" | "regionMatches" => {
            Handling::Compares(Test::Part)
        }
        "concat" | "format" | "formatted" | "join" | "<init>" => Handling::Joins,
        _ if result == Type::STRING => Handling::Returns,
        _ if result.is_reference() => Handling::Stores,
        _ => Handling::Shows,
    }
}
