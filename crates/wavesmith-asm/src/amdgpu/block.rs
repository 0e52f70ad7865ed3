//! Blocks of named values, which become a structure of fixed size once every value is known.

use wavesmith_isa::{Cursor, Error, Span, Value};
use wavesmith_kernel::RawBits;

use crate::assembler::{Assembler, Flow};
use crate::syntax::{Syntax, unclosed};
use crate::{Location, Result};

/// A field with the value that was written for it.
#[derive(Clone, Copy)]
pub struct Entry<F> {
    pub field: F,
    pub value: Value,
    pub location: Location,
}

/// What a block says.
pub struct Contents<F> {
    pub entries: Vec<Entry<F>>,
    pub raw: Vec<RawBits>,
}

/// How a kind of block is written.
pub struct Grammar<F> {
    pub end: &'static str,
    /// The bytes in its structure.
    pub size: usize,
    pub field: FieldParser<F>,
}

/// Given the entries so far, looks up a name and takes what lies between it and its value. `None` ignores the line.
type FieldParser<F> = fn(&[Entry<F>], &[u8], Span, &mut Cursor<'_>) -> Result<Option<F>>;

impl<F: Copy> Grammar<F> {
    /// Takes a block up to its end. `None` if any of its lines had an error, which has then been reported.
    pub fn parse(
        &self,
        assembler: &mut Assembler<'_>,
        opener: &Span,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<Contents<F>>> {
        let mut contents = Contents { entries: Vec::with_capacity(40), raw: Vec::new() };
        let mut is_sound = true;
        while !cursor.rest().is_empty() {
            if cursor.at_statement_end() || cursor.peek() == b'#' {
                cursor.next_line();
                continue;
            }
            let (line, name) = (*cursor, cursor.name());
            if name == self.end.as_bytes() {
                return Ok(is_sound.then_some(contents));
            }
            let Err(error) = self.line(assembler, &mut contents, name, line.position(), cursor) else { continue };
            // Without its end, the block would blame every line that follows it.
            if is_sound && memchr::memmem::find(cursor.rest(), self.end.as_bytes()).is_none() {
                cursor.seek(cursor.text().len());
                break;
            }
            assembler.report_statement(error, &line);
            if assembler.flow == Flow::Stop {
                return Ok(None);
            }
            (is_sound, *cursor) = (false, line);
            cursor.next_line();
        }
        Err(unclosed(cursor, opener, self.end))
    }

    fn line(
        &self,
        assembler: &mut Assembler<'_>,
        contents: &mut Contents<F>,
        name: &[u8],
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result {
        if name.is_empty() {
            return Err(cursor.expected(&format!("a field or `{}`", self.end)));
        } else if name == RawBits::DIRECTIVE.as_bytes() {
            contents.raw.push(self.raw_bits(assembler, cursor)?);
        } else if let Some(field) = (self.field)(&contents.entries, name, start..cursor.position(), cursor)? {
            let value = assembler.expression(cursor)?;
            contents.entries.push(Entry { field, value, location: assembler.locate(cursor.since(start)) });
        }
        Ok(())
    }

    fn raw_bits(&self, assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<RawBits> {
        let start = cursor.start();
        let mut operands = [assembler.constant(cursor)?; 3];
        for operand in &mut operands[1..] {
            cursor.expect(b',')?;
            *operand = assembler.constant(cursor)?;
        }
        RawBits::new(operands, self.size).map_err(|message| Error::new(cursor.since(start), message))
    }
}

impl<F: Copy> Contents<F> {
    /// Whether a value has to wait for the end of the source.
    pub fn is_late(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.value, Value::Deferred(_)))
    }

    /// Hands each entry and its number to `take`. Reports what fails, and tells whether nothing did.
    pub fn evaluate(&self, assembler: &mut Assembler<'_>, mut take: impl FnMut(F, i64) -> Result) -> bool {
        let mut is_sound = true;
        for entry in &self.entries {
            let number = assembler.evaluate(entry.value).map_err(|why| assembler.explain(why, 0..0));
            if let Err(error) = number.and_then(|number| take(entry.field, number)) {
                assembler.report_at(entry.location, error);
                is_sound = false;
            }
        }
        is_sound
    }
}
