//! Decoded code, in the shape that the analyses walk.

use foldhash::HashMap;
use wavesmith_disasm::Function;
use wavesmith_isa::{Bank, Flow, Instruction, Isa, Register};

use crate::access::{self, Access};
use crate::class::Class;
use crate::targets::Targets;

/// Where LLVM's calling convention keeps the return address.
const RETURN_ADDRESS: Register = Register::new(Bank::Scalar, 30, 2);

/// An index into [`Code::steps`].
pub type StepId = u32;

pub struct Step {
    pub address: u64,
    pub instruction: Instruction,
    pub vgpr_msb: u8,
    pub class: Class,
    /// The footprints of all its accesses together.
    pub footprint: u64,
    accesses: (u32, u32),
}

impl Step {
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.instruction.size() as u64)
    }
}

/// The start of a function.
#[derive(Clone, Copy)]
pub struct Entry {
    pub step: StepId,
    /// Whether it returns as the calling convention says, and so must expect whatever a caller may leave undone.
    pub is_callee: bool,
}

/// Functions that branch or fall into one another. Usually that is just one.
pub struct Code {
    pub isa: Isa,
    pub targets: Targets,
    /// In order of address.
    pub steps: Vec<Step>,
    pub entries: Vec<Entry>,
    /// The addresses of words that are no instructions.
    pub undecodable: Vec<u64>,
    accesses: Vec<Access>,
    form_classes: HashMap<usize, Class>,
}

impl Code {
    pub fn new(isa: Isa) -> Code {
        Code {
            isa,
            targets: Targets::of(isa.target()),
            steps: Vec::new(),
            entries: Vec::new(),
            undecodable: Vec::new(),
            accesses: Vec::new(),
            form_classes: HashMap::default(),
        }
    }

    /// Replaces the contents.
    pub fn load(&mut self, functions: &[Function<'_>]) {
        self.steps.clear();
        self.entries.clear();
        self.undecodable.clear();
        self.accesses.clear();
        functions.iter().for_each(|function| self.append(function));
    }

    fn append(&mut self, function: &Function<'_>) {
        let (isa, first) = (function.isa(), self.steps.len());
        let mut high_bits = HighBits::default();
        for decoded in function.instructions() {
            let Some(instruction) = decoded.instruction else {
                self.undecodable.push(decoded.address);
                continue;
            };
            let form = self.form_classes.entry(instruction.form_number());
            let class = form.or_insert_with(|| Class::of_form(&instruction, self.targets));
            let class = class.with_modifiers(&instruction, self.targets);
            let start = self.accesses.len();
            let vgpr_msb = high_bits.pass(&isa, &instruction, decoded.address);
            let operands = isa.operands(&instruction, vgpr_msb);
            let class = access::collect(&instruction, operands, class, &mut self.accesses);
            let footprint = self.accesses[start..].iter().fold(0, |all, access| all | access.cells.footprint());
            let accesses = (start as u32, self.accesses.len() as u32);
            self.steps.push(Step { address: decoded.address, instruction, vgpr_msb, class, footprint, accesses });
        }
        if first < self.steps.len() {
            let returns = self.steps[first..].iter().any(|step| self.is_return(step));
            self.entries.push(Entry { step: first as StepId, is_callee: returns && !function.is_kernel });
        }
    }

    #[inline]
    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize]
    }

    #[inline]
    pub fn accesses(&self, step: &Step) -> &[Access] {
        &self.accesses[step.accesses.0 as usize..step.accesses.1 as usize]
    }

    pub fn step_at(&self, address: u64) -> Option<StepId> {
        self.steps.binary_search_by_key(&address, |step| step.address).ok().map(|index| index as StepId)
    }

    /// The register that an instruction names first.
    pub fn first_register(&self, step: &Step) -> Option<Register> {
        self.isa.operands(&step.instruction, 0).next()?.operand.register()
    }

    /// Whether a call or a jump goes through the return address of the calling convention.
    pub fn uses_return_address(&self, step: &Step) -> bool {
        self.first_register(step) == Some(RETURN_ADDRESS)
    }

    #[inline]
    pub fn is_return(&self, step: &Step) -> bool {
        step.instruction.flow() == Flow::IndirectJump && self.uses_return_address(step)
    }

    /// Whether an instruction makes the wave wait until a counter of `s_waitcnt_depctr` is zero.
    pub fn drains(&self, step: &Step, counter: &str) -> bool {
        step.class.contains(Class::WAIT_FOR_ALU)
            && self.isa.counters(&step.instruction).any(|(name, value, _)| value == 0 && name == counter)
    }
}

/// Follows `s_set_vgpr_msb` through a function. Code that is only branched to has the setting of that branch.
#[derive(Default)]
struct HighBits {
    /// `None` after an instruction that does not go on.
    current: Option<u8>,
    at_targets: HashMap<u64, u8>,
}

impl HighBits {
    /// The setting that applies to an instruction.
    #[inline]
    fn pass(&mut self, isa: &Isa, instruction: &Instruction, address: u64) -> u8 {
        let before = self.current.or_else(|| self.at_targets.get(&address).copied()).unwrap_or(0);
        if let Some(distance) = instruction.branch_distance().filter(|_| before != 0) {
            self.at_targets.insert(address.wrapping_add_signed(distance), before);
        }
        let goes_on = !matches!(instruction.flow(), Flow::Branch | Flow::IndirectJump | Flow::End);
        self.current = goes_on.then(|| isa.vgpr_msb_after(instruction, before));
        before
    }
}

/// Splits a code object's functions into runs that no branch leaves and that no code falls out of.
pub fn connected<'f, 'a>(functions: &'f [Function<'a>]) -> impl Iterator<Item = &'f [Function<'a>]> {
    functions.chunk_by(|a, b| a.place.section == b.place.section).flat_map(|section| {
        // Each run's first function, and the last address that its code leads to.
        let mut runs: Vec<(usize, u64)> = Vec::new();
        for (index, function) in section.iter().enumerate() {
            let (lowest, highest) = reach(function, section.get(index + 1));
            let mut run = (index, highest);
            let touches = |earlier: &(usize, u64), first: usize| {
                earlier.1 >= section[first].address || lowest < section[first].address
            };
            while let Some(earlier) = runs.pop_if(|earlier| touches(earlier, run.0)) {
                run = (earlier.0, run.1.max(earlier.1));
            }
            runs.push(run);
        }
        let ends: Vec<_> = runs.iter().skip(1).map(|run| run.0).chain([section.len()]).collect();
        runs.into_iter().zip(ends).map(|((start, _), end)| &section[start..end])
    })
}

/// The lowest and the highest address that a function's code leads to.
fn reach(function: &Function<'_>, next: Option<&Function<'_>>) -> (u64, u64) {
    let (mut lowest, mut highest) = (function.address, function.address);
    let mut falls_to = None;
    for decoded in function.instructions() {
        let flow = decoded.instruction.map(|instruction| instruction.flow());
        if let Some(target) = decoded.branch_target().filter(|_| flow != Some(Flow::Call)) {
            (lowest, highest) = (lowest.min(target), highest.max(target));
        }
        falls_to = matches!(flow, Some(Flow::Next | Flow::ConditionalBranch)).then(|| decoded.end());
    }
    let falls_to = falls_to.filter(|_| next.is_some_and(|next| !next.is_kernel));
    (lowest, highest.max(falls_to.unwrap_or(0)))
}
