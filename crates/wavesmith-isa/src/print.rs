//! From an instruction to text.

mod memo;

pub use memo::Column;
use memo::{Memo, View};
use wavesmith_target::Generation;

use crate::bits::{Quad, Words};
use crate::constant::Spelling;
use crate::isa::SUFFIXES;
use crate::notation::{self, Syntax};
use crate::operand::{Half, Register};
use crate::register::{LITERAL_CODE, LITERAL64_CODE, Meaning, OFF_CODE, VECTOR_CODES};
use crate::slot::{Accepts, Halves, OperandSlot, Separator};
use crate::tables::{ModifierSlot, OP_SEL};
use crate::{Cursor, Error, Expressions, Extent, FixupKind, Instruction, Isa, Number, Piece, Text, Value};

/// Prints instructions in order, as `s_set_vgpr_msb` changes how later ones read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printer {
    isa: Isa,
    memo: &'static Memo,
    vgpr_msb: u8,
    /// Which of a slot's columns applies to LLVM's text, and which to exact text.
    views: [View; 2],
    /// LLVM cannot disassemble GFX6 and GFX7, so there is no text of its to follow.
    has_no_reference: bool,
}

/// How one instruction is printed.
#[derive(Clone, Copy)]
struct Style<'a> {
    /// What stands for the branch offset or the literal.
    symbol: Option<&'a [u8]>,
    /// Whether to depart from LLVM where its text would assemble to other bits.
    exact: bool,
}

impl Printer {
    pub fn new(isa: Isa) -> Printer {
        Printer::with_vgpr_msb(isa, 0)
    }

    /// A printer in the state that [`Isa::vgpr_msb_after`] gave.
    pub fn with_vgpr_msb(isa: Isa, vgpr_msb: u8) -> Printer {
        let has_no_reference = isa.target().generation() < Generation::Gfx8;
        let views = match vgpr_msb != 0 || has_no_reference {
            true => [View::Contextual; 2],
            false => [if isa.target().true16 { View::Halves } else { View::Whole }, View::Halves],
        };
        Printer { isa, memo: Memo::of(&isa), vgpr_msb, views, has_no_reference }
    }

    /// Appends the text that LLVM prints, with no indent or line break.
    #[inline]
    pub fn print(&mut self, instruction: &Instruction, text: &mut Text) {
        self.print_styled(instruction, Style { symbol: None, exact: self.has_no_reference }, text);
    }

    /// Like [`Printer::print`], with `symbol` in place of the branch offset or the literal.
    #[inline(never)]
    pub fn print_symbolic(&mut self, instruction: &Instruction, symbol: &[u8], text: &mut Text) {
        self.print_styled(instruction, Style { symbol: Some(symbol), exact: self.has_no_reference }, text);
    }

    /// Appends text for editing, and tells whether assembling it gives the same bits back.
    /// `symbol`, if given, stands for the branch offset or the literal.
    pub fn print_source(&mut self, instruction: &Instruction, symbol: Option<&[u8]>, text: &mut Text) -> bool {
        let start = text.len();
        // The check cannot evaluate the caller's expression, so it sees a plain name in its place.
        self.print_exactly(instruction, symbol.and(Some(b"x")), text);
        let is_faithful = self.assembles_to(&text.as_bytes()[start..], instruction);
        if symbol.is_some() {
            text.truncate(start);
            self.print_exactly(instruction, symbol, text);
        }
        is_faithful
    }

    #[inline(never)]
    fn print_exactly(&mut self, instruction: &Instruction, symbol: Option<&[u8]>, text: &mut Text) {
        self.print_styled(instruction, Style { symbol, exact: true }, text);
    }

    fn assembles_to(&self, text: &[u8], instruction: &Instruction) -> bool {
        let Ok(parsed) = self.isa.parse_line(text) else { return false };
        let (words, expected) = (parsed.instruction.words(), instruction.words());
        match parsed.fixup {
            None => words == expected,
            Some(fixup) if fixup.kind == FixupKind::Branch => words == [expected[0] & !0xffff],
            Some(fixup) => {
                words.len() == expected.len() && expected.starts_with(&words[..usize::from(fixup.offset / 4)])
            }
        }
    }

    #[inline(always)]
    fn print_styled(&mut self, instruction: &Instruction, style: Style, text: &mut Text) {
        let (layout, name, words) = (instruction.layout(), instruction.form.name(), &instruction.words);
        text.push_block(name.block(), name.len());
        if style.exact && layout.behaviour.ambiguous {
            let suffix = SUFFIXES.iter().find(|(_, spelling)| *spelling == layout.behaviour.spelling);
            text.push_str(suffix.map_or("", |suffix| suffix.0));
        }
        let view = self.view(style);
        for slot in layout.operands() {
            let entry = self.memo.get(slot.columns[view], slot.whole_code(words));
            if !entry.is_some_and(|entry| words.first_two() & slot.decorations == 0 && entry.push_to(text)) {
                self.print_and_keep(instruction, slot, style, text);
            }
        }
        let changed = (words.low() ^ instruction.form.value() ^ layout.defaults) & layout.modifier_mask;
        if !changed.is_zero() || layout.behaviour.shows_defaults {
            self.print_modifiers(instruction, changed, style, text);
        }
        if layout.behaviour.sets_vgpr_msb {
            *self = Printer::with_vgpr_msb(self.isa, self.isa.vgpr_msb_after(instruction, self.vgpr_msb));
        }
    }

    /// Which of a slot's columns applies.
    #[inline(always)]
    fn view(&self, style: Style) -> usize {
        self.views[usize::from(style.exact)] as usize
    }

    #[inline(never)]
    fn print_and_keep(&self, instruction: &Instruction, slot: &OperandSlot, style: Style, text: &mut Text) {
        let (start, code) = (text.len(), slot.whole_code(&instruction.words));
        self.print_operand(instruction, slot, style, text);
        // The text of a float or a literal takes more than its code.
        if !matches!(code, 240..=248 | LITERAL64_CODE | LITERAL_CODE)
            && instruction.words.first_two() & slot.decorations == 0
            && let Some(entry) = self.memo.get(slot.columns[self.view(style)], code)
        {
            entry.keep(&text.as_bytes()[start..]);
        }
    }

    #[inline(never)]
    fn print_modifiers(&self, instruction: &Instruction, changed: Quad, style: Style, text: &mut Text) {
        let slots = instruction.layout().modifiers().iter();
        for slot in slots.filter(|slot| !(changed & slot.mask).is_zero() || slot.may_show_unchanged) {
            let value = instruction.words.field(slot.field);
            if (value != slot.default || slot.always) && !self.hides(instruction, slot, style) {
                notation::print_modifier(&self.isa, instruction, slot, value, style.exact, text);
            }
        }
    }

    /// Whether to leave out an `op_sel` that only picks halves: in source, where `.h` says it already, and without
    /// `.h`, where LLVM has no `op_sel` for instructions that gained it along with that suffix.
    fn hides(&self, instruction: &Instruction, slot: &ModifierSlot, style: Style) -> bool {
        let (mut operands, words) = (instruction.layout().operands().iter(), &instruction.words);
        if slot.key != OP_SEL.key {
            false
        } else if style.exact {
            let high_halves = operands.filter(|operand| operand.code(words).1 == Some(Half::High));
            high_halves.count() == words.field(slot.field).count_ones() as usize
        } else {
            !self.isa.target().true16 && operands.any(|operand| operand.halves == Halves::Half)
        }
    }

    #[inline(always)]
    fn print_operand(&self, instruction: &Instruction, slot: &OperandSlot, style: Style, text: &mut Text) {
        let (words, partner) = (&instruction.words, instruction.layout().partner);
        match slot.separator {
            Separator::Comma => text.push_block(b", ", 2),
            Separator::TwoSpaces if !style.exact => text.push_block(b"  ", 2),
            Separator::Space | Separator::TwoSpaces => text.push(b' '),
            Separator::Partner => {
                text.push_block(b" :: ", 4);
                text.push_block(partner.block(), partner.len());
                text.push(b' ');
            }
        }
        if let Some(notation) = slot.notation {
            return match style.symbol {
                Some(symbol) if matches!(notation.syntax, Syntax::Branch) => text.push_bytes(symbol),
                _ => notation::print_value(&self.isa, notation, words.field(slot.field), slot.field, style.exact, text),
            };
        }
        if slot.is_address() {
            return self.print_address(instruction, slot, text);
        }
        let brackets = (words.first_two() & slot.decorations != 0).then(|| brackets(words, slot, style));
        brackets.inspect(|(opening, _)| text.push_piece(opening));
        self.print_code(instruction, slot, style, text);
        brackets.inspect(|(_, closing)| text.push_piece(closing));
    }

    #[inline]
    fn print_code(&self, instruction: &Instruction, slot: &OperandSlot, style: Style, text: &mut Text) {
        let file = self.isa.variant.registers;
        let ((code, half), count) = (slot.code(&instruction.words), self.isa.sizes(instruction).registers(slot));
        if code == OFF_CODE || count == 0 {
            return text.push_str("off");
        }
        if let Some(stand_in) = self.has_no_reference.then(|| self.stand_in(code, count, slot)).flatten() {
            stand_in.print(text);
            if let Some(register) = file.register_at(code, count) {
                print_comment(register, text);
            }
            return;
        }
        if let Some(mut register) = file.register_at(code, count) {
            if style.exact || self.isa.target().true16 {
                register.half = half;
            } else if half == Some(Half::High) && slot.halves == Halves::InIndex {
                register.first += 128;
            }
            return self.print_register(register, slot, text);
        }
        let spelling =
            Spelling { constant: slot.constant, mandatory: slot.accepts == Accepts::LITERAL, exact: style.exact };
        match (file.meanings[usize::from(code % VECTOR_CODES)], instruction.literal(), style.symbol) {
            (Meaning::Inline, _, _) => spelling.print_inline(code, text),
            (Meaning::Literal | Meaning::Literal64, Some(_), Some(symbol)) => text.push_bytes(symbol),
            (Meaning::Literal, Some((_, bits)), _) => spelling.print_literal(bits as u32, text),
            (Meaning::Literal64, Some((_, bits)), _) => spelling.print_literal64(bits, text),
            (Meaning::Literal, None, _) => text.push_str("lit(0)"),
            _ => text.push_str("/*invalid operand*/"),
        }
    }

    /// A code that a 7-bit field must not hold can only be written as the named value whose low bits it is.
    fn stand_in(&self, code: u16, count: u8, slot: &OperandSlot) -> Option<Register> {
        let file = self.isa.variant.registers;
        let is_proper = |register: Register| {
            file.code_of(register) == code
                && register.end() <= file.size_of(register.bank)
                && slot.accepts.has_bank(register.bank)
        };
        let is_improper =
            slot.field.width() == 7 && slot.shift == 0 && !file.register_at(code, count).is_some_and(is_proper);
        file.register_at(code | 128, count).filter(|_| is_improper)
    }

    #[inline]
    fn print_register(&self, register: Register, slot: &OperandSlot, text: &mut Text) {
        register.print(text);
        if self.vgpr_msb != 0 && slot.high_bits(register, self.vgpr_msb) != 0 {
            print_comment(
                Register { first: register.first + slot.high_bits(register, self.vgpr_msb), ..register },
                text,
            );
        }
    }

    fn print_address(&self, instruction: &Instruction, slot: &OperandSlot, text: &mut Text) {
        let is_list = self.isa.address(instruction, slot).nth(1).is_some();
        for (index, register) in self.isa.address(instruction, slot).enumerate() {
            text.push_str(if index > 0 {
                ", "
            } else if is_list {
                "["
            } else {
                ""
            });
            self.print_register(register, slot, text);
        }
        text.push_str(if is_list { "]" } else { "" });
    }
}

/// Appends the register that an operand really names.
fn print_comment(register: Register, text: &mut Text) {
    text.push_str(" /*");
    register.print(text);
    text.push_str("*/");
}

/// What `neg`, `abs` and `sext` put before and after an operand.
#[inline]
fn brackets(words: &Words, slot: &OperandSlot, style: Style) -> &'static (Piece, Piece) {
    static BRACKETS: [(Piece, Piece); 8] = [
        (Piece::new(""), Piece::new("")),
        (Piece::new("-"), Piece::new("")),
        (Piece::new("|"), Piece::new("|")),
        (Piece::new("-|"), Piece::new("|")),
        (Piece::new("sext("), Piece::new(")")),
        (Piece::new("neg("), Piece::new(")")),
        (Piece::new("abs("), Piece::new(")")),
        (Piece::new("-abs("), Piece::new(")")),
    ];
    let is_constant = || matches!(slot.code(words).0, 128..=208 | 240..=248 | 255);
    &BRACKETS[match (words.bit(slot.neg), words.bit(slot.abs), words.bit(slot.sext)) {
        (_, _, true) => 4,
        // A minus sign would become part of a number.
        (true, false, _) if is_constant() => 5,
        // Between bars, `lit` would be forgotten.
        (neg, true, _) if style.exact && slot.code(words).0 == LITERAL_CODE => 6 + usize::from(neg),
        (neg, abs, _) => usize::from(neg) + 2 * usize::from(abs),
    }]
}

/// The expressions that printing produces: an integer with or without a minus sign, or a name, which is deferred.
pub struct Plain;

impl Expressions for Plain {
    fn parse(&mut self, cursor: &mut Cursor<'_>, _: Extent) -> Result<Value, Error> {
        let is_negative = cursor.eat(b'-');
        let start = cursor.position();
        if !cursor.name().is_empty() {
            return Ok(Value::Deferred(0));
        }
        match cursor.peek().is_ascii_digit().then(|| cursor.number()).transpose()? {
            Some(Number::Integer(value)) => Ok(Value::Constant(if is_negative { value.wrapping_neg() } else { value })),
            _ => Err(Error::new(start..cursor.position(), "expected an integer")),
        }
    }
}
