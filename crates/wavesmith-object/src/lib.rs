//! What a code object is: its ELF file, and linking. No I/O happens here.

mod model;

pub use model::{Group, Header, Object, Relocation, Section, SectionData, SectionId, Symbol, SymbolId, SymbolPlace};
