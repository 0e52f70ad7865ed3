//! `wavesmith objdump`, which takes the flags of `llvm-objdump`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use wavesmith_disasm::{CodeObject, ListingOptions, ReadError, Table};
use wavesmith_object::Header;
use wavesmith_target::Target;

use super::flags::Flags;
use crate::files;

const VERSION: &str =
    concat!("wavesmith objdump ", env!("CARGO_PKG_VERSION"), ", compatible with llvm-objdump of LLVM version 22.1.8");

const USAGE: &str = "\
Usage: wavesmith objdump [FLAGS] FILE...

  -d, --disassemble            List the code
  -D, --disassemble-all        List every section, with kernel descriptors as directives
  --disassemble-symbols=A,B    List only these symbols
  -j, --section=NAME           Show only this section
  --mcpu=NAME, --mattr=LIST    Decode for this processor, with these features
  --symbolize-operands         Label branch targets
  -l, --line-numbers           Show source lines
  -z, --disassemble-zeroes     Do not skip runs of zeros
  -C, --demangle               Demangle C++ names
  --no-leading-addr            Leave addresses out of headings and relocations
  -r, --reloc                  Show relocations
  -h, --section-headers        Show the sections
  -t, --syms                   Show the symbols
  -s, --full-contents          Show the bytes of each section
  --offloading                 Write out the entries of a host file's bundles, beside it";

/// Flags that change nothing in LLVM's listing of AMD GPU code.
const IDLE: &[&str] = &["no-show-raw-insn", "show-raw-insn", "print-imm-hex", "no-print-imm-hex", "wide", "w"];
/// The flags that take no value and may share a dash, as in `-dr`.
const LETTERS: &str = "dDrClzhtsw";

/// LLVM's names for the formats of host files, by ELF machine.
const HOST_FORMATS: [(u16, &str); 5] =
    [(21, "powerpcle"), (62, "x86-64"), (183, "littleaarch64"), (243, "littleriscv"), (258, "loongarch")];

#[derive(Default)]
struct Command {
    inputs: Vec<PathBuf>,
    disassemble: bool,
    offloading: bool,
    tables: BTreeSet<Table>,
    mcpu: Option<Target>,
    features: Vec<String>,
    options: ListingOptions,
}

pub fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let (mut command, mut flags) = (Command::default(), Flags::new(arguments)?);
    while flags.advance() {
        if flags.is(&["version", "v", "help"]) {
            writeln!(io::stdout(), "{}", if flags.is(&["help"]) { USAGE } else { VERSION })?;
            return Ok(ExitCode::SUCCESS);
        }
        command.take(&mut flags)?;
    }
    if command.options.relocations && !command.disassemble {
        command.tables.insert(Table::Relocations);
    }
    if command.inputs.is_empty() || !command.disassemble && !command.offloading && command.tables.is_empty() {
        bail!("expected a file, and a flag such as -d\n\n{USAGE}");
    }
    let mut unseen_sections = command.options.sections.clone();
    files::write_with(Path::new("-"), |output| {
        command.inputs.iter().try_for_each(|path| command.dump_file(path, &mut unseen_sections, output))
    })?;
    if unseen_sections.len() == command.options.sections.len() {
        for name in unseen_sections {
            warn(format_args!("section '{name}' mentioned in a -j/--section option, but not found in any input file"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn warn(message: std::fmt::Arguments<'_>) -> io::Result<()> {
    writeln!(io::stderr(), "wavesmith: warning: {message}")
}

impl Command {
    fn take(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        let Some(flag) = flags.flag().map(str::to_owned) else {
            self.inputs.push(flags.current().into());
            return Ok(());
        };
        if self.switch(&flag) {
            return Ok(());
        }
        if flag.chars().all(|letter| LETTERS.contains(letter)) {
            flag.chars().for_each(|letter| _ = self.switch(&letter.to_string()));
        } else if let Some(name) = flags.text(&["j", "section"])? {
            self.options.sections.push(name);
        } else if let Some(names) = flags.text(&["disassemble-symbols", "disassemble"])? {
            self.options.symbols.extend(names.split(',').map(str::to_owned));
            self.disassemble = true;
        } else if let Some(name) = flags.text(&["mcpu"])? {
            self.mcpu = Some(name.parse()?);
        } else if let Some(features) = flags.text(&["mattr"])? {
            self.features.push(features);
        } else if let Some(triple) = flags.text(&["triple", "arch-name"])? {
            anyhow::ensure!(triple.starts_with("amdgcn"), "only amdgcn is supported, not `{triple}`");
        } else {
            bail!("{} is not supported; `wavesmith objdump --help` lists the flags", flags.current().display());
        }
        Ok(())
    }

    /// Applies a flag that takes no value, if this is one.
    fn switch(&mut self, flag: &str) -> bool {
        let options = &mut self.options;
        match flag {
            "d" | "disassemble" => self.disassemble = true,
            "D" | "disassemble-all" => (self.disassemble, options.all_sections) = (true, true),
            "l" | "line-numbers" => (self.disassemble, options.line_numbers) = (true, true),
            "r" | "reloc" => options.relocations = true,
            "C" | "demangle" => options.demangle = true,
            "z" | "disassemble-zeroes" => options.zeros = true,
            "symbolize-operands" => options.label_branches = true,
            "no-leading-addr" | "no-addresses" => options.hide_addresses = true,
            "offloading" => self.offloading = true,
            "h" | "section-headers" | "headers" => _ = self.tables.insert(Table::Sections),
            "t" | "syms" => _ = self.tables.insert(Table::Symbols),
            "s" | "full-contents" => _ = self.tables.insert(Table::Contents),
            _ => return IDLE.contains(&flag),
        }
        true
    }

    fn dump_file(&self, path: &Path, unseen_sections: &mut Vec<String>, output: &mut dyn Write) -> anyhow::Result<()> {
        let file = files::read(path)?;
        let name = if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() };
        let objects = match wavesmith_bundle::archive_members(&file).with_context(|| name.to_string())? {
            Some(members) => members.iter().map(|member| (format!("{name}({})", member.name), member.data)).collect(),
            None => vec![(name.into_owned(), &*file)],
        };
        for (name, bytes) in objects {
            let dumped = match Header::parse(bytes) {
                Err(ReadError::OtherMachine(machine)) => self.dump_host(&name, path, machine, bytes, output),
                _ => self.dump_object(&name, bytes, unseen_sections, output),
            };
            dumped.context(name)?;
        }
        Ok(())
    }

    fn dump_object(
        &self,
        name: &str,
        bytes: &[u8],
        unseen_sections: &mut Vec<String>,
        output: &mut dyn Write,
    ) -> anyhow::Result<()> {
        let mut object = self.mcpu.map_or_else(|| CodeObject::parse(bytes), |it| CodeObject::parse_as(bytes, it))?;
        // LLVM takes only the processor from the file.
        let mut target = Target::new(object.target().processor);
        self.features.iter().try_for_each(|features| target.apply_features(features))?;
        object.set_target(target);
        unseen_sections.retain(|name| !object.has_section(name));
        writeln!(output, "\n{name}:\tfile format elf64-amdgpu")?;
        self.tables.iter().try_for_each(|&table| object.write_table(table, &self.options, output))?;
        if self.disassemble {
            let found = object.write_listing(&self.options, output)?;
            for symbol in self.options.symbols.iter().filter(|symbol| !found.contains(&symbol.as_str())) {
                warn(format_args!("'{name}': failed to disassemble missing symbol {symbol}"))?;
            }
        }
        Ok(())
    }

    fn dump_host(
        &self,
        name: &str,
        path: &Path,
        machine: u16,
        bytes: &[u8],
        output: &mut dyn Write,
    ) -> anyhow::Result<()> {
        if !self.offloading || self.disassemble || !self.tables.is_empty() {
            bail!("this is host code; to reach the GPU code in it, use --offloading alone, or `wavesmith disasm`");
        }
        let format = HOST_FORMATS.iter().find(|&&(known, _)| known == machine).map_or("unknown", |&(_, name)| name);
        writeln!(output, "\n{name}:\tfile format elf64-{format}")?;
        let bundles =
            wavesmith_bundle::find(bytes).filter(|found| !matches!(found, Err(wavesmith_bundle::Error::NoGpuCode)));
        for (index, bundle) in bundles.enumerate() {
            for entry in bundle?.entries() {
                // The IDs and members' names come from the file, and must not lead out of its folder.
                let member = name.strip_prefix(&*path.to_string_lossy()).unwrap_or_default();
                let suffix = format!("{member}.{index}.{}", entry.id)
                    .replace(|it: char| "/\\".contains(it) || it.is_control(), "_");
                let mut destination = if path == Path::new("-") { "stdin".into() } else { path.as_os_str().to_owned() };
                destination.push(suffix);
                writeln!(output, "Extracting offload bundle: {}", destination.display())?;
                files::write(destination.as_ref(), entry.data)?;
            }
        }
        Ok(())
    }
}
