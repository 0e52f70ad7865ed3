//! Instructions that follow one another more closely than the hardware allows.
//!
//! The state lists the recent instructions that some rule starts from, each with the least time since it ran.

mod rule;
mod selection;
mod table;

use crate::access::{Access, Ports};
use crate::class::{Class, modifier};
use crate::code::{Code, Step, StepId};
use crate::dataflow::{Analysis, Fact, Hazard, Judge};
use rule::{Clock, Link, Rule, Topic};
pub use selection::Rules;
use selection::{Roles, RuleSet};
use table::TOPICS;

/// Some clocks can stand still for ever. Keeping no more instructions than this keeps the time linear.
const MOST_RECENT: usize = 256;
/// The wait states of the longest `s_nop`.
const LONGEST_NOP: u8 = 16;

pub fn rule_names() -> impl Iterator<Item = &'static str> {
    TOPICS.chunk_by(|a, b| a.name == b.name).map(|topics| topics[0].name)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recent {
    step: StepId,
    clock: Clock,
    transcendentals: u8,
    /// The footprint of its results that a later instruction has replaced.
    replaced: u64,
    elapsed: u8,
    /// The longest distance that any of `rules` needs.
    horizon: u8,
    rules: RuleSet,
    footprint: u64,
}

impl Fact for Recent {
    fn has_same_subject(&self, other: &Recent) -> bool {
        let subject = |it: &Recent| (it.step, it.clock, it.transcendentals, it.replaced);
        subject(self) == subject(other)
    }
}

struct Breach<'a> {
    topic: &'static Topic,
    rule: &'static Rule,
    recent: Recent,
    needed: u8,
    first: &'a Access,
    second: Option<&'a Access>,
}

impl Breach<'_> {
    fn shortfall(&self) -> u8 {
        self.needed - self.recent.elapsed
    }
}

pub struct WaitStates<'a> {
    code: &'a Code,
    rules: &'a Rules,
    /// Those of each step.
    roles: Vec<Roles>,
}

impl<'a> WaitStates<'a> {
    /// `None` if the code has no pair of instructions that any rule is about.
    pub fn new(code: &'a Code, rules: &'a mut Rules) -> Option<WaitStates<'a>> {
        let mut roles: Vec<_> = code.steps.iter().map(|step| rules.roles(step.class)).collect();
        let seconds = roles.iter().fold(0, |all, roles| all | roles.second);
        roles.iter_mut().for_each(|roles| roles.first &= seconds);
        roles.iter().any(|roles| roles.first != 0).then_some(WaitStates { code, rules, roles })
    }

    fn breach(&self, recent: &Recent, step: &Step, topic: &'static Topic, rule: &'static Rule) -> Option<Breach<'a>> {
        let earlier = self.code.step(recent.step);
        let needed = rule.needed[earlier.class.passes_column()];
        if recent.elapsed >= needed {
            return None;
        }
        let breach = |first, second| Breach { topic, rule, recent: *recent, needed, first, second };
        let accesses = |step, ports| {
            let counts = move |access: &&Access| access.ports.intersects(ports) && access.cells.overlaps(rule.cells);
            self.code.accesses(step).iter().filter(counts)
        };
        let is_current = |footprint: u64| rule.first.ports != Ports::WRITE || footprint & !recent.replaced != 0;
        let mut firsts = accesses(earlier, rule.first.ports);
        if rule.link == Link::Always {
            return firsts.find(|first| is_current(first.cells.footprint())).map(|first| breach(first, None));
        }
        let is_linked = |first: &Access, second: &Access| match rule.link {
            Link::Overlap | Link::Always => true,
            Link::Exact => first.cells == second.cells,
            Link::Partial => first.cells != second.cells,
            Link::OtherOpcode => earlier.instruction.name() != step.instruction.name(),
            Link::Forwarded => recent.transcendentals < 2,
            Link::NotAwaited => {
                let awaited = modifier(&step.instruction, "wait_vdst").or(modifier(&step.instruction, "wait_va_vdst"));
                awaited > Some(recent.elapsed.into())
            }
        };
        firsts.find_map(|first| {
            let mut seconds = accesses(step, rule.second.ports).filter(|second| first.cells.overlaps(second.cells));
            let second = seconds.find(|second| {
                is_linked(first, second) && is_current(first.cells.footprint() & second.cells.footprint())
            })?;
            Some(breach(first, Some(second)))
        })
    }

    /// Reports the breach that is furthest from its distance, as mending that one mends the others on its clock.
    fn check(&self, state: &mut Vec<Recent>, id: StepId, judge: &mut Judge<'_>) {
        let (step, seconds) = (self.code.step(id), self.roles[id as usize].second);
        let mut breaches = Vec::new();
        for recent in state.iter() {
            let possible = if recent.footprint & step.footprint == 0 { self.rules.unlinked } else { RuleSet::MAX };
            for (topic, rule) in self.rules.iter(recent.rules & seconds & possible) {
                breaches.extend(self.breach(recent, step, topic, rule));
            }
        }
        breaches.sort_by_key(Breach::shortfall);
        while let Some(worst) = breaches.pop() {
            if judge.reports(|| describe(&worst, id)) {
                let clock = worst.rule.clock;
                breaches.retain(|breach| breach.rule.clock != clock);
                let mended = if clock == Clock::Draining { u8::MAX } else { worst.shortfall() };
                pass_time(state, false, |other| if other == clock { mended } else { 0 });
            }
        }
    }

    /// How far an instruction moves a clock.
    #[inline]
    fn ticks(&self, step: &Step, clock: Clock) -> u8 {
        let has = |class| step.class.intersects(class);
        match clock {
            Clock::WaitStates if has(Class::NOP) => (step.instruction.words()[0] as u8 % LONGEST_NOP) + 1,
            Clock::WaitStates => 1,
            Clock::Draining if has(Class::VMEM | Class::DS | Class::EXPORT) => u8::MAX,
            Clock::Draining if self.code.drains(step, "depctr_va_vdst") => u8::MAX,
            Clock::Vector | Clock::Draining => has(Class::VALU).into(),
            Clock::SourceReads => {
                let is_full_wait = has(Class::WAIT) && step.instruction.words()[0] as u16 == 0;
                (has(Class::VALU | Class::EXPORT) || is_full_wait || self.code.drains(step, "depctr_vm_vsrc")).into()
            }
            Clock::ScalarClause => (!has(Class::SMEM)).into(),
            Clock::VectorClause => (!has(Class::VMEM)).into(),
        }
    }

    /// The scalar unit waits for the VALU before it writes the same register, and matrix instructions finish in order.
    /// From then on, only the later write matters.
    fn replace_results(&self, state: &mut [Recent], step: &Step) {
        let replaces = if step.class.contains(Class::MATRIX) { Class::MATRIX } else { Class::VALU };
        let results = |step| self.code.accesses(step).iter().filter(|access| access.ports.contains(Ports::WRITE));
        for recent in state.iter_mut().filter(|recent| recent.footprint & step.footprint != 0) {
            let earlier = self.code.step(recent.step);
            for result in results(step).filter(|_| earlier.class.contains(replaces)) {
                if results(earlier).any(|old| old.cells.overlaps(result.cells)) {
                    recent.replaced |= result.cells.footprint();
                }
            }
        }
    }

    fn remember(&self, state: &mut Vec<Recent>, id: StepId) {
        let (step, firsts) = (self.code.step(id), self.roles[id as usize].first);
        for clock in Clock::ALL {
            let rules = firsts & self.rules.by_clock[clock as usize];
            let needed = self.rules.iter(rules).map(|(_, rule)| rule.needed[step.class.passes_column()]);
            if let Some(horizon) = needed.max() {
                state.drain(..state.len().saturating_sub(MOST_RECENT));
                let footprint = step.footprint;
                state.push(Recent {
                    step: id,
                    clock,
                    transcendentals: 0,
                    replaced: 0,
                    elapsed: 0,
                    horizon,
                    rules,
                    footprint,
                });
            }
        }
    }
}

#[inline]
fn pass_time(state: &mut Vec<Recent>, is_transcendental: bool, ticks: impl Fn(Clock) -> u8) {
    state.retain_mut(|recent| {
        recent.elapsed = recent.elapsed.saturating_add(ticks(recent.clock));
        recent.transcendentals += u8::from(is_transcendental && recent.clock == Clock::Draining);
        recent.elapsed < recent.horizon
    });
}

impl Analysis for WaitStates<'_> {
    type State = Vec<Recent>;

    fn advance(&self, state: &mut Vec<Recent>, id: StepId, judge: &mut Judge<'_>) {
        let (step, roles) = (self.code.step(id), self.roles[id as usize]);
        if !state.is_empty() {
            if step.class.contains(Class::PARAMETER_LOAD) && modifier(&step.instruction, "wait_vm_vsrc") == Some(0) {
                state.retain(|recent| recent.clock != Clock::SourceReads);
            }
            if roles.second != 0 {
                self.check(state, id, judge);
            }
            if step.class.intersects(Class::SALU | Class::MATRIX) {
                self.replace_results(state, step);
            }
            pass_time(state, step.class.contains(Class::TRANSCENDENTAL), |clock| self.ticks(step, clock));
        }
        if roles.first != 0 {
            self.remember(state, id);
        }
    }
}

fn describe(breach: &Breach<'_>, step: StepId) -> Hazard {
    let Breach { topic, rule, recent, needed, first, second } = *breach;
    let (unit, fix) = match rule.clock {
        Clock::WaitStates | Clock::ScalarClause | Clock::VectorClause => ("wait state", nops(breach.shortfall())),
        Clock::Vector | Clock::SourceReads => ("VALU instruction", vec!["v_nop"; breach.shortfall().into()].join("\n")),
        Clock::Draining => ("VALU instruction", "s_waitcnt_depctr depctr_va_vdst(0)".to_owned()),
    };
    let (verb, present) = (first.verb(rule.first.ports), recent.elapsed);
    let object =
        if second.is_some_and(|second| second.cells == first.cells) { "it".to_owned() } else { first.to_string() };
    let plural = if needed == 1 { "" } else { "s" };
    Hazard {
        rule: topic.name,
        step,
        cause: Some(recent.step),
        action: second.map_or("runs".to_owned(), |second| format!("{} {second}", second.verb(rule.second.ports))),
        relation: (
            "too soon after".to_owned(),
            format!("{verb} {object}: {needed} {unit}{plural} needed, {present} present"),
        ),
        fix,
        wait_states: Some((needed.into(), present.into())),
        source: topic.source,
    }
}

fn nops(wait_states: u8) -> String {
    let lengths = (0..wait_states).step_by(LONGEST_NOP.into()).map(|done| (wait_states - done).min(LONGEST_NOP));
    lengths.map(|length| format!("s_nop {}", length - 1)).collect::<Vec<_>>().join("\n")
}
