//! The lines of one section's listing.

use std::fmt::Write;
use std::ops::Range;

use wavesmith_isa::{Flow, Instruction, Isa, Printer, Text};
use wavesmith_kernel::code_header::CodeHeader;
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_object::abi::{STT_AMDGPU_HSA_KERNEL, STT_COMMON, STT_OBJECT};
use wavesmith_object::{Relocation, SectionData, SectionId};

use super::ListingOptions;
use super::columns::{push_address, push_comment, push_undecodable};
use super::headings::{Heading, Headings, heading_over, label_at};
use super::lines::{LineTable, SourceLine};
use super::tables::{printable, push_relocation_value, relocation_type};
use crate::CodeObject;
use crate::code_object::is_code;
use crate::launch::DESCRIPTOR_SUFFIX;

/// Shorter runs of zeros are decoded.
const SKIPPED_ZEROS: usize = 8;
const BYTES_PER_DATA_LINE: usize = 8;

/// The bytes from one heading to the next.
struct Region<'a> {
    range: Range<usize>,
    heading: &'a Heading<'a>,
    /// The entry of [`ListingOptions::symbols`] that asked for it.
    request: Option<usize>,
}

/// Everything that decides how a listing goes on.
#[derive(Clone, PartialEq)]
pub(super) struct Position {
    region: usize,
    /// The next byte, once the region's heading is out.
    offset: Option<usize>,
    printer: Printer,
    line: SourceLine,
}

pub(super) struct SectionListing<'a> {
    object: &'a CodeObject<'a>,
    options: &'a ListingOptions,
    lines: Option<&'a LineTable>,
    isa: Isa,
    id: SectionId,
    address: u64,
    bytes: &'a [u8],
    headings: &'a Headings<'a>,
    regions: Vec<Region<'a>>,
    /// Those to show, in order.
    relocations: Vec<Relocation>,
}

impl<'a> SectionListing<'a> {
    pub fn new(
        object: &'a CodeObject<'a>,
        isa: Isa,
        id: SectionId,
        headings: &'a Headings<'a>,
        lines: Option<&'a LineTable>,
        options: &'a ListingOptions,
    ) -> SectionListing<'a> {
        let (section, address) = (object.section(id), object.section_address(id));
        let mut regions = regions(headings.of(id), address, section.data.size(), options);
        if let SectionData::Zeros(_) = section.data {
            // Each is one line, whatever its size.
            regions.iter_mut().for_each(|region| region.range = 0..1);
        }
        let shown = options.relocations && !object.is_linked();
        let mut relocations = if shown { section.relocations.clone() } else { Vec::new() };
        relocations.sort_by_key(|relocation| relocation.offset);
        let bytes = section.data.bytes();
        SectionListing { object, options, lines, isa, id, address, bytes, headings, regions, relocations }
    }

    pub fn requested_symbols(&self) -> impl Iterator<Item = usize> {
        self.regions.iter().filter_map(|region| region.request)
    }

    /// The offsets from the first listed byte to the last.
    pub fn span(&self) -> Range<usize> {
        self.regions.first().zip(self.regions.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    pub fn push_title(&self, text: &mut Text) {
        text.push_str("\nDisassembly of section ");
        text.push_bytes(&self.object.section(self.id).name);
        text.push_str(":\n");
    }

    /// Where the listing would stand if an instruction started at about this offset.
    pub fn position_near(&self, offset: usize) -> Position {
        let region = self.regions.partition_point(|region| region.range.end <= offset);
        let start = self.regions.get(region).map(|region| region.range.start).filter(|&start| start < offset);
        let offset = start.map(|start| offset - (offset - start) % BYTES_PER_DATA_LINE);
        Position { region, offset, printer: Printer::new(self.isa), line: SourceLine::default() }
    }

    /// Appends the lines that start before the offset `until`.
    pub fn list(&self, position: &mut Position, until: usize, text: &mut Text) {
        while let Some(region) = self.regions.get(position.region).filter(|region| region.range.start < until) {
            let start = position.offset.unwrap_or_else(|| self.open_region(region, text));
            let range = start..region.range.end.min(self.bytes.len());
            let reached = if self.shows_as_data(region.heading) {
                self.list_data(range.clone(), until, text)
            } else {
                self.list_code(range.clone(), until, position, text)
            };
            if reached < range.end {
                position.offset = Some(reached);
                return;
            }
            (position.region, position.offset, position.printer) = (position.region + 1, None, Printer::new(self.isa));
        }
    }

    /// Appends the heading, and the kernel header that it may name. Returns the offset after that.
    fn open_region(&self, region: &Region<'_>, text: &mut Text) -> usize {
        let Region { range, heading, .. } = region;
        text.push(b'\n');
        if !self.options.hide_addresses {
            push_address(heading.address, text);
            text.push(b' ');
        }
        text.push(b'<');
        self.options.push_name(&heading.name, text);
        text.push_str(">:\n");
        if self.bytes.is_empty() {
            text.push_str("...\n");
            return range.end;
        }
        let (size, outcome) = match (heading.kind, heading.name.strip_suffix(DESCRIPTOR_SUFFIX)) {
            (STT_AMDGPU_HSA_KERNEL, _) => (CodeHeader::SIZE, Err("code object v2 is not supported")),
            (STT_OBJECT, Some(kernel)) => (Descriptor::SIZE, self.push_descriptor(kernel, region, text)),
            _ => return range.start,
        };
        if let Err(problem) = outcome {
            text.push_str("; error decoding ");
            text.push_bytes(&heading.name);
            let _ = writeln!(text, ": {problem}\n; decoding failed region as bytes");
            // LLVM shows the bytes at the start of the section, not those of the symbol.
            for byte in self.bytes.iter().take(size) {
                let _ = writeln!(text, "\t.byte\t 0x{byte:X}");
            }
        }
        range.start + size
    }

    fn push_descriptor(&self, kernel: &[u8], region: &Region<'_>, text: &mut Text) -> Result<(), &'static str> {
        let aligned = region.heading.address.is_multiple_of(Descriptor::ALIGNMENT);
        let bytes = self.bytes[region.range.clone()].try_into().ok().filter(|_| aligned);
        let bytes = bytes.ok_or("kernel descriptor must be 64-byte aligned")?;
        let descriptor = Descriptor { processor: self.object.target().processor, bytes };
        let fields = descriptor.listing(self.object.header().code_object_version().unwrap_or(u8::MAX));
        text.push_str(".amdhsa_kernel ");
        text.push_bytes(kernel);
        let _ = writeln!(text, "\n{fields}.end_amdhsa_kernel");
        Ok(())
    }

    fn shows_as_data(&self, heading: &Heading<'_>) -> bool {
        matches!(heading.kind, STT_OBJECT | STT_COMMON)
            && !self.options.all_sections
            && is_code(self.object.section(self.id))
    }

    fn list_data(&self, Range { mut start, end }: Range<usize>, until: usize, text: &mut Text) -> usize {
        while start < end.min(until) {
            let bytes = &self.bytes[start..end.min(start + BYTES_PER_DATA_LINE)];
            let _ = write!(text, "{:8x}:", self.address_of(start));
            for byte in bytes {
                let _ = write!(text, " {byte:02x}");
            }
            let _ = write!(text, "{:1$}", "", 9 + 3 * (BYTES_PER_DATA_LINE - bytes.len()));
            bytes.iter().for_each(|&byte| text.push(printable(byte)));
            text.push(b'\n');
            start += bytes.len();
        }
        start
    }

    #[inline(never)]
    fn list_code(&self, range: Range<usize>, until: usize, position: &mut Position, text: &mut Text) -> usize {
        let Range { start: mut offset, end } = range;
        let passed = self.relocations.partition_point(|relocation| relocation.offset < offset as u64);
        let mut relocations = &self.relocations[passed..];
        while offset < end.min(until) {
            if self.bytes[offset..].starts_with(&[0; SKIPPED_ZEROS]) && !self.options.zeros {
                let limit = relocations.first().map_or(end, |relocation| relocation.offset.min(end as u64) as usize);
                let zeros = self.bytes[offset..limit].iter().take_while(|&&byte| byte == 0).count();
                if zeros >= SKIPPED_ZEROS {
                    text.push_str("\t\t...\n");
                    offset += zeros & !3;
                    continue;
                }
            }
            if let Some(lines) = self.lines {
                let headings = self.headings.of(self.id);
                lines.push_changes(self.id, self.address_of(offset), headings, &mut position.line, self.options, text);
            }
            offset += self.push_line(offset, &mut position.printer, text);
            while let Some((relocation, rest)) = relocations.split_first()
                && relocation.offset < offset as u64
            {
                self.push_relocation(relocation, text);
                relocations = rest;
            }
        }
        offset
    }

    /// Appends the instruction at `offset`, and returns its size.
    #[inline(always)]
    fn push_line(&self, offset: usize, printer: &mut Printer, text: &mut Text) -> usize {
        let (bytes, address, line_start) = (&self.bytes[offset..], self.address_of(offset), text.len());
        text.push(b'\t');
        let Ok(instruction) = &self.isa.decode(bytes) else {
            *printer = Printer::new(self.isa);
            return push_undecodable(bytes, address, line_start, text);
        };
        if instruction.flow() == Flow::Next {
            printer.print(instruction, text);
            push_comment(line_start, address, instruction.padded_words(), instruction.size() / 4, text);
        } else {
            self.push_jump(instruction, address, line_start, printer, text);
        }
        instruction.size()
    }

    #[inline(never)]
    fn push_jump(&self, jump: &Instruction, address: u64, line_start: usize, printer: &mut Printer, text: &mut Text) {
        let target = jump.branch_distance().map(|distance| address.wrapping_add_signed(distance));
        let label = target.and_then(|target| label_at(self.headings.of(self.id), target));
        match label {
            Some(label) => printer.print_symbolic(jump, &label.name, text),
            None => printer.print(jump, text),
        }
        push_comment(line_start, address, jump.padded_words(), jump.size() / 4, text);
        if jump.flow() != Flow::Call {
            // LLVM forgets the effect of `s_set_vgpr_msb` at the end of each block.
            *printer = Printer::new(self.isa);
            // It describes a target only where that is the first operand that it decodes.
            if let (Some(target), None) = (target, label)
                && jump.name() != "s_cbranch_i_fork"
            {
                self.push_target(target, text);
            }
        }
    }

    /// Adds the target's name to the line that has just ended.
    fn push_target(&self, target: u64, text: &mut Text) {
        let home = self.object.place_of(self.id, target).map_or(self.id, |place| place.section);
        if let Some(heading) = heading_over(self.headings.of(home), target) {
            text.truncate(text.len() - 1);
            text.push_block(b" <", 2);
            self.options.push_name(&heading.name, text);
            if target != heading.address {
                text.push(b'+');
                text.push_hex(target - heading.address);
            }
            text.push_block(b">\n", 2);
        }
    }

    fn push_relocation(&self, relocation: &Relocation, text: &mut Text) {
        text.push_str("\t\t");
        if !self.options.hide_addresses {
            push_address(self.address.wrapping_add(relocation.offset), text);
            text.push_str(":  ");
        }
        text.push_str(relocation_type(relocation.kind));
        text.push(b'\t');
        push_relocation_value(self.object, relocation, self.options, text);
        text.push(b'\n');
    }

    fn address_of(&self, offset: usize) -> u64 {
        self.address.wrapping_add(offset as u64)
    }
}

fn regions<'a>(headings: &'a [Heading<'a>], address: u64, size: u64, options: &ListingOptions) -> Vec<Region<'a>> {
    let inside = &headings[headings.partition_point(|heading| heading.address < address)..];
    let inside = &inside[..inside.partition_point(|heading| heading.address - address < size)];
    let groups = || inside.chunk_by(|a, b| a.address == b.address);
    let ends = groups().skip(1).map(|group| group[0].address - address).chain([size]);
    let mut name = Text::new();
    let mut request_for = |heading: &Heading| {
        name.clear();
        options.push_name(&heading.name, &mut name);
        options.symbols.iter().position(|wanted| wanted.as_bytes() == name.as_bytes())
    };
    let regions = groups().zip(ends).filter_map(|(group, end)| {
        let (heading, request) = if options.symbols.is_empty() {
            (group.last()?, None)
        } else {
            group.iter().rev().find_map(|heading| Some((heading, Some(request_for(heading)?))))?
        };
        Some(Region { range: (heading.address - address) as usize..end as usize, heading, request })
    });
    regions.collect()
}
