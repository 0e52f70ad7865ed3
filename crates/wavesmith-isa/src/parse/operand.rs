//! Operands with what is written around them: `-|v1|`, `neg(abs(1.0))`, `sext(v2)`, `lit(1)`.

use super::{Extent, Parser};
use crate::{Error, Operand, OperandValue, Storage, starts_name};

impl Parser<'_, '_> {
    /// Takes an operand, which starts with `word` unless that is empty.
    #[inline(never)]
    pub(super) fn operand(&mut self, word: &[u8]) -> Result<Operand, Error> {
        let is_call = matches!(word, b"neg" | b"abs" | b"sext" | b"lit" | b"lit64");
        if is_call || matches!(self.cursor.peek(), b'-' | b'|') {
            return self.wrapped_operand(is_call);
        }
        self.bare_operand(Extent::Whole).map(Operand::new)
    }

    #[inline(always)]
    fn bare_operand(&mut self, extent: Extent) -> Result<OperandValue, Error> {
        match self.register()? {
            Some(register) => Ok(OperandValue::Register(register)),
            None => self.number(extent),
        }
    }

    #[inline(never)]
    fn wrapped_operand(&mut self, is_call: bool) -> Result<Operand, Error> {
        let mut ahead = self.cursor;
        if is_call && !ahead.name().is_empty() && ahead.skip_space() != b'(' {
            self.cursor = ahead;
            return Err(self.expected("`(`"));
        } else if self.cursor.rest().starts_with(b"--") {
            return Err(self.expected("one minus sign").help("to negate a negative number, write `neg(-1)`"));
        }
        let sext = self.eat_call(b"sext");
        let minus = !sext && self.eat_negating_minus();
        let neg = !sext && !minus && self.eat_call(b"neg");
        let abs = !sext && self.eat_call(b"abs");
        let bars = !sext && !abs && self.cursor.eat(b'|');
        let storage = match () {
            () if self.eat_call(b"lit") => Storage::Literal,
            () if self.eat_call(b"lit64") => Storage::Literal64,
            () => Storage::Shortest,
        };
        self.cursor.skip_space();
        let value = match storage {
            Storage::Shortest => self.bare_operand(if bars { Extent::Term } else { Extent::Whole })?,
            _ => self.number(Extent::Whole)?,
        };
        let closers = [(storage != Storage::Shortest, b')'), (bars, b'|'), (abs, b')'), (neg || sext, b')')];
        for (_, closer) in closers.into_iter().filter(|&(opened, _)| opened) {
            self.expect(closer)?;
        }
        // LLVM forgets `lit` between bars, which changes no value.
        let storage = if bars { Storage::Shortest } else { storage };
        Ok(Operand { value, neg: neg || minus, abs: abs || bars, sext, storage })
    }

    /// Takes a minus sign that is a modifier. Before a number or a symbol, it is part of the value.
    fn eat_negating_minus(&mut self) -> bool {
        let before = self.cursor;
        let negates = self.cursor.eat(b'-') && {
            let operand = self.cursor;
            let negates = self.cursor.skip_space() == b'|' || self.eat_call(b"abs") || self.at_register();
            self.cursor = operand;
            negates
        };
        if !negates {
            self.cursor = before;
        }
        negates
    }

    /// Whether a minus sign and one name make up the whole operand.
    #[inline]
    pub(super) fn at_negated_symbol(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(b'-')
            && starts_name(ahead.skip_space())
            && !ahead.name().is_empty()
            && (ahead.at_statement_end() || ahead.peek() == b',' || starts_name(ahead.peek()))
    }
}
