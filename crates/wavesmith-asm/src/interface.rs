//! What a caller hands to the assembler, and what it gets back.

use std::io;

use wavesmith_isa::{Isa, Parsed};
use wavesmith_object::{Object, Os, SectionId};
use wavesmith_target::{Target, WaveSize};

use crate::{Diagnostic, Location, Sources};

/// How to assemble. By default, the source says everything.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without one, `.amdgcn_target` must come before the first instruction.
    pub target: Option<Target>,
    /// The operating system of the triple. Without one, `.amdgcn_target` decides, or else it is HSA.
    pub os: Option<Os>,
    /// Overrides the target's wave size, also where the source names the target.
    pub wave_size: Option<WaveSize>,
    /// Holds until the source sets another.
    pub code_object_version: Option<u8>,
    /// Symbols that are set before the first line.
    pub definitions: Vec<(String, i64)>,
    /// The [`CHECKS`](crate::CHECKS) to leave out.
    pub allowed: Vec<String>,
    /// Describes the source itself in DWARF.
    pub describe_source: bool,
    /// The directory that relative paths in DWARF start from.
    pub debug_directory: String,
    /// The DWARF version to write, until the source implies another.
    pub dwarf_version: Option<u16>,
    /// No other object will be linked with this one, so a symbol that an instruction needs must be defined here.
    pub standalone: bool,
    /// Fills [`Assembly::instructions`].
    pub record_instructions: bool,
    /// Stops after this many distinct errors.
    pub error_limit: Option<usize>,
}

/// A file that source asked for.
#[derive(Clone, Debug)]
pub struct File {
    /// How messages and dependency lists name it.
    pub name: String,
    /// Its bytes, as they were saved.
    pub contents: Vec<u8>,
}

/// Finds the files that `.include` and `.incbin` name. Source can read nothing else.
pub trait Resolver {
    /// The file that is written as `name` in the file called `parent`.
    fn resolve(&mut self, name: &str, parent: &str) -> io::Result<File>;
}

impl<F: FnMut(&str, &str) -> io::Result<File>> Resolver for F {
    fn resolve(&mut self, name: &str, parent: &str) -> io::Result<File> {
        self(name, parent)
    }
}

/// A [`Resolver`] that refuses every file.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Resolver for NoFiles {
    fn resolve(&mut self, _name: &str, _parent: &str) -> io::Result<File> {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "this source may not read files"))
    }
}

/// The outcome of assembling.
#[derive(Debug)]
pub struct Assembly<'a> {
    /// `None` if there was an error.
    pub object: Option<Object<'static>>,
    /// The target at the end of the source.
    pub target: Option<Target>,
    /// Errors and warnings, in the order that they were found.
    pub diagnostics: Vec<Diagnostic>,
    /// What `.print` wrote.
    pub printed: Vec<u8>,
    /// The names of the files that the resolver supplied, each once.
    pub files_read: Vec<String>,
    /// Each instruction in source order, with [`Options::record_instructions`].
    pub instructions: Vec<InstructionSite>,
    /// Turns the locations of those instructions into lines and macro traces.
    pub sources: Sources<'a>,
}

/// Where an instruction lies in the object, and where it was written.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSite {
    /// The section that holds it.
    pub section: SectionId,
    /// Bytes from the start of that section.
    pub offset: u64,
    /// Its text.
    pub location: Location,
}

/// A statement that is left when macros and conditions have been expanded.
#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    /// A label's name as it was written.
    Label(&'a [u8]),
    /// A directive or an assignment as it was written. A block takes several lines.
    Directive(&'a [u8]),
    /// An instruction.
    Instruction {
        /// The instruction set in force.
        isa: &'a Isa,
        /// Its encoding.
        parsed: &'a Parsed,
        /// The text of the expression that its fixup waits for.
        pending: Option<&'a [u8]>,
    },
}
