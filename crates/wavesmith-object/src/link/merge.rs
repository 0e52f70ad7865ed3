//! Keeping each string or constant once.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::program::{Program, SectionIndex};
use crate::abi::SHF_STRINGS;

/// ld.lld sorts entries into this many runs by their hashes, so the same addresses take the same hash and runs.
const RUNS: usize = 32;

/// The distinct entries of some mergeable sections of one kind.
pub struct Pool<'a> {
    /// Each with its offset.
    pub entries: Vec<(&'a [u8], u64)>,
    pub size: u64,
    pub alignment: u64,
}

impl<'a> Pool<'a> {
    /// Pools the live pieces of these sections, and sets their offsets.
    pub fn new(program: &mut Program<'a>, members: &[SectionIndex]) -> Pool<'a> {
        let alignment = members.iter().map(|&index| program.sections[index].section.alignment).fold(1, u64::max);
        let run_of = |hash: u64| hash as u32 as usize >> (32 - RUNS.ilog2());
        let (mut entries, mut hashes) = (Vec::<(&[u8], u64)>::new(), Vec::new());
        let mut known = HashTable::<usize>::new();
        let mut run_sizes = [0u64; RUNS];
        for &index in members {
            let input = &mut program.sections[index];
            let section = input.section;
            let terminator = if section.flags & SHF_STRINGS == 0 { 0 } else { section.entry_size as usize };
            for piece in input.pieces.iter_mut().filter(|piece| piece.live) {
                let bytes = &section.data.bytes()[piece.range()];
                let hash = xxh3_64(&bytes[..bytes.len() - terminator]);
                let entry = known.entry(hash, |&entry| entries[entry].0 == bytes, |&entry| hashes[entry]);
                // Until the runs are placed, a piece holds the number of its entry.
                piece.offset = *entry.or_insert(entries.len()).get() as u64;
                if piece.offset == entries.len() as u64 {
                    entries.push((bytes, place(&mut run_sizes[run_of(hash)], bytes.len() as u64, alignment)));
                    hashes.push(hash);
                }
            }
        }
        let mut size = 0;
        let run_starts = run_sizes.map(|run| if run == 0 { size } else { place(&mut size, run, alignment) });
        entries.iter_mut().zip(hashes).for_each(|((_, offset), hash)| *offset += run_starts[run_of(hash)]);
        for &index in members {
            for piece in program.sections[index].pieces.iter_mut().filter(|piece| piece.live) {
                piece.offset = entries[piece.offset as usize].1;
            }
        }
        Pool { entries, size, alignment }
    }
}

/// Takes room after `end`, and tells where.
pub fn place(end: &mut u64, size: u64, alignment: u64) -> u64 {
    let start = end.next_multiple_of(alignment.max(1));
    *end = start + size;
    start
}
