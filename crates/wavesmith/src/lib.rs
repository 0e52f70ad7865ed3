//! An assembler, linker and disassembler for AMD GPUs, from GFX6 to GFX12.5.
//!
//! ```
//! let source = "
//!     .globl answer
//!     answer:
//!         v_mov_b32 v0, 42
//!         s_endpgm";
//! let loadable = wavesmith::assemble(source, "gfx942")?;
//! assert!(wavesmith::disassemble(&loadable)?.contains("v_mov_b32_e32 v0, 42"));
//! # Ok::<(), wavesmith::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Assemble | [`assemble`], or [`Assembler`] for options and includes |
//! | Link several objects | [`link`], or [`Linker`] for options |
//! | Turn a code object into source | [`disassemble`] |
//! | Look at kernels and functions | [`CodeObject`] |
//! | Find the code objects in a bundle or a host library | [`extract`] |
//! | Decode, build or look up instructions | [`Isa`] |
//! | Find missing waits and hazards | [`check`], [`Assembler::check`] |
//!
//! Everything happens in memory: the library opens no file, prints nothing and has no global state, and its types are
//! [`Send`] and [`Sync`]. A failure is an [`Error`] that holds [`Diagnostic`]s.
//!
//! The default feature `cli` builds the `wavesmith` command. Leave it out with `default-features = false`.

#![deny(missing_docs)]

mod assembler;
mod check;
mod code_object;
mod error;
mod instruction;
mod isa;
mod kernel;
mod linker;

pub use assembler::{Assembler, Format, Output, assemble};
pub use check::check;
pub use code_object::{CodeObject, Extracted, Function, disassemble, extract};
pub use error::{Error, ErrorKind, Result};
pub use instruction::{Instruction, Instructions, Undecodable};
pub use isa::{Builder, Isa};
pub use kernel::Kernel;
pub use linker::{Linker, link};
pub use wavesmith_asm::{Call, Diagnostic, File, Label, NoFiles, Place, Resolver, Severity};
pub use wavesmith_check::{Finding, Report};
pub use wavesmith_disasm::Argument;
pub use wavesmith_isa::{Bank, DecodedOperand, Family, Flow, Half, Operand, OperandValue, Register, Role, Storage};
pub use wavesmith_target::{Generation, PROCESSORS, Processor, Setting, Target, TargetError, WaveSize};

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
