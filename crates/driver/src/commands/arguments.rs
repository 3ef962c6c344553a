//! Parses the command line into [`Options`].

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use jarpress_archive::Timestamp;
use jarpress_diagnostics::Diagnostic;
use jarpress_renamer::Relocation;

use crate::pipeline::optimizing;
use crate::{Debugging, Error, Format, ImageOptions, Options, Platform};

/// Shrinks and optimizes a JVM program: jars in, a smaller jar out that behaves the same.
#[derive(clap::Parser, Debug)]
#[command(name = "jarpress", version, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct Arguments {
    /// A tool to run, in the place of shrinking
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    run: RunArguments,
}

// All arguments of the main command. `why` and `bisect` take them too.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct RunArguments {
    #[command(flatten)]
    program: ProgramArguments,

    /// The jar to write; or a folder, as in `out/`, for one jar per input
    #[arg(short, long, value_name = "OUT", required = true)]
    output: Option<PathBuf>,

    /// Write the mapping from old to new names and lines to FILE, in R8's format
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,

    /// Date the entries of the output SECONDS after the start of 1970, as in SOURCE_DATE_EPOCH [default: 1 February 1980]
    #[arg(long, value_name = "SECONDS", value_parser = timestamp)]
    timestamp: Option<Timestamp>,

    /// Write each decision to FILE, as JSON Lines
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,

    /// Write a page to FILE that shows the sizes, why each item is kept, and what each rule costs
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// List the rule files, and the files that they have the run read, in FILE; for build tools
    #[arg(long, value_name = "FILE")]
    list_rule_inputs: Option<PathBuf>,

    /// Print the time that each stage and each pass took
    #[arg(long)]
    timings: bool,

    /// List every case of a grouped warning, and say which options of the rules are ignored
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    debugging: DebuggingArguments,
}

// The arguments that decide what becomes of the program. A doc comment would end up in the help.
#[derive(clap::Args, Debug)]
#[group(skip)]
struct ProgramArguments {
    /// Jars, wars, aars, jmods, class folders or class files; of two classes with one name, the first wins
    #[arg(value_name = "IN", required_unless_present = "api")]
    inputs: Vec<PathBuf>,

    /// An input that holds a library's own code: all that other code can compile against stays; repeatable
    #[arg(long, value_name = "JAR")]
    api: Vec<PathBuf>,

    /// Move the package FROM, with the packages below it and their resources, to TO; repeatable
    #[arg(long, value_name = "FROM=TO", value_parser = package_move)]
    relocate: Vec<(String, String)>,

    /// Move the classes of all inputs other than those of --api below PREFIX, unless the API shows them
    #[arg(long, value_name = "PREFIX", value_parser = package_name, requires = "api")]
    relocate_dependencies: Option<String>,

    /// ProGuard rules; repeatable. The manifest's entry points are kept without any
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,

    /// Take the rules as complete, as ProGuard and R8 do: keep nothing else for reflection by computed names
    #[arg(long)]
    trust_rules: bool,

    /// A JDK home, jar or folder that is referenced but not written; repeatable [default JDK: JAVA_HOME, else java on PATH]
    #[arg(long, value_name = "PATH")]
    lib: Vec<PathBuf>,

    /// A jar or class folder that will run against the output, such as tests; what it refers to is kept. Repeatable
    #[arg(long, value_name = "PATH")]
    caller: Vec<PathBuf>,

    /// Also shorten names, and drop the attributes that no rule keeps and nothing reads
    #[arg(long)]
    rename: bool,

    /// Drop the protobuf-lite extensions and fields that nothing uses; their data becomes unknown fields
    #[arg(long)]
    prune_protos: bool,

    /// Compress as well as can be done, for a release; a run takes up to twice as long
    #[arg(long)]
    compress_most: bool,

    /// Drop the resources that no live code can read; licences, notices and META-INF stay
    #[arg(long)]
    prune_resources: bool,

    /// Drop the native libraries that cannot load on PLATFORM, as in linux-x86_64, macos-aarch64 or windows-x86_64; repeatable
    #[arg(long, value_name = "PLATFORM", value_delimiter = ',')]
    platform: Vec<Platform>,

    /// Run just these optimizers, in this order; with an empty list, only lift and lower
    #[arg(long, value_name = "A,B,A", value_parser = pass_list)]
    passes: Option<PassList>,

    /// Leave these optimizers out
    #[arg(long, value_name = "A,B", value_parser = pass_list)]
    disable: Vec<PassList>,

    /// The number of worker threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

const PEER_FORMS: &str = "In the place of the inputs you can also write `@FILE`, `proguard ARGS...` or `r8 ARGS...`.";

/// The tools besides shrinking.
#[derive(clap::Subcommand, Debug)]
pub enum Command {
    /// Take the arguments and the defaults of ProGuard; `jarpress @FILE` is short for `jarpress proguard @FILE`
    Proguard {
        /// Each is a line of rules, `-Dname=value`, or an option that `jarpress --help` lists
        #[arg(value_name = "ARGS", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Take the arguments and the defaults of `r8 --classfile`
    #[command(after_help = crate::commands::peers::r8_help())]
    R8 {
        /// Options and inputs; `@FILE` stands for the lines of that file
        #[arg(value_name = "ARGS", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Write a folder that runs with no Java installed: the pressed program, a runtime and a launcher
    #[command(mut_arg("output", |output| output.value_name("DIR").help("The folder to write: a new or empty one, or an earlier image")))]
    Image {
        /// The run that presses the program
        #[command(flatten)]
        run: RunArguments,

        /// What else goes into the folder
        #[command(flatten)]
        image: ImageArguments,
    },
    /// Say why a class, a member or a resource is kept, or why a module of the JDK is needed
    #[command(mut_arg("output", |output| output.required(false)), after_help = PEER_FORMS)]
    Why {
        /// As in `a.B`, `a.B#count`, `a.B#run` or `a.B#run(int)`; `*` stands for any text. Or a resource's path, or a module
        #[arg(value_name = "NAME")]
        name: String,

        /// The run to explain
        #[command(flatten)]
        run: RunArguments,
    },
    /// Run a command, and write rules for the reflection that its JVMs use
    Record {
        /// The rule file to create or add to
        #[arg(short, long, value_name = "RULES", required_unless_present = "start")]
        output: Option<PathBuf>,

        /// Run nothing; put the agent into DIR, and print the JAVA_TOOL_OPTIONS that make a JVM record there
        #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "finish", "command"])]
        start: Option<PathBuf>,

        /// Run nothing; write the rules for what was recorded in DIR after `--start DIR`
        #[arg(long, value_name = "DIR", conflicts_with = "command")]
        finish: Option<PathBuf>,

        /// The application, its tests, or a script that starts them
        #[arg(value_name = "COMMAND", required_unless_present_any = ["start", "finish"], trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Find the narrowest rules that make a failing test pass
    #[command(mut_arg("output", |output| output.required(false)), after_help = PEER_FORMS)]
    Bisect {
        /// A shell command that succeeds if the jar at `{}` works
        #[arg(long, value_name = "COMMAND")]
        test: String,

        /// The run whose output fails
        #[command(flatten)]
        run: RunArguments,
    },
    /// Restore the names, lines and inlined frames of stack traces
    Retrace {
        /// What `--mapping` wrote, or a mapping of R8 or ProGuard
        #[arg(value_name = "MAPPING")]
        mapping: PathBuf,

        /// Text with stack traces in it [default: standard input]
        #[arg(value_name = "TRACE")]
        trace: Option<PathBuf>,
    },
    /// Print the script that completes this command in a shell
    Completions {
        /// The shell that will read it
        #[arg(value_name = "SHELL")]
        shell: clap_complete::Shell,
    },
    /// Run function passes on text IR, and print the result
    Opt {
        /// Functions as S-expressions, such as `--trace` prints
        #[arg(value_name = "FILE.cps")]
        file: PathBuf,

        /// The passes to run, in this order [default: none]
        #[arg(long, value_name = "A,B,A", value_parser = pass_list)]
        passes: Option<PassList>,

        /// How to print the result
        #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
        print: Format,

        /// How to watch and check the passes
        #[command(flatten)]
        debugging: DebuggingArguments,
    },
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "The image")]
pub struct ImageArguments {
    /// The launcher's name [default: that of the first input]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// Also link these modules, for what only a script, a setting or an agent uses
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    add_modules: Vec<String>,

    /// Link the data of only these locales, as in de,fr-CA; any other then formats as the root locale does
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    locales: Vec<String>,

    /// Write no class-data archive: a smaller folder that starts more slowly
    #[arg(long)]
    no_archive: bool,

    /// Run the program once, with the arguments that `--train=ARG` adds, and archive just the classes that it loads
    #[arg(long, value_name = "ARG", num_args = 0..=1, require_equals = true, conflicts_with = "no_archive")]
    train: Option<Vec<OsString>>,
}

impl ImageArguments {
    /// The image that the arguments ask for.
    pub fn to_options(&self) -> ImageOptions {
        let mut image =
            ImageOptions { name: self.name.clone(), added_modules: self.add_modules.clone(), ..Default::default() };
        image.settings.locales.clone_from(&self.locales);
        image.settings.omits_archive = self.no_archive;
        image.settings.training.clone_from(&self.train);
        image
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Debugging passes")]
pub struct DebuggingArguments {
    /// Run the integrity checker after every pass
    #[arg(long)]
    verify_each: bool,

    /// Fail if a second run of a function pass, or of one of these, changes a method
    #[arg(long, value_name = "A,B", value_parser = pass_list)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "")]
    check_idempotency: Option<PassList>,

    /// Show each method whose name, as in `a.B#run(I)V`, contains FILTER, after each pass that changed it
    #[arg(long, value_name = "FILTER")]
    trace: Option<String>,

    /// How to show traced methods
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t, requires = "trace")]
    trace_format: Format,

    /// Write the traces, and the dumps of the idempotency check, to a folder for each traced method under DIR
    #[arg(long, value_name = "DIR", requires = "trace")]
    dump_dir: Option<PathBuf>,

    /// Stop optimizing after N changes
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
}

impl DebuggingArguments {
    /// The hooks that the arguments ask for.
    pub fn to_debugging(&self) -> Debugging {
        Debugging {
            verify_each: self.verify_each,
            check_idempotency: self.check_idempotency.clone().map(|list| list.0),
            trace: self.trace.clone(),
            trace_format: self.trace_format,
            dump_dir: self.dump_dir.clone(),
            fuel: self.fuel,
            time_passes: false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PassList(pub Vec<String>);

fn pass_list(text: &str) -> Result<PassList, Error> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    names
        .map(|name| optimizing::find(&crate::Schedule::usual(), name).map(drop).map(|()| name.to_owned()))
        .collect::<Result<_, _>>()
        .map(PassList)
}

fn package_move(text: &str) -> Result<(String, String), String> {
    let (from, to) = text.split_once('=').ok_or("write the old and the new package with `=` between them")?;
    Ok((package_name(from)?, package_name(to)?))
}

fn package_name(text: &str) -> Result<String, String> {
    Relocation::default().add(text, text).map(|()| text.to_owned()).map_err(|error| error.to_string())
}

fn timestamp(text: &str) -> Result<Timestamp, &'static str> {
    let seconds = text.parse().map_err(|_| "expected a number of seconds")?;
    Timestamp::from_unix(seconds).ok_or("a jar can hold only the years 1980 to 2107")
}

impl ProgramArguments {
    /// The run that the arguments ask for, which has no output yet.
    fn to_options(&self) -> Options {
        Options {
            api_inputs: self.api.clone(),
            relocations: self.relocate.clone(),
            dependency_prefix: self.relocate_dependencies.clone(),
            rule_files: self.rules.clone(),
            trust_rules: self.trust_rules,
            libraries: self.lib.clone(),
            callers: self.caller.clone(),
            rename: self.rename,
            prune_protos: self.prune_protos,
            compress_most: self.compress_most,
            prune_resources: self.prune_resources,
            platforms: self.platform.clone(),
            passes: self.passes.clone().map(|list| list.0),
            disabled_passes: self.disable.iter().flat_map(|list| list.0.clone()).collect(),
            threads: self.threads,
            ..Options::new(&self.inputs, PathBuf::new())
        }
    }
}

impl Arguments {
    pub(crate) fn lacks_output(&self) -> bool {
        self.command.is_none() && self.run.output.is_none()
    }

    /// The run that the arguments ask for, or that `why` or `bisect` is to examine.
    pub fn to_options(&self) -> Options {
        match &self.command {
            Some(Command::Why { run, .. } | Command::Bisect { run, .. } | Command::Image { run, .. }) => {
                run.to_options()
            }
            _ => self.run.to_options(),
        }
    }

    /// A note on the options that `why` or `bisect` accepts but does not carry out, if there are any.
    pub fn unused_options(&self) -> Option<Diagnostic> {
        let (tool, run) = match &self.command {
            Some(Command::Why { run, .. }) => ("why", run),
            Some(Command::Bisect { run, .. }) => ("bisect", run),
            _ => return None,
        };
        let options = [
            ("`--output`", run.output.is_some()),
            ("`--mapping`", run.mapping.is_some()),
            ("`--remarks`", run.remarks.is_some()),
            ("`--report`", run.report.is_some()),
            ("`--list-rule-inputs`", run.list_rule_inputs.is_some()),
            ("`--timings`", run.timings),
            ("`--trace`", run.debugging.trace.is_some() && tool == "bisect"),
        ];
        let given: Vec<&str> = options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect();
        (!given.is_empty()).then(|| Diagnostic::note(format!("`{tool}` writes nothing for {}", given.join(", "))))
    }
}

impl RunArguments {
    fn to_options(&self) -> Options {
        Options {
            mapping_file: self.mapping.clone(),
            timestamp: self.timestamp,
            debugging: Debugging { time_passes: self.timings, ..self.debugging.to_debugging() },
            rule_inputs_file: self.list_rule_inputs.clone(),
            remarks_file: self.remarks.clone(),
            report_file: self.report.clone(),
            verbose: self.verbose,
            output: self.output.clone().unwrap_or_default(),
            ..self.program.to_options()
        }
    }
}
