//! `wavesmith bundler`: the flags of clang-offload-bundler.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use wavesmith_bundle::{Bundle, BundleId, Entry};

use super::flags::Flags;
use crate::files;

const VERSION: &str =
    concat!("wavesmith ", env!("CARGO_PKG_VERSION"), ", compatible with clang-offload-bundler version 22.1.8");
const USAGE: &str = "\
Usage: wavesmith bundler --type=o --targets=ID,... --input=FILE... --output=FILE
       wavesmith bundler --type=o --unbundle --targets=ID,... --input=FILE --output=FILE...
       wavesmith bundler --type=o --list --input=FILE

Makes, opens and lists offload bundles.

  --bundle-align=N         Start each entry at a multiple of N bytes
  --compress               Compress the bundle with zstd
  --allow-missing-bundles  Write an empty file for a target that the bundle lacks";

/// The types whose bundles have the binary layout.
const TYPES: [&str; 4] = ["o", "bc", "gch", "ast"];
const KINDS: [&str; 4] = ["host", "hip", "hipv4", "openmp"];
const LARGEST_ALIGNMENT: usize = 1 << 24;

#[derive(Default)]
struct Command {
    file_type: Option<String>,
    targets: Vec<String>,
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    alignment: usize,
    list: bool,
    unbundle: bool,
    compress: bool,
    allow_missing: bool,
}

pub fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut command = Command::default();
    let mut flags = Flags::new(arguments)?;
    while flags.advance() {
        match flags.flag() {
            Some(flag @ ("version" | "help")) => {
                writeln!(io::stdout(), "{}", if flag == "help" { USAGE } else { VERSION })?;
                return Ok(ExitCode::SUCCESS);
            }
            Some("list") => command.list = true,
            Some("unbundle") => command.unbundle = true,
            Some("compress") => command.compress = true,
            Some("allow-missing-bundles") => command.allow_missing = true,
            _ => command.take_with_value(&mut flags)?,
        }
    }
    let file_type = command.file_type.as_deref().context("--type is missing; code objects use --type=o")?;
    ensure!(TYPES.contains(&file_type), "--type={file_type} is not supported; expected one of {}", TYPES.join(", "));
    match (command.list, command.unbundle) {
        (true, true) => bail!("--list and --unbundle cannot be used together"),
        (true, false) => command.list()?,
        (false, true) => command.unbundle()?,
        (false, false) => command.bundle()?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Command {
    fn take_with_value(&mut self, flags: &mut Flags) -> anyhow::Result<()> {
        if let Some(file_type) = flags.text(&["type"])? {
            self.file_type = Some(file_type);
        } else if let Some(list) = flags.text(&["targets"])? {
            self.targets.extend(list.split(',').map(str::to_owned));
        } else if let Some(path) = flags.value(&["input"])? {
            self.inputs.push(path.into());
        } else if let Some(path) = flags.value(&["output"])? {
            self.outputs.push(path.into());
        } else if let Some(list) = flags.text(&["inputs"])? {
            self.inputs.extend(list.split(',').map(PathBuf::from));
        } else if let Some(list) = flags.text(&["outputs"])? {
            self.outputs.extend(list.split(',').map(PathBuf::from));
        } else if let Some(number) = flags.text(&["bundle-align"])? {
            let alignment = number.parse().ok().filter(|&alignment| alignment <= LARGEST_ALIGNMENT);
            self.alignment =
                alignment.with_context(|| format!("--bundle-align={number}: expected 1 to {LARGEST_ALIGNMENT}"))?;
        } else {
            bail!("{} is not supported; `wavesmith bundler --help` lists the flags", flags.current().display());
        }
        Ok(())
    }

    /// The targets, of which there must be one for each of these files.
    fn ids(&self, files: &[PathBuf], flag: &str) -> anyhow::Result<Vec<BundleId<'_>>> {
        ensure!(!self.targets.is_empty(), "--targets is missing");
        let (targets, files) = (self.targets.len(), files.len());
        ensure!(targets == files, "expected one {flag} for each of the {targets} targets, but found {files}");
        let mut ids = Vec::new();
        for target in &self.targets {
            let id = BundleId::parse(target).filter(|id| KINDS.contains(&id.kind)).with_context(|| {
                format!("invalid target `{target}`; expected an ID such as hipv4-amdgcn-amd-amdhsa--gfx942")
            })?;
            ensure!(!ids.contains(&id), "target `{target}` is named twice");
            ids.push(id);
        }
        Ok(ids)
    }

    fn bundle(&self) -> anyhow::Result<()> {
        let [output] = &self.outputs[..] else { bail!("bundling needs exactly one --output") };
        let ids = self.ids(&self.inputs, "--input")?;
        let hosts = ids.iter().filter(|id| id.kind == "host").count();
        ensure!(hosts == 1 || ids.iter().all(BundleId::is_hip), "expected exactly one host target, but found {hosts}");
        for (at, id) in ids.iter().enumerate() {
            if let Some(other) = ids[..at].iter().find(|other| other.conflicts_with(id)) {
                bail!("targets `{other}` and `{id}` conflict: for one processor, all must name the same settings");
            }
        }
        let contents = self.inputs.iter().map(|path| files::read(path)).collect::<anyhow::Result<Vec<_>>>()?;
        let has_host_code =
            ids.iter().zip(&contents).any(|(id, data)| id.kind == "host" && data.starts_with(b"\x7fELF"));
        ensure!(!has_host_code, "bundling into a host object is not supported; the host's input is usually /dev/null");
        let ids: Vec<_> = ids.iter().map(BundleId::to_string).collect();
        let entries: Vec<_> = ids.iter().zip(&contents).map(|(id, data)| Entry { id, data }).collect();
        let plain = wavesmith_bundle::write(&entries, self.alignment);
        files::write(output, &if self.compress { wavesmith_bundle::compress(&plain) } else { plain })
    }

    /// Calls `open` with the bundles of the one input, of which a file in another format has none.
    fn with_bundles(&self, open: impl FnOnce(&[Entry<'_>]) -> anyhow::Result<()>) -> anyhow::Result<()> {
        use wavesmith_bundle::Error::{NoGpuCode, UnknownFormat};
        let [input] = &self.inputs[..] else { bail!("expected exactly one --input") };
        let file = files::read(input)?;
        let mut bundles =
            wavesmith_bundle::find(&file).filter(|found| !matches!(found, Err(UnknownFormat | NoGpuCode)));
        let bundle = bundles.next().transpose().with_context(|| input.display().to_string())?;
        ensure!(bundles.next().is_none(), "{} holds several bundles; use `wavesmith extract`", input.display());
        open(&bundle.iter().flat_map(Bundle::entries).filter(|entry| !entry.id.is_empty()).collect::<Vec<_>>())
    }

    fn list(&self) -> anyhow::Result<()> {
        ensure!(self.targets.is_empty() && self.outputs.is_empty(), "--list takes no --targets or --output");
        self.with_bundles(|entries| {
            Ok(entries.iter().try_for_each(|entry| writeln!(io::stdout(), "{}", entry.id.escape_debug()))?)
        })
    }

    fn unbundle(&self) -> anyhow::Result<()> {
        let ids = self.ids(&self.outputs, "--output")?;
        self.with_bundles(|entries| {
            // Every target is found before anything is written.
            let contents = ids.iter().map(|id| self.contents_for(id, entries)).collect::<anyhow::Result<Vec<_>>>()?;
            self.outputs.iter().zip(contents).try_for_each(|(path, data)| files::write(path, data))
        })
    }

    fn contents_for<'a>(&self, request: &BundleId<'_>, entries: &[Entry<'a>]) -> anyhow::Result<&'a [u8]> {
        match entries.iter().find(|entry| BundleId::parse(entry.id).is_some_and(|id| id.serves(request))) {
            // In a host object, one zero byte stands for the object itself.
            Some(Entry { data: [0], .. }) if request.kind == "host" => {
                bail!("taking the host's part out of a host object is not supported")
            }
            Some(entry) => Ok(entry.data),
            None if self.allow_missing && request.kind != "host" => Ok(&[]),
            None => {
                let present: Vec<_> = entries.iter().map(|entry| entry.id).collect();
                bail!("{} has no entry for {request}; it has {present:?}", self.inputs[0].display())
            }
        }
    }
}
