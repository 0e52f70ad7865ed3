//! Registers in source: `v1`, `v1.h`, `s[2:3]`, `[s2, s3]`, `vcc`.

use super::Parser;
use crate::cursor::short_decimal;
use crate::register::scalar_alignment;
use crate::statement::{Argument, Statement};
use crate::tables::VGPR_MSB;
use crate::{Bank, Cursor, Error, Half, Isa, Operand, OperandValue, Register, Span, continues_name, explain};

/// What the name at the start of a register says.
enum Head {
    Whole(Register),
    /// A bracket with the numbers follows.
    Prefix(Bank),
}

/// Takes the name of a register, and leaves the cursor alone if there is none.
#[inline(always)]
fn head(cursor: &mut Cursor<'_>) -> Option<Head> {
    let mut ahead = *cursor;
    let window = ahead.window();
    let (bank, letters) = match Bank::starting(window) {
        Some(prefix) => prefix,
        None if (window as u8).is_ascii_lowercase() => return named(cursor).map(Head::Whole),
        None => return None,
    };
    let (first, digits) = short_decimal(window >> (8 * letters));
    ahead.advance(letters + digits);
    let head = match ahead.peek() {
        next if digits > 0 && !continues_name(next) => Head::Whole(Register::new(bank, first, 1)),
        b'[' => Head::Prefix(bank),
        _ => return unusual(bank, first, digits, ahead, cursor),
    };
    *cursor = ahead;
    Some(head)
}

#[inline(never)]
fn named(cursor: &mut Cursor<'_>) -> Option<Register> {
    let mut ahead = *cursor;
    let register = Register::named(ahead.name())?;
    *cursor = ahead;
    Some(register)
}

/// Finishes a name that starts as a numbered register does, and goes on with a half, more digits or a space.
#[inline(never)]
fn unusual<'a>(bank: Bank, first: u16, digits: usize, mut ahead: Cursor<'a>, cursor: &mut Cursor<'a>) -> Option<Head> {
    let mut register = Register::new(bank, first, 1);
    while ahead.peek().is_ascii_digit() {
        register.first = register.first.saturating_mul(10).saturating_add(u16::from(ahead.peek() - b'0'));
        ahead.advance(1);
    }
    register.half = half(&mut ahead);
    let head = match digits {
        0 => (register.half.is_none() && ahead.skip_space() == b'[').then_some(Head::Prefix(bank))?,
        _ => (!continues_name(ahead.peek())).then_some(Head::Whole(register))?,
    };
    *cursor = ahead;
    Some(head)
}

#[inline]
fn half(cursor: &mut Cursor<'_>) -> Option<Half> {
    if cursor.peek() != b'.' {
        return None;
    }
    let half = match cursor.peek_at(1) {
        b'l' => Half::Low,
        b'h' => Half::High,
        _ => return None,
    };
    cursor.advance(2);
    Some(half)
}

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn at_register(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(b'[');
        ahead.skip_space();
        head(&mut ahead).is_some()
    }

    /// Takes the register at the cursor, if one is there.
    #[inline]
    pub(super) fn register(&mut self) -> Result<Option<Register>, Error> {
        let start = self.cursor.position();
        let Some(register) = self.unchecked_register()? else { return Ok(None) };
        self.isa.check_register(register, || self.span_from(start)).map(|()| Some(register))
    }

    /// Like [`Parser::register`], whether the processor has it or not.
    #[inline(always)]
    pub(super) fn unchecked_register(&mut self) -> Result<Option<Register>, Error> {
        match self.unlisted_register()? {
            None if self.cursor.peek() == b'[' && self.at_register() => self.register_list().map(Some),
            found => Ok(found),
        }
    }

    #[inline(always)]
    fn unlisted_register(&mut self) -> Result<Option<Register>, Error> {
        match head(&mut self.cursor) {
            None => Ok(None),
            Some(Head::Whole(register)) => Ok(Some(register)),
            Some(Head::Prefix(bank)) => self.range(bank).map(Some),
        }
    }

    #[inline(always)]
    fn range(&mut self, bank: Bank) -> Result<Register, Error> {
        let start = self.cursor.position();
        self.cursor.advance(1);
        let first = self.constant()?;
        let last = if self.cursor.eat(b':') { self.constant()? } else { first };
        self.expect(b']')?;
        let count = last.checked_sub(first).and_then(|difference| u8::try_from(difference).ok()?.checked_add(1));
        match (u16::try_from(first), count) {
            (Ok(first), Some(count)) => Ok(Register { bank, first, count, half: half(&mut self.cursor) }),
            _ => Err(explain::register_range(self.isa, bank, first, last, self.span_from(start))),
        }
    }

    fn list_entry(&mut self) -> Result<(Register, Span), Error> {
        self.cursor.skip_space();
        let start = self.cursor.position();
        let register = self.unlisted_register()?.ok_or_else(|| self.expected("a register"))?;
        Ok((register, self.span_from(start)))
    }

    /// Takes consecutive registers in brackets as one tuple.
    #[inline(never)]
    fn register_list(&mut self) -> Result<Register, Error> {
        self.cursor.advance(1);
        let mut tuple: Option<Register> = None;
        loop {
            let (entry, span) = self.list_entry()?;
            let next = tuple.map_or(entry, |tuple| Register::new(tuple.bank, tuple.end(), 1));
            if entry.count != 1 || entry != next {
                let message = format!(
                    "expected {}: a list names consecutive registers, one by one",
                    Register { count: 1, ..next }
                );
                return Err(Error::new(span, message));
            }
            tuple = tuple.map(|tuple| Register { count: tuple.count.saturating_add(1), ..tuple }).or(Some(entry));
            if let Some(tuple) = tuple.filter(|_| !self.cursor.eat(b',')) {
                return self.expect(b']').map(|()| tuple);
            }
        }
    }

    /// Takes an image's address as a list of registers, on processors that can store one.
    #[inline(never)]
    pub(super) fn address_list(&mut self, statement: &mut Statement) -> Result<bool, Error> {
        let takes_lists = statement.mnemonic.all_forms().any(|form| form.layout().framing.words > 2);
        if !takes_lists || statement.arguments.len() != 1 || !self.at_register() {
            return Ok(false);
        }
        self.cursor.advance(1);
        while statement.listed == 0 || self.cursor.eat(b',') {
            self.cursor.skip_space();
            let start = self.cursor.position();
            let register = self.register()?.ok_or_else(|| self.expected("a register"))?;
            let operand = Operand::new(OperandValue::Register(register));
            statement.add_argument(Argument { operand, span: self.span_from(start), is_negated_symbol: false })?;
            statement.listed += 1;
        }
        self.expect(b']').map(|()| true)
    }
}

impl Isa {
    /// Checks that the processor has these registers, whichever instruction they are for.
    #[inline(always)]
    pub(crate) fn check_register(&self, register: Register, span: impl FnOnce() -> Span) -> Result<(), Error> {
        let misalignment =
            if matches!(register.bank, Bank::Scalar | Bank::Trap) { scalar_alignment(register.count) - 1 } else { 0 };
        let size = self.variant.registers.size_of(register.bank);
        // With `s_set_vgpr_msb`, a tuple may run on into the next 256 registers.
        let runs_on = || register.bank == Bank::Vector && self.has(VGPR_MSB) && register.first < size;
        let has_halves = || register.bank == Bank::Vector && register.count == 1 && self.target().accepts_halves;
        let is_valid = (register.end() <= size || runs_on())
            && register.first & misalignment == 0
            && (register.bank != Bank::Trap || register.count.is_power_of_two())
            && (register.half.is_none() || has_halves());
        if is_valid { Ok(()) } else { Err(explain::register(self, register, span())) }
    }
}

/// A register's number in DWARF. LLVM gives vector registers their wave64 numbers in either mode.
pub(super) fn dwarf_number(register: Register) -> Option<u32> {
    let first = u32::from(register.first);
    match (register.bank, register.count) {
        (Bank::Scalar, 1) => Some(first + if first < 64 { 32 } else { 1024 }),
        (Bank::Vector, 1) => Some(first + 2560),
        (Bank::Accumulator, 1) => Some(first + 3072),
        (Bank::Exec, 1) if first == 0 => Some(1),
        (Bank::Exec, 2) => Some(17),
        _ => None,
    }
}
