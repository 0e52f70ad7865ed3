//! A reusable output buffer that appends short pieces with fixed-size copies.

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

    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [u8] {
        let (start, end) = (self.length, self.length + count);
        if end > self.bytes.len() {
            return self.grow(count);
        }
        &mut self.bytes[start..end]
    }

    #[cold]
    fn grow(&mut self, count: usize) -> &mut [u8] {
        self.bytes.resize(self.length + count + self.length.clamp(256, 1 << 16), 0);
        &mut self.bytes[self.length..][..count]
    }

    /// Appends the first `count` bytes of `block`.
    #[inline(always)]
    pub fn push_block<const N: usize>(&mut self, block: &[u8; N], count: usize) {
        let length = self.length + count.min(N);
        self.room(N).copy_from_slice(block);
        self.length = length;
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
        self.room(bytes.len()).copy_from_slice(bytes);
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
        self.push_str(itoa::Buffer::new().format(value));
    }

    /// Appends `0x` and lower-case digits, without leading zeros.
    #[inline]
    pub fn push_hex(&mut self, value: u64) {
        let count = (value | 1).ilog2() / 4 + 1;
        let aligned = value << (64 - 4 * count);
        let mut block = [0; 18];
        block[..2].copy_from_slice(b"0x");
        block[2..10].copy_from_slice(&hex_digits((aligned >> 32) as u32, b'a'));
        block[10..].copy_from_slice(&hex_digits(aligned as u32, b'a'));
        self.push_block(&block, 2 + count as usize);
    }
}

/// The eight hexadecimal digits of a word. `ten` is `b'a'` or `b'A'`.
#[inline]
pub fn hex_digits(word: u32, ten: u8) -> [u8; 8] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let mut nibbles = u64::from(word);
    nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
    nibbles = (nibbles | nibbles << 4) & (0xf * ONES);
    let letters = ((nibbles + 6 * ONES) >> 4) & ONES;
    (nibbles + u64::from(b'0') * ONES + letters * u64::from(ten - b'0' - 10)).to_be_bytes()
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
