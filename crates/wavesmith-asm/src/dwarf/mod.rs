//! Debug information: line tables, call frames, and the description of the source itself.

use wavesmith_isa::{Cursor, Span};

use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::SymbolId;

#[derive(Default)]
pub struct State {}

/// Runs before the first line.
pub fn start(_assembler: &mut Assembler<'_>) {}

/// Takes the operands of the directive at `span`, whose name is in lower case. `None` if it is not known here.
pub fn directive(
    _assembler: &mut Assembler<'_>,
    _name: &[u8],
    _span: &Span,
    _cursor: &mut Cursor<'_>,
) -> Option<Result> {
    None
}

/// Runs after a label is defined.
pub fn label(_assembler: &mut Assembler<'_>, _label: SymbolId, _span: &Span) {}

/// Runs before an instruction's bytes are emitted.
#[inline]
pub fn instruction(_assembler: &mut Assembler<'_>, _span: &Span) {}

pub fn before_layout(_assembler: &mut Assembler<'_>) {}

pub fn after_layout(_assembler: &mut Assembler<'_>) {}
