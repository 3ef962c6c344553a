//! The table of all options: how each is written, and what jarpress makes of it.

use std::path::PathBuf;

use crate::spec::{Action, KeepKind, Query};
use crate::{Configuration, Destination, Filter, Repackaging};

/// An option of ProGuard or R8.
#[derive(Debug)]
pub struct OptionInfo {
    name: &'static str,
    support: Support,
    pub(crate) syntax: Syntax,
    /// Whether rules inside an input jar may use it.
    pub(crate) is_embeddable: bool,
}

/// What jarpress makes of an option.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Support {
    /// It is recorded in the [`Configuration`], for whoever reads that to act on.
    Honoured,
    /// It changes nothing, which is harmless for this reason.
    Ignored(&'static str),
    /// It is an error, for this reason.
    Refused(&'static str),
}

/// What follows an option's name, and where that is stored.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Syntax {
    Flag(fn(&mut Configuration)),
    ClassFilter(fn(&mut Configuration) -> &mut Filter),
    FileFilter(fn(&mut Configuration) -> &mut Filter),
    File(fn(&mut Configuration) -> &mut Option<PathBuf>),
    Report(fn(&mut Configuration) -> &mut Option<Destination>),
    /// An optional word or quoted text.
    Text(fn(&mut Configuration, String)),
    Keep {
        kind: KeepKind,
        allow_shrinking: bool,
    },
    Spec(Action),
    If,
    Include,
    BaseDirectory,
    InJars,
    OutJars,
    LibraryJars,
    Target,
    OptimizationPasses,
    KotlinNullChecks,
    Skip(Skipped),
}

impl Syntax {
    pub(crate) fn names_files(self) -> bool {
        matches!(self, Self::File(_) | Self::Report(_) | Self::InJars | Self::OutJars | Self::LibraryJars)
    }
}

/// The arguments of an option that is not honoured.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Skipped {
    Nothing,
    Word,
    OptionalFile,
    Filter,
    Spec,
    WordAndOptionalSpec,
}

impl OptionInfo {
    /// Every option that the parser knows.
    pub fn all() -> &'static [Self] {
        OPTIONS
    }

    /// The name, without its dash.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What jarpress makes of the option.
    pub fn support(&self) -> Support {
        self.support
    }
}

/// The candidates that `written` may stand for. As in ProGuard, a name may be cut short.
pub(crate) fn expand<'a, T>(written: &str, known: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let spelled = |suffix| known.iter().find(|item| name(item).strip_prefix(written) == Some(suffix));
    match spelled("").or_else(|| spelled("s")) {
        Some(item) => vec![item],
        None => known.iter().filter(|item| !written.is_empty() && name(item).starts_with(written)).collect(),
    }
}

/// An option that concerns the whole build, and so is not allowed in the rules that a jar ships.
const fn global(name: &'static str, syntax: Syntax) -> OptionInfo {
    OptionInfo { name, support: Support::Honoured, syntax, is_embeddable: false }
}

const fn embeddable(name: &'static str, syntax: Syntax) -> OptionInfo {
    OptionInfo { name, support: Support::Honoured, syntax, is_embeddable: true }
}

const fn keep(name: &'static str, kind: KeepKind, allow_shrinking: bool) -> OptionInfo {
    embeddable(name, Syntax::Keep { kind, allow_shrinking })
}

const fn never(name: &'static str) -> OptionInfo {
    embeddable(name, Syntax::Spec(Action::NeverOptimize))
}

const fn query(name: &'static str, query: Query) -> OptionInfo {
    global(name, Syntax::Spec(Action::Query(query)))
}

const fn ignored(name: &'static str, arguments: Skipped, reason: &'static str) -> OptionInfo {
    OptionInfo { name, support: Support::Ignored(reason), syntax: Syntax::Skip(arguments), is_embeddable: true }
}

const fn refused(name: &'static str, arguments: Skipped, reason: &'static str) -> OptionInfo {
    OptionInfo { name, support: Support::Refused(reason), syntax: Syntax::Skip(arguments), is_embeddable: false }
}

/// `-repackageclasses` wins over `-flattenpackagehierarchy`, whichever comes first.
fn flatten(configuration: &mut Configuration, package: String) {
    if !matches!(configuration.renaming.repackaging, Some(Repackaging::Into(_))) {
        configuration.renaming.repackaging = Some(Repackaging::Flatten(package));
    }
}

fn repackage(configuration: &mut Configuration, package: String) {
    configuration.renaming.repackaging = Some(Repackaging::Into(package));
}

const ON_DEMAND: &str = "library classes are loaded whole, on demand";
const PERMISSION: &str = "it only permits a change that jarpress does not make";
const UNUSED_PROMISE: &str = "jarpress does not rely on this promise";
const SIGNING: &str = "jarpress does not sign; run jarsigner on the output";
const R8_INTERNAL: &str = "it tunes the internals of R8";

static OPTIONS: &[OptionInfo] = {
    use Skipped::{Nothing, OptionalFile, Word, WordAndOptionalSpec};
    use Syntax::{ClassFilter, File, FileFilter, Flag, Report, Spec, Text};
    &[
        // Input and output
        global("include", Syntax::Include),
        global("basedirectory", Syntax::BaseDirectory),
        global("injars", Syntax::InJars),
        global("outjars", Syntax::OutJars),
        global("libraryjars", Syntax::LibraryJars),
        embeddable("keepdirectories", FileFilter(|c| &mut c.keep_directories)),
        global("dontcompress", FileFilter(|c| &mut c.dont_compress)),
        global("target", Syntax::Target),
        ignored("forceprocessing", Nothing, "every run does all the work"),
        ignored("skipnonpubliclibraryclasses", Nothing, ON_DEMAND),
        ignored("dontskipnonpubliclibraryclasses", Nothing, ON_DEMAND),
        ignored("dontskipnonpubliclibraryclassmembers", Nothing, ON_DEMAND),
        ignored("dontpreverify", Nothing, "stack maps are always written, since the JVM needs them"),
        ignored("android", Nothing, "the output is the same for every platform"),
        refused("microedition", Nothing, "jarpress does not write Java ME stack maps"),
        refused("zipalign", Word, "jarpress does not align entries; run zipalign on the output"),
        refused("keystore", OptionalFile, SIGNING),
        refused("keystorepassword", Word, SIGNING),
        refused("keyalias", Word, SIGNING),
        refused("keypassword", Word, SIGNING),
        // Keeping
        keep("keep", KeepKind::ClassesAndMembers, false),
        keep("keepclassmembers", KeepKind::Members, false),
        keep("keepclasseswithmembers", KeepKind::ClassesWithMembers, false),
        keep("keepnames", KeepKind::ClassesAndMembers, true),
        keep("keepclassmembernames", KeepKind::Members, true),
        keep("keepclasseswithmembernames", KeepKind::ClassesWithMembers, true),
        embeddable("if", Syntax::If),
        embeddable("keepcode", Spec(Action::KeepCode)),
        global("dontshrink", Flag(|c| c.dont_shrink = true)),
        global("shrinkunusedprotofields", Flag(|c| c.shrink_unused_proto_fields = true)),
        // Optimizing
        global("dontoptimize", Flag(|c| c.dont_optimize = true)),
        global("optimizationpasses", Syntax::OptimizationPasses),
        global("allowaccessmodification", Flag(|c| c.allow_access_modification = true)),
        global("processkotlinnullchecks", Syntax::KotlinNullChecks),
        embeddable("assumenosideeffects", Spec(Action::AssumeNoSideEffects)),
        embeddable("assumevalues", Spec(Action::AssumeValues)),
        embeddable("alwaysinline", Spec(Action::AlwaysInline)),
        global("trustrules", Syntax::Spec(Action::TrustReflection)),
        never("neverinline"),
        never("neversinglecallerinline"),
        never("neverclassinline"),
        never("neverpropagatevalue"),
        never("noverticalclassmerging"),
        never("nohorizontalclassmerging"),
        never("nounusedinterfaceremoval"),
        never("keepconstantarguments"),
        never("keepunusedarguments"),
        never("keepunusedreturnvalue"),
        never("noparameterreordering"),
        never("nomethodstaticizing"),
        never("noaccessmodification"),
        never("noparametertypestrengthening"),
        never("noreturntypestrengthening"),
        never("nofieldtypestrengthening"),
        never("noredundantfieldloadelimination"),
        never("assumemayhavesideeffects"),
        ignored("optimizations", Skipped::Filter, "it names ProGuard's optimizations; `--disable` names ours"),
        ignored("optimizeaggressively", Nothing, PERMISSION),
        ignored("mergeinterfacesaggressively", Nothing, PERMISSION),
        ignored("assumenoexternalsideeffects", Skipped::Spec, UNUSED_PROMISE),
        ignored("assumenoescapingparameters", Skipped::Spec, UNUSED_PROMISE),
        ignored("assumenoexternalreturnvalues", Skipped::Spec, UNUSED_PROMISE),
        ignored("convertchecknotnull", Skipped::Spec, UNUSED_PROMISE),
        ignored("maximumremovedandroidloglevel", WordAndOptionalSpec, "the log calls stay, as with ProGuard"),
        // Renaming
        global("dontobfuscate", Flag(|c| c.dont_obfuscate = true)),
        global("applymapping", File(|c| &mut c.renaming.apply_mapping)),
        global("obfuscationdictionary", File(|c| &mut c.renaming.member_dictionary)),
        global("classobfuscationdictionary", File(|c| &mut c.renaming.class_dictionary)),
        global("packageobfuscationdictionary", File(|c| &mut c.renaming.package_dictionary)),
        global("flattenpackagehierarchy", Text(flatten)),
        global("repackageclasses", Text(repackage)),
        global("defaultpackage", Text(repackage)),
        global("dontrepackage", Flag(|c| c.renaming.repackaging = Some(Repackaging::Never))),
        global("renamesourcefileattribute", Text(|c, text| c.renaming.source_file = Some(text))),
        embeddable("keeppackagenames", ClassFilter(|c| &mut c.renaming.keep_package_names)),
        embeddable("keepattributes", FileFilter(|c| &mut c.renaming.keep_attributes)),
        embeddable("keepparameternames", Flag(|c| c.renaming.keep_parameter_names = true)),
        embeddable("keepkotlinmetadata", Flag(|c| c.renaming.keep_kotlin_metadata = true)),
        embeddable("adaptclassstrings", ClassFilter(|c| &mut c.renaming.adapt_class_strings)),
        embeddable("adaptresourcefilenames", FileFilter(|c| &mut c.renaming.adapt_resource_names)),
        embeddable("adaptresourcefilecontents", FileFilter(|c| &mut c.renaming.adapt_resource_contents)),
        ignored("overloadaggressively", Nothing, PERMISSION),
        ignored("useuniqueclassmembernames", Nothing, "`-applymapping` keeps names stable without it"),
        ignored("dontusemixedcaseclassnames", Nothing, "new class names never differ by case alone"),
        ignored("dontprocesskotlinmetadata", Nothing, "Kotlin metadata that stays is always rewritten"),
        ignored("identifiernamestring", Skipped::Spec, "as with ProGuard, keep the names that such strings spell"),
        // Messages and reports
        embeddable("dontwarn", ClassFilter(|c| &mut c.dont_warn)),
        embeddable("dontnote", ClassFilter(|c| &mut c.dont_note)),
        global("ignorewarnings", Flag(|c| c.ignore_warnings = true)),
        global("verbose", Flag(|c| c.verbose = true)),
        global("printseeds", Report(|c| &mut c.reports.seeds)),
        global("printusage", Report(|c| &mut c.reports.usage)),
        global("printmapping", Report(|c| &mut c.reports.mapping)),
        global("printconfiguration", Report(|c| &mut c.reports.configuration)),
        query("whyareyoukeeping", Query::WhyKept),
        query("whyareyounotinlining", Query::WhyNotInlined),
        query("whyareyounotobfuscating", Query::WhyNotRenamed),
        query("checkdiscard", Query::CheckDiscarded),
        query("checkenumunboxed", Query::CheckEnumUnboxed),
        ignored("dump", OptionalFile, "it is a debugging aid of ProGuard; javap shows the same"),
        refused("addconfigurationdebugging", Nothing, "`jarpress record` writes the rules from a run"),
        refused("checkkotlinmetadatadiscarded", Nothing, "write `-checkdiscard class kotlin.Metadata`"),
        // What R8 accepts without documenting it
        ignored("adaptkotlinmetadata", Nothing, R8_INTERNAL),
        ignored("experimentalshrinkunusedprotofields", Nothing, R8_INTERNAL),
        ignored("filterlibraryjarswithorginalprogramjars", Nothing, R8_INTERNAL),
        ignored("invokebasemethod", Nothing, R8_INTERNAL),
        ignored("allowruntypeandignoreoptimizationpasses", Nothing, R8_INTERNAL),
        ignored("dontshrinkduringoptimization", Nothing, R8_INTERNAL),
        ignored("convert_proto_enum_to_string", Nothing, R8_INTERNAL),
        ignored("protomapping", Word, R8_INTERNAL),
        ignored("maximuminlinedcodelength", Word, R8_INTERNAL),
        ignored("ar_flag", Word, R8_INTERNAL),
        ignored("inlinesyntheticaccessor", Word, R8_INTERNAL),
        ignored("inlinestaticmethodsthatloadclass", Word, R8_INTERNAL),
        ignored("runtype", OptionalFile, R8_INTERNAL),
        ignored("laststageoutput", OptionalFile, R8_INTERNAL),
        ignored("alwaysclassinline", Skipped::Spec, R8_INTERNAL),
        ignored("reprocessmethod", Skipped::Spec, R8_INTERNAL),
        ignored("neverreprocessmethod", Skipped::Spec, R8_INTERNAL),
        ignored("reprocessclassinitializer", Skipped::Spec, R8_INTERNAL),
        ignored("neverreprocessclassinitializer", Skipped::Spec, R8_INTERNAL),
        ignored("isclassnamestring", Skipped::Spec, R8_INTERNAL),
        ignored("whyarenotsimple", Skipped::Spec, R8_INTERNAL),
        ignored("checkenumstringsdiscarded", Skipped::Spec, R8_INTERNAL),
        ignored("trace", Skipped::Spec, R8_INTERNAL),
    ]
};
