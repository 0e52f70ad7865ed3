//! The plain offload bundle: a table of entries, then their contents.

use std::borrow::Cow;
use std::ops::Range;

use crate::{BundleId, Error};

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// An entry's offset, its size, and the length of its ID.
const ENTRY_HEADER_SIZE: usize = 24;

/// The code of one translation unit, for each target.
#[derive(Clone, Debug)]
pub struct Bundle<'a> {
    pub(crate) data: Cow<'a, [u8]>,
    pub(crate) entries: Vec<(String, Range<usize>)>,
    pub(crate) member: Option<String>,
    pub(crate) file_range: Range<usize>,
}

/// One target's part of a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// Such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. It is empty for a code object that is in no bundle.
    pub id: &'a str,
    /// The contents: a code object, LLVM bitcode, or for the host usually nothing.
    pub data: &'a [u8],
}

impl<'a> Entry<'a> {
    /// The processor and its settings, such as `gfx90a:xnack-`, if the ID has them.
    pub fn target_id(&self) -> Option<&'a str> {
        Some(BundleId::parse(self.id)?.target_id).filter(|id| !id.is_empty())
    }

    /// Whether the contents are an ELF file for an AMD GPU.
    pub fn is_code_object(&self) -> bool {
        self.data.starts_with(&object::elf::ELFMAG)
            && self.data.get(18..20) == Some(&object::elf::EM_AMDGPU.0.to_le_bytes())
    }
}

impl<'a> Bundle<'a> {
    /// The entries, in the order of the file.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        self.entries.iter().map(|(id, range)| Entry { id, data: &self.data[range.clone()] })
    }

    /// Whether the entries were decompressed, rather than borrowed from the file.
    pub fn is_compressed(&self) -> bool {
        matches!(self.data, Cow::Owned(_))
    }

    /// The name of the archive member that holds the bundle.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// Where it lies in the file that was searched. For a bare code object, or entries that are sections of a host
    /// object, that is the whole file or archive member.
    pub fn file_range(&self) -> Range<usize> {
        self.file_range.clone()
    }

    pub(crate) fn new(data: Cow<'a, [u8]>, entries: Vec<(String, Range<usize>)>) -> Bundle<'a> {
        Bundle { data, entries, member: None, file_range: 0..0 }
    }

    /// Reads the bundle at the start of `data`, and tells where it ends.
    pub(crate) fn parse(data: Cow<'a, [u8]>) -> Result<(Bundle<'a>, usize), Error> {
        let mut table = data.strip_prefix(MAGIC).ok_or_else(|| Error::damaged("expected an offload bundle"))?;
        let (mut entries, mut end) = (Vec::new(), 0);
        for _ in 0..take_number::<8>(&mut table)? {
            let (offset, size) = (take_number::<8>(&mut table)?, take_number::<8>(&mut table)?);
            let id_length = take_number::<8>(&mut table)?;
            let id = String::from_utf8_lossy(take(&mut table, id_length)?).into_owned();
            if offset.saturating_add(size) > data.len() as u64 {
                return Err(Error::Damaged(format!("the entry for {id:?} runs past the end of its bundle")));
            }
            let range = offset as usize..(offset + size) as usize;
            end = end.max(range.end);
            entries.push((id, range));
        }
        end = end.max(data.len() - table.len());
        Ok((Bundle::new(data, entries), end))
    }
}

pub fn take<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8], Error> {
    let taken = usize::try_from(count).ok().and_then(|count| bytes.split_off(..count));
    taken.ok_or_else(|| Error::damaged("a bundle ends early"))
}

pub fn take_number<const SIZE: u64>(bytes: &mut &[u8]) -> Result<u64, Error> {
    Ok(take(bytes, SIZE)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// A plain bundle, in which each entry starts at a multiple of `alignment`.
pub fn write(entries: &[Entry<'_>], alignment: usize) -> Vec<u8> {
    let alignment = alignment.max(1);
    let table_size: usize = entries.iter().map(|entry| ENTRY_HEADER_SIZE + entry.id.len()).sum();
    let mut end = MAGIC.len() + 8 + table_size;
    let mut file = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    for entry in entries {
        let offset = end.next_multiple_of(alignment);
        end = offset + entry.data.len();
        file.extend([offset, entry.data.len(), entry.id.len()].into_iter().flat_map(|n| (n as u64).to_le_bytes()));
        file.extend_from_slice(entry.id.as_bytes());
    }
    file.reserve_exact(end - file.len());
    for entry in entries {
        file.resize(file.len().next_multiple_of(alignment), 0);
        file.extend_from_slice(entry.data);
    }
    file
}
