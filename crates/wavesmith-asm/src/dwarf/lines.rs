//! `.file` and `.loc`.

use wavesmith_isa::{Cursor, Error, Number, Span};
use wavesmith_object::SectionId;

use super::appender::{Address, LateLabel};
use super::files::{File, FileTable};
use super::line_table::{LineWriter, Row};
use crate::assembler::Assembler;
use crate::report::{nearest, suggest};
use crate::section::Position;
use crate::syntax::{Syntax, show};
use crate::{Location, Result};

const OPTIONS: [&str; 6] = ["basic_block", "prologue_end", "epilogue_begin", "is_stmt", "isa", "discriminator"];

#[derive(Default)]
pub struct Lines {
    pub files: FileTable,
    /// The `.file` with the highest number.
    highest_file: Option<Location>,
    /// A `.loc` that waits for the bytes that it describes, which must be in its section.
    pub pending: Option<(SectionId, Row)>,
    /// Whether the last `.loc` was off `is_stmt`, which the next one inherits.
    outside_statement: bool,
    entries: Vec<(Position, Entry)>,
}

#[derive(Clone, Copy)]
enum Entry {
    Row(Row),
    /// Ends the sequence, and names the start of the next.
    Label(LateLabel),
}

pub fn add_row(assembler: &mut Assembler<'_>, row: Row) {
    let position = assembler.position();
    assembler.dwarf.lines.entries.push((position, Entry::Row(row)));
}

/// `.file "name"`, or `.file number ["directory"] "name" [md5 number] [source "text"]`.
pub fn file(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    if cursor.skip_space() == b'"' {
        // On other targets this adds a symbol. LLVM adds none for AMD GPUs.
        return cursor.string().map(drop);
    }
    let (number, number_span) = number(cursor, "a file number or a quoted name")?;
    let (directory, file) = file_operands(cursor)?;
    let location = assembler.locate(span.clone());
    let super::State { version, lines, source, .. } = &mut assembler.dwarf;
    // Source that has its own debug information is not described as well.
    if source.take().is_some() {
        lines.files.clear();
    }
    if number == 0 {
        *version = 5;
        lines.files.set_root(&directory, file);
    } else if lines.files.has(number) {
        return Err(Error::new(number_span, format!("file number {number} is already taken")));
    } else if *version < 5 || !lines.files.is_root(&file) {
        if number >= lines.files.next_number() {
            lines.highest_file = Some(location);
        }
        lines.files.insert(number, &directory, file);
    }
    Ok(())
}

fn file_operands(cursor: &mut Cursor<'_>) -> Result<(Vec<u8>, File)> {
    let first = text(cursor)?;
    let (directory, name) = if cursor.skip_space() == b'"' { (first, text(cursor)?) } else { (Vec::new(), first) };
    let mut file = File { name, ..File::default() };
    while !cursor.at_statement_end() {
        if cursor.eat_name("md5") {
            file.md5 = Some(checksum(cursor)?);
        } else if cursor.eat_name("source") {
            file.source = Some(text(cursor)?);
        } else {
            return Err(cursor.expected("`md5`, `source` or the end of the line"));
        }
    }
    Ok((directory, file))
}

/// A string that can be stored with a closing NUL.
fn text(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    let start = cursor.start();
    let text = cursor.string()?;
    if text.contains(&0) {
        return Err(Error::new(cursor.since(start), "a string in debug information cannot hold NUL"));
    }
    Ok(text.into_owned())
}

fn checksum(cursor: &mut Cursor<'_>) -> Result<[u8; 16]> {
    cursor.skip_space();
    let mut before = *cursor;
    let digits = String::from_utf8_lossy(cursor.word());
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u128::from_str_radix(hexadecimal, 16),
        None => digits.parse(),
    };
    value.map(u128::to_be_bytes).map_err(|_| before.expected("a checksum of up to 32 hexadecimal digits after `0x`"))
}

/// A plain number. These operands have no commas between them, so they cannot be expressions.
fn number(cursor: &mut Cursor<'_>, what: &str) -> Result<(u32, Span)> {
    if !cursor.skip_space().is_ascii_digit() {
        return Err(cursor.expected(what));
    }
    let start = cursor.position();
    let value = if let Number::Integer(value) = cursor.number()? { u32::try_from(value).ok() } else { None };
    let span = start..cursor.position();
    match value {
        Some(value) => Ok((value, span)),
        None => Err(Error::new(span, format!("expected {what}, from 0 to {}", u32::MAX))),
    }
}

/// `.loc file [line [column]] [options]`.
pub fn location(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result {
    let (file, span) = number(cursor, "a file number")?;
    let super::State { version, lines, .. } = &assembler.dwarf;
    if if file == 0 { *version < 5 } else { !lines.files.has(file) } {
        let error = Error::new(span, format!("file number {file} has not been given a name"));
        return Err(error.help(format!("put `.file {file} \"NAME\"` before this line")));
    }
    let mut row = Row { file, line: 0, is_statement: !lines.outside_statement, ..Row::INITIAL };
    for (field, what) in [(&mut row.line, "a line number"), (&mut row.column, "a column")] {
        if cursor.skip_space().is_ascii_digit() {
            *field = number(cursor, what)?.0;
        }
    }
    while !cursor.at_statement_end() {
        option(assembler, cursor, &mut row)?;
    }
    // A `.loc` that described no bytes still gets its row.
    super::data(assembler);
    assembler.dwarf.lines.outside_statement = !row.is_statement;
    assembler.dwarf.lines.pending = Some((assembler.sections.current_id(), row));
    Ok(())
}

fn option(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, row: &mut Row) -> Result {
    let start = cursor.position();
    match cursor.name() {
        b"basic_block" => row.basic_block = true,
        b"prologue_end" => row.prologue_end = true,
        b"epilogue_begin" => row.epilogue_begin = true,
        b"is_stmt" => row.is_statement = assembler.constant_in(cursor, "`is_stmt`", 0, 1)? == 1,
        b"isa" => row.isa = assembler.constant_in(cursor, "`isa`", 0, u32::MAX.into())? as u32,
        b"discriminator" => {
            row.discriminator = assembler.constant_in(cursor, "a discriminator", 0, u32::MAX.into())? as u32
        }
        b"" => return Err(cursor.expected("an option such as `is_stmt 0`, or the end of the line")),
        name => {
            let error = Error::new(cursor.since(start), format!("`.loc` has no option `{}`", show(name)));
            return Err(suggest(error, nearest(name, OPTIONS.map(str::as_bytes))));
        }
    }
    Ok(())
}

/// `.loc_label name`.
pub fn sequence_label(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result {
    let entry = (assembler.position(), Entry::Label(super::late_label(assembler, cursor)?));
    assembler.dwarf.lines.entries.push(entry);
    Ok(())
}

impl Lines {
    /// Writes the line table, if there is one, and tells where it starts.
    pub fn write(mut self, assembler: &mut Assembler<'_>, version: u8) -> Option<Address> {
        if self.files.is_empty() && self.entries.is_empty() {
            return None;
        }
        if let (Some(gap), Some(location)) = (self.files.first_gap(), self.highest_file) {
            assembler.report_at(location, Error::new(0..0, format!("file numbers skip {gap}, which no `.file` names")));
        }
        // Each section's rows go together, in the order of the sections' first rows.
        let mut first_rows = vec![usize::MAX; assembler.sections.ids().len()];
        for (index, (position, _)) in self.entries.iter().enumerate().rev() {
            first_rows[position.section as usize] = index;
        }
        self.entries.sort_by_key(|(position, _)| first_rows[position.section as usize]);
        let mut writer = LineWriter::new(assembler, &self.files, version);
        for entries in self.entries.chunk_by(|(a, _), (b, _)| a.section == b.section) {
            for &(position, entry) in entries {
                let address = Address::of(assembler, position);
                match entry {
                    Entry::Row(row) => writer.row(address, row),
                    Entry::Label(label) => {
                        writer.end_sequence(address.offset);
                        writer.define(label);
                    }
                }
            }
            writer.end_sequence(assembler.sections[entries[0].0.section].size());
        }
        let start = writer.start;
        writer.finish(assembler);
        Some(start)
    }
}
