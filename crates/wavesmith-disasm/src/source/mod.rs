//! Source that assembles back to the code object it came from.
//!
//! A [`Plan`] first divides the sections into pieces, and finds every reference from one place to another. A
//! [`Writer`] then turns each piece into text, with a label wherever a reference leads.

mod code;
mod data;
mod kernels;
mod linker_tables;
mod names;
mod notes;
mod pieces;
mod plan;
mod references;
mod sections;
mod symbols;

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use hashbrown::HashSet;
use wavesmith_isa::Text;
use wavesmith_object::{Header, Os, SectionId, SymbolId};
use wavesmith_target::{Target, WaveSize};

use crate::CodeObject;
use plan::Plan;
use references::Reference;
use symbols::Mark;

/// Text goes to the output in blocks of about this size.
const BLOCK_SIZE: usize = 64 << 10;
/// The last version that `.amdhsa_code_object_version` takes.
const LATEST_VERSION: u8 = 6;

/// What recovered source holds.
#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    /// Only the kernels with these symbol names, and the code and data that they reach. Empty means everything.
    pub kernels: Vec<Vec<u8>>,
    /// Whether each instruction has its original address in a comment.
    pub addresses: bool,
}

impl CodeObject<'_> {
    /// Writes source that assembles to the same code, data, notes and symbols, a block at a time. It is UTF-8,
    /// and each block ends with a line. After each, `progress` is told the share of the work that is done, from 0 to 1.
    pub fn write_source(
        &self,
        options: &SourceOptions,
        output: &mut dyn Write,
        progress: &mut dyn FnMut(f64),
    ) -> io::Result<()> {
        let plan = Plan::new(self, options);
        let mut writer = Writer {
            object: self,
            plan: &plan,
            options,
            output,
            progress,
            done: 0,
            text: Text::new(),
            wave_size: Target::new(self.target().processor).wave_size,
            section: 0,
            marks: &[],
            references: &[],
            opened: HashSet::new(),
        };
        writer.preamble();
        for id in plan.section_order() {
            writer.section(id)?;
        }
        writer.unplaced_symbols();
        writer.output.write_all(writer.text.as_bytes())
    }

    /// The source that [`CodeObject::write_source`] writes.
    pub fn to_source(&self, options: &SourceOptions) -> String {
        let mut source = Vec::new();
        self.write_source(options, &mut source, &mut |_| {}).expect("writing to memory cannot fail");
        String::from_utf8(source).expect("names and strings are escaped")
    }
}

struct Writer<'a> {
    object: &'a CodeObject<'a>,
    plan: &'a Plan<'a>,
    options: &'a SourceOptions,
    output: &'a mut dyn Write,
    progress: &'a mut dyn FnMut(f64),
    /// How many bytes of the object have been written.
    done: usize,
    text: Text,
    /// The assembler's, at this point of the source.
    wave_size: WaveSize,
    section: SectionId,
    /// The section's marks and references that are still ahead.
    marks: &'a [(u64, Mark)],
    references: &'a [Reference],
    /// The name and group of each section so far.
    opened: HashSet<(&'a [u8], Option<SymbolId>)>,
}

impl Writer<'_> {
    /// What `write!` calls. Memory takes any text, so there is no result to check.
    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(arguments);
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.text.len() >= BLOCK_SIZE {
            self.output.write_all(self.text.as_bytes())?;
            self.text.clear();
            (self.progress)(self.done as f64 / self.plan.size as f64);
        }
        Ok(())
    }

    fn preamble(&mut self) {
        let (object, header) = (self.object, *self.object.header());
        let flag = if object.is_linked() { "" } else { " -c" };
        writeln!(self, "; Recovered by wavesmith. Rebuild with `wavesmith asm{flag}`.");
        if !self.options.kernels.is_empty() {
            writeln!(self, "; This holds only the chosen kernels and what they refer to, so addresses will differ.");
        }
        self.list_dropped_sections();
        let triple = triple(header.os());
        writeln!(self, "\n\t.amdgcn_target \"{triple}--{}\"", object.target());
        let version = header.code_object_version().map(|version| version.min(LATEST_VERSION));
        if let Some(version) = version {
            writeln!(self, "\t.amdhsa_code_object_version {version}");
        }
        if Header::new(object.target(), header.os(), version.unwrap_or(LATEST_VERSION)) != header {
            writeln!(self, "\t.wavesmith_elf_header {}, {}, {:#x}", header.os_abi, header.abi_version, header.flags);
        }
        self.keep_page_alignment();
        self.allow_broken_rules();
        self.declare_table_symbols();
    }

    /// Writes a directive that only wavesmith needs, so that other assemblers skip it.
    fn extension(&mut self, directive: fmt::Arguments<'_>) {
        writeln!(self, "\t.ifdef .wavesmith.version\n\t{directive}\n\t.endif");
    }

    fn switch_wave_size(&mut self, wave_size: WaveSize) {
        if std::mem::replace(&mut self.wave_size, wave_size) != wave_size {
            self.extension(format_args!(".wavesmith_wave_size {}", wave_size as u8));
        }
    }
}

fn triple(os: Os) -> &'static str {
    match os {
        Os::Hsa => "amdgcn-amd-amdhsa",
        Os::Pal => "amdgcn-amd-amdpal",
        Os::Mesa => "amdgcn-mesa-mesa3d",
        Os::None => "amdgcn-unknown-unknown",
    }
}
