//! Modifiers and immediate operands. Each syntax keeps its parsing and its printing together.

mod buffer_format;
mod cache;
mod counters;
mod lanes;
mod scalar;

pub use lanes::shares_row;
pub use scalar::predefined_constant;

use crate::bits::{Draft, Field};
use crate::parse::Parser;
use crate::print::Plain;
use crate::statement::{Fault, Modifier, Spelt, Statement};
use crate::tables::{
    Counters, DIMENSION_NAMES, DPP_CTRL, FORMAT, ModifierSlot, NAMED, NOTATIONS, Name, Named, Names, NotationId, OMOD,
    Sign, modifier_named,
};
use crate::{Cursor, Error, Instruction, Isa, Span, Text, explain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `glc`, or `noglc`.
    Flag,
    Decimal,
    Hex,
    /// Decimal up to 64.
    Small,
    /// Decimal up to 10.
    TruthTable,
    /// `[1,0,1]`.
    Bits,
    Choice(Names),
    /// A name or a number.
    Numbered(Names),
    Temporal(Names),
    Dimension,
    OutputScale,
    BoundControl,
    LaneControl,
    LaneSelects,
    Swizzle,
    BufferFormat,
    Branch,
    Counters(Counters),
    HardwareRegister,
    Message,
    IndexMode,
    Version,
    Attribute,
}

const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";
const CHANNELS: &[u8; 4] = b"xyzw";

impl Names {
    pub fn all(self) -> &'static [Named] {
        self.0.of(&NAMED)
    }

    pub fn on(self, isa: &Isa) -> impl Iterator<Item = &'static Named> {
        self.all().iter().filter(|named| isa.has(named.scope))
    }

    pub fn value_of(self, isa: &Isa, name: &[u8]) -> Option<u32> {
        self.on(isa).find(|named| named.name.is(name)).map(|named| named.value)
    }

    /// Whether any processor has the name.
    fn has(self, name: &[u8]) -> bool {
        self.all().iter().any(|named| named.name.is(name))
    }

    pub fn name_of(self, isa: &Isa, value: u32) -> Option<Name> {
        self.on(isa).find(|named| named.value == value).map(|named| named.name)
    }

    /// Prints the value's name, or else its number.
    fn print(self, isa: &Isa, value: u32, text: &mut Text) {
        match self.name_of(isa, value) {
            Some(name) => text.push_block(name.block(), name.len()),
            None => text.push_decimal(value.into()),
        }
    }
}

/// A modifier as messages call it.
pub fn describe(notation: NotationId) -> String {
    match notation.syntax {
        Syntax::LaneControl => "a DPP control such as `row_shl:1`".to_owned(),
        Syntax::OutputScale => "an output scale (`mul:` or `div:`)".to_owned(),
        _ => format!("`{}`", notation.name.text()),
    }
}

/// Every word that starts a modifier.
pub fn modifier_words() -> impl Iterator<Item = &'static str> {
    let tabled =
        NOTATIONS.iter().map(|notation| notation.name.text()).filter(|name| introduced_by(name.as_bytes()).is_some());
    tabled.chain(lanes::CONTROLS.iter().map(|control| control.name)).chain(["mul", "div"])
}

/// The modifier that starts with this word.
#[inline]
fn introduced_by(word: &[u8]) -> Option<NotationId> {
    match modifier_named(word) {
        Some(notation) => Some(notation).filter(|&notation| notation != OMOD && notation != DPP_CTRL),
        None => match word {
            b"mul" | b"div" => Some(OMOD),
            b"dfmt" | b"nfmt" => Some(FORMAT),
            [b'n', b'o', flag @ ..] => modifier_named(flag).filter(|notation| notation.syntax == Syntax::Flag),
            _ => lanes::CONTROLS.iter().any(|control| control.name.as_bytes() == word).then_some(DPP_CTRL),
        },
    }
}

impl Parser<'_, '_> {
    /// Takes the modifier that starts with `word`, which is at the cursor, if that is one. Until the operands are
    /// complete, a bare name is a symbol.
    #[inline]
    pub fn modifier(&mut self, word: &[u8], statement: &mut Statement, after_operands: bool) -> Result<bool, Error> {
        let (start, mut ahead) = (self.cursor.position(), self.cursor);
        ahead.advance(word.len());
        let end = ahead.position();
        let has_value = ahead.eat(b':') && ahead.peek() != b':';
        let notation = if has_value || after_operands { introduced_by(word) } else { None };
        let is_bare = |notation: NotationId| notation.syntax == Syntax::Flag || word.ends_with(b"mirror");
        let notation = match notation {
            None if has_value => return Err(explain::unknown_modifier(word, start..end)),
            Some(notation) if has_value == is_bare(notation) && has_value => {
                return Err(Error::new(start..end, format!("{} takes no value", describe(notation))));
            }
            Some(notation) if has_value || is_bare(notation) => notation,
            _ => return Ok(false),
        };
        self.cursor.seek(if has_value { ahead.position() } else { end });
        let (value, spelling) = self.modifier_value(notation, word)?;
        statement.add_modifier(Modifier { notation, value, spelling, span: self.span_from(start) })?;
        Ok(true)
    }

    #[inline(always)]
    fn modifier_value(&mut self, notation: NotationId, word: &[u8]) -> Result<(i64, Spelt), Error> {
        match notation.syntax {
            Syntax::Flag => Ok(((word.len() == notation.name.len()).into(), Spelt::Plainly)),
            Syntax::Decimal | Syntax::Hex if self.cursor.peek().is_ascii_digit() => {
                Ok((self.constant()?, Spelt::Plainly))
            }
            _ => self.structured_value(notation, word),
        }
    }

    #[inline(never)]
    fn structured_value(&mut self, notation: NotationId, word: &[u8]) -> Result<(i64, Spelt), Error> {
        let value = match notation.syntax {
            Syntax::Bits => self.packed_list("each element", 1..=4, 1)?,
            Syntax::Choice(names) => self.named(names, "")?,
            Syntax::Numbered(names) => self.named_or_numbered(notation, names)?,
            Syntax::Temporal(_) => return self.cache_hint(),
            Syntax::Dimension => self.named(DIMENSION_NAMES, DIMENSION_PREFIX)?,
            Syntax::OutputScale => self.output_scale(word)?,
            Syntax::BoundControl => self.bound_control()?,
            Syntax::LaneControl => self.lane_control(word)?,
            Syntax::LaneSelects => self.packed_list("a lane", 8..=8, 3)?,
            Syntax::BufferFormat => return self.buffer_format(word),
            _ if self.eat_call(b"swizzle") => return Ok((self.swizzle()?, Spelt::Swizzle)),
            _ => self.constant()?,
        };
        Ok((value, Spelt::Plainly))
    }

    /// Takes an immediate operand that has a syntax of its own.
    #[inline(never)]
    pub fn own_syntax(&mut self, notation: Option<NotationId>) -> Result<Option<i64>, Error> {
        let Some(notation) = notation else { return Ok(None) };
        match notation.syntax {
            Syntax::Counters(counters) => self.counters(counters),
            Syntax::HardwareRegister => self.hardware_register(),
            Syntax::Message => self.message(),
            Syntax::IndexMode => self.index_mode(),
            Syntax::Choice(names) => self.named(names, "").map(Some),
            Syntax::Attribute => self.attribute().map(Some),
            _ => Ok(None),
        }
    }

    fn named_or_numbered(&mut self, notation: NotationId, names: Names) -> Result<i64, Error> {
        let before = self.cursor;
        let (word, span) = self.word();
        match names.value_of(self.isa, word) {
            Some(value) => Ok(value.into()),
            None if names.has(word) => Err(explain::unknown_name(self.isa, names, word, span)),
            None => {
                self.cursor = before;
                self.bounded(notation.name.text(), 0, names.all().len() as i64 - 1)
            }
        }
    }

    /// Whether the next word is in the group, on any processor.
    fn at_name_in(&self, names: Names) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_space();
        names.has(ahead.word())
    }

    /// Takes a name of the group, which may have `prefix` before it.
    fn named(&mut self, names: Names, prefix: &str) -> Result<i64, Error> {
        let (word, span) = self.word();
        self.look_up(names, word.strip_prefix(prefix.as_bytes()).unwrap_or(word), span)
    }

    fn look_up(&self, names: Names, name: &[u8], span: Span) -> Result<i64, Error> {
        names.value_of(self.isa, name).map(i64::from).ok_or_else(|| explain::unknown_name(self.isa, names, name, span))
    }

    /// Takes `[a,b,...]`, and packs the elements from the low bits up.
    fn packed_list(&mut self, what: &str, count: std::ops::RangeInclusive<u32>, width: u32) -> Result<i64, Error> {
        self.expect(b'[')?;
        let mut packed = 0;
        for index in 0..*count.end() {
            packed |= self.bounded(what, 0, (1 << width) - 1)? << (index * width);
            if index + 1 < *count.start() {
                self.expect(b',')?;
            } else if index + 1 == *count.end() || !self.cursor.eat(b',') {
                break;
            }
        }
        self.expect(b']').map(|()| packed)
    }

    fn output_scale(&mut self, word: &[u8]) -> Result<i64, Error> {
        let start = self.cursor.position();
        match (word, self.constant()?) {
            (_, 1) => Ok(0),
            (b"mul", 2) => Ok(1),
            (b"mul", 4) => Ok(2),
            (b"div", 2) => Ok(3),
            _ => Err(Error::new(self.span_from(start), "the output scales are `mul:2`, `mul:4` and `div:2`")),
        }
    }

    fn attribute(&mut self) -> Result<i64, Error> {
        let (word, span) = self.word();
        let parts = word.strip_prefix(b"attr").and_then(|rest| match rest {
            [digits @ .., b'.', channel] => {
                let number = str::from_utf8(digits).ok()?.parse::<u8>().ok()?;
                Some((i64::from(number), CHANNELS.iter().position(|name| name == channel)? as i64))
            }
            _ => None,
        });
        match parts {
            Some((number @ ..=32, channel)) => Ok(number << 2 | channel),
            Some((number, _)) => Err(explain::out_of_range("the attribute", number, 0, 32, span)),
            None => Err(Error::new(span, "expected an attribute and a channel, such as `attr0.x`")),
        }
    }
}

#[inline]
pub fn put_modifier(
    modifier: &Modifier,
    slot: &ModifierSlot,
    statement: &Statement,
    draft: &mut Draft,
) -> Result<(), Fault> {
    match (slot.notation.syntax, modifier.spelling) {
        (Syntax::Temporal(names), _) => cache::check_hint(modifier, names, statement)?,
        (syntax, Spelt::Swizzle) if syntax != Syntax::Swizzle => return Err(Fault::NoSwizzle),
        (Syntax::Bits, _) if modifier.value > slot.field.max().into() => return Err(Fault::Element),
        _ => {}
    }
    put_number(modifier.value, slot.notation.sign, slot.field, draft)
}

#[inline(always)]
pub fn put_number(value: i64, sign: Sign, field: Field, draft: &mut Draft) -> Result<(), Fault> {
    let (min, max) = range(sign, field);
    if !(min..=max).contains(&value) {
        Err(Fault::OutOfRange)
    } else if draft.put(field, value as u32) {
        Ok(())
    } else {
        Err(Fault::Element)
    }
}

/// The smallest and the largest number that a field takes.
#[inline]
pub fn range(sign: Sign, field: Field) -> (i64, i64) {
    let largest = i64::from(field.max());
    match sign {
        Sign::Unsigned => (0, largest),
        Sign::Signed => (!(largest >> 1), largest >> 1),
        Sign::Either => (!(largest >> 1), largest),
    }
}

/// The number that a field's bits stand for.
#[inline]
pub fn number(bits: u32, sign: Sign, field: Field) -> i64 {
    let unused = 64 - field.width().max(1);
    if sign == Sign::Signed { i64::from(bits) << unused >> unused } else { bits.into() }
}

/// Appends a space and the modifier.
#[inline]
pub fn print_modifier(
    isa: &Isa,
    instruction: &Instruction,
    slot: &ModifierSlot,
    value: u32,
    exact: bool,
    text: &mut Text,
) {
    let notation = slot.notation;
    text.push(b' ');
    match notation.syntax {
        Syntax::OutputScale => text.push_str(["mul:1", "mul:2", "mul:4", "div:2"][value as usize % 4]),
        Syntax::LaneControl => lanes::print_control(isa, value, text),
        syntax => {
            text.push_block(notation.name.block(), notation.name.len());
            text.push_block(b":", usize::from(syntax != Syntax::Flag));
            match syntax {
                Syntax::Flag => {}
                Syntax::Temporal(names) => cache::print_hint(isa, instruction, names, value, text),
                _ => print_value(isa, notation, value, slot.field, exact, text),
            }
        }
    }
}

/// Whether the usual text for a value gives all its bits back.
fn is_spelt_in_full(isa: &Isa, notation: NotationId, value: u32, field: Field) -> bool {
    let mut text = Text::new();
    print_value(isa, notation, value, field, false, &mut text);
    let mut parser = Parser { isa, cursor: Cursor::new(text.as_bytes(), 0), expressions: &mut Plain };
    let parsed = match notation.syntax {
        Syntax::Swizzle => parser.modifier_value(notation, b"").map(|(value, _)| Some(value)),
        _ => parser.own_syntax(Some(notation)),
    };
    parsed == Ok(Some(value.into()))
}

/// With `exact`, a value that its names would not give back is printed as a number.
#[inline]
pub fn print_value(isa: &Isa, notation: NotationId, value: u32, field: Field, exact: bool, text: &mut Text) {
    let number = number(value, notation.sign, field);
    match notation.syntax {
        Syntax::Swizzle | Syntax::Counters(_) | Syntax::Message | Syntax::Version
            if exact && !is_spelt_in_full(isa, notation, value, field) =>
        {
            text.push_hex(value.into());
        }
        Syntax::Small if value > 64 => text.push_hex(value.into()),
        Syntax::TruthTable if value > 10 => text.push_hex(value.into()),
        Syntax::Hex => {
            text.push_block(b"-", usize::from(number < 0));
            text.push_hex(number.unsigned_abs());
        }
        Syntax::Bits => print_list(value, field.width(), 1, text),
        Syntax::LaneSelects => print_list(value, 8, 3, text),
        Syntax::Choice(names) | Syntax::Numbered(names) => names.print(isa, value, text),
        Syntax::Dimension => {
            text.push_str(DIMENSION_PREFIX);
            DIMENSION_NAMES.print(isa, value, text);
        }
        Syntax::Swizzle => lanes::print_swizzle(isa, value, text),
        Syntax::BufferFormat => buffer_format::print(isa, value, text),
        Syntax::Counters(counters) => counters.print(isa, value, text),
        Syntax::HardwareRegister => scalar::print_hardware_register(isa, value, text),
        Syntax::Message => scalar::print_message(isa, value, text),
        Syntax::IndexMode => scalar::print_index_mode(isa, value, text),
        Syntax::Version => scalar::print_version(isa, value, text),
        Syntax::Attribute => {
            text.push_str("attr");
            text.push_decimal(number >> 2);
            text.push_block(&[b'.', CHANNELS[value as usize % 4]], 2);
        }
        _ => text.push_decimal(number),
    }
}

fn print_list(packed: u32, count: u32, width: u32, text: &mut Text) {
    for index in 0..count {
        let element = (packed >> (index * width) & ((1 << width) - 1)) as u8;
        text.push_block(&[if index == 0 { b'[' } else { b',' }, b'0' + element], 2);
    }
    text.push(b']');
}

/// Appends numbers, each after `separator`.
fn print_each(separator: &str, numbers: &[u32], text: &mut Text) {
    for &number in numbers {
        text.push_str(separator);
        text.push_decimal(number.into());
    }
}
