//! Checking input sections, and splitting those whose parts are placed one by one.

use super::program::{Home, InputSection, Piece, Program};
use super::{LinkError, LinkErrors, frames};
use crate::Section;
use crate::abi::*;

/// Everything must fit below this with room to spare, so that no later sum of sizes can overflow.
const ADDRESS_SPACE: u64 = 1 << 47;
const BAD_ALIGNMENT: &str = "the alignment is not a power of two";

pub fn split_sections(program: &mut Program<'_>) -> Result<(), LinkErrors> {
    let mut errors = LinkErrors::default();
    let mut most_room = 0u64;
    for index in 0..program.sections.len() {
        let InputSection { file, section, live: true, .. } = program.sections[index] else { continue };
        match check(section).and_then(|()| split(section)) {
            Ok(pieces) => {
                let padding = section.alignment.saturating_mul(pieces.len() as u64 + 1);
                most_room = most_room.saturating_add(section.data.size()).saturating_add(padding);
                program.sections[index].pieces = pieces;
            }
            Err(problem) => errors.add(|| program.section_error(file, &section.name, problem)),
        }
    }
    for global in &program.globals {
        let Home::Common(alignment) = global.home else { continue };
        most_room = most_room.saturating_add(global.symbol.size).saturating_add(alignment);
        if !alignment.max(1).is_power_of_two() {
            errors.add(|| program.section_error(global.file, &global.symbol.name, BAD_ALIGNMENT));
        }
    }
    if most_room > ADDRESS_SPACE {
        errors.add(|| LinkError::Limit("128 TiB of addresses"));
    }
    errors.or(())
}

fn check(section: &Section<'_>) -> Result<(), &'static str> {
    match section.flags {
        _ if !section.alignment.max(1).is_power_of_two() => Err(BAD_ALIGNMENT),
        flags if flags & SHF_TLS != 0 => Err("AMD GPUs have no thread-local storage"),
        flags if flags & SHF_COMPRESSED != 0 => Err("compressed sections are not supported; compile without -gz"),
        _ => Ok(()),
    }
}

/// Whether equal entries of this section are kept once.
pub fn is_merged(section: &Section<'_>) -> bool {
    section.flags & SHF_MERGE != 0
        && section.entry_size != 0
        && !section.data.bytes().is_empty()
        && section.relocations.is_empty()
        && !frames::is_frames(section)
}

fn split(section: &Section<'_>) -> Result<Vec<Piece>, &'static str> {
    let (bytes, entry_size) = (section.data.bytes(), section.entry_size as usize);
    if frames::is_frames(section) {
        split_by(bytes, frames::record_size)
    } else if !is_merged(section) {
        Ok(Vec::new())
    } else if section.flags & SHF_WRITE != 0 {
        Err("a mergeable section cannot be writable")
    } else if !bytes.len().is_multiple_of(entry_size) {
        Err("the size of a mergeable section must be a multiple of its entry size")
    } else if section.flags & SHF_STRINGS == 0 {
        split_by(bytes, |_| Ok(entry_size))
    } else {
        split_by(bytes, |rest| string_size(rest, entry_size).ok_or("the last string does not end with NUL"))
    }
}

fn string_size(bytes: &[u8], character_size: usize) -> Option<usize> {
    let length = match character_size {
        1 => memchr::memchr(0, bytes)?,
        _ => bytes.chunks(character_size).position(|character| character.iter().all(|&byte| byte == 0))?,
    };
    Some((length + 1) * character_size)
}

/// `first_size` measures the piece at the start of some bytes. A size of 0 ends the section.
fn split_by(
    bytes: &[u8],
    first_size: impl Fn(&[u8]) -> Result<usize, &'static str>,
) -> Result<Vec<Piece>, &'static str> {
    let end =
        u32::try_from(bytes.len()).map_err(|_| "a section of strings, constants or frames must be below 4 GiB")?;
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < end {
        let size @ 1.. = first_size(&bytes[start as usize..])? as u32 else { break };
        pieces.push(Piece { start, size, live: true, offset: 0 });
        start += size;
    }
    Ok(pieces)
}
