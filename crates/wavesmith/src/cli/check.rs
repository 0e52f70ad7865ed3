//! `wavesmith check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde_json::json;
use wavesmith_asm::{Diagnostic, Options, Severity};
use wavesmith_check::{Finding, Report};

use crate::asm::report::{MessageFormat, as_json};
use crate::asm::{SourceArguments, input_name};
use crate::disasm::selection::Selection;
use crate::files::{self, Contents};

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, code objects or files that hold them, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    source: SourceArguments,
    #[command(flatten)]
    selection: Selection,
}

/// The exit codes. That of the worst input is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    NoFindings = 0,
    Findings = 1,
    Unreadable = 2,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let verdicts = arguments.inputs.iter().map(|input| {
        judge(input, &arguments).unwrap_or_else(|error| {
            let _ = arguments.source.message_format.show(&[Diagnostic::new(Severity::Error, format!("{error:#}"))]);
            Verdict::Unreadable
        })
    });
    Ok(ExitCode::from(verdicts.max().unwrap_or(Verdict::NoFindings) as u8))
}

fn judge(input: &Path, arguments: &Arguments) -> anyhow::Result<Verdict> {
    let (name, file, source) = (input_name(input), files::read(input)?, &arguments.source);
    let report = if matches!(wavesmith_bundle::find(&file).next(), Some(Err(wavesmith_bundle::Error::UnknownFormat))) {
        ensure!(
            arguments.selection.is_everything(),
            "{name} is source, so it is checked whole; --mcpu sets its target"
        );
        let options = Options { record_instructions: true, ..source.options()? };
        let assembly = wavesmith_asm::assemble(&name, &file, &options, &mut source.search_path());
        let _ = source.message_format.show(&assembly.diagnostics);
        if assembly.object.is_none() {
            return Ok(Verdict::Unreadable);
        }
        wavesmith_check::check_assembly(&assembly, &source.allow)
    } else {
        check_binary(&file, arguments).with_context(|| format!("cannot check {name}"))?
    };
    ensure!(report.functions > 0, "{name} holds no code");
    // With standard error gone, the exit code is all that is left to say it with.
    let _ = io::stderr().write_all(render(&name, &report, source).as_bytes());
    Ok(if report.findings.is_empty() { Verdict::NoFindings } else { Verdict::Findings })
}

fn check_binary(file: &Contents, Arguments { source, selection, .. }: &Arguments) -> anyhow::Result<Report> {
    let (selection, mut report) = (selection.or_target(source.mcpu.as_deref()), Report::default());
    selection.visit(file, true, |found| {
        let mut object = found.parse()?;
        source.options()?.wave_size.map(|wave_size| object.assume_wave_size(wave_size)).transpose()?;
        let mut functions = object.functions();
        let chosen = selection.chosen_kernels(&functions.iter().map(|function| function.name).collect::<Vec<_>>());
        functions.retain(|function| chosen.contains(function.name));
        report.append(wavesmith_check::check_functions(&functions, &source.allow));
        Ok(())
    })?;
    Ok(report)
}

fn render(name: &str, report: &Report, source: &SourceArguments) -> String {
    let limit = if source.error_limit == 0 { usize::MAX } else { source.error_limit };
    let (findings, unchecked) = (report.findings.iter().take(limit), report.unchecked.iter().take(limit));
    let is_cut_short = report.findings.len().max(report.unchecked.len()) > limit;
    if source.message_format == MessageFormat::Json {
        let values = findings.map(|finding| (&finding.diagnostic, Some(finding))).chain(unchecked.map(|it| (it, None)));
        return values.map(|(diagnostic, finding)| json_line(name, diagnostic, finding)).collect();
    }
    let diagnostics: Vec<_> = findings.map(|finding| &finding.diagnostic).chain(unchecked).cloned().collect();
    let hint = if is_cut_short { "; --error-limit 0 shows everything" } else { "" };
    format!("{}{name}: {}{hint}\n", source.message_format.render(&diagnostics), summary(report))
}

fn json_line(name: &str, diagnostic: &Diagnostic, finding: Option<&Finding>) -> String {
    let mut value = as_json(diagnostic);
    value["input"] = json!(name);
    if let Some(finding) = finding {
        value["rule"] = json!(finding.rule);
        value["target"] = json!(finding.target);
        value["function"] = json!(finding.function);
        value["offset"] = json!(finding.offset);
        value["cause_offset"] = json!(finding.cause_offset);
        value["fix"] = json!(finding.fix);
        value["wait_states"] =
            json!(finding.wait_states.map(|(needed, present)| json!({"needed": needed, "present": present})));
    }
    format!("{value}\n")
}

fn summary(report: &Report) -> String {
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let findings =
        if report.findings.is_empty() { "no findings".to_owned() } else { count(report.findings.len(), "finding") };
    let caveat = if report.unchecked.is_empty() { "" } else { ", but not everything could be checked" };
    format!(
        "{findings} in {} and {}{caveat}",
        count(report.functions, "function"),
        count(report.instructions, "instruction")
    )
}
