//! Writing notes: metadata as YAML, and the others as records of data.

use std::io;

use wavesmith_kernel::metadata::{self, Node, NoteKind, Recovered, Value, pal};
use wavesmith_object::abi::{NT_GNU_BUILD_ID, SHF_ALLOC, SHT_NOTE};
use wavesmith_object::{Note, Os};

use super::names::{commented, quoted};
use super::{Writer, triple};
use crate::kernels::{is_kind, kernel_name};

/// How a note is written.
enum Spelling {
    Directives(String),
    /// As a record, with the YAML that it holds, if any, in a comment.
    Record(Option<String>),
}

impl Writer<'_> {
    /// Writes the current section as notes, unless it is something else or they would not give the same bytes.
    pub(super) fn try_notes(&mut self) -> io::Result<bool> {
        let section = self.object.section(self.section);
        let is_plain = section.kind == SHT_NOTE && self.marks.is_empty() && self.references.is_empty();
        let notes = is_plain.then(|| Note::parse_all(section.data.bytes()).ok()).flatten().unwrap_or_default();
        let mut rewritten = Vec::new();
        notes.iter().for_each(|note| note.write(&mut rewritten));
        if notes.is_empty() || rewritten != section.data.bytes() {
            return Ok(false);
        }
        // Directives write to this section, which HSA alone loads.
        let flags = if self.object.header().os() == Os::Hsa { SHF_ALLOC } else { 0 };
        let takes_directives = *section.name == *b".note" && section.flags == flags && section.alignment == 4;
        let mut is_open = false;
        for (index, note) in notes.iter().enumerate() {
            let spelling =
                if takes_directives { self.spell(note, index + 1 == notes.len()) } else { Spelling::Record(None) };
            match spelling {
                Spelling::Directives(text) => write!(self, "\n{text}"),
                Spelling::Record(yaml) => {
                    if !std::mem::replace(&mut is_open, true) {
                        self.open_section();
                    }
                    self.record(note, index, yaml.as_deref())?;
                }
            }
            self.flush_if_full()?;
        }
        Ok(true)
    }

    fn spell(&self, note: &Note<'_>, is_last: bool) -> Spelling {
        let os = self.object.header().os();
        let block = |name: &str, recovered: Option<Recovered>, is_in_order: bool| match recovered {
            Some(Recovered { yaml, is_exact: true }) if is_in_order => {
                Spelling::Directives(format!("\t.{name}\n{yaml}\t.end_{name}\n"))
            }
            other => Spelling::Record(other.map(|recovered| recovered.yaml)),
        };
        let isa_name = format!("{}--{}", triple(os), self.object.target());
        match os {
            Os::Hsa if is_kind(note, NoteKind::METADATA) => {
                let chosen = self.chosen_kernels(note.data);
                block("amdgpu_metadata", metadata::recover(chosen.as_deref().unwrap_or(note.data)).ok(), true)
            }
            // An assembler writes PAL's metadata after every other note.
            Os::Pal if is_kind(note, NoteKind::METADATA) => {
                block("amdgpu_pal_metadata", pal::recover(note.data).ok(), is_last)
            }
            Os::Pal | Os::Mesa | Os::None if is_kind(note, NoteKind::ISA_NAME) && note.data == isa_name.as_bytes() => {
                Spelling::Directives(format!("\t.amd_amdgpu_isa \"{isa_name}\"\n"))
            }
            _ => Spelling::Record(None),
        }
    }

    /// The metadata without the kernels that are left out, if some are.
    fn chosen_kernels(&self, note: &[u8]) -> Option<Vec<u8>> {
        let chosen = Some(&self.options.kernels).filter(|kernels| !kernels.is_empty())?;
        let mut root = Node::from_msgpack(note).ok()?;
        let is_chosen = |entry| chosen.iter().any(|name| name == kernel_name(&entry));
        let mut keep = metadata::kernels(&root).map(is_chosen).collect::<Vec<_>>().into_iter();
        let Value::Map(entries) = &mut root.value else { return None };
        let [_, kernels] = entries.iter_mut().find(|[key, _]| key.as_bytes() == Some(b"amdhsa.kernels"))?;
        let Value::List(kernels) = &mut kernels.value else { return None };
        kernels.retain(|_| keep.next() == Some(true));
        Some(root.to_msgpack())
    }

    fn record(&mut self, note: &Note<'_>, index: usize, yaml: Option<&str>) -> io::Result<()> {
        if let Some(yaml) = yaml {
            writeln!(self, "; No metadata block gives exactly the bytes of this note. It says:");
            yaml.lines().for_each(|line| writeln!(self, "; {}", commented(line)));
        } else if note.name == b"GNU" && note.kind == NT_GNU_BUILD_ID {
            writeln!(self, "; The build ID of the original.");
        }
        let label = format!(".L{}_{index}_", self.section);
        writeln!(self, "\t.long {}, {label}1-{label}0, {}", note.name.len() + 1, note.kind);
        writeln!(self, "\t.asciz {}\n\t.p2align 2\n{label}0:", quoted(note.name));
        let chosen = is_kind(note, NoteKind::METADATA).then(|| self.chosen_kernels(note.data)).flatten();
        self.plain_data(chosen.as_deref().unwrap_or(note.data))?;
        writeln!(self, "{label}1:\n\t.p2align 2");
        Ok(())
    }
}
