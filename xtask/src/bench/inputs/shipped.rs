//! Inputs that come from a shipped host library.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use object::{Object, ObjectSection};
use wavesmith_isa::Isa;

use super::{Call, Input, Inputs, count};

impl Input {
    pub(super) fn code_object(path: PathBuf, processor: &str) -> anyhow::Result<Input> {
        let size = count(instructions(processor, &code(&fs::read(&path)?)?)?.len(), "instructions");
        Ok(Input { path, size })
    }
}

impl Inputs {
    fn read_library(&self) -> anyhow::Result<Vec<u8>> {
        fs::read(&self.library).with_context(|| format!("cannot read {}", self.library.display()))
    }

    /// The library's largest code object for a processor.
    pub fn shipped(&self, processor: &str) -> anyhow::Result<Input> {
        Input::code_object(self.write(&format!("shipped-{processor}.co"), &self.largest_object(processor)?)?, processor)
    }

    /// That object's instructions, as the lists of bytes that `llvm-mc -disassemble` reads.
    pub fn shipped_bytes(&self, processor: &str) -> anyhow::Result<Input> {
        let line = |bytes: &&[u8]| bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(",") + "\n";
        let text: String =
            instructions(processor, &code(&self.largest_object(processor)?)?)?.iter().map(line).collect();
        self.text(&format!("shipped-{processor}.txt"), &text)
    }

    /// A host library that holds the first bundle of the shipped one over and over.
    pub fn host_library(&self, megabytes: usize) -> anyhow::Result<Input> {
        let library = self.read_library()?;
        let range = wavesmith_bundle::find(&library).next().context("the library has no bundle")??.file_range();
        let (copies, skip, size) = ((megabytes * 1_000_000).div_ceil(range.len()), range.start, range.len());
        let source = format!(
            ".section .hip_fatbin,\"a\"\n.rept {copies}\n.p2align 12\n.incbin {:?}, {skip}, {size}\n.endr\n",
            self.library
        );
        let source = self.write(&format!("host-{megabytes}.s"), source.as_bytes())?;
        let clang = Call::new("clang-22").flags("-shared -nostdlib -fuse-ld=lld");
        Input::binary(self.built(&format!("host-{megabytes}.so"), &source, clang)?)
    }

    fn largest_object(&self, processor: &str) -> anyhow::Result<Vec<u8>> {
        let library = self.read_library()?;
        let bundles = wavesmith_bundle::find(&library).collect::<Result<Vec<_>, _>>()?;
        let entries = bundles.iter().flat_map(|bundle| bundle.entries());
        let matching = entries.filter(|entry| entry.target_id().is_some_and(|id| id.starts_with(processor)));
        let largest = matching.max_by_key(|entry| entry.data.len()).map(|entry| entry.data.to_vec());
        largest.with_context(|| format!("{} has no code for {processor}", self.library.display()))
    }
}

fn code(object: &[u8]) -> anyhow::Result<Vec<u8>> {
    Ok(object::File::parse(object)?.section_by_name(".text").context("a code object has no .text")?.data()?.to_vec())
}

/// The bytes of each instruction that can be decoded.
fn instructions<'a>(processor: &str, mut code: &'a [u8]) -> anyhow::Result<Vec<&'a [u8]>> {
    let isa = Isa::new(processor.parse()?);
    let mut found = Vec::new();
    while !code.is_empty() {
        let decoded = isa.decode(code);
        let bytes = code.split_off(..decoded.map_or(4, |instruction| instruction.size()).min(code.len()));
        found.extend(bytes.filter(|_| decoded.is_ok()));
    }
    Ok(found)
}
