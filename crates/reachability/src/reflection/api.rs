//! The JDK's methods that find classes and members by name.

use jarpress_names::{MethodRef, Symbol, Type};
use jarpress_program::{ClassId, Item, Program};

/// What a reflective method looks for. A name is always its only string operand.
#[derive(Clone, Copy)]
pub(super) enum Api {
    Class,
    Bundle,
    /// Operands are counted from the receiver, if there is one.
    Members {
        class_operand: usize,
        members: Members,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Members {
    pub(super) kind: MemberKind,
    pub(super) is_by_name: bool,
    pub(super) is_inherited: bool,
    pub(super) is_public: bool,
    pub(super) is_parameterless: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberKind {
    Fields,
    Methods,
    Constructors,
    Classes,
}

impl Api {
    pub(super) fn of(method: MethodRef) -> Option<Self> {
        use MemberKind::{Constructors, Fields, Methods};
        let find = |class_operand, kind| Some(Self::Members { class_operand, members: Members::of(kind) });
        let (holder, name) = (method.holder.internal_name(), method.name.as_bytes());
        match name {
            // Compilers before Java 5 turned a class literal into a call of `class$`.
            b"loadClass" | b"class$"
                if method.proto.result() == Type::CLASS && method.proto.params().first() == Some(&Type::STRING) =>
            {
                Some(Self::Class)
            }
            _ if method.holder == Type::CLASS => Self::of_class_method(name),
            b"newUpdater" if holder.starts_with(b"java/util/concurrent/atomic/") => find(0, Fields),
            b"getBundle" if holder == b"java/util/ResourceBundle" => Some(Self::Bundle),
            b"objectFieldOffset" if method.proto.params() == [Type::CLASS, Type::STRING] => find(1, Fields),
            _ if holder != b"java/lang/invoke/MethodHandles$Lookup" => None,
            b"findClass" => Some(Self::Class),
            b"findVirtual" | b"findStatic" | b"findSpecial" | b"bind" => find(1, Methods),
            b"findConstructor" => find(1, Constructors),
            b"findGetter" | b"findSetter" | b"findVarHandle" => find(1, Fields),
            b"findStaticGetter" | b"findStaticSetter" | b"findStaticVarHandle" => find(1, Fields),
            _ => None,
        }
    }

    fn of_class_method(name: &[u8]) -> Option<Self> {
        let members = match name {
            b"forName" => return Some(Self::Class),
            b"newInstance" => Members { is_parameterless: true, ..Members::of(MemberKind::Constructors) },
            _ => {
                let wanted = name.strip_prefix(b"get")?;
                let declared = wanted.strip_prefix(b"Declared");
                let wanted = declared.unwrap_or(wanted);
                let usual = Members::of(match wanted {
                    b"Field" | b"Fields" => MemberKind::Fields,
                    b"Method" | b"Methods" => MemberKind::Methods,
                    b"Constructor" | b"Constructors" => MemberKind::Constructors,
                    b"Classes" => MemberKind::Classes,
                    _ => return None,
                });
                Members {
                    is_by_name: usual.is_by_name && !wanted.ends_with(b"s"),
                    is_inherited: usual.is_inherited && declared.is_none(),
                    is_public: declared.is_none(),
                    ..usual
                }
            }
        };
        Some(Self::Members { class_operand: 0, members })
    }
}

impl Members {
    fn of(kind: MemberKind) -> Self {
        let has_name = kind != MemberKind::Constructors;
        Self { kind, is_by_name: has_name, is_inherited: has_name, is_public: false, is_parameterless: false }
    }
}

impl MemberKind {
    pub(super) fn declared_by(self, program: &Program, class: ClassId) -> Vec<Item> {
        let data = &program[class];
        match self {
            Self::Fields => data.fields().map(Item::from).collect(),
            Self::Methods | Self::Constructors => {
                let methods = data.methods().filter(|&method| program[method].name() != Symbol::CLINIT);
                methods
                    .filter(|&it| program[it].is_constructor() == (self == Self::Constructors))
                    .map(Item::from)
                    .collect()
            }
            Self::Classes => {
                let rows = data.attributes.inner_classes.iter().filter(|row| row.outer == Some(data.ty()));
                rows.filter_map(|row| program.input_class(row.inner)).map(Item::from).collect()
            }
        }
    }
}
