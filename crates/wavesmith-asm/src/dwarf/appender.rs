//! Appending to a debug section, after layout.

use wavesmith_isa::{Error, Value};
use wavesmith_object::SectionId;

use crate::Location;
use crate::assembler::Assembler;
use crate::emit::append_leb128;
use crate::expression::Binary;
use crate::fixups::{Field, FieldKind};
use crate::section::Position;
use crate::symbols::{Definition, SymbolId};
use crate::syntax::show;

pub const ADDRESS_SIZE: u8 = 8;
/// Addresses advance in units of the shortest instruction.
pub const INSTRUCTION_UNIT: u8 = 4;

/// A place in a section, after layout.
#[derive(Clone, Copy)]
pub struct Address {
    pub section: SectionId,
    pub offset: u64,
}

impl Address {
    pub fn of(assembler: &Assembler<'_>, position: Position) -> Address {
        Address { section: position.section, offset: assembler.sections.offset(position) }
    }

    fn value(self, assembler: &mut Assembler<'_>) -> Value {
        let start = assembler.expressions.symbol(assembler.sections[self.section].symbol);
        assembler.expressions.binary(Binary::Add, start, Value::Constant(self.offset as i64))
    }
}

/// What a field refers to.
#[derive(Clone, Copy)]
pub enum Referent {
    Address(Address),
    /// A value that the source wrote, and where.
    Written(Value, Location),
}

#[derive(Clone, Copy)]
pub struct LateLabel {
    pub symbol: SymbolId,
    pub location: Location,
}

struct Reference {
    at: u64,
    size: u8,
    is_relative: bool,
    referent: Referent,
}

/// Bytes for the end of a section. They are kept apart, so that several sections can be written at once.
pub struct Appender {
    start: Address,
    pub bytes: Vec<u8>,
    references: Vec<Reference>,
    labels: Vec<(LateLabel, u64)>,
}

/// A length field that is still to be filled.
#[must_use]
pub struct Length(usize);

impl Appender {
    pub fn open(assembler: &mut Assembler<'_>, name: &str) -> Appender {
        let section = assembler.standard_section(name);
        let start = Address { section, offset: assembler.sections[section].size() };
        Appender { start, bytes: Vec::new(), references: Vec::new(), labels: Vec::new() }
    }

    pub fn close(self, assembler: &mut Assembler<'_>) {
        let position = assembler.in_section(self.start.section, |assembler| {
            let position = assembler.position();
            assembler.emit_bytes(&self.bytes);
            position
        });
        for (LateLabel { symbol, location }, at) in self.labels {
            if assembler.symbols[symbol].is_defined() {
                let message = format!("`{}` is already defined", show(assembler.symbols.name(symbol)));
                assembler.report_at(location, Error::new(0..0, message));
            }
            assembler.symbols[symbol].definition = Definition::Label(position.advanced(at));
        }
        let nowhere = assembler.locate(0..0);
        for Reference { at, size, is_relative, referent } in self.references {
            let (mut value, location) = match referent {
                Referent::Address(address) => (address.value(assembler), nowhere),
                Referent::Written(value, location) => (value, location),
            };
            if is_relative {
                let here = Address { offset: self.start.offset + at, ..self.start }.value(assembler);
                value = assembler.expressions.binary(Binary::Subtract, value, here);
            }
            assembler.fields.push(Field {
                position: position.advanced(at),
                value,
                kind: FieldKind::Data(size),
                location,
            });
        }
    }

    pub fn here(&self) -> Address {
        Address { offset: self.start.offset + self.bytes.len() as u64, ..self.start }
    }

    pub fn define(&mut self, label: LateLabel) {
        self.labels.push((label, self.bytes.len() as u64));
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn unsigned(&mut self, value: impl Into<u64>) {
        append_leb128(&mut self.bytes, value.into() as i64, false, 1);
    }

    pub fn signed(&mut self, value: i64) {
        append_leb128(&mut self.bytes, value, true, 1);
    }

    pub fn string(&mut self, text: &[u8]) {
        self.put(text);
        self.put(&[0]);
    }

    /// Pads with zeros.
    pub fn align(&mut self, alignment: u8) {
        let end = self.here().offset.next_multiple_of(alignment.into());
        self.bytes.resize((end - self.start.offset) as usize, 0);
    }

    pub fn address(&mut self, target: Address) {
        self.reference(Referent::Address(target), ADDRESS_SIZE, false);
    }

    /// An offset into a debug section.
    pub fn offset(&mut self, target: Address) {
        self.reference(Referent::Address(target), 4, false);
    }

    pub fn reference(&mut self, referent: Referent, size: u8, is_relative: bool) {
        self.references.push(Reference { at: self.bytes.len() as u64, size, is_relative, referent });
        self.put(&[0; 8][..size.into()]);
    }

    /// Starts a record with a 32-bit length.
    pub fn begin(&mut self) -> Length {
        self.put(&[0; 4]);
        Length(self.bytes.len())
    }

    pub fn end(&mut self, Length(start): Length) {
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}
