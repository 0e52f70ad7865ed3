//! Directives that emit data and padding.

use base64::prelude::{BASE64_STANDARD, Engine};
use wavesmith_isa::{Cursor, Error, Number, Span, Value};
use wavesmith_object::abi::*;

use crate::assembler::Assembler;
use crate::emit::{Pattern, check_fit};
use crate::expression::Binary;
use crate::fixups::{Field, FieldKind};
use crate::syntax::{Syntax, show};
use crate::{Result, amdgpu, dwarf};

/// How an alignment directive counts.
#[derive(Clone, Copy)]
pub enum AlignmentUnit {
    Bytes,
    PowerOfTwo,
}

impl Assembler<'_> {
    pub(super) fn integers(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result {
        dwarf::data(self);
        amdgpu::record_data(self);
        self.list(cursor, |assembler, cursor| {
            let (start, value) = (cursor.position(), assembler.expression(cursor)?);
            assembler.emit_value(value, size, || cursor.since(start)).map_err(|error| {
                let is_float = matches!(Cursor::new(cursor.text(), start).number(), Ok(Number::Float(_)));
                if is_float {
                    Error::new(cursor.since(start), "expected an integer, found a float").help("use `.float`")
                } else {
                    error
                }
            })
        })
    }

    pub(super) fn wide_integers(&mut self, cursor: &mut Cursor<'_>) -> Result {
        dwarf::data(self);
        self.list(cursor, |assembler, cursor| {
            let mut before = *cursor;
            cursor.skip_space();
            let (radix, digits) = match cursor.word() {
                [b'0', b'x' | b'X', digits @ ..] => (16, digits),
                [b'0', b'b' | b'B', digits @ ..] => (2, digits),
                digits @ [b'0', ..] => (8, digits),
                digits => (10, digits),
            };
            let value = u128::from_str_radix(&String::from_utf8_lossy(digits), radix);
            assembler.emit_bytes(&value.map_err(|_| before.expected("an integer of up to 128 bits"))?.to_le_bytes());
            Ok(())
        })
    }

    pub(super) fn floats(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result {
        dwarf::data(self);
        self.list(cursor, |assembler, cursor| {
            let bits = assembler.float_bits(cursor, size)?;
            assembler.emit_bytes(&bits.to_le_bytes()[..size]);
            Ok(())
        })
    }

    /// Takes a float, and gives its bits in 4 or 8 bytes.
    pub(super) fn float_bits(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result<u64> {
        let start = cursor.start();
        let is_negative = !cursor.eat(b'+') && cursor.eat(b'-');
        let sign = u64::from(is_negative) << (8 * size - 1);
        let digits = cursor.start();
        if !matches!(cursor.peek(), b'0'..=b'9' | b'.') {
            let mut before = *cursor;
            return match (&cursor.name().to_ascii_lowercase()[..], size) {
                (b"nan", _) => Ok(sign | u64::MAX >> (65 - 8 * size)),
                (b"inf" | b"infinity", 4) => Ok(sign | u64::from(f32::INFINITY.to_bits())),
                (b"inf" | b"infinity", _) => Ok(sign | f64::INFINITY.to_bits()),
                _ => Err(before.expected("a float")),
            };
        }
        let number = cursor.number();
        let written = String::from_utf8_lossy(&cursor.text()[digits..cursor.position()]);
        // As in LLVM, an exponent may lack its digits.
        let decimal = written.trim_end_matches(['e', 'E', '+', '-']);
        let double = match (decimal.parse::<f64>(), number) {
            (Ok(double), _) | (_, Ok(Number::Float(double))) => double,
            (_, Ok(Number::Integer(_))) => {
                return Err(Error::new(cursor.since(start), format!("expected a float, found `{written}`"))
                    .help("to give a float's bits, use `.long` or `.quad`"));
            }
            (_, Err(error)) => return Err(error),
        };
        // Rounding the text itself, where it is decimal, avoids rounding twice.
        let single = decimal.parse().unwrap_or(double as f32);
        let (bits, stored) =
            if size == 4 { (single.to_bits().into(), single.into()) } else { (double.to_bits(), double) };
        let is_zero =
            double == 0.0 && !written.split(['e', 'E', 'p', 'P']).next().unwrap_or_default().contains(is_significant);
        if stored.is_infinite() || stored == 0.0 && !is_zero {
            let (fault, becomes) = if stored == 0.0 { ("small", "0") } else { ("large", "inf") };
            return Err(Error::new(
                cursor.since(start),
                format!("`{written}` is too {fault} for a {}-bit float", 8 * size),
            )
            .strict("float-range")
            .help(format!("write `{becomes}` if that is meant")));
        }
        Ok(sign | bits)
    }

    /// Takes a constant that fits in `size` bytes.
    pub(super) fn integer_bits(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result<u64> {
        let start = cursor.start();
        let value = self.constant(cursor)?;
        check_fit(value, size, || cursor.since(start))?;
        Ok(value as u64)
    }

    pub(super) fn strings(&mut self, cursor: &mut Cursor<'_>, terminator: &[u8]) -> Result {
        dwarf::data(self);
        self.list(cursor, |assembler, cursor| {
            assembler.emit_bytes(&cursor.string()?);
            while terminator.is_empty() && cursor.skip_space() == b'"' {
                assembler.emit_bytes(&cursor.string()?);
            }
            assembler.emit_bytes(terminator);
            Ok(())
        })
    }

    pub(super) fn base64_strings(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.list(cursor, |assembler, cursor| {
            let start = cursor.start();
            let bytes = BASE64_STANDARD.decode(cursor.quoted()?);
            assembler.emit_bytes(&bytes.map_err(|_| Error::new(cursor.since(start), "this is not valid Base64"))?);
            Ok(())
        })
    }

    pub(super) fn leb128s(&mut self, cursor: &mut Cursor<'_>, signed: bool) -> Result {
        dwarf::data(self);
        self.list(cursor, |assembler, cursor| {
            let (value, span) = assembler.spanned_expression(cursor)?;
            assembler.emit_leb128(value, signed, span);
            Ok(())
        })
    }

    fn fill_byte(&mut self, cursor: &mut Cursor<'_>) -> Result<u8> {
        Ok(if cursor.eat(b',') { self.integer_bits(cursor, 1)? as u8 } else { 0 })
    }

    pub(super) fn space(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let (count, span) = self.spanned_expression(cursor)?;
        let value = self.fill_byte(cursor)?.into();
        self.emit_fill(count, Pattern { value, size: 1 }, span)
    }

    /// Takes a count of copies. A negative one means none.
    fn copies(&mut self, cursor: &mut Cursor<'_>) -> Result<(Value, Span)> {
        match self.spanned_expression(cursor)? {
            (Value::Constant(count @ ..0), span) => {
                self.warn(span.clone(), format!("the count is {count}, so nothing is emitted"));
                Ok((Value::Constant(0), span))
            }
            count => Ok(count),
        }
    }

    pub(super) fn zeros(&mut self, cursor: &mut Cursor<'_>, size: i64) -> Result {
        let (count, span) = self.copies(cursor)?;
        let length = self.expressions.binary(Binary::Multiply, count, Value::Constant(size));
        self.emit_fill(length, Pattern::ZERO, span)
    }

    pub(super) fn block(
        &mut self,
        cursor: &mut Cursor<'_>,
        size: usize,
        bits: fn(&mut Self, &mut Cursor<'_>, usize) -> Result<u64>,
    ) -> Result {
        dwarf::data(self);
        let (count, span) = self.copies(cursor)?;
        cursor.expect(b',')?;
        let value = bits(self, cursor, size)?;
        self.emit_fill(count, Pattern { value, size }, span)
    }

    pub(super) fn fill(&mut self, cursor: &mut Cursor<'_>) -> Result {
        dwarf::data(self);
        let (count, span) = self.copies(cursor)?;
        let size = if cursor.eat(b',') { self.fill_size(cursor)? } else { 1 };
        let value = if cursor.eat(b',') { self.fill_value(cursor, size)? } else { 0 };
        if size == 0 { Ok(()) } else { self.emit_fill(count, Pattern { value, size }, span) }
    }

    fn fill_size(&mut self, cursor: &mut Cursor<'_>) -> Result<usize> {
        let start = cursor.start();
        match self.constant(cursor)? {
            size @ 0..=8 => Ok(size as usize),
            size => Err(Error::new(cursor.since(start), format!("the size must be from 0 to 8, and this is {size}"))
                .strict("data-overflow")
                .help("raise the count instead")),
        }
    }

    /// Other assemblers keep only 32 bits of the value, whatever the size.
    fn fill_value(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result<u64> {
        let start = cursor.start();
        let value = self.integer_bits(cursor, if size == 0 { 8 } else { size })?;
        if size > 4 && u32::try_from(value).is_err() {
            return Err(Error::new(cursor.since(start), "`.fill` keeps only the low 32 bits of its value")
                .strict("data-overflow")
                .help("use `.quad` inside `.rept`"));
        }
        Ok(value)
    }

    pub(super) fn origin(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let (target, span) = self.spanned_expression(cursor)?;
        let fill = self.fill_byte(cursor)?;
        self.advance_to(target, fill, span)
    }

    pub(super) fn alignment(&mut self, cursor: &mut Cursor<'_>, unit: AlignmentUnit, size: usize) -> Result {
        let start = cursor.start();
        let alignment = match unit {
            AlignmentUnit::PowerOfTwo if cursor.at_statement_end() => 1,
            AlignmentUnit::PowerOfTwo => 1 << self.constant_in(cursor, "the power of two", 0, 63)?,
            AlignmentUnit::Bytes => self.constant_in(cursor, "the alignment", 0, i64::MAX)?.max(1) as u64,
        };
        let span = cursor.since(start);
        if !alignment.is_power_of_two() {
            return Err(Error::new(span, format!("an alignment must be a power of two, and this is {alignment}"))
                .help("this directive counts bytes; `.p2align` takes the exponent"));
        }
        let has_fill = cursor.eat(b',') && cursor.skip_space() != b',';
        let fill = if has_fill { Some(Pattern { value: self.integer_bits(cursor, size)?, size }) } else { None };
        let most = if cursor.eat(b',') { self.constant_in(cursor, "the most padding", 1, i64::MAX)? } else { i64::MAX };
        self.align(alignment, fill, most as u64, span)
    }

    /// `.reloc offset, type[, value]`
    pub(super) fn explicit_field(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = cursor.start();
        let offset = self.expression(cursor)?;
        cursor.expect(b',')?;
        let name_start = cursor.start();
        let kind = match &*cursor.symbol_name()? {
            b"BFD_RELOC_NONE" => R_AMDGPU_NONE,
            b"BFD_RELOC_32" => R_AMDGPU_ABS32,
            b"BFD_RELOC_64" => R_AMDGPU_ABS64,
            name => relocation_named(name).ok_or_else(|| {
                Error::new(cursor.since(name_start), format!("unknown relocation type `{}`", show(name)))
                    .help("the types have names such as `R_AMDGPU_ABS64`")
            })?,
        };
        let value = if cursor.eat(b',') { self.expression(cursor)? } else { Value::Constant(0) };
        let (position, location) = (self.position(), self.locate(cursor.since(start)));
        self.fields.push(Field { position, value, kind: FieldKind::Explicit(kind, offset), location });
        Ok(())
    }
}

fn is_significant(digit: char) -> bool {
    digit.is_ascii_hexdigit() && digit != '0'
}
