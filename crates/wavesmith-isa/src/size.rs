//! Operands whose size depends on an instruction's modifiers: image data and addresses, and matrices.

use arrayvec::ArrayVec;

use crate::Isa;
use crate::bits::Words;
use crate::slot::OperandSlot;
use crate::tables::{
    A16, BLGP, CBSZ, D16, DIM, DMASK, Layout, MATRIX_A_FMT, MATRIX_B_FMT, PACKED_D16, PACKED_GRADIENTS_BY_A16,
    PARTIAL_ADDRESS_LISTS, TFE,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed,
    /// A register for each channel in `dmask`.
    Texels,
    /// Four values of one channel.
    Gathered,
    /// An image address, and the most registers that it can take.
    Address(AddressParts, u8),
    Ray(RayQuery),
    MfmaA,
    MfmaB,
    WmmaA,
    WmmaB,
}

/// What an image address holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressParts(pub u16);

impl AddressParts {
    pub const OFFSET: u16 = 1;
    pub const BIAS: u16 = 1 << 1;
    pub const COMPARE: u16 = 1 << 2;
    pub const GRADIENTS: u16 = 1 << 3;
    /// The gradients have 16 bits each.
    pub const G16: u16 = 1 << 4;
    /// Coordinates to sample at.
    pub const POINT: u16 = 1 << 5;
    /// The coordinates of a texel.
    pub const TEXEL: u16 = 1 << 6;
    /// A level of detail or its clamp, after the coordinates.
    pub const LOD: u16 = 1 << 7;
    /// A level of detail, without coordinates.
    pub const LEVEL: u16 = 1 << 8;

    fn count(self, parts: u16) -> u8 {
        (self.0 & parts).count_ones() as u8
    }

    fn leading(self) -> u8 {
        self.count(Self::OFFSET | Self::BIAS | Self::COMPARE)
    }

    /// The fewest registers that such an address can take.
    fn smallest(self) -> u8 {
        self.leading() + self.count(Self::GRADIENTS) + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayQuery {
    Node32,
    Node64,
    DualNode,
    EightWide,
}

/// The coordinates and gradient pairs of each dimension.
const DIMENSIONS: [(u8, u8); 8] = [(1, 1), (2, 2), (3, 3), (3, 2), (2, 1), (3, 2), (3, 2), (4, 2)];

/// Any image instruction takes an address in one tuple of this size.
pub const ALWAYS_POSSIBLE: u8 = 4;

/// The register count of each entry in an address list.
pub type AddressShape = ArrayVec<u8, 16>;

/// An instruction as far as sizes depend on it.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    pub isa: &'a Isa,
    pub layout: &'a Layout,
    pub words: &'a Words,
}

impl OperandSlot {
    #[inline]
    pub fn is_address(&self) -> bool {
        matches!(self.size, Size::Address(..) | Size::Ray(_))
    }
}

impl Sizes<'_> {
    /// How many registers an operand takes; 0 where it is `off`.
    #[inline]
    pub fn registers(&self, slot: &OperandSlot) -> u8 {
        match slot.size {
            Size::Fixed => {
                slot.grows_by.iter().fold(slot.registers, |count, &bit| count + u8::from(self.words.bit(bit)))
            }
            _ => self.computed(slot),
        }
    }

    #[inline(never)]
    fn computed(&self, slot: &OperandSlot) -> u8 {
        let value = |modifier| self.layout.value_of(modifier, self.words);
        let data = |channels: u8| {
            let is_packed = value(D16) != 0 && self.isa.has(PACKED_D16);
            channels.div_ceil(1 + u8::from(is_packed)) + value(TFE) as u8
        };
        // Formats 0 and 1 have 8 bits to an element, 2 and 3 have 6, and 4 has 4.
        let element_bits = |modifier| [8, 8, 6, 6, 4, 8, 8, 8][value(modifier) as usize % 8];
        match slot.size {
            Size::Fixed => slot.registers,
            Size::Texels => data(value(DMASK).count_ones().max(1) as u8),
            Size::Gathered => data(4),
            Size::MfmaA => element_bits(CBSZ),
            Size::MfmaB => element_bits(BLGP),
            Size::WmmaA => 2 * element_bits(MATRIX_A_FMT),
            Size::WmmaB => 2 * element_bits(MATRIX_B_FMT),
            Size::Address(..) | Size::Ray(_) => self.address_parts(slot).iter().sum(),
        }
    }

    /// The address with as many entries as it can have.
    fn address_parts(&self, slot: &OperandSlot) -> AddressShape {
        let short = self.layout.value_of(A16, self.words) != 0;
        let singles = |count| std::iter::repeat_n(1, usize::from(count)).collect();
        let vectors: &[u8] = match (slot.size, short) {
            (Size::Address(parts, _), _) if self.layout.modifier(DIM).is_none() => {
                return singles(parts.smallest());
            }
            (Size::Address(parts, _), _) => return singles(self.image_address_size(parts, short)),
            (Size::Ray(RayQuery::Node32), false) => &[1, 1, 3, 3, 3],
            (Size::Ray(RayQuery::Node32), true) => &[1, 1, 3, 3],
            (Size::Ray(RayQuery::Node64), false) => &[2, 1, 3, 3, 3],
            (Size::Ray(RayQuery::Node64), true) => &[2, 1, 3, 3],
            (Size::Ray(RayQuery::DualNode), _) => &[2, 2, 3, 3, 2],
            _ => &[2, 2, 3, 3, 1],
        };
        if self.isa.has(PARTIAL_ADDRESS_LISTS) {
            vectors.iter().copied().collect()
        } else {
            singles(vectors.iter().sum())
        }
    }

    fn image_address_size(&self, parts: AddressParts, short: bool) -> u8 {
        let (coordinates, gradient_pairs) = DIMENSIONS[self.layout.value_of(DIM, self.words) as usize % 8];
        let components = coordinates * parts.count(AddressParts::POINT | AddressParts::TEXEL)
            + parts.count(AddressParts::LOD | AddressParts::LEVEL);
        let packs_gradients = parts.count(AddressParts::G16) != 0 || (short && self.isa.has(PACKED_GRADIENTS_BY_A16));
        let gradients = if packs_gradients { gradient_pairs.next_multiple_of(2) } else { 2 * gradient_pairs };
        parts.leading() + components.div_ceil(1 + u8::from(short)) + gradients * parts.count(AddressParts::GRADIENTS)
    }

    /// The address as this form holds it. Where the form has too few fields, the last takes the rest.
    pub fn address_shape(&self, slot: &OperandSlot) -> AddressShape {
        let mut shape = self.address_parts(slot);
        let fields = slot.field.bytes().count();
        if shape.len() > fields {
            shape[fields - 1] = shape[fields - 1..].iter().sum();
            shape.truncate(fields);
        }
        shape
    }

    /// Whether an address in one tuple may have `count` registers, where it needs `expected`.
    pub fn allows_address(&self, slot: &OperandSlot, count: u8, expected: u8) -> bool {
        match slot.size {
            Size::Address(parts, largest) if self.layout.modifier(DIM).is_none() => {
                (parts.smallest()..=largest.max(ALWAYS_POSSIBLE)).contains(&count)
                    || (count == 8 && largest > ALWAYS_POSSIBLE)
            }
            // Older assemblers had no tuples of five to seven registers.
            Size::Address(..) if count == 8 && slot.field.width() == 8 => (5..=8).contains(&expected),
            _ => count == expected,
        }
    }
}
