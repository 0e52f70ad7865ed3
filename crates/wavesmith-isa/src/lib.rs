//! What an instruction is: tables, decoding, encoding, text and legality. No I/O happens here.
//!
//! Start at [`Isa`]. Text becomes a [`Statement`], which is encoded into an [`Instruction`]; decoding gives an
//! [`Instruction`] too, and a [`Printer`] turns that into text. All of it follows the tables in `tables/`.

mod bits;
mod builder;
mod constant;
mod cursor;
mod decode;
mod encode;
mod error;
mod explain;
mod fixup;
mod hash;
mod instruction;
mod isa;
mod notation;
mod number;
mod operand;
mod parse;
mod print;
mod register;
mod rules;
mod size;
mod slot;
mod statement;
#[doc(hidden)]
pub mod survey;
mod tables;
mod text;

pub use builder::Builder;
pub use cursor::{Cursor, continues_name, short_word_length, starts_name};
pub use decode::Undecodable;
pub use encode::{Parsed, RegisterUsage};
pub use error::{Error, ErrorDetails, Span};
pub use explain::nearest;
pub use fixup::{Fixup, FixupKind};
pub use instruction::{Family, Flow, Instruction};
pub use isa::{Isa, Mnemonic};
pub use notation::predefined_constant;
pub use number::Number;
pub use operand::{Bank, DecodedOperand, Half, Operand, OperandValue, Register, Role, Storage};
pub use parse::{Expressions, Extent, Value};
pub use print::Printer;
pub use text::{Piece, Text, hex_digits};
