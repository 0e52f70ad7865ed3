//! The bounds that keep any source within a small stack, and within time and memory in proportion to its size.
#![allow(unexpected_cfgs, reason = "cargo-fuzz sets `fuzzing`")]

use wavesmith_isa::{Error, Span};

use crate::Result;
use crate::assembler::Assembler;

/// A named bound.
pub struct Limit {
    pub most: u64,
    /// What is counted, in the plural.
    what: &'static str,
}

/// A bound on work, as a power of two. A fuzzer gets far less, so that real hangs stand out from lawful long runs.
const fn work(power: u32) -> u64 {
    1 << if cfg!(fuzzing) { power - 10 } else { power }
}

pub const NESTING: Limit = Limit { most: 256, what: "nested macro calls, repetitions and includes" };
pub const EXPRESSION_DEPTH: Limit = Limit { most: 256, what: "nested parentheses and unary operators" };
pub const PARAMETERS: Limit = Limit { most: 1024, what: "parameters of one macro" };
pub const SUBSTITUTIONS: Limit = Limit { most: 1 << 22, what: "backslashes in one body" };
pub const EXPANSION: Limit = Limit { most: work(30), what: "bytes of text from macros, repetitions and includes" };
pub const SOURCE_SIZE: Limit = Limit { most: 1 << 31, what: "bytes of source files" };
pub const DATA_SIZE: Limit = Limit { most: work(29), what: "bytes of section data" };
pub const RESERVED_SIZE: Limit = Limit { most: 1 << 40, what: "bytes in a section without data" };
pub const ALIGNMENT: Limit = Limit { most: work(24), what: "bytes of alignment" };
pub const RECORDS: Limit = Limit { most: work(24), what: "symbols, unresolved terms and fields that wait for them" };
pub const EVALUATION: Limit = Limit { most: work(24), what: "repeated steps to evaluate symbols" };
pub const LAYOUT_PASSES: Limit = Limit { most: 200, what: "passes to settle sizes that depend on labels" };

/// What starting an expansion counts as, so that empty ones are bounded too.
pub const EXPANSION_OVERHEAD: u64 = 64;

impl Limit {
    #[inline]
    pub fn check(&self, count: u64, span: &Span) -> Result {
        if count <= self.most { Ok(()) } else { Err(self.exceeded(span.clone())) }
    }

    #[cold]
    pub fn exceeded(&self, span: Span) -> Error {
        Error::new(span, format!("this passes the limit of {} {}", self.most, self.what))
    }
}

impl Assembler<'_> {
    /// Like [`Limit::check`], for the limits after which going on would only repeat the error.
    #[inline]
    pub fn enforce(&mut self, limit: &Limit, count: u64, span: &Span) -> Result {
        limit.check(count, span).inspect_err(|_| self.stop())
    }

    /// Accounts for text that is about to be assembled once more.
    #[inline]
    pub fn spend(&mut self, bytes: u64, span: &Span) -> Result {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        self.enforce(&EXPANSION, self.expanded_bytes, span)?;
        // A symbol or a field takes the room of several terms.
        let records = self.expressions.len() + 2 * (self.symbols.len() + self.fields.len() + self.sections.gap_count());
        self.enforce(&RECORDS, records as u64, span)?;
        self.enforce(&DATA_SIZE, self.sections.data_size(), span)
    }
}
