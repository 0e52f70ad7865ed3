//! Bit fields of little-endian structures.

use std::fmt;

/// A run of up to 64 bits, counted from the start of a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    first: u16,
    pub width: u8,
}

/// `width` bits from bit `shift` of the value at byte `offset`.
pub(crate) const fn bits(offset: u16, shift: u16, width: u8) -> Bits {
    Bits { first: 8 * offset + shift, width }
}

impl Bits {
    /// The largest value that fits.
    pub fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    pub fn get(self, bytes: &[u8]) -> u64 {
        let window = bytes[self.bytes()].iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte));
        (window >> (self.first % 8)) as u64 & self.max()
    }

    pub fn set(self, bytes: &mut [u8], value: u64) {
        let changes = u128::from((self.get(bytes) ^ value) & self.max()) << (self.first % 8);
        for (byte, change) in bytes[self.bytes()].iter_mut().zip(changes.to_le_bytes()) {
            *byte ^= change;
        }
    }

    fn bytes(self) -> std::ops::Range<usize> {
        usize::from(self.first / 8)..usize::from((self.first + u16::from(self.width)).div_ceil(8))
    }
}

/// Bits of one 32-bit word that are stored as given, whatever the named fields say.
///
/// It displays as the directive that says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawBits {
    /// The word's offset in bytes.
    pub offset: u8,
    pub mask: u32,
    pub value: u32,
}

impl RawBits {
    pub const DIRECTIVE: &str = ".wavesmith_raw_bits";

    /// Checks the directive's operands against a structure of `size` bytes.
    pub fn new([offset, mask, value]: [i64; 3], size: usize) -> Result<RawBits, String> {
        let offset = u8::try_from(offset).ok().filter(|&offset| offset % 4 == 0 && usize::from(offset) < size);
        let offset = offset.ok_or_else(|| format!("the offset must be a multiple of 4 from 0 to {}", size - 4))?;
        let mask = u32::try_from(mask).map_err(|_| format!("the mask {mask:#x} does not fit in 32 bits"))?;
        match u32::try_from(value) {
            Ok(value) if value & !mask == 0 => Ok(RawBits { offset, mask, value }),
            _ => Err(format!("the value {value:#x} has bits outside the mask {mask:#x}")),
        }
    }

    pub(crate) fn apply(self, bytes: &mut [u8]) {
        let word = bits(self.offset.into(), 0, 32);
        word.set(bytes, word.get(bytes) & !u64::from(self.mask) | u64::from(self.value));
    }

    /// What turns `said` into `wanted`. Each of `fields` is covered whole or not at all, so that editing its
    /// directive cannot give a mix of both values.
    pub(crate) fn between<const N: usize>(
        said: &[u8; N],
        wanted: &[u8; N],
        fields: impl Iterator<Item = Bits>,
    ) -> Vec<RawBits> {
        let mut masks: [u8; N] = std::array::from_fn(|at| said[at] ^ wanted[at]);
        for field in fields {
            if field.get(&masks) != 0 {
                field.set(&mut masks, u64::MAX);
            }
        }
        let word = |bytes: &[u8], offset: usize| bits(offset as u16, 0, 32).get(bytes) as u32;
        let words = (0..N).step_by(4).map(|offset| {
            let mask = word(&masks, offset);
            RawBits { offset: offset as u8, mask, value: word(wanted, offset) & mask }
        });
        words.filter(|raw| raw.mask != 0).collect()
    }
}

impl fmt::Display for RawBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}, {:#x}, {:#x}", RawBits::DIRECTIVE, self.offset, self.mask, self.value)
    }
}
