//! Gathering input sections into output sections.

use hashbrown::HashMap;

use super::LinkError;
use super::frames::{self, Frames};
use super::merge::{Pool, place};
use super::program::{Home, InputSection, Program, SectionIndex};
use crate::abi::*;
use crate::elf::SectionHeader;
use crate::{Symbol, SymbolPlace};

/// A section named `PREFIX.anything` goes into the first of these that fits.
#[rustfmt::skip]
const PREFIXES: [&str; 17] = [
    ".text", ".rodata", ".data.rel.ro", ".data", ".bss.rel.ro", ".bss", ".init_array", ".fini_array", ".ctors",
    ".dtors", ".gcc_except_table", ".ldata", ".lrodata", ".lbss", ".sdata", ".srodata", ".sbss",
];
const SIGNATURE: &[u8] = concat!("Linker: wavesmith ", env!("CARGO_PKG_VERSION"), "\0").as_bytes();

pub struct Output<'a> {
    pub name: &'a [u8],
    pub header: SectionHeader,
    /// Its ELF section index, once the order is known.
    pub index: u32,
    pub members: Vec<SectionIndex>,
    /// What it holds besides whole input sections, each at an offset.
    pub extras: Vec<(u64, Extra<'a>)>,
}

pub enum Extra<'a> {
    Pool(Pool<'a>),
    Frames(Frames),
    Bytes(&'static [u8]),
}

impl<'a> Output<'a> {
    pub fn new(name: &'a [u8], header: SectionHeader) -> Output<'a> {
        Output { name, header, index: 0, members: Vec::new(), extras: Vec::new() }
    }

    pub fn is_allocated(&self) -> bool {
        self.header.flags & SHF_ALLOC != 0
    }

    fn take_room(&mut self, size: u64, alignment: u64) -> u64 {
        self.header.alignment = self.header.alignment.max(alignment);
        place(&mut self.header.size, size, alignment)
    }

    fn add(&mut self, index: SectionIndex, input: &InputSection<'_>) {
        let header = &mut self.header;
        header.flags |= input.section.flags & !(SHF_GROUP | SHF_INFO_LINK);
        if header.kind != input.section.kind {
            header.kind = SHT_PROGBITS;
        }
        if header.entry_size != input.section.entry_size {
            header.entry_size = 0;
        }
        self.members.push(index);
    }

    /// Gives each member its offset.
    fn pack(&mut self, program: &mut Program<'a>) {
        let members = std::mem::take(&mut self.members);
        let pool_of = |input: &InputSection<'_>| {
            let section = input.section;
            let alignment = if section.flags & SHF_STRINGS == 0 { 0 } else { section.alignment.max(1) };
            (!input.pieces.is_empty()).then_some((section.flags & !SHF_GROUP, section.entry_size, alignment))
        };
        let mut pools = HashMap::<_, Vec<_>>::new();
        for &index in &members {
            if let Some(key) = pool_of(&program.sections[index]) {
                pools.entry(key).or_default().push(index);
            }
        }
        for &index in &members {
            let input = &mut program.sections[index];
            let Some(key) = pool_of(input) else {
                input.offset = self.take_room(input.section.data.size(), input.section.alignment);
                continue;
            };
            // A pool takes the place of its first member.
            if let Some(pooled) = pools.remove(&key) {
                let pool = Pool::new(program, &pooled);
                let offset = self.take_room(pool.size, pool.alignment);
                pooled.iter().for_each(|&index| program.sections[index].offset = offset);
                self.extras.push((offset, Extra::Pool(pool)));
            }
        }
        self.members = members;
    }
}

pub fn output_name(name: &[u8]) -> &[u8] {
    let fits = |prefix: &&[u8]| name.strip_prefix(*prefix).is_some_and(|rest| rest.is_empty() || rest[0] == b'.');
    PREFIXES.into_iter().map(str::as_bytes).find(fits).unwrap_or(name)
}

/// The output sections that come from the inputs, with their sizes, in order of first appearance.
pub fn gather<'a>(program: &mut Program<'a>) -> Result<Vec<Output<'a>>, LinkError> {
    let mut gatherer = Gatherer { outputs: Vec::with_capacity(16), by_name: HashMap::with_capacity(14) };
    gatherer.add_common_symbols(program);
    let mut frame_sections = Vec::new();
    for (index, input) in program.sections.iter_mut().enumerate().filter(|(_, input)| input.live) {
        let section = input.section;
        if frames::is_frames(section) {
            frame_sections.push(index);
            continue;
        }
        input.output = gatherer.named(output_name(&section.name), section.kind, 0, section.entry_size);
        gatherer.outputs[input.output].add(index, input);
    }
    gatherer.pack(program);
    gatherer.add_signature();
    if !frame_sections.is_empty() {
        gatherer.add_frames(program, frame_sections)?;
    }
    Ok(gatherer.outputs)
}

struct Gatherer<'a> {
    outputs: Vec<Output<'a>>,
    by_name: HashMap<&'a [u8], usize>,
}

impl<'a> Gatherer<'a> {
    fn named(&mut self, name: &'a [u8], kind: u32, flags: u64, entry_size: u64) -> usize {
        let id = *self.by_name.entry(name).or_insert_with(|| {
            self.outputs.push(Output::new(name, SectionHeader::table(kind, entry_size, 1)));
            self.outputs.len() - 1
        });
        self.outputs[id].header.flags |= flags;
        id
    }

    fn pack(&mut self, program: &mut Program<'a>) {
        let follows_others = |output: &Output<'_>| output.header.flags & SHF_LINK_ORDER != 0;
        for output in self.outputs.iter_mut().filter(|output| !follows_others(output)) {
            if matches!(output.name, b".init_array" | b".fini_array") {
                output.members.sort_by_key(|&index| priority(&program.sections[index].section.name));
            }
            output.pack(program);
        }
        for output in self.outputs.iter_mut().filter(|output| follows_others(output)) {
            output.members.sort_by_key(|&index| {
                program.linked_section(&program.sections[index]).map(|other| (other.output, other.offset))
            });
            output.pack(program);
        }
    }

    fn add_common_symbols(&mut self, program: &mut Program<'a>) {
        let is_common = |symbol: &Symbol<'_>| symbol.place == SymbolPlace::Common;
        let files = program.loaded.iter().map(|&file| &program.files[file]);
        let files = files.filter(|file| file.input.object.symbols.iter().any(is_common));
        for &index in files.flat_map(|file| file.globals.iter().flatten()) {
            let global = &mut program.globals[index as usize];
            let Home::Common(alignment) = global.home else { continue };
            global.home = if global.used {
                let bss = self.named(b".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0);
                Home::Output(bss, self.outputs[bss].take_room(global.symbol.size, alignment))
            } else {
                Home::Discarded
            };
        }
    }

    fn add_signature(&mut self) {
        let id = self.named(b".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1);
        let comment = &mut self.outputs[id];
        if !comment.is_allocated() {
            let offset = comment.take_room(SIGNATURE.len() as u64, 1);
            comment.extras.push((offset, Extra::Bytes(SIGNATURE)));
        }
    }

    fn add_frames(&mut self, program: &mut Program<'a>, members: Vec<SectionIndex>) -> Result<(), LinkError> {
        let (frames, size) = Frames::new(program, &members)?;
        let id = self.named(frames::NAME, SHT_PROGBITS, SHF_ALLOC, 0);
        let output = &mut self.outputs[id];
        output
            .take_room(size, members.iter().map(|&index| program.sections[index].section.alignment).fold(1, u64::max));
        output.extras.push((0, Extra::Frames(frames)));
        for index in members {
            let input = &mut program.sections[index];
            (input.output, input.live) = (id, !input.pieces.is_empty());
            output.members.extend(input.live.then_some(index));
        }
        Ok(())
    }
}

/// The number that ends a name such as `.init_array.100`. Sections without one come last.
fn priority(name: &[u8]) -> u32 {
    let last_part = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    str::from_utf8(last_part).ok().and_then(|digits| digits.parse().ok()).unwrap_or(65536)
}
