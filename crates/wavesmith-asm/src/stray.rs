//! Characters that arrive by pasting from a PDF or a web page.

use std::ops::RangeInclusive;

use wavesmith_isa::{Cursor, Error};

use crate::syntax::Syntax;

/// Characters, what they are, and how to repair them.
const LOOK_ALIKES: [(RangeInclusive<char>, &str, &str); 15] = [
    ('\u{a0}'..='\u{a0}', "a no-break space", "write a plain space"),
    ('\u{ad}'..='\u{ad}', "a soft hyphen", "delete it"),
    ('\u{d7}'..='\u{d7}', "a multiplication sign", "write `*` or `x`"),
    ('\u{2000}'..='\u{200a}', "a typographic space", "write a plain space"),
    ('\u{200b}'..='\u{200f}', "an invisible character", "delete it"),
    ('\u{2010}'..='\u{2015}', "a typographic dash", "write `-`"),
    ('\u{2018}'..='\u{201b}', "a curly quote", "write `'`"),
    ('\u{201c}'..='\u{201f}', "a curly quote", "write `\"`"),
    ('\u{202f}'..='\u{202f}', "a narrow no-break space", "write a plain space"),
    ('\u{2212}'..='\u{2212}', "a minus sign", "write `-`"),
    ('\u{3000}'..='\u{3000}', "an ideographic space", "write a plain space"),
    ('\u{fb00}'..='\u{fb04}', "a ligature", "write its letters one by one"),
    ('\u{feff}'..='\u{feff}', "a byte order mark", "delete it; it comes from joining files"),
    ('\u{ff01}'..='\u{ff5e}', "a full-width character", "write its ASCII form"),
    ('\0'..='\0', "a null byte", "if the file is UTF-16, save it as UTF-8 or with a byte order mark"),
];

/// The error for the first character of a statement that can only stand in a comment or a string.
pub fn stray_character(mut cursor: Cursor<'_>) -> Option<Error> {
    while !cursor.at_statement_end() {
        match cursor.peek() {
            b'"' => cursor.quoted().map(drop).ok()?,
            byte if byte.is_ascii_graphic() => cursor.advance(1),
            _ => return Some(describe(cursor)),
        }
    }
    None
}

fn describe(cursor: Cursor<'_>) -> Error {
    let (start, rest) = (cursor.position(), cursor.rest());
    let Some(character) = rest[..rest.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next())
    else {
        return Error::new(start..start + 1, format!("unexpected byte {:#04x} outside a comment or a string", rest[0]));
    };
    let (span, code) = (start..start + character.len_utf8(), u32::from(character));
    match LOOK_ALIKES.iter().find(|(characters, ..)| characters.contains(&character)) {
        Some((_, what, repair)) => Error::new(span, format!("unexpected character U+{code:04X}, {what}")).help(*repair),
        None => Error::new(span, format!("unexpected character U+{code:04X} outside a comment or a string")),
    }
}
