//! What C passes in. Each unsafe function here needs its pointers to be null, or valid while its result is in use.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};
use std::io;

use wavesmith::{Assembler, File, NoFiles, Output, WaveSize};

use crate::outcome::Failure;

/// Bytes that belong to the caller.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Bytes {
    /// It may be NULL if the size is 0.
    pub data: *const c_void,
    /// How many there are.
    pub size: usize,
}

/// A symbol that is set before the first line.
#[repr(C)]
pub struct Definition {
    /// The symbol's name.
    pub name: *const c_char,
    /// Its value.
    pub value: i64,
}

/// What to assemble into.
#[repr(C)]
pub enum Format {
    /// A code object that a runtime can load.
    Loadable,
    /// An object for wavesmith_link.
    Relocatable,
    /// Only the bytes of the code.
    Raw,
}

/// Supplies the file that `.include` or `.incbin` calls `name` in the file `parent`, or returns false. The contents
/// must stay valid until the next call of it, or else until assembling returns. It must not throw or jump out.
pub type ResolveFn = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        name: *const c_char,
        parent: *const c_char,
        contents: *mut Bytes,
    ) -> bool,
>;

/// How to assemble. Zero is the default for every field.
#[repr(C)]
#[derive(Default)]
pub struct Options {
    /// Such as "gfx942" or "gfx90a:xnack-". By default, the source names it with `.amdgcn_target`.
    pub target: *const c_char,
    /// What messages call the source.
    pub name: *const c_char,
    /// A wavesmith_format.
    pub format: u32,
    /// 32 or 64. The default is 32 from GFX10 on.
    pub wave_size: u32,
    /// 4, 5 or 6, which is the default.
    pub code_object_version: u8,
    /// Adds missing waits and hardware hazards to the diagnostics. They do not make the call fail.
    pub check: bool,
    /// Describes the source in DWARF, with file names relative to this directory.
    pub debug_directory: *const c_char,
    /// Symbols to set.
    pub definitions: *const Definition,
    /// How many there are.
    pub definition_count: usize,
    /// The names of checks to turn off, separated by commas.
    pub allow: *const c_char,
    /// Without one, the source can read no file.
    pub resolver: ResolveFn,
    /// The resolver's first argument.
    pub context: *mut c_void,
}

pub unsafe fn slice<'a, T>(what: &str, start: *const T, count: usize) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::invalid(format!("`{what}` is NULL, but its size is {count}"))),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Failure::invalid(format!("`{what}` is too large"))),
        // SAFETY: as this module requires.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

pub unsafe fn text<'a>(start: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: as this module requires.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy())
}

impl Bytes {
    pub(crate) unsafe fn get<'a>(self) -> Result<&'a [u8], Failure> {
        // SAFETY: as this module requires.
        unsafe { slice("data", self.data.cast(), self.size) }
    }
}

impl Options {
    pub(crate) unsafe fn assemble(&self, source: &[u8]) -> Result<Output, Failure> {
        // SAFETY: as this module requires.
        let (assembler, name) = unsafe { (self.assembler()?, text(self.name).unwrap_or("<source>".into())) };
        let Some(resolver) = self.resolver else { return Ok(assembler.assemble_with(&name, source, &mut NoFiles)?) };
        let mut resolve = |name: &str, parent: &str| {
            let (c_name, c_parent, mut contents) = (CString::new(name)?, CString::new(parent)?, Bytes::default());
            // SAFETY: the resolver keeps the contract of `ResolveFn`, and its contents are copied at once.
            let supplied = unsafe {
                let is_found = resolver(self.context, c_name.as_ptr(), c_parent.as_ptr(), &mut contents);
                is_found.then(|| contents.get().ok()).flatten()
            };
            let contents = supplied.ok_or_else(|| io::Error::other("the resolver does not supply it"))?;
            Ok(File { name: name.to_owned(), contents: contents.to_vec() })
        };
        Ok(assembler.assemble_with(&name, source, &mut resolve)?)
    }

    unsafe fn assembler(&self) -> Result<Assembler, Failure> {
        // SAFETY: as this module requires.
        let (text, definitions) =
            unsafe { (|start| text(start), slice("definitions", self.definitions, self.definition_count)?) };
        let mut assembler = Assembler::new().format(format(self.format)?).check(self.check);
        if let Some(id) = text(self.target) {
            assembler = assembler.target(id.parse()?);
        }
        if self.wave_size != 0 {
            assembler = assembler.wave_size(wave_size(self.wave_size)?);
        }
        if self.code_object_version != 0 {
            assembler = assembler.code_object_version(self.code_object_version);
        }
        if let Some(directory) = text(self.debug_directory) {
            assembler = assembler.debug_information(directory);
        }
        for Definition { name, value } in definitions {
            assembler = assembler.define(text(*name).ok_or(Failure::invalid("a definition has no name"))?, *value);
        }
        Ok(text(self.allow).unwrap_or_default().split_terminator(',').fold(assembler, Assembler::allow))
    }
}

/// C may pass any number for an enumeration, so the field is an integer.
fn format(number: u32) -> Result<wavesmith::Format, Failure> {
    match number {
        _ if number == Format::Loadable as u32 => Ok(wavesmith::Format::Loadable),
        _ if number == Format::Relocatable as u32 => Ok(wavesmith::Format::Relocatable),
        _ if number == Format::Raw as u32 => Ok(wavesmith::Format::Raw),
        _ => Err(Failure::invalid(format!("{number} is not a wavesmith_format"))),
    }
}

fn wave_size(lanes: u32) -> Result<WaveSize, Failure> {
    match lanes {
        32 => Ok(WaveSize::Wave32),
        64 => Ok(WaveSize::Wave64),
        _ => Err(Failure::invalid(format!("the wave size must be 32 or 64, not {lanes}"))),
    }
}
