//! What a link takes.

use crate::Object;

/// An input with a section of this name asks for [`LinkOptions::page_aligned_segments`]. Source that was recovered
/// from the output of an old linker has one, to keep its addresses.
pub const PAGE_ALIGNED_SEGMENTS: &str = ".note.wavesmith.page-aligned";

/// An object to link. Every index in it must be in range, as it is after [`Object::parse`].
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// Its contents.
    pub object: &'a Object<'a>,
    /// Whether it is left out unless it defines a symbol that is needed, as a member of an archive is.
    pub lazy: bool,
}

/// How to link. With `drop_build_id`, the default is what `ld.lld -shared` does.
#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    /// Refuse references to undefined symbols, rather than leave them to the loader.
    pub no_undefined: bool,
    /// Keep the first of several definitions, rather than refuse them.
    pub allow_multiple_definitions: bool,
    /// Drop the sections that no exported symbol needs.
    pub gc_sections: bool,
    /// Bind references to this object's own definitions, even where the loader could replace them.
    pub symbolic: bool,
    /// Start each loaded segment at the start of a page.
    pub page_aligned_segments: bool,
    /// What to leave out of the parts that are not loaded.
    pub strip: Strip,
    /// Add a note that identifies the output.
    pub build_id: Option<BuildId>,
    /// Drop the build ID of an object that is linked alone. Otherwise it stays unless a new one is added, so that
    /// disassembled source gives its object back.
    pub drop_build_id: bool,
}

/// What to leave out of a linked file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    /// Keep everything.
    #[default]
    Nothing,
    /// The `.debug_*` sections.
    Debug,
    /// Those, and `.symtab`.
    All,
}

/// The contents of a build ID note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildId {
    /// A hash of the output, of this many bytes.
    Hash(u8),
    /// These bytes.
    Fixed(Vec<u8>),
}
