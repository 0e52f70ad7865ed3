//! Writing instructions.

use std::io;

use wavesmith_isa::{Instruction, Printer};
use wavesmith_object::abi::{R_AMDGPU_GOTPCREL, R_AMDGPU_REL16};
use wavesmith_target::Target;

use super::Writer;
use super::plan::Plan;
use super::references::{Origin, Reference};
use crate::address_arithmetic::reads_program_counter;
use crate::{Decoded, Function, Place};

/// The column of a comment after an instruction, if a tab counts as one.
const COMMENT_COLUMN: usize = 60;

impl<'a> Writer<'a> {
    pub(super) fn code(&mut self, function: &Function<'_>) -> io::Result<()> {
        self.switch_wave_size(function.target.wave_size);
        let mut printer = Printer::new(function.isa());
        let mut offset = function.place.offset;
        for decoded in function.instructions() {
            let end = offset + decoded.bytes.len() as u64;
            self.define_marks(offset..end);
            let references = self.take_references(end);
            let line_start = self.statement(&decoded, offset, references, &mut printer);
            if self.options.addresses {
                self.start_comment(line_start);
                self.text.push_hex(decoded.address);
            }
            self.text.push(b'\n');
            self.done += decoded.bytes.len();
            self.flush_if_full()?;
            offset = end;
        }
        Ok(())
    }

    /// The references that start before `end`.
    pub(super) fn take_references(&mut self, end: u64) -> &'a [Reference] {
        let count = self.references.iter().take_while(|reference| reference.offset < end).count();
        self.references.split_off(..count).unwrap_or_default()
    }

    /// Writes an instruction in the best way that keeps its bits. Returns where its line starts.
    fn statement(
        &mut self,
        decoded: &Decoded<'_>,
        offset: u64,
        references: &[Reference],
        printer: &mut Printer,
    ) -> usize {
        let line_start = self.text.len();
        let symbolic = self.symbolic_operand(decoded, offset, references);
        if let Some((instruction, operand)) = decoded.instruction.as_ref().zip(symbolic)
            && self.try_instruction(instruction, Some(operand.as_bytes()), printer)
        {
            return line_start;
        }
        for reference in references.iter().filter(|reference| reference.origin == Origin::Relocation) {
            writeln!(self, "\t{}", reference.relocation(&self.plan.names, reference.offset - offset));
        }
        let line_start = self.text.len();
        match &decoded.instruction {
            Some(instruction) => {
                if !self.try_instruction(instruction, None, printer) {
                    self.raw(decoded.bytes, line_start);
                    printer.print(instruction, &mut self.text);
                }
                if self.has_fixed_distance(instruction, offset, references) {
                    self.start_comment(line_start);
                    self.text.push_str("fixed distance: it does not follow edits");
                }
            }
            None => {
                self.raw(decoded.bytes, line_start);
                self.text.push_str("not an instruction");
            }
        }
        line_start
    }

    #[inline]
    fn try_instruction(&mut self, instruction: &Instruction, operand: Option<&[u8]>, printer: &mut Printer) -> bool {
        let start = self.text.len();
        self.text.push(b'\t');
        let is_exact = printer.print_source(instruction, operand, &mut self.text);
        if !is_exact {
            self.text.truncate(start);
        }
        is_exact
    }

    /// The expression to write in place of a branch offset or a literal.
    fn symbolic_operand(&self, decoded: &Decoded<'_>, offset: u64, references: &[Reference]) -> Option<String> {
        let (instruction, names) = (decoded.instruction.as_ref()?, &self.plan.names);
        match references {
            [] => {
                let place = Plan::branch_place(self.object, self.section, decoded.branch_target()?)?;
                let gains_nop = gains_nop(self.object.target(), instruction);
                (!gains_nop).then(|| names.show(names.local_anchor(place)).to_string())
            }
            [reference] => {
                let lead = reference.offset - offset;
                let (start, size) = match instruction.literal() {
                    Some((start, _)) if reference.kind != R_AMDGPU_REL16 => (start, decoded.bytes.len() - start),
                    _ => instruction.branch_distance().filter(|_| reference.kind == R_AMDGPU_REL16).map(|_| (0, 2))?,
                };
                // LLVM uses `@gotpcrel` for 64-bit literals too, although it fills only 32 bits.
                let fits = reference.size() == size as u64 || reference.kind == R_AMDGPU_GOTPCREL;
                let is_field = lead == start as u64 && fits;
                let is_whole = is_field && reference.accounts_for(&decoded.bytes[start..start + size], self.object);
                is_whole.then(|| reference.operand(names, lead))?
            }
            _ => None,
        }
    }

    /// Whether an instruction that was written with plain numbers depends on where code lies.
    fn has_fixed_distance(&self, instruction: &Instruction, offset: u64, references: &[Reference]) -> bool {
        if !references.is_empty() {
            return references.iter().any(|reference| reference.origin != Origin::Relocation);
        }
        let (name, end) = (instruction.name(), offset + instruction.size() as u64);
        instruction.branch_distance().is_some()
            || name == "s_add_pc_i64"
            || reads_program_counter(name) && !self.plan.bases.contains(&Place { section: self.section, offset: end })
    }

    /// Writes bytes as data on one line, and starts a comment.
    fn raw(&mut self, bytes: &[u8], line_start: usize) {
        match bytes.as_chunks() {
            (words, []) => self.words(words),
            _ => self.bytes(bytes),
        }
        self.start_comment(line_start);
    }

    pub(super) fn start_comment(&mut self, line_start: usize) {
        self.text
            .push_block(&[b' '; COMMENT_COLUMN], (line_start + COMMENT_COLUMN - 1).saturating_sub(self.text.len()));
        self.text.push_str(" ; ");
    }
}

/// On GFX10.1, the assembler follows a branch to a label with `s_nop` if its offset would be 0x3f.
fn gains_nop(target: &Target, branch: &Instruction) -> bool {
    matches!(target.processor.version, [10, 1, _]) && branch.words()[0] as u16 == 0x3f
}
