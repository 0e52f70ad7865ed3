//! A position in source text. The assembler and the instruction parser move the same cursor; there are no tokens.

use std::num::NonZero;

use wide::{i8x16, u8x16};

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

/// How many bytes are classified at once.
const BLOCK: usize = 16;

/// Marks the bytes of a block that are among `members`.
#[inline(always)]
fn among<const N: usize>(block: u8x16, members: [u8; N]) -> u8x16 {
    members.iter().fold(u8x16::splat(0), |found, &member| found | block.simd_eq(u8x16::splat(member)))
}

/// Marks the bytes of a block that lie between two ASCII characters.
#[inline(always)]
fn between(block: u8x16, first: u8, last: u8) -> u8x16 {
    // The range is moved to the lowest signed numbers, so that one comparison tests both of its ends.
    let moved: i8x16 = (block + u8x16::splat(0x80 - first)).cast_signed();
    moved.simd_lt(i8x16::splat(i8::MIN + (last - first + 1) as i8)).cast_unsigned()
}

/// The value of up to four decimal digits at the start of a window, and their count. It takes no branch, as the
/// count cannot be predicted.
#[inline(always)]
pub(crate) fn short_decimal(window: u64) -> (u16, usize) {
    let digits = u64::from(window as u32 ^ 0x3030_3030);
    let others = ((digits + 0x7676_7676) | digits) >> 7 & 0x0101_0101 | 1 << 32;
    let bits = others.trailing_zeros();
    let pairs = ((digits << 32 >> bits) as u32).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    ((pairs.wrapping_mul(100 << 16 | 1) >> 16) as u16, bits as usize / 8)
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
        &self.text[self.position.min(self.text.len())..]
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
    #[inline(always)]
    pub fn skip_space(&mut self) -> u8 {
        // Tests of classes, where a `match` on the byte would become a jump that is hard to predict.
        let class = |byte: u8| BYTE_CLASSES[usize::from(byte)];
        let byte = self.peek();
        if class(byte) & (BLANK | SLASH) == 0 {
            return byte;
        }
        let next = self.peek_at(1);
        if byte == b'/' && next != b'*' {
            return byte;
        } else if byte != b'/' && class(next) & (BLANK | SLASH) == 0 {
            self.position += 1;
            return next;
        }
        self.position = end_of_space(self.text, self.position);
        self.peek()
    }

    /// Skips blanks, where there may well be many.
    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        self.skip_blocks(|block| !among(block, *b" \t").to_bitmask());
    }

    /// Skips space, then `byte` if it comes next. That must not be a blank or a slash.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        if self.peek() != byte && self.skip_space() != byte {
            return false;
        }
        self.position += 1;
        true
    }

    /// Skips space, and tells whether a line break or a line comment comes next.
    #[inline(always)]
    pub fn at_statement_end(&mut self) -> bool {
        if self.peek() == b'\n' {
            return true;
        }
        let class = BYTE_CLASSES[usize::from(self.skip_space())];
        class & ENDS_STATEMENT != 0 || (class & SLASH != 0 && self.peek_at(1) == b'/')
    }

    /// Takes the name at the cursor; it is empty if none starts here.
    #[inline]
    pub fn name(&mut self) -> &'a [u8] {
        if starts_name(self.peek()) { self.word() } else { &[] }
    }

    /// Like [`Cursor::name`], but it may start with a digit, as `2D_ARRAY` does.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = short_word_length(self.ahead()).unwrap_or_else(|| long_word_length(rest));
        self.advance(length);
        &rest[..rest.len().min(length)]
    }

    /// How many hexadecimal digits come next.
    #[inline(always)]
    pub(crate) fn hexadecimal_length(mut self) -> usize {
        let start = self.position;
        self.skip_blocks(|block| {
            !(between(block | u8x16::splat(0x20), b'a', b'f') | between(block, b'0', b'9')).to_bitmask()
        });
        self.position - start
    }

    /// Moves to the next line break, or to one of these bytes if that comes first, and returns it.
    #[inline(always)]
    pub fn skip_until<const N: usize>(&mut self, stops: [u8; N]) -> u8 {
        self.skip_blocks(|block| (among(block, stops) | among(block, *b"\n")).to_bitmask());
        self.peek()
    }

    /// Moves to the first byte for which `stops` sets a bit. It must do so for a line break.
    #[inline(always)]
    fn skip_blocks(&mut self, stops: impl Fn(u8x16) -> u32) {
        loop {
            match stops(u8x16::from_array(self.ahead())) as u16 {
                0 => self.advance(BLOCK),
                found => return self.advance(found.trailing_zeros() as usize),
            }
        }
    }

    /// The next eight bytes, the first in the low bits.
    #[inline(always)]
    pub(crate) fn window(&self) -> u64 {
        u64::from_le_bytes(self.ahead())
    }

    /// The next bytes, up to a block of them.
    #[inline(always)]
    pub(crate) fn ahead<const N: usize>(&self) -> [u8; N] {
        match self.text.get(self.position..self.position.wrapping_add(N)).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => bytes,
            None => {
                let block = last_block(self.text, self.position).to_le_bytes();
                std::array::from_fn(|index| block[index])
            }
        }
    }
}

/// A bit for each byte that no name can hold.
#[inline(always)]
fn ends_of_word(block: u8x16) -> u32 {
    let letters = between(block | u8x16::splat(0x20), b'a', b'z');
    !(letters | between(block, b'0', b'9') | among(block, *b"_.$?")).to_bitmask()
}

/// The length of the word that starts a block, if it ends there too.
#[inline(always)]
pub fn short_word_length(block: [u8; BLOCK]) -> Option<usize> {
    NonZero::new(ends_of_word(u8x16::from_array(block)) as u16).map(|ends| ends.trailing_zeros() as usize)
}

/// Out of line, as a loop would load its constants even where one block is enough.
#[inline(never)]
fn long_word_length(text: &[u8]) -> usize {
    let mut cursor = Cursor::new(text, BLOCK);
    cursor.skip_blocks(ends_of_word);
    cursor.position
}

/// The block at a position that is near the end of the text.
#[cold]
fn last_block(text: &[u8], position: usize) -> u128 {
    const LINE_BREAKS: u128 = u128::from_le_bytes([b'\n'; BLOCK]);
    let rest = text.get(position..).unwrap_or_default();
    let bits = 8 * rest.len().min(BLOCK) as u32;
    let bytes = match text.last_chunk() {
        Some(&last) => u128::from_le_bytes(last).unbounded_shr(128 - bits),
        None => rest.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
    };
    bytes | LINE_BREAKS.unbounded_shl(bits)
}

#[inline(never)]
fn end_of_space(text: &[u8], position: usize) -> usize {
    let mut cursor = Cursor::new(text, position);
    loop {
        cursor.skip_blanks();
        match cursor.rest().strip_prefix(b"/*").and_then(comment_length) {
            Some(length) => cursor.advance(2 + length),
            None => return cursor.position,
        }
    }
}

/// The length of a comment's text with its `*/`.
#[inline(never)]
fn comment_length(body: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'/', body).find(|&at| at > 0 && body[at - 1] == b'*').map(|last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_read_as_single_bytes_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let common = [*b"aZ_9.$?", *b"0918273", *b"  \t  \t "][rng.usize(..3)];
            let mut byte = || if rng.u8(..12) == 0 { rng.u8(..) } else { common[rng.usize(..common.len())] };
            let text: Vec<u8> = (0..byte() % 50).map(|_| byte()).collect();
            let cursor = Cursor::new(&text, rng.usize(..=text.len()));
            let run = |is_in: fn(u8) -> bool| cursor.rest().iter().take_while(|&&byte| is_in(byte)).count();
            assert_eq!({ cursor }.word().len(), run(continues_name), "{cursor:?}");
            assert_eq!({ cursor }.skip_until(*b"9"), cursor.peek_at(run(|byte| !b"9\n".contains(&byte))));
            assert_eq!({ cursor }.skip_space(), cursor.peek_at(run(|byte| b" \t".contains(&byte))), "{cursor:?}");
            let digits = &cursor.rest()[..run(|byte| byte.is_ascii_digit()).min(4)];
            let value = digits.iter().fold(0, |value, digit| 10 * value + u16::from(digit - b'0'));
            assert_eq!(short_decimal(cursor.window()), (value, digits.len()), "{cursor:?}");
        }
    }
}
