//! `.eh_frame` and `.debug_frame`.

use gimli::constants::*;

use super::appender::{ADDRESS_SIZE, Address, Appender, INSTRUCTION_UNIT, Referent};
use super::frames::{Frame, pointer_size};
use crate::assembler::Assembler;

/// Offsets from the CFA are in units of this many bytes. It is positive, as the stack grows upwards.
pub const DATA_UNIT: u8 = 4;
/// How `.eh_frame` refers to code.
const CODE_POINTER: DwEhPe = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Loaded,
    Debug,
}

impl Flavour {
    pub const ALL: [Flavour; 2] = [Flavour::Loaded, Flavour::Debug];

    pub fn section_name(self) -> &'static str {
        match self {
            Flavour::Loaded => ".eh_frame",
            Flavour::Debug => ".debug_frame",
        }
    }

    /// The size of a reference to code, and the alignment of records.
    fn word_size(self) -> u8 {
        match self {
            Flavour::Loaded => 4,
            Flavour::Debug => ADDRESS_SIZE,
        }
    }
}

pub fn write_table(assembler: &mut Assembler<'_>, flavour: Flavour, dwarf_version: u8, frames: &[Frame]) {
    let mut table = Appender::open(assembler, flavour.section_name());
    let alignment = &mut assembler.sections[table.here().section].alignment;
    *alignment = (*alignment).max(ADDRESS_SIZE.into());
    // `.debug_frame` has no augmentation, so LLVM gives it one CIE.
    for family in frames.chunk_by(|a, b| flavour == Flavour::Debug || a.common == b.common) {
        let cie = table.here();
        write_cie(&mut table, flavour, dwarf_version, &family[0]);
        for frame in family {
            let length = table.begin();
            write_fde(&mut table, assembler, flavour, cie, frame);
            let is_last = frames.last().is_some_and(|last| std::ptr::eq(last, frame));
            table.align(if is_last { ADDRESS_SIZE } else { flavour.word_size() });
            table.end(length);
        }
    }
    table.close(assembler);
}

fn write_cie(table: &mut Appender, flavour: Flavour, dwarf_version: u8, frame: &Frame) {
    let length = table.begin();
    let (id, version, augmentation) = match flavour {
        Flavour::Loaded => (0, 1, augmentation_letters(frame)),
        Flavour::Debug => (u32::MAX, if dwarf_version == 2 { 1 } else { dwarf_version.min(4) }, Vec::new()),
    };
    table.put(&id.to_le_bytes());
    table.put(&[version]);
    table.string(&augmentation);
    if version >= 4 {
        table.put(&[ADDRESS_SIZE, 0]);
    }
    table.put(&[INSTRUCTION_UNIT, DATA_UNIT]);
    match version {
        1 => table.put(&[frame.common.return_column as u8]),
        _ => table.unsigned(frame.common.return_column),
    }
    if flavour == Flavour::Loaded {
        with_size(table, |table| {
            table.bytes.extend(frame.common.personality_encoding.map(|encoding| encoding.0));
            write_pointer(table, frame.common.personality_encoding, frame.personality);
            table.bytes.extend(frame.common.language_data_encoding.map(|encoding| encoding.0));
            table.put(&[CODE_POINTER.0]);
        });
    }
    table.align(flavour.word_size());
    table.end(length);
}

fn augmentation_letters(frame: &Frame) -> Vec<u8> {
    let (personality, language_data) = (frame.personality.is_some(), frame.language_data.is_some());
    let letters = [
        (b'z', true),
        (b'P', personality),
        (b'L', language_data),
        (b'R', true),
        (b'S', frame.common.is_signal_handler),
    ];
    letters.into_iter().filter_map(|(letter, applies)| applies.then_some(letter)).collect()
}

/// Writes augmentation data, which is always below 128 bytes, after its size.
fn with_size(table: &mut Appender, write: impl FnOnce(&mut Appender)) {
    table.put(&[0]);
    let start = table.bytes.len();
    write(table);
    table.bytes[start - 1] = (table.bytes.len() - start) as u8;
}

fn write_pointer(table: &mut Appender, encoding: Option<DwEhPe>, referent: Option<Referent>) {
    if let (Some(size), Some(referent)) = (encoding.and_then(pointer_size), referent) {
        table.reference(referent, size, encoding.is_some_and(|encoding| encoding.application() == DW_EH_PE_pcrel));
    }
}

fn write_fde(table: &mut Appender, assembler: &Assembler<'_>, flavour: Flavour, cie: Address, frame: &Frame) {
    let start = Address::of(assembler, frame.start);
    match flavour {
        Flavour::Loaded => table.put(&((table.here().offset - cie.offset) as u32).to_le_bytes()),
        Flavour::Debug => table.offset(cie),
    }
    table.reference(Referent::Address(start), flavour.word_size(), flavour == Flavour::Loaded);
    let size = assembler.sections.offset(frame.end) - start.offset;
    table.put(&size.to_le_bytes()[..flavour.word_size().into()]);
    if flavour == Flavour::Loaded {
        with_size(table, |table| write_pointer(table, frame.common.language_data_encoding, frame.language_data));
    }
    let (mut reached, mut written) = (start.offset, 0);
    for step in &frame.steps {
        let offset = assembler.sections.offset(step.position);
        advance(table, (offset - reached) / u64::from(INSTRUCTION_UNIT));
        table.put(&frame.rules[written..step.end]);
        step.label.into_iter().for_each(|label| table.define(label));
        (reached, written) = (offset, step.end);
    }
}

fn advance(table: &mut Appender, units: u64) {
    let (opcode, size) = match units {
        0 => return,
        1..0x40 => (DW_CFA_advance_loc.0 | units as u8, 0),
        0x40..0x100 => (DW_CFA_advance_loc1.0, 1),
        0x100..0x1_0000 => (DW_CFA_advance_loc2.0, 2),
        _ => (DW_CFA_advance_loc4.0, 4),
    };
    table.put(&[opcode]);
    table.put(&units.to_le_bytes()[..size]);
}
