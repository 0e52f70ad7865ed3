//! The order of the output sections, their segments, addresses and file offsets.

use std::ops::RangeInclusive;

use object::elf::{self as pt, ProgramFlags, ProgramHeader64, ProgramType};
use object::{LittleEndian as LE, U32, U64};

use super::merge::place;
use super::outputs::Output;
use crate::abi::*;
use crate::elf::{FILE_HEADER_SIZE, PROGRAM_HEADER_SIZE, SectionHeader};

/// The section that fills the last page of what is read-only after relocation.
pub const RELRO_PADDING: &str = ".relro_padding";
#[rustfmt::skip]
const RELRO_NAMES: [&str; 11] = [
    ".dynamic", RELRO_PADDING, ".got", ".data.rel.ro", ".bss.rel.ro", ".init_array", ".fini_array", ".preinit_array",
    ".ctors", ".dtors", ".jcr",
];
const PAGE_SIZE: u64 = 4096;

/// Sections go in this order, and within each class those with contents first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Note,
    Table,
    ReadOnly,
    Code,
    WritableCode,
    /// Written by the loader, then read-only.
    Relro,
    Writable,
    NotLoaded,
}

impl Class {
    fn of(output: &Output<'_>) -> Class {
        let SectionHeader { kind, flags, .. } = output.header;
        match (flags & SHF_EXECINSTR != 0, flags & SHF_WRITE != 0, kind) {
            _ if !output.is_allocated() => Class::NotLoaded,
            (false, false, SHT_NOTE) => Class::Note,
            (false, false, SHT_PROGBITS) => Class::ReadOnly,
            (false, false, _) => Class::Table,
            (true, false, _) => Class::Code,
            (true, true, _) => Class::WritableCode,
            (false, true, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY) => Class::Relro,
            (false, true, _) if RELRO_NAMES.iter().any(|name| name.as_bytes() == output.name) => Class::Relro,
            (false, true, _) => Class::Writable,
        }
    }

    fn permissions(self) -> u32 {
        let (read, write, execute) = (pt::PF_R.0, pt::PF_W.0, pt::PF_X.0);
        match self {
            Class::Note | Class::Table | Class::ReadOnly | Class::NotLoaded => read,
            Class::Code => read | execute,
            Class::WritableCode => read | write | execute,
            Class::Relro | Class::Writable => read | write,
        }
    }
}

struct Segment {
    kind: ProgramType,
    permissions: u32,
    alignment: u64,
    /// Positions in the order of sections.
    first: usize,
    last: usize,
}

impl Segment {
    fn positions(&self) -> RangeInclusive<usize> {
        self.first..=self.last
    }
}

pub struct Layout {
    /// Indices into the outputs, in the order of the file.
    pub order: Vec<usize>,
    pub program_headers: Vec<ProgramHeader64<LE>>,
    /// Where the last section ends in the file.
    pub end: u64,
}

/// Sets each output's index, address and file offset.
pub fn lay_out(outputs: &mut [Output<'_>], page_aligned_segments: bool) -> Layout {
    let mut ranked: Vec<_> =
        outputs.iter().zip(0..).map(|(o, id)| (Class::of(o), o.header.kind == SHT_NOBITS, id)).collect();
    ranked.sort_unstable();
    let order: Vec<usize> = ranked.iter().map(|&(.., id)| id).collect();
    let sections = ranked.iter().map(|&(class, _, id)| Placed {
        class,
        is_padding: outputs[id].name == RELRO_PADDING.as_bytes() && outputs[id].members.is_empty(),
        header: outputs[id].header,
    });
    let mut planner =
        Planner { sections: sections.collect(), loads: Vec::with_capacity(4), others: Vec::with_capacity(4) };
    planner.choose_loads();
    planner.choose_other_segments();
    // Room for the headers is set aside before the empty segments are known.
    let table_size = PROGRAM_HEADER_SIZE * (planner.loads.len() + planner.others.len() + 1) as u64;
    planner.assign_addresses(FILE_HEADER_SIZE + table_size, page_aligned_segments);
    let end = planner.assign_offsets(FILE_HEADER_SIZE + table_size);
    for ((&id, placed), index) in order.iter().zip(&planner.sections).zip(1..) {
        (outputs[id].header, outputs[id].index) = (placed.header, index);
    }
    Layout { order, program_headers: planner.program_headers(table_size), end }
}

struct Placed {
    class: Class,
    is_padding: bool,
    header: SectionHeader,
}

struct Planner {
    sections: Vec<Placed>,
    /// The first of them also maps the file's headers.
    loads: Vec<Segment>,
    others: Vec<Segment>,
}

impl Planner {
    fn loaded(&self) -> impl Iterator<Item = (usize, &Placed)> + Clone {
        self.sections.iter().enumerate().take_while(|(_, section)| section.class != Class::NotLoaded)
    }

    fn choose_loads(&mut self) {
        let mut loads = std::mem::take(&mut self.loads);
        for (position, section) in self.loaded() {
            let (permissions, alignment) = (section.class.permissions(), section.header.alignment.max(PAGE_SIZE));
            let joins = |load: &&mut Segment| {
                let previous = &self.sections[load.last];
                load.permissions == permissions
                    && (previous.class == Class::Relro) == (section.class == Class::Relro)
                    && (previous.header.kind != SHT_NOBITS || section.header.kind == SHT_NOBITS)
            };
            match loads.last_mut().filter(joins) {
                Some(load) => (load.last, load.alignment) = (position, load.alignment.max(alignment)),
                None => {
                    loads.push(Segment { kind: pt::PT_LOAD, permissions, alignment, first: position, last: position })
                }
            }
        }
        self.loads = loads;
    }

    fn choose_other_segments(&mut self) {
        let mut others = std::mem::take(&mut self.others);
        let over = |kind, (position, section): (usize, &Placed)| {
            let (permissions, alignment) = (section.class.permissions(), section.header.alignment);
            Segment { kind, permissions, alignment, first: position, last: position }
        };
        let dynamic = self.loaded().filter(|(_, section)| section.header.kind == SHT_DYNAMIC).last();
        others.extend(dynamic.map(|dynamic| over(pt::PT_DYNAMIC, dynamic)));
        let first = self.sections.partition_point(|section| section.class < Class::Relro);
        let last = self.sections.partition_point(|section| section.class <= Class::Relro) - 1;
        others.push(Segment { kind: pt::PT_GNU_RELRO, permissions: pt::PF_R.0, alignment: 1, first, last });
        let permissions = Class::Writable.permissions();
        others.push(Segment { kind: pt::PT_GNU_STACK, permissions, alignment: 0, first: 0, last: 0 });
        for note in self.loaded().filter(|(_, section)| section.header.kind == SHT_NOTE) {
            let next = over(pt::PT_NOTE, note);
            match others.last_mut() {
                Some(run) if (run.kind, run.alignment, run.last + 1) == (next.kind, next.alignment, next.first) => {
                    run.last += 1
                }
                _ => others.push(next),
            }
        }
        self.others = others;
    }

    fn assign_addresses(&mut self, mut end: u64, page_aligned_segments: bool) {
        for load in &self.loads {
            if load.first > 0 {
                // A new page. At the same offset into it, the file needs no padding.
                end = end.next_multiple_of(PAGE_SIZE) + if page_aligned_segments { 0 } else { end % PAGE_SIZE };
            }
            for Placed { header, is_padding, .. } in &mut self.sections[load.positions()] {
                header.address = place(&mut end, header.size, header.alignment);
                if *is_padding {
                    // The next segment starts on a new page anyway, so `end` stays.
                    header.size = end.next_multiple_of(PAGE_SIZE) - end;
                }
            }
        }
        let sections = &self.sections;
        self.loads.retain(|load| {
            let (first, last) = (sections[load.first].header, sections[load.last].header);
            last.address + last.size > first.address
        });
    }

    fn assign_offsets(&mut self, mut end: u64) -> u64 {
        let mut loads = self.loads.iter().peekable();
        // How far the current segment's addresses are ahead of its file offsets.
        let mut lead = 0;
        for (position, Placed { header, .. }) in self.sections.iter_mut().enumerate() {
            loads.next_if(|load| load.last < position);
            header.offset = match loads.peek().filter(|load| load.first <= position) {
                Some(load) if load.first == position && position > 0 => {
                    let offset = end + header.address.wrapping_sub(end) % load.alignment;
                    lead = header.address.wrapping_sub(offset);
                    offset
                }
                _ if header.kind == SHT_NOBITS => end,
                Some(_) => header.address.wrapping_sub(lead),
                None => end.next_multiple_of(header.alignment),
            };
            end = header.offset + header.file_size();
        }
        end
    }

    fn program_headers(&self, table_size: u64) -> Vec<ProgramHeader64<LE>> {
        let table = Segment { kind: pt::PT_PHDR, permissions: pt::PF_R.0, alignment: 8, first: 0, last: 0 };
        let headers = [&table].into_iter().chain(&self.loads).chain(&self.others).map(|segment| {
            let (first, last) = (self.sections[segment.first].header, self.sections[segment.last].header);
            let (file_end, memory_end) = (last.offset + last.file_size(), last.address + last.size);
            let [offset, address, file_size, memory_size] = match segment.kind {
                pt::PT_PHDR => [FILE_HEADER_SIZE, FILE_HEADER_SIZE, table_size, table_size],
                pt::PT_GNU_STACK => [0; 4],
                pt::PT_LOAD if segment.first == 0 => [0, 0, file_end, memory_end],
                _ => [first.offset, first.address, file_end - first.offset, memory_end - first.address],
            }
            .map(|value| U64::new(LE, value));
            ProgramHeader64 {
                p_type: U32::new(LE, segment.kind),
                p_flags: U32::new(LE, ProgramFlags(segment.permissions)),
                p_offset: offset,
                p_vaddr: address,
                p_paddr: address,
                p_filesz: file_size,
                p_memsz: memory_size,
                p_align: U64::new(LE, segment.alignment),
            }
        });
        headers.collect()
    }
}
