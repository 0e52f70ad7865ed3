//! `wavesmith mc`: llvm-mc's command line.

mod bytes;
mod listing;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use wavesmith_asm::{Options, Statement};
use wavesmith_object::Os;
use wavesmith_target::{PROCESSORS, Target};

use super::flags::Flags;
use crate::asm::{SearchPath, input_name, parse_definition, report};
use crate::files;
use listing::Listing;

const HELP: &str = "\
Assembles or disassembles as llvm-mc does.

Usage: wavesmith mc [FLAGS] [FILE]

  -triple=TRIPLE, -arch=amdgcn     amdgcn-amd-amdhsa, amdgcn-amd-amdpal, amdgcn-mesa-mesa3d or amdgcn
  -mcpu=NAME                       the processor; `help` lists them
  -mattr=+A,-B                     wavefrontsize32, wavefrontsize64, xnack, sramecc, cumode, tgsplit, real-true16
  -filetype=asm|obj|null           print the expanded source, write an object, or only check
  -show-encoding                   print each instruction's bytes
  -disassemble                     read bytes such as 0x00,0x00,0x81,0xbf
  -o FILE, -I DIR, -defsym N=V
  --amdhsa-code-object-version=N
  -g, -dwarf-version=N, -fdebug-compilation-dir=DIR
  --allow=NAME                     turn off one check of a kernel against its descriptor
";

#[derive(Clone, Copy, Default, PartialEq)]
enum Output {
    #[default]
    Text,
    Object,
    Nothing,
}

#[derive(Default)]
struct Request {
    input: Option<PathBuf>,
    output_path: Option<PathBuf>,
    output: Output,
    disassemble: bool,
    show_encoding: bool,
    processor: Option<String>,
    features: Vec<String>,
    search_path: SearchPath,
    options: Options,
}

pub fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut flags = Flags::new(arguments)?;
    let mut request = Request::default();
    while flags.advance() {
        if flags.is(&["help", "h"]) {
            return print(HELP);
        } else if flags.is(&["version"]) {
            return print(&format!("wavesmith {}, compatible with llvm-mc 22\n", env!("CARGO_PKG_VERSION")));
        }
        request.take(&mut flags)?;
    }
    if request.processor.as_deref() == Some("help") {
        let names = PROCESSORS.iter().flat_map(|processor| [&processor.name].into_iter().chain(processor.aliases));
        return print(&names.fold(String::new(), |text, name| text + name + "\n"));
    }
    request.run()
}

fn print(text: &str) -> anyhow::Result<ExitCode> {
    files::write("-".as_ref(), text.as_bytes()).map(|()| ExitCode::SUCCESS)
}

impl Request {
    fn take(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        if flags.flag().is_none() {
            if let Some(earlier) = self.input.replace(flags.current().into()) {
                bail!("`mc` takes one input, and got {} and {}", earlier.display(), flags.current().display());
            }
        } else if flags.is(&["show-encoding"]) {
            self.show_encoding = true;
        } else if flags.is(&["disassemble", "assemble"]) {
            self.disassemble = flags.is(&["disassemble"]);
        } else if flags.is(&["g"]) {
            self.options.describe_source = true;
        } else if let Some(triple) = flags.text(&["triple", "arch"])? {
            self.options.os = Some(parse_triple(&triple)?).filter(|&os| os != Os::None).or(self.options.os);
        } else if let Some(name) = flags.text(&["mcpu"])? {
            self.processor = Some(name);
        } else if let Some(features) = flags.text(&["mattr"])? {
            self.features.push(features);
        } else if let Some(kind) = flags.text(&["filetype"])? {
            self.output = match kind.as_str() {
                "asm" => Output::Text,
                "obj" => Output::Object,
                "null" => Output::Nothing,
                _ => bail!("unknown file type `{kind}`; expected `asm`, `obj` or `null`"),
            };
        } else if let Some(definition) = flags.text(&["defsym"])? {
            self.options.definitions.push(parse_definition(&definition)?);
        } else if let Some(version) = flags.text(&["amdhsa-code-object-version"])? {
            let known = version.parse().ok().filter(|version| (4..=6).contains(version));
            self.options.code_object_version = Some(known.context("the code object version must be 4, 5 or 6")?);
        } else if let Some(version) = flags.text(&["dwarf-version"])? {
            let known = version.parse().ok().filter(|version| (2..=5).contains(version));
            self.options.dwarf_version = Some(known.context("the DWARF version must be from 2 to 5")?);
        } else if let Some(directory) = flags.text(&["fdebug-compilation-dir"])? {
            self.options.debug_directory = directory;
        } else if let Some(check) = flags.text(&["allow"])? {
            self.options.allowed.push(check);
        } else if flags.text(&["asm-macro-max-nesting-depth"])?.is_some() {
            // The limit here is already far above LLVM's.
        } else if let Some(directory) = flags.value(&["I"])? {
            self.search_path.directories.push(directory.into());
        } else if let Some(path) = flags.value(&["o"])? {
            self.output_path = Some(path.into());
        } else {
            bail!("`mc` does not support {}; `-help` lists its flags", flags.current().display());
        }
        Ok(())
    }

    fn run(mut self) -> anyhow::Result<ExitCode> {
        // Without `-mcpu`, LLVM takes the instructions that every processor since the first has.
        let mut target: Target = self.processor.as_deref().unwrap_or("gfx600").parse()?;
        self.features.iter().try_for_each(|list| target.apply_features(list))?;
        self.options.target = Some(target);
        self.options.os.get_or_insert(Os::None);
        if self.options.debug_directory.is_empty() {
            self.options.debug_directory = crate::asm::working_directory();
        }
        let input = self.input.take().unwrap_or_else(|| "-".into());
        let output = self.output_path.take().unwrap_or_else(|| "-".into());
        let (name, source) = (input_name(&input), files::read(&input)?);
        let mut listing = Listing::new(self.show_encoding);
        if self.disassemble {
            let diagnostics = bytes::disassemble(&name, &source, target, &mut listing);
            files::write(&output, listing.text.as_bytes())?;
            return Ok(report::plain(&diagnostics));
        }
        let assembly = if self.output == Output::Text {
            let mut listener = |statement: Statement<'_>| listing.statement(statement);
            wavesmith_asm::expand(&name, &source, &self.options, &mut self.search_path, &mut listener)
        } else {
            wavesmith_asm::assemble(&name, &source, &self.options, &mut self.search_path)
        };
        report::printed(&assembly.printed, &output)?;
        let status = report::plain(&assembly.diagnostics);
        match (self.output, &assembly.object) {
            (Output::Text, _) if status == ExitCode::SUCCESS || output.as_os_str() == "-" => {
                files::write(&output, listing.text.as_bytes())?;
            }
            (Output::Object, Some(object)) => files::write(&output, &object.to_elf())?,
            _ => {}
        }
        Ok(status)
    }
}

/// The operating system of a triple such as `amdgcn-amd-amdhsa`.
pub fn parse_triple(triple: &str) -> anyhow::Result<Os> {
    let mut parts = triple.split('-');
    if parts.next() != Some("amdgcn") {
        bail!("`{triple}` is not a target of wavesmith; expected `amdgcn`, as in `amdgcn-amd-amdhsa`");
    }
    let os = parts.find_map(|part| match part {
        "amdhsa" => Some(Os::Hsa),
        "amdpal" => Some(Os::Pal),
        "mesa3d" => Some(Os::Mesa),
        _ => None,
    });
    Ok(os.unwrap_or(Os::None))
}
