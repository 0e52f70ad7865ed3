//! From the text after a mnemonic to a statement.

mod number;
mod operand;
mod register;

use wavesmith_target::Generation;

use register::Taker;

use crate::cursor::continues_name;
use crate::print::Plain;
use crate::statement::{Argument, Spelt, Statement};
use crate::tables::{Layout, Name, SCC_POLICY};
use crate::{Cursor, Error, Family, Flow, Isa, Mnemonic, Operand, OperandValue, Parsed, Register, Span, explain};

/// The value of an expression in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(i64),
    /// Not known yet. The number is the caller's own, and comes back in a [`Fixup`](crate::Fixup).
    Deferred(u32),
}

/// How much text an expression may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// One term with its unary operators, so that the `|` that closes `|x|` is left alone.
    Term,
}

/// Parses the expressions inside operands: the assembler's side of [`Isa::parse`].
pub trait Expressions {
    /// Skips space, and takes an expression. It stops before anything that cannot continue one.
    fn parse(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value, Error>;
}

pub struct Parser<'p, 'a> {
    pub isa: &'p Isa,
    pub cursor: Cursor<'a>,
    pub expressions: &'p mut dyn Expressions,
}

impl Isa {
    /// Parses the operands after a mnemonic that started at `start`, up to the end of the statement, into `parsed`.
    #[inline(always)]
    pub fn parse(
        &self,
        mnemonic: Mnemonic,
        start: usize,
        cursor: &mut Cursor<'_>,
        expressions: &mut dyn Expressions,
        parsed: &mut Parsed,
    ) -> Result<(), Error> {
        let mut statement = Statement::new(mnemonic, start..cursor.position());
        let mut parser = Parser { isa: self, cursor: *cursor, expressions };
        let outcome = parser.statement(&mut statement);
        cursor.seek(parser.cursor.position());
        outcome?;
        self.encode(&statement, parsed)
    }

    /// Assembles one instruction whose numbers are written out, such as a [`Printer`](crate::Printer) gives.
    pub fn parse_line(&self, line: &[u8]) -> Result<Parsed, Error> {
        let mut cursor = Cursor::new(line, 0);
        let name = cursor.name();
        let mnemonic = self.mnemonic(name).ok_or_else(|| self.unknown_mnemonic(name, 0..name.len()))?;
        let mut parsed = Parsed::default();
        self.parse(mnemonic, 0, &mut cursor, &mut Plain, &mut parsed).map(|()| parsed)
    }

    /// The DWARF number of the register at the cursor, if one is there.
    pub fn parse_dwarf_register(&self, cursor: &mut Cursor<'_>) -> Option<u32> {
        let mut parser = Parser { isa: self, cursor: *cursor, expressions: &mut Plain };
        parser.cursor.skip_space();
        let number = register::dwarf_number(parser.register().ok()??)?;
        cursor.seek(parser.cursor.position());
        Some(number)
    }
}

/// A statement takes a bare register only before it has any modifier.
impl Taker for Statement {
    #[inline(always)]
    fn take(&mut self, parser: &mut Parser<'_, '_>, register: &Register, start: usize) -> Result<(), Error> {
        parser.isa.check_register(register, || parser.span_from(start))?;
        self.add_register(parser.isa.variant.registers, register, parser.span_from(start))
    }
}

impl<'a> Parser<'_, 'a> {
    #[inline(always)]
    fn statement(&mut self, statement: &mut Statement) -> Result<(), Error> {
        loop {
            if !(statement.takes_bare_register() && self.numbered_register(statement)?) {
                // Neither space nor the end of the statement starts with a letter or a digit.
                let start = self.cursor.position();
                if !continues_name(self.cursor.peek()) && self.cursor.at_statement_end() {
                    return Ok(());
                } else if self.cursor.position() > start {
                    continue;
                }
                self.other_item(statement)?;
            }
            // Commas are optional, and nearly always come with one space.
            let next = self.cursor.ahead();
            if u16::from_le_bytes(next) == u16::from_le_bytes(*b", ") {
                self.cursor.advance(2);
            } else if next[0] == b'\n' {
                return Ok(());
            } else {
                self.cursor.eat(b',');
            }
        }
    }

    /// The span of the operand since `start`, unless it comes too late.
    #[inline(always)]
    fn operand_span(&self, start: usize, statement: &Statement) -> Result<Span, Error> {
        match statement.modifiers.last() {
            Some(modifier) if modifier.spelling != Spelt::EarlyFormat => {
                Err(self.misplaced_operand(self.span_from(start), modifier.span.clone()))
            }
            _ => Ok(self.span_from(start)),
        }
    }

    /// Takes a modifier, the second mnemonic of a dual instruction, or an operand that is no numbered register.
    #[inline(always)]
    fn other_item(&mut self, statement: &mut Statement) -> Result<(), Error> {
        if !statement.takes_bare_register() && statement.modifiers.is_empty() && self.own_operand(statement)? {
            return Ok(());
        }
        match self.cursor.peek() {
            b'0'..=b'9' => self.number_operand(statement),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.named_item(statement),
            b':' if self.cursor.peek_at(1) == b':' => self.partner(statement),
            _ => self.any_operand({ self.cursor }.name(), statement),
        }
    }

    /// Takes an operand in its slot's own syntax, and tells whether one is there.
    #[inline(always)]
    fn own_operand(&mut self, statement: &mut Statement) -> Result<bool, Error> {
        let start = self.cursor.position();
        let Some(slot) = statement.next_slot().filter(|slot| slot.has_own_syntax) else { return Ok(false) };
        match self.own_syntax(slot.notation)? {
            Some(value) => statement.add_value(OperandValue::Integer(value), self.span_from(start)).map(|()| true),
            None => Ok(slot.is_address() && self.cursor.peek() == b'[' && self.address_list(statement)?),
        }
    }

    #[inline(never)]
    fn number_operand(&mut self, statement: &mut Statement) -> Result<(), Error> {
        let start = self.cursor.position();
        match self.number(Extent::Whole)? {
            OperandValue::Integer(value) => {
                statement.add_value(OperandValue::Integer(value), self.operand_span(start, statement)?)
            }
            other => self.add_operand(&Operand::new(other), start, statement).map(drop),
        }
    }

    /// Takes what starts with a letter.
    #[inline(never)]
    fn named_item(&mut self, statement: &mut Statement) -> Result<(), Error> {
        let (start, word) = (self.cursor.position(), { self.cursor }.word());
        if word == b"off" && takes_off(statement.mnemonic.guide()) {
            self.cursor.advance(word.len());
            return statement.add_value(OperandValue::Off, self.operand_span(start, statement)?);
        }
        if statement.takes_bare_register()
            && self.cursor.peek_at(word.len()) != b':'
            && let Some(register) = Register::named(word).filter(|_| !self.is_modifier(word, statement))
        {
            self.cursor.advance(word.len());
            return statement.take(self, &register, start);
        }
        let after_operands = statement.arguments.len() >= statement.mnemonic.fewest_operands();
        if self.modifier(word, statement, after_operands)? { Ok(()) } else { self.any_operand(word, statement) }
    }

    /// Takes an operand, which starts with `word` unless that is empty.
    #[inline(never)]
    fn any_operand(&mut self, word: &[u8], statement: &mut Statement) -> Result<(), Error> {
        let start = self.cursor.position();
        let is_negated_symbol = self.cursor.peek() == b'-' && self.at_negated_symbol();
        let operand = self.operand(word)?;
        self.add_operand(&operand, start, statement)?.is_negated_symbol =
            is_negated_symbol && operand.register().is_none();
        Ok(())
    }

    fn add_operand<'s>(
        &self,
        operand: &Operand,
        start: usize,
        statement: &'s mut Statement,
    ) -> Result<&'s mut Argument, Error> {
        if let OperandValue::Deferred(_) = operand.value {
            self.check_branch_target(statement, start)?;
        }
        statement.add_operand(self.isa.variant.registers, operand, self.operand_span(start, statement)?)
    }

    /// `scc` is a register, and after the operands of some instructions a modifier.
    #[inline(always)]
    fn is_modifier(&self, word: &[u8], statement: &Statement) -> bool {
        word == b"scc"
            && statement.arguments.len() >= statement.mnemonic.fewest_operands()
            && match statement.mnemonic.guide() {
                guide if guide.behaviour.family == Family::ScalarMemory => {
                    self.isa.target().generation() < Generation::Gfx8
                }
                guide => takes_off(guide) && self.isa.has(SCC_POLICY),
            }
    }

    /// A relocation cannot express a branch to anything but a symbol.
    #[inline(never)]
    fn check_branch_target(&self, statement: &Statement, start: usize) -> Result<(), Error> {
        let span = self.span_from(start);
        let text = self.cursor.text()[span.clone()].trim_ascii_end();
        let is_operator = |byte: &u8| {
            matches!(byte, b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'&' | b'|' | b'^' | b'~' | b'!')
        };
        let is_branch = statement.mnemonic.guide().behaviour.flow != Flow::Next;
        let is_symbol = || text.starts_with(b"\"") || !text.iter().any(is_operator);
        if !is_branch || statement.next_slot().is_none_or(|slot| slot.notation.is_none()) || is_symbol() {
            return Ok(());
        }
        Err(Error::new(span, "a branch takes a label, or a count of words that is known here")
            .help("put a label at the target"))
    }

    #[cold]
    fn misplaced_operand(&self, span: Span, modifier: Span) -> Error {
        let written = self.text(&span);
        match explain::nearest_modifier(&written) {
            Some(nearest) => Error::new(span, format!("unknown modifier `{written}`; did you mean `{nearest}`?")),
            None => Error::new(span, format!("expected a modifier, found `{written}`"))
                .label(modifier, "operands come before this modifier"),
        }
    }

    fn partner(&mut self, statement: &mut Statement) -> Result<(), Error> {
        let separator = self.cursor.position()..self.cursor.position() + 2;
        if statement.partner != Name::NONE || statement.mnemonic.guide().partner == Name::NONE {
            return Err(Error::new(separator, "`::` goes only between the two `v_dual_` halves of an instruction"));
        }
        self.cursor.advance(2);
        self.cursor.skip_space();
        let start = self.cursor.position();
        let name = self.cursor.name();
        statement.add_partner(name, self.span_from(start))
    }

    /// The text since `start`.
    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        start..self.cursor.position()
    }

    pub fn text(&self, span: &Span) -> String {
        String::from_utf8_lossy(self.cursor.text().get(span.clone()).unwrap_or_default().trim_ascii_end()).into_owned()
    }

    /// An error at the next word or character.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let mut ahead = self.cursor;
        if ahead.at_statement_end() {
            return Error::new(
                ahead.position()..ahead.position(),
                format!("expected {what}, found the end of the line"),
            );
        }
        let start = ahead.position();
        let character = ahead.rest().utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let span = start..start + ahead.word().len().max(character.map_or(1, char::len_utf8));
        Error::new(span.clone(), format!("expected {what}, found `{}`", self.text(&span)))
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<(), Error> {
        self.cursor.eat(byte).ok_or_else(|| self.expected_byte(byte))
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    /// Takes `name` and the `(` after it, if they come next.
    #[inline(always)]
    pub fn eat_call(&mut self, name: &[u8]) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_space() == name[0] && self.eat_likely_call(name)
    }

    #[inline(never)]
    fn eat_likely_call(&mut self, name: &[u8]) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_space();
        let found = ahead.name() == name && ahead.eat(b'(');
        if found {
            self.cursor = ahead;
        }
        found
    }

    /// Takes a name, and tells where it was.
    pub fn word(&mut self) -> (&'a [u8], Span) {
        self.cursor.skip_space();
        let start = self.cursor.position();
        (self.cursor.word(), self.span_from(start))
    }
}

#[inline]
fn takes_off(layout: &Layout) -> bool {
    use Family::*;
    matches!(layout.behaviour.family, Buffer | Flat | Global | Scratch | Image | Export)
}
