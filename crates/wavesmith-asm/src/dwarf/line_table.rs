//! `.debug_line`: the header, and the program that yields the rows.

use gimli::constants::*;

use super::appender::{ADDRESS_SIZE, Address, Appender, INSTRUCTION_UNIT, LateLabel, Length};
use super::files::FileTable;
use crate::assembler::Assembler;
use crate::emit::leb128_size;

const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
const OPCODE_BASE: u8 = 13;
const OPERAND_COUNTS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// How far `DW_LNS_const_add_pc` advances.
const CONSTANT_ADVANCE: u64 = ((u8::MAX - OPCODE_BASE) / LINE_RANGE) as u64;

/// What a row says about an address.
#[derive(Clone, Copy)]
pub struct Row {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    pub isa: u32,
    pub is_statement: bool,
    pub basic_block: bool,
    pub prologue_end: bool,
    pub epilogue_begin: bool,
}

impl Row {
    /// The state at the start of a sequence.
    pub const INITIAL: Row = Row {
        file: 1,
        line: 1,
        column: 0,
        discriminator: 0,
        isa: 0,
        is_statement: true,
        basic_block: false,
        prologue_end: false,
        epilogue_begin: false,
    };
}

/// Writes a line table, one section's rows at a time.
pub struct LineWriter {
    table: Appender,
    version: u8,
    length: Length,
    pub start: Address,
    /// The last row, while a sequence is open.
    last: Option<(Address, Row)>,
}

impl LineWriter {
    pub fn new(assembler: &mut Assembler<'_>, files: &FileTable, version: u8) -> LineWriter {
        let mut table = Appender::open(assembler, ".debug_line");
        let (start, length) = (table.here(), table.begin());
        table.put(&[version, 0]);
        if version >= 5 {
            table.put(&[ADDRESS_SIZE, 0]);
        }
        let header_length = table.begin();
        table.put(&[INSTRUCTION_UNIT]);
        if version >= 4 {
            // One operation in each instruction.
            table.put(&[1]);
        }
        table.put(&[Row::INITIAL.is_statement.into(), LINE_BASE as u8, LINE_RANGE, OPCODE_BASE]);
        table.put(&OPERAND_COUNTS);
        if version >= 5 {
            files.write_described(&mut table, assembler);
        } else {
            files.write_plain(&mut table);
        }
        table.end(header_length);
        LineWriter { table, version, length, start, last: None }
    }

    pub fn define(&mut self, label: LateLabel) {
        self.table.define(label);
    }

    pub fn row(&mut self, address: Address, row: Row) {
        let last = self.last.replace((address, row));
        let before = last.map_or(Row::INITIAL, |(_, before)| before);
        self.set_state(&before, &row);
        if last.is_none() {
            self.table.put(&[0, 1 + ADDRESS_SIZE, DW_LNE_set_address.0]);
            self.table.address(address);
        }
        let units = last.map_or(0, |(from, _)| units_between(from, address.offset));
        self.advance(i64::from(row.line) - i64::from(before.line), units);
    }

    fn set_state(&mut self, before: &Row, row: &Row) {
        self.set(DW_LNS_set_file, before.file, row.file);
        self.set(DW_LNS_set_column, before.column, row.column);
        if row.discriminator != 0 && self.version >= 4 {
            let operand_size = leb128_size(row.discriminator.into(), false) as u8;
            self.table.put(&[0, 1 + operand_size, DW_LNE_set_discriminator.0]);
            self.table.unsigned(row.discriminator);
        }
        self.set(DW_LNS_set_isa, before.isa, row.isa);
        let switches = [
            (row.is_statement != before.is_statement, DW_LNS_negate_stmt),
            (row.basic_block, DW_LNS_set_basic_block),
            (row.prologue_end, DW_LNS_set_prologue_end),
            (row.epilogue_begin, DW_LNS_set_epilogue_begin),
        ];
        self.table.bytes.extend(switches.iter().filter(|(wanted, _)| *wanted).map(|(_, opcode)| opcode.0));
    }

    fn set(&mut self, opcode: DwLns, before: u32, value: u32) {
        if value != before {
            self.table.put(&[opcode.0]);
            self.table.unsigned(value);
        }
    }

    /// Moves the line and the address and yields a row, in as few bytes as it can.
    fn advance(&mut self, lines: i64, units: u64) {
        let table = &mut self.table;
        let is_near = (0..LINE_RANGE.into()).contains(&(lines - i64::from(LINE_BASE)));
        if !is_near {
            table.put(&[DW_LNS_advance_line.0]);
            table.signed(lines);
        }
        let lines = if is_near { lines as i8 } else { 0 };
        let in_place = OPCODE_BASE + (lines - LINE_BASE) as u8;
        let special = |units: u64| u8::try_from(units).ok()?.checked_mul(LINE_RANGE)?.checked_add(in_place);
        match (special(units), special(units.wrapping_sub(CONSTANT_ADVANCE))) {
            _ if lines == 0 && units == 0 => table.put(&[DW_LNS_copy.0]),
            (Some(opcode), _) => table.put(&[opcode]),
            (None, Some(opcode)) => table.put(&[DW_LNS_const_add_pc.0, opcode]),
            (None, None) => {
                table.put(&[DW_LNS_advance_pc.0]);
                table.unsigned(units);
                table.put(&[if is_near { in_place } else { DW_LNS_copy.0 }]);
            }
        }
    }

    /// Ends the open sequence, if any, at this offset in its section.
    pub fn end_sequence(&mut self, end: u64) {
        let Some((last, _)) = self.last.take() else { return };
        match units_between(last, end) {
            0 => {}
            CONSTANT_ADVANCE => self.table.put(&[DW_LNS_const_add_pc.0]),
            units => {
                self.table.put(&[DW_LNS_advance_pc.0]);
                self.table.unsigned(units);
            }
        }
        self.table.put(&[0, 1, DW_LNE_end_sequence.0]);
    }

    pub fn finish(mut self, assembler: &mut Assembler<'_>) {
        self.table.end(self.length);
        self.table.close(assembler);
    }
}

fn units_between(from: Address, to: u64) -> u64 {
    (to - from.offset) / u64::from(INSTRUCTION_UNIT)
}
