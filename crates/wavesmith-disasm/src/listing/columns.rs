//! The columns of a listing's lines: addresses, and the words of an instruction.

use std::fmt::Write;

use wavesmith_isa::{Text, hex_digits};

/// The column where an instruction's comment starts, if a tab counts as one.
const COMMENT_COLUMN: usize = 60;

/// Appends 16 lower-case digits.
pub(super) fn push_address(address: u64, text: &mut Text) {
    text.push_block(&hex_digits(address, b'a'), 16);
}

/// Pads the line that starts at `line_start`, and appends `// address:`, the first `count` words and a line break.
#[inline(always)]
pub(super) fn push_comment(line_start: usize, address: u64, words: &[u32; 5], count: usize, text: &mut Text) {
    const WORD_WIDTH: usize = 9;
    let padding = COMMENT_COLUMN.saturating_sub(text.len() - line_start);
    // The high half of an address has at least four digits.
    let (high, high_width) = match address >> 32 {
        0 => (*b"00000000", 4),
        high => high_digits(high),
    };
    text.push_with(
        #[inline(always)]
        |room: &mut [u8; 160]| {
            room[..64].fill(b' ');
            room[padding..][..2].copy_from_slice(b"//");
            room[padding + 3..][..8].copy_from_slice(&high);
            let start = padding + 3 + high_width.min(8);
            let room = &mut room[start..][..64];

            // Whether there are one, two or three words cannot be predicted, so three are formatted and the count picks.
            put_pair(room, address, words[0], [0, 10]);
            put_pair(room, words[1].into(), words[2], [19, 28]);
            if count > 3 {
                put_pair(room, words[3].into(), words[4], [37, 46]);
            }
            let end = WORD_WIDTH * (1 + count.min(5));
            (room[8], room[9]) = (b':', b' ');
            room[end] = b'\n';
            start + end + 1
        },
    );
}

/// Writes the digits of two words, each at its start and with a space after it.
#[inline(always)]
fn put_pair(room: &mut [u8], first: u64, second: u32, starts: [usize; 2]) {
    let digits = hex_digits(first << 32 | u64::from(second), b'A');
    for (digits, start) in digits.as_chunks::<8>().0.iter().zip(starts) {
        room[start..start + 8].copy_from_slice(digits);
        room[start + 8] = b' ';
    }
}

/// The digits of an address's high half, and how many of them to show.
#[cold]
fn high_digits(high: u64) -> ([u8; 8], usize) {
    let width = (high.ilog2() as usize / 4 + 1).max(4);
    (hex_digits(high << (64 - 4 * width), b'A').as_chunks().0[0], width)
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
        text.truncate(text.len() - 1);
        for byte in bytes {
            let _ = write!(text, " {byte:02X}");
        }
        text.push(b'\n');
    }
    bytes.len().min(4)
}
