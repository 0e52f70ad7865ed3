//! Inserting instructions into recovered source leaves every reference on its target.

use std::collections::HashMap;

use object::{Object, ObjectSection, ObjectSymbol};
use wavesmith_disasm::{CodeObject, Decoded};
use wavesmith_isa::{Isa, OperandValue};

use crate::{assemble, build, program, recover};

const INSERTED: &str = "\ts_nop 7\n";
const INSERTED_WORD: u32 = 0xbf80_0007;

/// What `cases/program.s` reaches, in order: the numbers of its code marks, and the words of its tables.
const EXPECTED: [u32; 14] = [103, 4, 5, 1, 1, 106, 107, 3, 4, 1, 5, 104, 2, 6];

#[test]
fn references_follow_inserted_instructions() {
    let mut random = fastrand::Rng::with_seed(3);
    for processor in ["gfx942", "gfx1100", "gfx1250"] {
        let linked = build(&program(processor));
        assert_eq!(reached(&linked), EXPECTED, "{processor} before any edit");
        for file in [linked, assemble(&program(processor)).to_elf()] {
            let mut edited = String::new();
            for line in recover(&file).split_inclusive('\n') {
                if line.starts_with("\ts_") || line.starts_with("\tv_") {
                    edited += &INSERTED.repeat(random.usize(1..40));
                }
                edited += line;
            }
            assert_eq!(reached(&build(&edited)), EXPECTED, "{processor}:\n{edited}");
        }
    }
}

/// What lies where each branch, computed address, pointer and descriptor leads.
fn reached(file: &[u8]) -> Vec<u32> {
    let (elf, object) = (object::File::parse(file).unwrap(), CodeObject::parse(file).unwrap());
    let word = |address| {
        let bytes = elf.sections().find_map(|section| section.data_range(address, 4).unwrap()).unwrap();
        u32::from_le_bytes(bytes.try_into().unwrap())
    };
    let mut addresses = Vec::new();
    for function in object.functions() {
        let mut machine = Machine::default();
        addresses.extend(function.instructions().filter_map(|decoded| machine.run(&decoded, &function.isa())));
    }
    addresses.extend(elf.dynamic_relocations().unwrap().map(|(_, relocation)| relocation.addend() as u64));
    for name in ["looping.kd", "_Z5plainPf.kd"] {
        let descriptor = elf.symbol_by_name(name).unwrap().address();
        let entry = descriptor + u64::from(word(descriptor + 16));
        assert_eq!(entry % 256, 0);
        addresses.push(entry);
    }
    let first_word = |address| (address..).step_by(4).map(word).find(|&word| word != INSERTED_WORD).unwrap();
    addresses.into_iter().map(|address| first_word(address) & 0xffff).collect()
}

/// Just enough of a scalar unit to work out addresses.
#[derive(Default)]
struct Machine {
    registers: HashMap<u16, u32>,
    carry: i64,
}

impl Machine {
    /// Returns the address that the instruction jumps to or loads from.
    fn run(&mut self, decoded: &Decoded<'_>, isa: &Isa) -> Option<u64> {
        let operands: Vec<_> = decoded.operands(isa).filter(|it| !it.implicit).map(|it| it.operand.value).collect();
        let source = |index: usize| self.read(operands[index]);
        let result = match decoded.instruction?.name() {
            "s_getpc_b64" | "s_get_pc_i64" => decoded.end() as i64,
            "s_add_nc_u64" => source(1).wrapping_add(source(2)),
            "s_add_u32" | "s_add_co_u32" | "s_add_i32" | "s_add_co_i32" => source(1) + (source(2) & 0xffff_ffff),
            "s_addc_u32" | "s_add_co_ci_u32" => source(1) + (source(2) & 0xffff_ffff) + self.carry,
            "s_sub_u32" | "s_sub_co_u32" => source(1) - source(2),
            "s_subb_u32" | "s_sub_co_ci_u32" => source(1) - source(2) + self.carry,
            "s_abs_i32" => i64::from(source(1) as i32).abs(),
            "s_load_dword" | "s_load_b32" | "s_swappc_b64" | "s_swap_pc_i64" => return Some(source(1) as u64),
            // A return goes through registers that this function never set.
            "s_setpc_b64" | "s_set_pc_i64" => return Some(source(0) as u64).filter(|&address| address != 0),
            _ => return decoded.branch_target(),
        };
        let OperandValue::Register(destination) = operands[0] else { unreachable!() };
        self.registers
            .extend((destination.first..).zip([result as u32, (result >> 32) as u32]).take(destination.count.into()));
        self.carry = result >> 32;
        None
    }

    fn read(&self, operand: OperandValue) -> i64 {
        match operand {
            OperandValue::Integer(value) => value,
            OperandValue::Register(register) => (0..register.count).rev().fold(0, |value, index| {
                value << 32 | i64::from(self.registers.get(&(register.first + u16::from(index))).copied().unwrap_or(0))
            }),
            other => panic!("unexpected {other:?}"),
        }
    }
}
