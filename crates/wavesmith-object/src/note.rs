//! Note records, which carry metadata and build IDs.

use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::NoteIterator;

use crate::ReadError;

const ALIGNMENT: usize = 4;

/// One record of a note section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note<'a> {
    /// The owner, such as `AMDGPU`, without a closing NUL.
    pub name: &'a [u8],
    /// An `NT_*` value.
    pub kind: u32,
    /// The contents, without padding.
    pub data: &'a [u8],
}

impl<'a> Note<'a> {
    /// The records in the bytes of a note section or segment.
    pub fn parse_all(bytes: &'a [u8]) -> Result<Vec<Note<'a>>, ReadError> {
        NoteIterator::<FileHeader64<LE>>::new(LE, ALIGNMENT as u64, bytes)?
            .map(|note| Ok(note.map(|note| Note { name: note.name(), kind: note.n_type(LE).0, data: note.desc() })?))
            .collect()
    }

    /// Appends this record to a section. Its parts are padded to multiples of 4 from the section's start.
    pub fn write(&self, section: &mut Vec<u8>) {
        section.reserve(12 + self.name.len() + self.data.len() + 2 * ALIGNMENT);
        for word in [self.name.len() as u32 + 1, self.data.len() as u32, self.kind] {
            section.extend_from_slice(&word.to_le_bytes());
        }
        section.extend_from_slice(self.name);
        section.resize((section.len() + 1).next_multiple_of(ALIGNMENT), 0);
        section.extend_from_slice(self.data);
        section.resize(section.len().next_multiple_of(ALIGNMENT), 0);
    }
}
