//! Appending to the current section.

use wavesmith_isa::{Error, Span, Value};
use wavesmith_object::abi::SHF_EXECINSTR;

use crate::assembler::Assembler;
use crate::expression::Unresolved;
use crate::fixups::{Field, FieldKind};
use crate::layout::GapKind;
use crate::limits::{ALIGNMENT, DATA_SIZE, RESERVED_SIZE};
use crate::{Location, Result};

/// A value of up to eight bytes that is repeated.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub value: u64,
    pub size: usize,
}

impl Pattern {
    pub const ZERO: Pattern = Pattern { value: 0, size: 1 };
    /// `s_nop 0` on every processor.
    pub const NOP: Pattern = Pattern { value: 0xbf80_0000, size: 4 };

    /// Appends `length` bytes: whole copies, after as many zeros as are left over.
    pub fn append_to(self, bytes: &mut Vec<u8>, length: usize) {
        let start = bytes.len() + length % self.size;
        bytes.resize(bytes.len() + length, 0);
        if self.value != 0 {
            let filled = &mut bytes[start..];
            let mut done = self.size.min(filled.len());
            filled[..done].copy_from_slice(&self.value.to_le_bytes()[..done]);
            while done < filled.len() {
                let count = done.min(filled.len() - done);
                filled.copy_within(..count, done);
                done += count;
            }
        }
    }
}

/// Checks that `size` bytes hold a value, read as signed or as unsigned.
#[inline]
pub fn check_fit(value: i64, size: usize, span: impl FnOnce() -> Span) -> Result {
    let bits = 8 * size as u32;
    if bits >= 64 || (-1 << (bits - 1)..1 << bits).contains(&value) { Ok(()) } else { Err(misfit(value, bits, span())) }
}

#[cold]
fn misfit(value: i64, bits: u32, span: Span) -> Error {
    let (least, most) = (-1i64 << (bits - 1), (1i64 << bits) - 1);
    Error::new(span, format!("{value} does not fit in {bits} bits, whose range is {least} to {most}"))
        .strict("data-overflow")
        .help(format!("use a wider directive, or keep the low bits with `& {most:#x}`"))
}

/// Appends a number in LEB128, padded to at least `least` bytes.
pub fn append_leb128(bytes: &mut Vec<u8>, value: i64, signed: bool, least: usize) {
    let mut rest = if signed { i128::from(value) } else { i128::from(value as u64) };
    for index in 0..leb128_size(value, signed).max(least) {
        if index > 0 {
            *bytes.last_mut().expect("an earlier round pushed it") |= 0x80;
        }
        bytes.push(rest as u8 & 0x7f);
        rest >>= 7;
    }
}

pub fn leb128_size(value: i64, signed: bool) -> usize {
    let bits = if signed { ((value ^ value >> 63) as u64).bit_width() + 1 } else { (value as u64 | 1).bit_width() };
    bits.div_ceil(7) as usize
}

/// The bytes that bring an offset up to an alignment; none if that takes more than `most`.
pub fn padding(offset: u64, alignment: u64, most: u64) -> u64 {
    Some(offset.wrapping_neg() & (alignment - 1)).filter(|&padding| padding <= most).unwrap_or(0)
}

impl Assembler<'_> {
    #[inline]
    pub fn emit_bytes(&mut self, bytes: &[u8]) {
        self.sections.current().bytes.extend_from_slice(bytes);
    }

    /// Emits a value of 1, 2, 4 or 8 bytes that was written at `span`.
    #[inline(always)]
    pub fn emit_value(&mut self, value: Value, size: usize, span: impl FnOnce() -> Span) -> Result {
        match value {
            Value::Constant(constant) => {
                check_fit(constant, size, span)?;
                // A copy of a fixed size needs no call.
                let bytes = &mut self.sections.current().bytes;
                bytes.extend_from_slice(&constant.to_le_bytes());
                bytes.truncate(bytes.len() - 8 + size);
            }
            Value::Deferred(_) => {
                let location = self.locate(span());
                self.emit_field(value, size, location);
            }
        }
        Ok(())
    }

    /// Emits `size` bytes that get their value, or a relocation, after layout.
    pub fn emit_field(&mut self, value: Value, size: usize, location: Location) {
        self.fields.push(Field { position: self.position(), value, kind: FieldKind::Data(size as u8), location });
        self.emit_bytes(&[0; 8][..size]);
    }

    pub fn emit_leb128(&mut self, value: Value, signed: bool, span: Span) {
        match self.evaluate(value) {
            Ok(number) => append_leb128(&mut self.sections.current().bytes, number, signed, 1),
            Err(_) => self.emit_gap(GapKind::Leb128 { signed }, value, span),
        }
    }

    /// Emits `count` copies of a pattern.
    pub fn emit_fill(&mut self, count: Value, pattern: Pattern, span: Span) -> Result {
        match self.evaluate(count) {
            Ok(count) => self.emit_pattern(fill_length(count, pattern, &span)?, pattern, &span)?,
            Err(_) => self.emit_gap(GapKind::Fill(pattern), count, span),
        }
        Ok(())
    }

    fn emit_pattern(&mut self, length: u64, pattern: Pattern, span: &Span) -> Result {
        let section = self.sections.current();
        if !section.has_data() && pattern.value == 0 {
            RESERVED_SIZE.check(section.reserved.saturating_add(length), span)?;
            section.reserved += length;
        } else {
            DATA_SIZE.check(self.sections.data_size().saturating_add(length), span)?;
            pattern.append_to(&mut self.sections.current().bytes, length as usize);
        }
        Ok(())
    }

    /// Pads to a power of two, unless that takes more than `most` bytes. By default, code is padded with `s_nop`.
    pub fn align(&mut self, alignment: u64, fill: Option<Pattern>, most: u64, span: Span) -> Result {
        ALIGNMENT.check(alignment, &span)?;
        let section = self.sections.current();
        section.alignment = section.alignment.max(alignment);
        let is_code = section.attributes.flags & SHF_EXECINSTR != 0;
        let pattern = fill.unwrap_or(if is_code { Pattern::NOP } else { Pattern::ZERO });
        match self.sections.known_offset(self.position()) {
            Some(offset) => self.emit_pattern(padding(offset, alignment, most), pattern, &span)?,
            None => self.emit_gap(GapKind::Align { pattern, most }, Value::Constant(alignment as i64), span),
        }
        Ok(())
    }

    /// Fills up to an offset or a label of this section, as `.org` does.
    pub fn advance_to(&mut self, target: Value, fill: u8, span: Span) -> Result {
        let pattern = Pattern { value: fill.into(), size: 1 };
        match (self.section_offset(target), self.sections.known_offset(self.position())) {
            (Ok(target), Some(offset)) => self.emit_pattern(advance_length(offset, target, &span)?, pattern, &span)?,
            _ => self.emit_gap(GapKind::Advance(pattern), target, span),
        }
        Ok(())
    }

    /// The offset in the current section that a number or a label stands for.
    pub fn section_offset(&mut self, value: Value) -> Result<i64, Unresolved> {
        let resolved = self.resolve(value)?;
        let label = resolved.plus.and_then(|label| self.symbols[label].position());
        let label = label.filter(|label| label.section == self.sections.current_id() && resolved.minus.is_none());
        match label.and_then(|label| self.sections.known_offset(label)) {
            Some(offset) => Ok(resolved.addend.wrapping_add(offset as i64)),
            None => resolved.number(),
        }
    }
}

pub fn fill_length(count: i64, pattern: Pattern, span: &Span) -> Result<u64> {
    let count = u64::try_from(count)
        .map_err(|_| Error::new(span.clone(), format!("a count cannot be negative, and this is {count}")))?;
    Ok(count.saturating_mul(pattern.size as u64))
}

pub fn advance_length(offset: u64, target: i64, span: &Span) -> Result<u64> {
    let length = u64::try_from(target).ok().and_then(|target| target.checked_sub(offset));
    length.ok_or_else(|| Error::new(span.clone(), format!("cannot move back from offset {offset} to {target}")))
}
