//! From source to bytes.

use std::ops::RangeInclusive;

use wavesmith_asm::Options;
use wavesmith_object::Object;
use wavesmith_object::abi::SHF_EXECINSTR;

use crate::{Diagnostic, Error, ErrorKind, NoFiles, Report, Resolver, Result, Target, WaveSize};

const CODE_OBJECT_VERSIONS: RangeInclusive<u8> = 4..=6;
const DEFAULT_ERROR_LIMIT: usize = 50;

/// Assembles and links source into a code object that a runtime can load. The source can read no file.
///
/// `target` is a target ID such as `gfx942` or `gfx90a:xnack-`. [`Assembler`] has the options, and gives warnings.
pub fn assemble(source: impl AsRef<[u8]>, target: &str) -> Result<Vec<u8>> {
    Ok(Assembler::new().target(target.parse()?).assemble(source)?.bytes)
}

/// How to assemble. One can serve any number of sources, on any number of threads.
///
/// ```
/// use wavesmith::{Assembler, Format};
///
/// let assembler = Assembler::new().target("gfx1100".parse()?).define("DELAY", 3).format(Format::Raw);
/// assert_eq!(assembler.assemble("s_nop DELAY")?.bytes, [0x03, 0x00, 0x80, 0xbf]);
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Assembler {
    options: Options,
    format: Format,
}

/// What an [`Assembler`] makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A code object that a runtime can load, as in a `.hsaco` or `.co` file.
    #[default]
    Loadable,
    /// An object for [`link`](crate::link), as in a `.o` file.
    Relocatable,
    /// Only the bytes of the code, which must be in one section and need nothing from a linker.
    Raw,
}

/// What assembling gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The file, in the [`Format`] that was asked for.
    pub bytes: Vec<u8>,
    /// In the order that they were found.
    pub warnings: Vec<Diagnostic>,
    /// What `.print` wrote.
    pub printed: Vec<u8>,
    /// The names of the files that the [`Resolver`] supplied, each once.
    pub files_read: Vec<String>,
    /// Missing waits and hazards, with [`Assembler::check`].
    pub report: Option<Report>,
}

impl Default for Assembler {
    fn default() -> Assembler {
        Assembler::new()
    }
}

impl Assembler {
    /// Makes loadable code objects, for the target that the source names with `.amdgcn_target`.
    pub fn new() -> Assembler {
        let options = Options { error_limit: Some(DEFAULT_ERROR_LIMIT), ..Options::default() };
        Assembler::with_options(options).format(Format::Loadable)
    }

    /// For the command line, which has options that are not part of the stable interface. It makes a relocatable
    /// object, and checks if the options record instructions.
    #[doc(hidden)]
    pub fn with_options(options: Options) -> Assembler {
        Assembler { options, format: Format::Relocatable }
    }

    /// Sets the target. An `.amdgcn_target` in the source must agree with it.
    pub fn target(mut self, target: Target) -> Assembler {
        self.options.target = Some(target);
        self
    }

    /// Sets the wave size, also where the source names the target. The default is 32 from GFX10 on.
    pub fn wave_size(mut self, wave_size: WaveSize) -> Assembler {
        self.options.wave_size = Some(wave_size);
        self
    }

    /// Sets the code object version to 4, 5 or 6, unless the source sets one. The default is 6.
    pub fn code_object_version(mut self, version: u8) -> Assembler {
        self.options.code_object_version = Some(version);
        self
    }

    /// Sets what to make.
    pub fn format(mut self, format: Format) -> Assembler {
        self.options.standalone = format != Format::Relocatable;
        Assembler { format, ..self }
    }

    /// Sets a symbol before the first line.
    pub fn define(mut self, name: impl Into<String>, value: i64) -> Assembler {
        self.options.definitions.push((name.into(), value));
        self
    }

    /// Describes the source in DWARF. A debugger will look for relative file names in `directory`.
    pub fn debug_information(mut self, directory: impl Into<String>) -> Assembler {
        self.options.describe_source = true;
        self.options.debug_directory = directory.into();
        self
    }

    /// Also looks for missing waits and hazards. Findings go to [`Output::report`], and do not make assembling fail.
    pub fn check(mut self, is_wanted: bool) -> Assembler {
        self.options.record_instructions = is_wanted;
        self
    }

    /// Turns off one check, by the name that its messages end with.
    pub fn allow(mut self, name: impl Into<String>) -> Assembler {
        self.options.allowed.push(name.into());
        self
    }

    /// Stops after this many errors, or with `None` never. The default is 50.
    pub fn error_limit(mut self, limit: Option<usize>) -> Assembler {
        self.options.error_limit = limit;
        self
    }

    /// Assembles source that can read no file. Messages call it `<source>`.
    pub fn assemble(&self, source: impl AsRef<[u8]>) -> Result<Output> {
        self.assemble_with("<source>", source.as_ref(), &mut NoFiles)
    }

    /// Assembles source that messages call `name`. `.include` and `.incbin` get their files from `resolver` alone.
    ///
    /// ```
    /// use std::io::ErrorKind;
    /// use wavesmith::{Assembler, File};
    ///
    /// let mut resolver = |name: &str, _parent: &str| match name {
    ///     "end.inc" => Ok(File { name: name.into(), contents: b"s_endpgm".into() }),
    ///     _ => Err(ErrorKind::NotFound.into()),
    /// };
    /// let assembler = Assembler::new().target("gfx942".parse()?);
    /// let output = assembler.assemble_with("main.s", br#".include "end.inc""#, &mut resolver)?;
    /// assert_eq!(output.files_read, ["end.inc"]);
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn assemble_with(&self, name: &str, source: &[u8], resolver: &mut dyn Resolver) -> Result<Output> {
        self.validate()?;
        let assembly = wavesmith_asm::assemble(name, source, &self.options, resolver);
        let bytes = match assembly.object.as_ref().map(|object| self.format.write(name, object)) {
            Some(Ok(bytes)) => bytes,
            Some(Err(error)) => {
                let diagnostics = [&assembly.diagnostics, error.diagnostics()].concat();
                return Err(Error::new(error.kind(), diagnostics, assembly.printed));
            }
            None => return Err(Error::new(ErrorKind::Source, assembly.diagnostics, assembly.printed)),
        };
        let Options { record_instructions, allowed, .. } = &self.options;
        let report = record_instructions.then(|| wavesmith_check::check_assembly(&assembly, allowed));
        let (warnings, printed, files_read) = (assembly.diagnostics, assembly.printed, assembly.files_read);
        Ok(Output { bytes, warnings, printed, files_read, report })
    }

    fn validate(&self) -> Result<()> {
        if let Some(version) = self.options.code_object_version.filter(|it| !CODE_OBJECT_VERSIONS.contains(it)) {
            let problem = format!("the code object version must be 4, 5 or 6, not {version}");
            return Err(Error::unplaced(ErrorKind::Options, [problem]));
        }
        crate::check::require_known(&self.options.allowed)
    }
}

impl Format {
    fn write(self, name: &str, object: &Object<'_>) -> Result<Vec<u8>> {
        match self {
            Format::Relocatable => Ok(object.to_elf()),
            Format::Loadable => crate::Linker::new().link_parsed([(name, object)]),
            Format::Raw => raw_code(object).map_err(|problem| {
                Error::unplaced(ErrorKind::Link, [format!("{name} cannot be written as raw bytes: {problem}")])
            }),
        }
    }
}

fn raw_code(object: &Object<'_>) -> Result<Vec<u8>, String> {
    let mut code =
        object.sections.iter().filter(|section| section.flags & SHF_EXECINSTR != 0 && section.data.size() > 0);
    let Some(section) = code.next() else { return Ok(Vec::new()) };
    if let Some(second) = code.next() {
        return Err(format!("both {} and {} hold code", section.name.escape_ascii(), second.name.escape_ascii()));
    }
    if let Some(relocation) = section.relocations.first() {
        return Err(format!("the code at offset {:#x} needs an address that only linking gives", relocation.offset));
    }
    Ok(section.data.bytes().to_vec())
}
