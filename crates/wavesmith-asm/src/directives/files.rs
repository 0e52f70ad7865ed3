//! `.include` and `.incbin`.

use foldhash::HashMap;
use wavesmith_isa::{Cursor, Error, Span};

use crate::assembler::Assembler;
use crate::limits::{DATA_SIZE, SOURCE_SIZE};
use crate::source::FileText;
use crate::syntax::Syntax;
use crate::{File, Result, decode_text};

#[derive(Default)]
pub struct Includes {
    pub files_read: Vec<String>,
    /// The index of the source file for each name, as it is written in the file with each origin.
    known: HashMap<(u32, String), usize>,
}

impl Assembler<'_> {
    pub(super) fn include(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let (name, span) = file_name(cursor)?;
        cursor.expect_end()?;
        let location = self.locate(at.clone());
        let key = (self.sources.file_of(location).origin, name);
        let index = match self.includes.known.get(&key) {
            Some(&index) => index,
            None => {
                // What follows is likely to need the file, and would only add errors.
                let file = self.read_file(&key.1, &span).inspect_err(|_| self.stop())?;
                let index = self.add_source(file, &span)?;
                self.includes.known.insert(key, index);
                index
            }
        };
        self.descend(self.sources.file(index).text.len(), at)?;
        let text = self.sources.enter_file(index, at.clone());
        self.statements(&text, 0);
        self.sources.leave();
        self.depth -= 1;
        Ok(())
    }

    fn add_source(&mut self, file: File, span: &Span) -> Result<usize> {
        let text = decode_text(&file.contents).into_owned();
        self.enforce(&SOURCE_SIZE, self.sources.size() + text.len() as u64, span)?;
        Ok(self.sources.add(file.name, FileText::Shared(text.into())))
    }

    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let (name, span) = file_name(cursor)?;
        let contents = self.read_file(&name, &span)?.contents;
        self.spend(contents.len() as u64, &span)?;
        let mut wanted = &contents[..];
        if cursor.eat(b',') && cursor.skip_space() != b',' {
            wanted =
                &wanted[self.constant_in(cursor, "the count of bytes to skip", 0, wanted.len() as i64)? as usize..];
        }
        if cursor.eat(b',') {
            let count = self.constant_in(cursor, "the count of bytes to take", 0, i64::MAX)?;
            wanted = &wanted[..count.min(wanted.len() as i64) as usize];
        }
        DATA_SIZE.check(self.sections.data_size() + wanted.len() as u64, &span)?;
        crate::dwarf::data(self);
        self.emit_bytes(wanted);
        Ok(())
    }

    fn read_file(&mut self, name: &str, span: &Span) -> Result<File> {
        let location = self.locate(span.clone());
        let file = self.resolver.resolve(name, &self.sources.file_of(location).name);
        let file = file.map_err(|cause| Error::new(span.clone(), format!("cannot read `{name}`: {cause}")))?;
        if !self.includes.files_read.contains(&file.name) {
            self.includes.files_read.push(file.name.clone());
        }
        Ok(file)
    }
}

fn file_name(cursor: &mut Cursor<'_>) -> Result<(String, Span)> {
    let start = cursor.start();
    Ok((String::from_utf8_lossy(&cursor.string()?).into_owned(), cursor.since(start)))
}
