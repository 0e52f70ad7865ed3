//! The text of operands that have been printed, so that printing one again is a copy.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::register::OFF_CODE;
use crate::tables::VARIANTS;
use crate::{Isa, Text};

/// Operands in one column have the same text for the same code. Their sizes are these, or else half a register.
const SIZES: [u8; 6] = [1, 2, 3, 4, 8, 16];
const COLUMNS: usize = 2 * (SIZES.len() + 1);
const CODES: usize = OFF_CODE as usize + 1;

/// How a register's text follows from its code. An operand's slot has a column for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// A low half is printed as the whole register.
    Whole,
    Halves,
    /// It takes more than the code.
    Contextual,
}

/// Where a column starts in a [`Memo`].
#[derive(Clone, Copy)]
pub struct Column(u16);

impl Column {
    /// No code is in this one.
    pub const NONE: Column = Column((COLUMNS * CODES) as u16);

    /// The column for so many registers, or for half of one if that is `None`.
    pub const fn new(registers: Option<u8>, after_comma: bool) -> Column {
        let mut size = 0;
        while size < SIZES.len() && !matches!(registers, Some(count) if count == SIZES[size]) {
            size += 1;
        }
        match registers {
            Some(_) if size == SIZES.len() => Column::NONE,
            _ => Column(((2 * size + after_comma as usize) * CODES) as u16),
        }
    }
}

/// A separator and an operand, with their length in the last byte. While that is 0, there is no text.
pub struct Entry([AtomicU64; 2]);

impl Entry {
    /// Appends the text, and tells whether there is one.
    #[inline(always)]
    pub fn push_to(&self, text: &mut Text) -> bool {
        let high = self.0[1].load(Ordering::Acquire);
        if high == 0 {
            return false;
        }
        text.push_with(|room: &mut [u8; 16]| {
            room[..8].copy_from_slice(&self.0[0].load(Ordering::Relaxed).to_le_bytes());
            room[8..].copy_from_slice(&high.to_le_bytes());
            (high >> 56) as usize
        });
        true
    }

    /// Keeps a text, unless it is too long. Threads that race to do so all store the same.
    pub fn keep(&self, text: &[u8]) {
        let mut block = [0; 16];
        if let Some(room) = block[..15].get_mut(..text.len()) {
            room.copy_from_slice(text);
            block[15] = text.len() as u8;
            let bits = u128::from_le_bytes(block);
            self.0[0].store(bits as u64, Ordering::Relaxed);
            self.0[1].store((bits >> 64) as u64, Ordering::Release);
        }
    }
}

/// One variant's entries, by column and then by code. The parts that are never used take no memory.
pub struct Memo([Entry; COLUMNS * CODES]);

impl Memo {
    pub fn of(isa: &Isa) -> &'static Memo {
        static MEMOS: [Memo; VARIANTS.len()] =
            [const { Memo([const { Entry([AtomicU64::new(0), AtomicU64::new(0)]) }; COLUMNS * CODES]) };
                VARIANTS.len()];
        &MEMOS[isa.variant.bit.trailing_zeros() as usize]
    }

    #[inline(always)]
    pub fn get(&self, column: Column, code: u16) -> Option<&Entry> {
        self.0.get(usize::from(column.0) + usize::from(code))
    }
}

impl PartialEq for Memo {
    fn eq(&self, other: &Memo) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Memo {}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}
