//! From code objects to text: listings, editable source, and plain data about functions and kernels.
//!
//! Start with [`CodeObject`]. No I/O happens here, except through a writer that the caller supplies.

mod address_arithmetic;
mod code_object;
mod demangle;
mod functions;
mod hex;
mod instructions;
mod kernels;
mod launch;
mod listing;
mod source;

pub use code_object::{CodeObject, Place};
pub use demangle::demangle;
pub use functions::Function;
pub use hex::{HexError, parse_hex};
pub use instructions::{Decoded, Instructions};
pub use kernels::{Argument, Kernel};
pub use listing::{ListingOptions, Table};
pub use source::SourceOptions;
pub use wavesmith_object::ReadError;
