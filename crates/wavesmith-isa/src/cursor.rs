//! A position in source text. The assembler and the instruction parser move the same cursor; there are no tokens.

/// Source text and a position in it. Past its end, the text reads as line breaks.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a [u8],
    position: usize,
}

const STARTS_NAME: u8 = 1;
const CONTINUES_NAME: u8 = 2;
const BLANK: u8 = 4;
const SLASH: u8 = 8;
const ENDS_STATEMENT: u8 = 16;
const ENDS_OPERAND: u8 = 32;

static BYTE_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => STARTS_NAME | CONTINUES_NAME,
            b'0'..=b'9' | b'$' | b'?' => CONTINUES_NAME,
            b' ' | b'\t' => BLANK,
            b'/' => SLASH,
            b'\n' | b'\r' | b';' => ENDS_STATEMENT | ENDS_OPERAND,
            b',' | b':' | b']' | b')' => ENDS_OPERAND,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether a name can start with this byte.
#[inline]
pub fn starts_name(byte: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] & STARTS_NAME != 0
}

/// Whether a name can hold this byte after its first.
#[inline]
pub fn continues_name(byte: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] & CONTINUES_NAME != 0
}

/// Whether no expression can go on with this byte.
#[inline]
pub(crate) fn ends_operand(byte: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] & ENDS_OPERAND != 0
}

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = 0x80 * ONES;

/// The high bit of each byte that lies between two ASCII characters.
#[inline]
fn between(bytes: u64, first: u8, last: u8) -> u64 {
    let at_least = |bound: u8| (bytes & !HIGH_BITS) + u64::from(0x80 - bound) * ONES;
    at_least(first) & !at_least(last + 1) & !bytes & HIGH_BITS
}

/// How many bytes from the first on have their high bit set.
#[inline]
fn leading_count(flags: u64) -> usize {
    (!flags & HIGH_BITS).trailing_zeros() as usize / 8
}

/// The value of up to four decimal digits at the start of a window, and their count. It takes no branch, as the
/// count cannot be predicted.
#[inline]
pub(crate) fn short_decimal(window: u64) -> (u16, usize) {
    let count = leading_count(between(window, b'0', b'9') & 0xffff_ffff);
    let digits = ((window & 0x0f0f_0f0f) << (32 - 8 * count)) as u32;
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff;
    ((pairs.wrapping_mul(100 << 16 | 1) >> 16) as u16, count)
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a [u8], position: usize) -> Self {
        Cursor { text, position }
    }

    /// The whole text, also what lies behind the cursor.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// The text from the cursor on.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub fn seek(&mut self, position: usize) {
        self.position = position;
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.position + ahead).copied().unwrap_or(b'\n')
    }

    /// Skips blanks and `/* */` comments, and returns the byte after them. An unclosed comment is not skipped.
    #[inline]
    pub fn skip_space(&mut self) -> u8 {
        // Tests of classes, where a `match` on the byte would become a jump that is hard to predict.
        loop {
            let byte = self.peek();
            let class = BYTE_CLASSES[usize::from(byte)];
            if class & (BLANK | SLASH) == 0 {
                return byte;
            }
            let opens_comment = || self.peek_at(1) == b'*';
            let length = if class & BLANK != 0 {
                Some(1)
            } else {
                opens_comment().then(|| self.block_comment_length()).flatten()
            };
            let Some(length) = length else { return byte };
            self.position += length;
        }
    }

    #[inline(never)]
    fn block_comment_length(self) -> Option<usize> {
        let body = self.rest().strip_prefix(b"/*");
        let closes_at = |body: &[u8]| memchr::memchr_iter(b'/', body).find(|&at| at > 0 && body[at - 1] == b'*');
        body.and_then(closes_at).map(|last| last + 3)
    }

    /// Skips space, then `byte` if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Adding the comparison's result instead is miscompiled by Rust 1.95 in release builds.
        if self.skip_space() != byte {
            return false;
        }
        self.position += 1;
        true
    }

    /// Skips space, and tells whether a line break or a line comment comes next.
    #[inline]
    pub fn at_statement_end(&mut self) -> bool {
        let class = BYTE_CLASSES[usize::from(self.skip_space())];
        class & ENDS_STATEMENT != 0 || (class & SLASH != 0 && self.peek_at(1) == b'/')
    }

    /// Takes the name at the cursor; it is empty if none starts here.
    #[inline]
    pub fn name(&mut self) -> &'a [u8] {
        if starts_name(self.peek()) { self.word() } else { &[] }
    }

    /// Like [`Cursor::name`], but it may start with a digit, as `2D_ARRAY` does.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let start = self.position;
        loop {
            // Letters, digits and underscores go eight at a time, and the rarer bytes of a name one by one.
            let window = self.window();
            let common =
                between(window | (0x20 * ONES), b'a', b'z') | between(window, b'0', b'9') | between(window, b'_', b'_');
            let count = leading_count(common);
            self.position += count;
            if count < 8 {
                if !continues_name((window >> (8 * count)) as u8) {
                    return self.text.get(start..self.position).unwrap_or_default();
                }
                self.position += 1;
            }
        }
    }

    /// The next eight bytes, the first in the low bits.
    #[inline]
    pub(crate) fn window(&self) -> u64 {
        match self.text.get(self.position..self.position.wrapping_add(8)).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => self.last_window(),
        }
    }

    #[cold]
    fn last_window(self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|ahead| self.peek_at(ahead)))
    }
}
