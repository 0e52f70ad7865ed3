//! Writing data: pointers as expressions, text as strings, and the rest as words.

use std::io;
use std::ops::Range;

use wavesmith_isa::{Isa, Printer, hex_digits};
use wavesmith_object::SectionData;

use super::Writer;
use super::names::string;
use super::references::{Origin, Reference};
use crate::code_object::is_code;

const WORDS_PER_LINE: usize = 8;
/// Fewer equal words than this are written out.
const SHORTEST_FILL: usize = 8;
const SHORTEST_STRING: usize = 4;

impl Writer<'_> {
    /// Writes part of the current section, with the marks and references in it.
    pub(super) fn data(&mut self, Range { mut start, end }: Range<u64>) -> io::Result<()> {
        let data = &self.object.section(self.section).data;
        while start < end {
            let references = self.take_references(start + 1);
            if let Some(size) = self.try_pointer(references, start..end) {
                self.flush_if_full()?;
                start += size;
                continue;
            }
            self.define_marks(start..start + 1);
            for reference in references.iter().filter(|reference| reference.origin == Origin::Relocation) {
                writeln!(self, "\t{}", reference.relocation(&self.plan.names, 0));
            }
            let next_mark = self.marks.first().map(|&(offset, _)| offset);
            let next_reference = self.references.first().map(|reference| reference.offset);
            let stop = next_mark.into_iter().chain(next_reference).fold(end, u64::min);
            match data {
                SectionData::Bytes(bytes) => self.plain_data(&bytes[start as usize..stop as usize])?,
                SectionData::Zeros(_) => writeln!(self, "\t.zero {}", stop - start),
            }
            start = stop;
        }
        Ok(())
    }

    /// Writes the one reference at the start of `room` as a directive, if one can say it. Returns its size.
    fn try_pointer(&mut self, references: &[Reference], room: Range<u64>) -> Option<u64> {
        let [reference] = references else { return None };
        let field = room.start..room.start + reference.size();
        let bytes = self.object.section(self.section).data.bytes().get(field.start as usize..field.end as usize)?;
        let is_alone = field.end <= room.end && self.references.first().is_none_or(|next| next.offset >= field.end);
        let directive = reference.directive(&self.plan.names).filter(|_| is_alone)?;
        reference.accounts_for(bytes, self.object).then(|| {
            self.define_marks(field);
            writeln!(self, "\t{directive}");
            reference.size()
        })
    }

    /// Writes bytes that hold no mark and no reference.
    pub(super) fn plain_data(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.done += bytes.len();
        if is_text(bytes) {
            return self.strings(bytes);
        }
        if bytes.iter().all(|&byte| byte == 0) && !bytes.is_empty() {
            writeln!(self, "\t.zero {}", bytes.len());
            return Ok(());
        }
        let (mut words, tail) = bytes.as_chunks();
        while let Some(&first) = words.first() {
            let repeats = words.iter().take_while(|&&word| word == first).count();
            let count = if repeats >= SHORTEST_FILL { repeats } else { words.len().min(WORDS_PER_LINE) };
            if repeats >= SHORTEST_FILL {
                self.fill(first, count)
            } else {
                self.words(&words[..count])
            }
            self.text.push(b'\n');
            self.flush_if_full()?;
            words = &words[count..];
        }
        if !tail.is_empty() {
            self.bytes(tail);
            self.text.push(b'\n');
        }
        Ok(())
    }

    fn strings(&mut self, bytes: &[u8]) -> io::Result<()> {
        for line in bytes.chunk_by(|&byte, &next| byte != 0 && (byte != b'\n' || next == 0)) {
            match line.split_last() {
                Some((0, letters)) => writeln!(self, "\t.asciz {}", string(letters)),
                _ => writeln!(self, "\t.ascii {}", string(line)),
            }
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn fill(&mut self, word: [u8; 4], count: usize) {
        let (line_start, value) = (self.text.len(), u32::from_le_bytes(word));
        if value == 0 {
            return write!(self, "\t.zero {}", 4 * count);
        }
        write!(self, "\t.fill {count}, 4, {value:#010x}");
        let isa = Isa::new(*self.object.target());
        if let Some(padding) = isa.decode(&word).ok().filter(|_| is_code(self.object.section(self.section))) {
            self.start_comment(line_start);
            Printer::new(isa).print(&padding, &mut self.text);
        }
    }

    /// Writes a `.long` directive with no line break.
    pub(super) fn words(&mut self, words: &[[u8; 4]]) {
        for (index, &word) in words.iter().enumerate() {
            self.text.push_str(if index == 0 { "\t.long 0x" } else { ", 0x" });
            self.text.push_block(&hex_digits(u64::from(u32::from_le_bytes(word)) << 32, b'a'), 8);
        }
    }

    /// Writes a `.byte` directive with no line break.
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        for (index, byte) in bytes.iter().enumerate() {
            write!(self, "{}{byte:#04x}", if index == 0 { "\t.byte " } else { ", " });
        }
    }
}

/// Whether the bytes look like lines or C strings rather than numbers.
fn is_text(bytes: &[u8]) -> bool {
    let is_letter = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let letters = || bytes.iter().filter(is_letter).count();
    matches!(bytes.last(), Some(0 | b'\n'))
        && bytes.iter().all(|byte| *byte == 0 || is_letter(&byte))
        && letters() >= SHORTEST_STRING.max(bytes.len() * 2 / 3)
}
