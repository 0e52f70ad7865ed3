//! `.rept`, `.irp` and `.irpc`.

use std::borrow::Cow;

use wavesmith_isa::{Cursor, Span};

use super::Block;
use super::arguments::Arguments;
use super::template::{Counters, Template};
use crate::Result;
use crate::assembler::{Assembler, Flow};
use crate::limits::EXPANSION_OVERHEAD;
use crate::source::Reason;
use crate::syntax::Syntax;

impl Assembler<'_> {
    pub fn repeat(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let count =
            self.constant_in(cursor, "the count", 0, i64::MAX).and_then(|count| cursor.expect_end().map(|()| count));
        let body = Block::REPETITION.body(cursor, at)?;
        let count = count? as u64;
        // Paying for every round first refuses an endless repetition at once.
        self.spend(count.saturating_mul(body.len() as u64 + EXPANSION_OVERHEAD), at)?;
        let text = &cursor.text()[..body.end];
        // Debug information needs to know that a line is in a repetition, which replaying it in place would hide.
        if self.options.describe_source || memchr::memchr(b'\\', &text[body.start..]).is_some() {
            return self.repeat_with(text, body, None, count, |_, _| {}, at);
        }
        self.expanding(at, |assembler| {
            for _ in 0..count {
                assembler.statements(text, body.start);
                if assembler.flow != Flow::Continue {
                    break;
                }
                assembler.spend(0, at)?;
            }
            Ok(())
        })
    }

    pub fn repeat_for_arguments(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let heading = variable(cursor).and_then(|name| Ok((name, self.argument_list(cursor)?)));
        let body = Block::REPETITION.body(cursor, at)?;
        let (name, values) = heading?;
        let bind = |round, arguments: &mut Arguments| arguments.set_only(values.get(round));
        self.repeat_with(cursor.text(), body, Some(&name), values.len() as u64, bind, at)?;
        self.macros.arguments.push(values);
        Ok(())
    }

    pub fn repeat_for_characters(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let heading = variable(cursor).and_then(|name| Ok((name, self.argument_list(cursor)?)));
        let body = Block::REPETITION.body(cursor, at)?;
        let (name, values) = heading?;
        let characters: Vec<u8> = (0..values.len()).flat_map(|index| values.get(index)).copied().collect();
        let bind = |round, arguments: &mut Arguments| arguments.set_only(&characters[round..=round]);
        self.repeat_with(cursor.text(), body, Some(&name), characters.len() as u64, bind, at)
    }

    /// Assembles a body `count` times, with what `bind` gives each round for the variable.
    fn repeat_with(
        &mut self,
        text: &[u8],
        body: Span,
        variable: Option<&[u8]>,
        count: u64,
        bind: impl Fn(usize, &mut Arguments),
        at: &Span,
    ) -> Result {
        let body = self.capture(text, body, at)?;
        let template =
            Template::new(&body, variable.as_slice(), &self.symbols, self.macros.alternate, variable.is_some());
        let (mut arguments, all_macros) = (self.macros.arguments.pop().unwrap_or_default(), self.macros.calls);
        self.expanding(at, |assembler| {
            for round in 0..count {
                bind(round as usize, &mut arguments);
                let counters = Counters { all_macros, this_body: round };
                let text = assembler.instantiate(&template, &body, &arguments, counters, Reason::Repetition, at)?;
                assembler.read_instance(text);
                if assembler.flow != Flow::Continue {
                    break;
                }
            }
            assembler.macros.arguments.push(arguments);
            Ok(())
        })
    }
}

fn variable<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, [u8]>> {
    let name = cursor.symbol_name()?;
    cursor.expect(b',')?;
    Ok(name)
}
