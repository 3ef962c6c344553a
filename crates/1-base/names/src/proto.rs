//! Method descriptors.

use std::fmt;
use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::interner::{Interner, predefine, raw_handle};
use crate::{BadDescriptor, Type, mutf8};

/// A method's parameter and result types, without the receiver. It displays as its descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Proto(u32);
raw_handle!(Proto);

predefine! { Proto by Proto;
    VOID = "()V",
}

struct ProtoData {
    descriptor: Box<[u8]>,
    params: SmallVec<[Type; 4]>,
    result: Type,
}

static PROTOS: LazyLock<Interner<ProtoData>> = LazyLock::new(|| {
    let interner = Interner::new();
    for descriptor in PREDEFINED {
        intern(&interner, descriptor.as_bytes()).expect("predefined descriptors are valid");
    }
    interner
});

fn intern(interner: &Interner<ProtoData>, descriptor: &[u8]) -> Option<Proto> {
    let matches = |data: &ProtoData| *data.descriptor == *descriptor;
    if let Some(index) = interner.find(descriptor, matches) {
        return Some(Proto(index));
    }
    let data = parse(descriptor)?;
    Some(Proto(interner.intern(descriptor, matches, || data)))
}

fn parse(descriptor: &[u8]) -> Option<ProtoData> {
    let mut rest = descriptor.strip_prefix(b"(")?;
    let mut params = SmallVec::new();
    while !rest.starts_with(b")") {
        let (param, after) = Type::split_descriptor(rest).filter(|&(param, _)| param != Type::VOID)?;
        params.push(param);
        rest = after;
    }
    Some(ProtoData { descriptor: descriptor.into(), params, result: Type::from_descriptor(&rest[1..]).ok()? })
}

impl Proto {
    /// The descriptor with these parameters, none of which is `void`, and this result.
    pub fn new(params: &[Type], result: Type) -> Self {
        let mut descriptor = SmallVec::<[u8; 256]>::from_slice(b"(");
        for param in params {
            descriptor.extend_from_slice(param.descriptor());
        }
        descriptor.push(b')');
        descriptor.extend_from_slice(result.descriptor());
        let create = || ProtoData { descriptor: descriptor[..].into(), params: params.into(), result };
        Self(PROTOS.intern(&descriptor[..], |data| *data.descriptor == *descriptor, create))
    }

    /// Parses a descriptor such as `(ILjava/lang/String;)V`.
    pub fn from_descriptor(descriptor: &[u8]) -> Result<Self, BadDescriptor> {
        intern(&PROTOS, descriptor).ok_or_else(|| BadDescriptor::new(descriptor))
    }

    /// The descriptor, as a class file holds it.
    pub fn descriptor(self) -> &'static [u8] {
        &PROTOS.get(self.0).descriptor
    }

    /// The parameter types.
    pub fn params(self) -> &'static [Type] {
        &PROTOS.get(self.0).params
    }

    /// The result type, which may be `void`.
    pub fn result(self) -> Type {
        PROTOS.get(self.0).result
    }

    /// The parameter types, then the result type.
    pub fn types(self) -> impl Iterator<Item = Type> {
        self.params().iter().copied().chain([self.result()])
    }

    /// The slots that the arguments take, without a receiver.
    pub fn param_slots(self) -> usize {
        self.params().iter().map(|param| usize::from(param.slots())).sum()
    }

    /// This descriptor with `map` applied to each of its types.
    pub fn map_types(self, mut map: impl FnMut(Type) -> Type) -> Self {
        let params: SmallVec<[Type; 8]> = self.params().iter().map(|&param| map(param)).collect();
        let result = map(self.result());
        if *params == *self.params() && result == self.result() { self } else { Self::new(&params, result) }
    }
}

impl fmt::Display for Proto {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mutf8::decode_lossy(self.descriptor()))
    }
}

impl fmt::Debug for Proto {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parsing_and_building_agree() {
        let proto = Proto::new(&[Type::LONG, Type::OBJECT.array()], Type::BOOLEAN);
        assert_eq!(Proto::from_descriptor(b"(J[Ljava/lang/Object;)Z"), Ok(proto));
        assert_eq!(proto.param_slots(), 3);
        assert_eq!(Proto::new(&[], Type::VOID), Proto::VOID);
    }

    #[test]
    fn malformed_descriptors_are_errors() {
        for bad in ["", "(", "()", "(V)V", "I)V", "()VV"] {
            assert!(Proto::from_descriptor(bad.as_bytes()).is_err(), "{bad}");
        }
    }
}
