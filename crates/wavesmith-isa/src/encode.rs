//! From a statement to an instruction: the first form that it fits, in order of length.

mod operand;

use crate::bits::{Draft, Words};
use crate::constant::Stored;
use crate::fixup::Fixup;
use crate::size::Sizes;
use crate::slot::OperandSlot;
use crate::statement::{Argument, Fault, Mismatch, Statement};
use crate::tables::{Form, Layout};
use crate::{Error, Instruction, Isa, explain, notation, rules};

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

impl Default for Parsed {
    /// Room for [`Isa::parse`] to fill in. Until then, its instruction has no words.
    #[inline]
    fn default() -> Parsed {
        let instruction = Instruction { words: Words([0; 8]), form: Form(0), length: 0 };
        Parsed { instruction, fixup: None, usage: RegisterUsage::default() }
    }
}

/// One attempt to fit a statement to a form.
pub struct Encoder<'a> {
    pub isa: &'a Isa,
    pub statement: &'a Statement,
    pub layout: &'static Layout,
    pub draft: Draft<'a>,
    pub literal: Option<Stored>,
    /// In words, with the literal.
    length: u8,
    /// No fewer than the values read through the constant bus, where that has a limit.
    pub scalar_reads: i8,
    fixup: &'a mut Option<Fixup>,
}

impl Isa {
    /// The result is built in place: moving it would wait for each of its small stores.
    #[inline(always)]
    pub(crate) fn encode(&self, statement: &Statement, parsed: &mut Parsed) -> Result<(), Error> {
        let mut whole = Form(0);
        for form in statement.mnemonic.all_forms() {
            let layout = form.layout();
            // A shorthand is encoded as the form before it, which is the one that decoding gives.
            whole = if layout.behaviour.shorthand { whole } else { form };
            if statement.mnemonic.allows(layout.behaviour.spelling) && has_shape(layout, statement).is_ok() {
                let mut encoder = Encoder::new(self, statement, form, parsed);
                if encoder.fit(form).is_ok() {
                    rules::check(&mut encoder, whole)?;
                    (parsed.instruction.length, parsed.instruction.form) = (encoder.length, whole);
                    let [vgprs, agprs, sgprs, _] = statement.ends;
                    parsed.usage = RegisterUsage { vgprs, agprs, sgprs };
                    return Ok(());
                }
            }
        }
        Err(explain::mismatch(self, statement))
    }

    /// Whether a statement fits one form, the rules aside.
    pub(crate) fn attempt(&self, statement: &Statement, form: Form) -> Result<(), Mismatch> {
        has_shape(form.layout(), statement)?;
        Encoder::new(self, statement, form, &mut Parsed::default()).fit(form)
    }

    /// Whether its operands would, if it had no modifiers.
    pub(crate) fn fits_operands(&self, statement: &Statement, form: Form) -> bool {
        Encoder::new(self, statement, form, &mut Parsed::default()).fit_operands().is_ok()
    }
}

/// Whether the layout has the statement's modifiers and count of operands.
#[inline(always)]
fn has_shape(layout: &Layout, statement: &Statement) -> Result<(), Mismatch> {
    let has_keys = || match statement.modifiers.is_empty() {
        true => layout.keys.required == 0,
        false => statement.keys & !layout.keys.accepted | layout.keys.required & !statement.keys == 0,
    };
    if layout.partner != statement.partner {
        Err(Mismatch::Partner)
    } else if layout.operands.1 + statement.listed.saturating_sub(1) != statement.arguments.len() as u8 {
        Err(Mismatch::Count)
    } else if has_keys() {
        Ok(())
    } else {
        Err(Mismatch::Keys)
    }
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    fn new(isa: &'a Isa, statement: &'a Statement, form: Form, parsed: &'a mut Parsed) -> Self {
        let layout = form.layout();
        let (length, scalar_reads) = (layout.framing.words, layout.behaviour.implied_reads);
        let draft = Draft::new(&mut parsed.instruction.words, form.value() ^ layout.defaults);
        parsed.fixup = None;
        Encoder { isa, statement, layout, draft, literal: None, length, scalar_reads, fixup: &mut parsed.fixup }
    }

    /// Modifiers go first, as the sizes of some operands depend on them.
    #[inline(always)]
    fn fit(&mut self, form: Form) -> Result<(), Mismatch> {
        let keeps_form = self.statement.modifiers.is_empty() || self.fit_modifiers(form)?;
        self.fit_operands()?;
        keeps_form.ok_or(Mismatch::FixedBits)
    }

    /// Tells whether the modifiers leave alone the bits that the form fixes.
    #[inline(never)]
    fn fit_modifiers(&mut self, form: Form) -> Result<bool, Mismatch> {
        for (modifier, index) in self.statement.modifiers.iter().zip(0..) {
            let slot = self.layout.modifier(modifier.notation).ok_or(Mismatch::Keys)?;
            let placed = notation::put_modifier(modifier, slot, self.statement, &mut self.draft);
            placed.map_err(|fault| Mismatch::Modifier(index, fault))?;
        }
        Ok(self.draft.words.low() & self.layout.mask == form.value())
    }

    #[inline(always)]
    fn fit_operands(&mut self) -> Result<(), Mismatch> {
        let (slots, mut arguments) = (self.layout.operands(), self.statement.arguments.iter());
        for slot in slots {
            let argument = arguments.next().ok_or(Mismatch::Count)?;
            let placed = if argument.traits.are_within(slot.expects) {
                self.put_code(slot, argument.code)
            } else if slot.has_own_syntax && slot.is_address() {
                let (first, count) = (self.index_of(argument), usize::from(self.statement.listed.max(1)));
                let entries = self.statement.arguments.get(first..first + count).ok_or(Mismatch::Count)?;
                self.put_address(slot, entries).map_err(|(entry, fault)| self.mismatch(entry, slot, fault))?;
                arguments = self.statement.arguments[first + count..].iter();
                continue;
            } else {
                self.put(slot, argument)
            };
            placed.map_err(|fault| self.mismatch(argument, slot, fault))?;
        }
        if arguments.len() == 0 { Ok(()) } else { Err(Mismatch::Count) }
    }

    #[inline]
    fn index_of(&self, argument: &Argument) -> usize {
        self.statement.arguments.element_offset(argument).unwrap_or(0)
    }

    #[inline]
    fn mismatch(&self, argument: &Argument, slot: &OperandSlot, fault: Fault) -> Mismatch {
        let slot = self.layout.operands().element_offset(slot).unwrap_or(0);
        Mismatch::Operand(self.index_of(argument) as u8, slot as u8, fault)
    }

    #[inline]
    pub fn sizes(&self) -> Sizes<'_> {
        Sizes { isa: self.isa, layout: self.layout, words: self.draft.words }
    }
}
