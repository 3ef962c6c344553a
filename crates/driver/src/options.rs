//! What a run is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use jarpress_archive::Timestamp;
use jarpress_native::Platform;
use jarpress_rules::Configuration;

use crate::Format;

/// The settings of a run. Start from [`Options::new`], and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Jars, wars, aars, jmods, folders and class files. Those of `-injars` follow them. Of two classes with one name, the first wins.
    pub inputs: Vec<PathBuf>,
    /// Inputs that hold a library's own code, whose API stays as it is. They come before `inputs`, which are then the
    /// library's dependencies.
    pub api_inputs: Vec<PathBuf>,
    /// Packages to move, each with its new name. The packages below one move along.
    pub relocations: Vec<(String, String)>,
    /// A package to move the classes of all dependencies below, but for those that show in the API.
    pub dependency_prefix: Option<String>,
    /// The jar to write or, if it is a folder or ends with a separator, where to write one jar for each input. It takes
    /// all inputs, whatever `-outjars` says. If it is empty, `-outjars` names the outputs.
    pub output: PathBuf,
    /// Whether a folder as output gets loose files, as from R8, and not one jar for each input.
    pub unpack: bool,
    /// Whether to leave out the resources and the manifest.
    pub classes_only: bool,
    /// The date of the entries in the jars that are written; 1 February 1980 if `None`.
    pub timestamp: Option<Timestamp>,
    /// Rules that are read already. Those of `rule_files` are added to them.
    pub rules: Configuration,
    /// Files of ProGuard rules. The rules that the inputs ship are read as well.
    pub rule_files: Vec<PathBuf>,
    /// Whether the rules are complete, as ProGuard and R8 assume: they keep all that the program finds by a computed
    /// name.
    pub trust_rules: bool,
    /// JDK homes, jars, jmods and folders that are referred to but not written. If no JDK is among them, that of
    /// `JAVA_HOME` or `PATH` is added.
    pub libraries: Vec<PathBuf>,
    /// Jars and class folders that are not written, but will run against the output as they are, as tests do. What
    /// their classes refer to is kept.
    pub callers: Vec<PathBuf>,
    /// Whether a missing class is an error, unless the rules have `-dontwarn` for it, or `-ignorewarnings`.
    pub refuse_missing_classes: bool,
    /// Whether to shorten names, and to drop the attributes that no rule keeps and nothing reads.
    pub rename: bool,
    /// Whether to drop the protobuf-lite extensions and fields that nothing uses, as `-shrinkunusedprotofields` does.
    pub prune_protos: bool,
    /// Whether to spend many times as long on compression, for jars that are a few percent smaller.
    pub compress_most: bool,
    /// Whether to drop the resources that no live code can read.
    pub prune_resources: bool,
    /// Where the program will run. The native libraries for other platforms are dropped, unless this is empty.
    pub platforms: Vec<Platform>,
    /// Where to write the mapping, in R8's format.
    pub mapping_file: Option<PathBuf>,
    /// Where to write what `-printconfiguration` does.
    pub configuration_file: Option<PathBuf>,
    /// Where to list the rule files and the files that they name, one a line.
    pub rule_inputs_file: Option<PathBuf>,
    /// The optimizers to run, in order, in the place of the usual ones and even under `-dontoptimize`. With an empty
    /// list, methods are only lifted and lowered. [`pass_names`](crate::pass_names) lists them.
    pub passes: Option<Vec<String>>,
    /// The optimizers to leave out.
    pub disabled_passes: Vec<String>,
    /// How the passes are watched and checked.
    pub debugging: Debugging,
    /// The number of worker threads; one for each core if `None`. It has no effect on the output.
    pub threads: Option<NonZeroUsize>,
    /// Where to write the remarks, as JSON Lines.
    pub remarks_file: Option<PathBuf>,
    /// Where to write a page that shows the sizes, why each item is kept, and what each rule costs.
    pub report_file: Option<PathBuf>,
    /// Whether to return the remarks in [`Summary::remarks`](crate::Summary::remarks).
    pub record_remarks: bool,
    /// Whether to list every case of a grouped warning, and to add notes on what is ignored.
    pub verbose: bool,
    /// Whether to leave the program's memory unfreed, which saves time in a process that is about to exit.
    pub leak_memory: bool,
}

impl Options {
    /// Settings that leave the inputs and the outputs to the `-injars` and `-outjars` of these rule files.
    pub fn from_rules(rule_files: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self { rule_files: rule_files.into_iter().map(Into::into).collect(), ..Self::new([""; 0], "") }
    }

    /// The settings of `jarpress INPUTS -o OUTPUT`.
    pub fn new(inputs: impl IntoIterator<Item: Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            api_inputs: Vec::new(),
            relocations: Vec::new(),
            dependency_prefix: None,
            output: output.into(),
            unpack: false,
            classes_only: false,
            timestamp: None,
            rules: Configuration::default(),
            rule_files: Vec::new(),
            trust_rules: false,
            libraries: Vec::new(),
            callers: Vec::new(),
            refuse_missing_classes: false,
            rename: false,
            prune_protos: false,
            compress_most: false,
            prune_resources: false,
            platforms: Vec::new(),
            mapping_file: None,
            configuration_file: None,
            rule_inputs_file: None,
            passes: None,
            disabled_passes: Vec::new(),
            debugging: Debugging::default(),
            threads: None,
            remarks_file: None,
            report_file: None,
            record_remarks: false,
            verbose: false,
            leak_memory: false,
        }
    }
}

/// How a run watches and checks its passes. Only `fuel` has an effect on the output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Debugging {
    /// Whether to run the integrity checker after every pass.
    pub verify_each: bool,
    /// The function passes whose second run must change nothing; all of them if the list is empty.
    pub check_idempotency: Option<Vec<String>>,
    /// Shows the methods whose full name, as in `a.B#run(I)V`, contains this, after each pass that changed them.
    pub trace: Option<String>,
    /// How traced methods are shown.
    pub trace_format: Format,
    /// Where to write the traces and the dumps of the idempotency check, in a folder for each method. Without it,
    /// traces come as [`Event::Output`](crate::Event::Output).
    pub dump_dir: Option<PathBuf>,
    /// Stops optimizing after this many changes.
    pub fuel: Option<u64>,
    /// Whether to fill [`Summary::pass_timings`](crate::Summary::pass_timings).
    pub time_passes: bool,
}
