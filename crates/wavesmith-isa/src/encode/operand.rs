//! Storing one operand in its slot.

use super::Encoder;
use crate::Number;
use crate::bits::{Bit, MAX_WORDS};
use crate::constant::{Constant, ConstantFault, Destination, Stored, is_plain};
use crate::fixup::{Fixup, FixupKind};
use crate::notation::{self, Syntax};
use crate::operand::{Bank, Operand, OperandValue, Register, Storage};
use crate::register::{FIRST_CONSTANT_CODE, LITERAL_CODE, LITERAL64_CODE, OFF_CODE};
use crate::size::{ALWAYS_POSSIBLE, Size};
use crate::slot::{Accepts, Halves, OperandSlot};
use crate::statement::{Argument, Fault, Wrapper};
use crate::tables::{FULL_WIDTH_LITERALS, Form, INLINE_INVERSE_TWO_PI, NotationId, PARTIAL_ADDRESS_LISTS};

impl<'a> Encoder<'a> {
    /// Stores an operand that needs a closer look than at its traits.
    #[inline(never)]
    pub(super) fn put(&mut self, slot: &OperandSlot, argument: &Argument) -> Result<(), Fault> {
        let operand = &argument.operand;
        let folded = match operand.value {
            OperandValue::Register(register) => self.put_register(slot, register, argument.code).map(|()| false)?,
            _ => self.put_value(slot, argument)?,
        };
        if operand.neg | operand.abs | operand.sext { self.put_signs(slot, operand, folded) } else { Ok(()) }
    }

    /// Stores what is no register, and tells whether `neg` and `abs` went into the value.
    #[inline(always)]
    fn put_value(&mut self, slot: &OperandSlot, argument: &Argument) -> Result<bool, Fault> {
        let takes_constants = slot.accepts.has(Accepts(Accepts::INLINE.0 | Accepts::LITERAL.0));
        match (slot.notation, argument.operand.value) {
            (Some(notation), _) => self.put_immediate(slot, notation, argument)?,
            (_, OperandValue::Integer(value)) if takes_constants => {
                return self.put_constant(slot, Number::Integer(value), argument);
            }
            (_, OperandValue::Float(value)) if takes_constants => return self.put_float(slot, value, argument),
            (_, OperandValue::Deferred(expression)) if takes_constants => {
                self.put_deferred(slot, expression, argument)?
            }
            (_, OperandValue::Off) if slot.accepts.has(Accepts::OFF) => slot.put_code(OFF_CODE, &mut self.draft)?,
            (_, OperandValue::Off) if slot.grows_by[1] != Bit::ZERO => match self.sizes().registers(slot) {
                0 => {}
                expected => return Err(Fault::Size { expected }),
            },
            _ => return Err(Fault::Class),
        }
        Ok(false)
    }

    #[inline(never)]
    fn put_signs(&mut self, slot: &OperandSlot, operand: &Operand, folded: bool) -> Result<(), Fault> {
        if folded && self.prefers_sign_bit() {
            return Err(Fault::SourceModifier(Wrapper::Neg));
        }
        let mut put = |sign, bit, written: bool| {
            if written && !self.draft.put_bit(bit, true) { Err(Fault::SourceModifier(sign)) } else { Ok(()) }
        };
        put(Wrapper::Neg, slot.neg, operand.neg && !folded)?;
        put(Wrapper::Abs, slot.abs, operand.abs && !folded)?;
        put(Wrapper::Sext, slot.sext, operand.sext)
    }

    #[inline(always)]
    fn put_register(&mut self, slot: &OperandSlot, register: Register, mut code: u16) -> Result<(), Fault> {
        if !slot.accepts.has_bank(register.bank) {
            return Err(Fault::Class);
        }
        let expected = self.sizes().registers(slot);
        if register.count != expected || register.bank as u8 > Bank::Vcc as u8 {
            self.check_unusual(slot, register, expected)?;
            self.scalar_reads += i8::from(code >= FIRST_CONSTANT_CODE);
        }
        if slot.halves != Halves::None || register.half.is_some() {
            code = slot.put_half(register, code, self.statement, &mut self.draft)?;
        }
        slot.check_alignment(register)?;
        self.put_code(slot, code)
    }

    /// Stores the code of a register or an inline integer.
    #[inline(always)]
    pub(super) fn put_code(&mut self, slot: &OperandSlot, code: u16) -> Result<(), Fault> {
        self.scalar_reads += i8::from(code < slot.scalar_reads_below);
        slot.put_code(code, &mut self.draft)
    }

    /// Checks a register with a name of its own, or of another size than expected.
    #[inline(never)]
    fn check_unusual(&self, slot: &OperandSlot, register: Register, expected: u8) -> Result<(), Fault> {
        let is_wide_mask =
            self.isa.target().accepts_wide_masks && slot.accepts.has(Accepts::MASK) && register.count == 2;
        if slot.refuses_exec_hi && register == Register::new(Bank::Exec, 1, 1) {
            Err(Fault::Class)
        } else if slot.fits(register, expected) || is_wide_mask {
            Ok(())
        } else {
            Err(Fault::Size { expected })
        }
    }

    /// LLVM folds `neg` into a dual instruction's constant only after a move, or where VOPD3 does not fit.
    fn prefers_sign_bit(&self) -> bool {
        let fits = |form: Form| form.layout().framing.words == 3 && self.isa.attempt(self.statement, form).is_ok();
        self.statement.partner_place.as_ref().is_some_and(|place| place.1 > 2)
            && self.statement.mnemonic.forms().any(fits)
    }

    /// On failure, also tells which entry is at fault.
    #[inline(never)]
    pub(super) fn put_address(
        &mut self,
        slot: &OperandSlot,
        entries: &'a [Argument],
    ) -> Result<(), (&'a Argument, Fault)> {
        let shape = self.sizes().address_shape(slot);
        let may_end_in_tuple = entries.len() == 1 || self.isa.has(PARTIAL_ADDRESS_LISTS);
        let largest = match slot.size {
            Size::Address(_, largest) if entries.len() > 1 => largest,
            Size::Address(_, 5..8) if entries[0].operand.register().is_some_and(|tuple| tuple.count == 8) => 8,
            Size::Address(_, largest) => largest.max(ALWAYS_POSSIBLE),
            _ => u8::MAX,
        };
        let is_possible = shape.iter().sum::<u8>() <= largest;
        if !is_possible || shape.len() != entries.len() || (shape.last() > Some(&1) && !may_end_in_tuple) {
            return Err((&entries[0], Fault::AddressList { expected: shape.iter().sum() }));
        }
        for ((entry, bits), expected) in entries.iter().zip(slot.field.bytes()).zip(shape) {
            let plain = |register: &Register| entry.operand == Operand::new(OperandValue::Register(*register));
            let register = entry.operand.register().filter(|register| register.bank == Bank::Vector && plain(register));
            let register = register.ok_or((entry, Fault::Class))?;
            if !self.sizes().allows_address(slot, register.count, expected) {
                return Err((entry, Fault::Size { expected }));
            }
            slot.put_half(register, 0, self.statement, &mut self.draft).map_err(|fault| (entry, fault))?;
            slot.check_alignment(register).map_err(|fault| (entry, fault))?;
            self.draft.fill(bits, register.first.into());
        }
        Ok(())
    }

    #[inline(never)]
    fn put_immediate(&mut self, slot: &OperandSlot, notation: NotationId, argument: &Argument) -> Result<(), Fault> {
        let is_plain_number = matches!(notation.syntax, Syntax::Small | Syntax::Hex | Syntax::Version);
        match argument.operand.value {
            _ if argument.operand.storage != Storage::Shortest && !is_plain_number => {
                Err(Fault::Constant(ConstantFault::ForcedLiteral))
            }
            OperandValue::Integer(value) => notation::put_number(value, notation.sign, slot.field, &mut self.draft),
            OperandValue::Deferred(expression) if matches!(notation.syntax, Syntax::Branch) => {
                *self.fixup = Some(Fixup::new(FixupKind::Branch, 0, expression, argument.span.clone(), slot.constant));
                Ok(())
            }
            OperandValue::Deferred(_) => Err(Fault::NotYetKnown),
            OperandValue::Float(_) => Err(Fault::Constant(ConstantFault::FloatForInteger)),
            _ => Err(Fault::Class),
        }
    }

    #[inline(never)]
    fn put_float(&mut self, slot: &OperandSlot, value: f64, argument: &Argument) -> Result<bool, Fault> {
        self.put_constant(slot, Number::Float(value), argument)
    }

    /// Tells whether `neg` and `abs` went into the value.
    #[inline(always)]
    fn put_constant(&mut self, slot: &OperandSlot, number: Number, argument: &Argument) -> Result<bool, Fault> {
        let destination = Destination {
            constant: slot.constant,
            accepts: slot.accepts,
            folds: slot.folds,
            has_inverse_two_pi: self.isa.has(INLINE_INVERSE_TWO_PI),
            is_long: self.layout.framing.literal_words == 2,
            has_literal64: self.isa.has(FULL_WIDTH_LITERALS),
        };
        if argument.is_negated_symbol && looks_like_float(slot.constant, number) {
            return Err(Fault::NegatedSymbol);
        }
        if slot.refuses_lit && argument.operand.storage != Storage::Shortest {
            return Err(Fault::SourceModifier(Wrapper::Lit));
        }
        match destination.store(number, &argument.operand).map_err(Fault::Constant)? {
            Stored::Inline(code) if slot.plain_numbers && !is_plain(slot.constant, number, code) => {
                return Err(Fault::Constant(ConstantFault::NotPlain));
            }
            Stored::Inline(code) => slot.put_code(code, &mut self.draft)?,
            literal if self.fixup.is_none() && self.literal.is_none_or(|earlier| earlier == literal) => {
                self.put_literal(slot, literal)?;
            }
            _ => return Err(Fault::SecondLiteral),
        }
        Ok(slot.folds)
    }

    #[inline(never)]
    fn put_deferred(&mut self, slot: &OperandSlot, expression: u32, argument: &Argument) -> Result<(), Fault> {
        let is_long =
            slot.constant.bits() == 64 && slot.accepts.has(Accepts::LITERAL64) && !slot.accepts.has_bank(Bank::Vector);
        // As in LLVM, only what a relocation can fill may wait for its value.
        let is_plain = slot.registers == 1 && slot.neg == Bit::ZERO && slot.accepts != Accepts::LITERAL;
        let is_word = matches!(slot.constant, Constant::Int32 | Constant::F32) && is_plain;
        if !slot.accepts.has(Accepts::LITERAL) || !(is_word || is_long) || argument.operand.neg || argument.operand.abs
        {
            return Err(Fault::NotYetKnown);
        } else if self.literal.is_some() {
            return Err(Fault::SecondLiteral);
        } else if argument.is_negated_symbol && slot.constant.is_float() {
            return Err(Fault::NegatedSymbol);
        }
        let (kind, blank) = if is_long {
            (FixupKind::Literal64, Stored::Literal64(0))
        } else {
            (FixupKind::Literal32, Stored::Literal(0))
        };
        *self.fixup =
            Some(Fixup::new(kind, 4 * self.layout.framing.words, expression, argument.span.clone(), slot.constant));
        self.put_literal(slot, blank)
    }

    #[inline]
    fn put_literal(&mut self, slot: &OperandSlot, literal: Stored) -> Result<(), Fault> {
        self.literal = Some(literal);
        self.scalar_reads += 1;
        let (code, bits, words) = match literal {
            Stored::Literal64(bits) => (LITERAL64_CODE, bits, 2),
            Stored::Literal(word) => (LITERAL_CODE, word.into(), 1),
            Stored::Inline(code) => (code, 0, 0),
        };
        let start = usize::from(self.layout.framing.words);
        for (word, part) in self.draft.words.0[..MAX_WORDS].iter_mut().skip(start).zip([bits, bits >> 32]) {
            *word = part as u32;
        }
        self.length = self.layout.framing.words + words;
        slot.put_code(code, &mut self.draft)
    }
}

/// Whether the negated integer is large enough to be the bits of a normal float.
fn looks_like_float(constant: Constant, number: Number) -> bool {
    let smallest = if constant.bits() == 16 { 1 << 10 } else { 1 << 23 };
    constant.is_float() && matches!(number, Number::Integer(value) if value.unsigned_abs() >= smallest)
}
