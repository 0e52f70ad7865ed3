//! The AMD GPU assembly language: source text in, a relocatable object out. No I/O happens here.
//!
//! Start at [`assemble`]. One pass over the source (`statement`) fills sections with finished bytes. What cannot be
//! known yet leaves a gap, which `layout` sizes, or a pending field, which `fixups` fills or turns into a relocation.

mod amdgpu;
mod assembler;
mod diagnostic;
mod directives;
mod dwarf;
mod emit;
mod expression;
mod fixups;
mod interface;
mod layout;
mod limits;
mod macros;
mod names;
mod output;
mod report;
mod section;
mod source;
mod statement;
mod stray;
mod symbols;
mod syntax;

pub use amdgpu::CHECKS;
pub use assembler::{assemble, expand};
pub use diagnostic::{Call, Diagnostic, Label, Place, Severity};
pub use interface::{Assembly, File, InstructionSite, NoFiles, Options, Resolver, Statement};
pub use source::{Location, Sources, decode_text};

type Result<T = (), E = wavesmith_isa::Error> = std::result::Result<T, E>;
