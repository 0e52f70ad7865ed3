//! Registers in source: `v1`, `v1.h`, `s[2:3]`, `[s2, s3]`, `vcc`.

use super::Parser;
use crate::cursor::short_decimal;
use crate::print::Plain;
use crate::register::scalar_alignment;
use crate::statement::Statement;
use crate::tables::VGPR_MSB;
use crate::{Bank, Cursor, Error, Half, Isa, Register, Span, continues_name, explain};

/// What to do with a register once it is read.
///
/// Each way of writing one calls this for itself, so that what it knows of the register is known when compiling.
pub(super) trait Taker {
    fn take(&mut self, parser: &mut Parser<'_, '_>, register: &Register, start: usize) -> Result<(), Error>;
}

impl Taker for Option<Register> {
    fn take(&mut self, _: &mut Parser<'_, '_>, register: &Register, _: usize) -> Result<(), Error> {
        *self = Some(*register);
        Ok(())
    }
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
        let mut ahead = Parser { isa: self.isa, cursor: self.cursor, expressions: &mut Plain };
        ahead.cursor.eat(b'[');
        ahead.cursor.skip_space();
        // Only what starts as a register can be a faulty one.
        !matches!(ahead.unlisted_register(), Ok(None))
    }

    /// Takes the register at the cursor, if one is there.
    #[inline(never)]
    pub(super) fn register(&mut self) -> Result<Option<Register>, Error> {
        let start = self.cursor.position();
        let register = match self.unlisted_register()? {
            Some(register) => register,
            None if self.cursor.peek() == b'[' && self.at_register() => self.register_list()?,
            None => return Ok(None),
        };
        self.isa.check_register(&register, || self.span_from(start)).map(|()| Some(register))
    }

    #[inline(never)]
    fn unlisted_register(&mut self) -> Result<Option<Register>, Error> {
        let mut register = None;
        if !self.numbered_register(&mut register)? && self.cursor.peek().is_ascii_lowercase() {
            let name = { self.cursor }.word();
            register = Register::named(name);
            self.cursor.advance(if register.is_some() { name.len() } else { 0 });
        }
        Ok(register)
    }

    /// Takes the numbered register at the cursor, and tells whether one is there.
    #[inline(always)]
    pub(super) fn numbered_register(&mut self, taker: &mut impl Taker) -> Result<bool, Error> {
        let (start, window) = (self.cursor.position(), self.cursor.window());
        if let Some(bank) = self.isa.variant.registers.bank_of(window as u8)
            && self.after_prefix(bank, start, start + 1, window >> 8, taker)?
        {
            return Ok(true);
        }
        match Bank::starting(window) {
            Some((bank, letters)) => self.after_long_prefix(bank, start + letters, taker),
            None => Ok(false),
        }
    }

    #[inline(never)]
    fn after_long_prefix(&mut self, bank: Bank, end: usize, taker: &mut impl Taker) -> Result<bool, Error> {
        self.after_prefix(bank, self.cursor.position(), end, Cursor::new(self.cursor.text(), end).window(), taker)
    }

    /// Takes a register whose prefix lies from `start` to `end`, if the bytes after that, in `window`, go on as one.
    #[inline(always)]
    fn after_prefix(
        &mut self,
        bank: Bank,
        start: usize,
        end: usize,
        window: u64,
        taker: &mut impl Taker,
    ) -> Result<bool, Error> {
        if window as u8 == b'[' {
            self.cursor.seek(end);
            return self.range(bank, start, taker).map(|()| true);
        }
        let (first, digits) = short_decimal(window);
        match (digits > 0, continues_name((window >> (8 * digits)) as u8)) {
            (true, false) => {
                self.cursor.seek(end + digits);
                taker.take(self, &Register::new(bank, first, 1), start).map(|()| true)
            }
            (false, true) => Ok(false),
            _ => self.unusual_register(bank, end, taker),
        }
    }

    /// Finishes a name that starts with a prefix up to `end`, and goes on with a half, more digits or a space.
    #[inline(never)]
    fn unusual_register(&mut self, bank: Bank, end: usize, taker: &mut impl Taker) -> Result<bool, Error> {
        let (start, mut ahead) = (self.cursor.position(), Cursor::new(self.cursor.text(), end));
        let mut first = 0u16;
        while ahead.peek().is_ascii_digit() {
            first = first.saturating_mul(10).saturating_add(u16::from(ahead.peek() - b'0'));
            ahead.advance(1);
        }
        if ahead.position() == end {
            let is_range = ahead.skip_space() == b'[';
            if is_range {
                self.cursor = ahead;
                self.range(bank, start, taker)?;
            }
            return Ok(is_range);
        }
        let register = Register { bank, first, count: 1, half: half(&mut ahead) };
        if continues_name(ahead.peek()) {
            return Ok(false);
        }
        self.cursor = ahead;
        taker.take(self, &register, start).map(|()| true)
    }

    #[inline(always)]
    fn range(&mut self, bank: Bank, start: usize, taker: &mut impl Taker) -> Result<(), Error> {
        let bracket = self.cursor.position();
        self.cursor.advance(1);
        let first = self.constant()?;
        let last = if self.cursor.peek() != b']' && self.cursor.eat(b':') { self.constant()? } else { first };
        self.expect(b']')?;
        let (Ok(number), Ok(more @ ..=254)) = (u16::try_from(first), u8::try_from(last.wrapping_sub(first))) else {
            return Err(explain::register_range(self.isa, bank, first, last, self.span_from(bracket)));
        };
        if self.cursor.peek() == b'.' {
            return self.halved_range(&Register::new(bank, number, more + 1), start, taker);
        }
        taker.take(self, &Register::new(bank, number, more + 1), start)
    }

    #[inline(never)]
    fn halved_range(&mut self, whole: &Register, start: usize, taker: &mut impl Taker) -> Result<(), Error> {
        let register = Register { half: half(&mut self.cursor), ..*whole };
        taker.take(self, &register, start)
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
            statement.add_register(self.isa.variant.registers, &register, self.span_from(start))?;
            statement.listed += 1;
        }
        self.expect(b']').map(|()| true)
    }
}

impl Isa {
    /// Checks that the processor has these registers, whichever instruction they are for.
    #[inline(always)]
    pub(crate) fn check_register(&self, register: &Register, span: impl FnOnce() -> Span) -> Result<(), Error> {
        let &Register { bank, first, count, half } = register;
        let size = self.variant.registers.size_of(bank);
        let is_scalar = matches!(bank, Bank::Scalar | Bank::Trap);
        let is_aligned = (first & (scalar_alignment(count) - 1) == 0) | !is_scalar;
        // With `s_set_vgpr_msb`, a tuple may run on into the next 256 registers.
        let runs_on = || bank == Bank::Vector && self.has(VGPR_MSB) && first < size;
        let has_halves = || bank == Bank::Vector && count == 1 && self.target().accepts_halves;
        let is_valid = (u32::from(first) + u32::from(count) <= size.into() || runs_on())
            && is_aligned
            && (bank != Bank::Trap || count.is_power_of_two())
            && (half.is_none() || has_halves());
        is_valid.ok_or_else(|| explain::register(self, Register { bank, first, count, half }, span()))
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
