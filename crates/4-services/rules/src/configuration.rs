//! Everything that a set of rule files says, as data.

pub(crate) mod options;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use jarpress_diagnostics::{Diagnostic, Span};

use crate::spec::Rule;
use crate::{Filter, OptionInfo};

/// The options and rules of any number of rule files.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Configuration {
    /// The tool to imitate where ProGuard and R8 read a rule differently; `None` for jarpress's own reading.
    pub peer: Option<Peer>,
    /// The values of `<name>` in file names. `user.home` and `user.dir` need no entry; `java.home` does.
    pub properties: BTreeMap<String, String>,
    /// `-injars` and `-outjars`.
    pub jar_groups: Vec<JarGroup>,
    /// `-libraryjars`
    pub libraries: Vec<ClassPathEntry>,
    /// `-keepdirectories`
    pub keep_directories: Filter,
    /// `-dontcompress`
    pub dont_compress: Filter,
    /// `-target`: the newest Java release that a class of the output may need.
    pub target: Option<u16>,
    /// `-dontshrink`
    pub dont_shrink: bool,
    /// `-dontoptimize`
    pub dont_optimize: bool,
    /// `-optimizationpasses`: the most rounds that the optimizers may run.
    pub optimization_passes: Option<NonZeroUsize>,
    /// `-dontobfuscate`
    pub dont_obfuscate: bool,
    /// `-allowaccessmodification`
    pub allow_access_modification: bool,
    /// `-shrinkunusedprotofields`
    pub shrink_unused_proto_fields: bool,
    /// `-processkotlinnullchecks`
    pub kotlin_null_checks: Option<KotlinNullChecks>,
    /// The options that matter only when names are shortened.
    pub renaming: Renaming,
    /// `-dontwarn`
    pub dont_warn: Filter,
    /// `-dontnote`
    pub dont_note: Filter,
    /// `-ignorewarnings`
    pub ignore_warnings: bool,
    /// `-verbose`
    pub verbose: bool,
    /// The `-print` options.
    pub reports: Reports,
    pub(crate) rules: Vec<Rule>,
    pub(crate) uses: Vec<OptionUse>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// A tool that the rules were written for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Peer {
    /// ProGuard.
    ProGuard,
    /// R8 with `--pg-compat`.
    CompatibleR8,
    /// R8 in its full mode, in which a keep rule that lists members does not imply the no-argument constructor.
    R8,
}

/// A run of `-injars`, and the run of `-outjars` that receives it.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct JarGroup {
    /// On duplicates, the earlier entry wins.
    pub inputs: Vec<ClassPathEntry>,
    /// A file goes to the first output whose filter accepts it.
    pub outputs: Vec<ClassPathEntry>,
}

/// A jar, a folder or another archive, with the filters in parentheses behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassPathEntry {
    /// With properties expanded, and joined to the base directory.
    pub path: PathBuf,
    /// Where the path is written.
    pub span: Span,
    /// The groups from right to left.
    pub(crate) filters: Vec<Filter>,
}

/// The extension of the nested archives that each filter group is for, from the second group on the right.
pub(crate) const NESTED_ARCHIVES: [&str; 6] = ["jar", "war", "ear", "jmod", "zip", "apk"];

impl ClassPathEntry {
    /// Whether the filters let a file of this entry through.
    pub fn accepts_file(&self, path: &str) -> bool {
        self.group_accepts(0, path)
    }

    /// Whether the filters let an archive nested in this entry through.
    pub fn accepts_archive(&self, path: &str) -> bool {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let group = NESTED_ARCHIVES.iter().position(|known| known.eq_ignore_ascii_case(extension));
        group.is_none_or(|group| self.group_accepts(group + 1, path))
    }

    fn group_accepts(&self, group: usize, path: &str) -> bool {
        self.filters.get(group).is_none_or(|filter| filter.is_empty() || filter.matches(path))
    }
}

/// The options that matter only when names are shortened.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Renaming {
    /// `-applymapping`
    pub apply_mapping: Option<PathBuf>,
    /// `-obfuscationdictionary`
    pub member_dictionary: Option<PathBuf>,
    /// `-classobfuscationdictionary`
    pub class_dictionary: Option<PathBuf>,
    /// `-packageobfuscationdictionary`
    pub package_dictionary: Option<PathBuf>,
    /// `-keeppackagenames`
    pub keep_package_names: Filter,
    /// Where renamed classes go, if an option says so.
    pub repackaging: Option<Repackaging>,
    /// `-keepattributes`
    pub keep_attributes: Filter,
    /// `-keepparameternames`
    pub keep_parameter_names: bool,
    /// `-renamesourcefileattribute`
    pub source_file: Option<String>,
    /// `-adaptclassstrings`
    pub adapt_class_strings: Filter,
    /// `-adaptresourcefilenames`
    pub adapt_resource_names: Filter,
    /// `-adaptresourcefilecontents`
    pub adapt_resource_contents: Filter,
    /// `-keepkotlinmetadata`
    pub keep_kotlin_metadata: bool,
}

/// Where renamed classes go. A package is written with dots, and is empty for the root.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Repackaging {
    /// `-dontrepackage`
    Never,
    /// `-flattenpackagehierarchy`: renamed packages become children of this one.
    Flatten(String),
    /// `-repackageclasses`: renamed classes all move into this package.
    Into(String),
}

/// What becomes of the null checks that the Kotlin compiler inserts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum KotlinNullChecks {
    /// They stay as they are.
    Keep,
    /// They stay, but lose their messages.
    RemoveMessage,
    /// They go.
    Remove,
}

/// The reports that were asked for.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Reports {
    /// `-printseeds`
    pub seeds: Option<Destination>,
    /// `-printusage`
    pub usage: Option<Destination>,
    /// `-printmapping`
    pub mapping: Option<Destination>,
    /// `-printconfiguration`
    pub configuration: Option<Destination>,
}

/// Where a report goes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Destination {
    /// The option named no file.
    StandardOutput,
    /// The file that the option named.
    File(PathBuf),
}

/// One occurrence of an option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OptionUse {
    /// Which option, and what jarpress makes of it.
    pub option: &'static OptionInfo,
    /// The option's name, as written.
    pub span: Span,
    /// The option with its arguments, as written.
    pub text: Span,
    /// Whether it comes from an input jar.
    pub is_embedded: bool,
    /// What its file names are relative to, if it has any.
    pub(crate) base_directory: Option<PathBuf>,
}

impl Configuration {
    /// Every option that took effect or is harmless to ignore, in order.
    pub fn uses(&self) -> &[OptionUse] {
        &self.uses
    }

    /// The rule files that were read, included ones too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether `-keepattributes` also applies to items that no keep rule matches, and `-dontobfuscate` keeps all
    /// attributes, as with ProGuard.
    pub fn keeps_attributes_widely(&self) -> bool {
        matches!(self.peer, Some(Peer::ProGuard | Peer::CompatibleR8))
    }

    /// The warnings and notes that parsing gave rise to.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl OptionUse {
    /// For an option that jarpress ignores, a note that says why this is harmless.
    pub fn ignored_note(&self) -> Option<Diagnostic> {
        let crate::Support::Ignored(reason) = self.option.support() else { return None };
        Some(Diagnostic::note(format!("`-{}` is ignored: {reason}", self.option.name())).at(self.span.clone()))
    }
}
