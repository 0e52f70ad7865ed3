//! `wavesmith asm`.

mod batch;
mod includes;
pub mod report;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::builder::PossibleValuesParser;
use wavesmith::{Assembler, Format};
use wavesmith_asm::{CHECKS, Diagnostic, Options, Severity};
use wavesmith_isa::{Cursor, Number};
use wavesmith_target::{Target, WaveSize};

use crate::files;
pub use includes::{SearchPath, dependency_rule};
use report::MessageFormat;

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The output, or `-` for standard output [default: the source's name with .hsaco, .o or .bin]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Assemble each source into this folder, on all cores
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "dependency_file"])]
    out_dir: Option<PathBuf>,
    /// How many sources to assemble at once [default: one for each core]
    #[arg(short, long, value_name = "N", requires = "out_dir")]
    jobs: Option<NonZero<usize>>,
    /// Stop at a relocatable object
    #[arg(short = 'c')]
    relocatable: bool,
    /// Write only the bytes of the code
    #[arg(long, conflicts_with = "relocatable")]
    raw: bool,
    /// Look for missing waits and hardware hazards too; a finding is an error
    #[arg(long)]
    check: bool,
    /// Describe the source in DWARF, for debuggers
    #[arg(short = 'g')]
    debug: bool,
    /// -MD lists the files that were read, as a rule for Make, in the output's name with .d
    #[arg(short = 'M', value_name = "D", value_parser = ["D"], hide_possible_values = true)]
    dependencies: Option<String>,
    /// Write that list to this file
    #[arg(long = "depfile", value_name = "FILE")]
    dependency_file: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArguments,
}

/// How to read source, for each command that does.
#[derive(clap::Args)]
pub struct SourceArguments {
    /// The processor, such as gfx942 or gfx90a:xnack- [default: from .amdgcn_target]
    #[arg(long, value_name = "TARGET")]
    pub mcpu: Option<String>,
    /// Lanes in a wave [default: 32 from GFX10 on]
    #[arg(long, value_name = "32|64", value_parser = parse_wave_size)]
    wave_size: Option<WaveSize>,
    /// The code object version, unless the source sets one [default: 6]
    #[arg(long, value_name = "4|5|6", value_parser = clap::value_parser!(u8).range(4..=6))]
    code_object_version: Option<u8>,
    /// A folder to search for .include and .incbin
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Set a symbol before the first line
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_definition)]
    defsym: Vec<(String, i64)>,
    /// Turn off one check, by the name in its message
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = allowable(), hide_possible_values = true)]
    pub allow: Vec<String>,
    /// How to show errors
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    pub message_format: MessageFormat,
    /// Stop after this many errors in a file; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub error_limit: usize,
}

impl SourceArguments {
    pub fn options(&self) -> anyhow::Result<Options> {
        Ok(Options {
            target: self.mcpu.as_deref().map(str::parse::<Target>).transpose()?,
            wave_size: self.wave_size,
            code_object_version: self.code_object_version,
            definitions: self.defsym.clone(),
            allowed: self.allow.clone(),
            error_limit: Some(self.error_limit).filter(|&limit| limit > 0),
            ..Options::default()
        })
    }

    pub fn search_path(&self) -> SearchPath {
        SearchPath { directories: self.include.clone() }
    }
}

impl Arguments {
    /// The kind of output, and the extension of its name.
    fn format(&self) -> (Format, &'static str) {
        match (self.relocatable, self.raw) {
            (true, _) => (Format::Relocatable, "o"),
            (_, true) => (Format::Raw, "bin"),
            _ => (Format::Loadable, "hsaco"),
        }
    }
}

/// The directory that debug information names. One that has been removed has no name.
pub fn working_directory() -> String {
    std::env::current_dir().unwrap_or_default().display().to_string()
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let options = Options {
        describe_source: arguments.debug,
        debug_directory: working_directory(),
        ..arguments.source.options()?
    };
    let assembler = Assembler::with_options(options).format(arguments.format().0).check(arguments.check);
    let job = Job { arguments: &arguments, assembler };
    match (&arguments.inputs[..], &arguments.out_dir) {
        (_, Some(folder)) => batch::run(&job, folder),
        ([input], None) => {
            let output = arguments.output.clone().map_or_else(|| output_name(input, arguments.format().1), Ok)?;
            Ok(arguments.source.message_format.show(&job.assemble(input, &output)))
        }
        _ => bail!("several sources need --out-dir; to join them, assemble each with -c and link with `wavesmith ld`"),
    }
}

/// What is the same for each source.
struct Job<'a> {
    arguments: &'a Arguments,
    assembler: Assembler,
}

impl Job<'_> {
    /// Gives all that there is to say. Without an error among it, the output has been written.
    fn assemble(&self, input: &Path, output: &Path) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        if let Err(error) = self.write_output(input, output, &mut diagnostics) {
            diagnostics.push(Diagnostic::new(Severity::Error, format!("{error:#}")));
        }
        diagnostics
    }

    fn write_output(&self, input: &Path, output: &Path, diagnostics: &mut Vec<Diagnostic>) -> anyhow::Result<()> {
        let Arguments { dependencies, dependency_file, source, .. } = self.arguments;
        let (name, text) = (input_name(input), files::read(input)?);
        if text.starts_with(b"\x7fELF") {
            bail!("{name} is an object, not source; `wavesmith disasm` turns it into source");
        }
        let outcome = self.assembler.assemble_with(&name, &text, &mut source.search_path());
        let assembled = match outcome {
            Ok(assembled) => assembled,
            Err(error) => {
                *diagnostics = error.diagnostics().to_vec();
                return report::printed(error.printed(), output);
            }
        };
        *diagnostics = assembled.warnings;
        report::printed(&assembled.printed, output)?;
        if let Some(report) = assembled.report {
            diagnostics.extend(report.diagnostics().cloned());
            if !report.findings.is_empty() {
                return Ok(());
            }
        }
        refuse_overwriting(output, assembled.files_read.iter().map(Path::new).chain([input]))?;
        files::write(output, &assembled.bytes)?;
        match dependency_file.clone().or(dependencies.as_ref().map(|_| output.with_extension("d"))) {
            Some(path) => files::write(&path, dependency_rule(output, input, &assembled.files_read).as_bytes()),
            None => Ok(()),
        }
    }
}

/// Fails if writing `output` would destroy one of the inputs.
pub fn refuse_overwriting<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    if output.is_file()
        && let Ok(output) = output.canonicalize()
        && let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output))
    {
        bail!("the output would replace the source {}; choose another name with -o", input.display());
    }
    Ok(())
}

fn output_name(input: &Path, extension: &str) -> anyhow::Result<PathBuf> {
    let name = input.file_name().filter(|&name| name != "-");
    Ok(Path::new(name.with_context(|| format!("name the output for {} with -o", input_name(input)))?)
        .with_extension(extension))
}

/// How messages name an input.
pub fn input_name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads `name=value`.
pub fn parse_definition(definition: &str) -> anyhow::Result<(String, i64)> {
    if let Some((name, value)) = definition.split_once('=').filter(|(name, _)| !name.is_empty()) {
        let mut cursor = Cursor::new(value.as_bytes(), 0);
        let is_negative = cursor.eat(b'-');
        if let (Ok(Number::Integer(number)), []) = (cursor.number(), cursor.rest()) {
            return Ok((name.to_owned(), if is_negative { number.wrapping_neg() } else { number }));
        }
    }
    bail!("expected a name, `=` and an integer, such as `size=0x40`, and found `{definition}`")
}

fn allowable() -> PossibleValuesParser {
    PossibleValuesParser::new(CHECKS.iter().copied().chain(wavesmith_check::rule_names()))
}

fn parse_wave_size(lanes: &str) -> anyhow::Result<WaveSize> {
    match lanes {
        "32" => Ok(WaveSize::Wave32),
        "64" => Ok(WaveSize::Wave64),
        _ => bail!("a wave has 32 or 64 lanes"),
    }
}
