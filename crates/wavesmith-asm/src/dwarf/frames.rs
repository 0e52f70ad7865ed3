//! The `.cfi_*` directives.

use gimli::constants::*;
use wavesmith_isa::{Cursor, Error, Isa, Span, starts_name};
use wavesmith_target::{Target, WaveSize};

use super::appender::{LateLabel, Referent};
use super::frame_table::{DATA_UNIT, Flavour, write_table};
use crate::assembler::Assembler;
use crate::emit::{append_leb128, check_fit};
use crate::section::Position;
use crate::syntax::Syntax;
use crate::{Location, Result};

/// `DW_CFA_def_cfa` with an address space as a third operand.
const DW_CFA_LLVM_DEF_ASPACE_CFA: DwCfa = DwCfa(0x30);
/// The DWARF number of the program counter.
const PC: u32 = 16;
/// Registers below this fit in the low bits of `DW_CFA_offset` and `DW_CFA_restore`.
const SHORT_REGISTERS: i64 = 64;

#[derive(Default)]
pub struct Frames {
    frames: Vec<Frame>,
    /// The frames that have not ended, innermost last. Each is in a different section from the one before it.
    open: Vec<usize>,
    /// What `.cfi_sections` asked for.
    sections: Option<Vec<Flavour>>,
}

pub struct Frame {
    pub start: Position,
    pub end: Position,
    location: Location,
    pub common: Common,
    pub personality: Option<Referent>,
    pub language_data: Option<Referent>,
    /// The encoded rules, without the advances between them.
    pub rules: Vec<u8>,
    pub steps: Vec<Step>,
    cfa_offset: i64,
}

/// What the frames that share a CIE agree on. Frames are written in this type's order.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Common {
    personality_name: Vec<u8>,
    pub personality_encoding: Option<DwEhPe>,
    pub language_data_encoding: Option<DwEhPe>,
    pub is_signal_handler: bool,
    is_simple: bool,
    has_usual_return_column: bool,
    pub return_column: u32,
}

/// One directive in a frame.
pub struct Step {
    pub position: Position,
    /// Where its bytes end in the frame's rules.
    pub end: usize,
    pub label: Option<LateLabel>,
}

/// Takes the operands of `.cfi_NAME`.
pub fn directive(assembler: &mut Assembler<'_>, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Option<Result> {
    let handler: fn(&mut Directive<'_, '_, '_>) -> Result = match name {
        b"sections" => return Some(choose_sections(assembler, cursor)),
        b"startproc" => return Some(start_frame(assembler, span, cursor)),
        b"endproc" => |d| d.end_frame(),
        b"personality" => |d| d.personality(),
        b"lsda" => |d| d.language_data(),
        b"signal_frame" => |d| d.signal_frame(),
        b"return_column" => |d| d.return_column(),
        b"label" => |d| d.label(),
        b"def_cfa" => |d| d.define_cfa(DW_CFA_def_cfa),
        b"llvm_def_aspace_cfa" => |d| d.define_cfa(DW_CFA_LLVM_DEF_ASPACE_CFA),
        b"def_cfa_offset" => |d| d.move_cfa(0),
        b"adjust_cfa_offset" => |d| d.move_cfa(d.frame().cfa_offset),
        b"def_cfa_register" => |d| d.with_registers::<1>(DW_CFA_def_cfa_register),
        b"undefined" => |d| d.with_registers::<1>(DW_CFA_undefined),
        b"same_value" => |d| d.with_registers::<1>(DW_CFA_same_value),
        b"register" => |d| d.with_registers::<2>(DW_CFA_register),
        b"remember_state" => |d| d.with_registers::<0>(DW_CFA_remember_state),
        b"restore_state" => |d| d.with_registers::<0>(DW_CFA_restore_state),
        b"window_save" => |d| d.with_registers::<0>(DW_CFA_GNU_window_save),
        b"offset" => |d| d.saved_at(0),
        b"rel_offset" => |d| d.saved_at(d.frame().cfa_offset),
        b"val_offset" => |d| d.value_at(),
        b"restore" => |d| d.restore(),
        b"escape" => |d| d.escape(),
        _ => return None,
    };
    Some(match open_frame(assembler) {
        Some(frame) => handler(&mut Directive { assembler, cursor, frame }),
        None => {
            Err(Error::new(span.clone(), "this must be between `.cfi_startproc` and `.cfi_endproc`, in their section"))
        }
    })
}

fn open_frame(assembler: &Assembler<'_>) -> Option<usize> {
    let Frames { frames, open, .. } = &assembler.dwarf.frames;
    open.last().copied().filter(|&index| frames[index].start.section == assembler.sections.current_id())
}

fn choose_sections(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result {
    let mut sections = Vec::new();
    while !cursor.at_statement_end() {
        let flavour = Flavour::ALL.into_iter().find(|flavour| cursor.eat_name(flavour.section_name()));
        sections.push(flavour.ok_or_else(|| cursor.expected("`.eh_frame` or `.debug_frame`"))?);
        cursor.eat(b',');
    }
    assembler.dwarf.frames.sections = Some(sections);
    Ok(())
}

fn start_frame(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    if open_frame(assembler).is_some() {
        return Err(Error::new(span.clone(), "the frame before this one has no `.cfi_endproc`"));
    }
    let (start, location) = (assembler.position(), assembler.locate(span.clone()));
    let common = Common {
        is_simple: cursor.eat_name("simple"),
        has_usual_return_column: true,
        return_column: PC,
        ..Common::default()
    };
    let Frames { frames, open, .. } = &mut assembler.dwarf.frames;
    open.push(frames.len());
    let (rules, steps) = (Vec::new(), Vec::new());
    frames.push(Frame {
        start,
        end: start,
        location,
        common,
        personality: None,
        language_data: None,
        rules,
        steps,
        cfa_offset: 0,
    });
    Ok(())
}

/// A directive inside a frame.
struct Directive<'d, 'a, 'c> {
    assembler: &'d mut Assembler<'a>,
    cursor: &'d mut Cursor<'c>,
    frame: usize,
}

impl Directive<'_, '_, '_> {
    fn frame(&self) -> &Frame {
        &self.assembler.dwarf.frames.frames[self.frame]
    }

    fn frame_mut(&mut self) -> &mut Frame {
        &mut self.assembler.dwarf.frames.frames[self.frame]
    }

    /// Adds a rule whose operands are unsigned, but for a last one that is given apart.
    fn rule(&mut self, opcode: u8, operands: &[i64], signed: Option<i64>) -> Result {
        let rules = &mut self.frame_mut().rules;
        rules.push(opcode);
        operands.iter().for_each(|&operand| append_leb128(rules, operand, false, 1));
        signed.into_iter().for_each(|operand| append_leb128(rules, operand, true, 1));
        self.step(None)
    }

    fn step(&mut self, label: Option<LateLabel>) -> Result {
        let step = Step { position: self.assembler.position(), end: self.frame().rules.len(), label };
        self.frame_mut().steps.push(step);
        Ok(())
    }

    fn register(&mut self) -> Result<i64> {
        let start = self.cursor.start();
        if !starts_name(self.cursor.peek()) {
            return self.assembler.constant_in(self.cursor, "a register number", 0, u32::MAX.into());
        }
        // No instruction takes this one as an operand.
        if self.cursor.eat_name("pc") {
            return Ok(PC.into());
        }
        // LLVM's assembler gives vector registers their wave64 numbers at either wave size.
        let target = Target { wave_size: WaveSize::Wave64, ..*self.assembler.require_isa(&(start..start))?.target() };
        let number = Isa::new(target).parse_dwarf_register(self.cursor);
        number.map(i64::from).ok_or_else(|| {
            let error = self.cursor.expected("a register that has a DWARF number");
            error.help("name one SGPR, VGPR or AGPR, `exec`, `exec_lo` or `pc`, or write the number")
        })
    }

    fn with_registers<const COUNT: usize>(&mut self, opcode: DwCfa) -> Result {
        let mut registers = [0; COUNT];
        for (index, register) in registers.iter_mut().enumerate() {
            if index > 0 {
                self.cursor.expect(b',')?;
            }
            *register = self.register()?;
        }
        self.rule(opcode.0, &registers, None)
    }

    fn next_constant(&mut self) -> Result<i64> {
        self.cursor.expect(b',')?;
        self.assembler.constant(self.cursor)
    }

    fn define_cfa(&mut self, opcode: DwCfa) -> Result {
        let mut operands = vec![self.register()?, self.next_constant()?];
        if opcode == DW_CFA_LLVM_DEF_ASPACE_CFA {
            operands.push(self.next_constant()?);
        }
        self.frame_mut().cfa_offset = operands[1];
        self.rule(opcode.0, &operands, None)
    }

    fn move_cfa(&mut self, from: i64) -> Result {
        let offset = from.wrapping_add(self.assembler.constant(self.cursor)?);
        self.frame_mut().cfa_offset = offset;
        self.rule(DW_CFA_def_cfa_offset.0, &[offset], None)
    }

    /// Takes a register and an offset, and gives the offset from `base` in the CIE's units.
    fn register_and_units(&mut self, base: i64) -> Result<(i64, i64)> {
        let start = self.cursor.start();
        let (register, offset) = (self.register()?, self.next_constant()?.wrapping_sub(base));
        if offset % i64::from(DATA_UNIT) != 0 {
            let message =
                format!("this is {offset} bytes from the CFA, and only multiples of {DATA_UNIT} can be encoded");
            let error = Error::new(self.cursor.since(start), message).strict("field-overflow");
            return Err(error.help("describe the place with a DWARF expression in `.cfi_escape`"));
        }
        Ok((register, offset / i64::from(DATA_UNIT)))
    }

    fn saved_at(&mut self, base: i64) -> Result {
        match self.register_and_units(base)? {
            (register, units @ ..0) => self.rule(DW_CFA_offset_extended_sf.0, &[register], Some(units)),
            (register @ ..SHORT_REGISTERS, units) => self.rule(DW_CFA_offset.0 | register as u8, &[units], None),
            (register, units) => self.rule(DW_CFA_offset_extended.0, &[register, units], None),
        }
    }

    fn value_at(&mut self) -> Result {
        match self.register_and_units(0)? {
            (register, units @ ..0) => self.rule(DW_CFA_val_offset_sf.0, &[register], Some(units)),
            (register, units) => self.rule(DW_CFA_val_offset.0, &[register, units], None),
        }
    }

    fn restore(&mut self) -> Result {
        match self.register()? {
            register @ ..SHORT_REGISTERS => self.rule(DW_CFA_restore.0 | register as u8, &[], None),
            register => self.rule(DW_CFA_restore_extended.0, &[register], None),
        }
    }

    fn escape(&mut self) -> Result {
        loop {
            let start = self.cursor.start();
            let byte = self.assembler.constant(self.cursor)?;
            check_fit(byte, 1, || self.cursor.since(start))?;
            self.frame_mut().rules.push(byte as u8);
            if !self.cursor.eat(b',') {
                return self.step(None);
            }
        }
    }

    fn label(&mut self) -> Result {
        let label = super::late_label(self.assembler, self.cursor)?;
        self.step(Some(label))
    }

    /// Takes an encoding and a symbol, unless the encoding says that there is none.
    fn pointer(&mut self) -> Result<Option<(DwEhPe, Vec<u8>, Referent)>> {
        let start = self.cursor.start();
        let encoding = DwEhPe(self.assembler.constant_in(self.cursor, "a pointer encoding", 0, 0xff)? as u8);
        if encoding == DW_EH_PE_omit {
            return Ok(None);
        }
        if pointer_size(encoding).is_none() || ![DW_EH_PE_absptr, DW_EH_PE_pcrel].contains(&encoding.application()) {
            let message = "expected the encoding of a fixed-size pointer that is absolute or PC-relative, such as 0x1b";
            return Err(Error::new(self.cursor.since(start), message));
        }
        self.cursor.expect(b',')?;
        let start = self.cursor.start();
        let name = self.cursor.symbol_name()?;
        let symbol = self.assembler.symbols.intern(&name);
        let referent =
            Referent::Written(self.assembler.reference(symbol), self.assembler.locate(self.cursor.since(start)));
        Ok(Some((encoding, name.into_owned(), referent)))
    }

    fn personality(&mut self) -> Result {
        if let Some((encoding, name, referent)) = self.pointer()? {
            let Frame { common, personality, .. } = self.frame_mut();
            (common.personality_encoding, common.personality_name, *personality) =
                (Some(encoding), name, Some(referent));
        }
        Ok(())
    }

    fn language_data(&mut self) -> Result {
        if let Some((encoding, _, referent)) = self.pointer()? {
            let Frame { common, language_data, .. } = self.frame_mut();
            (common.language_data_encoding, *language_data) = (Some(encoding), Some(referent));
        }
        Ok(())
    }

    fn signal_frame(&mut self) -> Result {
        self.frame_mut().common.is_signal_handler = true;
        Ok(())
    }

    fn return_column(&mut self) -> Result {
        let register = self.register()? as u32;
        let common = &mut self.frame_mut().common;
        (common.has_usual_return_column, common.return_column) = (false, register);
        Ok(())
    }

    fn end_frame(&mut self) -> Result {
        self.frame_mut().end = self.assembler.position();
        self.assembler.dwarf.frames.open.pop();
        Ok(())
    }
}

/// The size of a pointer with this encoding, if it is fixed.
pub fn pointer_size(encoding: DwEhPe) -> Option<u8> {
    // The next bit only says whether it is signed.
    match DwEhPe(encoding.0 & 7) {
        gimli::DW_EH_PE_udata2 => Some(2),
        gimli::DW_EH_PE_udata4 => Some(4),
        gimli::DW_EH_PE_udata8 | gimli::DW_EH_PE_absptr => Some(8),
        _ => None,
    }
}

impl Frames {
    pub fn write(mut self, assembler: &mut Assembler<'_>, version: u8) {
        for &index in &self.open {
            assembler.report_at(self.frames[index].location, Error::new(0..0, "this frame has no `.cfi_endproc`"));
        }
        self.frames.sort_by(|a, b| a.common.cmp(&b.common));
        let wanted = self.sections.as_deref().unwrap_or(&[Flavour::Loaded]);
        for flavour in Flavour::ALL.into_iter().filter(|flavour| wanted.contains(flavour) && !self.frames.is_empty()) {
            write_table(assembler, flavour, version, &self.frames);
        }
    }
}
