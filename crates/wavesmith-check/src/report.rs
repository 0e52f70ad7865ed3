//! What a check gives back, as plain data.

use wavesmith_asm::Diagnostic;

/// The outcome of a check. Code is known to be clean only if it has no findings and nothing is unchecked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// In the order of the code.
    pub findings: Vec<Finding>,
    /// A warning for each place that could not be followed, and for each target without rules.
    pub unchecked: Vec<Diagnostic>,
    /// How many functions were read.
    pub functions: usize,
    /// How many instructions they hold.
    pub instructions: usize,
}

/// An instruction that may run too soon after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// One of [`rule_names`](crate::rule_names).
    pub rule: &'static str,
    /// Such as `gfx942:xnack-`.
    pub target: String,
    /// The kernel or function. It is empty for code without a symbol.
    pub function: String,
    /// The instruction that comes too soon, in bytes from the start of the function.
    pub offset: u64,
    /// The instruction that it depends on, counted in the same way.
    pub cause_offset: u64,
    /// The weakest instructions that mend it when put before `offset`, one on each line.
    pub fix: String,
    /// The wait states needed and those present, if the rule counts them.
    pub wait_states: Option<(u32, u32)>,
    /// All of it in words. For source, it has the lines and macro traces.
    pub diagnostic: Diagnostic,
}

impl Report {
    /// The findings, then what was not checked.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().map(|finding| &finding.diagnostic).chain(&self.unchecked)
    }
}
