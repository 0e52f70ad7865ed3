//! `wavesmith clang`: clang's command line, for assembly source and objects.

mod dependencies;
mod input;
mod request;
mod target;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, ensure};
use wavesmith::{Assembler, Diagnostic, Severity};

use super::flags::Flags;
use super::ld;
use crate::asm::{refuse_overwriting, report};
use crate::files;
use request::{Request, Warnings};

/// Tensile takes the first number after "version". MIOpen wants "clang" in the first line, and "amdgcn" in the target.
const VERSION: &str = concat!(
    "wavesmith ",
    env!("CARGO_PKG_VERSION"),
    ", an assembler and linker that takes the flags of clang version 22.1.8\n",
    "It is not clang, and compiles no other language.\n",
    "Target: amdgcn-amd-amdhsa\n"
);

const HELP: &str = "\
Assembles and links for AMD GPUs as clang does.

Usage: wavesmith clang [FLAGS] FILE...

  -c                          Stop at relocatable objects
  -o FILE                     The output (default a.out; with -c, the source's name with .o)
  -x assembler                The files that follow are source, whatever their names; `-` is standard input
  --target=TRIPLE             amdgcn-amd-amdhsa (default), amdgcn-amd-amdpal or amdgcn-mesa-mesa3d
  -mcpu=TARGET                Such as gfx942 or gfx90a:xnack-
  -mcode-object-version=N     4, 5 or 6 (default)
  -m[no-]wavefrontsize64, -m[no-]cumode, -m[no-]tgsplit, -m[no-]xnack, -m[no-]sram-ecc
  -Xclangas -target-feature -Xclangas +real-true16
  -I DIR                      Search DIR for .include and .incbin
  -Wa,ARG, -Xassembler ARG    -defsym NAME=VALUE, -I DIR, --fatal-warnings, --no-warn, --allow=CHECK
  -Wl,ARG, -Xlinker ARG       The flags of `wavesmith ld`
  -g, -gdwarf-N               Describe the source in DWARF (default version 5)
  -MD, -MF FILE, -MT TARGET, -MQ TARGET, -MP
                              List the files that were read, as a rule for Make
  @FILE                       Read more arguments from FILE
";

pub fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut flags = Flags::new(arguments)?;
    let mut request = Request::default();
    let mut is_verbose = false;
    while flags.advance() {
        let answer = match flags.flag() {
            Some("version") => VERSION,
            Some("help") => HELP,
            Some("dumpmachine" | "print-target-triple") => "amdgcn-amd-amdhsa\n",
            Some("v" | "verbose") => {
                io::stderr().write_all(VERSION.as_bytes())?;
                is_verbose = true;
                continue;
            }
            _ => {
                request.take(&mut flags)?;
                continue;
            }
        };
        return files::write("-".as_ref(), answer.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    if request.sources.is_empty() && request.objects.is_empty() {
        ensure!(is_verbose, "no input files");
        return Ok(ExitCode::SUCCESS);
    }
    request.finish()?;
    let driver = Driver { assembler: Assembler::with_options(request.options.clone()), request };
    if driver.request.stops_at_objects { driver.write_objects() } else { driver.link() }
}

struct Driver {
    request: Request,
    assembler: Assembler,
}

impl Driver {
    fn write_objects(&self) -> anyhow::Result<ExitCode> {
        let Request { sources, objects, output, .. } = &self.request;
        if let Some(object) = objects.first() {
            bail!("-c takes only source, and {} is not named as such; put `-x assembler` before it", object.display());
        }
        ensure!(sources.len() == 1 || output.is_none(), "-o cannot name the objects of several sources");
        let mut status = ExitCode::SUCCESS;
        for source in sources {
            let output = output.clone().unwrap_or_else(|| object_name(source));
            match self.assemble(source, &output)? {
                Some(object) => {
                    files::write(&output, &object.bytes)?;
                    self.request.dependencies.write(&output, &[(source, object.files_read)])?;
                }
                None => status = ExitCode::FAILURE,
            }
        }
        Ok(status)
    }

    fn link(&self) -> anyhow::Result<ExitCode> {
        let Request { sources, objects, output, linker_arguments, dependencies, .. } = &self.request;
        let output = output.as_deref().unwrap_or(Path::new("a.out"));
        refuse_overwriting(output, objects.iter().map(PathBuf::as_path))?;
        let (mut assembled, mut reads) = (Vec::new(), Vec::new());
        for source in sources {
            if let Some(object) = self.assemble(source, output)? {
                assembled.push((source.clone(), object.bytes));
                reads.push((source, object.files_read));
            }
        }
        if assembled.len() < sources.len() {
            return Ok(ExitCode::FAILURE);
        }
        let mut arguments = Vec::from(["--no-undefined", "-shared", "-o"].map(OsString::from));
        arguments.push(output.into());
        arguments.extend_from_slice(linker_arguments);
        let status = ld::run_with(&arguments, &assembled)?;
        if status == ExitCode::SUCCESS {
            dependencies.write(output, &reads)?;
        }
        Ok(status)
    }

    /// Shows what there is to say about a source, and gives its object unless it has errors.
    fn assemble(&self, source: &Path, output: &Path) -> anyhow::Result<Option<wavesmith::Output>> {
        let (name, text) = (self.request.name_of(source), files::read(source)?);
        let mut object = match self.assembler.assemble_with(&name, &text, &mut self.request.search_path.clone()) {
            Ok(object) => object,
            Err(error) => {
                report::printed(error.printed(), output)?;
                let _ = report::plain(error.diagnostics());
                return Ok(None);
            }
        };
        report::printed(&object.printed, output)?;
        refuse_overwriting(output, object.files_read.iter().map(Path::new).chain([source]))?;
        let promote = |warning: &mut Diagnostic| warning.severity = Severity::Error;
        match self.request.warnings {
            Warnings::Shown => {}
            Warnings::Hidden => object.warnings.clear(),
            Warnings::Fatal => object.warnings.iter_mut().for_each(promote),
        }
        Ok((report::plain(&object.warnings) == ExitCode::SUCCESS).then_some(object))
    }
}

/// Like clang, it puts the object in the working directory.
fn object_name(source: &Path) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension("o")
}
