//! Code object metadata: a tree of values that is YAML in source and MessagePack in a note.
//!
//! [`assemble`] and [`recover`] go from one to the other; [`kernels`] reads the tree. Spans are byte offsets
//! into the YAML.

mod kernels;
mod msgpack;
pub mod pal;
mod schema;
mod value;
mod yaml;

use wavesmith_isa::Error;
use wavesmith_target::Processor;

pub use kernels::{Argument, Kernel, Property, kernels};
pub use value::{Node, Value};

/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 64;

/// The owner and type of an ELF note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteKind {
    pub owner: &'static str,
    pub number: u32,
}

impl NoteKind {
    /// MessagePack, for HSA from code object version 3 on, and for PAL.
    pub const METADATA: NoteKind = NoteKind { owner: "AMDGPU", number: 32 };
    /// YAML text, in code object version 2.
    pub const VERSION_2_METADATA: NoteKind = NoteKind { owner: "AMD", number: 10 };
    /// The text of `.amd_amdgpu_isa`.
    pub const ISA_NAME: NoteKind = NoteKind { owner: "AMD", number: 11 };
    /// The words of `.amd_amdgpu_pal_metadata`.
    pub const PAL_REGISTERS: NoteKind = NoteKind { owner: "AMD", number: 12 };
}

/// Which words are booleans, where they have no tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Booleans {
    /// `true` and `false`, as in LLVM 22.
    Lowercase,
    /// Also `True`, `yes`, `off` and the others of YAML 1.1, as in LLVM 19.
    Yaml11,
}

impl Booleans {
    /// The choice of the last LLVM that had the processor.
    pub fn of(processor: &Processor) -> Booleans {
        if matches!(processor.name, "gfx940" | "gfx941") { Booleans::Yaml11 } else { Booleans::Lowercase }
    }
}

/// A note as YAML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recovered {
    /// The lines between the opening and the closing directive.
    pub yaml: String,
    /// Whether assembling them gives the note's bytes. It does not for a note from another writer with, say, keys
    /// out of order, integers wider than they need be, or a required key missing.
    pub is_exact: bool,
}

/// The tree of an `.amdgpu_metadata` block, checked against the HSA schema.
pub fn assemble(yaml: &[u8], booleans: Booleans) -> Result<Node<'_>, Error> {
    let mut root = yaml::read(yaml, booleans)?;
    schema::verify(&mut root)?;
    Ok(root)
}

/// The `.amdgpu_metadata` block for the contents of a [`NoteKind::METADATA`] note.
pub fn recover(note: &[u8]) -> Result<Recovered, Error> {
    recover_with(note, |yaml| assemble(yaml, Booleans::Lowercase))
}

fn recover_with(note: &[u8], assemble: fn(&[u8]) -> Result<Node<'_>, Error>) -> Result<Recovered, Error> {
    let yaml = Node::from_msgpack(note)?.to_yaml();
    let is_exact = assemble(yaml.as_bytes()).is_ok_and(|root| root.to_msgpack() == note);
    Ok(Recovered { yaml, is_exact })
}
