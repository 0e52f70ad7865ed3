//! The tokens of YAML: space, comments and the three kinds of scalar.

use std::borrow::Cow;

use wavesmith_isa::{Cursor, Error};

/// Whether a node is inside brackets or braces, where commas and brackets end plain text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Block,
    Flow,
}

/// A position in YAML. Past its end, the text reads as line breaks.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    pub position: usize,
    pub line_start: usize,
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Scanner<'a> {
        Scanner { text, position: 0, line_start: 0 }
    }

    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.position + ahead).copied().unwrap_or(b'\n')
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    pub fn column(&self) -> usize {
        self.position - self.line_start
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Whether `byte` comes next as punctuation, not as the start of plain text.
    pub fn at_indicator(&self, byte: u8) -> bool {
        self.peek() == byte && is_blank(self.peek_at(1))
    }

    /// Whether `---` or `...` comes next, or the end of the text.
    pub fn at_document_edge(&self) -> bool {
        let is_marker = || matches!(self.rest(), [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]);
        self.at_end() || self.column() == 0 && is_marker() && is_blank(self.peek_at(3))
    }

    fn at_comment(&self) -> bool {
        match self.peek() {
            b'#' => self.position == 0 || is_blank(self.text[self.position - 1]),
            b'/' => self.peek_at(1) == b'/',
            byte => byte == b';',
        }
    }

    fn at_line_break(&self) -> bool {
        matches!(self.peek(), b'\n' | b'\r')
    }

    pub fn skip_blanks(&mut self) {
        let mut cursor = Cursor::new(self.text, self.position);
        cursor.skip_blanks();
        self.position = cursor.position();
    }

    pub fn skip_to_line_break(&mut self) {
        let mut cursor = Cursor::new(self.text, self.position);
        cursor.skip_until(*b"\r");
        self.position = cursor.position();
    }

    fn take_line_break(&mut self) {
        self.position += 1 + usize::from(self.rest().starts_with(b"\r\n"));
        self.line_start = self.position;
    }

    /// Skips blanks, comments and line breaks.
    #[inline]
    pub fn skip_space(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.skip_blanks(),
                b'\n' | b'\r' if !self.at_end() => self.take_line_break(),
                b'#' | b';' | b'/' if self.skip_comment() => {}
                _ => return,
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        if self.at_comment() {
            self.skip_to_line_break();
            return true;
        }
        let starts_line = || self.text[self.line_start..self.position].iter().rev().all(|&byte| is_blank(byte));
        let Some(body) = self.rest().strip_prefix(b"/*").filter(|_| starts_line()) else { return false };
        let length = memchr::memmem::find(body, b"*/").map_or(body.len(), |end| end + 2) + 2;
        self.position += length;
        self.line_start += length;
        true
    }

    /// Takes a tag or an anchor.
    pub fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| !is_blank(byte) && !is_flow_indicator(byte)).count();
        self.position += length;
        &rest[..length]
    }

    /// Takes unquoted text as far as it goes on this line.
    #[inline]
    pub fn plain_line(&mut self, context: Context) -> &'a [u8] {
        let start = self.position;
        let in_flow = |byte| context == Context::Flow && is_flow_indicator(byte);
        loop {
            let mut cursor = Cursor::new(self.text, self.position);
            let next = cursor.skip_until(*b"\r:#;/,[]{}");
            self.position = cursor.position();
            match next {
                b'\n' | b'\r' => break,
                b':' if is_blank(self.peek_at(1)) || in_flow(self.peek_at(1)) => break,
                byte if in_flow(byte) || self.at_comment() => break,
                _ => self.position += 1,
            }
        }
        self.text[start..self.position].trim_ascii_end()
    }

    /// Adds to unquoted text the lines after it that are indented by at least `indent`.
    #[inline]
    pub fn continue_plain(&mut self, text: &mut Cow<'a, [u8]>, indent: usize, context: Context) {
        while self.at_line_break() {
            let breaks = self.skip_line_breaks();
            if self.column() < indent || self.at_document_edge() || self.skip_comment() {
                return;
            }
            match self.plain_line(context) {
                [] => return,
                line => {
                    fold(text.to_mut(), breaks);
                    text.to_mut().extend_from_slice(line);
                }
            }
        }
    }

    /// Skips line breaks and the blanks after them, and counts the breaks.
    fn skip_line_breaks(&mut self) -> usize {
        let mut breaks = 0;
        while self.at_line_break() && !self.at_end() {
            self.take_line_break();
            self.skip_blanks();
            breaks += 1;
        }
        breaks
    }

    /// Takes text in single or double quotes.
    pub fn quoted(&mut self) -> Result<Cow<'a, [u8]>, Error> {
        let (opening, quote) = (self.position, self.peek());
        self.position += 1;
        let mut text = Cow::Borrowed(&[][..]);
        loop {
            let is_special = |byte| matches!(byte, b'\n' | b'\r') || byte == quote || (byte, quote) == (b'\\', b'"');
            let rest = self.rest();
            let Some(length) = rest.iter().position(|&byte| is_special(byte)) else {
                return Err(Error::new(opening..opening + 1, "this quote is not closed within the metadata"));
            };
            self.position += length;
            let run = if self.at_line_break() { rest[..length].trim_ascii_end() } else { &rest[..length] };
            if text.is_empty() {
                text = Cow::Borrowed(run);
            } else {
                text.to_mut().extend_from_slice(run);
            }
            match (self.peek(), self.peek_at(1)) {
                (b'\\', _) => self.escape(text.to_mut())?,
                (b'\n' | b'\r', _) => fold(text.to_mut(), self.skip_line_breaks()),
                (b'\'', b'\'') => {
                    text.to_mut().push(b'\'');
                    self.position += 2;
                }
                _ => {
                    self.position += 1;
                    return Ok(text);
                }
            }
        }
    }

    fn escape(&mut self, text: &mut Vec<u8>) -> Result<(), Error> {
        let start = self.position;
        self.position += 1;
        if self.at_line_break() {
            self.take_line_break();
            self.skip_blanks();
            return Ok(());
        }
        let letter = self.peek();
        self.position += 1;
        let character = match letter {
            b'x' => self.hex_character(2),
            b'u' => self.hex_character(4),
            b'U' => self.hex_character(8),
            b' ' | b'\t' | b'"' | b'/' | b'\\' => Some(letter.into()),
            _ => ESCAPES.iter().find(|&&(name, _)| name == letter).map(|&(_, character)| character),
        };
        let character = character.ok_or_else(|| {
            let help = "write `\\\\` for a backslash, or use single quotes, which have no escapes";
            Error::new(start..start + 2, "unknown escape in metadata").help(help)
        })?;
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(())
    }

    fn hex_character(&mut self, digits: usize) -> Option<char> {
        let append = |code: u32, &digit: &u8| Some(code << 4 | char::from(digit).to_digit(16)?);
        let code = self.rest().get(..digits)?.iter().try_fold(0, append)?;
        self.position += digits;
        char::from_u32(code)
    }

    /// Takes the text under `|` or `>`, whose lines are indented by at least `indent`.
    pub fn block_scalar(&mut self, indent: usize) -> Vec<u8> {
        let header = self.word();
        let stated = header.iter().find(|byte| byte.is_ascii_digit());
        let mut own_indent = stated.map(|digit| indent.saturating_sub(1) + usize::from(digit - b'0'));
        self.skip_to_line_break();
        let (mut text, mut last_was_flush) = (Vec::new(), false);
        let trailing_breaks = loop {
            let breaks = self.skip_line_breaks();
            if self.at_document_edge() || self.column() < own_indent.unwrap_or(indent) {
                break breaks;
            }
            let start = self.line_start + *own_indent.get_or_insert(self.column());
            let is_flush = start == self.position;
            match header[0] {
                _ if text.is_empty() => text.resize(breaks.saturating_sub(1), b'\n'),
                b'>' if is_flush && last_was_flush => fold(&mut text, breaks),
                _ => text.resize(text.len() + breaks, b'\n'),
            }
            self.skip_to_line_break();
            text.extend_from_slice(&self.text[start..self.position]);
            last_was_flush = is_flush;
        };
        let kept_breaks = match header {
            _ if header.contains(&b'+') => trailing_breaks,
            _ => usize::from(!header.contains(&b'-') && !text.is_empty()),
        };
        text.resize(text.len() + kept_breaks, b'\n');
        text
    }

    /// An error at the next token, where `expected` should be.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> Error {
        let start = self.position.min(self.text.len());
        let token = self.rest().split(|&byte| is_blank(byte)).next().unwrap_or_default();
        let found = match token {
            [] if self.at_end() => "its end".to_owned(),
            [] => "the end of the line".to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(token)),
        };
        Error::new(start..start + token.len(), format!("expected {expected} in the metadata, found {found}"))
    }
}

#[rustfmt::skip]
const ESCAPES: [(u8, char); 13] = [
    (b'0', '\0'), (b'a', '\x07'), (b'b', '\x08'), (b't', '\t'), (b'n', '\n'), (b'v', '\x0b'), (b'f', '\x0c'),
    (b'r', '\r'), (b'e', '\x1b'), (b'N', '\u{85}'), (b'_', '\u{a0}'), (b'L', '\u{2028}'), (b'P', '\u{2029}'),
];

/// Joins two lines of text: one line break becomes a space, and each further one stays.
fn fold(text: &mut Vec<u8>, breaks: usize) {
    match breaks {
        0 | 1 => text.push(b' '),
        _ => text.resize(text.len() + breaks - 1, b'\n'),
    }
}
