//! llvm-mc, run on many lines or words at once.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Context, ensure};
use wavesmith_target::{Generation, Target};

const PREFIXES: [&str; 12] =
    ["s_", "v_", "ds_", "lds_", "buffer_", "tbuffer_", "image_", "flat_", "global_", "scratch_", "tensor_", "cluster_"];
/// `s_nop 0x5a5a`, which is the same on every generation, and so can separate the cases in a listing.
const MARK: (u32, &str) = (0xbf80_5a5a, "s_nop 0x5a5a");

/// Every word in LLVM's library that starts as a mnemonic does. llvm-mc has no command that lists them.
pub fn mnemonic_like_words() -> anyhow::Result<BTreeSet<String>> {
    // The loader then lists the libraries, and does not run the program.
    let loaded = Command::new("llvm-mc-22").env("LD_TRACE_LOADED_OBJECTS", "1").output();
    let loaded = String::from_utf8(loaded.context("cannot run llvm-mc-22")?.stdout)?;
    let path = loaded.split(' ').find(|word| word.contains("/libLLVM")).context("llvm-mc-22 loads no libLLVM")?;
    let library = fs::read(path).with_context(|| format!("cannot read {path}"))?;
    let words = library.split(|&byte| !(byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_'));
    let is_mnemonic_like =
        |word: &&[u8]| word.len() > 3 && PREFIXES.iter().any(|prefix| word.starts_with(prefix.as_bytes()));
    Ok(words.filter(is_mnemonic_like).map(|word| String::from_utf8_lossy(word).into_owned()).collect())
}

/// What stands for the text of words on which LLVM crashes.
const CRASHED: &str = "/*Invalid: LLVM crashed*/";

struct Run {
    listing: String,
    /// The first error on each line that has one.
    errors: BTreeMap<usize, String>,
    crashed: bool,
}

pub struct Llvm {
    flags: Vec<String>,
}

impl Llvm {
    pub fn new(target: &Target) -> Llvm {
        // LLVM 22 has dropped these two, which have the instructions of gfx942.
        let name = if matches!(target.processor.name, "gfx940" | "gfx941") { "gfx942" } else { target.processor.name };
        let mut flags = vec!["-triple=amdgcn".to_owned(), format!("-mcpu={name}")];
        if target.generation() >= Generation::Gfx10 {
            let true16 = if target.generation() >= Generation::Gfx11 { ",+real-true16" } else { "" };
            flags.push(format!("-mattr=+wavefrontsize{}{true16}", target.wave_size as u32));
        }
        Llvm { flags }
    }

    fn run(&self, mode: &str, input: &str) -> anyhow::Result<Run> {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, input)?;
        let output = Command::new("llvm-mc-22").args(&self.flags).arg(mode).arg(file.path()).output();
        let output = output.context("cannot run llvm-mc-22")?;
        let listing = String::from_utf8_lossy_owned(output.stdout);
        let messages = String::from_utf8_lossy(&output.stderr);
        let errors = messages.lines().rev().filter_map(|line| {
            let (place, message) = line.split_once(": error: ")?;
            Some((place.rsplit(':').nth(1)?.parse::<usize>().ok()? - 1, message.to_owned()))
        });
        Ok(Run { listing, errors: errors.collect(), crashed: !matches!(output.status.code(), Some(0 | 1)) })
    }

    fn run_assembler(&self, source: &str) -> anyhow::Result<Run> {
        let run = self.run("-show-encoding", source)?;
        ensure!(
            !run.crashed,
            "llvm-mc-22 crashed soon after `{}`",
            run.listing.lines().nth_back(2).unwrap_or_default()
        );
        Ok(run)
    }

    /// Each line's words, or its error.
    pub fn assemble<'a>(&self, lines: impl Iterator<Item = &'a str>) -> anyhow::Result<Vec<Result<Vec<u32>, String>>> {
        let Run { listing, mut errors, .. } =
            self.run_assembler(&lines.map(|line| format!("{line}\n{}\n", MARK.1)).collect::<String>())?;
        let outcome = |(index, rows): (usize, Vec<&str>)| match errors.remove(&(2 * index)) {
            Some(error) => Err(error),
            None => Ok(rows
                .iter()
                .filter_map(|row| row.split_once("encoding: ["))
                .flat_map(|(_, list)| words_in(list))
                .collect()),
        };
        Ok(cases(&listing).into_iter().enumerate().map(outcome).collect())
    }

    /// The text of the first instruction in each run of words, or [`CRASHED`].
    pub fn disassemble<'a>(&self, runs: impl Iterator<Item = &'a [u32]>) -> anyhow::Result<Vec<Option<String>>> {
        let group = |words: &[u32]| {
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).map(|byte| byte.to_string()).collect();
            format!("[{}]\n", bytes.join(","))
        };
        // LLVM crashes where a literal runs off the end, so each run has room for one.
        let inputs: Vec<_> =
            runs.map(|words| group(&[words, &[0x8000_0000; 3]].concat()) + &group(&[MARK.0])).collect();
        let (mut texts, mut batch) = (Vec::new(), inputs.len());
        while texts.len() < inputs.len() {
            let pending = &inputs[texts.len()..inputs.len().min(texts.len() + batch)];
            let run = self.run("-disassemble", &pending.concat())?;
            texts.extend(cases(&run.listing).into_iter().map(|rows| rows.first().map(|&row| row.to_owned())));
            // A crash loses the end of the output, so ever smaller batches close in on its cause.
            batch = match (run.crashed, pending.len()) {
                (false, _) => 2 * batch,
                (true, 1) => {
                    texts.push(Some(CRASHED.to_owned()));
                    inputs.len()
                }
                (true, count) => (count / 4).clamp(1, 64),
            };
        }
        Ok(texts)
    }

    /// The names at which LLVM gets as far as the operands.
    pub fn known_mnemonics<'a>(&self, names: &'a BTreeSet<String>) -> anyhow::Result<BTreeSet<&'a str>> {
        let errors = self.run_assembler(&names.iter().map(|name| format!("{name}\n")).collect::<String>())?.errors;
        let is_unknown =
            |error: &String| error.starts_with("invalid instruction") || error.starts_with("instruction not supported");
        let known = names.iter().enumerate().filter(|(line, _)| !errors.get(line).is_some_and(is_unknown));
        Ok(known.map(|(_, name)| name.as_str()).collect())
    }
}

/// The rows before each mark.
fn cases(listing: &str) -> Vec<Vec<&str>> {
    let rows: Vec<_> = listing.lines().map(str::trim).filter(|row| !row.is_empty() && !row.starts_with('.')).collect();
    let mut cases: Vec<_> = rows.split(|row| row.starts_with(MARK.1)).map(<[_]>::to_vec).collect();
    cases.pop();
    cases
}

fn words_in(list: &str) -> Vec<u32> {
    let bytes = list.split([',', ']']).filter_map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok());
    bytes.collect::<Vec<_>>().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
