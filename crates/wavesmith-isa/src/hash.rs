//! The hash of a mnemonic. The build script lays the table out with it.

/// The table has `1 << SLOT_BITS` slots, about three for each name.
pub const SLOT_BITS: u32 = 13;

/// The first slot in which to look for a name.
#[inline]
pub fn slot_of(name: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let tail = match name.last_chunk() {
        Some(&last) => u64::from_le_bytes(last),
        None => name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let hash = name.as_chunks().0.iter().fold(0, |hash, &chunk| mix(hash, u64::from_le_bytes(chunk)));
    (mix(hash, tail) >> (64 - SLOT_BITS)) as usize
}
