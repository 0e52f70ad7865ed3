//! The small pieces of syntax that directives share: names, strings, line ends and blocks.

use std::borrow::Cow;

use wavesmith_isa::{Cursor, Error, Span, continues_name, starts_name};

use crate::Result;

/// Shows source bytes in a message.
pub fn show(bytes: &[u8]) -> Cow<'_, str> {
    const LONGEST: usize = 200;
    match bytes.len() {
        ..=LONGEST => String::from_utf8_lossy(bytes),
        _ => format!("{}...", String::from_utf8_lossy(&bytes[..LONGEST])).into(),
    }
}

/// More ways to move a [`Cursor`]. Those that take something skip space first.
pub trait Syntax<'a> {
    /// Skips space, and gives the position after it.
    fn start(&mut self) -> usize;
    /// The span from `start` to the cursor, without trailing blanks.
    fn since(&self, start: usize) -> Span;
    /// An error that says what was expected here, and what was found.
    fn expected(&mut self, what: &str) -> Error;
    fn expect(&mut self, byte: u8) -> Result;
    /// Checks that nothing but a comment is left on the line. The cursor stays on that line.
    fn expect_end(&mut self) -> Result;
    /// Takes this name if it comes next.
    fn eat_name(&mut self, name: &str) -> bool;
    /// Takes a plain or quoted symbol name.
    fn symbol_name(&mut self) -> Result<Cow<'a, [u8]>>;
    /// Takes a string, and gives what stands between its quotes.
    fn quoted(&mut self) -> Result<&'a [u8]>;
    /// Takes a string, and gives the bytes that it stands for.
    fn string(&mut self) -> Result<Cow<'a, [u8]>>;
    /// Takes everything up to a line comment or the end of the line.
    fn rest_of_statement(&mut self) -> &'a [u8];
    /// Moves past the next line break, whatever comes before it.
    fn skip_line(&mut self);
    /// Moves to the start of the next line. A `/* */` comment may carry this one on.
    fn next_line(&mut self);
    /// Takes the next name that starts a later line and may open or close a block: `.e…`, `.i…`, `.m…` or `.r…`.
    fn next_block_word(&mut self) -> Option<&'a [u8]>;
    /// Takes the lines after this one, and the directive `end` that follows them. Gives the span of those lines.
    fn raw_lines(&mut self, opener: &Span, end: &str) -> Result<Span>;
}

impl<'a> Syntax<'a> for Cursor<'a> {
    #[inline]
    fn start(&mut self) -> usize {
        self.skip_space();
        self.position()
    }

    #[inline]
    fn since(&self, start: usize) -> Span {
        start..start + self.text().get(start..self.position()).map_or(0, |text| text.trim_ascii_end().len())
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Error {
        let start = self.start();
        if self.at_statement_end() {
            return Error::new(start..start, format!("expected {what}, found the end of the line"));
        }
        if self.rest().starts_with(b"/*") {
            self.seek(self.text().len());
            return Error::new(start..start + 2, "this comment has no `*/`");
        }
        let found = &self.rest()[..{ *self }.word().len().max(1)];
        Error::new(start..start + found.len(), format!("expected {what}, found `{}`", show(found)))
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result {
        self.eat(byte).ok_or_else(|| expected_byte(self, byte))
    }

    #[inline]
    fn expect_end(&mut self) -> Result {
        self.at_statement_end().ok_or_else(|| self.expected("the end of the line"))
    }

    fn eat_name(&mut self, name: &str) -> bool {
        self.skip_space();
        let found = { *self }.name() == name.as_bytes();
        self.advance(if found { name.len() } else { 0 });
        found
    }

    #[inline(always)]
    fn symbol_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.start();
        match self.peek() {
            byte if starts_name(byte) => {}
            b'$' | b'@' if continues_name(self.peek_at(1)) => self.advance(1),
            b'"' => return self.quoted().map(unescape_name),
            _ => return Err(self.expected("a name")),
        }
        self.word();
        Ok(Cow::Borrowed(&self.text()[start..self.position()]))
    }

    #[inline(never)]
    fn quoted(&mut self) -> Result<&'a [u8]> {
        let start = self.start();
        if !self.eat(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        loop {
            self.advance(memchr::memchr3(b'"', b'\\', b'\n', self.rest()).unwrap_or(self.rest().len()));
            match self.peek() {
                b'"' => break self.advance(1),
                b'\\' => self.advance(if self.peek_at(1) == b'\n' { 1 } else { 2 }),
                _ => return Err(Error::new(self.since(start), "this string has no closing quote on its line")),
            }
        }
        Ok(&self.text()[start + 1..self.position() - 1])
    }

    fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.start();
        let written = self.quoted()?;
        if !written.contains(&b'\\') {
            return Ok(Cow::Borrowed(written));
        }
        let mut inside = Cursor::new(&self.text()[..self.position() - 1], start + 1);
        let mut bytes = Vec::with_capacity(written.len());
        while let Some(&byte) = inside.rest().first() {
            inside.advance(1);
            bytes.push(if byte == b'\\' { escape(&mut inside)? } else { byte });
        }
        Ok(Cow::Owned(bytes))
    }

    fn rest_of_statement(&mut self) -> &'a [u8] {
        let start = self.start();
        loop {
            self.skip_until(*b";/\"'\r");
            if self.at_statement_end() {
                break;
            }
            match self.peek() {
                b'"' => drop(self.quoted()),
                b'\'' if self.peek_at(2) == b'\'' && self.peek_at(1) != b'\n' => self.advance(3),
                // No comment closes after this one either, so looking again would only take time.
                b'/' if self.peek_at(1) == b'*' => self.seek(self.text().len()),
                _ => self.advance(1),
            }
        }
        self.text().get(start..self.position()).unwrap_or_default()
    }

    #[inline]
    fn skip_line(&mut self) {
        self.skip_until([]);
        self.advance(usize::from(!self.rest().is_empty()));
    }

    #[inline(always)]
    fn next_line(&mut self) {
        if self.skip_until(*b";/\"'") != b'\n' {
            let mut ahead = *self;
            ahead.rest_of_statement();
            ahead.skip_until([]);
            self.seek(ahead.position());
        }
        self.advance(usize::from(!self.rest().is_empty()));
    }

    #[inline(never)]
    fn next_block_word(&mut self) -> Option<&'a [u8]> {
        let mut ahead = *self;
        let found = loop {
            ahead.next_line();
            ahead.skip_blanks();
            match ahead.skip_space() {
                b'.' if matches!(ahead.peek_at(1) | 0x20, b'e' | b'i' | b'm' | b'r') => break Some(ahead.word()),
                _ if ahead.rest().is_empty() => break None,
                _ => {}
            }
        };
        self.seek(ahead.position());
        found
    }

    fn raw_lines(&mut self, opener: &Span, end: &str) -> Result<Span> {
        self.expect_end()?;
        self.skip_line();
        let start = self.position();
        while !self.rest().is_empty() {
            let line = self.position();
            if self.eat_name(end) {
                return Ok(start..line);
            }
            self.skip_line();
        }
        Err(unclosed(self, opener, end))
    }
}

#[cold]
fn expected_byte(cursor: &mut Cursor<'_>, byte: u8) -> Error {
    cursor.expected(&format!("`{}`", char::from(byte)))
}

/// The error for a block whose end is missing.
pub fn unclosed(cursor: &Cursor<'_>, opener: &Span, end: &str) -> Error {
    Error::new(opener.clone(), format!("this `{}` has no `{end}`", show(&cursor.text()[opener.clone()])))
}

/// The byte that the escape sequence after a backslash stands for.
fn escape(cursor: &mut Cursor<'_>) -> Result<u8> {
    let start = cursor.position() - 1;
    let letter = cursor.peek();
    cursor.advance(1);
    let byte = match letter {
        b'0'..=b'7' => octal_escape(letter, cursor),
        b'x' | b'X' => hexadecimal_escape(cursor),
        b'"' | b'\\' => Some(letter),
        _ => control_character(letter),
    };
    byte.ok_or_else(|| {
        let span = start..cursor.position();
        Error::new(span.clone(), format!("`{}` is not an escape sequence", show(&cursor.text()[span])))
            .help(r#"the escapes are \b, \f, \n, \r, \t, \", \\, \0 to \377 and \x00 to \xff"#)
    })
}

fn octal_escape(first: u8, cursor: &mut Cursor<'_>) -> Option<u8> {
    let mut value = u32::from(first - b'0');
    for _ in 0..2 {
        let Some(digit) = char::from(cursor.peek()).to_digit(8) else { break };
        value = value * 8 + digit;
        cursor.advance(1);
    }
    value.try_into().ok()
}

/// As in GNU as, it takes every digit and keeps the low byte.
fn hexadecimal_escape(cursor: &mut Cursor<'_>) -> Option<u8> {
    let mut byte = None;
    while let Some(digit) = char::from(cursor.peek()).to_digit(16) {
        byte = Some(byte.unwrap_or(0u8) << 4 | digit as u8);
        cursor.advance(1);
    }
    byte
}

/// The character that a letter stands for after a backslash.
pub fn control_character(letter: u8) -> Option<u8> {
    b"bfnrt".iter().position(|&known| known == letter).map(|index| b"\x08\x0c\n\r\t"[index])
}

/// A quoted name knows only `\\`, `\"` and three octal digits. Any other backslash is part of it.
#[inline(never)]
fn unescape_name(written: &[u8]) -> Cow<'_, [u8]> {
    if !written.contains(&b'\\') {
        return Cow::Borrowed(written);
    }
    let (mut name, mut rest) = (Vec::new(), written);
    loop {
        let byte;
        (byte, rest) = match rest {
            [] => return Cow::Owned(name),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', rest @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, rest)
            }
            [b'\\', byte @ (b'\\' | b'"'), rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        name.push(byte);
    }
}
