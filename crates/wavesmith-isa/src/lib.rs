//! What an instruction is: tables, decoding, encoding, text and legality. No I/O happens here.

mod cursor;
mod error;
mod number;
mod operand;
mod outline;
mod text;

pub use cursor::{Cursor, continues_name, starts_name};
pub use error::{Error, ErrorDetails, Span};
pub use number::Number;
pub use operand::{Bank, DecodedOperand, Half, Operand, OperandValue, Register, Role, Storage};
pub use outline::*;
pub use text::{Piece, Text, hex_digits};
