//! Operands made of named bit fields: `vmcnt(0) lgkmcnt(1)`, `depctr_va_vdst(0)`, `instid0(VALU_DEP_1) | instskip(NEXT)`.

use crate::bits::{Quad, Words};
use crate::parse::Parser;
use crate::tables::{COUNTERS, Counter, Counters, DEPENDENCY_COUNTERS, WAIT_COUNTERS};
use crate::{Error, Instruction, Isa, Piece, Span, Text, explain, starts_name};

/// Before the first field, after one with a number, and after one with a name.
static SEPARATORS: [Piece; 3] = [Piece::new(""), Piece::new(" "), Piece::new(" | ")];

impl Counters {
    fn on(self, isa: &Isa) -> impl Iterator<Item = &'static Counter> + Clone {
        self.0.of(&COUNTERS).iter().filter(|counter| isa.has(counter.scope))
    }

    pub(super) fn print(self, isa: &Isa, packed: u32, text: &mut Text) {
        let known_bits = || self.on(isa).fold(0, |bits, counter| bits | counter.mask);
        if self == DEPENDENCY_COUNTERS && packed & !known_bits() != 0 {
            return text.push_hex(packed.into());
        }
        let is_idle = |counter: &Counter| packed & counter.mask == counter.idle_bits();
        let shows_all = self.on(isa).all(is_idle);
        let mut separator = &SEPARATORS[0];
        for counter in self.on(isa).filter(|counter| shows_all || !is_idle(counter)) {
            let value = Words::new(Quad::new(packed.into()), 0).field(counter.field);
            if shows_all && counter.values.is_some() {
                return text.push(b'0');
            }
            text.push_piece(separator);
            text.push_block(counter.name.block(), counter.name.len());
            text.push(b'(');
            match counter.values {
                Some(names) => names.print(isa, value, text),
                None => text.push_decimal(value.into()),
            }
            text.push(b')');
            separator = &SEPARATORS[1 + usize::from(counter.values.is_some())];
        }
    }
}

impl Counter {
    /// The value that asks for nothing, in its place.
    fn idle_bits(&self) -> u32 {
        if self.values.is_some() { 0 } else { self.mask }
    }
}

impl Isa {
    /// The fields of an operand such as that of `s_waitcnt`, each with its name, its value and its largest value.
    pub fn counters(&self, instruction: &Instruction) -> impl Iterator<Item = (&'static str, u32, u32)> {
        let group = instruction.layout().operands().iter().find_map(|slot| match slot.notation?.syntax {
            super::Syntax::Counters(counters) => Some(counters),
            _ => None,
        });
        let counters = group.into_iter().flat_map(|counters| counters.on(self));
        counters.map(|counter| (counter.name.text(), instruction.words.field(counter.field), counter.field.max()))
    }
}

impl Parser<'_, '_> {
    /// Takes the fields, unless the operand is a plain expression.
    pub(super) fn counters(&mut self, group: Counters) -> Result<Option<i64>, Error> {
        let (start, mut ahead) = (self.cursor.position(), self.cursor);
        let mut word = ahead.name();
        if word.is_empty() || { ahead }.skip_space() != b'(' {
            return Ok(None);
        }
        self.cursor = ahead;
        let mut span = self.span_from(start);
        let mut packed = group.on(self.isa).fold(0, |bits, counter| bits | counter.idle_bits());
        let mut given = 0;
        loop {
            let (counter, value) = self.counter(group, word, span.clone())?;
            let (mask, placed) = (counter.mask, counter.field.placed(value));
            if given & mask != 0 && (packed & mask != placed || group == DEPENDENCY_COUNTERS) {
                let message = format!("`{}` is given twice, and only one value can be kept", counter.name.text());
                return Err(Error::new(span, message).strict("repeated-field").help("remove one of them"));
            }
            (packed, given) = (packed & !mask | placed, given | mask);
            let separated = match counter.values {
                Some(_) => self.cursor.eat(b'|'),
                None => starts_name(self.cursor.skip_space()) || self.cursor.eat(b'&') || self.cursor.eat(b','),
            };
            if !separated {
                return Ok(Some(packed.into()));
            }
            (word, span) = self.word();
        }
    }

    fn counter(&mut self, group: Counters, word: &[u8], span: Span) -> Result<(&'static Counter, u32), Error> {
        let saturated = word.strip_suffix(b"_sat").filter(|_| group == WAIT_COUNTERS);
        let Some(counter) = group.on(self.isa).find(|counter| counter.name.is(saturated.unwrap_or(word))) else {
            return Err(explain::not_among(word, group.on(self.isa).map(|counter| counter.name.text()), span));
        };
        self.expect(b'(')?;
        let max = || i64::from(counter.field.max());
        let value = match counter.values {
            Some(names) => self.named(names, "")?,
            None if saturated.is_some() => {
                Some(self.constant()?).filter(|value| (0..=max()).contains(value)).unwrap_or(max())
            }
            None => self.bounded(counter.name.text(), 0, max())?,
        };
        self.expect(b')').map(|()| (counter, value as u32))
    }
}
