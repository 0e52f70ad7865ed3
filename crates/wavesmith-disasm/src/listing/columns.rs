//! The columns of a listing's lines: addresses, and the words of an instruction.

use std::fmt::Write;

use wavesmith_isa::{Text, hex_digits};

/// The column where an instruction's comment starts, if a tab counts as one.
const COMMENT_COLUMN: usize = 60;

/// The two upper-case digits of each byte.
static BYTE_DIGITS: [[u8; 2]; 256] = {
    let (mut table, mut byte, digits) = ([[0; 2]; 256], 0, b"0123456789ABCDEF");
    while byte < table.len() {
        table[byte] = [digits[byte >> 4], digits[byte & 0xf]];
        byte += 1;
    }
    table
};

/// Appends 16 lower-case digits.
pub(super) fn push_address(address: u64, text: &mut Text) {
    text.push_block(&hex_digits((address >> 32) as u32, b'a'), 8);
    text.push_block(&hex_digits(address as u32, b'a'), 8);
}

/// Pads the line that starts at `line_start`, and appends `// address: words`.
#[inline(always)]
pub(super) fn push_comment(line_start: usize, address: u64, words: &[u32], text: &mut Text) {
    const WORD_WIDTH: usize = 9;
    text.push_block(&[b' '; 64], (line_start + COMMENT_COLUMN).saturating_sub(text.len()));
    if address >> 32 == 0 {
        text.push_block(b"// 0000 ", 7);
    } else {
        push_high_address(address, text);
    }
    // One word or two is a toss-up that a processor cannot predict, so two are formatted and the count picks.
    let (first, rest) = words.split_at(words.len().min(2));
    let mut block = *b"????????: ???????? ????????";
    block[..8].copy_from_slice(upper_digits(address as u32).as_flattened());
    block[10..18].copy_from_slice(upper_digits(first.first().copied().unwrap_or(0)).as_flattened());
    block[19..].copy_from_slice(upper_digits(first.last().copied().unwrap_or(0)).as_flattened());
    text.push_block(&block, WORD_WIDTH * (1 + first.len()));
    for &word in rest {
        text.push(b' ');
        text.push_bytes(upper_digits(word).as_flattened());
    }
}

#[cold]
fn push_high_address(address: u64, text: &mut Text) {
    let _ = write!(text, "// {:04X}", address >> 32);
}

#[inline(always)]
fn upper_digits(word: u32) -> [[u8; 2]; 4] {
    word.to_be_bytes().map(|byte| BYTE_DIGITS[usize::from(byte)])
}

/// Appends one word, or the bytes that are left if they are fewer, and returns the size.
pub(super) fn push_undecodable(bytes: &[u8], address: u64, line_start: usize, text: &mut Text) -> usize {
    if let Some(word) = bytes.first_chunk().copied().map(u32::from_le_bytes) {
        text.push_str(".long 0x");
        text.push_block(&hex_digits(word, b'a'), 8);
        push_comment(line_start, address, &[word], text);
    } else {
        for (index, byte) in bytes.iter().enumerate() {
            let _ = write!(text, "{}{byte:#04x}", if index == 0 { ".byte " } else { ", " });
        }
        push_comment(line_start, address, &[], text);
        for byte in bytes {
            let _ = write!(text, " {byte:02X}");
        }
    }
    text.push(b'\n');
    bytes.len().min(4)
}
