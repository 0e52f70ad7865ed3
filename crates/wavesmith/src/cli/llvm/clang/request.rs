//! Reading clang's flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use wavesmith_asm::Options;

use super::dependencies::Dependencies;
use super::input::is_source;
use super::target::TargetFlags;
use crate::asm::{SearchPath, input_name, parse_definition, working_directory};
use crate::llvm::flags::Flags;

const DEFAULT_DWARF_VERSION: u16 = 5;

/// Flags that ask for what happens anyway, or that matter only to a compiler.
#[rustfmt::skip]
const NO_EFFECT: &[&str] = &[
    "fPIC", "fpic", "fPIE", "fpie", "fno-pic", "fno-PIC", "shared", "nostdlib", "nostdinc", "nogpulib", "nogpuinc",
    "no-offloadlib", "no-offload-inc", "fuse-ld=lld", "integrated-as", "fintegrated-as", "pipe", "Qunused-arguments",
    "no-canonical-prefixes", "fcolor-diagnostics", "fno-color-diagnostics", "ffunction-sections", "fdata-sections",
];
const NO_EFFECT_PREFIXES: &[&str] =
    &["O", "W", "std=", "fdiagnostics-", "fno-diagnostics-", "fmessage-length=", "fvisibility=", "rocm-path="];
const NO_EFFECT_WITH_VALUE: &[&str] = &["D", "U", "isystem", "Xclang"];

#[derive(Clone, Copy, Default)]
pub enum Warnings {
    #[default]
    Shown,
    Hidden,
    Fatal,
}

/// What a command line asks for.
#[derive(Default)]
pub struct Request {
    pub sources: Vec<PathBuf>,
    pub objects: Vec<PathBuf>,
    /// The linker's flags and all the inputs, whose order matters.
    pub linker_arguments: Vec<OsString>,
    pub output: Option<PathBuf>,
    pub stops_at_objects: bool,
    pub options: Options,
    pub search_path: SearchPath,
    pub warnings: Warnings,
    pub dependencies: Dependencies,
    target: TargetFlags,
    language: Option<String>,
    /// These are read last, as a flag and its value may come in two arguments.
    assembler_arguments: Vec<OsString>,
    /// Old and new starts of the paths in DWARF.
    prefix_maps: Vec<(String, String)>,
    /// The directory that one of those renames.
    mapped_directory: Option<String>,
}

impl Request {
    pub fn take(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        let Some(flag) = flags.flag() else { return self.add_input(flags.current().into()) };
        if let Some(list) = flag.strip_prefix("Wa,") {
            self.assembler_arguments.extend(list.split(',').map(OsString::from));
        } else if let Some(list) = flag.strip_prefix("Wl,") {
            self.linker_arguments.extend(list.split(',').map(OsString::from));
        } else if flag == "c" {
            self.stops_at_objects = true;
        } else if flag == "w" {
            self.warnings = Warnings::Hidden;
        } else if flag == "s" {
            self.linker_arguments.push("-s".into());
        } else if !(self.take_debug_flag(flags)?
            || self.target.take(flags)?
            || self.dependencies.take(flags)?
            || flags.flag().is_some_and(has_no_effect))
        {
            self.take_with_value(flags)?;
        }
        Ok(())
    }

    fn take_with_value(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        if let Some(version) = flags.text(&["mcode-object-version"])? {
            let number = version.parse().ok().with_context(|| format!("{version} is not a code object version"))?;
            self.options.code_object_version = Some(number);
        } else if let Some(argument) = flags.value(&["Xassembler", "Xclangas"])? {
            self.assembler_arguments.push(argument);
        } else if let Some(argument) = flags.value(&["Xlinker"])? {
            self.linker_arguments.push(argument);
        } else if let Some(language) = flags.text(&["x"])? {
            self.language = Some(language).filter(|language| language != "none");
        } else if let Some(folder) = flags.value(&["I"])? {
            self.search_path.directories.push(folder.into());
        } else if let Some(path) = flags.value(&["output", "o"])? {
            self.output = Some(path.into());
        } else if let Some(folder) = flags.value(&["L"])? {
            self.linker_arguments.extend(["-L".into(), folder]);
        } else if let Some(name) = flags.value(&["l"])? {
            self.linker_arguments.extend(["-l".into(), name]);
        } else if flags.value(NO_EFFECT_WITH_VALUE)?.is_none() {
            bail!("{} is not supported; `wavesmith clang --help` lists the flags", flags.current().display());
        }
        Ok(())
    }

    fn take_debug_flag(&mut self, flags: &mut Flags) -> anyhow::Result<bool> {
        if flags.is(&["g", "g0", "g1", "g2", "g3", "ggdb", "gdwarf", "gline-tables-only"]) {
            self.options.describe_source = !flags.is(&["g0"]);
        } else if let Some([version @ b'2'..=b'5']) =
            flags.flag().and_then(|flag| flag.as_bytes().strip_prefix(b"gdwarf-"))
        {
            self.options.describe_source = true;
            self.options.dwarf_version = Some((version - b'0').into());
        } else if let Some(directory) = flags.text(&["fdebug-compilation-dir", "ffile-compilation-dir"])? {
            self.options.debug_directory = directory;
        } else if let Some(map) = flags.text(&["fdebug-prefix-map", "ffile-prefix-map"])? {
            let (old, new) = map.split_once('=').with_context(|| format!("expected OLD=NEW, and found `{map}`"))?;
            self.prefix_maps.push((old.to_owned(), new.to_owned()));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_input(&mut self, path: PathBuf) -> anyhow::Result<()> {
        self.linker_arguments.push(path.clone().into());
        if is_source(&path, self.language.as_deref())? { &mut self.sources } else { &mut self.objects }.push(path);
        Ok(())
    }

    /// Completes the options, once every flag has been taken.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        let mut flags = Flags::new(&self.assembler_arguments)?;
        while flags.advance() {
            self.take_assembler_flag(&mut flags)?;
        }
        self.target.apply(&mut self.options)?;
        self.options.dwarf_version.get_or_insert(DEFAULT_DWARF_VERSION);
        // The assembler can name the line that needs an undefined symbol, and the linker cannot.
        self.options.standalone = !self.stops_at_objects && self.linker_arguments.len() == 1;
        if self.is_probe() {
            // Tensile asks about descriptor fields with a kernel that is not aligned, and never loads it.
            self.options.allowed.push("kernel-alignment".to_owned());
        }
        self.choose_debug_directory()
    }

    /// Whether it only asks if some text assembles: it comes from standard input, and no output is named.
    fn is_probe(&self) -> bool {
        self.sources == [Path::new("-")] && self.output.is_none()
    }

    fn take_assembler_flag(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        if flags.is(&["fatal-warnings"]) {
            self.warnings = Warnings::Fatal;
        } else if flags.is(&["no-warn", "W"]) {
            self.warnings = Warnings::Hidden;
        } else if let Some(definition) = flags.text(&["defsym"])? {
            self.options.definitions.push(parse_definition(&definition)?);
        } else if let Some(features) = flags.text(&["target-feature"])? {
            self.target.features.push(features);
        } else if let Some(check) = flags.text(&["allow"])? {
            self.options.allowed.push(check);
        } else if let Some(folder) = flags.value(&["I"])? {
            self.search_path.directories.push(folder.into());
        } else if !self.take_debug_flag(flags)? {
            bail!("the assembler flag {} is not supported", flags.current().display());
        }
        Ok(())
    }

    fn choose_debug_directory(&mut self) -> anyhow::Result<()> {
        let Options { debug_directory: directory, describe_source, .. } = &mut self.options;
        if directory.is_empty() {
            *directory = working_directory();
        }
        // The last map that matches wins.
        let mapped = |path: &str| {
            self.prefix_maps.iter().rev().find_map(|(old, new)| Some(format!("{new}{}", path.strip_prefix(old)?)))
        };
        for source in self.sources.iter().filter(|source| *describe_source && !source.starts_with(&*directory)) {
            let name = Path::to_string_lossy(source);
            ensure!(mapped(&name).is_none(), "a prefix map can rename only the working directory, not {name}");
        }
        if let Some(mapped) = mapped(directory) {
            self.mapped_directory = Some(std::mem::replace(directory, mapped));
        }
        Ok(())
    }

    /// What messages and DWARF call a source. It does not give away a directory that a prefix map hides.
    pub fn name_of(&self, source: &Path) -> String {
        let inside = self.mapped_directory.as_ref().and_then(|directory| source.strip_prefix(directory).ok());
        input_name(inside.unwrap_or(source))
    }
}

fn has_no_effect(flag: &str) -> bool {
    NO_EFFECT.contains(&flag) || NO_EFFECT_PREFIXES.iter().any(|prefix| flag.starts_with(prefix))
}
