//! Machine code written as hexadecimal text.

use std::fmt;

/// A piece of text that is no byte or word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HexError {
    /// Counted from 1.
    pub line: usize,
    /// The start of the text.
    pub found: String,
}

impl fmt::Display for HexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let HexError { line, found } = self;
        write!(f, "line {line}: expected a byte of 2 hex digits or a word of 8, found {found:?}")
    }
}

impl std::error::Error for HexError {}

/// Reads words as listings show them (`BF810000`) and bytes as `llvm-mc` shows them (`[0x00,0x00,0x81,0xbf]`).
/// A comment starts with `;`, `#` or `//`.
///
/// ```
/// assert_eq!(wavesmith_disasm::parse_hex("BF810000 // s_endpgm"), Ok(vec![0x00, 0x00, 0x81, 0xbf]));
/// ```
pub fn parse_hex(text: &str) -> Result<Vec<u8>, HexError> {
    let mut code = Vec::new();
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let line = [";", "#", "//"].iter().fold(line, |line, mark| line.split_once(mark).map_or(line, |parts| parts.0));
        for token in line.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|token| !token.is_empty()) {
            let digits = token.strip_prefix("0x").or(token.strip_prefix("0X")).unwrap_or(token);
            let value = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
            match (value, digits.len()) {
                (Some(value), count @ (2 | 8)) => code.extend(&value.to_le_bytes()[..count / 2]),
                _ => return Err(HexError { line: index + 1, found: token.chars().take(40).collect() }),
            }
        }
    }
    Ok(code)
}
