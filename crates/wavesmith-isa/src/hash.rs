//! The key and the hash of a mnemonic. The build script lays the table out with them.

/// The table has `1 << SLOT_BITS` slots, about six for each name.
pub const SLOT_BITS: u32 = 14;

/// A name's first 16 bytes and its last 8, which may overlap, then its length. Taking them needs no loop.
#[inline(always)]
pub fn key_of(name: &[u8]) -> [u64; 4] {
    let last_word = |end: usize| name[..end.min(name.len())].last_chunk().copied().map_or(0, u64::from_le_bytes);
    match name.len() {
        length @ ..8 => [name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0, 0, length as u64],
        length => [last_word(8), last_word(16), last_word(length), length as u64],
    }
}

/// The first slot in which to look for a key.
#[inline(always)]
pub fn slot_of([first, second, last, _]: [u64; 4]) -> usize {
    let mix = |word: u64| word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(first ^ second.rotate_left(21)).rotate_left(32) ^ last) >> (64 - SLOT_BITS)) as usize
}
