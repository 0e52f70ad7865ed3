//! The tree to and from YAML, in the dialect that LLVM's assembler reads.
//!
//! That dialect has the assembler's `;` and `//` comments, takes tabs in indentation, and has no aliases. General
//! YAML libraries know neither the comments nor the tabs, and are five times slower at giving events than this
//! reader is at giving the tree.

mod read;
mod scan;
mod write;

pub(super) use read::{read, sort_entries};
