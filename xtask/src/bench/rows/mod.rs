//! What is timed. A row makes its input and gives two ways to process it.

mod headline;
mod igemm;
mod scaling;
mod wide;

use super::agreement::Agreement;
use super::inputs::{Input, Inputs};
use super::measure::{Case, Cost, Stopwatch};
use super::process::Call;
use super::report;

pub const TABLES: &[Table] = &[headline::TABLE, wide::TABLE, scaling::CORES, scaling::SIZES];

pub struct Table {
    pub name: &'static str,
    pub title: &'static str,
    /// The headings of the two times. A ratio is the baseline's figure over the subject's.
    pub subject: &'static str,
    pub baseline: &'static str,
    pub rows: &'static [Row],
}

pub struct Row {
    pub name: &'static str,
    pub work: &'static str,
    pub goal: &'static str,
    pub prepare: fn(&Inputs) -> anyhow::Result<Case>,
}

impl Table {
    pub fn heading(&self) -> String {
        let columns = ["Row", "Work", "Input", self.subject, self.baseline, "Ratio", "Goal", "Peak memory", "Ratio"];
        report::heading(self.title, &columns)
    }
}

impl Row {
    /// The row's line of its table. Without a stopwatch, the first call of each side.
    pub fn run(&self, inputs: &Inputs, stopwatch: Option<&Stopwatch>) -> anyhow::Result<String> {
        let case = (self.prepare)(inputs)?;
        match stopwatch {
            Some(stopwatch) => Ok(self.line(&case.size, &stopwatch.compare(&case)?)),
            None => Ok(report::commands(self.name, case.sides().filter_map(|side| side.calls.first()))),
        }
    }

    fn line(&self, size: &str, costs: &[Cost]) -> String {
        let time = |side: usize| costs.get(side).map_or(String::new(), |cost| report::time(cost.time));
        let ratio = |figure: fn(&Cost) -> f64| match costs {
            [subject, baseline] => format!("{}x", report::rounded(figure(baseline) / figure(subject))),
            _ => String::new(),
        };
        let peaks: Vec<_> = costs.iter().map(|cost| report::rounded(cost.peak_kibibytes as f64 / 1024.0)).collect();
        let peaks = format!("{} MiB", peaks.join(" and "));
        let (speed, memory) = (ratio(|cost| cost.time.as_secs_f64()), ratio(|cost| cost.peak_kibibytes as f64));
        report::line(&[self.name, self.work, size, &time(0), &time(1), &speed, self.goal, &peaks, &memory])
    }
}

fn case(input: Input, subject: Call, baseline: Call, agreement: Agreement) -> anyhow::Result<Case> {
    Ok(Case::pair(input.size, [subject, baseline].map(|call| call.argument(&input.path)), agreement))
}

fn alone(input: Input, call: Call) -> Case {
    Case { size: input.size, subject: call.argument(input.path).into(), baseline: None, agreement: Agreement::None }
}

/// The same flags for a subcommand and for the LLVM tool that it stands in for.
fn drop_in(inputs: &Inputs, tool: &str, flags: &str, input: Input, agreement: Agreement) -> anyhow::Result<Case> {
    let llvm = match tool {
        "ld" => "ld.lld-22".to_owned(),
        _ => format!("llvm-{tool}-22"),
    };
    case(input, inputs.wavesmith(tool).flags(flags), Call::new(llvm).flags(flags), agreement)
}

fn object_flags(processor: &str) -> String {
    format!("-triple=amdgcn-amd-amdhsa -mcpu={processor} -filetype=obj")
}

fn assemble(inputs: &Inputs, processor: &str, source: Input) -> anyhow::Result<Case> {
    drop_in(inputs, "mc", &format!("{} -o out.o", object_flags(processor)), source, Agreement::Sections)
}

fn list(inputs: &Inputs, flags: &str, object: Input) -> anyhow::Result<Case> {
    drop_in(inputs, "objdump", flags, object, Agreement::Bytes)
}
