//! Deletes or weakens one wait in a function's code.

use fastrand::Rng;
use wavesmith_disasm::{Decoded, Function};
use wavesmith_isa::{Instruction, Isa};

/// The fields of `s_wait_loadcnt_dscnt` and its like, by their lowest bits.
const PAIRED_COUNTS: [u32; 2] = [1, 1 << 8];

/// Whether an instruction does nothing but wait.
pub fn is_wait(instruction: &Instruction) -> bool {
    let name = instruction.name();
    matches!(name, "s_nop" | "v_nop") || name.starts_with("s_wait") && name != "s_wait_event"
}

/// The function's code with the wait deleted, or in half of the cases that allow it, weakened by the least amount.
/// The flag says that it was weakened.
pub fn mutate(function: &Function<'_>, wait: &Decoded<'_>, rng: &mut Rng) -> (Vec<u8>, bool) {
    let offset = (wait.address - function.address) as usize;
    let weaker = wait.instruction.map_or_default(|instruction| weaker_words(&instruction, &function.isa()));
    let mut code = function.code.to_vec();
    if let Some(word) = rng.choice(weaker).filter(|_| rng.bool()) {
        code[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        return (code, true);
    }
    for branch in function.instructions() {
        let Some(target) = branch.branch_target() else { continue };
        let change = i16::from(branch.address > wait.address) - i16::from(target > wait.address);
        let field = &mut code[(branch.address - function.address) as usize..][..2];
        field.copy_from_slice(&i16::from_le_bytes([field[0], field[1]]).wrapping_add(change).to_le_bytes());
    }
    code.drain(offset..offset + wait.bytes.len());
    (code, false)
}

/// The words that wait one step less, on one counter.
fn weaker_words(wait: &Instruction, isa: &Isa) -> Vec<u32> {
    let word = wait.words()[0];
    match wait.name() {
        "s_nop" => Vec::from_iter((word as u16 > 0).then(|| word - 1)),
        "s_waitcnt" => {
            let counts = |word: u32| {
                let decoded = isa.decode(&word.to_le_bytes());
                decoded.map_or_default(|it| isa.counters(&it).map(|(_, count, _)| count).collect::<Vec<_>>())
            };
            let before = counts(word);
            let is_one_more = |other: &u32| {
                let after = counts(*other);
                after.iter().zip(&before).all(|(a, b)| a >= b)
                    && after.iter().sum::<u32>() == before.iter().sum::<u32>() + 1
            };
            (0..16).map(|bit| word + (1 << bit)).filter(is_one_more).collect()
        }
        name if name.ends_with("cnt_dscnt") => PAIRED_COUNTS.map(|one| word + one).into(),
        name if name.ends_with("cnt") => vec![word + 1],
        _ => Vec::new(),
    }
}
