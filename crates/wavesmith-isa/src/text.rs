//! A reusable output buffer that appends short pieces with fixed-size copies.

use std::fmt::NumBuffer;

use wide::bytemuck::cast;
use wide::{i8x16, u8x16, u64x2};

/// Up to 15 bytes of text, and their count in the last byte.
#[derive(Clone, Copy, Debug)]
pub struct Piece([u8; 16]);

impl Piece {
    /// # Panics
    /// If the text is longer than 15 bytes.
    pub const fn new(text: &str) -> Piece {
        let mut bytes = [0; 16];
        bytes.split_at_mut(15).0.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        bytes[15] = text.len() as u8;
        Piece(bytes)
    }
}

/// The digits of the numbers that registers have, and their count in the last byte.
static SMALL_NUMBERS: [[u8; 4]; 256] = {
    let mut table = [[0; 4]; 256];
    let mut value = 0;
    while value < table.len() {
        let (hundreds, tens, ones) =
            (b'0' + (value / 100) as u8, b'0' + (value / 10 % 10) as u8, b'0' + (value % 10) as u8);
        table[value] = match value {
            ..10 => [ones, 0, 0, 1],
            10..100 => [tens, ones, 0, 2],
            _ => [hundreds, tens, ones, 3],
        };
        value += 1;
    }
    table
};

/// Text being printed. Clear and reuse it: it keeps its memory.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// Initialised beyond `length`, so that an append may copy more than it keeps.
    bytes: Vec<u8>,
    length: usize,
}

impl Text {
    pub fn new() -> Text {
        Text::default()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Makes room for `count` bytes after the text, and gives it.
    #[cold]
    fn grow(&mut self, count: usize) -> &mut [u8] {
        self.bytes.resize(self.length + count + self.length.clamp(512, 1 << 14), 0);
        &mut self.bytes[self.length..]
    }

    #[cold]
    #[inline(never)]
    fn grow_by_block<const N: usize>(&mut self) -> &mut [u8; N] {
        &mut self.grow(N).as_chunks_mut().0[0]
    }

    /// Lets `fill` write in `N` bytes after the text, and keeps as many of them as it says.
    #[inline(always)]
    pub fn push_with<const N: usize>(&mut self, fill: impl FnOnce(&mut [u8; N]) -> usize) {
        // Without its top bit, which no length has, the sum needs no check for overflow.
        let length = self.length & usize::MAX >> 1;
        let room = match length + N <= self.bytes.len() {
            true => &mut self.bytes[length..length + N].as_chunks_mut().0[0],
            false => self.grow_by_block(),
        };
        self.length = length + fill(room);
    }

    /// Appends the first `count` bytes of `block`, which must have that many.
    #[inline(always)]
    pub fn push_block<const N: usize>(&mut self, block: &[u8; N], count: usize) {
        debug_assert!(count <= N);
        self.push_with(|room| {
            *room = *block;
            count
        });
    }

    #[inline]
    pub fn push_piece(&mut self, piece: &Piece) {
        self.push_block(&piece.0, piece.0[15].into());
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.push_block(&[byte], 1);
    }

    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        if self.length + bytes.len() > self.bytes.len() {
            self.grow(bytes.len());
        }
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    #[inline]
    pub fn push_decimal(&mut self, value: i64) {
        match usize::try_from(value).ok().and_then(|value| SMALL_NUMBERS.get(value)) {
            Some(digits) => self.push_block(digits, digits[3].into()),
            None => self.push_large_decimal(value),
        }
    }

    #[inline(never)]
    fn push_large_decimal(&mut self, value: i64) {
        self.push_str(value.format_into(&mut NumBuffer::new()));
    }

    /// Appends `0x` and lower-case digits, without leading zeros.
    #[inline]
    pub fn push_hex(&mut self, value: u64) {
        let count = (value | 1).ilog2() / 4 + 1;
        let aligned = value << (64 - 4 * count);
        self.push_with(|room: &mut [u8; 18]| {
            room[..2].copy_from_slice(b"0x");
            room[2..].copy_from_slice(&hex_digits(aligned, b'a'));
            2 + count as usize
        });
    }
}

/// The sixteen hexadecimal digits of a number. `ten` is `b'a'` or `b'A'`.
#[inline(always)]
pub fn hex_digits(number: u64, ten: u8) -> [u8; 16] {
    let bytes: u8x16 = cast(u64x2::from_array([number.to_be(), 0]));
    let high: u8x16 = cast(cast::<_, u64x2>(bytes) >> 4);
    let nibbles = high.interleave_low(bytes) & u8x16::splat(0xf);
    let letters = nibbles.cast_signed().simd_gt(i8x16::splat(9)).cast_unsigned();
    (nibbles + u8x16::splat(b'0') + (letters & u8x16::splat(ten - b'0' - 10))).to_array()
}

impl std::fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.as_bytes()))
    }
}
