//! The functions that expressions may call. Compilers use them to leave register counts to the assembler.

use wavesmith_kernel::{Resources, SpecialSgprs, waves_by_sgprs, waves_by_vgprs};
use wavesmith_target::{Generation, Target};

/// A function in an expression.
#[derive(Clone, Copy, Debug)]
pub enum Function {
    Max,
    Or,
    AlignTo,
    ExtraSgprs,
    TotalVgprs,
    Occupancy,
}

impl Function {
    #[inline(never)]
    pub fn named(name: &[u8]) -> Option<Function> {
        Some(match name {
            b"max" => Function::Max,
            b"or" => Function::Or,
            b"alignto" => Function::AlignTo,
            b"extrasgprs" => Function::ExtraSgprs,
            b"totalnumvgprs" => Function::TotalVgprs,
            b"occupancy" => Function::Occupancy,
            _ => return None,
        })
    }

    /// `None` if it takes any number from one on.
    pub fn argument_count(self) -> Option<usize> {
        match self {
            Function::Max | Function::Or => None,
            Function::AlignTo | Function::TotalVgprs => Some(2),
            Function::ExtraSgprs => Some(3),
            Function::Occupancy => Some(7),
        }
    }

    /// The result for as many arguments as [`Function::argument_count`] says.
    pub fn evaluate(self, arguments: &[i64], target: Option<&Target>) -> Result<i64, String> {
        let resources = || {
            let target = target.ok_or("this function depends on the processor, and none has been chosen")?;
            Ok::<_, String>(Resources::new(target.processor, target.wave_size))
        };
        let unsigned = |index: usize| arguments[index] as u64;
        Ok(match self {
            Function::Max => arguments.iter().fold(i64::MIN, |most, &next| most.max(next)),
            Function::Or => arguments.iter().fold(0, |bits, next| bits | next),
            Function::AlignTo if arguments[1] == 0 => return Err("`alignto` cannot align to 0".into()),
            Function::AlignTo => unsigned(0).div_ceil(unsigned(1)).wrapping_mul(unsigned(1)) as i64,
            Function::ExtraSgprs => {
                let [vcc, flat_scratch, xnack_mask] = std::array::from_fn(|index| arguments[index] != 0);
                resources()?.extra_sgprs(SpecialSgprs { vcc, flat_scratch, xnack_mask }).into()
            }
            Function::TotalVgprs => resources()?.total_vgprs(unsigned(1), unsigned(0)) as i64,
            Function::Occupancy => occupancy(std::array::from_fn(unsigned)) as i64,
        })
    }
}

fn occupancy([most_waves, granule, total_vgprs, generation, initial, sgprs, vgprs]: [u64; 7]) -> u64 {
    // LLVM's numbers for generations run one below their names.
    let by_sgprs = match generation {
        _ if sgprs == 0 => u64::MAX,
        ..=6 => waves_by_sgprs(sgprs, Generation::Gfx7),
        7 | 8 => waves_by_sgprs(sgprs, Generation::Gfx9),
        _ => most_waves,
    };
    let by_vgprs = if vgprs == 0 { u64::MAX } else { waves_by_vgprs(vgprs, granule, total_vgprs).min(most_waves) };
    initial.min(by_sgprs).min(by_vgprs)
}
