//! `wavesmith ld`: the flags of ld.lld.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use wavesmith_bundle::archive_members;
use wavesmith_object::{BuildId, Input, LinkOptions, Object, Strip};

use super::flags::Flags;
use crate::files;

const VERSION: &str = concat!("wavesmith ", env!("CARGO_PKG_VERSION"), " (compatible with LLD 22 and GNU linkers)");
const USAGE: &str = "\
Usage: wavesmith ld -shared [OPTIONS] FILE... [-o OUTPUT]

Links objects and archives into a loadable code object.

  -o FILE                      Write to FILE (default a.out)
  -L DIR, -l NAME              Link the archive libNAME.a from DIR
  --whole-archive              Take every member of the archives that follow
  --start-lib, --end-lib       Treat the objects between them as an archive
  --no-undefined               Refuse references to undefined symbols
  --allow-multiple-definition  Keep the first of several definitions
  --gc-sections                Drop sections that no exported symbol needs
  -Bsymbolic                   Bind references to this object's own definitions
  --build-id[=KIND]            Add a note: fast, md5, sha1, uuid, 0xHEX or none
  -S, -s                       Leave out debug information; with -s, .symtab too
  @FILE                        Read more arguments from FILE";

/// Flags that ask for what happens anyway, or that matter only for bitcode and shared libraries as inputs.
#[rustfmt::skip]
const NO_EFFECT: &[&str] = &[
    "(", ")", "start-group", "end-group", "as-needed", "no-as-needed", "Bstatic", "Bdynamic", "static", "nostdlib",
    "E", "export-dynamic", "allow-shlib-undefined", "no-allow-shlib-undefined", "fatal-warnings", "no-fatal-warnings",
    "demangle", "no-demangle", "no-eh-frame-hdr", "no-color-diagnostics", "color-diagnostics", "g", "O1",
    "hash-style=both", "icf=none", "enable-new-dtags", "no-pie", "save-temps",
];
const NO_EFFECT_WITH_VALUE: &[&str] = &["plugin-opt", "plugin", "mllvm", "threads", "error-limit", "sysroot"];
const NO_EFFECT_PREFIXES: &[&str] = &["lto-", "thinlto-", "color-diagnostics="];
const NO_EFFECT_KEYWORDS: &[&str] = &["relro", "noexecstack", "text", "lazy", "combreloc", "max-page-size=4096"];

pub fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    run_with(arguments, &[])
}

/// Like [`run`], where the inputs with these paths have these bytes instead of their files'.
pub fn run_with(arguments: &[OsString], assembled: &[(PathBuf, Vec<u8>)]) -> anyhow::Result<ExitCode> {
    let options = LinkOptions { drop_build_id: true, ..LinkOptions::default() };
    let mut command = Command { options, ..Command::default() };
    let mut flags = Flags::new(arguments)?;
    while flags.advance() {
        if flags.is(&["version", "v", "V", "help"]) {
            writeln!(io::stdout(), "{}", if flags.is(&["help"]) { USAGE } else { VERSION })?;
            if !flags.is(&["v", "V"]) || arguments.len() == 1 {
                return Ok(ExitCode::SUCCESS);
            }
        } else {
            command.take(&mut flags)?;
        }
    }
    command.link(assembled)
}

#[derive(Default)]
struct Command {
    sources: Vec<Source>,
    search_path: Vec<PathBuf>,
    output: Option<PathBuf>,
    options: LinkOptions,
    shared: bool,
    whole_archive: bool,
    in_library: bool,
}

struct Source {
    name: OsString,
    /// Whether the name came with `-l`.
    searched: bool,
    lazy_if_archive: bool,
    lazy_if_object: bool,
}

impl Command {
    fn take(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        let Some(flag) = flags.flag() else {
            self.add(flags.current().to_owned(), false);
            return Ok(());
        };
        match flag {
            "shared" | "Bshareable" => self.shared = true,
            "whole-archive" | "no-whole-archive" => self.whole_archive = flag == "whole-archive",
            "start-lib" | "end-lib" => self.in_library = flag == "start-lib",
            "gc-sections" | "no-gc-sections" => self.options.gc_sections = flag == "gc-sections",
            "Bsymbolic" | "Bno-symbolic" => self.options.symbolic = flag == "Bsymbolic",
            "no-undefined" => self.options.no_undefined = true,
            "allow-multiple-definition" => self.options.allow_multiple_definitions = true,
            "S" | "strip-debug" => self.options.strip = Strip::Debug,
            "s" | "strip-all" => self.options.strip = Strip::All,
            "build-id" => self.options.build_id = build_id("sha1")?,
            _ if NO_EFFECT.contains(&flag) || NO_EFFECT_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => {}
            _ => return self.take_with_value(flags),
        }
        Ok(())
    }

    fn take_with_value(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        if flags.value(NO_EFFECT_WITH_VALUE)?.is_some() {
        } else if let Some(kind) = flags.text(&["build-id"])? {
            self.options.build_id = build_id(&kind)?;
        } else if let Some(flavor) = flags.text(&["flavor"])? {
            ensure!(flavor == "gnu", "-flavor {flavor} is not supported; AMD GPU objects use `gnu`");
        } else if let Some(emulation) = flags.text(&["m"])? {
            ensure!(emulation == "elf64_amdgpu", "-m {emulation} is not supported; expected elf64_amdgpu");
        } else if let Some(keyword) = flags.text(&["z"])? {
            match keyword.as_str() {
                "defs" | "undefs" => self.options.no_undefined = keyword == "defs",
                "separate-loadable-segments" => self.options.page_aligned_segments = true,
                "muldefs" => self.options.allow_multiple_definitions = true,
                other => ensure!(NO_EFFECT_KEYWORDS.contains(&other), "-z {other} is not supported"),
            }
        } else if let Some(folder) = flags.value(&["library-path", "L"])? {
            self.search_path.push(folder.into());
        } else if let Some(name) = flags.value(&["library", "l"])? {
            self.add(name, true);
        } else if let Some(path) = flags.value(&["output", "o"])? {
            self.output = Some(path.into());
        } else {
            bail!("{} is not supported; `wavesmith ld --help` lists the flags", flags.current().display());
        }
        Ok(())
    }

    fn add(&mut self, name: OsString, searched: bool) {
        self.sources.push(Source {
            name,
            searched,
            lazy_if_archive: !self.whole_archive,
            lazy_if_object: self.in_library,
        });
    }

    fn path_of(&self, source: &Source) -> anyhow::Result<PathBuf> {
        if !source.searched {
            return Ok(source.name.clone().into());
        }
        let name = source.name.to_string_lossy();
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned);
        let found = self.search_path.iter().map(|folder| folder.join(&file)).find(|path| path.exists());
        found.with_context(|| format!("cannot find {file} for -l{name} in any -L folder"))
    }

    fn link(&self, assembled: &[(PathBuf, Vec<u8>)]) -> anyhow::Result<ExitCode> {
        ensure!(!self.sources.is_empty(), "no input files");
        ensure!(self.shared, "only loadable code objects can be made; add -shared");
        let paths = self.sources.iter().map(|source| self.path_of(source)).collect::<anyhow::Result<Vec<_>>>()?;
        let read = |path: &PathBuf| match assembled.iter().find(|(name, _)| name == path) {
            Some((_, bytes)) => Ok(files::Contents::Read(bytes.clone())),
            None => files::read(path),
        };
        let contents = paths.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        let mut objects = Vec::with_capacity(paths.len());
        for ((source, path), file) in self.sources.iter().zip(&paths).zip(&contents) {
            parse(source, path.to_string_lossy().into_owned(), file, &mut objects)?;
        }
        let inputs: Vec<_> = objects.iter().map(|(name, object, lazy)| Input { name, object, lazy: *lazy }).collect();
        match wavesmith_object::link(&inputs, &self.options) {
            Ok(linked) => files::write(self.output.as_deref().unwrap_or("a.out".as_ref()), &linked)?,
            Err(errors) => {
                errors.0.iter().try_for_each(|error| writeln!(io::stderr(), "wavesmith: error: {error}"))?;
                return Ok(ExitCode::FAILURE);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Adds each object in a file, with its name and whether it is lazy.
fn parse<'a>(
    source: &Source,
    name: String,
    file: &'a [u8],
    objects: &mut Vec<(String, Object<'a>, bool)>,
) -> anyhow::Result<()> {
    let mut add = |name: String, data, lazy| {
        let object = Object::parse(data).with_context(|| name.clone())?;
        objects.push((name, object, lazy));
        Ok(())
    };
    match archive_members(file).with_context(|| name.clone())? {
        Some(members) => members.iter().try_for_each(|member| {
            add(format!("{name}({})", member.name.escape_debug()), member.data, source.lazy_if_archive)
        }),
        None => add(name, file, source.lazy_if_object),
    }
}

fn build_id(kind: &str) -> anyhow::Result<Option<BuildId>> {
    Ok(Some(match kind {
        "none" => return Ok(None),
        "fast" => BuildId::Hash(8),
        "md5" => BuildId::Hash(16),
        "sha1" | "tree" => BuildId::Hash(20),
        "uuid" => BuildId::Fixed((0..2).flat_map(|half| RandomState::new().hash_one(half).to_le_bytes()).collect()),
        _ => BuildId::Fixed(hex_bytes(kind).with_context(|| {
            format!("unknown --build-id={kind}; expected fast, md5, sha1, uuid, none, or 0x and pairs of hex digits")
        })?),
    }))
}

fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let (pairs @ [_, ..], []) = text.strip_prefix("0x")?.as_bytes().as_chunks::<2>() else { return None };
    let digit = |byte| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}
