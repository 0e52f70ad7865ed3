//! Which code a kernel can reach, found by decoding the finished object.
//!
//! Where it cannot tell where control goes, it follows no further: it may miss code, but finds none that is dead.

use std::ops::Range;

use wavesmith_isa::{Bank, DecodedOperand, Family, Flow, Instruction, Isa, OperandValue, Register, Role};
use wavesmith_object::abi::{R_AMDGPU_REL32, R_AMDGPU_REL32_LO, R_AMDGPU_REL64, SHF_EXECINSTR, STT_FUNC};
use wavesmith_object::{Object, SectionData, SectionId, SymbolPlace};

const WORD: usize = 4;
/// Kernels may share code, so each is followed afresh. All together may decode the object this many times over.
const PASSES: usize = 64;
/// How many instructions after `s_getpc_b64` the one that adds a distance to it may come.
const ADDEND_WINDOW: usize = 4;

/// A byte of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub section: SectionId,
    pub offset: usize,
}

/// Instructions that follow one another.
pub type Run = Range<Address>;

pub struct Walker<'a> {
    isa: Isa,
    object: &'a Object<'a>,
    /// Where functions start, in order. Code does not run on from one into the next.
    starts: Vec<Address>,
    /// For each word of each section, the last walk that came by. A section has none until one does.
    visits: Vec<Vec<u32>>,
    walk: u32,
    /// For the first SGPR of each pair, the address that this walk last saw being computed in it.
    computed: Vec<(u16, Address)>,
    bytes_left: usize,
}

impl<'a> Walker<'a> {
    pub fn new(isa: Isa, object: &'a Object<'a>, entries: impl Iterator<Item = Address>) -> Walker<'a> {
        let functions = object.symbols.iter().filter_map(|symbol| match symbol.place {
            SymbolPlace::Section(section) if symbol.kind == STT_FUNC => {
                Some(Address { section, offset: symbol.value as usize })
            }
            _ => None,
        });
        let mut starts: Vec<_> = functions.chain(entries).collect();
        starts.sort_unstable();
        let sizes = || (0..object.sections.len()).map(|section| code(object, section as SectionId).len());
        let visits = vec![Vec::new(); object.sections.len()];
        Walker {
            isa,
            object,
            starts,
            visits,
            walk: 0,
            computed: Vec::new(),
            bytes_left: PASSES * sizes().sum::<usize>(),
        }
    }

    /// The code from `start` to the next function.
    pub fn function(&self, start: Address) -> Run {
        let next = self.starts.get(self.starts.partition_point(|&function| function <= start));
        start
            ..next
                .copied()
                .filter(|next| next.section == start.section)
                .unwrap_or(Address { offset: usize::MAX, ..start })
    }

    /// Whether those of the sorted `jumps` that are in a function all stay there.
    pub fn stays_within(&mut self, function: &Run, jumps: &[Address]) -> bool {
        self.computed.clear();
        let inside = jumps[jumps.partition_point(|&jump| jump < function.start)..].iter();
        inside.take_while(|jump| function.contains(jump)).all(|&at| {
            decode(self.isa, self.object, at, at.offset + 1).all(|(_, jump)| {
                jump.flow() == Flow::End || self.destination(&jump, at).is_some_and(|target| function.contains(&target))
            })
        })
    }

    /// The code that can be reached from `entry`.
    pub fn reach(&mut self, entry: Address) -> Vec<Run> {
        self.walk += 1;
        self.computed.clear();
        let (mut runs, mut pending) = (Vec::new(), vec![entry]);
        while let Some(start) = pending.pop() {
            let end = self.follow(start, &mut pending);
            self.bytes_left = self.bytes_left.saturating_sub(end - start.offset);
            if self.bytes_left == 0 {
                break;
            }
            runs.push(start..Address { offset: end, ..start });
        }
        runs
    }

    /// Goes on from `start` until control leaves, or comes to code seen before. Gives the offset where it stopped.
    fn follow(&mut self, start: Address, pending: &mut Vec<Address>) -> usize {
        let limit = self.function(start).end.offset;
        self.visits[start.section as usize].resize(code(self.object, start.section).len().div_ceil(WORD), 0);
        let mut end = start.offset;
        for (offset, instruction) in decode(self.isa, self.object, start, if self.bytes_left == 0 { 0 } else { limit })
        {
            if std::mem::replace(&mut self.visits[start.section as usize][offset / WORD], self.walk) == self.walk {
                break;
            }
            end = offset + instruction.size();
            let flow = instruction.flow();
            match flow {
                Flow::Next if is_get_pc(&instruction) => {
                    self.note_address(&instruction, Address { offset: end, ..start })
                }
                Flow::Next | Flow::End => {}
                _ => pending.extend(self.destination(&instruction, Address { offset, ..start })),
            }
            if matches!(flow, Flow::Branch | Flow::IndirectJump | Flow::End) {
                break;
            }
        }
        end
    }

    fn destination(&self, jump: &Instruction, at: Address) -> Option<Address> {
        let Some(distance) = jump.branch_distance() else {
            let pair = self.scalar_operand(jump, Role::Read)?;
            return self.computed.iter().find(|&&(register, _)| register == pair).map(|&(_, address)| address);
        };
        match self.relocated(at) {
            Some((_, target)) => Some(target),
            None => at.moved(distance),
        }
    }

    /// Works out the address that the instructions after an `s_getpc_b64` make of `pc`.
    fn note_address(&mut self, get_pc: &Instruction, pc: Address) {
        let Some(pair) = self.scalar_operand(get_pc, Role::Write) else { return };
        self.computed.retain(|&(register, _)| register != pair);
        let mut window = decode(self.isa, self.object, pc, usize::MAX).take(ADDEND_WINDOW);
        let add = window.find(|(_, next)| next.name().starts_with("s_add_") && next.literal().is_some());
        let address = add.and_then(|(offset, add)| self.sum(pc, offset, &add));
        self.computed.extend(address.map(|address| (pair, address)));
    }

    /// `pc` plus the constants of the addition at `offset`.
    fn sum(&self, pc: Address, offset: usize, add: &Instruction) -> Option<Address> {
        let literal = Address { offset: offset + add.literal()?.0, ..pc };
        let constants = self.isa.operands(add, 0).map(|operand| match operand.operand.value {
            OperandValue::Integer(constant) => i64::from(constant as i32),
            _ => 0,
        });
        match self.relocated(literal) {
            Some((R_AMDGPU_REL32 | R_AMDGPU_REL32_LO | R_AMDGPU_REL64, target)) => {
                target.moved(constants.sum::<i64>() - (literal.offset - pc.offset) as i64)
            }
            Some(_) => None,
            None => pc.moved(constants.sum()),
        }
    }

    /// The type of the relocation at an address, and what it refers to. Outside this object, that is no code.
    fn relocated(&self, at: Address) -> Option<(u32, Address)> {
        let relocations = &self.object.sections[at.section as usize].relocations;
        let index = relocations.binary_search_by_key(&(at.offset as u64), |relocation| relocation.offset).ok()?;
        let relocation = relocations[index];
        let symbol = &self.object.symbols[relocation.symbol? as usize];
        let target = match symbol.place {
            SymbolPlace::Section(section) => {
                Address { section, offset: symbol.value as usize }.moved(relocation.addend)
            }
            _ => None,
        };
        Some((relocation.kind, target.unwrap_or(Address { offset: usize::MAX / 2, ..at })))
    }

    fn scalar_operand(&self, instruction: &Instruction, role: Role) -> Option<u16> {
        self.isa.operands(instruction, 0).find_map(|DecodedOperand { role: actual, operand, .. }| match operand.value {
            OperandValue::Register(Register { bank: Bank::Scalar, first, .. }) if actual == role => Some(first),
            _ => None,
        })
    }
}

impl Address {
    fn moved(self, distance: i64) -> Option<Address> {
        Some(Address { offset: self.offset.checked_add_signed(distance as isize)?, ..self })
    }
}

/// The instructions from `start` up to the offset `end`, each with its offset.
fn decode(isa: Isa, object: &Object<'_>, start: Address, end: usize) -> impl Iterator<Item = (usize, Instruction)> {
    let (code, mut next) = (code(object, start.section), start.offset);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while next < end.min(code.len()) {
                let offset = next;
                match isa.decode(&code[offset..]) {
                    Ok(instruction) => {
                        next += instruction.size();
                        return Some((offset, instruction));
                    }
                    Err(unknown) => next += unknown.size,
                }
            }
            None
        },
    )
}

/// The instructions of some runs, as `isa` reads them.
pub fn instructions(isa: Isa, object: &Object<'_>, runs: &[Run]) -> impl Iterator<Item = Instruction> {
    runs.iter().flat_map(move |run| decode(isa, object, run.start, run.end.offset)).map(|(_, instruction)| instruction)
}

fn is_get_pc(instruction: &Instruction) -> bool {
    instruction.family() == Family::ScalarAlu && matches!(instruction.name(), "s_getpc_b64" | "s_get_pc_i64")
}

/// The bytes of a section, if it holds code.
pub fn code<'a>(object: &'a Object<'_>, section: SectionId) -> &'a [u8] {
    let section = &object.sections[section as usize];
    match &section.data {
        SectionData::Bytes(bytes) if section.flags & SHF_EXECINSTR != 0 => bytes,
        _ => &[],
    }
}
