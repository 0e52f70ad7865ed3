//! An instruction before a form is chosen for it, and the ways in which it can fail to fit one.

use arrayvec::ArrayVec;

use crate::constant::ConstantFault;
use crate::operand::Operand;
use crate::tables::{Name, Names, NotationId};
use crate::{Error, Mnemonic, Span};

const MAX_OPERANDS: usize = 20;
const MAX_MODIFIERS: usize = 16;

/// An operand, and where it was written.
#[derive(Clone, Debug)]
pub struct Argument {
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
    pub listed: usize,
    pub modifiers: ArrayVec<Modifier, MAX_MODIFIERS>,
    /// A bit for each modifier's key.
    pub keys: u128,
    /// The second half of a dual instruction: its mnemonic, where that was written, and the count of arguments before.
    pub partner: Option<(Name, Span, usize)>,
    /// Whether any register has `.h`.
    pub has_high_half: bool,
}

impl Statement {
    #[inline]
    pub fn new(mnemonic: Mnemonic, span: Span) -> Statement {
        let (arguments, modifiers) = (ArrayVec::new(), ArrayVec::new());
        Statement { mnemonic, span, arguments, listed: 0, modifiers, keys: 0, partner: None, has_high_half: false }
    }

    #[inline(always)]
    pub fn add_argument(&mut self, argument: Argument) -> Result<(), Error> {
        if self.arguments.is_full() {
            return Err(Error::new(argument.span, "too many operands"));
        }
        self.arguments.push(argument);
        Ok(())
    }

    #[inline]
    pub fn add_modifier(&mut self, modifier: Modifier) -> Result<(), Error> {
        let key = 1 << modifier.notation.key;
        if self.keys & key != 0 {
            let earlier = self.modifier(modifier.notation).map_or(0..0, |earlier| earlier.span.clone());
            let message = format!("{} is given twice", crate::notation::describe(modifier.notation));
            return Err(Error::new(modifier.span, message).label(earlier, "first given here"));
        }
        self.keys |= key;
        self.modifiers.try_push(modifier).map_err(|full| Error::new(full.element().span, "too many modifiers"))
    }

    pub fn add_partner(&mut self, name: &[u8], span: Span) -> Result<(), Error> {
        let mut partners = self.mnemonic.all_forms().map(|form| form.layout().partner);
        let Some(partner) = partners.find(|partner| {
            partner.len() == name.len() && *partner != Name::NONE && partner.bytes().eq_ignore_ascii_case(name)
        }) else {
            let message = format!("`{}` cannot be the second half here", String::from_utf8_lossy(name));
            return Err(Error::new(span, message).label(self.span.clone(), "with this first half"));
        };
        self.partner = Some((partner, span, self.arguments.len()));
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
