//! `-disassemble`: bytes written as numbers. Those between `[` and `]` are decoded apart from the rest.

use wavesmith_asm::{Diagnostic, Severity, Sources, decode_text};
use wavesmith_isa::{Cursor, Isa, Number};
use wavesmith_target::Target;

use super::listing::Listing;

/// Lists the instructions in `saved`, and gives what was wrong.
pub fn disassemble(name: &str, saved: &[u8], target: Target, listing: &mut Listing) -> Vec<Diagnostic> {
    let text = decode_text(saved);
    let mut reader = Reader { isa: Isa::new(target), bytes: Vec::new(), offsets: Vec::new(), faults: Vec::new() };
    let (mut cursor, mut in_group) = (Cursor::new(&text, 0), false);
    while let Some(&next) = cursor.rest().first() {
        let start = cursor.position();
        match next {
            b' ' | b'\t' | b'\n' | b',' => cursor.advance(1),
            b'#' => cursor.advance(cursor.rest().iter().take_while(|&&byte| byte != b'\n').count()),
            b'[' | b']' => {
                if in_group == (next == b'[') {
                    reader.faults.push((Severity::Error, "brackets must come in pairs, and do not nest", start));
                }
                reader.decode(in_group, listing);
                in_group = next == b'[';
                cursor.advance(1);
            }
            _ => reader.byte(&mut cursor),
        }
    }
    reader.decode(in_group, listing);
    let (sources, locate) = Sources::single(name, &text);
    let diagnostic =
        |(severity, message, at): (_, &str, _)| sources.diagnostic(severity, message.into(), locate(at..at + 1));
    reader.faults.into_iter().map(diagnostic).collect()
}

struct Reader {
    isa: Isa,
    bytes: Vec<u8>,
    /// Where each byte was written.
    offsets: Vec<usize>,
    faults: Vec<(Severity, &'static str, usize)>,
}

impl Reader {
    fn byte(&mut self, cursor: &mut Cursor<'_>) {
        let start = cursor.position();
        if cursor.peek().is_ascii_digit()
            && let Ok(Number::Integer(byte @ 0..=255)) = cursor.number()
        {
            self.bytes.push(byte as u8);
            self.offsets.push(start);
            return;
        }
        self.faults.push((Severity::Error, "expected a byte from 0 to 255, such as 0xbf", start));
        cursor.advance(cursor.rest().iter().take_while(|byte| !b" \t\n,[]#".contains(byte)).count());
    }

    /// Lists the bytes that were gathered. An invalid word ends a group; elsewhere it is skipped.
    fn decode(&mut self, in_group: bool, listing: &mut Listing) {
        let mut at = 0;
        while at < self.bytes.len() {
            if let Ok(instruction) = self.isa.decode(&self.bytes[at..]) {
                listing.decoded(&self.isa, &instruction);
                at += instruction.size();
                continue;
            }
            let severity = if in_group { Severity::Error } else { Severity::Warning };
            self.faults.push((severity, "invalid instruction encoding", self.offsets[at]));
            at = if in_group { self.bytes.len() } else { at + 4 };
        }
        self.bytes.clear();
        self.offsets.clear();
    }
}
