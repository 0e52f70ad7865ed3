//! Registers that are used while a memory operation may still hold them.
//!
//! For each held register, the state keeps the fewest operations that have been issued behind its own, in the same
//! queue. A wait for that count or less releases it: were it outstanding, so would all those be, and the count higher.

mod counters;
mod queues;

use wavesmith_target::Generation;

use crate::access::{Access, Cells, Ports};
use crate::class::Class;
use crate::code::{Code, Step, StepId};
use crate::dataflow::{Analysis, Fact, Hazard, Judge};
use counters::{Counter, Wait};
use queues::{Operation, QUEUES, Queue};

const MISSING_WAIT: &str = "missing-wait";
/// Only the LDS side of a FLAT load is not waited for, which is harmless if its address is global.
const FLAT_WAIT: &str = "flat-wait";
/// The calling convention has a function wait on entry and before it returns.
const CALL_WAIT: &str = "call-wait";
pub const RULE_NAMES: [&str; 3] = [MISSING_WAIT, FLAT_WAIT, CALL_WAIT];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Held {
    cells: Cells,
    /// An index into [`Waits::queues`].
    queue: u8,
    /// `None` for whatever a caller left outstanding.
    operation: Option<Operation>,
    behind: u8,
    cause: StepId,
    footprint: u64,
}

impl Fact for Held {
    fn has_same_subject(&self, other: &Held) -> bool {
        (self.cells, self.queue, self.operation) == (other.cells, other.queue, other.operation)
    }
}

pub struct Waits<'a> {
    code: &'a Code,
    generation: Generation,
    queues: Vec<&'static Queue>,
}

impl<'a> Waits<'a> {
    pub fn new(code: &'a Code) -> Waits<'a> {
        let queues = QUEUES.iter().filter(|queue| queue.targets.intersects(code.targets)).collect();
        Waits { code, generation: code.isa.target().generation(), queues }
    }

    fn queue(&self, held: &Held) -> &'static Queue {
        self.queues[usize::from(held.queue)]
    }

    fn release(&self, state: &mut Vec<Held>, wait: Wait) {
        // What has completed has also read its data.
        let is_complete = |held: &Held| match held.operation {
            Some(Operation::Gds) => wait.count(Counter::Shared) == 0,
            Some(Operation::Store) => wait.count(Counter::Vector) == 0,
            _ => false,
        };
        state.retain(|held| held.behind < wait.count(self.queue(held).counter) && !is_complete(held));
    }

    /// The access of an instruction that may not be made while a register is held.
    #[inline]
    fn conflict(&self, held: &Held, step: &Step, operation: Option<Operation>) -> Option<&'a Access> {
        if held.footprint & step.footprint == 0 {
            return None;
        }
        let queue = self.queue(held);
        let lands_later =
            held.operation.zip(operation).is_some_and(|(earlier, later)| queue.keeps_order(earlier, later));
        let forbidden = match (queue.holds.is_for_reading(), lands_later) {
            (true, _) => Ports::WRITE,
            (_, true) => Ports::ANY_READ,
            _ => Ports::all(),
        };
        let mut accesses = self.code.accesses(step).iter();
        accesses.find(|access| access.ports.intersects(forbidden) && access.cells.overlaps(held.cells))
    }

    fn check(&self, state: &mut Vec<Held>, id: StepId, operation: Option<Operation>, judge: &mut Judge<'_>) {
        let step = self.code.step(id);
        let is_return = self.code.is_return(step);
        let conflicts = state.iter().filter(|held| is_return || self.conflict(held, step, operation).is_some());
        let Some(worst) = conflicts.clone().min_by_key(|held| (self.rule(held, is_return) == FLAT_WAIT, held.behind))
        else {
            return;
        };
        let mut wait = Wait::NONE;
        conflicts.for_each(|held| wait.tighten(self.queue(held).counter, held.behind));
        let access = self.conflict(worst, step, operation).filter(|_| !is_return);
        if judge.reports(|| self.describe(worst, id, access, wait)) {
            self.release(state, wait);
        }
    }

    fn rule(&self, held: &Held, is_return: bool) -> &'static str {
        match held.operation {
            _ if is_return => CALL_WAIT,
            None => CALL_WAIT,
            Some(Operation::FlatLoad) if self.queue(held).counter == Counter::Shared => FLAT_WAIT,
            Some(_) => MISSING_WAIT,
        }
    }

    /// Without an access, the instruction is a return.
    fn describe(&self, held: &Held, step: StepId, access: Option<&Access>, wait: Wait) -> Hazard {
        let (queue, rule) = (self.queue(held), self.rule(held, access.is_none()));
        let ports = if queue.holds.is_for_reading() { Ports::WRITE } else { Ports::all() };
        let ending = match (access, held.operation) {
            (None, _) | (_, None) => "may still be outstanding",
            _ if queue.holds.is_for_reading() => "may still be reading it",
            _ if rule == FLAT_WAIT => "may still be loading it from LDS",
            _ => "may still be loading it",
        };
        Hazard {
            rule,
            step,
            cause: held.operation.map(|_| held.cause),
            action: access.map_or("returns".to_owned(), |access| format!("{} {access}", access.verb(ports))),
            relation: ("while".to_owned(), ending.to_owned()),
            fix: wait.instructions(self.generation),
            wait_states: None,
            source: if rule == CALL_WAIT { "LLVM 22's calling convention" } else { queue.source },
        }
    }

    fn issue(&self, state: &mut Vec<Held>, id: StepId, operation: Operation) {
        for (index, queue) in (0..).zip(&self.queues).filter(|(_, queue)| queue.operations.contains(&operation)) {
            if queue.counts_in_order() {
                let capacity = queue.counter.capacity(self.generation);
                state.retain_mut(|held| {
                    held.behind += u8::from(held.queue == index && held.operation.is_some());
                    held.queue != index || held.behind < capacity
                });
            }
            let (ports, _) = queue.holds.accesses();
            for access in self.code.accesses(self.code.step(id)).iter().filter(|it| it.ports.intersects(ports)) {
                let held = Held::new(access.cells, index, Some(operation), id);
                match state.iter_mut().find(|earlier| earlier.has_same_subject(&held)) {
                    Some(earlier) => *earlier = held,
                    None => state.push(held),
                }
            }
        }
    }
}

impl Held {
    fn new(cells: Cells, queue: u8, operation: Option<Operation>, cause: StepId) -> Held {
        Held { cells, queue, operation, behind: 0, cause, footprint: cells.footprint() }
    }
}

impl Analysis for Waits<'_> {
    type State = Vec<Held>;

    fn left_by_caller(&self) -> Vec<Held> {
        let held = (0..).zip(&self.queues).map(|(index, queue)| (index, queue.holds.accesses()));
        held.filter(|(_, (ports, _))| !ports.is_empty())
            .map(|(index, (_, cells))| Held::new(cells, index, None, 0))
            .collect()
    }

    fn advance(&self, state: &mut Vec<Held>, id: StepId, judge: &mut Judge<'_>) {
        let step = self.code.step(id);
        let operation = Operation::of(step, self.code.targets);
        if !state.is_empty() {
            if step.class.contains(Class::WAIT) {
                self.release(state, Wait::of(&step.instruction, &self.code.isa));
            }
            self.check(state, id, operation, judge);
        }
        if let Some(operation) = operation {
            self.issue(state, id, operation);
        }
    }
}
