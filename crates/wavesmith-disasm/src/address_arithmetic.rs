//! Finds the literals that code adds to its own address to reach a function or some data.
//!
//! Compilers write `s_getpc`, then add a literal to each half of the result. Tensile first puts the distance in a
//! register. GFX12.5 adds one 64-bit literal, to a register pair or to the program counter itself.

use wavesmith_isa::{Family, Flow, Isa, OperandValue, Register, Role};

use crate::Decoded;

/// Which bits of a distance a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Low,
    High,
    Whole,
}

/// A literal that is a distance between two addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Distance {
    /// The address of the literal.
    pub literal: u64,
    pub part: Part,
    pub from: u64,
    pub to: u64,
    /// What the code adds to the literal before using it.
    pub bias: i64,
}

/// A register pair that holds an address in the code.
#[derive(Clone, Copy)]
struct Base {
    pair: Register,
    address: u64,
}

/// A register whose value may turn out to be a distance.
#[derive(Clone, Copy)]
struct Candidate {
    register: Register,
    literal: u64,
    value: i64,
    bias: i64,
    /// Whether `s_abs_i32` has turned a negative value into one to subtract.
    is_negated: bool,
}

/// Follows one function's instructions, in order.
#[derive(Default)]
pub(crate) struct AddressArithmetic {
    pub distances: Vec<Distance>,
    bases: Vec<Base>,
    candidate: Option<Candidate>,
    /// An addition of low halves, and the register with the high half that it will carry into.
    carry: Option<(Distance, Register)>,
}

/// A scalar instruction's result, and what it is made from.
struct Step {
    result: Register,
    /// The registers that it reads by name.
    sources: [Option<Register>; 2],
    /// The sum of its constants, the literal among them.
    constant: i64,
    /// The literal's address and bits.
    literal: Option<(u64, u64)>,
}

pub(crate) fn reads_program_counter(name: &str) -> bool {
    matches!(name, "s_getpc_b64" | "s_get_pc_i64")
}

impl AddressArithmetic {
    pub fn follow(&mut self, decoded: &Decoded<'_>, isa: &Isa) {
        let Some(instruction) = &decoded.instruction else { return };
        let name = instruction.name();
        let literal =
            || instruction.literal().map(|(offset, bits)| (decoded.address.wrapping_add(offset as u64), bits));
        if name == "s_add_pc_i64" {
            self.distances.extend(literal().and_then(|literal| whole(literal, decoded.end(), decoded)));
        }
        if self.bases.is_empty() && self.carry.is_none() && !reads_program_counter(name) {
            return;
        }
        let step = (instruction.family() == Family::ScalarAlu).then(|| Step::new(decoded, isa, literal())).flatten();
        let candidate = step.as_ref().and_then(|step| self.compute(name, step, decoded));
        self.forget_overwritten(decoded, isa);
        self.candidate = candidate.or(self.candidate);
        if let Some(step) = step.filter(|_| reads_program_counter(name)) {
            self.bases.push(Base { pair: step.result, address: decoded.end() });
        }
        if matches!(instruction.flow(), Flow::End | Flow::IndirectJump) {
            (self.candidate, self.carry) = (None, None);
            self.bases.clear();
        }
    }

    /// Records the distance that a step uses, or returns the candidate that it makes.
    fn compute(&mut self, name: &str, step: &Step, decoded: &Decoded<'_>) -> Option<Candidate> {
        let base = self.bases.iter().copied().find(|base| step.reads(base.pair));
        let held = self.candidate.filter(|candidate| step.reads(candidate.register));
        match (name, base, step.literal) {
            ("s_add_u32" | "s_add_co_u32", Some(base), Some((literal, bits))) => {
                self.add_low(base, literal, (bits as i32).into(), 0);
            }
            ("s_add_u32" | "s_add_co_u32" | "s_sub_u32" | "s_sub_co_u32", Some(base), None) => {
                let held = held.filter(|held| held.is_negated == name.starts_with("s_sub"))?;
                self.add_low(base, held.literal, held.value, held.bias);
            }
            ("s_addc_u32" | "s_add_co_ci_u32", ..) => self.add_high(step),
            ("s_add_nc_u64", Some(base), Some(literal)) => self.distances.extend(whole(literal, base.address, decoded)),
            ("s_add_i32" | "s_add_co_i32" | "s_mov_b32", None, Some((literal, bits))) if step.sources == [None; 2] => {
                let value = i64::from(step.constant as i32);
                let bias = value - i64::from(bits as i32);
                return Some(Candidate { register: step.result, literal, value, bias, is_negated: false });
            }
            ("s_abs_i32", ..) => return held.map(|held| Candidate { register: step.result, is_negated: true, ..held }),
            _ => {}
        }
        None
    }

    fn add_low(&mut self, base: Base, literal: u64, value: i64, bias: i64) {
        let to = base.address.wrapping_add_signed(value);
        let low = Distance { literal, part: Part::Low, from: base.address, to, bias };
        self.distances.push(low);
        self.carry = Some((low, Register { first: base.pair.first + 1, ..base.pair }));
    }

    fn add_high(&mut self, step: &Step) {
        if let Some(((low, register), (literal, bits))) = self.carry.take().zip(step.literal)
            && step.reads(register)
            && bits as u32 == (low.to.wrapping_sub(low.from) >> 32) as u32
        {
            self.distances.push(Distance { literal, part: Part::High, bias: 0, ..low });
        }
    }

    fn forget_overwritten(&mut self, decoded: &Decoded<'_>, isa: &Isa) {
        for operand in decoded.operands(isa).filter(|operand| operand.role != Role::Read) {
            if let OperandValue::Register(written) = operand.operand.value {
                let range = written.first..written.first + u16::from(written.count);
                let survives = |held: Register| held.bank != written.bank || !range.contains(&held.first);
                // GFX12 sign-extends the high half of a base before using it, so only the low half counts.
                self.bases.retain(|base| survives(base.pair));
                self.candidate = self.candidate.filter(|candidate| survives(candidate.register));
            }
        }
    }
}

/// A 64-bit literal that is added to `from`. A symbol always takes 64 bits, so it cannot stand for a shorter one.
fn whole((literal, bits): (u64, u64), from: u64, decoded: &Decoded<'_>) -> Option<Distance> {
    let distance = Distance { literal, part: Part::Whole, from, to: from.wrapping_add(bits), bias: 0 };
    (decoded.end().wrapping_sub(literal) == 8).then_some(distance)
}

impl Step {
    fn new(decoded: &Decoded<'_>, isa: &Isa, literal: Option<(u64, u64)>) -> Option<Step> {
        let mut named = decoded.operands(isa).filter(|operand| !operand.implicit).map(|it| it.operand.value);
        let OperandValue::Register(result) = named.next()? else { return None };
        let mut step = Step { result, sources: [None; 2], constant: 0, literal };
        for (source, value) in step.sources.iter_mut().zip(named) {
            match value {
                OperandValue::Register(register) => *source = Some(register),
                OperandValue::Integer(value) => step.constant = step.constant.wrapping_add(value),
                _ => return None,
            }
        }
        Some(step)
    }

    /// Whether a source starts at the same register.
    fn reads(&self, register: Register) -> bool {
        self.sources.iter().flatten().any(|source| (source.bank, source.first) == (register.bank, register.first))
    }
}
