//! An instruction, and what can be read from it.

use wavesmith_target::WaveSize;

use crate::bits::{MAX_WORDS, Words};
use crate::constant::{Constant, inline_number};
use crate::notation::{self, Syntax};
use crate::operand::{Bank, DecodedOperand, Operand, OperandValue, Register, Role, Storage};
use crate::register::{Meaning, OFF_CODE, VECTOR_CODES};
use crate::size::Sizes;
use crate::slot::OperandSlot;
use crate::tables::{Behaviour, Form, Layout};
use crate::{Isa, Number};

/// The registers that an instruction may use without naming them.
const IMPLICIT: [(&str, Bank); 4] = [("vcc", Bank::Vcc), ("exec", Bank::Exec), ("m0", Bank::M0), ("scc", Bank::Scc)];

/// The kind of an instruction, which is the same across generations and across its forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Scalar arithmetic.
    ScalarAlu,
    /// Branches, waits and messages.
    Control,
    /// Scalar loads, stores and atomics.
    ScalarMemory,
    /// Vector arithmetic, packed too.
    VectorAlu,
    /// MFMA, SMFMAC, WMMA and SWMMAC.
    Matrix,
    /// VOPD.
    Dual,
    /// Parameter interpolation.
    Interpolation,
    /// Parameter and direct loads from LDS, from GFX11 on.
    LdsDirect,
    /// LDS and GDS access.
    DataShare,
    /// Typed and untyped buffer access.
    Buffer,
    /// Images, ray tracing and tensors.
    Image,
    /// Access through a flat address.
    Flat,
    /// Global memory access.
    Global,
    /// Scratch memory access.
    Scratch,
    /// Exports from a shader.
    Export,
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To a branch target.
    Branch,
    /// To a branch target, or to the next instruction.
    ConditionalBranch,
    /// To a branch target or through a register, and later back.
    Call,
    /// Through a register; a function returns this way.
    IndirectJump,
    /// Nowhere: the program ends.
    End,
}

/// An instruction: its words, and which form they are.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Those past `length` mean nothing.
    pub(crate) words: Words,
    pub(crate) form: Form,
    pub(crate) length: u8,
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Instruction) -> bool {
        self.words() == other.words() && self.name() == other.name()
    }
}

impl Eq for Instruction {}

/// A form's mnemonic without its suffix.
pub fn base_name(form: Form) -> &'static str {
    let name = form.name().text();
    &name[..name.len() - usize::from(form.layout().behaviour.suffix_length)]
}

impl Instruction {
    #[inline]
    pub(crate) fn layout(&self) -> &'static Layout {
        self.form.layout()
    }

    /// The words, with the literal if there is one.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words.0[..self.length.into()]
    }

    /// The words, then others that mean nothing, up to the most that an instruction has.
    #[doc(hidden)]
    #[inline]
    pub fn padded_words(&self) -> &[u32; MAX_WORDS] {
        &self.words.0.as_chunks().0[0]
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }

    /// Appends the instruction's bytes.
    #[inline]
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        // Word by word, as a wider load would wait for the stores that have just made them.
        for word in self.words() {
            bytes.extend_from_slice(&word.to_le_bytes());
        }
    }

    /// The mnemonic without a suffix such as `_e64`.
    pub fn name(&self) -> &'static str {
        base_name(self.form)
    }

    /// The mnemonic as printed.
    pub fn mnemonic(&self) -> &'static str {
        self.form.name().text()
    }

    /// The second mnemonic of a dual instruction.
    pub fn partner(&self) -> Option<&'static str> {
        Some(self.layout().partner.text()).filter(|name| !name.is_empty())
    }

    /// A small number that instructions share exactly if they have the same mnemonic and form, for use as an index.
    #[inline]
    pub fn form_number(&self) -> usize {
        self.form.number()
    }

    /// The name of the format in AMD's guides, such as `VOP3` or `VOP2_DPP16`.
    pub fn format(&self) -> &'static str {
        self.layout().behaviour.format.text()
    }

    #[inline]
    pub fn family(&self) -> Family {
        self.layout().behaviour.family
    }

    #[inline]
    pub fn flow(&self) -> Flow {
        self.layout().behaviour.flow
    }

    /// The distance in bytes from the start of a branch or call to its target.
    #[inline]
    pub fn branch_distance(&self) -> Option<i64> {
        let last = (self.flow() != Flow::Next).then(|| self.layout().operands().last())??;
        matches!(last.notation?.syntax, Syntax::Branch).then(|| 4 + 4 * i64::from(self.words.field(last.field) as i16))
    }

    /// The literal's offset in bytes and its bits. It runs to the end of the instruction.
    #[inline]
    pub fn literal(&self) -> Option<(usize, u64)> {
        let start = usize::from(self.layout().framing.words);
        let words = self.words().get(start..).filter(|words| !words.is_empty())?;
        Some((4 * start, words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))))
    }

    /// Each modifier that the form has, with its value, written or not.
    pub fn modifiers(&self) -> impl Iterator<Item = (&'static str, i64)> {
        self.layout().modifiers().iter().map(|slot| {
            (slot.notation.name.text(), notation::number(self.words.field(slot.field), slot.notation.sign, slot.field))
        })
    }
}

impl Isa {
    /// The operands in written order, then the implicit ones. `vgpr_msb` is the state that
    /// [`Isa::vgpr_msb_after`] tracks, 0 at the start of a function.
    #[inline]
    pub fn operands(&self, instruction: &Instruction, vgpr_msb: u8) -> impl Iterator<Item = DecodedOperand> + use<> {
        let (isa, instruction, behaviour) = (*self, *instruction, &instruction.layout().behaviour);
        let (mut slots, mut entry) = (instruction.layout().operands(), 0);
        let mut implicit = IMPLICIT.iter();
        std::iter::from_fn(move || {
            let Some(slot) = slots.first() else {
                return implicit.find_map(|&(field, bank)| isa.implicit_operand(behaviour, field, bank));
            };
            let (mut operand, is_last) = match slot.is_address() {
                true => isa.address_entry(&instruction, slot, entry),
                false => (isa.operand(&instruction, slot), true),
            };
            (slots, entry) = if is_last { (&slots[1..], 0) } else { (slots, entry + 1) };
            if let OperandValue::Register(register) = &mut operand.value {
                register.first += slot.high_bits(*register, vgpr_msb);
            }
            let role = if instruction.words.bit(slot.written_if) { Role::ReadWrite } else { slot.role };
            Some(DecodedOperand { field: slot.name.text(), role, implicit: false, operand })
        })
    }

    #[inline]
    fn implicit_operand(&self, behaviour: &Behaviour, field: &'static str, bank: Bank) -> Option<DecodedOperand> {
        let role = match (behaviour.reads >> bank as u32 & 1, behaviour.writes >> bank as u32 & 1) {
            (0, 0) => return None,
            (_, 0) => Role::Read,
            (0, _) => Role::Write,
            _ => Role::ReadWrite,
        };
        let is_pair = matches!(bank, Bank::Vcc | Bank::Exec) && self.target().wave_size == WaveSize::Wave64;
        let operand = Register::new(bank, 0, 1 + u8::from(is_pair)).into();
        Some(DecodedOperand { field, role, implicit: true, operand })
    }

    /// One entry of an image's address, and whether it is the last.
    #[inline(never)]
    fn address_entry(&self, instruction: &Instruction, slot: &OperandSlot, index: usize) -> (Operand, bool) {
        let mut entries = self.address(instruction, slot).skip(index);
        (Operand::new(entries.next().map_or(OperandValue::Off, OperandValue::Register)), entries.next().is_none())
    }

    #[inline]
    pub(crate) fn sizes<'a>(&'a self, instruction: &'a Instruction) -> Sizes<'a> {
        Sizes { isa: self, layout: instruction.layout(), words: &instruction.words }
    }

    /// The registers of an image's address.
    pub(crate) fn address(&self, instruction: &Instruction, slot: &OperandSlot) -> impl Iterator<Item = Register> {
        let entries = self.sizes(instruction).address_shape(slot).into_iter().zip(slot.field.bytes());
        entries.map(|(count, bits)| Register::new(Bank::Vector, instruction.words.bits(bits) as u16, count))
    }

    /// A reserved code reads as its number.
    #[inline]
    fn operand(&self, instruction: &Instruction, slot: &OperandSlot) -> Operand {
        let words = &instruction.words;
        if let Some(notation) = slot.notation {
            return Operand::new(OperandValue::Integer(notation::number(
                words.field(slot.field),
                notation.sign,
                slot.field,
            )));
        }
        let ((code, half), count) = (slot.code(words), self.sizes(instruction).registers(slot));
        let literal = || instruction.literal().map_or(0, |(_, bits)| bits);
        let meaning = (code < VECTOR_CODES).then(|| self.variant.registers.meanings[usize::from(code)]);
        let (value, storage) = match (self.variant.registers.register_at(code, count), meaning) {
            _ if code == OFF_CODE || count == 0 => (OperandValue::Off, Storage::Shortest),
            (Some(register), _) => (OperandValue::Register(Register { half, ..register }), Storage::Shortest),
            (_, Some(Meaning::Inline)) => match inline_number(code) {
                Number::Integer(value) => (OperandValue::Integer(value), Storage::Shortest),
                Number::Float(value) => (OperandValue::Float(value), Storage::Shortest),
            },
            (_, Some(Meaning::Literal)) if slot.constant == Constant::Signed64 => {
                (OperandValue::Integer((literal() as i32).into()), Storage::Literal)
            }
            (_, Some(Meaning::Literal)) => (OperandValue::Integer((literal() as u32).into()), Storage::Literal),
            (_, Some(Meaning::Literal64)) => (OperandValue::Integer(literal() as i64), Storage::Literal64),
            _ => (OperandValue::Integer(code.into()), Storage::Shortest),
        };
        Operand { value, storage, neg: words.bit(slot.neg), abs: words.bit(slot.abs), sext: words.bit(slot.sext) }
    }

    /// The high register bits that gfx1250 applies after this instruction, given those before it.
    #[inline]
    pub fn vgpr_msb_after(&self, instruction: &Instruction, vgpr_msb: u8) -> u8 {
        if instruction.layout().behaviour.sets_vgpr_msb { instruction.words.0[0] as u8 } else { vgpr_msb }
    }
}

impl OperandSlot {
    /// What `s_set_vgpr_msb` adds to the number of a register here.
    #[inline]
    pub fn high_bits(&self, register: Register, vgpr_msb: u8) -> u16 {
        if register.bank == Bank::Vector { (u16::from(vgpr_msb) >> (2 * self.msb) & 3) << 8 } else { 0 }
    }
}
