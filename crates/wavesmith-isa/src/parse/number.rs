//! Numbers and expressions in operands.

use super::{Extent, Parser, Value};
use crate::constant::ConstantFault;
use crate::cursor::{continues_name, ends_operand};
use crate::{Error, Number, OperandValue, Span, explain};

impl Parser<'_, '_> {
    /// Takes a number that stands alone, or else an expression.
    #[inline(always)]
    pub(super) fn number(&mut self, extent: Extent) -> Result<OperandValue, Error> {
        // Letters come after digits, signs and dots.
        if self.cursor.window() as u8 > b'9' {
            return self.expression(extent);
        }
        match self.cursor.common_integer() {
            Some((value, digits, next)) if ends_operand(next) => {
                self.cursor.advance(digits);
                Ok(OperandValue::Integer(value))
            }
            Some((_, _, next)) if !continues_name(next) => self.expression(extent),
            _ => self.long_number(extent),
        }
    }

    /// Only a number that stands alone can be a float.
    #[inline(never)]
    fn long_number(&mut self, extent: Extent) -> Result<OperandValue, Error> {
        let mut ahead = self.cursor;
        let is_negative = !ahead.peek().is_ascii_digit() && ahead.eat(b'-');
        let first = ahead.skip_space();
        if first.is_ascii_digit() || (first == b'.' && ahead.peek_at(1).is_ascii_digit()) {
            match ahead.long_number()? {
                Number::Float(value) => {
                    self.cursor = ahead;
                    return Ok(OperandValue::Float(if is_negative { -value } else { value }));
                }
                Number::Integer(value) if ends_operand(ahead.peek()) => {
                    self.cursor = ahead;
                    return Ok(OperandValue::Integer(if is_negative { value.wrapping_neg() } else { value }));
                }
                Number::Integer(_) => {}
            }
        }
        self.expression(extent)
    }

    #[inline(always)]
    fn expression(&mut self, extent: Extent) -> Result<OperandValue, Error> {
        Ok(match self.expressions.parse(&mut self.cursor, extent)? {
            Value::Constant(value) => OperandValue::Integer(value),
            Value::Deferred(expression) => OperandValue::Deferred(expression),
        })
    }

    /// Takes an expression whose value must be known now.
    #[inline(always)]
    pub fn constant(&mut self) -> Result<i64, Error> {
        let start = self.cursor.position();
        match self.number(Extent::Whole)? {
            OperandValue::Integer(value) => Ok(value),
            other => Err(self.not_constant(other, self.span_from(start))),
        }
    }

    #[cold]
    fn not_constant(&self, value: OperandValue, span: Span) -> Error {
        let span = span.end - self.cursor.text()[span.clone()].trim_ascii_start().len()..span.end;
        match value {
            OperandValue::Float(_) => explain::constant(ConstantFault::FloatForInteger, span),
            _ => Error::new(span.clone(), format!("the value of `{}` is not known here", self.text(&span)))
                .help("define its symbols before this line"),
        }
    }

    /// Takes a constant that must lie between two values.
    #[inline]
    pub fn bounded(&mut self, what: &str, min: i64, max: i64) -> Result<i64, Error> {
        self.cursor.skip_space();
        let start = self.cursor.position();
        match self.constant()? {
            value if (min..=max).contains(&value) => Ok(value),
            value => Err(explain::out_of_range(what, value, min, max, self.span_from(start))),
        }
    }
}
