//! The columns of a listing's lines: addresses, and the words of an instruction.

use std::fmt::Write;

use wavesmith_isa::{Text, hex_digits};

/// The column where an instruction's comment starts, if a tab counts as one.
const COMMENT_COLUMN: usize = 60;

/// Appends 16 lower-case digits.
pub(super) fn push_address(address: u64, text: &mut Text) {
    text.push_block(&hex_digits(address, b'a'), 16);
}

/// Pads the line that starts at `line_start`, and appends `// address:` and the first `count` words.
#[inline(always)]
pub(super) fn push_comment(line_start: usize, address: u64, words: &[u32; 5], count: usize, text: &mut Text) {
    const WORD_WIDTH: usize = 9;
    let padding = COMMENT_COLUMN.saturating_sub(text.len() - line_start);
    text.push_with(|room: &mut [u8; 72]| {
        room[..64].fill(b' ');
        room[padding..][..8].copy_from_slice(b"// 0000 ");
        padding + 7
    });
    if address >> 32 != 0 {
        push_high_address(address, text);
    }
    // How many words there are is a toss-up that a processor cannot predict, so three are formatted and the count picks.
    let word = |index: usize| u64::from(words[index]);
    let digits = [address << 32 | word(0), word(1) << 32 | word(2)].map(|pair| hex_digits(pair, b'A'));
    text.push_with(|room: &mut [u8; 36]| {
        for (digits, start) in digits.as_flattened().as_chunks::<8>().0.iter().zip([0, 10, 19, 28]) {
            room[start..start + 8].copy_from_slice(digits);
        }
        (room[8], room[9], room[18], room[27]) = (b':', b' ', b' ', b' ');
        WORD_WIDTH * (1 + count.min(3))
    });
    for &word in words.iter().take(count).skip(3) {
        text.push(b' ');
        text.push_block(&hex_digits(u64::from(word) << 32, b'A'), 8);
    }
}

/// Puts the high digits of an address in place of the last four zeros.
#[cold]
fn push_high_address(address: u64, text: &mut Text) {
    text.truncate(text.len() - 4);
    let _ = write!(text, "{:04X}", address >> 32);
}

/// Appends one word, or the bytes that are left if they are fewer, and returns the size.
pub(super) fn push_undecodable(bytes: &[u8], address: u64, line_start: usize, text: &mut Text) -> usize {
    if let Some(word) = bytes.first_chunk().copied().map(u32::from_le_bytes) {
        text.push_str(".long 0x");
        text.push_block(&hex_digits(u64::from(word) << 32, b'a'), 8);
        push_comment(line_start, address, &[word; 5], 1, text);
    } else {
        for (index, byte) in bytes.iter().enumerate() {
            let _ = write!(text, "{}{byte:#04x}", if index == 0 { ".byte " } else { ", " });
        }
        push_comment(line_start, address, &[0; 5], 0, text);
        for byte in bytes {
            let _ = write!(text, " {byte:02X}");
        }
    }
    text.push(b'\n');
    bytes.len().min(4)
}
