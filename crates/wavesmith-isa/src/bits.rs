//! An instruction's words, and the bit fields in them.

use std::ops::{BitAnd, BitXor};

use wide::u32x4;

/// The longest instruction has this many words.
pub const MAX_WORDS: usize = 5;

/// An instruction's words, then one that holds [`Bit::ZERO`] and a one, so that absent fields need no branch.
/// With eight in all, no position is out of bounds.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Words(pub [u32; 8]);

/// The first four words of an instruction, or a mask over them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad(u32x4);

impl Quad {
    pub const fn new(bits: u128) -> Quad {
        Quad(u32x4::from_array([bits as u32, (bits >> 32) as u32, (bits >> 64) as u32, (bits >> 96) as u32]))
    }

    #[inline(always)]
    pub fn from_bytes(bytes: &[u8; 16]) -> Quad {
        match cfg!(target_endian = "little") {
            true => Quad(u32x4::from_ne_bytes(*bytes)),
            false => Quad::new(u128::from_le_bytes(*bytes)),
        }
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self == Quad::new(0)
    }
}

impl BitAnd for Quad {
    type Output = Quad;

    #[inline(always)]
    fn bitand(self, other: Quad) -> Quad {
        Quad(self.0 & other.0)
    }
}

impl BitXor for Quad {
    type Output = Quad;

    #[inline(always)]
    fn bitxor(self, other: Quad) -> Quad {
        Quad(self.0 ^ other.0)
    }
}

/// One bit, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bit(pub u8);

/// Consecutive bits, by position and width. Only address lists cross a word's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub u8, pub u8);

/// Up to three runs of bits, least significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field(pub [Bits; 3]);

impl Bit {
    pub const ZERO: Bit = Bit(160);
}

impl Bits {
    pub const NONE: Bits = Bits(Bit::ZERO.0, 0);

    #[inline]
    pub fn max(self) -> u32 {
        ((1u64 << (self.1 & 63)) - 1) as u32
    }
}

impl Field {
    pub const NONE: Field = Field([Bits::NONE; 3]);

    #[inline]
    pub fn width(self) -> u32 {
        self.0.iter().map(|bits| u32::from(bits.1)).sum()
    }

    #[inline]
    pub fn max(self) -> u32 {
        ((1u64 << self.width()) - 1) as u32
    }

    /// The first word with `value` in this field.
    #[inline]
    pub fn placed(self, value: u32) -> u32 {
        let [low, high, _] = self.0;
        (value & low.max()) << low.0 | (value >> low.1 & high.max()).unbounded_shl(high.0.into())
    }

    /// The field as a list of bytes.
    pub fn bytes(self) -> impl Iterator<Item = Bits> {
        self.0.into_iter().flat_map(|Bits(start, width)| (0..width / 8).map(move |index| Bits(start + 8 * index, 8)))
    }
}

impl Words {
    #[inline]
    pub fn new(low: Quad, fifth: u32) -> Words {
        let mut words = [0, 0, 0, 0, fifth, 0b10, 0, 0];
        words[..4].copy_from_slice(&low.0.to_array());
        Words(words)
    }

    /// The first four words.
    #[inline(always)]
    pub fn low(&self) -> Quad {
        Quad(u32x4::from_array(self.0.as_chunks().0[0]))
    }

    /// The first two words.
    #[inline]
    pub fn first_two(&self) -> u64 {
        u64::from(self.0[1]) << 32 | u64::from(self.0[0])
    }

    #[inline]
    fn from(&self, position: u8) -> u32 {
        self.0[usize::from(position / 32)] >> (position % 32)
    }

    #[inline]
    pub fn bit(&self, bit: Bit) -> bool {
        self.from(bit.0) & 1 != 0
    }

    #[inline]
    pub fn bits(&self, bits: Bits) -> u32 {
        self.from(bits.0) & bits.max()
    }

    #[inline]
    pub fn field(&self, Field([low, middle, high]): Field) -> u32 {
        if middle.1 == 0 {
            return self.bits(low);
        }
        self.bits(low) | (self.bits(middle) | self.bits(high) << middle.1) << low.1
    }
}

/// Words being filled in. Fields may share bits, as long as they agree on them.
pub struct Draft<'a> {
    pub words: &'a mut Words,
    written: [u32; 8],
}

impl<'a> Draft<'a> {
    #[inline]
    pub fn new(words: &'a mut Words, template: Quad) -> Self {
        *words = Words::new(template, 0);
        Draft { words, written: [0, 0, 0, 0, 0, u32::MAX, 0, 0] }
    }

    /// Stores a value that fits in bits that are clear, and that no other field has.
    #[inline]
    pub fn fill(&mut self, bits: Bits, value: u32) {
        self.words.0[usize::from(bits.0 / 32)] |= value << (bits.0 % 32);
    }

    /// Stores the low bits of `value`, and tells whether they agree with what was stored there before.
    #[inline]
    #[must_use]
    pub fn put_bits(&mut self, bits: Bits, value: u32) -> bool {
        let (index, shift) = (usize::from(bits.0 / 32), bits.0 % 32);
        let mask = bits.max() << shift;
        let changes = (self.words.0[index] ^ value << shift) & mask;
        let agrees = changes & self.written[index] == 0;
        self.words.0[index] ^= changes;
        self.written[index] |= mask;
        agrees
    }

    /// Stores the low bits of `value`, whatever was stored there before.
    pub fn overwrite(&mut self, field: Field, value: u32) {
        let mut rest = value;
        for bits in field.0.into_iter().filter(|bits| bits.0 < Bit::ZERO.0) {
            let _ = self.put_bits(bits, rest);
            rest = rest.unbounded_shr(bits.1.into());
        }
    }

    #[inline]
    #[must_use]
    pub fn put_bit(&mut self, bit: Bit, value: bool) -> bool {
        self.put_bits(Bits(bit.0, 1), value.into())
    }

    #[inline(always)]
    #[must_use]
    pub fn put(&mut self, Field([low, middle, high]): Field, value: u32) -> bool {
        self.put_bits(low, value)
            && (middle.1 == 0
                || self.put_bits(middle, value >> low.1) && self.put_bits(high, value >> (low.1 + middle.1)))
    }
}
