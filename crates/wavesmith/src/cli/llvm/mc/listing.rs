//! Statements as llvm-mc prints them.

use std::ops::Range;

use wavesmith_asm::Statement;
use wavesmith_isa::{FixupKind, Instruction, Isa, Parsed, Printer, Text, hex_digits};
use wavesmith_target::Target;

pub struct Listing {
    pub text: Text,
    printer: Option<(Target, Printer)>,
    show_encoding: bool,
}

impl Listing {
    pub fn new(show_encoding: bool) -> Listing {
        Listing { text: Text::new(), printer: None, show_encoding }
    }

    pub fn statement(&mut self, statement: Statement<'_>) {
        match statement {
            Statement::Label(name) => {
                self.text.push_bytes(name);
                self.text.push_str(":\n");
            }
            Statement::Directive(written) => {
                self.text.push(b'\t');
                self.text.push_bytes(written);
                self.text.push(b'\n');
            }
            Statement::Instruction { isa, parsed: Parsed { instruction, fixup, .. }, pending } => {
                let unknown = fixup.as_ref().map_or(0..0, |fixup| {
                    let end = if fixup.kind == FixupKind::Branch { 2 } else { instruction.size() };
                    fixup.offset.into()..end
                });
                self.instruction(isa, instruction, pending, unknown);
            }
        }
    }

    /// When it disassembles, llvm-mc carries no `s_set_vgpr_msb` from one instruction to the next.
    pub fn decoded(&mut self, isa: &Isa, instruction: &Instruction) {
        self.printer = None;
        self.instruction(isa, instruction, None, 0..0);
    }

    /// The bytes in `unknown` wait for the expression `pending`.
    fn instruction(&mut self, isa: &Isa, instruction: &Instruction, pending: Option<&[u8]>, unknown: Range<usize>) {
        const COMMENT_COLUMN: usize = 32;
        self.printer.take_if(|(target, _)| target != isa.target());
        let (_, printer) = self.printer.get_or_insert_with(|| (*isa.target(), Printer::new(*isa)));
        self.text.push(b'\t');
        let start = self.text.len();
        match pending {
            Some(expression) => printer.print_symbolic(instruction, expression, &mut self.text),
            None => printer.print(instruction, &mut self.text),
        }
        if self.show_encoding {
            let padding = COMMENT_COLUMN.saturating_sub(self.text.len() - start).max(1);
            self.text.push_block(&[b' '; COMMENT_COLUMN], padding);
            self.text.push_str("; encoding: [");
            for (index, byte) in instruction.words().iter().flat_map(|word| word.to_le_bytes()).enumerate() {
                if unknown.contains(&index) {
                    self.text.push_str("A,");
                } else {
                    let [.., high, low] = hex_digits(byte.into(), b'a');
                    self.text.push_block(&[b'0', b'x', high, low, b','], 5);
                }
            }
            self.text.truncate(self.text.len() - 1);
            self.text.push(b']');
        }
        self.text.push(b'\n');
    }
}
