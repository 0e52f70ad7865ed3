//! Taking an expression, for an operand or a directive.

use wavesmith_isa::{Cursor, Error, Extent, Span, Value};

use super::{Node, Unresolved, grammar};
use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::{Definition, SymbolId};
use crate::syntax::Syntax;

impl wavesmith_isa::Expressions for Assembler<'_> {
    #[inline]
    fn parse(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value> {
        let start = cursor.position();
        match grammar::parse_inline(self, cursor, extent)? {
            Value::Constant(constant) => Ok(Value::Constant(constant)),
            deferred => self.refuse_faults(deferred, cursor, start),
        }
    }
}

impl Assembler<'_> {
    /// Takes an expression, whose value may come later.
    #[inline(always)]
    pub fn expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Value> {
        grammar::parse(self, cursor, Extent::Whole)
    }

    /// Takes an expression, and gives its span too.
    #[inline]
    pub fn spanned_expression(&mut self, cursor: &mut Cursor<'_>) -> Result<(Value, Span)> {
        let start = cursor.start();
        Ok((self.expression(cursor)?, cursor.since(start)))
    }

    /// Takes an expression whose value must be known here.
    #[inline]
    pub fn constant(&mut self, cursor: &mut Cursor<'_>) -> Result<i64> {
        let start = cursor.start();
        match self.expression(cursor)? {
            Value::Constant(constant) => Ok(constant),
            value => self.evaluate(value).map_err(|why| self.explain(why, cursor.since(start))),
        }
    }

    /// Takes a constant, which messages call `what`, within a range.
    pub fn constant_in(&mut self, cursor: &mut Cursor<'_>, what: &str, least: i64, most: i64) -> Result<i64> {
        let start = cursor.start();
        let value = self.constant(cursor)?;
        if (least..=most).contains(&value) {
            return Ok(value);
        }
        let range = if most == i64::MAX { format!("at least {least}") } else { format!("from {least} to {most}") };
        Err(Error::new(cursor.since(start), format!("{what} must be {range}, and this is {value}")))
    }

    /// The value that a symbol has here, as if source had named it.
    #[inline(never)]
    pub fn reference(&mut self, id: SymbolId) -> Value {
        match self.symbols[id].definition {
            Definition::Variable(value) => self.fold(value),
            _ => self.expressions.symbol(id),
        }
    }

    /// Makes a constant of a value that has become known. As in LLVM, a distance between labels stays deferred, so
    /// that an instruction's size does not depend on it.
    pub(super) fn fold(&mut self, value: Value) -> Value {
        match self.resolve(value) {
            Ok(resolved) if !resolved.uses_labels && resolved.specifier.is_none() && resolved.is_absolute() => {
                Value::Constant(resolved.addend)
            }
            _ => value,
        }
    }

    /// Passes on the value of the text from `start` to the cursor, unless it can never have one.
    #[inline(never)]
    fn refuse_faults(&mut self, value: Value, cursor: &Cursor<'_>, start: usize) -> Result<Value> {
        if matches!(value, Value::Deferred(node) if matches!(self.expressions.node(node), Node::Symbol(_))) {
            return Ok(value);
        }
        match self.resolve(value) {
            Err(fault @ Unresolved::Fault(_)) => {
                Err(self.explain(fault, cursor.since(Cursor::new(cursor.text(), start).start())))
            }
            _ => Ok(value),
        }
    }
}
