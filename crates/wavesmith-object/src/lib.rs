//! What a code object is: its ELF file, and linking. No I/O happens here.

pub mod abi;
mod elf;
mod header;
mod image;
mod link;
mod model;
mod note;
mod read;
mod write;

pub use header::Os;
pub use image::Image;
pub use link::{
    BuildId, Input, LinkError, LinkErrors, LinkOptions, PAGE_ALIGNED_SEGMENTS, ReferenceProblem, Strip, link,
};
pub use model::{Group, Header, Object, Relocation, Section, SectionData, SectionId, Symbol, SymbolId, SymbolPlace};
pub use note::Note;
pub use read::ReadError;
