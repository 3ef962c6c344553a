//! Loadable constants, method handles and dynamic call sites, free of any constant pool.
//!
//! A dynamic constant can only be made from constants that exist, so there are no cycles. There is sharing: a walk
//! over nested dynamic constants needs a visited set to stay linear.

use std::fmt;
use std::ops::Deref;
use std::sync::LazyLock;

use crate::interner::{Interner, raw_handle};
use crate::{FieldAccess, FieldRef, InvokeKind, MethodRef, Proto, Symbol, Type};

/// What `ldc` can load, and a bootstrap method can receive. Floats are held as bits, so that equality is identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    String(Symbol),
    Class(Type),
    MethodType(Proto),
    MethodHandle(Handle),
    Dynamic(DynamicConstant),
}

impl Constant {
    /// The type of the loaded value.
    pub fn ty(self) -> Type {
        match self {
            Self::Int(_) => Type::INT,
            Self::Long(_) => Type::LONG,
            Self::Float(_) => Type::FLOAT,
            Self::Double(_) => Type::DOUBLE,
            Self::String(_) => Type::STRING,
            Self::Class(_) => Type::CLASS,
            Self::MethodType(_) => Type::METHOD_TYPE,
            Self::MethodHandle(_) => Type::METHOD_HANDLE,
            Self::Dynamic(constant) => constant.ty,
        }
    }
}

/// What a method handle does when it is invoked.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum HandleData {
    /// Reads or writes a field.
    Field(FieldAccess, FieldRef),
    /// Calls a method.
    Invoke(InvokeKind, MethodRef),
    /// Allocates an object and calls this constructor.
    New(MethodRef),
}

/// What an `invokedynamic` instruction links.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct CallSiteData {
    /// The method that links the site.
    pub bootstrap: Handle,
    /// The bootstrap method's static arguments.
    pub args: Vec<Constant>,
    /// The name passed to the bootstrap method.
    pub name: Symbol,
    /// What the site pops and pushes.
    pub proto: Proto,
}

/// A constant that a bootstrap method computes on first use.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DynamicConstantData {
    /// The method that computes the value.
    pub bootstrap: Handle,
    /// The bootstrap method's static arguments.
    pub args: Vec<Constant>,
    /// The name passed to the bootstrap method.
    pub name: Symbol,
    /// The type of the value.
    pub ty: Type,
}

macro_rules! interned {
    ($handle:ident, $data:ident, $table:ident) => {
        #[doc = concat!("An interned [`", stringify!($data), "`].")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $handle(u32);
        raw_handle!($handle);

        static $table: LazyLock<Interner<$data>> = LazyLock::new(Interner::new);

        impl $handle {
            /// Interns `data`.
            pub fn new(data: $data) -> Self {
                Self($table.intern(&data, |entry| *entry == data, || data.to_owned()))
            }

            /// The interned data.
            pub fn data(self) -> &'static $data {
                $table.get(self.0)
            }
        }

        impl Deref for $handle {
            type Target = $data;

            fn deref(&self) -> &$data {
                self.data()
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.data().fmt(f)
            }
        }
    };
}

interned!(Handle, HandleData, HANDLES);
interned!(CallSite, CallSiteData, CALL_SITES);
interned!(DynamicConstant, DynamicConstantData, DYNAMIC_CONSTANTS);

impl HandleData {
    /// The method or constructor behind the handle.
    pub fn method(self) -> Option<MethodRef> {
        match self {
            Self::Field(..) => None,
            Self::Invoke(_, method) | Self::New(method) => Some(method),
        }
    }
}

impl CallSiteData {
    /// Whether the site makes a lambda or a method reference.
    pub fn is_lambda(&self) -> bool {
        self.is_linked_by(Type::LAMBDA_METAFACTORY)
    }

    /// Whether the site concatenates strings.
    pub fn is_string_concat(&self) -> bool {
        self.is_linked_by(Type::STRING_CONCAT_FACTORY)
    }

    fn is_linked_by(&self, factory: Type) -> bool {
        self.bootstrap.method().is_some_and(|method| method.holder == factory)
    }
}
