//! An instruction before a form is chosen for it, and the ways in which it can fail to fit one.

use arrayvec::ArrayVec;

use crate::constant::{ConstantFault, inline_integer};
use crate::operand::{Half, Operand, OperandValue, Register, Storage};
use crate::register::RegisterFile;
use crate::slot::OperandSlot;
use crate::tables::{Name, Names, NotationId};
use crate::{Error, Mnemonic, Span};

const MAX_OPERANDS: usize = 20;
const MAX_MODIFIERS: usize = 16;

/// What a slot has to know of an operand, as a set: its bank, its size, and whatever else calls for a closer look.
#[derive(Clone, Copy, Debug)]
pub struct Traits(u64);

impl Traits {
    pub const NONE: Traits = Traits(0);
    const ODD: u64 = 1 << 24;
    /// A half, a sign, or a value whose code depends on the slot.
    const IRREGULAR: u64 = 1 << 25;
    const INLINE_INTEGER: u64 = 1 << 26;

    const fn size(count: u8) -> u64 {
        if count <= 32 { 1 << (31 + count) } else { Traits::IRREGULAR }
    }

    /// Those of any `count` registers from a set of banks.
    pub const fn expected(banks: u32, count: u8, may_be_odd: bool) -> Traits {
        Traits((banks as u64 | Traits::size(count) | (may_be_odd as u64 * Traits::ODD)) & !Traits::IRREGULAR)
    }

    pub const fn or_inline_integer(self) -> Traits {
        Traits(self.0 | Traits::INLINE_INTEGER)
    }

    #[inline(always)]
    pub fn are_within(self, others: Traits) -> bool {
        self.0 & !others.0 == 0
    }
}

/// An operand, and where it was written.
#[derive(Clone, Debug)]
pub struct Argument {
    pub traits: Traits,
    /// What stands for it in an operand field, if it is a register or an inline integer.
    pub code: u16,
    pub operand: Operand,
    pub span: Span,
    /// Whether it is a minus sign and a symbol, which negates an integer and not a float.
    pub is_negated_symbol: bool,
}

/// A modifier, and where it was written.
#[derive(Clone, Debug)]
pub struct Modifier {
    pub notation: NotationId,
    pub value: i64,
    pub spelling: Spelt,
    pub span: Span,
}

/// What the text of a modifier said beyond its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelt {
    Plainly,
    /// With a name from this group.
    Named(Names),
    /// As a cache hint to bypass, which shares its value with another.
    Bypass(Names),
    Swizzle,
    /// As a buffer format may be before the last operand.
    EarlyFormat,
}

pub struct Statement {
    pub mnemonic: Mnemonic,
    /// The mnemonic's text.
    pub span: Span,
    /// An image's address list gives one for each entry.
    pub arguments: ArrayVec<Argument, MAX_OPERANDS>,
    /// How many of the arguments are such entries.
    pub listed: u8,
    pub modifiers: ArrayVec<Modifier, MAX_MODIFIERS>,
    /// A bit for each modifier's key.
    pub keys: u128,
    /// The second mnemonic of a dual instruction, or [`Name::NONE`].
    pub partner: Name,
    /// Where that was written, and the count of arguments before it.
    pub partner_place: Option<(Span, usize)>,
    /// Whether any register has `.h`.
    pub has_high_half: bool,
    /// One more than the highest register that is named of each numbered [`Bank`](crate::Bank).
    pub ends: [u16; 4],
}

impl Statement {
    #[inline]
    pub fn new(mnemonic: Mnemonic, span: Span) -> Statement {
        let (arguments, modifiers) = (ArrayVec::new(), ArrayVec::new());
        let (partner, partner_place, has_high_half) = (Name::NONE, None, false);
        let (listed, keys, ends) = (0, 0, [0; 4]);
        Statement { mnemonic, span, arguments, listed, modifiers, keys, partner, partner_place, has_high_half, ends }
    }

    /// Whether the next operand, if it is a register, can be read without knowing its slot or the modifiers.
    #[inline(always)]
    pub fn takes_bare_register(&self) -> bool {
        self.arguments.len() < self.mnemonic.ordinary_operands.into()
    }

    /// The slot for the next operand, in the form that has the most.
    #[inline]
    pub fn next_slot(&self) -> Option<&'static OperandSlot> {
        self.mnemonic.guide().operands().get(self.arguments.len())
    }

    /// Adds a register that the processor has, without any sign.
    #[inline(always)]
    pub fn add_register(&mut self, file: &RegisterFile, register: &Register, span: Span) -> Result<(), Error> {
        let &Register { bank, first, count, half } = register;
        if let Some(end) = self.ends.get_mut(bank as usize) {
            *end = (first + u16::from(count)).max(*end);
        }
        if half == Some(Half::High) {
            self.has_high_half = true;
        }
        let odd = u64::from(first % 2) * Traits::ODD;
        let traits =
            Traits(1 << bank as u8 | Traits::size(count) | odd | (u64::from(half.is_some()) * Traits::IRREGULAR));
        let register = Register { bank, first, count, half };
        let (code, operand) = (file.code_of(register), Operand::new(OperandValue::Register(register)));
        self.push(Argument { traits, code, operand, span, is_negated_symbol: false })
    }

    /// Adds an operand that is no register.
    #[inline(always)]
    pub fn add_value(&mut self, value: OperandValue, span: Span) -> Result<(), Error> {
        let code = if let OperandValue::Integer(value) = value { inline_integer(value) } else { None };
        let traits = Traits(if code.is_some() { Traits::INLINE_INTEGER } else { Traits::IRREGULAR });
        self.push(Argument {
            traits,
            code: code.unwrap_or(0),
            operand: Operand::new(value),
            span,
            is_negated_symbol: false,
        })
    }

    /// Adds any operand, and gives what is kept of it.
    #[inline(never)]
    pub fn add_operand(&mut self, file: &RegisterFile, operand: &Operand, span: Span) -> Result<&mut Argument, Error> {
        match operand.value {
            OperandValue::Register(register) => self.add_register(file, &register, span)?,
            value => self.add_value(value, span)?,
        }
        let added = self.arguments.last_mut().expect("it was just added");
        added.operand = *operand;
        let is_wrapped = operand.neg | operand.abs | operand.sext | (operand.storage != Storage::Shortest);
        added.traits.0 |= u64::from(is_wrapped) * Traits::IRREGULAR;
        Ok(added)
    }

    #[inline(always)]
    fn push(&mut self, argument: Argument) -> Result<(), Error> {
        if self.arguments.len() >= MAX_OPERANDS {
            return Err(Error::new(argument.span, "too many operands"));
        }
        self.arguments.push(argument);
        Ok(())
    }

    #[inline(always)]
    pub fn add_modifier(&mut self, modifier: Modifier) -> Result<(), Error> {
        let key = 1 << modifier.notation.key;
        if self.keys & key != 0 {
            return Err(self.repeated(modifier.notation, modifier.span));
        }
        (self.keys, self.mnemonic.ordinary_operands) = (self.keys | key, 0);
        self.modifiers.try_push(modifier).map_err(|full| Error::new(full.element().span, "too many modifiers"))
    }

    #[cold]
    fn repeated(&self, notation: NotationId, span: Span) -> Error {
        let message = format!("{} is given twice", crate::notation::describe(notation));
        Error::new(span, message).label(self.span_of(notation), "first given here")
    }

    pub fn add_partner(&mut self, name: &[u8], span: Span) -> Result<(), Error> {
        let mut partners = self.mnemonic.all_forms().map(|form| form.layout().partner);
        let Some(partner) = partners.find(|partner| {
            partner.len() == name.len() && *partner != Name::NONE && partner.bytes().eq_ignore_ascii_case(name)
        }) else {
            let message = format!("`{}` cannot be the second half here", String::from_utf8_lossy(name));
            return Err(Error::new(span, message).label(self.span.clone(), "with this first half"));
        };
        (self.partner, self.partner_place) = (partner, Some((span, self.arguments.len())));
        Ok(())
    }

    pub fn modifier(&self, notation: NotationId) -> Option<&Modifier> {
        self.modifiers.iter().find(|modifier| modifier.notation.key == notation.key)
    }

    /// Where a modifier was written, or else the mnemonic.
    pub fn span_of(&self, notation: NotationId) -> Span {
        self.modifier(notation).map_or(&self.span, |modifier| &modifier.span).clone()
    }
}

/// Why a statement does not fit a form. Later variants got further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Partner,
    Count,
    Keys,
    /// The modifier with this index.
    Modifier(u8, Fault),
    /// The argument with this index, and the index of its slot.
    Operand(u8, u8, Fault),
    /// A modifier sets a bit that the form fixes otherwise.
    FixedBits,
}

/// What can be written around an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapper {
    Neg,
    Abs,
    Sext,
    Lit,
}

/// Why one operand or modifier does not fit its slot. It is small, as trying a form is on the common path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Class,
    Size {
        expected: u8,
    },
    AddressList {
        expected: u8,
    },
    NoHalves,
    HalfOutOfReach,
    SourceModifier(Wrapper),
    /// The field has too few bits for this register's code.
    Unencodable,
    Constant(ConstantFault),
    NegatedSymbol,
    NotYetKnown,
    OutOfRange,
    /// It sets an element that the instruction does not have.
    Element,
    WrongHint,
    HintScope,
    NoSwizzle,
    Misaligned,
    HalfConflict,
    /// Another operand has set the bit that [`Switch`](crate::slot::Switch) describes the other way.
    SharedSwitch,
    SecondLiteral,
}
