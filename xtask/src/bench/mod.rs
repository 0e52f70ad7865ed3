//! `cargo xtask bench`: times wavesmith beside LLVM 22 and prints Markdown tables. [`METHOD`] says how.
//!
//! It needs Linux, and Debian's `llvm-22`, `lld-22`, `clang-22`, `librocrand1` and `time`.

mod agreement;
mod inputs;
mod measure;
mod process;
mod report;
mod rows;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use inputs::Inputs;
use measure::{Clock, Stopwatch};
use rows::{Row, TABLES, Table};

const METHOD: &str = "\
Each time is the median of whole-process runs, pinned to one core unless the row says two, with listings sent to \
/dev/null. The two commands of a row take turns, for at least three rounds and a second; a command that needs over 20 \
seconds runs once. A first run checks the exit status, compares the outputs, and measures peak resident memory. \
Every strict check is on.";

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
    /// The wavesmith to time [default: a release build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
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
        self.names.is_empty() || self.names.iter().any(|name| table.starts_with(name) || row.starts_with(name))
    }

    fn rows(&self, table: &Table) -> Vec<&'static Row> {
        let available = |row: &Row| row.name != "igemm" || self.igemm.is_some();
        table.rows.iter().filter(|row| self.selects(table.name, row.name) && available(row)).collect()
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    if arguments.list {
        for table in TABLES {
            println!("{}: {}", table.name, table.rows.iter().map(|row| row.name).collect::<Vec<_>>().join(" "));
        }
        return Ok(());
    }
    ensure!(TABLES.iter().any(|table| !arguments.rows(table).is_empty()), "nothing is selected; see --list and --help");
    let inputs = Inputs::new(&arguments)?;
    let stopwatch = Stopwatch::new(arguments.clock, target_folder().join("bench/outputs"))?;
    println!("{}\n\n{METHOD}", report::machine(arguments.clock)?);
    let mut failures = 0;
    for table in TABLES {
        failures += run_table(table, &arguments, &inputs, &stopwatch);
    }
    ensure!(failures == 0, "{failures} of the rows failed");
    Ok(())
}

/// Prints each row as it is measured, and counts those that fail.
fn run_table(table: &Table, arguments: &Arguments, inputs: &Inputs, stopwatch: &Stopwatch) -> usize {
    let rows = arguments.rows(table);
    if !rows.is_empty() && !arguments.commands {
        println!("\n{}", report::heading(table));
    }
    let mut failures = 0;
    for row in rows {
        let line = (row.prepare)(inputs).and_then(|case| match arguments.commands {
            true => Ok(report::commands(row, &case)),
            false => Ok(report::row(row, &case, &stopwatch.compare(&case)?)),
        });
        match line {
            Ok(line) => println!("{line}"),
            Err(error) => {
                eprintln!("error: {}: {error:#}", row.name);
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

/// Builds with the release profile, and gives the folder of the results.
fn build_release(selection: &[&str]) -> anyhow::Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--release", "--target-dir"]).arg(target_folder()).args(selection);
    ensure!(cargo.status().context("cannot run cargo")?.success(), "the release build failed");
    Ok(target_folder().join("release"))
}
