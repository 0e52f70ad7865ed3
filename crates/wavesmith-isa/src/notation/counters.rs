//! Operands made of named bit fields: `vmcnt(0) lgkmcnt(1)`, `depctr_va_vdst(0)`, `instid0(VALU_DEP_1) | instskip(NEXT)`.

use crate::bits::{Quad, Words};
use crate::parse::Parser;
use crate::tables::{COUNTERS, Counter, Counters, DEPENDENCY_COUNTERS, WAIT_COUNTERS};
use crate::{Error, Instruction, Isa, Span, Text, explain, starts_name};

impl Counters {
    fn on(self, isa: &Isa) -> impl Iterator<Item = &'static Counter> + Clone {
        self.0.of(&COUNTERS).iter().filter(|counter| isa.has(counter.scope))
    }

    pub(super) fn print(self, isa: &Isa, packed: u32, text: &mut Text) {
        let words = Words::new(Quad::new(packed.into()), 0);
        let counters = self.on(isa).map(|counter| (counter, words.field(counter.field)));
        let known_bits = || self.on(isa).fold(0, |bits, counter| bits | counter.field.placed(counter.field.max()));
        if self == DEPENDENCY_COUNTERS && packed & !known_bits() != 0 {
            return text.push_hex(packed.into());
        }
        let shows_all = counters.clone().all(|(counter, value)| value == counter.idle());
        let mut separator = "";
        for (counter, value) in counters.filter(|&(counter, value)| shows_all || value != counter.idle()) {
            if shows_all && counter.values.is_some() {
                return text.push(b'0');
            }
            text.push_str(separator);
            text.push_block(counter.name.block(), counter.name.len());
            text.push(b'(');
            match counter.values {
                Some(names) => names.print(isa, value, text),
                None => text.push_decimal(value.into()),
            }
            text.push(b')');
            separator = if counter.values.is_some() { " | " } else { " " };
        }
    }
}

impl Counter {
    /// The value that asks for nothing.
    fn idle(&self) -> u32 {
        if self.values.is_some() { 0 } else { self.field.max() }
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
        let mut ahead = self.cursor;
        if ahead.name().is_empty() || !ahead.eat(b'(') {
            return Ok(None);
        }
        let mut packed = group.on(self.isa).fold(0, |bits, counter| bits | counter.field.placed(counter.idle()));
        let mut given = 0;
        loop {
            let (word, span) = self.word();
            let (counter, value) = self.counter(group, word, span.clone())?;
            let mask = counter.field.placed(counter.field.max());
            if given & mask != 0 && (packed & mask != counter.field.placed(value) || group == DEPENDENCY_COUNTERS) {
                let message = format!("`{}` is given twice, and only one value can be kept", counter.name.text());
                return Err(Error::new(span, message).strict("repeated-field").help("remove one of them"));
            }
            (packed, given) = (packed & !mask | counter.field.placed(value), given | mask);
            let separated = match counter.values {
                Some(_) => self.cursor.eat(b'|'),
                None => self.cursor.eat(b'&') || self.cursor.eat(b',') || starts_name(self.cursor.peek()),
            };
            if !separated {
                return Ok(Some(packed.into()));
            }
        }
    }

    fn counter(&mut self, group: Counters, word: &[u8], span: Span) -> Result<(&'static Counter, u32), Error> {
        let saturated = word.strip_suffix(b"_sat").filter(|_| group == WAIT_COUNTERS);
        let Some(counter) = group.on(self.isa).find(|counter| counter.name.is(saturated.unwrap_or(word))) else {
            return Err(explain::not_among(word, group.on(self.isa).map(|counter| counter.name.text()), span));
        };
        self.expect(b'(')?;
        let max = i64::from(counter.field.max());
        let value = match counter.values {
            Some(names) => self.named(names, "")?,
            None if saturated.is_some() => {
                Some(self.constant()?).filter(|value| (0..=max).contains(value)).unwrap_or(max)
            }
            None => self.bounded(counter.name.text(), 0, max)?,
        };
        self.expect(b')').map(|()| (counter, value as u32))
    }
}
