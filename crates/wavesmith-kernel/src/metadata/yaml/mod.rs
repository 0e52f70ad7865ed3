//! The tree to and from YAML, in the dialect that LLVM's assembler reads.
//!
//! That dialect has the assembler's `;` and `//` comments, lets tabs indent, and has no aliases. General YAML
//! libraries refuse the first two, and take longer over a small kernel's metadata than all the rest of assembling it.

mod read;
mod scan;
mod write;

pub(super) use read::sort_entries;
