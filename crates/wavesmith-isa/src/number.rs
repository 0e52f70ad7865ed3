//! Number literals.

use std::num::NonZero;

use crate::cursor::{continues_name, short_decimal};
use crate::{Cursor, Error};

/// A number as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Values from 2^63 on wrap around.
    Integer(i64),
    Float(f64),
}

/// The value and the length of the number whose `0x` is at `start`.
#[inline(never)]
fn hexadecimal(text: &[u8], start: usize) -> Option<(u64, NonZero<usize>)> {
    let mut cursor = Cursor::new(text, start + 2);
    cursor.hexadecimal_digits().zip(NonZero::new(cursor.position() - start))
}

impl Cursor<'_> {
    /// Takes the unsigned number at the cursor, which must be at a digit, or at a dot before one.
    ///
    /// Integers are decimal, `0x1f`, `1fh`, `0b101` or `017`, with an optional C suffix. The letter of a local
    /// label reference such as `1f` or `0b` is left for the caller.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number, Error> {
        match self.common_integer() {
            Some((value, digits, next)) if !continues_name(next) => {
                self.advance(digits);
                Ok(Number::Integer(value))
            }
            _ => {
                // A copy, so that the caller's cursor can stay in registers.
                let mut ahead = *self;
                let number = ahead.long_number();
                self.seek(ahead.position());
                number
            }
        }
    }

    /// The integer at the cursor if it is hexadecimal, or decimal with up to four digits: its value, its length and
    /// the byte after it.
    #[inline(always)]
    pub fn common_integer(&self) -> Option<(i64, usize, u8)> {
        let window = self.window();
        if window as u16 == u16::from_le_bytes(*b"0x") {
            let (value, length) = hexadecimal(self.text(), self.position())?;
            return Some((value as i64, length.get(), self.peek_at(length.get())));
        }
        let (value, digits) = short_decimal(window);
        // A zero before other digits starts an octal number.
        let is_decimal = digits == 1 || (digits > 1 && window as u8 != b'0');
        is_decimal.then(|| (value.into(), digits, (window >> (8 * digits)) as u8))
    }

    #[inline(never)]
    pub(crate) fn long_number(&mut self) -> Result<Number, Error> {
        let start = self.position();
        let (radix, prefix) = match (self.peek(), self.peek_at(1)) {
            (b'0', b'x' | b'X') => (16, 2),
            (b'0', b'b' | b'B') if matches!(self.peek_at(2), b'0' | b'1') => (2, 2),
            (b'0', b'0'..=b'9') => (8, 1),
            _ => (10, 0),
        };
        self.advance(prefix);
        let value = if radix == 16 { self.hexadecimal_digits() } else { self.digits(radix) };
        match value {
            Some(value) if !continues_name(self.peek()) => Ok(Number::Integer(value as i64)),
            _ => self.suffixed_number(start, radix, value),
        }
    }

    /// The value of the digits at the cursor; `None` if there are none or it overflows.
    fn digits(&mut self, radix: u32) -> Option<u64> {
        let start = self.position();
        let mut value = Some(0u64);
        while let Some(digit) = char::from(self.peek()).to_digit(radix) {
            value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
            self.advance(1);
        }
        value.filter(|_| self.position() > start)
    }

    /// Like [`Cursor::digits`], eight at a time, as neither their count nor which are letters can be predicted.
    #[inline(always)]
    fn hexadecimal_digits(&mut self) -> Option<u64> {
        let mut remaining = self.hexadecimal_length();
        let mut value = (remaining > 0).then_some(0u64);
        while remaining > 0 {
            let (window, count) = (self.window(), remaining.min(8));
            let nibbles = (window & 0x0f0f_0f0f_0f0f_0f0f) + 9 * (window >> 6 & 0x0101_0101_0101_0101);
            let bytes = (nibbles << (64 - 8 * count)).wrapping_mul(1 << 12 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
            let halves = bytes.wrapping_mul(1 << 24 | 1) >> 16 & 0x0000_ffff_0000_ffff;
            let word = halves.wrapping_mul(1 << 48 | 1) >> 32;
            value = value.filter(|value| value >> (64 - 4 * count) == 0).map(|value| value << (4 * count) | word);
            self.advance(count);
            remaining -= count;
        }
        value
    }

    /// Finishes a number whose digits are followed by a letter or a dot.
    #[inline(never)]
    fn suffixed_number(&mut self, start: usize, radix: u32, value: Option<u64>) -> Result<Number, Error> {
        let mut hexadecimal = Cursor::new(self.text(), start);
        if let Some(value) = hexadecimal.hexadecimal_digits()
            && matches!(hexadecimal.word(), b"h" | b"H")
        {
            *self = hexadecimal;
            return Ok(Number::Integer(value as i64));
        }
        let next = self.peek().to_ascii_lowercase();
        if next == b'.' || next == if radix == 16 { b'p' } else { b'e' } {
            self.seek(start);
            let float = if radix == 16 { self.hexadecimal_float() } else { self.decimal_float() };
            return float.map(Number::Float).ok_or_else(|| self.invalid_number(start, "is not a valid float"));
        }
        for suffix in *b"ull" {
            self.advance(usize::from(self.peek().to_ascii_lowercase() == suffix));
        }
        let digits_only = self.text()[start..self.position()].last().is_some_and(u8::is_ascii_hexdigit);
        match value {
            Some(value) if !self.peek().is_ascii_digit() => Ok(Number::Integer(value as i64)),
            None if digits_only && self.position() > start + 2 => {
                Err(self.invalid_number(start, "does not fit in 64 bits"))
            }
            _ if radix == 8 => Err(self.invalid_number(start, "starts with 0, so it is octal and has no 8 or 9")),
            _ => Err(self.invalid_number(start, "is not a valid number")),
        }
    }

    fn decimal_float(&mut self) -> Option<f64> {
        let start = self.position();
        self.digits(10);
        if self.peek() == b'.' {
            self.advance(1);
            self.digits(10);
        }
        if matches!(self.peek(), b'e' | b'E') {
            self.advance(1 + usize::from(matches!(self.peek_at(1), b'+' | b'-')));
            self.digits(10);
        }
        str::from_utf8(&self.text()[start..self.position()]).ok()?.parse().ok()
    }

    fn hexadecimal_float(&mut self) -> Option<f64> {
        self.advance(2);
        let (mut mantissa, mut exponent, mut in_fraction, mut any_digit) = (0u64, 0i64, false, false);
        loop {
            if let Some(digit) = char::from(self.peek()).to_digit(16) {
                // Digits past the 15th matter only to rounding, so they leave a sticky low bit.
                (mantissa, exponent) = match mantissa >> 60 {
                    0 => (mantissa << 4 | u64::from(digit), exponent),
                    _ => (mantissa | u64::from(digit != 0), exponent + 4),
                };
                exponent -= 4 * i64::from(in_fraction);
                any_digit = true;
            } else if self.peek() == b'.' && !in_fraction {
                in_fraction = true;
            } else {
                break;
            }
            self.advance(1);
        }
        if !any_digit || !matches!(self.peek(), b'p' | b'P') {
            return None;
        }
        let sign = if self.peek_at(1) == b'-' { -1 } else { 1 };
        self.advance(1 + usize::from(matches!(self.peek_at(1), b'+' | b'-')));
        let exponent = (exponent + sign * self.digits(10)?.min(1 << 20) as i64).clamp(-2000, 2000) as i32;
        // Two steps, as the whole power of two may lie outside the range of a double.
        Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
    }

    fn invalid_number(&mut self, start: usize, fault: &str) -> Error {
        self.word();
        let span = start..self.position();
        Error::new(span.clone(), format!("`{}` {fault}", String::from_utf8_lossy(&self.text()[span])))
    }
}
