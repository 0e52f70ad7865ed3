//! Reading code objects, and the files that hold them.

use std::borrow::Cow;

use wavesmith_bundle::Entry;
use wavesmith_disasm::SourceOptions;

use crate::{Error, Instructions, Isa, Kernel, Result, Target};

/// Turns a code object into source that assembles to the same code, data, notes and symbols.
///
/// The file may also be a bundle or a host library with just one code object; [`extract`] serves those with more.
pub fn disassemble(file: &[u8]) -> Result<String> {
    match &extract(file)?[..] {
        [only] => Ok(CodeObject::parse(&only.bytes)?.source()),
        all => Err(Error::object(format!("the file holds {} code objects; choose one with `extract`", all.len()))),
    }
}

/// A code object that [`extract`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extracted<'a> {
    /// Its target ID, such as `gfx90a:xnack-`. The processor may be one that this library does not know.
    pub target: String,
    /// Its ELF file. It is borrowed unless it was compressed.
    pub bytes: Cow<'a, [u8]>,
}

/// The code objects in an offload bundle, a HIP program, library or object, or an archive. A code object gives itself.
///
/// ```
/// let file = wavesmith::assemble("s_endpgm", "gfx90a:xnack-")?;
/// assert_eq!(wavesmith::extract(&file)?[0].target, "gfx90a:xnack-");
/// # Ok::<(), wavesmith::Error>(())
/// ```
pub fn extract(file: &[u8]) -> Result<Vec<Extracted<'_>>> {
    let mut found = Vec::new();
    for bundle in wavesmith_bundle::find(file) {
        for entry in bundle.map_err(Error::object)?.entries().filter(Entry::is_code_object) {
            let target = match entry.target_id() {
                Some(id) => id.to_owned(),
                None => CodeObject::parse(entry.data)?.target().to_string(),
            };
            let bytes = match file.element_offset(&entry.data[0]) {
                Some(start) => Cow::Borrowed(&file[start..][..entry.data.len()]),
                None => Cow::Owned(entry.data.to_vec()),
            };
            found.push(Extracted { target, bytes });
        }
    }
    Ok(found)
}

/// An AMD GPU ELF file, loadable or relocatable. It borrows the file's bytes.
///
/// ```
/// let file = wavesmith::assemble("wait: s_sleep 1\ns_branch wait", "gfx942")?;
/// let object = wavesmith::CodeObject::parse(&file)?;
/// let function = &object.functions()[0];
/// let branch = function.instructions().last().unwrap()?;
/// assert_eq!((&*function.name, branch.branch_target()), ("wait", Some(function.address)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CodeObject<'a>(wavesmith_disasm::CodeObject<'a>);

/// A kernel's code, a function, or a run of code that no symbol describes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function<'a> {
    /// The name of its symbol, not demangled. It is empty if there is none.
    pub name: Cow<'a, str>,
    /// The address of the first instruction. Before linking, every section starts at 0.
    pub address: u64,
    /// The instructions, without the padding after them.
    pub code: &'a [u8],
    /// The object's target, with this function's wave size.
    pub target: Target,
    /// Whether hardware launches it.
    pub is_kernel: bool,
}

impl<'a> CodeObject<'a> {
    /// Reads a `.o`, `.co` or `.hsaco` file.
    pub fn parse(file: &'a [u8]) -> Result<CodeObject<'a>> {
        wavesmith_disasm::CodeObject::parse(file).map(CodeObject).map_err(Error::object)
    }

    /// Treats bare machine code as a relocatable object without symbols.
    pub fn from_code(code: &'a [u8], target: Target) -> CodeObject<'a> {
        CodeObject(wavesmith_disasm::CodeObject::from_code(code, target))
    }

    /// The processor and its modes. Each [`Function`] has a wave size of its own.
    pub fn target(&self) -> Target {
        *self.0.target()
    }

    /// The code object version, which only objects for HSA have.
    pub fn version(&self) -> Option<u8> {
        self.0.header().code_object_version()
    }

    /// Whether it is linked, rather than relocatable.
    pub fn is_loadable(&self) -> bool {
        self.0.is_linked()
    }

    /// The kernels, in the order of their code. It fails if the metadata is damaged.
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        Ok(self.0.kernels_with_arguments().map_err(Error::object)?.into_iter().map(Kernel::new).collect())
    }

    /// All the code, in order, without padding and data.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.0.functions().into_iter().map(Function::new).collect()
    }

    /// Source that assembles to the same code, data, notes and symbols.
    pub fn source(&self) -> String {
        let mut text = Vec::new();
        self.0.write_source(&SourceOptions::default(), &mut text, &mut |_| {}).expect("a vector takes every write");
        String::from_utf8(text).expect("source escapes every byte that is not text")
    }
}

impl<'a> Function<'a> {
    fn new(function: wavesmith_disasm::Function<'a>) -> Function<'a> {
        let wavesmith_disasm::Function { name, address, code, target, is_kernel, .. } = function;
        Function { name: String::from_utf8_lossy(name), address, code, target, is_kernel }
    }

    /// Decodes the code.
    pub fn instructions(&self) -> Instructions<'a> {
        Isa::new(self.target).decode(self.code, self.address)
    }
}
