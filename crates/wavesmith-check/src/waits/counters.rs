//! The wait counters: their sizes, and the instructions that wait on them.

use wavesmith_isa::{Instruction, Isa};
use wavesmith_target::Generation;

use crate::class::modifier;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// `vmcnt`, later `loadcnt`.
    Vector,
    Export,
    /// `lgkmcnt`, later `dscnt`.
    Shared,
    /// `vscnt`, later `storecnt`.
    Store,
    Sample,
    Ray,
    /// `kmcnt`.
    Scalar,
}

/// Each counter's name before GFX12 and from it on, in the order of [`Counter`].
const NAMES: [(&str, &str); 7] = [
    ("vmcnt", "loadcnt"),
    ("expcnt", "expcnt"),
    ("lgkmcnt", "dscnt"),
    ("vscnt", "storecnt"),
    ("", "samplecnt"),
    ("", "bvhcnt"),
    ("", "kmcnt"),
];

impl Counter {
    /// The largest count. An operation that would exceed it waits for an earlier one to complete.
    pub fn capacity(self, generation: Generation) -> u8 {
        match self {
            Counter::Vector if generation < Generation::Gfx9 => 15,
            Counter::Shared if generation < Generation::Gfx10 => 15,
            Counter::Export | Counter::Ray => 7,
            Counter::Scalar => 31,
            _ => 63,
        }
    }
}

/// For each counter, the most operations that are left outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait([u8; NAMES.len()]);

impl Wait {
    pub const NONE: Wait = Wait([u8::MAX; NAMES.len()]);
    const ALL: Wait = Wait([0; NAMES.len()]);

    pub fn count(&self, counter: Counter) -> u8 {
        self.0[counter as usize]
    }

    pub fn tighten(&mut self, counter: Counter, count: u8) {
        self.0[counter as usize] = self.count(counter).min(count);
    }

    fn set(&mut self, name: &str, count: u32) {
        if let Some(index) = NAMES.iter().position(|&(old, new)| !name.is_empty() && (name == old || name == new)) {
            self.0[index] = count.try_into().unwrap_or(u8::MAX);
        }
    }

    /// What an instruction waits for before it runs.
    pub fn of(instruction: &Instruction, isa: &Isa) -> Wait {
        let (mut wait, immediate) = (Wait::NONE, instruction.words()[0] & 0xffff);
        match instruction.name() {
            "s_wait_idle" => wait = Wait::ALL,
            "s_waitcnt" if isa.target().generation() >= Generation::Gfx12 => wait = Wait::ALL,
            "s_waitcnt" => isa.counters(instruction).for_each(|(name, count, _)| wait.set(name, count)),
            name => match name.strip_prefix("s_waitcnt_").or(name.strip_prefix("s_wait_")) {
                Some(names) => match names.split_once('_') {
                    Some((high, low)) => {
                        wait.set(high, immediate >> 8 & 63);
                        wait.set(low, immediate & 63);
                    }
                    None => wait.set(names, immediate),
                },
                None => wait.set("expcnt", modifier(instruction, "wait_exp").map_or(u32::MAX, |count| count as u32)),
            },
        }
        wait
    }

    /// The instructions that make this wait, one on each line.
    pub fn instructions(&self, generation: Generation) -> String {
        let counts = NAMES.iter().zip(self.0).filter(|&(_, count)| count != u8::MAX);
        if generation >= Generation::Gfx12 {
            counts.map(|((_, name), count)| format!("s_wait_{name} {count}")).collect::<Vec<_>>().join("\n")
        } else {
            counts.fold("s_waitcnt".to_owned(), |text, ((name, _), count)| format!("{text} {name}({count})"))
        }
    }
}
