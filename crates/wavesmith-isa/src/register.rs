//! Registers: their names, and the codes that stand for them in operand fields.

use std::fmt;

use crate::operand::{Bank, Half, Register};
use crate::text::Text;

/// Codes below this are scalar registers and constants.
pub const VECTOR_CODES: u16 = 256;
pub const ACCUMULATOR_CODES: u16 = 512;
/// No field holds this code; it stands for `off`.
pub const OFF_CODE: u16 = 768;
pub const VCC_CODE: u16 = 106;
pub const FIRST_CONSTANT_CODE: u16 = 128;
pub const LITERAL_CODE: u16 = 255;
pub const LITERAL64_CODE: u16 = 254;

const BANK_COUNT: usize = Bank::FlatScratchBase as usize + 1;

/// What a code below [`VECTOR_CODES`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Register(Bank, u8),
    Inline,
    Literal,
    Literal64,
    Reserved,
}

/// The registers of a variant.
pub struct RegisterFile {
    /// Each bank's first code and size.
    banks: [(u16, u16); BANK_COUNT],
    /// The number of the bank whose prefix is this letter. As a constant, it would be compiled into branches that predict badly.
    by_letter: [u8; 256],
    pub meanings: [Meaning; 256],
    /// For each 9-bit code, the words of literal that it calls for, or [`RegisterFile::INVALID`].
    pub demands: [u8; 512],
}

impl RegisterFile {
    pub const INVALID: u8 = 4;

    pub const fn new(banks: &[(Bank, u16, u16)], has_inverse_two_pi: bool, has_literal64: bool) -> RegisterFile {
        let (by_letter, meanings) = ([u8::MAX; 256], [Meaning::Reserved; 256]);
        let mut file = RegisterFile { banks: [(0, 0); BANK_COUNT], by_letter, meanings, demands: [0; 512] };
        file.by_letter[b'v' as usize] = Bank::Vector as u8;
        file.by_letter[b's' as usize] = Bank::Scalar as u8;
        file.by_letter[b'a' as usize] = Bank::Accumulator as u8;
        let mut index = 0;
        while index < banks.len() {
            let (bank, first, count) = banks[index];
            file.banks[bank as usize] = (first, count);
            let mut code = first;
            let named = if count == 0 { 1 + bank.is_pair() as u16 } else { count };
            while code < first + named && code < VECTOR_CODES {
                file.meanings[code as usize] = Meaning::Register(bank, (code - first) as u8);
                code += 1;
            }
            index += 1;
        }
        let mut code = 0;
        while code < VECTOR_CODES {
            (file.meanings[code as usize], file.demands[code as usize]) = match (code, file.meanings[code as usize]) {
                (128..=208 | 240..=247, _) => (Meaning::Inline, 0),
                (248, _) if has_inverse_two_pi => (Meaning::Inline, 0),
                (LITERAL_CODE, _) => (Meaning::Literal, 1),
                (LITERAL64_CODE, _) if has_literal64 => (Meaning::Literal64, 2),
                (_, Meaning::Reserved) => (Meaning::Reserved, RegisterFile::INVALID),
                (_, meaning) => (meaning, 0),
            };
            code += 1;
        }
        file
    }

    /// The numbered bank whose prefix is this letter.
    #[inline(always)]
    pub fn bank_of(&self, letter: u8) -> Option<Bank> {
        match self.by_letter[usize::from(letter)] {
            0 => Some(Bank::Vector),
            1 => Some(Bank::Accumulator),
            2 => Some(Bank::Scalar),
            _ => None,
        }
    }

    /// How many registers a bank has here.
    #[inline]
    pub fn size_of(&self, bank: Bank) -> u16 {
        self.banks[bank as usize].1
    }

    /// Whether the bank is gone from the hardware, though its code still has that name.
    pub fn is_retired(&self, bank: Bank) -> bool {
        matches!(self.banks[bank as usize], (1.., 0))
    }

    #[inline]
    pub fn code_of(&self, register: Register) -> u16 {
        self.banks[register.bank as usize].0 + register.first
    }

    /// The `count` registers that start at a code, if it names any.
    #[inline]
    pub fn register_at(&self, code: u16, count: u8) -> Option<Register> {
        let (bank, first) = match code {
            ..VECTOR_CODES => match self.meanings[usize::from(code)] {
                // The hardware ignores the low bits of a scalar tuple's number.
                Meaning::Register(bank @ (Bank::Scalar | Bank::Trap), first) => {
                    (bank, u16::from(first) & !(scalar_alignment(count) - 1))
                }
                Meaning::Register(bank, first) => (bank, first.into()),
                _ => return None,
            },
            VECTOR_CODES..ACCUMULATOR_CODES => (Bank::Vector, code - VECTOR_CODES),
            ACCUMULATOR_CODES..OFF_CODE => (Bank::Accumulator, code - ACCUMULATOR_CODES),
            OFF_CODE.. => return None,
        };
        Some(Register { bank, first, count, half: None })
    }
}

/// A scalar tuple starts at a multiple of this.
#[inline]
pub fn scalar_alignment(count: u8) -> u16 {
    1 + u16::from(count > 1) + 2 * u16::from(count > 2)
}

impl Bank {
    /// Whether its registers are written with a number.
    #[inline]
    pub(crate) fn is_numbered(self) -> bool {
        matches!(self, Bank::Vector | Bank::Accumulator | Bank::Scalar | Bank::Trap)
    }

    /// Whether it has a `_lo` and a `_hi` register.
    const fn is_pair(self) -> bool {
        matches!(self, Bank::Vcc | Bank::Exec | Bank::FlatScratch | Bank::XnackMask | Bank::Tba | Bank::Tma)
    }

    /// The prefix of a numbered bank, or the name of another.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Bank::Vector => "v",
            Bank::Accumulator => "a",
            Bank::Scalar => "s",
            Bank::Trap => "ttmp",
            Bank::Vcc => "vcc",
            Bank::Exec => "exec",
            Bank::FlatScratch => "flat_scratch",
            Bank::XnackMask => "xnack_mask",
            Bank::Tba => "tba",
            Bank::Tma => "tma",
            Bank::M0 => "m0",
            Bank::Null => "null",
            Bank::Scc => "src_scc",
            Bank::Vccz => "src_vccz",
            Bank::Execz => "src_execz",
            Bank::LdsDirect => "src_lds_direct",
            Bank::SharedBase => "src_shared_base",
            Bank::SharedLimit => "src_shared_limit",
            Bank::PrivateBase => "src_private_base",
            Bank::PrivateLimit => "src_private_limit",
            Bank::PopsExitingWaveId => "src_pops_exiting_wave_id",
            Bank::FlatScratchBase => "src_flat_scratch_base",
        }
    }

    /// The numbered bank with a prefix of several letters that starts these eight bytes, and that prefix's length.
    #[inline(always)]
    pub(crate) fn starting(window: u64) -> Option<(Bank, usize)> {
        let starts_with = |prefix: [u8; 4], bits: u32| (window as u32 ^ u32::from_le_bytes(prefix)) << (32 - bits) == 0;
        starts_with(*b"acc ", 24)
            .then_some((Bank::Accumulator, 3))
            .or(starts_with(*b"ttmp", 32).then_some((Bank::Trap, 4)))
    }
}

impl Register {
    /// `count` registers from `first` on.
    pub const fn new(bank: Bank, first: u16, count: u8) -> Register {
        Register { bank, first, count, half: None }
    }

    /// The register with a name of its own, such as `vcc_lo` or `m0`.
    pub fn named(name: &[u8]) -> Option<Register> {
        let (stem, first, count) = match name {
            [stem @ .., b'_', b'l', b'o'] => (stem, 0, 1),
            [stem @ .., b'_', b'h', b'i'] => (stem, 1, 1),
            _ => (name, 0, 2),
        };
        let single = |bank| (count == 2).then_some(Register::new(bank, 0, 1));
        let bank = match stem {
            b"vcc" => Bank::Vcc,
            b"exec" => Bank::Exec,
            b"flat_scratch" => Bank::FlatScratch,
            b"xnack_mask" => Bank::XnackMask,
            b"tba" => Bank::Tba,
            b"tma" => Bank::Tma,
            b"src_flat_scratch_base" if count == 1 => Bank::FlatScratchBase,
            b"m0" => return single(Bank::M0),
            b"null" => return single(Bank::Null),
            _ => {
                return single(match stem.trim_prefix(b"src_") {
                    b"scc" => Bank::Scc,
                    b"vccz" => Bank::Vccz,
                    b"execz" => Bank::Execz,
                    b"lds_direct" => Bank::LdsDirect,
                    b"shared_base" => Bank::SharedBase,
                    b"shared_limit" => Bank::SharedLimit,
                    b"private_base" => Bank::PrivateBase,
                    b"private_limit" => Bank::PrivateLimit,
                    b"pops_exiting_wave_id" => Bank::PopsExitingWaveId,
                    _ => return None,
                });
            }
        };
        Some(Register::new(bank, first, count))
    }

    /// One past the last register.
    #[inline]
    pub fn end(self) -> u16 {
        self.first.saturating_add(self.count.into())
    }

    /// Whether the two have a register in common.
    pub fn overlaps(self, other: Register) -> bool {
        self.bank == other.bank && self.first < other.end() && other.first < self.end()
    }

    #[inline]
    pub(crate) fn print(self, text: &mut Text) {
        match self.bank {
            Bank::Vector | Bank::Accumulator | Bank::Scalar => text.push(b"vas"[self.bank as usize]),
            bank => text.push_str(bank.name()),
        }
        if !self.bank.is_numbered() {
            if (self.bank.is_pair() && self.count == 1) || self.first == 1 || self.bank == Bank::FlatScratchBase {
                text.push_block(if self.first == 0 { b"_lo" } else { b"_hi" }, 3);
            }
        } else if self.count == 1 {
            text.push_decimal(self.first.into());
        } else {
            text.push(b'[');
            text.push_decimal(self.first.into());
            text.push(b':');
            text.push_decimal(i64::from(self.end()) - 1);
            text.push(b']');
        }
        if let Some(half) = self.half {
            text.push_block(if half == Half::Low { b".l" } else { b".h" }, 2);
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::new();
        self.print(&mut text);
        text.fmt(f)
    }
}
