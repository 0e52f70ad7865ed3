//! Ways to go through all of a target's forms and formats, for tests and for comparing the tables with LLVM.

use std::collections::BTreeMap;

use crate::bits::{Bit, Draft, MAX_WORDS, Quad, Words};
use crate::operand::{Bank, Register};
use crate::register::{LITERAL_CODE, LITERAL64_CODE, OFF_CODE};
use crate::size::Sizes;
use crate::slot::{Accepts, OperandSlot};
use crate::tables::{Form, Layout, OUTLINES, Outline};
use crate::{Instruction, Isa, Printer, Text};

/// Rules can make few of a form's random instances legal.
const MAX_ATTEMPTS: usize = 20_000;

/// Gives a number below its argument.
pub type Random<'a> = &'a mut dyn FnMut(u32) -> u32;

/// One encoding of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormId(Form);

impl FormId {
    /// The same as [`Instruction::form_number`].
    pub fn number(self) -> usize {
        self.0.number()
    }

    pub fn mnemonic(self) -> &'static str {
        self.0.name().text()
    }
}

/// One of a target's formats.
#[derive(Clone, Copy)]
pub struct Format(&'static Outline);

impl Format {
    pub fn name(self) -> &'static str {
        self.0.name.text()
    }

    /// How many values its opcode field holds.
    pub fn opcode_count(self) -> u32 {
        self.0.opcode.max() + 1
    }

    /// Whether the instruction is in this format.
    pub fn holds(self, instruction: &Instruction) -> bool {
        instruction.layout().behaviour.format == self.0.name && instruction.words.low() & self.0.mask == self.0.value
    }

    pub fn opcode_of(self, instruction: &Instruction) -> u32 {
        instruction.words.field(self.0.opcode)
    }

    /// The instruction's words with another opcode.
    pub fn with_opcode(self, instruction: &Instruction, opcode: u32) -> Vec<u32> {
        let mut words = instruction.words;
        let mut draft = Draft::new(&mut words, instruction.words.low());
        draft.overwrite(self.0.opcode, opcode);
        [&draft.words.0[..4], &instruction.words.0[4..]].concat()[..instruction.words().len()].to_vec()
    }
}

/// Every form that decoding can give.
pub fn forms(isa: &Isa) -> Vec<FormId> {
    let forms = isa.mnemonics().filter_map(|name| isa.mnemonic(name.as_bytes())).flat_map(|name| name.all_forms());
    let printed = forms.filter(|form| form.layout().behaviour.printed);
    printed.map(|form| (form.number(), FormId(form))).collect::<BTreeMap<_, _>>().into_values().collect()
}

pub fn formats(isa: &Isa) -> impl Iterator<Item = Format> {
    isa.variant.outlines.of(&OUTLINES).iter().map(Format)
}

/// The format that these words are in, whatever their opcode.
pub fn format_of(isa: &Isa, words: &[u32]) -> Option<Format> {
    let low = Quad::new(words.iter().take(4).rev().fold(0, |low, &word| low << 32 | u128::from(word)));
    formats(isa).find(|format| low & format.0.mask == format.0.value)
}

/// A random instance of a form that source can express, with that source.
pub fn example(isa: &Isa, form: FormId, random: Random) -> Option<(Instruction, String)> {
    let mut text = Text::new();
    (0..MAX_ATTEMPTS).find_map(|_| {
        let instruction = instance(isa, form, random).filter(|instruction| instruction.form == form.0)?;
        text.clear();
        Printer::new(*isa).print_source(&instruction, None, &mut text).then(|| (instruction, text.to_string()))
    })
}

/// What random operands and modifiers in a form decode as, legal or not.
pub fn instance(isa: &Isa, FormId(form): FormId, random: Random) -> Option<Instruction> {
    let layout = form.layout();
    let mut words = Words::new(form.value(), 0);
    let mut draft = Draft::new(&mut words, form.value() ^ layout.defaults);
    for slot in layout.modifiers() {
        let is_required = layout.keys.required >> slot.notation.key & 1 != 0;
        if is_required || random(4) == 0 {
            draft.overwrite(slot.field, random(slot.field.max().saturating_add(1)));
        }
    }
    for slot in layout.operands() {
        fill_operand(isa, layout, slot, &mut draft, random);
    }
    let literal = usize::from(layout.framing.words).min(MAX_WORDS);
    draft.words.0[literal..MAX_WORDS].fill_with(|| match random(4) {
        0 => random(65),
        1 => 256 + random(65_280),
        _ => random(u32::MAX),
    });
    isa.decode(draft.words.0.map(u32::to_le_bytes).as_flattened()).ok()
}

fn fill_operand(isa: &Isa, layout: &Layout, slot: &OperandSlot, draft: &mut Draft, random: Random) {
    if slot.is_address() {
        let used = Sizes { isa, layout, words: draft.words }.address_shape(slot).len();
        return slot.field.bytes().take(used).for_each(|bits| draft.fill(bits, 2 * random(100)));
    }
    if slot.notation.is_some() {
        return draft.overwrite(slot.field, random(slot.field.max().saturating_add(1)) >> (4 * random(3)));
    }
    let file = isa.variant.registers;
    let banks = [Bank::Vector, Bank::Accumulator, Bank::Scalar, Bank::Trap, Bank::Vcc, Bank::M0, Bank::Null];
    let mut codes = Vec::new();
    for bank in banks.into_iter().filter(|&bank| slot.accepts.has_bank(bank) && file.size_of(bank) > 0) {
        let step = if bank == Bank::Scalar || bank == Bank::Trap { 4 } else { 1 };
        let code = file.code_of(Register::new(bank, random(file.size_of(bank).into()) as u16 / step * step, 1));
        codes.extend(std::iter::repeat_n(code, if bank.is_numbered() && bank != Bank::Trap { 4 } else { 1 }));
    }
    let others = [
        (Accepts::INLINE, 128 + random(81) as u16),
        (Accepts::INLINE, 240 + random(9) as u16),
        (Accepts::LITERAL, LITERAL_CODE),
        (Accepts::LITERAL64, LITERAL64_CODE),
        (Accepts::OFF, OFF_CODE),
    ];
    codes.extend(others.into_iter().filter(|&(kind, _)| slot.accepts.has(kind)).map(|(_, code)| code));
    // A code that the slot refuses leaves its default, which is as good an instance as any.
    let _ = slot.put_code(codes[random(codes.len() as u32) as usize], draft);
    for bit in [slot.neg, slot.abs, slot.sext].into_iter().filter(|&bit| bit != Bit::ZERO) {
        let _ = draft.put_bit(bit, random(4) == 0);
    }
}
