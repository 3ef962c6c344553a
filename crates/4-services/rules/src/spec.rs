//! Class specifications, and the rules that are built from them.

use jarpress_classfile::Flags;
use jarpress_diagnostics::Span;
use jarpress_names::{Symbol, Type};

use crate::filter::NameList;
use crate::pattern::{Captures, Pattern};

/// An option that selects classes and members.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The option's name, where it is written.
    pub(crate) span: Span,
    pub(crate) action: Action,
    /// The `-if` in front of a keep option.
    pub(crate) condition: Option<ClassSpec>,
    pub(crate) spec: ClassSpec,
    /// Empty captures for the wildcards that the rule refers back to.
    pub(crate) captures: Captures,
    /// A library's rules cover all of the library, so it is no mistake if one matches nothing.
    pub(crate) is_embedded: bool,
    /// Nor is it in a recording, which cannot tell the inputs of a build from its libraries and its tests.
    pub(crate) is_recorded: bool,
    /// Whether a condition on a library's class counts as met, since we do not see what reaches that.
    pub(crate) holds_for_library_class: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Action {
    Keep(KeepKind, Modifiers),
    AssumeNoSideEffects,
    AssumeValues,
    AlwaysInline,
    /// `-trustrules`.
    TrustReflection,
    /// `-neverinline` and its relatives, which all leave the item's shape alone.
    NeverOptimize,
    KeepCode,
    Query(Query),
}

/// An option that asks about items and changes nothing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Query {
    /// `-whyareyoukeeping`
    WhyKept,
    /// `-whyareyounotinlining`
    WhyNotInlined,
    /// `-whyareyounotobfuscating`
    WhyNotRenamed,
    /// `-checkdiscard`
    CheckDiscarded,
    /// `-checkenumunboxed`
    CheckEnumUnboxed,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum KeepKind {
    /// `-keep`
    ClassesAndMembers,
    /// `-keepclassmembers`
    Members,
    /// `-keepclasseswithmembers`
    ClassesWithMembers,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) struct Modifiers {
    pub(crate) allow_shrinking: bool,
    pub(crate) allow_optimization: bool,
    pub(crate) allow_obfuscation: bool,
    pub(crate) allow_access_modification: bool,
    pub(crate) allow_repackage: bool,
    pub(crate) include_descriptor_classes: bool,
    pub(crate) include_code: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ClassSpec {
    /// Each list must match one of the class's annotations.
    pub(crate) annotations: Vec<NameList>,
    pub(crate) flags: FlagTest,
    pub(crate) names: NameList,
    pub(crate) supertype: Option<SupertypeSpec>,
    pub(crate) members: Vec<MemberSpec>,
}

/// What follows `extends` or `implements`.
#[derive(Clone, Debug)]
pub(crate) struct SupertypeSpec {
    pub(crate) annotations: Vec<NameList>,
    pub(crate) names: NameList,
}

#[derive(Clone, Debug)]
pub(crate) struct MemberSpec {
    pub(crate) annotations: Vec<NameList>,
    /// What a field's flags must be; `None` if no field matches.
    pub(crate) field_flags: Option<FlagTest>,
    /// What a method's flags must be; `None` if no method matches.
    pub(crate) method_flags: Option<FlagTest>,
    /// R8's `constructor` flag, or its negation.
    pub(crate) is_constructor: Option<bool>,
    /// A field's type or a method's result. For this and the next two, `None` matches anything.
    pub(crate) ty: Option<Pattern>,
    pub(crate) name: Option<NameList>,
    pub(crate) params: Option<Vec<ParamSpec>>,
    pub(crate) value: Option<Value>,
    /// Whether an assumption is limited to certain arguments, as in `m(int = 1)`.
    pub(crate) has_preconditions: bool,
}

impl MemberSpec {
    /// Whether it stands for all members of a kind, as `public <fields>` and `<init>(...)` do, and so has no name that
    /// could be misspelt.
    pub(crate) fn lists_a_kind(&self, captures: &Captures) -> bool {
        let is_constructor = |names: &NameList| names.matches(b"<init>", &mut captures.clone());
        let takes_anything = matches!(self.params.as_deref(), Some([ParamSpec::AnyRun]));
        self.name.as_ref().is_none_or(|names| takes_anything && is_constructor(names))
    }
}

impl Default for MemberSpec {
    /// `*`
    fn default() -> Self {
        Self {
            annotations: Vec::new(),
            field_flags: Some(FlagTest::default()),
            method_flags: Some(FlagTest::default()),
            is_constructor: None,
            ty: None,
            name: None,
            params: None,
            value: None,
            has_preconditions: false,
        }
    }
}

impl MemberSpec {
    pub(crate) fn restrict_to(&mut self, kinds: MemberKinds) {
        match kinds {
            MemberKinds::Fields => self.method_flags = None,
            MemberKinds::Methods => self.field_flags = None,
            MemberKinds::Both => {}
        }
    }

    /// Demands or forbids a flag that only members of `kinds` can have.
    pub(crate) fn add_flag(&mut self, flag: Flags, is_negated: bool, kinds: MemberKinds) {
        if !is_negated {
            self.restrict_to(kinds);
        }
        let of_fields = self.field_flags.as_mut().filter(|_| kinds != MemberKinds::Methods);
        let of_methods = self.method_flags.as_mut().filter(|_| kinds != MemberKinds::Fields);
        of_fields.into_iter().chain(of_methods).for_each(|test| test.add(flag, is_negated));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum MemberKinds {
    Fields,
    Methods,
    Both,
}

#[derive(Clone, Debug)]
pub(crate) enum ParamSpec {
    One(Pattern),
    /// `...`
    AnyRun,
}

/// What an assume rule says that a field holds or a method returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Value {
    /// Inclusive. A boolean is 0 or 1.
    Range(i64, i64),
    Null,
    NonNull,
    String(Symbol),
    StaticField(Type, Symbol),
}

#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct FlagTest {
    required: Flags,
    forbidden: Flags,
}

impl FlagTest {
    pub(crate) fn add(&mut self, flag: Flags, is_negated: bool) {
        *(if is_negated { &mut self.forbidden } else { &mut self.required }) |= flag;
    }

    /// All required flags must be set, except that one of several visibilities is enough.
    pub(crate) fn matches(self, flags: Flags) -> bool {
        let visibilities = self.required & (Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE);
        flags.contains(self.required - visibilities)
            && (visibilities.is_empty() || flags.intersects(visibilities))
            && !flags.intersects(self.forbidden)
    }
}
