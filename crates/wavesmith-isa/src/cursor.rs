//! A position in source text. The assembler and the instruction parser move the same cursor; there are no tokens.

/// Source text and a position in it. Past its end, the text reads as line breaks.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a [u8],
    position: usize,
}

const STARTS_NAME: u8 = 1;
const CONTINUES_NAME: u8 = 2;

static BYTE_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => STARTS_NAME | CONTINUES_NAME,
            b'0'..=b'9' | b'$' | b'?' => CONTINUES_NAME,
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
        loop {
            match self.peek() {
                b' ' | b'\t' => self.position += 1,
                b'/' if self.skip_block_comment() => {}
                byte => return byte,
            }
        }
    }

    #[inline(never)]
    fn skip_block_comment(&mut self) -> bool {
        let body = self.rest().strip_prefix(b"/*");
        let closes_at = |body: &[u8]| memchr::memchr_iter(b'/', body).find(|&at| at > 0 && body[at - 1] == b'*');
        let Some(last) = body.and_then(closes_at) else { return false };
        self.position += last + 3;
        true
    }

    /// Skips space, then `byte` if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.skip_space() == byte;
        self.position += usize::from(found);
        found
    }

    /// Skips space, and tells whether a line break or a line comment comes next.
    #[inline]
    pub fn at_statement_end(&mut self) -> bool {
        match self.skip_space() {
            b'\n' | b'\r' | b';' => true,
            b'/' => self.peek_at(1) == b'/',
            _ => false,
        }
    }

    /// Takes the name at the cursor; it is empty if none starts here.
    #[inline]
    pub fn name(&mut self) -> &'a [u8] {
        if starts_name(self.peek()) { self.word() } else { &[] }
    }

    /// Like [`Cursor::name`], but it may start with a digit, as `2D_ARRAY` does.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !continues_name(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }
}
