//! Ways to move data between lanes: DPP controls and `swizzle(...)`.

use wavesmith_target::Generation;

use super::{print_each, print_list};
use crate::parse::Parser;
use crate::tables::{DPP_ROW_BROADCAST, DPP_ROW_SHARING, DPP_WAVE_CONTROLS, Feature, SWIZZLE_FFT_ROTATE};
use crate::{Error, Isa, Text, explain};

pub(super) struct Control {
    pub name: &'static str,
    /// The code for the first of the arguments; the others count on from it.
    code: u32,
    arguments: Arguments,
    scope: Feature,
}

enum Arguments {
    None,
    Quad,
    From(u32, u32),
    OneOf(&'static [u32]),
}

const EVERYWHERE: Feature = Feature(u64::MAX);
const ROW_SHARE: u32 = 0x150;

#[rustfmt::skip]
pub(super) const CONTROLS: [Control; 14] = [
    Control { name: "quad_perm",       code: 0x000,     arguments: Arguments::Quad,             scope: EVERYWHERE },
    Control { name: "row_shl",         code: 0x101,     arguments: Arguments::From(1, 15),      scope: EVERYWHERE },
    Control { name: "row_shr",         code: 0x111,     arguments: Arguments::From(1, 15),      scope: EVERYWHERE },
    Control { name: "row_ror",         code: 0x121,     arguments: Arguments::From(1, 15),      scope: EVERYWHERE },
    Control { name: "wave_shl",        code: 0x130,     arguments: Arguments::From(1, 1),       scope: DPP_WAVE_CONTROLS },
    Control { name: "wave_rol",        code: 0x134,     arguments: Arguments::From(1, 1),       scope: DPP_WAVE_CONTROLS },
    Control { name: "wave_shr",        code: 0x138,     arguments: Arguments::From(1, 1),       scope: DPP_WAVE_CONTROLS },
    Control { name: "wave_ror",        code: 0x13c,     arguments: Arguments::From(1, 1),       scope: DPP_WAVE_CONTROLS },
    Control { name: "row_mirror",      code: 0x140,     arguments: Arguments::None,             scope: EVERYWHERE },
    Control { name: "row_half_mirror", code: 0x141,     arguments: Arguments::None,             scope: EVERYWHERE },
    Control { name: "row_bcast",       code: 0x142,     arguments: Arguments::OneOf(&[15, 31]), scope: DPP_WAVE_CONTROLS },
    Control { name: "row_newbcast",    code: ROW_SHARE, arguments: Arguments::From(0, 15),      scope: DPP_ROW_BROADCAST },
    Control { name: "row_share",       code: ROW_SHARE, arguments: Arguments::From(0, 15),      scope: DPP_ROW_SHARING },
    Control { name: "row_xmask",       code: 0x160,     arguments: Arguments::From(0, 15),      scope: DPP_ROW_SHARING },
];

/// Whether a control gives every lane of a row the same value, which is all that 64-bit instructions can do.
pub fn shares_row(code: u32) -> bool {
    code & !15 == ROW_SHARE
}

impl Control {
    fn count(&self) -> u32 {
        match self.arguments {
            Arguments::None => 1,
            Arguments::Quad => 256,
            Arguments::From(first, last) => last - first + 1,
            Arguments::OneOf(values) => values.len() as u32,
        }
    }
}

pub(super) fn print_control(isa: &Isa, code: u32, text: &mut Text) {
    let mut controls = CONTROLS.iter().filter(|control| isa.has(control.scope));
    let Some(control) = controls.find(|control| code.wrapping_sub(control.code) < control.count()) else {
        return text.push_str("/* Invalid dpp_ctrl value */");
    };
    text.push_str(control.name);
    match control.arguments {
        Arguments::None => {}
        Arguments::Quad => {
            text.push(b':');
            print_list(code, 4, 2, text);
        }
        Arguments::From(first, _) => print_each(":", &[first + code - control.code], text),
        Arguments::OneOf(values) => print_each(":", &[values[(code - control.code) as usize]], text),
    }
}

const QUAD_MODE: u32 = 0x8000;
const ROTATE_MODE: u32 = 0xc000;
const FFT_MODE: u32 = 0xe000;
const SWIZZLE_MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];
const LANE_BITS: i64 = 31;

/// Each lane reads from the lane whose number is its own after these three operations.
fn bitmask(and: i64, or: i64, xor: i64) -> i64 {
    and | or << 5 | xor << 10
}

impl Parser<'_, '_> {
    pub(super) fn lane_control(&mut self, word: &[u8]) -> Result<i64, Error> {
        let start = self.cursor.position();
        let controls = CONTROLS.iter().filter(|control| self.isa.has(control.scope));
        let Some(control) = controls.clone().find(|control| control.name.as_bytes() == word) else {
            let span = start.saturating_sub(word.len() + 1)..start;
            return Err(explain::not_among(word, controls.map(|control| control.name), span));
        };
        let index = match control.arguments {
            Arguments::None => 0,
            Arguments::Quad => self.packed_list("a lane", 4..=4, 2)?,
            Arguments::From(first, last) => self.bounded(control.name, first.into(), last.into())? - i64::from(first),
            Arguments::OneOf(values) => {
                let value = self.constant()?;
                let index = values.iter().position(|&allowed| value == allowed.into());
                let message = || format!("`{}` takes one of {values:?}, not {value}", control.name);
                index.ok_or_else(|| Error::new(self.span_from(start), message()))? as i64
            }
        };
        Ok(i64::from(control.code) + index)
    }

    /// Before GFX11, `bound_ctrl:0` is the old spelling of `bound_ctrl:1`.
    pub(super) fn bound_control(&mut self) -> Result<i64, Error> {
        Ok(self.bounded("bound_ctrl", 0, 1)? | i64::from(self.isa.target().generation() < Generation::Gfx11))
    }

    /// Takes what follows `swizzle(`.
    pub(super) fn swizzle(&mut self) -> Result<i64, Error> {
        let (mode, span) = self.word();
        let modes = &SWIZZLE_MODES[..if self.isa.has(SWIZZLE_FFT_ROTATE) { 7 } else { 5 }];
        if !modes.iter().any(|name| name.as_bytes() == mode) {
            return Err(explain::not_among(mode, modes.iter().copied(), span));
        }
        let packed = match mode {
            b"QUAD_PERM" => (0..4).try_fold(QUAD_MODE.into(), |packed: i64, index| {
                Ok::<_, Error>(packed | self.next_argument("a lane", 0, 3)? << (2 * index))
            })?,
            b"BITMASK_PERM" => self.lane_pattern()?,
            b"BROADCAST" => {
                let size = self.group_size(2, 32)?;
                bitmask(LANE_BITS - size + 1, self.next_argument("the lane", 0, size - 1)?, 0)
            }
            b"SWAP" => bitmask(LANE_BITS, 0, self.group_size(1, 16)?),
            b"REVERSE" => bitmask(LANE_BITS, 0, self.group_size(2, 32)? - 1),
            b"FFT" => i64::from(FFT_MODE) | self.next_argument("the pattern", 0, 31)?,
            _ => {
                let direction = self.next_argument("the direction", 0, 1)?;
                i64::from(ROTATE_MODE) | direction << 10 | self.next_argument("the distance", 0, 31)? << 5
            }
        };
        self.expect(b')').map(|()| packed)
    }

    pub(super) fn next_argument(&mut self, what: &str, min: i64, max: i64) -> Result<i64, Error> {
        self.expect(b',')?;
        self.bounded(what, min, max)
    }

    fn group_size(&mut self, min: i64, max: i64) -> Result<i64, Error> {
        self.expect(b',')?;
        self.cursor.skip_space();
        let start = self.cursor.position();
        match self.bounded("the group size", min, max)? {
            size if size.count_ones() == 1 => Ok(size),
            size => {
                Err(Error::new(self.span_from(start), format!("the group size must be a power of two, not {size}")))
            }
        }
    }

    /// Takes five quoted characters: each clears (`0`), sets (`1`), preserves (`p`) or inverts (`i`) a bit of the lane.
    fn lane_pattern(&mut self) -> Result<i64, Error> {
        self.expect(b',')?;
        self.expect(b'"')?;
        let (pattern, span) = self.word();
        if pattern.len() != 5 || !pattern.iter().all(|character| b"01pi".contains(character)) {
            return Err(Error::new(span, "expected five characters, each `0`, `1`, `p` or `i`"));
        }
        let mask =
            |characters: &[u8]| pattern.iter().fold(0, |mask, byte| mask << 1 | i64::from(characters.contains(byte)));
        self.expect(b'"').map(|()| bitmask(mask(b"pi"), mask(b"1"), mask(b"i")))
    }
}

pub(super) fn print_swizzle(isa: &Isa, value: u32, text: &mut Text) {
    let (and, or, xor) = (value & 31, value >> 5 & 31, value >> 10 & 31);
    let (is_permutation, group) = (and == 31 && or == 0, 32 - and);
    let quad = [0, 2, 4, 6].map(|shift| value >> shift & 3);
    let (mode, arguments): (_, &[u32]) = match value {
        FFT_MODE.. if isa.has(SWIZZLE_FFT_ROTATE) => ("FFT", &[and]),
        ROTATE_MODE.. if isa.has(SWIZZLE_FFT_ROTATE) => ("ROTATE", &[xor & 1, or]),
        _ if value & !0xff == QUAD_MODE => ("QUAD_PERM", &quad),
        QUAD_MODE.. => return text.push_decimal(value.into()),
        _ if is_permutation && xor.is_power_of_two() => ("SWAP", &[xor]),
        _ if is_permutation && xor > 0 && (xor + 1).is_power_of_two() => ("REVERSE", &[xor + 1]),
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => ("BROADCAST", &[group, or]),
        _ => ("BITMASK_PERM", &[]),
    };
    text.push_str("swizzle(");
    text.push_str(mode);
    print_each(",", arguments, text);
    if arguments.is_empty() {
        let (from_zero, from_one) = (or ^ xor, (and | or) ^ xor);
        text.push_str(",\"");
        (0..5).rev().for_each(|bit| text.push(b"0ip1"[((from_zero >> bit & 1) | (from_one >> bit & 1) << 1) as usize]));
        text.push(b'"');
    }
    text.push(b')');
}
