//! The registers that an instruction touches, and how.

use std::fmt;

use wavesmith_isa::{Bank, DecodedOperand, Half, Instruction, OperandValue, Register, Role};

use crate::class::Class;

/// A run of 16-bit halves, in one numbering for all registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cells {
    start: u16,
    end: u16,
}

impl Cells {
    pub const VGPRS: Cells = Cells::registers(0, 1024);
    pub const AGPRS: Cells = Cells::VGPRS.followed_by(256);
    pub const SGPRS: Cells = Cells::AGPRS.followed_by(106);
    pub const VCC: Cells = Cells::SGPRS.followed_by(2);
    const TRAP: Cells = Cells::VCC.followed_by(16);
    const FLAT_SCRATCH: Cells = Cells::TRAP.followed_by(2);
    pub const M0: Cells = Cells::FLAT_SCRATCH.followed_by(1);
    pub const EXEC: Cells = Cells::M0.followed_by(2);
    /// Those of `s_getreg`, by their IDs.
    pub const HARDWARE: Cells = Cells::EXEC.followed_by(64);

    pub const VECTOR: Cells = Cells::VGPRS.through(Cells::AGPRS);
    pub const SCALAR: Cells = Cells::SGPRS.through(Cells::M0);
    pub const ALL: Cells = Cells::VGPRS.through(Cells::HARDWARE);

    const fn registers(first: u16, count: u16) -> Cells {
        Cells { start: 2 * first, end: 2 * (first + count) }
    }

    const fn followed_by(self, count: u16) -> Cells {
        Cells::registers(self.end / 2, count)
    }

    pub const fn through(self, last: Cells) -> Cells {
        Cells { start: self.start, end: last.end }
    }

    const fn part(self, first: u16, count: u16) -> Cells {
        Cells::registers(self.start / 2 + first, count)
    }

    /// `None` for a register that no rule is about.
    fn of(register: Register) -> Option<Cells> {
        let (bank, count) = match register.bank {
            Bank::Vector => (Cells::VGPRS, register.count),
            Bank::Accumulator => (Cells::AGPRS, register.count),
            Bank::Scalar => (Cells::SGPRS, register.count),
            Bank::Vcc => (Cells::VCC, register.count),
            Bank::Vccz => (Cells::VCC, 2),
            Bank::Trap => (Cells::TRAP, register.count),
            Bank::FlatScratch => (Cells::FLAT_SCRATCH, register.count),
            Bank::M0 => (Cells::M0, 1),
            Bank::Exec => (Cells::EXEC, register.count),
            Bank::Execz => (Cells::EXEC, 2),
            _ => return None,
        };
        let whole = bank.part(register.first, count.into());
        Some(match register.half {
            None => whole,
            Some(Half::Low) => Cells { end: whole.start + 1, ..whole },
            Some(Half::High) => Cells { start: whole.start + 1, ..whole },
        })
    }

    #[inline]
    pub fn overlaps(self, other: Cells) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// A bit for each register, wrapped around. Cells whose footprints have no bit in common do not overlap.
    #[inline]
    pub fn footprint(self) -> u64 {
        let (first, end) = (self.start / 2, self.end.div_ceil(2));
        let ones = 1u64.checked_shl((end - first).into()).map_or(u64::MAX, |bit| bit - 1);
        ones.rotate_left(first.into())
    }

    /// A bit for each aligned pair of SGPRs among the cells, with `vcc` as the last pair.
    pub fn scalar_pairs(self) -> u64 {
        let all = Cells::SGPRS.through(Cells::VCC);
        if !self.overlaps(all) {
            return 0;
        }
        let (first, end) = (self.start.saturating_sub(all.start) / 4, (self.end.min(all.end) - all.start).div_ceil(4));
        (1 << end) - (1 << first)
    }
}

bitflags::bitflags! {
    /// The ways in which an instruction uses a register.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Ports: u16 {
        const WRITE = 1 << 0;
        /// Any read of an operand that is written out.
        const READ = 1 << 1;
        const IMPLIED_READ = 1 << 2;
        /// A read that is not a carry.
        const VALUE = 1 << 3;
        /// Matrix C, or the sum that a dot product adds to.
        const ADDEND = 1 << 4;
        /// Any other source of a matrix instruction or a dot product.
        const FACTOR = 1 << 5;
        const FIRST_SOURCE = 1 << 6;
        const LANE_SELECT = 1 << 7;
        /// What goes to memory.
        const DATA = 1 << 8;
        /// Read as `vccz` or `execz`.
        const ZERO_FLAG = 1 << 9;

        const ANY_READ = Ports::READ.bits() | Ports::IMPLIED_READ.bits();
        const TOUCH = Ports::READ.bits() | Ports::WRITE.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub cells: Cells,
    pub ports: Ports,
    /// `None` for a hardware register.
    register: Option<Register>,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.register {
            Some(register) => register.fmt(f),
            None => f.write_str("a hardware register"),
        }
    }
}

const MODE: u16 = 1;
const TRAP_STATUS: u16 = 3;
const PRIVILEGED_STATE: u16 = 4;
const VSKIP_BIT: u32 = 28;

impl Access {
    /// "reads" or "writes", for an access through these ports.
    pub fn verb(&self, ports: Ports) -> &'static str {
        if self.ports & ports == Ports::WRITE || !self.ports.intersects(Ports::ANY_READ) { "writes" } else { "reads" }
    }

    fn of_operand(operand: &DecodedOperand, class: Class) -> Option<Access> {
        let mut register = operand.operand.register()?;
        let is_data = matches!(operand.field, "vdata" | "data0" | "data1");
        let mut role = operand.role;
        if class.intersects(Class::LOW_HALF | Class::HIGH_HALF) && (is_data || role != Role::Read) {
            // A 16-bit load keeps the other half, but does not read it.
            role = if role == Role::Read { role } else { Role::Write };
            register.half = Some(if class.contains(Class::HIGH_HALF) { Half::High } else { Half::Low });
        }
        let mut ports = if role == Role::Read { Ports::empty() } else { Ports::WRITE };
        if role != Role::Write {
            ports |= if operand.implicit { Ports::IMPLIED_READ } else { named_read(operand.field, register, class) };
            ports.set(Ports::DATA, is_data);
        }
        Some(Access { cells: Cells::of(register)?, ports, register: Some(register) })
    }

    fn of_hardware(id: u16, ports: Ports) -> Access {
        Access { cells: Cells::HARDWARE.part(id, 1), ports, register: None }
    }
}

fn named_read(field: &str, register: Register, class: Class) -> Ports {
    let mut ports = Ports::READ | Ports::VALUE;
    match field {
        "src0" => ports |= Ports::FIRST_SOURCE,
        "src1" if class.intersects(Class::READ_LANE | Class::WRITE_LANE) => ports |= Ports::LANE_SELECT,
        "src2" | "vcc" if class.contains(Class::TAKES_CARRY) => ports = Ports::READ,
        _ => {}
    }
    if class.intersects(Class::MATRIX | Class::DOT) {
        let is_addend = field == "vdst" || field == "src2" && !class.contains(Class::SPARSE);
        ports |= if is_addend { Ports::ADDEND } else { Ports::FACTOR };
    }
    ports.set(Ports::ZERO_FLAG, matches!(register.bank, Bank::Vccz | Bank::Execz));
    ports
}

/// Appends an instruction's accesses, and gives its class with what they add to it.
pub fn collect(
    instruction: &Instruction,
    operands: impl Iterator<Item = DecodedOperand>,
    mut class: Class,
    accesses: &mut Vec<Access>,
) -> Class {
    let start = accesses.len();
    let mut has_register_offset = false;
    for operand in operands {
        let access = Access::of_operand(&operand, class);
        has_register_offset |= access.is_some() && operand.field == "soffset";
        if operand.operand.value == OperandValue::Register(Register::new(Bank::LdsDirect, 0, 1)) {
            class |= Class::EARLY_M0;
        }
        accesses.extend(access);
    }
    for access in &accesses[start..] {
        class |= class_of_access(access, class);
    }
    if has_register_offset {
        class -= Class::WIDE_STORE;
    }
    class | collect_hardware(instruction, class, accesses)
}

fn class_of_access(access: &Access, class: Class) -> Class {
    const WRITTEN: [(Cells, Class); 4] = [
        (Cells::VECTOR, Class::WRITES_VECTOR),
        (Cells::SCALAR, Class::WRITES_SCALAR),
        (Cells::EXEC, Class::WRITES_EXEC),
        (Cells::M0, Class::WRITES_M0),
    ];
    let Access { cells, ports, .. } = *access;
    let mut added = Class::empty();
    if ports.contains(Ports::WRITE) {
        added.extend(WRITTEN.iter().filter(|(bank, _)| cells.overlaps(*bank)).map(|&(_, class)| class));
    }
    added.set(Class::READS_ZERO_FLAG, ports.contains(Ports::ZERO_FLAG));
    if class.contains(Class::VMEM) {
        let is_wide = cells.end - cells.start > 4 && !class.contains(Class::IMAGE);
        added.set(Class::WIDE_STORE, is_wide && ports.contains(Ports::DATA));
        // The guides list every transfer to or from LDS but the buffer load.
        let is_buffer_load = class.contains(Class::BUFFER | Class::LOAD);
        added.set(Class::EARLY_M0, cells == Cells::M0 && ports.contains(Ports::IMPLIED_READ) && !is_buffer_load);
    }
    added
}

fn collect_hardware(instruction: &Instruction, class: Class, accesses: &mut Vec<Access>) -> Class {
    let word = instruction.words()[0];
    let (id, first_bit, bits) = (word as u16 & 63, word >> 6 & 31, (word >> 11 & 31) + 1);
    let uses = [
        (Class::GET_REGISTER, id, Ports::READ),
        (Class::SET_REGISTER, id, Ports::WRITE),
        (Class::SET_VSKIP, MODE, Ports::WRITE),
        (Class::SET_STATE, PRIVILEGED_STATE, Ports::WRITE),
        (Class::RETURN_FROM_TRAP, TRAP_STATUS, Ports::READ),
    ];
    if let Some(&(_, id, ports)) = uses.iter().find(|(user, ..)| class.contains(*user)) {
        accesses.push(Access::of_hardware(id, ports));
    }
    let covers_vskip = id == MODE && (first_bit..first_bit + bits).contains(&VSKIP_BIT);
    if class.contains(Class::SET_REGISTER) && covers_vskip { Class::WRITES_VSKIP } else { Class::empty() }
}
