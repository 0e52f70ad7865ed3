//! The statement loop: labels, assignments, macro calls, directives and instructions.

use wavesmith_isa::{Cursor, Error, Family, Fixup, FixupKind, Number, Parsed, Span, Value, starts_name};
use wavesmith_target::Generation;

use crate::assembler::{Assembler, Flow};
use crate::fixups::{Field, FieldKind};
use crate::layout::GapKind;
use crate::report::{nearest, suggest};
use crate::symbols::{Definition, SymbolId};
use crate::syntax::Syntax;
use crate::{Result, Statement, amdgpu, dwarf};

impl Assembler<'_> {
    /// Assembles `text` from `start` to its end. After an error, it goes on with the next line.
    pub fn statements(&mut self, text: &[u8], start: usize) {
        let mut cursor = Cursor::new(text, start);
        let outer_conditions = std::mem::replace(&mut self.outer_conditions, self.conditions.len());
        while cursor.position() < text.len() && self.flow == Flow::Continue {
            cursor.skip_blanks();
            let line = cursor.position();
            if let Err(error) = self.line(&mut cursor) {
                self.recover(error, Cursor::new(text, line), &mut cursor);
            } else if cursor.peek() == b'\n' {
                cursor.advance(1);
            } else {
                cursor.skip_line();
            }
        }
        if self.conditions.len() > self.outer_conditions && self.flow == Flow::Continue {
            self.report_open_conditions(&cursor);
        }
        self.conditions.truncate(self.outer_conditions);
        self.outer_conditions = outer_conditions;
    }

    #[cold]
    fn recover(&mut self, error: Error, mut line: Cursor<'_>, cursor: &mut Cursor<'_>) {
        self.report_statement(error, cursor);
        line.next_line();
        // A block has been taken up to its last line. Otherwise the cursor may be inside a string.
        if cursor.position() < line.position() { cursor.seek(line.position()) } else { cursor.next_line() }
    }

    /// Takes the labels and the statement of one line, up to its comment.
    #[inline]
    fn line(&mut self, cursor: &mut Cursor<'_>) -> Result {
        loop {
            let first = cursor.skip_space();
            let start = cursor.position();
            if starts_name(first) {
                let name = cursor.word();
                if self.named_line(name, start, cursor)? {
                    return Ok(());
                }
            } else if first == b'#' || cursor.at_statement_end() || self.unusual_line(start, cursor)? {
                return Ok(());
            }
        }
    }

    /// Takes a label or a statement that starts with `name`, and tells whether the line ends with it.
    #[inline(always)]
    fn named_line(&mut self, name: &[u8], start: usize, cursor: &mut Cursor<'_>) -> Result<bool> {
        let span = start..cursor.position();
        match cursor.skip_space() {
            b':' if name != b"." => {
                let id = self.symbols.intern(name);
                self.label(id, span, cursor);
                return Ok(false);
            }
            b'=' if cursor.peek_at(1) != b'=' => self.assignment(name, span, cursor)?,
            _ => self.operation(name, span, cursor)?,
        }
        Ok(true)
    }

    /// Like [`Assembler::named_line`], where no plain name comes first.
    #[inline(never)]
    fn unusual_line(&mut self, start: usize, cursor: &mut Cursor<'_>) -> Result<bool> {
        match cursor.peek() {
            b'0'..=b'9' => self.numbered_label(cursor)?,
            b'\x0c' => cursor.advance(1),
            b'"' | b'$' | b'@' => return self.named_line(&cursor.symbol_name()?, start, cursor),
            _ => return Err(cursor.expected("an instruction, a directive or a label")),
        }
        Ok(false)
    }

    fn numbered_label(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let mut line = *cursor;
        let (Ok(Number::Integer(number)), b':') = (cursor.number(), cursor.skip_space()) else {
            return Err(line.expected("an instruction, a directive or a label"));
        };
        let id = self.symbols.pass_numbered(number);
        self.label(id, cursor.since(line.position()), cursor);
        Ok(())
    }

    /// Defines a label, and takes the colon after it.
    #[inline(never)]
    fn label(&mut self, id: SymbolId, span: Span, cursor: &mut Cursor<'_>) {
        cursor.advance(1);
        self.define(id, Definition::Label(self.position()), span.clone());
        amdgpu::forget_registers(self);
        dwarf::label(self, id, &span);
        self.announce(|| Statement::Label(&cursor.text()[span]));
    }

    #[inline(never)]
    fn assignment(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Result {
        cursor.advance(1);
        let value = self.expression(cursor)?;
        cursor.expect_end()?;
        self.announce(|| Statement::Directive(&cursor.text()[cursor.since(span.start)]));
        self.assign(name, value, span)
    }

    #[inline(always)]
    fn operation(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Result {
        if name.first() == Some(&b'.') {
            return self.directive(name, span, cursor);
        }
        match self.macros.find(name) {
            Some(called) => self.call_macro(&called, span, cursor),
            None => self.instruction(name, span, cursor),
        }
    }

    #[inline]
    pub fn announce<'s>(&mut self, statement: impl FnOnce() -> Statement<'s>) {
        if let Some(listener) = &mut self.listener {
            listener(statement());
        }
    }

    /// Kept out of line, so that nested macros do not each hold its large frame.
    #[inline(never)]
    fn instruction(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Result {
        let isa = self.require_isa(&span)?;
        let Some(mnemonic) = isa.mnemonic(name) else {
            let error = isa.unknown_mnemonic(name, span);
            return Err(suggest(error, nearest(name, self.macros.names())));
        };
        let parsed = &mut Parsed::default();
        isa.parse(mnemonic, span.start, cursor, self, parsed)?;
        let span = span.start..cursor.position();
        if let Some(fixup) = &parsed.fixup {
            self.await_operand(fixup);
        }
        amdgpu::instruction(self, parsed, &span);
        dwarf::instruction(self, &span);
        if self.options.record_instructions {
            let location = self.locate(cursor.since(span.start));
            self.instructions.push((self.position(), location));
        }
        parsed.instruction.append_to(&mut self.sections.current().bytes);
        if let Some(fixup) = &parsed.fixup {
            self.guard_branch(parsed, fixup);
        }
        let pending = || parsed.fixup.as_ref().map(|fixup| &cursor.text()[fixup.span.clone()]);
        self.announce(|| Statement::Instruction { isa: &isa, parsed, pending: pending() });
        Ok(())
    }

    #[inline(never)]
    fn await_operand(&mut self, fixup: &Fixup) {
        let (position, location) = (self.position(), self.locate(fixup.span.clone()));
        let kind = FieldKind::Instruction(fixup.clone());
        self.fields.push(Field { position, value: Value::Deferred(fixup.expression), kind, location });
    }

    /// On GFX10.1, leaves room after a branch for the `s_nop` that one distance needs.
    #[inline(never)]
    fn guard_branch(&mut self, parsed: &Parsed, fixup: &Fixup) {
        let is_faulty = |target: &wavesmith_target::Target| {
            target.generation() == Generation::Gfx10 && target.processor.version[1] == 1
        };
        if fixup.kind == FixupKind::Branch
            && self.target().is_some_and(is_faulty)
            && parsed.instruction.family() == Family::Control
        {
            self.emit_gap(GapKind::AfterBranch, Value::Deferred(fixup.expression), fixup.span.clone());
        }
    }
}
