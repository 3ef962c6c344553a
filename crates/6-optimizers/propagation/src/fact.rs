//! The lattice: what is known of one value.

use jarpress_classfile::Flags;
use jarpress_ir::{Literal, Op, ValueType, fold_condition};
use jarpress_names::{ArrayKind, Condition, Conversion, MethodRef, Type};
use jarpress_program::{AssumedValue, Program};
use jarpress_reachability::Reachability;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub(crate) enum Fact {
    /// No value ever gets here.
    Never,
    Literal(Literal),
    /// An `int` between two different bounds, both included. There is no arithmetic on ranges, so the lattice is
    /// finite.
    Range(i32, i32),
    Object(Object),
    #[default]
    Unknown,
}

/// Null, or a true instance of a type. Unlike the verifier's types, this holds for interfaces too.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Object {
    pub(crate) ty: Type,
    /// Whether it is of no subtype.
    pub(crate) is_exact: bool,
    pub(crate) is_nullable: bool,
}

impl Fact {
    pub(crate) const NULL: Self = Self::Literal(Literal::Null);
    pub(crate) const BOOLEAN: Self = Self::Range(0, 1);

    pub(crate) fn int(value: i32) -> Self {
        Self::Literal(Literal::Int(value))
    }

    pub(crate) fn range(low: i64, high: i64) -> Self {
        match (i32::try_from(low.max(i32::MIN.into())), i32::try_from(high.min(i32::MAX.into()))) {
            (Ok(i32::MIN), Ok(i32::MAX)) => Self::Unknown,
            (Ok(low), Ok(high)) if low == high => Self::int(low),
            (Ok(low), Ok(high)) if low < high => Self::Range(low, high),
            _ => Self::Never,
        }
    }

    pub(crate) fn exactly(ty: Type) -> Self {
        Self::Object(Object { ty, is_exact: true, is_nullable: false })
    }

    /// Any true value of a type.
    pub(crate) fn of_type(ty: Type) -> Self {
        match ty {
            Type::BOOLEAN => Self::BOOLEAN,
            Type::BYTE => Self::Range(i8::MIN.into(), i8::MAX.into()),
            Type::CHAR => Self::Range(0, u16::MAX.into()),
            Type::SHORT => Self::Range(i16::MIN.into(), i16::MAX.into()),
            _ if ty.is_reference() && ty != Type::OBJECT => {
                Self::Object(Object { ty, is_exact: false, is_nullable: true })
            }
            _ => Self::Unknown,
        }
    }

    /// What the verifier guarantees of a value. It lets any object pass for an interface.
    pub(crate) fn verified(program: &Program, ty: ValueType) -> Self {
        match ty {
            ValueType::Null => Self::NULL,
            ValueType::Uninit(ty) => Self::of_type(ty).non_null(),
            ValueType::Ref(ty) if is_verified(program, ty) => Self::of_type(ty),
            _ => Self::Unknown,
        }
    }

    /// What is known of an operation's result without knowing its operands. Libraries are trusted to return their
    /// declared types.
    pub(crate) fn of_result(op: Op) -> Self {
        match op {
            Op::New(ty) | Op::NewArray { ty, .. } => Self::exactly(ty),
            Op::ConstClass(_) => Self::exactly(Type::CLASS),
            Op::CheckCast(ty) => Self::of_type(ty),
            Op::Field(_, field) => Self::of_type(field.ty),
            Op::Invoke(_, method) if never_returns_null(method) => Self::of_type(method.proto.result()).non_null(),
            Op::Invoke(_, method) => Self::of_type(method.proto.result()),
            Op::InvokeDynamic(site) if site.is_lambda() || site.is_string_concat() => {
                Self::of_type(site.proto.result()).non_null()
            }
            Op::InvokeDynamic(site) if site.proto.result().is_reference() => Self::of_type(site.proto.result()),
            Op::InstanceOf(_) => Self::BOOLEAN,
            Op::Compare(_) => Self::Range(-1, 1),
            Op::ArrayLength => Self::Range(0, i32::MAX),
            Op::Convert(Conversion::I2B) | Op::ArrayLoad(ArrayKind::Byte) => Self::of_type(Type::BYTE),
            Op::Convert(Conversion::I2C) | Op::ArrayLoad(ArrayKind::Char) => Self::of_type(Type::CHAR),
            Op::Convert(Conversion::I2S) | Op::ArrayLoad(ArrayKind::Short) => Self::of_type(Type::SHORT),
            _ => Self::Unknown,
        }
    }

    /// What a rule says of a member of type `ty`, if that needs no other member.
    pub(crate) fn assumed(value: AssumedValue, ty: Type) -> Option<Self> {
        match value {
            AssumedValue::Literal(literal) => Some(Self::Literal(literal)),
            AssumedValue::Range(low, high) if ValueType::of(ty) == ValueType::Int => Some(Self::range(low, high)),
            AssumedValue::NonNull if ty.is_reference() => Some(Self::of_type(ty).non_null()),
            _ => None,
        }
    }

    pub(crate) fn literal(self) -> Option<Literal> {
        if let Self::Literal(literal) = self { Some(literal) } else { None }
    }

    /// For an `int`.
    pub(crate) fn bounds(self) -> (i32, i32) {
        match self {
            Self::Literal(Literal::Int(value)) => (value, value),
            Self::Range(low, high) => (low, high),
            _ => (i32::MIN, i32::MAX),
        }
    }

    /// For a reference.
    pub(crate) fn object(self) -> Object {
        match self {
            Self::Object(object) => object,
            Self::Literal(Literal::String(_)) => Object { ty: Type::STRING, is_exact: true, is_nullable: false },
            _ => Object { ty: Type::OBJECT, is_exact: false, is_nullable: true },
        }
    }

    pub(crate) fn is_non_null(self) -> bool {
        !self.object().is_nullable
    }

    /// For a reference that has turned out not to be null.
    pub(crate) fn non_null(self) -> Self {
        match self {
            Self::NULL => Self::Never,
            Self::Never | Self::Literal(_) | Self::Range(..) => self,
            Self::Object(_) | Self::Unknown => Self::Object(Object { is_nullable: false, ..self.object() }),
        }
    }

    /// For a value that has passed a cast to `ty`, or has been truncated to it.
    pub(crate) fn within(self, program: &Program, ty: Type) -> Self {
        match (self, Self::of_type(ty)) {
            (Self::Never | Self::NULL, _) | (_, Self::Unknown) => self,
            (_, Self::Range(low, high)) if low <= self.bounds().0 && self.bounds().1 <= high => self,
            (_, Self::Object(_)) if program.is_subtype(self.object().ty, ty) == Some(true) => self,
            (_, Self::Object(bound)) => Self::Object(Object { is_nullable: self.object().is_nullable, ..bound }),
            (_, range) => range,
        }
    }

    /// The join of two facts. Of their common supertypes it prefers `declared`, if that is an interface.
    pub(crate) fn join(self, other: Self, program: &Program, declared: Type) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Never, fact) | (fact, Self::Never) => fact,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::NULL, fact) | (fact, Self::NULL) => Self::Object(Object { is_nullable: true, ..fact.object() }),
            (Self::Literal(Literal::Int(_)) | Self::Range(..), _) => {
                let (a, b) = (self.bounds(), other.bounds());
                Self::range(a.0.min(b.0).into(), a.1.max(b.1).into())
            }
            (Self::Literal(Literal::String(_)) | Self::Object(_), _) => {
                let (a, b) = (self.object(), other.object());
                let covers_both =
                    |&ty: &Type| [a.ty, b.ty].iter().all(|&sub| program.is_subtype(sub, ty) == Some(true));
                let interface = || Some(declared).filter(|&ty| ty.is_reference() && !is_verified(program, ty));
                let ty = [a.ty, b.ty].into_iter().find(covers_both).or_else(|| interface().filter(covers_both));
                let ty = ty.or_else(|| program.common_superclass(a.ty, b.ty)).unwrap_or(Type::OBJECT);
                let is_exact = a.is_exact && b.is_exact && a.ty == b.ty;
                Self::Object(Object { ty, is_exact, is_nullable: a.is_nullable || b.is_nullable })
            }
            _ => Self::Unknown,
        }
    }

    /// Takes into account which classes have instances.
    pub(crate) fn among_instances(self, program: &Program, reachability: &Reachability) -> Self {
        let Self::Object(object @ Object { is_exact: false, .. }) = self else { return self };
        let Some(class) = program.input_class(object.ty) else { return self };
        match reachability.instantiated_subtypes(class) {
            _ if reachability.has_unseen_subtypes(program, class) || program[class].has_other_versions() => self,
            [] if object.is_nullable => Self::NULL,
            &[only] => Self::Object(Object { ty: program[only].ty(), is_exact: true, ..object }),
            _ => self,
        }
    }

    /// Whether the value, if it is not null, is an instance of `ty`.
    pub(crate) fn is_instance_of(self, program: &Program, reachability: &Reachability, ty: Type) -> Option<bool> {
        let object = self.object();
        let (class, target) = (program.class(object.ty), program.class(ty));
        if class.into_iter().chain(target).any(|class| program[class].has_other_versions()) {
            return None;
        }
        if program.is_subtype(object.ty, ty)? {
            return Some(true);
        }
        let is_empty = target.is_some_and(|target| !reachability.has_instances(program, target));
        let is_final = class.is_some_and(|class| program[class].flags.contains(Flags::FINAL));
        let are_unrelated_classes = class.zip(target).is_some_and(|(class, target)| {
            !program[class].is_interface()
                && !program[target].is_interface()
                && program.is_subtype(ty, object.ty) == Some(false)
        });
        (is_empty || object.is_exact || is_final || are_unrelated_classes).then_some(false)
    }

    /// Whether a branch's condition holds, if that is certain.
    pub(crate) fn compare(self, condition: Condition, other: Self, are_ints: bool) -> Option<bool> {
        if let (Self::Literal(left), Self::Literal(right)) = (self, other) {
            return Some(fold_condition(condition, left, right));
        }
        if are_ints {
            let can_hold = |condition: Condition| self.given(condition, other) != Self::Never;
            return (can_hold(condition) != can_hold(condition.negated())).then(|| can_hold(condition));
        }
        let (a, b) = (self.object(), other.object());
        let differ = (self == Self::NULL && !b.is_nullable)
            || (other == Self::NULL && !a.is_nullable)
            || (a.is_exact && b.is_exact && a.ty != b.ty && !(a.is_nullable && b.is_nullable));
        differ.then_some(condition == Condition::Ne)
    }

    /// Narrows an `int` for which `condition` is known to hold against `other`.
    pub(crate) fn given(self, condition: Condition, other: Self) -> Self {
        let widen = |(low, high): (i32, i32)| (i64::from(low), i64::from(high));
        let ((low, high), (other_low, other_high)) = (widen(self.bounds()), widen(other.bounds()));
        let is_excluded = |bound: i64| i64::from(other_low == bound && other_high == bound);
        match condition {
            Condition::Eq => Self::range(low.max(other_low), high.min(other_high)),
            Condition::Ne => Self::range(low + is_excluded(low), high - is_excluded(high)),
            Condition::Lt => Self::range(low, high.min(other_high - 1)),
            Condition::Le => Self::range(low, high.min(other_high)),
            Condition::Gt => Self::range(low.max(other_low + 1), high),
            Condition::Ge => Self::range(low.max(other_low), high),
        }
    }
}

/// Whether the verifier really checks values against a reference type.
pub(crate) fn is_verified(program: &Program, ty: Type) -> bool {
    let element = ty.element();
    !element.is_reference() || program.class(element).is_some_and(|class| !program[class].is_interface())
}

/// The methods of these final classes that return the class itself or a string all make or find an object, except for
/// `String.valueOf(Object)`, which passes on whatever `toString` returns.
fn never_returns_null(method: MethodRef) -> bool {
    let is_text = |ty: Type| matches!(ty, Type::STRING | Type::STRING_BUILDER);
    let calls_to_string = method.name == "valueOf" && method.proto.params() == [Type::OBJECT];
    is_text(method.holder) && is_text(method.proto.result()) && !calls_to_string
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_decide_only_what_is_certain() {
        let flag = Fact::Range(1, 2);
        assert_eq!(flag.compare(Condition::Eq, Fact::int(5), true), Some(false));
        assert_eq!(flag.compare(Condition::Gt, Fact::int(0), true), Some(true));
        assert_eq!(flag.compare(Condition::Lt, Fact::int(2), true), None);
        assert_eq!(flag.given(Condition::Ne, Fact::int(1)), Fact::int(2));
        assert_eq!(Fact::Unknown.compare(Condition::Le, Fact::int(i32::MAX), true), Some(true));
        assert_eq!(Fact::Unknown.compare(Condition::Ne, Fact::Unknown, true), None);
    }
}
