//! Directives that choose the current section.

use wavesmith_isa::{Cursor, Error, Number, Span};
use wavesmith_object::abi::*;
use wavesmith_object::{Note, SectionId};

use super::symbols::type_word;
use crate::Result;
use crate::assembler::Assembler;
use crate::section::{Attributes, SectionKey};
use crate::syntax::{Syntax, show};

const FLAG_LETTERS: [(u8, u64); 10] = [
    (b'a', SHF_ALLOC),
    (b'w', SHF_WRITE),
    (b'x', SHF_EXECINSTR),
    (b'M', SHF_MERGE),
    (b'S', SHF_STRINGS),
    (b'G', SHF_GROUP),
    (b'T', SHF_TLS),
    (b'o', SHF_LINK_ORDER),
    (b'e', SHF_EXCLUDE),
    (b'R', SHF_GNU_RETAIN),
];

/// What `.previous` and `.popsection` go back to.
#[derive(Default)]
pub struct SectionStack {
    previous: Option<SectionId>,
    /// The current and the previous section at each `.pushsection`.
    pushed: Vec<(SectionId, Option<SectionId>)>,
}

/// The operands of `.section`.
struct Request {
    key: SectionKey,
    attributes: Attributes,
    comdat: bool,
    /// Whether any flag or type was written.
    is_explicit: bool,
}

impl Assembler<'_> {
    fn enter(&mut self, id: SectionId) {
        self.section_stack.previous = Some(self.sections.switch(id));
    }

    pub(super) fn enter_standard_section(&mut self, cursor: &mut Cursor<'_>, name: &str) -> Result {
        let id = self.standard_section(name);
        self.enter(id);
        self.subsection(cursor)
    }

    pub(super) fn subsection(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = cursor.start();
        if cursor.at_statement_end() || self.constant(cursor)? == 0 {
            return Ok(());
        }
        Err(Error::new(cursor.since(start), "subsections other than 0 are not supported")
            .help("use a section such as `.text.cold`, which the linker places after `.text`"))
    }

    pub(super) fn enter_section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = cursor.start();
        let Request { key, attributes, comdat, is_explicit } = self.section_request(cursor)?;
        let span = cursor.since(start);
        let id = self.sections.find(&key).unwrap_or_else(|| {
            let id = self.add_section(key, attributes);
            self.sections[id].comdat = comdat;
            self.symbols[self.sections[id].symbol].location = Some(self.sources.locate(span.clone()));
            id
        });
        self.enter(id);
        let section = &self.sections[id];
        if is_explicit && section.attributes != attributes {
            let letters = FLAG_LETTERS.iter().filter(|(_, flag)| section.attributes.flags & flag != 0);
            let letters: String = letters.map(|&(letter, _)| char::from(letter)).collect();
            let name = show(&section.key.name);
            return Err(Error::new(span, format!("section `{name}` has other flags, type or entry size already"))
                .help(format!("its flags are \"{letters}\"; leave them out to go back to it")));
        }
        Ok(())
    }

    fn section_request(&mut self, cursor: &mut Cursor<'_>) -> Result<Request> {
        let key = SectionKey { name: section_name(cursor)?, ..SectionKey::default() };
        let mut request =
            Request { attributes: Attributes::implied_by(&key.name), key, comdat: false, is_explicit: false };
        if !cursor.eat(b',') {
            return Ok(request);
        }
        let (flags, joins_current_group) = section_flags(cursor)?;
        let has_type = cursor.eat(b',');
        request.attributes.flags |= flags;
        request.is_explicit = flags != 0 || has_type;
        if has_type {
            request.attributes.kind = section_type(cursor)?;
        }
        if flags & SHF_MERGE != 0 {
            operand(cursor, "`,` and the entry size that flag `M` needs")?;
            request.attributes.entry_size = self.constant_in(cursor, "the entry size", 1, u32::MAX.into())? as u64;
        }
        if flags & SHF_LINK_ORDER != 0 {
            operand(cursor, "`,` and the symbol that flag `o` needs")?;
            if !cursor.eat(b'0') {
                request.key.linked_to = Some(self.symbols.intern(&cursor.symbol_name()?));
            }
        }
        if flags & SHF_GROUP != 0 {
            operand(cursor, "`,` and the group that flag `G` needs")?;
            request.key.group = Some(self.symbols.intern(&section_name(cursor)?));
            request.comdat = keyword(cursor, "comdat");
        } else if joins_current_group && self.sections.current().key.group.is_some() {
            (request.key.group, request.comdat) = (self.sections.current().key.group, self.sections.current().comdat);
            request.attributes.flags |= SHF_GROUP;
        }
        if keyword(cursor, "unique") {
            cursor.expect(b',')?;
            request.key.unique = Some(self.constant_in(cursor, "the number", 0, i64::from(u32::MAX) - 1)? as u32);
        }
        Ok(request)
    }

    pub(super) fn push_section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.section_stack.pushed.push((self.sections.current_id(), self.section_stack.previous));
        self.enter_section(cursor)
    }

    pub(super) fn pop_section(&mut self, at: &Span) -> Result {
        let popped = self.section_stack.pushed.pop();
        let (current, previous) = popped.ok_or_else(|| Error::new(at.clone(), "no `.pushsection` is open here"))?;
        self.sections.switch(current);
        self.section_stack.previous = previous;
        Ok(())
    }

    pub(super) fn previous_section(&mut self, at: &Span) -> Result {
        let previous = self.section_stack.previous;
        self.enter(previous.ok_or_else(|| Error::new(at.clone(), "no section came before this one"))?);
        Ok(())
    }

    pub(super) fn identify(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let text = cursor.string()?;
        let id =
            self.section(".comment", Attributes { kind: SHT_PROGBITS, flags: SHF_MERGE | SHF_STRINGS, entry_size: 1 });
        self.in_section(id, |assembler| {
            let lead: &[u8] = if assembler.sections.current().bytes.is_empty() { b"\0" } else { b"" };
            assembler.emit_bytes(&[lead, &text, b"\0"].concat());
        });
        Ok(())
    }

    pub(super) fn version_note(&mut self, cursor: &mut Cursor<'_>) -> Result {
        const NT_VERSION: u32 = 1;
        let start = cursor.start();
        let mut bytes = Vec::new();
        Note { name: &cursor.string()?, kind: NT_VERSION, data: &[] }.write(&mut bytes);
        let id = self.standard_section(".note");
        self.in_section(id, |assembler| {
            assembler.emit_bytes(&bytes);
            assembler.align(4, None, u64::MAX, cursor.since(start))
        })
    }
}

fn operand(cursor: &mut Cursor<'_>, what: &str) -> Result {
    cursor.eat(b',').ok_or_else(|| cursor.expected(what))
}

/// Takes a comma and this word, if they come next.
fn keyword(cursor: &mut Cursor<'_>, word: &str) -> bool {
    let mut ahead = *cursor;
    let found = ahead.eat(b',') && ahead.eat_name(word);
    if found {
        *cursor = ahead;
    }
    found
}

/// Unlike a symbol's, a section's name may hold any punctuation without quotes.
fn section_name(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    if cursor.skip_space() == b'"' {
        return Ok(cursor.symbol_name()?.into_owned());
    }
    let start = cursor.position();
    while cursor.peek().is_ascii_graphic() && !matches!(cursor.peek(), b',' | b';') && !starts_comment(cursor) {
        cursor.advance(1);
    }
    if cursor.position() == start {
        Err(cursor.expected("a name"))
    } else {
        Ok(cursor.text()[cursor.since(start)].to_vec())
    }
}

fn starts_comment(cursor: &Cursor<'_>) -> bool {
    matches!(cursor.rest(), [b'/', b'/' | b'*', ..])
}

/// The flags, and whether `?` is among them.
fn section_flags(cursor: &mut Cursor<'_>) -> Result<(u64, bool)> {
    if cursor.skip_space() == b'#' {
        return Ok((named_flags(cursor)?, false));
    }
    let start = cursor.position() + 1;
    let letters = cursor.quoted()?;
    if letters.first().is_some_and(u8::is_ascii_digit)
        && let Number::Integer(flags) = Cursor::new(cursor.text(), start).number()?
    {
        return Ok((flags as u64, false));
    }
    let mut flags = 0;
    for (at, letter) in (start..).zip(letters).filter(|(_, letter)| **letter != b'?') {
        let Some((_, flag)) = FLAG_LETTERS.iter().find(|(known, _)| known == letter) else {
            return Err(Error::new(at..at + 1, format!("unknown section flag `{}`", show(&[*letter])))
                .help("the flags are a, w, x, M, S, G, T, o, e, R and ?"));
        };
        flags |= flag;
    }
    Ok((flags, letters.contains(&b'?')))
}

/// Takes flags such as `#alloc, #write`.
fn named_flags(cursor: &mut Cursor<'_>) -> Result<u64> {
    let mut flags = 0;
    loop {
        cursor.expect(b'#')?;
        let mut before = *cursor;
        flags |= match cursor.name() {
            b"alloc" => SHF_ALLOC,
            b"write" => SHF_WRITE,
            b"execinstr" => SHF_EXECINSTR,
            b"tls" => SHF_TLS,
            _ => return Err(before.expected("`alloc`, `write`, `execinstr` or `tls`")),
        };
        let mut ahead = *cursor;
        if !(ahead.eat(b',') && ahead.skip_space() == b'#') {
            return Ok(flags);
        }
        *cursor = ahead;
    }
}

fn section_type(cursor: &mut Cursor<'_>) -> Result<u32> {
    let start = cursor.start();
    let word = type_word(cursor)?;
    let kind = match word {
        b"progbits" => Some(SHT_PROGBITS),
        b"nobits" => Some(SHT_NOBITS),
        b"note" => Some(SHT_NOTE),
        b"init_array" => Some(SHT_INIT_ARRAY),
        b"fini_array" => Some(SHT_FINI_ARRAY),
        b"preinit_array" => Some(SHT_PREINIT_ARRAY),
        _ => match Cursor::new(word, 0).number() {
            Ok(Number::Integer(kind)) => kind.try_into().ok(),
            _ => None,
        },
    };
    kind.ok_or_else(|| {
        Error::new(cursor.since(start), format!("unknown section type `{}`", show(word)))
            .help("the types are @progbits, @nobits, @note, @init_array, @fini_array, @preinit_array, or a number")
    })
}
