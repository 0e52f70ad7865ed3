//! Directives that speak to the user, or end the source.

use wavesmith_isa::{Cursor, Error, Span};

use crate::Result;
use crate::assembler::{Assembler, Flow};
use crate::syntax::{Syntax, show};

/// The text of `.error` or `.warning`.
pub fn message(cursor: &mut Cursor<'_>, directive: &str) -> Result<String> {
    if cursor.at_statement_end() {
        return Ok(format!("`{directive}` was reached"));
    }
    Ok(String::from_utf8_lossy(cursor.quoted()?).into_owned())
}

pub fn ignore(cursor: &mut Cursor<'_>) -> Result {
    cursor.rest_of_statement();
    Ok(())
}

impl Assembler<'_> {
    pub(super) fn warning(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let message = message(cursor, ".warning")?;
        self.warn(at.clone(), message);
        Ok(())
    }

    pub(super) fn print(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.printed.extend_from_slice(cursor.quoted()?);
        self.printed.push(b'\n');
        Ok(())
    }

    pub(super) fn end(&mut self) -> Result {
        self.flow = Flow::End;
        Ok(())
    }

    pub(super) fn abort(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        self.stop();
        let message = format!("`.abort` was reached: {}", show(cursor.rest_of_statement()));
        Err(Error::new(at.clone(), message.trim_end_matches([':', ' '])))
    }
}
