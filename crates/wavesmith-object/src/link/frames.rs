//! `.eh_frame`: each CIE once, followed by the FDEs of the functions that are kept.

use hashbrown::HashMap;

use super::LinkError;
use super::program::{GlobalIndex, Home, InputSection, Program, SectionIndex};
use crate::{Relocation, Section, SymbolId};

pub const NAME: &[u8] = b".eh_frame";
const TERMINATOR_SIZE: u64 = 4;

pub fn is_frames(section: &Section<'_>) -> bool {
    *section.name == *NAME
}

/// The size of the record at the start of these bytes, or 0 for the terminator.
pub fn record_size(bytes: &[u8]) -> Result<usize, &'static str> {
    match bytes.first_chunk().map(|&length| u32::from_le_bytes(length) as usize) {
        Some(0) => Ok(0),
        Some(length) if (4..=bytes.len() - 4).contains(&length) => Ok(length + 4),
        _ => Err("a frame record runs past the end of the section"),
    }
}

/// How far before a record's second word its CIE starts, or 0 if it is a CIE.
pub fn cie_distance(record: &[u8]) -> u32 {
    u32::from_le_bytes([record[4], record[5], record[6], record[7]])
}

/// A section and one of its pieces.
type Record = (SectionIndex, usize);

/// Each CIE with its FDEs.
pub struct Frames(Vec<(Record, Vec<Record>)>);

/// What tells two personality routines apart.
#[derive(PartialEq, Eq, Hash)]
enum Personality {
    Global(GlobalIndex),
    Local(usize, Option<SymbolId>),
}

impl Frames {
    /// Chooses the records of these sections and sets their offsets. Also gives the total size.
    pub fn new(program: &mut Program<'_>, members: &[SectionIndex]) -> Result<(Frames, u64), LinkError> {
        let frames = Frames::choose(program, members)?;
        for &index in members {
            program.sections[index].pieces.iter_mut().for_each(|piece| piece.live = false);
        }
        let mut size = 0;
        for &(index, piece) in frames.0.iter().flat_map(|(cie, fdes)| std::iter::once(cie).chain(fdes)) {
            let piece = &mut program.sections[index].pieces[piece];
            (piece.live, piece.offset) = (true, size);
            size += u64::from(piece.size);
        }
        Ok((frames, size + TERMINATOR_SIZE))
    }

    fn choose(program: &Program<'_>, members: &[SectionIndex]) -> Result<Frames, LinkError> {
        let mut cies = Vec::new();
        let mut by_contents = HashMap::new();
        for &index in members {
            let input @ &InputSection { file, section, .. } = &program.sections[index];
            let mut by_offset = HashMap::new();
            for (number, (piece, first)) in input.pieces.iter().zip(first_relocations(input)).enumerate() {
                let record = &section.data.bytes()[piece.range()];
                let referent = first.map(|first| (first.symbol, program.referent(file, first.symbol)));
                if cie_distance(record) == 0 {
                    let personality = referent.map(|(id, referent)| {
                        referent.global.map_or(Personality::Local(file, id), Personality::Global)
                    });
                    let cie = *by_contents.entry((record, personality)).or_insert_with(|| {
                        cies.push(((index, number), Vec::new()));
                        cies.len() - 1
                    });
                    by_offset.insert(piece.start, cie);
                    continue;
                }
                let cie = by_offset.get(&(piece.start + 4).wrapping_sub(cie_distance(record)));
                let &cie = cie.ok_or_else(|| program.section_error(file, NAME, "an FDE refers to no CIE"))?;
                if referent.is_some_and(|(_, function)| matches!(function.home, Home::Section(..))) {
                    cies[cie].1.push((index, number));
                }
            }
        }
        Ok(Frames(cies))
    }

    pub fn write(&self, program: &Program<'_>, output: &mut [u8]) {
        let copy = |output: &mut [u8], (index, piece): Record| {
            let (input, piece) = (&program.sections[index], program.sections[index].pieces[piece]);
            let at = piece.offset as usize;
            output[at..][..piece.size as usize].copy_from_slice(&input.section.data.bytes()[piece.range()]);
            at
        };
        for (cie, fdes) in &self.0 {
            let cie_at = copy(output, *cie);
            for &fde in fdes {
                let pointer_at = copy(output, fde) + 4;
                output[pointer_at..][..4].copy_from_slice(&((pointer_at - cie_at) as u32).to_le_bytes());
            }
        }
    }
}

/// For each record, its lowest relocation: a CIE's personality routine or an FDE's function.
fn first_relocations<'a>(input: &InputSection<'a>) -> Vec<Option<&'a Relocation>> {
    let mut first: Vec<Option<&Relocation>> = vec![None; input.pieces.len()];
    for relocation in &input.section.relocations {
        if let Some(piece) = input.piece_at(relocation.offset)
            && first[piece].is_none_or(|earlier| relocation.offset < earlier.offset)
        {
            first[piece] = Some(relocation);
        }
    }
    first
}
