//! The command line, as a way to spell [`Options`].

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::optimizing::check_name;
use crate::{Error, Options};

/// Shrinks and optimizes a JVM program: jars in, a smaller jar out that behaves the same.
#[derive(clap::Parser, Debug)]
#[command(name = "jarpress", version, arg_required_else_help = true)]
pub struct Arguments {
    /// Jars, jmods, class folders or class files; of two classes with one name, the first wins
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,

    /// The jar to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// ProGuard rules; repeatable. The manifest's entry points are kept without any
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,

    /// A JDK home, jar or folder that is referenced but not written; repeatable [default JDK: JAVA_HOME, else java on PATH]
    #[arg(long, value_name = "PATH")]
    lib: Vec<PathBuf>,

    /// Run just these optimizers, in this order; with an empty list, only lift and lower
    #[arg(long, value_name = "A,B,A", value_parser = pass_list)]
    passes: Option<PassList>,

    /// Leave these optimizers out
    #[arg(long, value_name = "A,B", value_parser = pass_list)]
    disable: Vec<PassList>,

    /// Write each decision to FILE, as JSON Lines
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,

    /// The number of worker threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Print the time that each stage took
    #[arg(long)]
    pub timings: bool,

    /// List every case of a grouped warning, and say which options of the rules are ignored
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Debug)]
struct PassList(Vec<String>);

fn pass_list(text: &str) -> Result<PassList, Error> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| check_name(name).map(|()| name.to_owned())).collect::<Result<_, _>>().map(PassList)
}

impl Arguments {
    /// The run that the arguments ask for.
    pub fn to_options(&self) -> Options {
        Options {
            rule_files: self.rules.clone(),
            libraries: self.lib.clone(),
            passes: self.passes.clone().map(|list| list.0),
            disabled_passes: self.disable.iter().flat_map(|list| list.0.clone()).collect(),
            threads: self.threads,
            remarks_file: self.remarks.clone(),
            verbose: self.verbose,
            ..Options::new(&self.inputs, &self.output)
        }
    }
}
