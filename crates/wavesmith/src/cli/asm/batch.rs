//! Many sources in one call, on all cores.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};
use wavesmith_asm::{Diagnostic, Severity};

use super::report::MessageFormat;
use super::{Job, output_name};

/// Assembles each input into `folder`. One that fails does not stop the others.
pub fn run(job: &Job<'_>, folder: &Path) -> anyhow::Result<ExitCode> {
    let (inputs, format) = (&job.arguments.inputs, job.arguments.source.message_format);
    let outputs = outputs(inputs, folder, job.arguments.format().1)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let progress = ProgressBar::new(inputs.len() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left")?);
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < inputs.len()) {
            let diagnostics = job.assemble(&inputs[index], &outputs[index]);
            if !diagnostics.is_empty() && progress.suspend(|| format.show(&diagnostics)) != ExitCode::SUCCESS {
                failures.fetch_add(1, Ordering::Relaxed);
            }
            progress.inc(1);
        }
    };
    let threads = job.arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    thread::scope(|scope| {
        for _ in 1..threads.min(inputs.len()) {
            // The others take the share of a thread that cannot be started.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    progress.finish_and_clear();
    Ok(summarise(failures.into_inner(), inputs.len(), format))
}

fn summarise(failures: usize, total: usize, format: MessageFormat) -> ExitCode {
    let summary =
        (failures > 0).then(|| Diagnostic::new(Severity::Error, format!("{failures} of {total} files failed")));
    format.show(summary.as_slice())
}

/// The output for each input. No two may be the same.
fn outputs(inputs: &[PathBuf], folder: &Path, extension: &str) -> anyhow::Result<Vec<PathBuf>> {
    let mut sources = HashMap::new();
    let output = |input| {
        let output = folder.join(output_name(input, extension)?);
        if let Some(other) = sources.insert(output.clone(), input) {
            bail!("{} and {} would both be written to {}", Path::display(other), input.display(), output.display());
        }
        Ok(output)
    };
    inputs.iter().map(PathBuf::as_path).map(output).collect()
}
