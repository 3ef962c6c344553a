//! What the program does at all, as told by the library methods that it calls.
//!
//! A serialization hook matters only to a program that serializes, and a constructor behind a class literal only to one
//! that instantiates by reflection. Keeping such things for every program would cost several percent.

use jarpress_names::{Constant, HandleData, MethodRef};

use crate::Reference;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
    pub(crate) struct Habits: u8 {
        /// Writes or reads serialized objects.
        const SERIALIZES = 1 << 0;
        const DESERIALIZES = 1 << 1;
        /// Instantiates classes by reflection.
        const INSTANTIATES = 1 << 2;
        const MAKES_PROXIES = 1 << 3;
        const READS_RECORDS = 1 << 4;
        const READS_PERMITTED_SUBCLASSES = 1 << 5;
        const READS_ENCLOSING_METHODS = 1 << 6;
        const READS_PACKAGES = 1 << 7;
    }
}

impl Habits {
    pub(crate) fn shown_by(reference: Reference) -> Self {
        let of_constant = |constant: &Constant| match constant {
            Constant::MethodHandle(handle) => match **handle {
                HandleData::Invoke(_, method) | HandleData::New(method) => Self::of_call(method),
                HandleData::Field(..) => Self::empty(),
            },
            _ => Self::empty(),
        };
        match reference {
            Reference::Invoke(_, method) => Self::of_call(method),
            Reference::CallSite(site) => site.args.iter().map(of_constant).collect(),
            Reference::Constant(constant) => of_constant(&constant),
            _ => Self::empty(),
        }
    }

    fn of_call(method: MethodRef) -> Self {
        let both_ways = Self::SERIALIZES | Self::DESERIALIZES;
        let Some(holder) = method.holder.internal_name().strip_prefix(b"java") else { return Self::empty() };
        match (holder, method.name.as_bytes()) {
            // The hooks themselves call the streams, so only making a stream counts.
            (b"/io/ObjectOutputStream", b"<init>")
            | (b"/io/ObjectStreamClass" | b"/lang/invoke/SerializedLambda", _) => Self::SERIALIZES,
            (b"/io/ObjectInputStream" | b"/awt/datatransfer/DataFlavor", b"<init>") => both_ways,
            (b"x/crypto/SealedObject" | b"/security/SignedObject", _) => both_ways,
            (b"/lang/Class" | b"/lang/reflect/Constructor", b"newInstance") => Self::INSTANTIATES,
            (b"/lang/invoke/MethodHandles$Lookup", b"findConstructor" | b"unreflectConstructor") => Self::INSTANTIATES,
            (b"/lang/reflect/Proxy", b"newProxyInstance" | b"getProxyClass") => Self::MAKES_PROXIES,
            (b"/lang/invoke/MethodHandleProxies" | b"/beans/EventHandler" | b"x/management/JMX", _) => {
                Self::MAKES_PROXIES
            }
            (b"x/script/Invocable", b"getInterface") => Self::MAKES_PROXIES,
            (b"/lang/Class", b"getRecordComponents") => Self::READS_RECORDS,
            (b"/lang/Class", b"getPermittedSubclasses") => Self::READS_PERMITTED_SUBCLASSES,
            (b"/lang/Class", b"getEnclosingMethod" | b"getEnclosingConstructor") => Self::READS_ENCLOSING_METHODS,
            (b"/lang/Class", b"getPackage") => Self::READS_PACKAGES,
            _ if holder.starts_with(b"/rmi/") || holder.starts_with(b"x/management/remote/") => {
                both_ways | Self::MAKES_PROXIES
            }
            _ => Self::empty(),
        }
    }
}
