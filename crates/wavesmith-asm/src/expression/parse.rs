//! Parsing expressions.

use wavesmith_isa::{Cursor, Error, Extent, Number, Span, Value, continues_name, starts_name};

use super::operators::Operator;
use super::{Binary, Node, Specifier, Unary, Unresolved};
use crate::Result;
use crate::amdgpu::Function;
use crate::assembler::Assembler;
use crate::limits::EXPRESSION_DEPTH;
use crate::report::{nearest, suggest};
use crate::symbols::{Definition, SymbolId};
use crate::syntax::{Syntax, control_character, show};

/// The state of one expression.
struct Parser<'p, 'a, 't> {
    assembler: &'p mut Assembler<'a>,
    cursor: &'p mut Cursor<'t>,
    depth: u64,
    /// Whether the term that was just parsed is a float, standing for the bits of a double.
    is_float: bool,
}

impl wavesmith_isa::Expressions for Assembler<'_> {
    #[inline]
    fn parse(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value> {
        let start = cursor.start();
        let mut parser = Parser { assembler: self, cursor, depth: 0, is_float: false };
        let value = match extent {
            Extent::Whole => parser.expression(),
            Extent::Term => parser.term(),
        }?;
        if let Value::Deferred(_) = value {
            self.refuse_faults(value, cursor.since(start))?;
        }
        Ok(value)
    }
}

impl Assembler<'_> {
    /// Takes an expression, whose value may come later.
    #[inline]
    pub fn expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Value> {
        Parser { assembler: self, cursor, depth: 0, is_float: false }.expression()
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
    #[inline(always)]
    pub fn reference(&mut self, id: SymbolId) -> Value {
        match self.symbols[id].definition {
            Definition::Variable(value @ Value::Constant(_)) => value,
            Definition::Variable(value) => self.fold(value),
            _ => self.expressions.symbol(id),
        }
    }

    /// Makes a constant of a value that has become known. As in LLVM, a distance between labels stays deferred, so
    /// that an instruction's size does not depend on it.
    #[inline(never)]
    fn fold(&mut self, value: Value) -> Value {
        match self.resolve(value) {
            Ok(resolved) if !resolved.uses_labels && resolved.specifier.is_none() && resolved.is_absolute() => {
                Value::Constant(resolved.addend)
            }
            _ => value,
        }
    }

    #[inline(never)]
    fn refuse_faults(&mut self, value: Value, span: Span) -> Result {
        match self.resolve(value) {
            Err(fault @ Unresolved::Fault(_)) => Err(self.explain(fault, span)),
            _ => Ok(()),
        }
    }
}

impl Parser<'_, '_, '_> {
    #[inline(always)]
    fn expression(&mut self) -> Result<Value> {
        let first = self.term()?;
        match Operator::peek(self.cursor) {
            None => Ok(first),
            mut next => self.operations(first, &mut next, 0),
        }
    }

    /// Applies to `left` each operator from `next` on that binds more tightly than `floor`.
    fn operations(&mut self, mut left: Value, next: &mut Option<Operator>, floor: u8) -> Result<Value> {
        while let Some(Operator { binary, length, precedence }) = next.filter(|next| next.precedence > floor) {
            let (at, left_is_float) = (self.cursor.position(), std::mem::take(&mut self.is_float));
            self.cursor.advance(length.into());
            let mut right = self.term()?;
            *next = Operator::peek(self.cursor);
            if next.is_some_and(|next| next.precedence > precedence) {
                right = self.operations(right, next, precedence)?;
            }
            let has_float = std::mem::take(&mut self.is_float) | left_is_float;
            if has_float && !matches!(binary, Binary::Equal | Binary::Unequal) {
                return Err(float_arithmetic(at..at + usize::from(length)));
            }
            left = self.assembler.expressions.binary(binary, left, right);
        }
        Ok(left)
    }

    #[inline]
    fn term(&mut self) -> Result<Value> {
        let value = match self.cursor.skip_space() {
            b'0'..=b'9' => self.number()?,
            byte if starts_name(byte) && byte != b'.' => {
                let name = self.cursor.word();
                self.named(name)?
            }
            _ => self.other_term()?,
        };
        if self.cursor.peek() == b'@' { self.specified(value) } else { Ok(value) }
    }

    #[inline(never)]
    fn other_term(&mut self) -> Result<Value> {
        match self.cursor.peek() {
            b'(' => self.nested(|parser| parser.enclosed(b')')),
            b'[' => self.nested(|parser| parser.enclosed(b']')),
            b'+' => self.nested(Parser::term),
            b'-' => self.unary(Unary::Negate),
            b'~' => self.unary(Unary::Complement),
            b'!' => self.unary(Unary::Not),
            b'\'' => self.character(),
            b'.' if starts_fraction(*self.cursor) => self.number(),
            b'.' if !continues_name(self.cursor.peek_at(1)) => {
                self.cursor.advance(1);
                let here = self.assembler.temporary_label();
                Ok(self.assembler.expressions.symbol(here))
            }
            b'.' | b'$' | b'"' => {
                let name = self.cursor.symbol_name()?;
                self.named(&name)
            }
            _ => Err(self.cursor.expected("an expression")),
        }
    }

    /// Takes one byte, then something that may hold further expressions.
    fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        self.depth += 1;
        EXPRESSION_DEPTH.check(self.depth, &(self.cursor.position()..self.cursor.position() + 1))?;
        self.cursor.advance(1);
        let value = inside(self)?;
        self.depth -= 1;
        Ok(value)
    }

    fn enclosed(&mut self, closer: u8) -> Result<Value> {
        let value = self.expression()?;
        self.cursor.expect(closer)?;
        Ok(value)
    }

    fn unary(&mut self, operator: Unary) -> Result<Value> {
        let at = self.cursor.position();
        match self.nested(Parser::term)? {
            _ if self.is_float => Err(float_arithmetic(at..at + 1)),
            Value::Constant(constant) => Ok(Value::Constant(operator.apply(constant))),
            Value::Deferred(value) => Ok(self.assembler.expressions.push(Node::Unary(operator, value))),
        }
    }

    #[inline]
    fn number(&mut self) -> Result<Value> {
        let start = self.cursor.position();
        match self.cursor.number()? {
            Number::Integer(number) if matches!(self.cursor.peek(), b'b' | b'f') => self.numbered_label(number, start),
            Number::Integer(number) => Ok(Value::Constant(number)),
            Number::Float(number) => {
                self.is_float = true;
                Ok(Value::Constant(number.to_bits() as i64))
            }
        }
    }

    #[inline(never)]
    fn numbered_label(&mut self, number: i64, start: usize) -> Result<Value> {
        let label = match self.cursor.word() {
            b"f" => Ok(self.assembler.symbols.next_numbered(number)),
            b"b" => self
                .assembler
                .symbols
                .previous_numbered(number)
                .ok_or(format!("no label `{number}:` comes before this")),
            _ => Err(format!("`{}` is not a valid number", show(&self.cursor.text()[self.cursor.since(start)]))),
        };
        let label = label.map_err(|message| Error::new(self.cursor.since(start), message))?;
        Ok(self.assembler.expressions.symbol(label))
    }

    fn character(&mut self) -> Result<Value> {
        let (length, value) = match *self.cursor.rest() {
            [_, b'\\', letter, b'\'', ..] => (4, control_character(letter).unwrap_or(letter)),
            [_, byte, b'\'', ..] if byte != b'\n' && byte.is_ascii() => (3, byte),
            _ => return Err(self.cursor.expected("one ASCII character between single quotes")),
        };
        self.cursor.advance(length);
        Ok(Value::Constant(value.into()))
    }

    #[inline(always)]
    fn named(&mut self, name: &[u8]) -> Result<Value> {
        if self.cursor.skip_space() == b'('
            && let Some(function) = Function::named(name)
        {
            return self.nested(|parser| parser.call(function, name));
        }
        let id = self.assembler.symbols.intern(name);
        Ok(self.assembler.reference(id))
    }

    #[inline(never)]
    fn call(&mut self, function: Function, name: &[u8]) -> Result<Value> {
        let start = self.cursor.position() - 1;
        let mut arguments = vec![self.expression()?];
        while self.cursor.eat(b',') {
            arguments.push(self.expression()?);
        }
        self.cursor.expect(b')')?;
        if let Some(count) = function.argument_count().filter(|&count| count != arguments.len()) {
            let message = format!("`{}` takes {count} arguments, and has {} here", show(name), arguments.len());
            return Err(Error::new(self.cursor.since(start), message));
        }
        let call = self.assembler.expressions.call(function, &arguments);
        Ok(self.assembler.fold(call))
    }

    #[inline(never)]
    fn specified(&mut self, value: Value) -> Result<Value> {
        let start = self.cursor.position() + 1;
        while self.cursor.peek() == b'@' {
            self.cursor.advance(1);
            self.cursor.word();
        }
        let name = &self.cursor.text()[start..self.cursor.position()];
        let specifier = Specifier::named(name).ok_or_else(|| {
            let known = Specifier::names().collect::<Vec<_>>().join(", @");
            let error = Error::new(self.cursor.since(start), format!("unknown specifier `@{}`", show(name)));
            suggest(
                error.help(format!("the specifiers are @{known}")),
                nearest(name, Specifier::names().map(str::as_bytes)),
            )
        })?;
        Ok(self.assembler.expressions.specified(value, specifier))
    }
}

/// Whether the dot at the cursor starts a number such as `.5`, rather than a name such as `.5x`.
fn starts_fraction(mut cursor: Cursor<'_>) -> bool {
    cursor.peek_at(1).is_ascii_digit() && cursor.number().is_ok() && !continues_name(cursor.peek())
}

#[cold]
fn float_arithmetic(span: Span) -> Error {
    Error::new(span, "operators work on integers, so this would change the bits of a float, not its value")
        .strict("float-arithmetic")
        .help("write the result as one number; for data, use `.float` or `.double`")
}
