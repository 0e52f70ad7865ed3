//! The libraries, timed inside a process. A small program in each language prints its own times.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::inputs::Inputs;
use super::measure::Stopwatch;
use super::process::Call;
use super::{report, target_folder, workspace};

pub const NAME: &str = "in-process";

const ROUNDS: usize = 7;

pub struct Row {
    pub name: &'static str,
    work: &'static str,
    goal: &'static str,
    /// Builds the program.
    prepare: fn(&Inputs) -> anyhow::Result<Call>,
    /// Describes the seconds that one unit of work takes.
    figure: fn(f64) -> String,
}

pub const ROWS: &[Row] = &[
    Row {
        name: "decode",
        work: "Decoding compiler output for gfx942, from Rust",
        goal: "100 million",
        prepare: |inputs| Ok(rust(inputs)?.flags("decode").argument(inputs.compiled_object("gfx942")?.path)),
        figure: |seconds| format!("{} million instructions a second", report::rounded(1e-6 / seconds)),
    },
    Row {
        name: "rust",
        work: "The 100-instruction kernel to a loadable object, from Rust",
        goal: "50 µs",
        prepare: |inputs| Ok(rust(inputs)?.flags("assemble").argument(inputs.example().path)),
        figure: time,
    },
    Row { name: "python", work: "The same from Python", goal: "within 20% of Rust", prepare: python, figure: time },
    Row { name: "c-library", work: "The same from C", goal: "within 20% of Rust", prepare: c, figure: time },
];

pub fn heading() -> String {
    report::heading("In process (the median of batches, on one core)", &["Row", "Work", "wavesmith", "Goal"])
}

/// The line of each row. Their programs take turns, so that a slow spell of the machine falls on all of them.
pub fn run(rows: &[&Row], inputs: &Inputs, stopwatch: Option<&Stopwatch>) -> Vec<anyhow::Result<String>> {
    let mut trials: Vec<_> = rows.iter().map(|row| Ok(((row.prepare)(inputs)?, String::new()))).collect();
    if let Some(stopwatch) = stopwatch {
        for _ in 0..ROUNDS {
            let again = |trial: anyhow::Result<(Call, String)>| {
                let (call, earlier) = trial?;
                let printed = stopwatch.pinned(1, || call.output())?;
                Ok((call, earlier + &printed))
            };
            trials = trials.into_iter().map(again).collect();
        }
    }
    let lines = rows.iter().zip(trials).map(|(row, trial)| {
        let (call, printed) = trial?;
        if stopwatch.is_some() { row.line(&printed) } else { Ok(report::commands(row.name, [&call])) }
    });
    lines.collect()
}

impl Row {
    fn line(&self, printed: &str) -> anyhow::Result<String> {
        let mut times = printed.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        times.sort_by(f64::total_cmp);
        let median = times.get(times.len() / 2).context("the program printed no time")?;
        Ok(report::line(&[self.name, self.work, &(self.figure)(*median), self.goal]))
    }
}

fn time(seconds: f64) -> String {
    report::time(Duration::from_secs_f64(seconds))
}

fn timer_source(extension: &str) -> PathBuf {
    workspace().join(file!()).with_file_name("timer").with_extension(extension)
}

fn rust(inputs: &Inputs) -> anyhow::Result<Call> {
    Ok(Call::new(inputs.profile.build("--package xtask --bin timer")?.join("timer")))
}

fn python(inputs: &Inputs) -> anyhow::Result<Call> {
    let module = inputs.profile.build("--package wavesmith-python")?.join("lib_native.so");
    let folder = target_folder().join("bench/python");
    fs::create_dir_all(&folder)?;
    Call::new("cp")
        .flags("--recursive")
        .argument(workspace().join("bindings/python/wavesmith"))
        .argument(&folder)
        .output()?;
    fs::copy(module, folder.join("wavesmith/_native.so"))?;
    // Python looks for modules beside the script.
    fs::copy(timer_source("py"), folder.join("timer.py"))?;
    Ok(Call::new("python3").argument(folder.join("timer.py")).argument(inputs.example().path))
}

fn c(inputs: &Inputs) -> anyhow::Result<Call> {
    let library = inputs.profile.build("--package wavesmith-c")?.join("libwavesmith.a");
    let program = target_folder().join("bench/timer");
    let compiler = Call::new("cc").flags("-O2 -I").argument(workspace().join("bindings/c/include"));
    compiler.argument(timer_source("c")).argument(library).flags("-lm -o").argument(&program).output()?;
    Ok(Call::new(program).argument(inputs.example().path))
}
