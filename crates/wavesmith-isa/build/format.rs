//! Formats: the named bit fields of an encoding.

use std::collections::BTreeMap;

use crate::scope::View;
use crate::source::{Fault, Row, Tables, number};

/// Bits outside any instruction that always read as 0 and as 1.
pub const ZERO_BIT: u32 = 160;
pub const ONE_BIT: u32 = 161;

#[derive(Clone, Default)]
pub struct Field {
    /// Bit positions, least significant first.
    pub bits: Vec<u32>,
    /// The low bits of the value that are not stored.
    pub shift: u32,
    /// What a form that does not use the field puts there.
    idle: u32,
    /// Whether decoding accepts any other value too.
    lenient: bool,
}

impl Field {
    /// Parses `hi:lo,hi:lo/scale~idle?`, with the positions moved up by `offset`.
    pub fn parse(text: &str, offset: u32) -> Result<Field, Fault> {
        let (text, lenient) = text.strip_suffix('?').map_or((text, false), |text| (text, true));
        let (text, idle) = text.split_once('~').unwrap_or((text, "0"));
        let (text, scale) = text.split_once('/').unwrap_or((text, "1"));
        let mut bits = Vec::new();
        for piece in text.rsplit(',') {
            match (piece, piece.split_once(':').unwrap_or((piece, piece))) {
                ("always_0", _) => bits.push(ZERO_BIT),
                ("always_1", _) => bits.push(ONE_BIT),
                (_, (high, low)) => bits.extend(number(low)? + offset..=number(high)? + offset),
            }
        }
        Ok(Field { bits, shift: number(scale)?.trailing_zeros(), idle: number(idle)?, lenient })
    }

    /// The bits that hold `value`. Patterns cover the first four words; a fifth only ever holds addresses.
    pub fn place(&self, value: u32) -> u128 {
        let set = self.bits.iter().zip(0..).filter(|&(&bit, index)| bit < 128 && value >> index.min(31) & 1 != 0);
        set.fold(0, |bits, (bit, _)| bits | 1 << bit)
    }

    pub fn mask(&self) -> u128 {
        self.place(u32::MAX)
    }

    pub fn holds(&self, value: u32) -> bool {
        u64::from(value) >> self.bits.len().min(32) == 0
    }

    /// The field as a `Field` of the library.
    pub fn source(&self) -> Result<String, Fault> {
        let runs = self.bits.chunk_by(|&low, &high| high == low + 1);
        let mut pieces: Vec<_> = runs.map(|run| format!("Bits({}, {})", run[0], run.len())).collect();
        if pieces.len() > 3 {
            return Err("a field has more than three pieces".into());
        }
        pieces.resize(3, "Bits::NONE".to_owned());
        Ok(format!("Field([{}])", pieces.join(", ")))
    }
}

/// Some bits and their values.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub mask: u128,
    pub value: u128,
}

impl Pattern {
    pub fn fix(&mut self, field: &Field, value: u32) -> Result<(), Fault> {
        if !field.holds(value) {
            return Err(format!("{value:#x} does not fit in {} bits", field.bits.len()));
        }
        self.mask |= field.mask();
        self.value = self.value & !field.mask() | field.place(value);
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Format {
    pub name: String,
    pub words: u32,
    pub fields: BTreeMap<String, Field>,
    /// What tells this format from the others.
    pub fixed: Pattern,
    pub traits: Vec<String>,
    /// Whether a code in `src0` announces its last word.
    pub is_announced: bool,
    ignored: u128,
}

impl Format {
    /// The formats that `+` joins in `name`, one after the other.
    pub fn new(name: &str, tables: &Tables, view: View<'_>) -> Result<Format, Fault> {
        let mut format = Format { name: name.trim_end_matches("FI").replace('+', "_"), ..Format::default() };
        for part in name.split('+') {
            let mut rows = tables.section("formats").filter(|row| row.name() == part);
            let row = rows.find(|row| row.word(1).and_then(|scope| view.is(scope)) != Ok(false));
            let row = row.ok_or_else(|| format!("there is no format {part} here"))?;
            row.blame(|| format.append(row, view))?;
        }
        Ok(format)
    }

    fn append(&mut self, row: &Row, view: View<'_>) -> Result<(), Fault> {
        view.is(row.word(1)?)?;
        let offset = 32 * self.words;
        let words = view.select(row.words_from(2))?;
        let mut words = words.into_iter();
        for word in words.by_ref().take_while(|word| word != ";") {
            let (name, value) = word.split_once('=').ok_or_else(|| format!("`{word}` lacks a `=`"))?;
            match name {
                "words" => self.words += number(value)?,
                "ignored" => self.ignored |= Field::parse(value, offset)?.mask(),
                "marks" => self.mark(number(value)?)?,
                _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                    self.fixed.fix(&Field::parse(name, offset)?, number(value)?)?;
                }
                _ => self.add_field(name, Field::parse(value, offset)?),
            }
        }
        self.traits.extend(words);
        let covered = self.fields.values().fold(self.fixed.mask | self.ignored, |bits, field| bits | field.mask());
        match covered.trailing_ones() {
            bit if bit < (32 * self.words).min(128) => Err(format!("bit {bit} is not accounted for")),
            _ => Ok(()),
        }
    }

    /// Of two fields with one name the earlier stays, except that a prefix yields the opcode.
    fn add_field(&mut self, name: &str, field: Field) {
        if self.fields.contains_key(name) && name != "op" {
            self.ignored |= field.mask();
        } else {
            self.fields.insert(name.to_owned(), field);
        }
    }

    /// Gives up `src0`, and a half-register bit inside it, for the code that announces the next word.
    fn mark(&mut self, code: u32) -> Result<(), Fault> {
        let source = self.fields.remove("src0").ok_or("there is no src0 to mark")?;
        self.fields.retain(|_, field| field.mask() & source.mask() == 0);
        self.is_announced = true;
        self.fixed.fix(&source, code)
    }

    pub fn field(&self, name: &str) -> Result<&Field, Fault> {
        self.fields.get(name).ok_or_else(|| format!("format {} has no field `{name}`", self.name))
    }

    /// The opcode; for a dual instruction, the two side by side.
    pub fn opcode(&self) -> Field {
        let fields = ["op", "y_op", "x_op"].iter().filter_map(|name| self.fields.get(*name));
        Field { bits: fields.flat_map(|field| field.bits.clone()).collect(), ..Field::default() }
    }

    /// Bits that choose between the forms of an instruction, also where a form leaves them at 0.
    pub fn selectors(&self) -> u128 {
        let fields = ["imm", "lds", "addr64", "sve", "compr"].iter().filter_map(|name| self.fields.get(*name));
        fields.fold(0, |mask, field| mask | field.mask())
    }

    /// The idle values of the bits outside `used`, and which of them decoding insists on.
    pub fn idle(&self, used: u128) -> Pattern {
        let mut idle = Pattern::default();
        for field in self.fields.values() {
            idle.value |= field.place(field.idle) & !used;
            idle.mask |= if field.lenient { 0 } else { field.mask() & !used };
        }
        idle
    }
}
