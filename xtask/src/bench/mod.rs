//! `cargo xtask bench`: times wavesmith beside LLVM 22 and prints Markdown tables. [`METHOD`] says how.
//!
//! It needs Linux, and Debian's `llvm-22`, `lld-22`, `clang-22`, `librocrand1` and `time`.

mod agreement;
mod in_process;
mod inputs;
mod measure;
mod process;
mod report;
mod rows;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use inputs::Inputs;
use measure::{Clock, Stopwatch};
use process::Call;
use rows::TABLES;

const METHOD: &str = "\
Each time is the median of whole-process runs, pinned to one core unless the row says two, with listings sent to \
/dev/null. The two commands of a row take turns, for at least seven rounds and three seconds; a command that needs \
over 20 seconds runs once. A first run checks the exit status, compares the outputs, and measures peak resident \
memory. Every strict check is on.";

#[derive(clap::Args)]
pub struct Arguments {
    /// The tables and rows to run, by the start of their names [default: all]
    names: Vec<String>,
    /// List the names
    #[arg(long)]
    list: bool,
    /// Print each row's commands, for a profiler, and run nothing
    #[arg(long)]
    commands: bool,
    /// The command to time, rather than one built here. The in-process rows still build their libraries
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// How to build
    #[arg(long, value_enum, default_value_t)]
    profile: Profile,
    /// MIOpen's src/kernels/dynamic_igemm; without it, the igemm row is left out
    #[arg(long, value_name = "DIR")]
    igemm: Option<PathBuf>,
    /// The host library that supplies shipped code objects
    #[arg(long, value_name = "FILE", default_value = "/usr/lib/x86_64-linux-gnu/librocrand.so.1")]
    library: PathBuf,
    /// What to time. Processor time is steadier on a busy machine, but shows no gain from a second core
    #[arg(long, value_enum, default_value_t)]
    clock: Clock,
}

impl Arguments {
    fn selects(&self, table: &str, row: &str) -> bool {
        let is_named = self.names.iter().any(|name| table.starts_with(name) || row.starts_with(name));
        let has_input = row != "igemm" || self.igemm.is_some() || self.names.iter().any(|name| name == row);
        (is_named || self.names.is_empty()) && has_input
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    if arguments.list {
        names().for_each(|(table, row)| println!("{table:12}{row}"));
        return Ok(());
    }
    for name in &arguments.names {
        let is_known = names().any(|(table, row)| table.starts_with(name) || row.starts_with(name));
        ensure!(is_known, "no table or row starts with `{name}`; --list shows them");
    }
    let inputs = Inputs::new(&arguments)?;
    let stopwatch = Stopwatch::new(arguments.clock, target_folder().join("bench/outputs"))?;
    let stopwatch = (!arguments.commands).then_some(&stopwatch);
    println!("{}\n\n{METHOD}", report::machine(arguments.clock)?);

    let mut failures = 0;
    for table in TABLES {
        let rows = table.rows.iter().filter(|row| arguments.selects(table.name, row.name));
        failures += print_table(&table.heading(), rows.map(|row| (row.name, row.run(&inputs, stopwatch))));
    }
    let rows: Vec<_> = in_process::ROWS.iter().filter(|row| arguments.selects(in_process::NAME, row.name)).collect();
    let lines = in_process::run(&rows, &inputs, stopwatch);
    failures += print_table(&in_process::heading(), rows.iter().map(|row| row.name).zip(lines));
    ensure!(failures == 0, "{failures} of the rows failed");
    Ok(())
}

/// Each row's name, after that of its table.
fn names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let processes = TABLES.iter().flat_map(|table| table.rows.iter().map(|row| (table.name, row.name)));
    processes.chain(in_process::ROWS.iter().map(|row| (in_process::NAME, row.name)))
}

/// Prints each row as it is measured, and counts those that fail.
fn print_table(heading: &str, rows: impl Iterator<Item = (&'static str, anyhow::Result<String>)>) -> usize {
    let mut failures = 0;
    for (index, (name, line)) in rows.enumerate() {
        if index == 0 {
            println!("\n{heading}");
        }
        match line {
            Ok(line) => println!("{line}"),
            Err(error) => {
                eprintln!("error: {name}: {error:#}");
                failures += 1;
            }
        }
    }
    failures
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn target_folder() -> PathBuf {
    workspace().join("target")
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Profile {
    #[default]
    Release,
    /// Quick to build, for work on the benchmark itself
    Dev,
}

impl Profile {
    /// Builds what the flags select, and gives the folder of the results.
    fn build(self, selection: &str) -> anyhow::Result<PathBuf> {
        let (flag, folder) = match self {
            Profile::Release => ("--release", "release"),
            Profile::Dev => ("", "debug"),
        };
        let cargo = Call::new(env!("CARGO")).flags("build --quiet").flags(flag).flags(selection);
        let mut cargo = cargo.argument("--target-dir").argument(target_folder()).command();
        // As maturin does: the interpreter supplies Python's symbols.
        cargo.current_dir(workspace()).env("PYO3_BUILD_EXTENSION_MODULE", "1");
        eprintln!("building {selection}");
        ensure!(cargo.status().context("cannot run cargo")?.success(), "the build failed");
        Ok(target_folder().join(folder))
    }
}
