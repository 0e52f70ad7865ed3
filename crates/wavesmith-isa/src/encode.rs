//! From a statement to an instruction: the first form that it fits, in order of length.

use crate::bits::{Bit, Draft, MAX_WORDS};
use crate::constant::{Constant, ConstantFault, Destination, Stored, is_plain};
use crate::fixup::{Fixup, FixupKind};
use crate::notation::{self, Syntax};
use crate::operand::{Bank, Operand, OperandValue, Register, Role, Storage};
use crate::register::{LITERAL_CODE, LITERAL64_CODE, OFF_CODE, VECTOR_CODES};
use crate::size::{ALWAYS_POSSIBLE, Size, Sizes};
use crate::slot::{Accepts, Halves, OperandSlot};
use crate::statement::{Argument, Fault, Mismatch, Statement, Wrapper};
use crate::tables::{
    FULL_WIDTH_LITERALS, Form, INLINE_INVERSE_TWO_PI, Layout, Name, NotationId, PARTIAL_ADDRESS_LISTS,
};
use crate::{Error, Instruction, Isa, Number, explain, rules};

/// For each bank, one more than the highest register that is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterUsage {
    pub vgprs: u16,
    pub agprs: u16,
    pub sgprs: u16,
}

/// An instruction from source.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub instruction: Instruction,
    pub fixup: Option<Fixup>,
    pub usage: RegisterUsage,
}

/// One attempt to fit a statement to a form.
pub struct Encoder<'a> {
    pub isa: &'a Isa,
    pub statement: &'a Statement,
    pub layout: &'static Layout,
    pub draft: Draft,
    pub literal: Option<Stored>,
    /// No fewer than the values read through the constant bus, implied ones aside.
    pub scalar_reads: u8,
    fixup: Option<Fixup>,
    /// By [`Bank`]: vector, accumulator and scalar, then any other.
    ends: [u16; 4],
}

impl Isa {
    #[inline(never)]
    pub(crate) fn encode(&self, statement: &Statement) -> Result<Parsed, Error> {
        let mut whole = Form(0);
        for form in statement.mnemonic.forms() {
            // A shorthand is encoded as the form before it, which is the one that decoding gives.
            whole = if form.layout().behaviour.shorthand { whole } else { form };
            if Encoder::has_shape(form.layout(), statement).is_ok() {
                let mut encoder = Encoder::new(self, statement, form);
                if encoder.fit(form).is_ok() {
                    rules::check(&mut encoder, whole.layout())?;
                    return Ok(encoder.finish(whole));
                }
            }
        }
        Err(explain::mismatch(self, statement))
    }
}

impl<'a> Encoder<'a> {
    /// Whether the layout has the statement's modifiers and count of operands.
    #[inline]
    pub fn has_shape(layout: &Layout, statement: &Statement) -> Result<(), Mismatch> {
        if layout.partner != statement.partner.as_ref().map_or(Name::NONE, |partner| partner.0) {
            Err(Mismatch::Partner)
        } else if usize::from(layout.operands.1) + statement.listed.saturating_sub(1) != statement.arguments.len() {
            Err(Mismatch::Count)
        } else if statement.keys & !layout.keys.accepted != 0 || layout.keys.required & !statement.keys != 0 {
            Err(Mismatch::Keys)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn new(isa: &'a Isa, statement: &'a Statement, form: Form) -> Self {
        let layout = form.layout();
        let draft = Draft::new(form.value() ^ layout.defaults);
        Encoder { isa, statement, layout, draft, literal: None, scalar_reads: 0, fixup: None, ends: [0; 4] }
    }

    /// Modifiers go first, as the sizes of some operands depend on them.
    #[inline(always)]
    pub fn fit(&mut self, form: Form) -> Result<(), Mismatch> {
        for (modifier, index) in self.statement.modifiers.iter().zip(0..) {
            let slot = self.layout.modifier(modifier.notation).ok_or(Mismatch::Keys)?;
            let placed = notation::put_modifier(modifier, slot, self.statement, &mut self.draft);
            placed.map_err(|fault| Mismatch::Modifier(index, fault))?;
        }
        self.fit_operands()?;
        let keeps_form = self.statement.keys == 0 || self.draft.words.low() & self.layout.mask == form.value();
        if keeps_form { Ok(()) } else { Err(Mismatch::FixedBits) }
    }

    #[inline(always)]
    pub fn fit_operands(&mut self) -> Result<(), Mismatch> {
        let (mut next, arguments) = (0, &self.statement.arguments[..]);
        for (slot, slot_index) in self.layout.operands().iter().zip(0u8..) {
            let mismatch = |index: usize, fault| Mismatch::Operand(index as u8, slot_index, fault);
            let argument = arguments.get(next).ok_or(Mismatch::Count)?;
            if slot.has_own_syntax && slot.is_address() {
                let entries = arguments.get(next..next + self.statement.listed.max(1)).ok_or(Mismatch::Count)?;
                self.put_address(slot, entries).map_err(|(index, fault)| mismatch(next + index, fault))?;
                next += entries.len();
            } else {
                self.put(slot, argument).map_err(|fault| mismatch(next, fault))?;
                next += 1;
            }
        }
        if next == arguments.len() { Ok(()) } else { Err(Mismatch::Count) }
    }

    #[inline]
    pub fn sizes(&self) -> Sizes<'_> {
        Sizes { isa: self.isa, layout: self.layout, words: &self.draft.words }
    }

    #[inline(always)]
    fn put(&mut self, slot: &OperandSlot, argument: &Argument) -> Result<(), Fault> {
        let operand = &argument.operand;
        let folded = match operand.value {
            OperandValue::Register(register) => self.put_register(slot, register).map(|()| false)?,
            _ => self.put_value(slot, argument)?,
        };
        if operand.neg | operand.abs | operand.sext { self.put_signs(slot, operand, folded) } else { Ok(()) }
    }

    /// Stores what is no register, and tells whether `neg` and `abs` went into the value.
    #[inline(never)]
    fn put_value(&mut self, slot: &OperandSlot, argument: &Argument) -> Result<bool, Fault> {
        let takes_constants = slot.accepts.has(Accepts(Accepts::INLINE.0 | Accepts::LITERAL.0));
        match (slot.notation, argument.operand.value) {
            (Some(notation), _) => self.put_immediate(slot, notation, argument)?,
            (_, OperandValue::Integer(value)) if takes_constants => {
                return self.put_constant(slot, Number::Integer(value), argument);
            }
            (_, OperandValue::Float(value)) if takes_constants => {
                return self.put_constant(slot, Number::Float(value), argument);
            }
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
    fn put_register(&mut self, slot: &OperandSlot, register: Register) -> Result<(), Fault> {
        if !slot.accepts.has_bank(register.bank) {
            return Err(Fault::Class);
        }
        let expected = self.sizes().registers(slot);
        if register.count != expected || register.bank as u8 > Bank::Vcc as u8 {
            self.check_unusual(slot, register, expected)?;
        }
        let mut code = self.isa.variant.registers.code_of(register);
        if slot.halves != Halves::None || register.half.is_some() {
            code = slot.put_half(register, code, self.statement, &mut self.draft)?;
        }
        self.scalar_reads += u8::from((code < VECTOR_CODES) & (slot.role == Role::Read));
        self.note(slot, register)?;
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
        let fits = |form: Form| {
            form.layout().framing.words == 3
                && Encoder::has_shape(form.layout(), self.statement).is_ok()
                && Encoder::new(self.isa, self.statement, form).fit(form).is_ok()
        };
        self.statement.partner.as_ref().is_some_and(|partner| partner.2 > 2)
            && self.statement.mnemonic.forms().any(fits)
    }

    #[inline(always)]
    fn note(&mut self, slot: &OperandSlot, register: Register) -> Result<(), Fault> {
        let end = &mut self.ends[(register.bank as usize).min(Bank::Trap as usize)];
        *end = register.end().max(*end);
        if slot.is_misaligned(register) { Err(Fault::Misaligned) } else { Ok(()) }
    }

    /// On failure, also tells which entry is at fault.
    #[inline(never)]
    fn put_address(&mut self, slot: &OperandSlot, entries: &[Argument]) -> Result<(), (usize, Fault)> {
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
            return Err((0, Fault::AddressList { expected: shape.iter().sum() }));
        }
        for (index, (entry, bits)) in entries.iter().zip(slot.field.bytes()).enumerate() {
            let plain = |register: &Register| entry.operand == Operand::new(OperandValue::Register(*register));
            let register = entry.operand.register().filter(|register| register.bank == Bank::Vector && plain(register));
            let register = register.ok_or((index, Fault::Class))?;
            if !self.sizes().allows_address(slot, register.count, shape[index]) {
                return Err((index, Fault::Size { expected: shape[index] }));
            }
            slot.put_half(register, 0, self.statement, &mut self.draft).map_err(|fault| (index, fault))?;
            self.note(slot, register).map_err(|fault| (index, fault))?;
            self.draft.fill(bits, register.first.into());
        }
        Ok(())
    }

    fn put_immediate(&mut self, slot: &OperandSlot, notation: NotationId, argument: &Argument) -> Result<(), Fault> {
        let is_plain_number = matches!(notation.syntax, Syntax::Small | Syntax::Hex | Syntax::Version);
        match argument.operand.value {
            _ if argument.operand.storage != Storage::Shortest && !is_plain_number => {
                Err(Fault::Constant(ConstantFault::ForcedLiteral))
            }
            OperandValue::Integer(value) => notation::put_number(value, notation.sign, slot.field, &mut self.draft),
            OperandValue::Deferred(expression) if matches!(notation.syntax, Syntax::Branch) => {
                self.fixup = Some(Fixup::new(FixupKind::Branch, 0, expression, argument.span.clone(), slot.constant));
                Ok(())
            }
            OperandValue::Deferred(_) => Err(Fault::NotYetKnown),
            OperandValue::Float(_) => Err(Fault::Constant(ConstantFault::FloatForInteger)),
            _ => Err(Fault::Class),
        }
    }

    /// Tells whether `neg` and `abs` went into the value.
    #[inline]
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
        self.fixup =
            Some(Fixup::new(kind, 4 * self.layout.framing.words, expression, argument.span.clone(), slot.constant));
        self.put_literal(slot, blank)
    }

    #[inline]
    fn put_literal(&mut self, slot: &OperandSlot, literal: Stored) -> Result<(), Fault> {
        self.literal = Some(literal);
        self.scalar_reads += 1;
        let code = if matches!(literal, Stored::Literal64(_)) { LITERAL64_CODE } else { LITERAL_CODE };
        slot.put_code(code, &mut self.draft)
    }

    #[inline]
    fn finish(self, form: Form) -> Parsed {
        let mut words = self.draft.words;
        let mut length = self.layout.framing.words;
        let mut append = |word| {
            words.0[usize::from(length).min(MAX_WORDS - 1)] = word;
            length += 1;
        };
        match self.literal {
            Some(Stored::Literal(word)) => append(word),
            Some(Stored::Literal64(bits)) => [bits as u32, (bits >> 32) as u32].into_iter().for_each(append),
            Some(Stored::Inline(_)) | None => {}
        }
        let [vgprs, agprs, sgprs, _] = self.ends;
        let usage = RegisterUsage { vgprs, agprs, sgprs };
        Parsed { instruction: Instruction { words, form, length }, fixup: self.fixup, usage }
    }
}

/// Whether the negated integer is large enough to be the bits of a normal float.
fn looks_like_float(constant: Constant, number: Number) -> bool {
    let smallest = if constant.bits() == 16 { 1 << 10 } else { 1 << 23 };
    constant.is_float() && matches!(number, Number::Integer(value) if value.unsigned_abs() >= smallest)
}
