//! What a check gives back, as plain data.

use std::fmt;

use foldhash::HashSet;
use wavesmith_asm::Diagnostic;
use wavesmith_disasm::ReadError;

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
    /// The instruction that it depends on, from the start of its own function. It is 0 if that is a caller.
    pub cause_offset: u64,
    /// The weakest instructions that mend it when put before `offset`, one on each line.
    pub fix: String,
    /// The wait states needed and those present, if the rule counts them.
    pub wait_states: Option<(u32, u32)>,
    /// All of it in words. For source, it has the lines and macro traces.
    pub diagnostic: Diagnostic,
}

impl Report {
    /// Adds the report of more code. What both leave unchecked is listed once.
    pub fn append(&mut self, mut other: Report) {
        let known: HashSet<_> = self.unchecked.iter().map(|note| &note.message).collect();
        other.unchecked.retain(|note| !known.contains(&note.message));
        self.findings.append(&mut other.findings);
        self.unchecked.append(&mut other.unchecked);
        self.functions += other.functions;
        self.instructions += other.instructions;
    }

    /// The findings, then what was not checked.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().map(|finding| &finding.diagnostic).chain(&self.unchecked)
    }
}

/// Why a file holds no code that can be checked.
#[derive(Debug)]
pub enum Error {
    /// It is not a file that holds code objects, or it is a damaged one.
    Container(wavesmith_bundle::Error),
    /// A code object in it is damaged.
    Object(ReadError),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Container(error) => error.fmt(f),
            Error::Object(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<wavesmith_bundle::Error> for Error {
    fn from(error: wavesmith_bundle::Error) -> Error {
        Error::Container(error)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Error {
        Error::Object(error)
    }
}
