//! The directives, symbols and functions that are particular to AMD GPUs.

use wavesmith_isa::{Cursor, Parsed, Span};
use wavesmith_object::{Header, Os};
use wavesmith_target::Target;

use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::SymbolId;

/// The checks that [`Options::allowed`](crate::Options::allowed) can turn off.
pub const CHECKS: &[&str] = &[];

#[derive(Default)]
pub struct State {}

/// A function in an expression.
#[derive(Clone, Copy, Debug)]
pub enum Function {
    Max,
    Or,
}

impl Function {
    pub fn named(name: &[u8]) -> Option<Function> {
        match name {
            b"max" => Some(Function::Max),
            b"or" => Some(Function::Or),
            _ => None,
        }
    }

    /// `None` if it takes any number from one on.
    pub fn argument_count(self) -> Option<usize> {
        None
    }

    pub fn evaluate(self, arguments: &[i64], _target: Option<&Target>) -> Result<i64, String> {
        Ok(match self {
            Function::Max => arguments.iter().fold(i64::MIN, |most, &next| most.max(next)),
            Function::Or => arguments.iter().fold(0, |bits, next| bits | next),
        })
    }
}

/// Runs before the first line.
pub fn start(assembler: &mut Assembler<'_>) {
    if let Some(target) = assembler.options.target {
        assembler.set_target(Target { wave_size: assembler.options.wave_size.unwrap_or(target.wave_size), ..target });
    }
}

/// Takes the operands of the directive at `span`. `None` if the name is not known here.
pub fn directive(
    _assembler: &mut Assembler<'_>,
    _name: &[u8],
    _span: &Span,
    _cursor: &mut Cursor<'_>,
) -> Option<Result> {
    None
}

/// Runs after a label is defined.
pub fn label(_assembler: &mut Assembler<'_>, _label: SymbolId) {}

/// Runs before an instruction's bytes are emitted.
#[inline]
pub fn instruction(_assembler: &mut Assembler<'_>, _parsed: &Parsed, _span: &Span) {}

pub fn before_layout(_assembler: &mut Assembler<'_>) {}

pub fn after_layout(_assembler: &mut Assembler<'_>) {}

/// `None` without a target.
pub fn header(assembler: &Assembler<'_>) -> Option<Header> {
    let options = assembler.options;
    Some(Header::new(assembler.target()?, options.os.unwrap_or(Os::Hsa), options.code_object_version.unwrap_or(6)))
}
