//! `wavesmith disasm`.

pub mod colour;
pub mod json;
pub mod selection;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wavesmith_bundle::Error::UnknownFormat;
use wavesmith_disasm::{CodeObject, SourceOptions, demangle, parse_hex};
use wavesmith_target::{Target, WaveSize};

use crate::files::{self, Contents};
use colour::{Colour, Highlighter};
use selection::{Selection, choices, matching, progress_bar};

#[derive(clap::Args)]
pub struct Arguments {
    /// A code object, bundle, host library or archive; or with --mcpu, bare code. `-` is standard input
    input: PathBuf,
    /// Where to write the source
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// The processor that bare code is for. A code object is read as if its header named this one
    #[arg(long, value_name = "TARGET")]
    mcpu: Option<Target>,
    /// How bare code is stored [default: hex if the input is text, or else raw]
    #[arg(long, requires = "mcpu")]
    format: Option<Format>,
    /// The wave size of code that has no kernel descriptor
    #[arg(long, value_name = "LANES", value_parser = PossibleValuesParser::new(["32", "64"]).map(wave_size))]
    wave_size: Option<WaveSize>,
    /// Put each instruction's address in a comment
    #[arg(long, conflicts_with = "json")]
    addresses: bool,
    /// Write functions, instructions and operands as JSON instead of source
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    colour: Colour,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The bytes of the instructions
    Raw,
    /// Words such as BF810000, or bytes such as 0x00,0x00,0x81,0xbf
    Hex,
}

fn wave_size(lanes: String) -> WaveSize {
    if lanes == "32" { WaveSize::Wave32 } else { WaveSize::Wave64 }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let file = files::read(&arguments.input)?;
    if is_same_file(&arguments.input, &arguments.output) {
        bail!("the output would replace the input, {}", arguments.input.display());
    }
    let in_file = || arguments.input.display().to_string();
    let is_unknown = || matches!(wavesmith_bundle::find(&file).next(), Some(Err(UnknownFormat)));
    let bytes;
    let mut object = match arguments.mcpu {
        Some(target) if arguments.format.is_some() || is_unknown() => {
            bytes = bare_code(&file, arguments.format).with_context(in_file)?;
            CodeObject::from_code(&bytes, target)
        }
        _ => {
            bytes = only_code_object(&file, &arguments.selection).with_context(in_file)?;
            let parsed =
                arguments.mcpu.map_or_else(|| CodeObject::parse(&bytes), |it| CodeObject::parse_as(&bytes, it));
            parsed.with_context(in_file)?
        }
    };
    if let Some(wave_size) = arguments.wave_size {
        object.assume_wave_size(wave_size)?;
    }
    let names = object.kernel_names();
    let kernels = arguments.selection.kernels.iter().map(|pattern| only_kernel(pattern, &names));
    let kernels = kernels.collect::<anyhow::Result<_>>().with_context(in_file)?;
    write(&object, &SourceOptions { kernels, addresses: arguments.addresses }, &arguments, bytes.len())?;
    Ok(ExitCode::SUCCESS)
}

fn write(object: &CodeObject<'_>, options: &SourceOptions, arguments: &Arguments, size: usize) -> anyhow::Result<()> {
    let to_stdout = arguments.output == Path::new("-");
    let bar = progress_bar("Disassembling", size, !(to_stdout && io::stdout().is_terminal()));
    let mut progress = |share: f64| bar.set_position((share * size as f64) as u64);
    let failure = || format!("cannot write {}", arguments.output.display());
    files::write_with(&arguments.output, |output: &mut dyn Write| {
        let written = match arguments.json {
            true => json::write(object, &options.kernels, output, &mut progress),
            false if to_stdout && arguments.colour.is_on() => {
                object.write_source(options, &mut Highlighter::new(output), &mut progress)
            }
            false => object.write_source(options, output, &mut progress),
        };
        written.with_context(failure)
    })
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    input.is_file() && input.canonicalize().ok() == output.canonicalize().ok()
}

fn bare_code(file: &[u8], format: Option<Format>) -> anyhow::Result<Vec<u8>> {
    let text = encoding_rs::UTF_8.decode(file).0;
    let is_text = || {
        let mut lines = text.lines().map(|line| line.split([';', '#', '/']).next().unwrap_or_default());
        !text.contains('\0') && lines.all(|line| line.chars().all(|it| it.is_ascii_graphic() || it.is_whitespace()))
    };
    match format {
        Some(Format::Hex) => Ok(parse_hex(&text)?),
        None if is_text() => {
            parse_hex(&text).context("it is text, so it is read as hex unless you pass `--format raw`")
        }
        Some(Format::Raw) | None => Ok(file.to_vec()),
    }
}

/// The bytes of the one code object that the options choose. One with a kernel of exactly the given name wins.
fn only_code_object(file: &Contents, selection: &Selection) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, mut candidates, mut best) = (Vec::new(), Vec::new(), 0);
    let visited = selection.visit(file, true, |found| {
        let object = CodeObject::parse(found.entry.data);
        let names = object.as_ref().map_or_default(CodeObject::kernel_names);
        let exact = selection.kernels.iter().filter(|pattern| names.contains(&pattern.as_bytes())).count();
        if exact > best || candidates.is_empty() {
            (bytes, candidates, best) = (found.entry.data.to_vec(), Vec::new(), exact);
        }
        if exact == best {
            let first = selection.chosen_kernels(&names).first().map(|name| readable(name));
            let kernels = first.map_or("no kernels".to_owned(), |first| format!("with {:.80}", first));
            candidates.push(format!("--index {}: {}, {kernels}", found.index, found.target));
        }
        Ok(())
    });
    match visited {
        Err(error) if error.downcast_ref() == Some(&UnknownFormat) => bail!("{error}; for bare code, pass `--mcpu`"),
        Ok(()) if candidates.len() > 1 => bail!(
            "{} code objects match; choose one with --target, --kernel or --index:{}",
            candidates.len(),
            choices(candidates)
        ),
        _ => visited.map(|()| bytes),
    }
}

fn only_kernel(pattern: &str, names: &[&[u8]]) -> anyhow::Result<Vec<u8>> {
    let describe = |&name: &&[u8]| {
        let mangled = String::from_utf8_lossy(name);
        demangle(name).map_or(mangled.to_string(), |demangled| format!("{mangled}: {demangled}"))
    };
    match matching(pattern, names).as_slice() {
        [only] => Ok(only.to_vec()),
        [] if names.is_empty() => bail!("no kernel matches `{pattern}`, as there are none"),
        [] => bail!("no kernel matches `{pattern}`; the kernels are:{}", choices(names.iter().map(describe))),
        several => bail!("{} kernels match `{pattern}`:{}", several.len(), choices(several.iter().map(describe))),
    }
}

/// A symbol's name, demangled if it is C++.
pub fn readable(name: &[u8]) -> String {
    demangle(name).unwrap_or_else(|| String::from_utf8_lossy(name).into_owned())
}
