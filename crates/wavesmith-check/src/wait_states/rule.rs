//! The vocabulary of the table of wait-state rules.

use crate::access::{Cells, Ports};
use crate::class::Class;
use crate::targets::Targets;

/// After the first instruction uses a register in one way, the second may not use it in another for some time.
#[derive(Clone, Copy)]
pub struct Rule {
    pub targets: Targets,
    pub first: Party,
    pub second: Party,
    /// The registers that the rule is about.
    pub cells: Cells,
    /// After an MFMA of 2, 4, 8 and 16 passes. All are the same for other instructions.
    pub needed: [u8; 4],
    pub link: Link,
    pub clock: Clock,
}

/// Rules with one name and one source.
pub struct Topic {
    pub name: &'static str,
    pub source: &'static str,
    pub rules: &'static [Rule],
}

/// One of a rule's instructions, and the accesses of it that count.
#[derive(Clone, Copy)]
pub struct Party {
    any_of: Class,
    all_of: Class,
    none_of: Class,
    pub ports: Ports,
}

/// What else must be true of the two instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// Their accesses have a register in common.
    Overlap,
    /// The accesses are to exactly the same registers.
    Exact,
    /// They overlap without being the same.
    Partial,
    /// They overlap, and the opcodes differ.
    OtherOpcode,
    /// They overlap, and fewer than two transcendental instructions lie between.
    Forwarded,
    /// They overlap, and the second's `wait_vdst` lets the first be unfinished.
    NotAwaited,
    /// The second's accesses do not matter.
    Always,
}

/// What a rule's distance is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clock {
    /// Each instruction is a wait state, and `s_nop n` is n + 1.
    WaitStates,
    /// VALU instructions.
    Vector,
    /// VALU instructions. Anything that waits for the VALU to drain ends the hazard.
    Draining,
    /// VALU instructions and exports. Waiting for memory instructions to read their sources ends the hazard.
    SourceReads,
    /// Instructions other than scalar memory ones.
    ScalarClause,
    /// Instructions other than vector memory ones.
    VectorClause,
}

impl Clock {
    pub const ALL: [Clock; 6] = [
        Clock::WaitStates,
        Clock::Vector,
        Clock::Draining,
        Clock::SourceReads,
        Clock::ScalarClause,
        Clock::VectorClause,
    ];
}

/// An instruction of any of these classes.
pub const fn any(classes: &[Class]) -> Party {
    let (mut any_of, mut index) = (Class::empty(), 0);
    while index < classes.len() {
        (any_of, index) = (any_of.union(classes[index]), index + 1);
    }
    Party { any_of, all_of: Class::empty(), none_of: Class::empty(), ports: Ports::empty() }
}

impl Party {
    pub const fn that(self, class: Class) -> Party {
        Party { all_of: self.all_of.union(class), ..self }
    }

    pub const fn but_not(self, class: Class) -> Party {
        Party { none_of: self.none_of.union(class), ..self }
    }

    pub const fn on(self, ports: Ports) -> Party {
        Party { ports, ..self }
    }

    pub const fn reads(self) -> Party {
        self.on(Ports::READ)
    }

    pub const fn writes(self) -> Party {
        self.on(Ports::WRITE)
    }

    pub fn admits(&self, class: Class) -> bool {
        class.intersects(self.any_of) && class.contains(self.all_of) && !class.intersects(self.none_of)
    }
}

pub const fn fixed(targets: Targets, first: Party, cells: Cells, second: Party, needed: u8) -> Rule {
    passes(targets, first, cells, second, [needed; 4])
}

pub const fn passes(targets: Targets, first: Party, cells: Cells, second: Party, needed: [u8; 4]) -> Rule {
    Rule { targets, first, second, cells, needed, link: Link::Overlap, clock: Clock::WaitStates }
}

impl Rule {
    pub const fn when(self, link: Link) -> Rule {
        Rule { link, ..self }
    }

    pub const fn counting(self, clock: Clock) -> Rule {
        Rule { clock, ..self }
    }
}
