//! Carries what may still be unfinished along every path of the graph.

use std::collections::BTreeSet;

use crate::code::{Entry, StepId};
use crate::graph::{Block, Graph};

/// An instruction that may run too soon after another.
pub struct Hazard {
    pub rule: &'static str,
    pub step: StepId,
    /// `None` if it lies in the function's caller.
    pub cause: Option<StepId>,
    /// What the instruction does, such as "reads v1".
    pub action: String,
    /// The words before and after the name of the cause, such as "while" and "may still be loading it".
    pub relation: (String, String),
    pub fix: String,
    pub wait_states: Option<(u32, u32)>,
    /// Where the rule is written down.
    pub source: &'static str,
}

/// What may be unfinished at some point. The default is that nothing is.
pub trait State: Clone + Default + PartialEq {
    /// Adds what another path brings.
    fn absorb(&mut self, other: &Self);
    /// Takes the form in which equal states compare equal.
    fn settle(&mut self);
}

/// Part of a state that is a list. Of those with one subject, the least in order is the worst case.
pub trait Fact: Copy + Ord {
    fn has_same_subject(&self, other: &Self) -> bool;
}

impl<F: Fact> State for Vec<F> {
    fn absorb(&mut self, other: &Self) {
        self.extend_from_slice(other);
    }

    fn settle(&mut self) {
        self.sort();
        self.dedup_by(|a, b| a.has_same_subject(b));
    }
}

pub trait Analysis {
    type State: State;

    /// The state in which a callee may be entered.
    fn left_by_caller(&self) -> Self::State {
        Self::State::default()
    }

    /// Moves the state past an instruction.
    fn advance(&self, state: &mut Self::State, step: StepId, judge: &mut Judge<'_>);
}

/// Hears of each hazard.
pub struct Judge<'a> {
    has_heard: bool,
    accept: Option<&'a mut dyn FnMut(Hazard) -> bool>,
}

impl Judge<'_> {
    /// Whether the hazard is reported. If so, the analysis goes on as if its fix were made, so that one missing wait
    /// gives one finding.
    pub fn reports(&mut self, describe: impl FnOnce() -> Hazard) -> bool {
        self.has_heard = true;
        self.accept.as_mut().is_some_and(|accept| accept(describe()))
    }
}

/// Hands each hazard to `accept`, which says whether it is reported.
pub fn run<A: Analysis>(analysis: &A, graph: &Graph, accept: &mut dyn FnMut(Hazard) -> bool) {
    let mut judge = Judge { has_heard: false, accept: None };
    let mut exits = settled_exits(analysis, graph, &mut judge);
    if judge.has_heard {
        judge.accept = Some(accept);
        for &index in &graph.order {
            exits[index] = exit_of(analysis, &graph.blocks[index], &exits, &mut judge);
        }
    }
}

/// The state after each block, once going round the loops adds no more.
fn settled_exits<A: Analysis>(analysis: &A, graph: &Graph, judge: &mut Judge<'_>) -> Vec<A::State> {
    let mut ranks = vec![0; graph.order.len()];
    graph.order.iter().enumerate().for_each(|(rank, &index)| ranks[index] = rank);
    let mut exits = vec![A::State::default(); graph.blocks.len()];
    let mut waiting: BTreeSet<_> = (0..graph.order.len()).collect();
    // Whole sweeps let a block that many others lead back to wait for them all.
    let mut cursor = 0;
    while let Some(&rank) = waiting.range(cursor..).next().or(waiting.first()) {
        waiting.remove(&rank);
        cursor = rank + 1;
        let index = graph.order[rank];
        let mut exit = exit_of(analysis, &graph.blocks[index], &exits, judge);
        exit.absorb(&exits[index]);
        exit.settle();
        if exit != exits[index] {
            exits[index] = exit;
            waiting.extend(graph.blocks[index].successors.into_iter().flatten().map(|next| ranks[next]));
        }
    }
    exits
}

fn exit_of<A: Analysis>(analysis: &A, block: &Block, exits: &[A::State], judge: &mut Judge<'_>) -> A::State {
    let is_callee = matches!(block.entry, Some(Entry { is_callee: true, .. }));
    let mut state = if is_callee { analysis.left_by_caller() } else { A::State::default() };
    block.predecessors.iter().for_each(|&earlier| state.absorb(&exits[earlier]));
    if block.predecessors.len() > 1 {
        state.settle();
    }
    block.steps.clone().for_each(|step| analysis.advance(&mut state, step, judge));
    state
}
