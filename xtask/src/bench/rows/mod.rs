//! What is timed. A row makes its input and gives two ways to process it.

mod headline;
mod igemm;
mod scaling;
mod wide;

use super::agreement::Agreement;
use super::inputs::{Input, Inputs};
use super::measure::Case;
use super::process::Call;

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

/// About 400,000 lines of compiler output.
fn plain(inputs: &Inputs, processor: &str) -> anyhow::Result<Input> {
    let kernels = if processor.starts_with("gfx9") { 240 } else { 220 };
    inputs.compiled(&format!("plain-{processor}"), kernels, &format!("-mcpu={processor}"))
}
