//! The control-flow graph.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;
use wavesmith_disasm::Function;
use wavesmith_isa::{Flow, OperandValue};

use crate::code::{Code, Entry, StepId};

/// How far before a jump the `s_getpc` for its address may be.
const LONG_JUMP_STEPS: StepId = 16;

pub struct Block {
    pub steps: Range<StepId>,
    pub entry: Option<Entry>,
    pub successors: [Option<usize>; 2],
    pub predecessors: Vec<usize>,
}

/// Why the path through an instruction cannot be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    IndirectJump,
    StrayBranch,
    OwnConvention,
    Undecodable,
}

impl Gap {
    pub fn description(self) -> &'static str {
        match self {
            Gap::IndirectJump => "a jump through a register cannot be followed",
            Gap::StrayBranch => "a branch leads to no instruction of this code",
            Gap::OwnConvention => "a call outside the calling convention is not followed",
            Gap::Undecodable => "a word is not an instruction of this target",
        }
    }
}

pub struct Graph {
    pub blocks: Vec<Block>,
    /// The blocks in reverse postorder: outside loops, each comes after its predecessors.
    pub order: Vec<usize>,
    /// Each with its address.
    pub gaps: Vec<(u64, Gap)>,
}

impl Graph {
    pub fn new(code: &Code, functions: &[Function<'_>]) -> Graph {
        let mut gaps: Vec<_> = code.undecodable.iter().map(|&address| (address, Gap::Undecodable)).collect();
        let jumps = jumps(code, functions, &mut gaps);
        let starts = block_starts(code, &jumps);
        let block_at = |step: StepId| starts.binary_search(&step).ok();
        let ends = starts.iter().copied().skip(1).chain([code.steps.len() as StepId]);
        let blocks = starts.iter().zip(ends).map(|(&start, end)| {
            let next = block_at(end).filter(|_| falls_through(code, end - 1));
            let successors = [jumps.get(&(end - 1)).and_then(|&target| block_at(target)), next];
            Block { steps: start..end, entry: None, successors, predecessors: Vec::new() }
        });
        let mut blocks: Vec<_> = blocks.collect();
        for index in 0..blocks.len() {
            for successor in blocks[index].successors.into_iter().flatten() {
                blocks[successor].predecessors.push(index);
            }
        }
        for (entry, block) in code.entries.iter().filter_map(|entry| Some((entry, block_at(entry.step)?))) {
            blocks[block].entry = Some(*entry);
        }
        Graph { order: reverse_postorder(&blocks), blocks, gaps }
    }
}

/// Where each branch goes.
fn jumps(code: &Code, functions: &[Function<'_>], gaps: &mut Vec<(u64, Gap)>) -> HashMap<StepId, StepId> {
    let computed = LazyCell::new(|| functions.iter().flat_map(Function::computed_addresses).collect());
    let mut jumps = HashMap::default();
    for (id, step) in (0..).zip(&code.steps) {
        let target = match step.instruction.flow() {
            Flow::Next | Flow::End => continue,
            Flow::Call | Flow::IndirectJump if code.uses_return_address(step) => continue,
            Flow::Call => Err(Gap::OwnConvention),
            Flow::IndirectJump => {
                long_jump(code, id, &computed).and_then(|to| code.step_at(to)).ok_or(Gap::IndirectJump)
            }
            Flow::Branch | Flow::ConditionalBranch => {
                let address = step.instruction.branch_distance().map(|it| step.address.wrapping_add_signed(it));
                address.and_then(|address| code.step_at(address)).ok_or(Gap::StrayBranch)
            }
        };
        match target {
            Ok(target) => drop(jumps.insert(id, target)),
            Err(gap) => gaps.push((step.address, gap)),
        }
    }
    jumps
}

/// The target of a jump to a constant distance from the program counter. `computed` maps each address that `s_getpc`
/// gives to the address that the code makes of it.
fn long_jump(code: &Code, id: StepId, computed: &HashMap<u64, u64>) -> Option<u64> {
    let jump = code.step(id);
    let (from, to) = match code.isa.operands(&jump.instruction, 0).next()?.operand.value {
        OperandValue::Integer(distance) => (jump.end(), jump.end().wrapping_add_signed(distance)),
        OperandValue::Register(register) => {
            let before = code.steps[id.saturating_sub(LONG_JUMP_STEPS) as usize..id as usize].iter().rev();
            let mut straight = before.take_while(|step| step.instruction.flow() == Flow::Next);
            let base = straight
                .find(|step| computed.contains_key(&step.end()) && code.first_register(step) == Some(register))?;
            (base.end(), computed[&base.end()])
        }
        _ => return None,
    };
    // A distance that a relocation has yet to fill points into the sequence itself.
    (!(from..=jump.end()).contains(&to)).then_some(to)
}

fn falls_through(code: &Code, id: StepId) -> bool {
    let step = code.step(id);
    matches!(step.instruction.flow(), Flow::Next | Flow::ConditionalBranch)
        && code.steps.get(id as usize + 1).is_some_and(|next| next.address == step.end())
}

fn block_starts(code: &Code, jumps: &HashMap<StepId, StepId>) -> Vec<StepId> {
    let ends_block = |id: StepId| code.step(id).instruction.flow() != Flow::Next || !falls_through(code, id);
    let after_ends = (1..code.steps.len() as StepId).filter(|id| ends_block(id - 1));
    let entries = code.entries.iter().map(|entry| entry.step);
    let mut starts: Vec<_> = after_ends.chain(entries).chain(jumps.values().copied()).collect();
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// Blocks that nothing leads to are included: a call returns to some, and an indirect jump may lead to others.
fn reverse_postorder(blocks: &[Block]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::with_capacity(blocks.len()), vec![false; blocks.len()]);
    let mut path = Vec::new();
    for root in 0..blocks.len() {
        path.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
        while let Some(&block) = path.last() {
            match blocks[block].successors.into_iter().flatten().find(|&next| !seen[next]) {
                Some(next) => {
                    seen[next] = true;
                    path.push(next);
                }
                None => order.extend(path.pop()),
            }
        }
    }
    order.reverse();
    order
}
