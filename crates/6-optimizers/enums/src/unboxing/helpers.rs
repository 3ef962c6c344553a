//! The static methods that take the place of `Enum`'s own. Both throw on 0, as those do on null.

use jarpress_analysis::Linker;
use jarpress_ir::{Builder, Function, Literal, Op, ValueType};
use jarpress_names::{BinaryOp, Condition, Kind, Proto, Signature, Symbol, Type};

use crate::constants::EnumConstant;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Helper {
    Ordinal,
    Name,
}

impl Helper {
    pub(super) const ALL: [Self; 2] = [Self::Ordinal, Self::Name];

    /// For a call on an enum that overrides nothing.
    pub(super) fn standing_for(linker: Linker<'_>, op: Op) -> Option<Self> {
        let method = linker.call(op).filter(|&(method, _)| linker.program.is_library(method))?.0;
        let method = linker.program[method].reference();
        match (method.name.as_bytes(), method.proto.params()) {
            (b"ordinal", []) => Some(Self::Ordinal),
            (b"name" | b"toString", []) => Some(Self::Name),
            _ => None,
        }
    }

    /// The names are ones that no source can spell.
    pub(super) fn signature(self) -> Signature {
        let (name, result) = match self {
            Self::Ordinal => ("unboxed-ordinal", Type::INT),
            Self::Name => ("unboxed-name", Type::STRING),
        };
        Signature { name: Symbol::new(name), proto: Proto::new(&[Type::INT], result) }
    }

    pub(super) fn body(self, constants: &[EnumConstant]) -> Function {
        let mut builder = Builder::new(&[ValueType::Int], ValueType::of(self.signature().proto.result()));
        let (unboxed, zero, one) = (builder.param(0), builder.int(0), builder.int(1));
        let on_null = match self {
            Self::Ordinal => {
                let (valid, on_null) = builder.branch(Condition::Ne, unboxed, zero);
                builder.switch_to(valid);
                let ordinal = builder.prim(Op::Binary(BinaryOp::Sub, Kind::Int), &[unboxed, one]);
                builder.return_(&[ordinal]);
                on_null
            }
            Self::Name => {
                let cases: Vec<_> = (1..).zip(constants).map(|(key, _)| (key, builder.join(&[]))).collect();
                let on_null = builder.join(&[]);
                builder.switch(unboxed, cases.clone(), on_null);
                for ((_, case), constant) in cases.into_iter().zip(constants) {
                    builder.switch_to(case);
                    let name = builder.literal(Literal::String(constant.name));
                    builder.return_(&[name]);
                }
                on_null
            }
        };
        builder.switch_to(on_null);
        let null = builder.literal(Literal::Null);
        builder.throw(null);
        builder.finish()
    }
}
