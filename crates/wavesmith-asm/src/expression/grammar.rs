//! The grammar of expressions: terms, and operators by precedence.

use std::num::NonZeroUsize;

use arrayvec::ArrayVec;
use wavesmith_isa::{Cursor, Error, Extent, Number, Span, Value, continues_name, short_word_length, starts_name};

use super::{Binary, Node, Specifier, Unary};
use crate::Result;
use crate::amdgpu::Function;
use crate::assembler::Assembler;
use crate::limits::EXPRESSION_DEPTH;
use crate::report::{nearest, suggest};
use crate::symbols::{Definition, Symbols};
use crate::syntax::{Syntax, control_character, show};

/// A [`Value`] as two plain fields. An `Option` of it is returned in registers, where a `Result<Value>` goes
/// through memory and stalls at every term.
#[derive(Clone, Copy)]
struct Term {
    number: i64,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer,
    /// The bits of a double.
    Float,
    Deferred,
}

impl Term {
    fn integer(number: i64) -> Term {
        Term { number, kind: Kind::Integer }
    }

    fn of(value: Value) -> Term {
        match value {
            Value::Constant(number) => Term::integer(number),
            Value::Deferred(node) => Term { number: node.into(), kind: Kind::Deferred },
        }
    }

    fn value(self) -> Value {
        if self.kind == Kind::Deferred { Value::Deferred(self.number as u32) } else { Value::Constant(self.number) }
    }
}

/// What an expression keeps while it is parsed. A function that gives `None` has left its error here.
#[derive(Default)]
pub struct State {
    depth: u64,
    fault: Option<Error>,
}

/// An operator that waits for its right side.
#[derive(Clone, Copy)]
struct Pending {
    left: Term,
    operator: Binary,
    /// The position after the operator.
    end: usize,
}

/// The rarer parts of an expression.
struct Parser<'p, 'a, 't> {
    assembler: &'p mut Assembler<'a>,
    cursor: Cursor<'t>,
}

#[inline(always)]
pub fn parse(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value> {
    finish(expression(assembler, cursor, extent), assembler)
}

/// Like [`parse`], with the loop inlined.
#[inline(always)]
pub fn parse_inline(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value> {
    finish(in_registers(assembler, cursor, extent), assembler)
}

#[inline(always)]
fn finish(term: Option<Term>, assembler: &mut Assembler<'_>) -> Result<Value> {
    match term {
        Some(term) => Ok(term.value()),
        None => Err(std::mem::take(&mut assembler.expressions.parsing).fault.expect("a failure leaves its error")),
    }
}

#[inline(never)]
fn expression(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, extent: Extent) -> Option<Term> {
    in_registers(assembler, cursor, extent)
}

/// Works on a copy of the cursor that no call sees.
#[inline(always)]
fn in_registers(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, extent: Extent) -> Option<Term> {
    let mut ahead = *cursor;
    let term = operations(assembler, &mut ahead, extent);
    cursor.seek(ahead.position());
    term
}

#[inline(always)]
fn operations(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>, extent: Extent) -> Option<Term> {
    // Each binds more tightly than the one before.
    let mut waiting = ArrayVec::<Pending, { Binary::LEVELS }>::new();
    loop {
        let (mut right, byte) = term(assembler, cursor)?;
        let next = if extent == Extent::Whole { Binary::take(cursor, byte) } else { None };
        let floor = next.map_or(0, Binary::precedence);
        while let Some(&Pending { left, operator, end }) = waiting.last()
            && operator.precedence() >= floor
        {
            waiting.pop();
            right = match (left.kind, right.kind, operator.apply(left.number, right.number)) {
                (Kind::Integer, Kind::Integer, Some(number)) => Term::integer(number),
                _ => aside(assembler, cursor, |parser| parser.other_operation(operator, left, right, end))?,
            };
        }
        let Some(operator) = next else { return Some(right) };
        waiting.push(Pending { left: right, operator, end: cursor.position() });
    }
}

/// Takes a term and the space after it, and tells the next byte too.
#[inline(always)]
fn term(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Option<(Term, u8)> {
    let first = cursor.skip_space();
    let known = match first {
        b'0'..=b'9' => {
            let number = cursor.common_integer().filter(|&(_, _, next)| !continues_name(next));
            number.map(|(number, digits, _)| (number, digits))
        }
        b'A'.. => constant_symbol(&assembler.symbols, cursor.rest()).map(|(number, length)| (number, length.get())),
        _ => None,
    };
    let term = match known {
        Some((number, length)) => {
            cursor.advance(length);
            Term::integer(number)
        }
        None => aside(assembler, cursor, Parser::other_term)?,
    };
    match cursor.skip_space() {
        b'@' => Some((aside(assembler, cursor, |parser| parser.specified(term))?, cursor.skip_space())),
        next => Some((term, next)),
    }
}

/// The value and the length of the name at the start of `text`, if it is a constant and calls no function.
#[inline(never)]
fn constant_symbol(symbols: &Symbols, text: &[u8]) -> Option<(i64, NonZeroUsize)> {
    // Where the name is known to be short, finding it compiles to code without any call.
    match text.first_chunk().copied().and_then(short_word_length) {
        Some(length) => constant_at_start(symbols, text, length),
        None => any_constant_symbol(symbols, text),
    }
}

#[inline(never)]
fn any_constant_symbol(symbols: &Symbols, text: &[u8]) -> Option<(i64, NonZeroUsize)> {
    constant_at_start(symbols, text, Cursor::new(text, 0).word().len())
}

#[inline(always)]
fn constant_at_start(symbols: &Symbols, text: &[u8], length: usize) -> Option<(i64, NonZeroUsize)> {
    let length = NonZeroUsize::new(length)?;
    let symbol = &symbols[symbols.find_at_start(text, length.get())?];
    match symbol.definition {
        Definition::Variable(Value::Constant(number)) if !symbol.names_function => Some((number, length)),
        _ => None,
    }
}

/// Lets a [`Parser`] take the next part.
#[inline(always)]
fn aside<'p, 'a, 't>(
    assembler: &'p mut Assembler<'a>,
    cursor: &mut Cursor<'t>,
    part: impl FnOnce(&mut Parser<'p, 'a, 't>) -> Option<Term>,
) -> Option<Term> {
    let mut parser = Parser { assembler, cursor: *cursor };
    let term = part(&mut parser);
    cursor.seek(parser.cursor.position());
    term
}

impl Parser<'_, '_, '_> {
    #[inline(always)]
    fn check<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.assembler.expressions.parsing.fault = Some(error)).ok()
    }

    fn expression(&mut self) -> Option<Term> {
        expression(self.assembler, &mut self.cursor, Extent::Whole)
    }

    fn lone_term(&mut self) -> Option<Term> {
        expression(self.assembler, &mut self.cursor, Extent::Term)
    }

    #[inline(never)]
    fn other_operation(&mut self, operator: Binary, left: Term, right: Term, end: usize) -> Option<Term> {
        if (left.kind == Kind::Float || right.kind == Kind::Float)
            && !matches!(operator, Binary::Equal | Binary::Unequal)
        {
            return self.check(Err(float_arithmetic(end - 1..end)));
        }
        Some(Term::of(self.assembler.expressions.binary(operator, left.value(), right.value())))
    }

    #[inline(never)]
    fn other_term(&mut self) -> Option<Term> {
        let outcome = match self.cursor.peek() {
            b'(' => return self.nested(|parser| parser.enclosed(b')')),
            b'[' => return self.nested(|parser| parser.enclosed(b']')),
            b'+' => return self.nested(Parser::lone_term),
            b'-' => return self.unary(Unary::Negate),
            b'~' => return self.unary(Unary::Complement),
            b'!' => return self.unary(Unary::Not),
            b'0'..=b'9' => return self.number(),
            b'.' if starts_fraction(self.cursor) => return self.number(),
            b'.' if !continues_name(self.cursor.peek_at(1)) => {
                self.cursor.advance(1);
                let here = self.assembler.temporary_label();
                Ok(self.assembler.expressions.symbol(here))
            }
            first if starts_name(first) || matches!(first, b'$' | b'"') => {
                let name = self.cursor.symbol_name();
                return self.check(name).and_then(|name| self.named(&name));
            }
            b'\'' => self.character(),
            _ => Err(self.cursor.expected("an expression")),
        };
        self.check(outcome).map(Term::of)
    }

    /// Takes one byte, then something that may hold further expressions.
    fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Option<Term>) -> Option<Term> {
        let (depth, at) = (self.assembler.expressions.parsing.depth, self.cursor.position());
        self.check(EXPRESSION_DEPTH.check(depth + 1, &(at..at + 1)))?;
        self.cursor.advance(1);
        self.assembler.expressions.parsing.depth = depth + 1;
        let term = inside(self)?;
        self.assembler.expressions.parsing.depth = depth;
        Some(term)
    }

    fn enclosed(&mut self, closer: u8) -> Option<Term> {
        let term = self.expression()?;
        let closed = self.cursor.expect(closer);
        self.check(closed).map(|()| term)
    }

    fn unary(&mut self, operator: Unary) -> Option<Term> {
        let at = self.cursor.position();
        let Term { number, kind } = self.nested(Parser::lone_term)?;
        match kind {
            Kind::Integer => Some(Term::integer(operator.apply(number))),
            Kind::Float => self.check(Err(float_arithmetic(at..at + 1))),
            Kind::Deferred => Some(Term::of(self.assembler.expressions.push(Node::Unary(operator, number as u32)))),
        }
    }

    fn number(&mut self) -> Option<Term> {
        let (start, number) = (self.cursor.position(), self.cursor.number());
        match self.check(number)? {
            Number::Integer(number) if matches!(self.cursor.peek(), b'b' | b'f') => {
                let label = self.numbered_label(number, start);
                self.check(label).map(Term::of)
            }
            Number::Integer(number) => Some(Term::integer(number)),
            Number::Float(number) => Some(Term { number: number.to_bits() as i64, kind: Kind::Float }),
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

    fn named(&mut self, name: &[u8]) -> Option<Term> {
        if self.cursor.skip_space() == b'('
            && let Some(function) = Function::named(name)
        {
            return self.nested(|parser| parser.call(function, name));
        }
        let id = self.assembler.symbols.intern(name);
        Some(Term::of(self.assembler.reference(id)))
    }

    #[inline(never)]
    fn call(&mut self, function: Function, name: &[u8]) -> Option<Term> {
        let start = self.cursor.position() - 1;
        let mut arguments = vec![self.expression()?.value()];
        while self.cursor.eat(b',') {
            arguments.push(self.expression()?.value());
        }
        let closed = self.cursor.expect(b')');
        self.check(closed)?;
        if let Some(count) = function.argument_count().filter(|&count| count != arguments.len()) {
            let message = format!("`{}` takes {count} arguments, and has {} here", show(name), arguments.len());
            return self.check(Err(Error::new(self.cursor.since(start), message)));
        }
        let call = self.assembler.expressions.call(function, &arguments);
        Some(Term::of(self.assembler.fold(call)))
    }

    #[inline(never)]
    fn specified(&mut self, term: Term) -> Option<Term> {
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
        });
        let specifier = self.check(specifier)?;
        Some(Term::of(self.assembler.expressions.specified(term.value(), specifier)))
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
