//! Macros and repetitions. Both work on text: a body is split at its parameters once, and joined for each use.

mod arguments;
mod repeat;
mod template;

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use wavesmith_isa::{Cursor, Error, Span, Text};

use crate::assembler::{Assembler, Flow};
use crate::limits::{EXPANSION_OVERHEAD, NESTING, SUBSTITUTIONS};
use crate::report::{nearest, suggest};
use crate::source::Reason;
use crate::syntax::{Syntax, show, unclosed};
use crate::{Location, Result};
use arguments::{Arguments, Parameter};
use template::{Body, Counters, Template};

pub struct Macro {
    name: Box<[u8]>,
    location: Location,
    parameters: Vec<Parameter>,
    body: Body,
    /// Without `.altmacro` and with it, each made when it is first needed.
    templates: [OnceCell<Template>; 2],
    calls: Cell<u64>,
}

#[derive(Default)]
pub struct Macros {
    /// Its order is the same on every run, so suggestions are too.
    by_name: HashMap<Box<[u8]>, Rc<Macro>, FixedState>,
    /// A bit for each macro's [`filter_bit`], so that most instructions need no lookup.
    filter: [u64; 16],
    alternate: bool,
    calls: u64,
    /// How many macros and repetitions are being expanded.
    open: usize,
    /// Memory that is kept for the next expansion.
    arguments: Vec<Arguments>,
    buffers: Vec<Text>,
}

#[inline]
fn filter_bit(name: &[u8]) -> (usize, u64) {
    let byte = |index: usize| usize::from(name.get(index).copied().unwrap_or(0));
    (name.len() % 16, 1 << ((byte(2) + 5 * byte(name.len().wrapping_sub(1))) % 64))
}

impl Macros {
    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        if self.by_name.is_empty() {
            return None;
        }
        let (word, bit) = filter_bit(name);
        if self.filter[word] & bit == 0 { None } else { self.by_name.get(name).cloned() }
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.by_name.keys().map(|name| &**name)
    }
}

/// The directives that open and close one kind of block. The first closer is the one that messages name.
struct Block {
    openers: &'static [&'static str],
    closers: &'static [&'static str],
}

impl Block {
    const MACRO: Block = Block { openers: &[".macro"], closers: &[".endm", ".endmacro"] };
    const REPETITION: Block = Block { openers: &[".rept", ".rep", ".irp", ".irpc"], closers: &[".endr"] };

    /// Takes the lines after this one, and the directive that closes them. Gives the span of those lines.
    #[inline(always)]
    fn body(&self, cursor: &mut Cursor<'_>, opener: &Span) -> Result<Span> {
        let mut first_line = *cursor;
        first_line.next_line();
        let mut depth = 0usize;
        while let Some(name) = cursor.next_block_word() {
            let is_among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
            if is_among(self.openers) {
                depth += 1;
            } else if is_among(self.closers) {
                let Some(outer) = depth.checked_sub(1) else {
                    return Ok(first_line.position()..cursor.position() - name.len());
                };
                depth = outer;
            }
        }
        Err(unclosed(cursor, opener, self.closers[0]))
    }
}

impl Assembler<'_> {
    pub fn define_macro(&mut self, cursor: &mut Cursor<'_>, at: &Span) -> Result {
        let start = cursor.start();
        let heading = cursor.symbol_name().and_then(|name| Ok((name, cursor.since(start), self.parameters(cursor)?)));
        let body = Block::MACRO.body(cursor, at)?;
        let (name, span, parameters) = heading?;
        let location = self.locate(span.clone());
        if let Some(earlier) = self.macros.find(&name) {
            let error = Error::new(span, format!("macro `{}` is already defined", show(&name)))
                .help("remove the earlier one first with `.purgem`");
            self.report_with_labels(location, error, vec![(earlier.location, "first defined here".into())]);
            return Ok(());
        }
        let body = self.capture(cursor.text(), body, at)?;
        let (word, bit) = filter_bit(&name);
        self.macros.filter[word] |= bit;
        let name = Box::<[u8]>::from(name);
        let defined = Macro {
            name: name.clone(),
            location,
            parameters,
            body,
            templates: Default::default(),
            calls: Cell::new(0),
        };
        self.macros.by_name.insert(name, Rc::new(defined));
        Ok(())
    }

    pub fn purge_macro(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = cursor.start();
        let name = cursor.symbol_name()?;
        self.macros.by_name.remove(&*name).map(drop).ok_or_else(|| {
            let error = Error::new(cursor.since(start), format!("macro `{}` is not defined", show(&name)));
            suggest(error, nearest(&name, self.macros.names()))
        })
    }

    pub fn exit_macro(&mut self, at: &Span) -> Result {
        if self.macros.open == 0 {
            return Err(Error::new(at.clone(), "no macro or repetition is open here"));
        }
        self.flow = Flow::Exit;
        Ok(())
    }

    pub fn set_alternate_macros(&mut self, alternate: bool) -> Result {
        self.macros.alternate = alternate;
        Ok(())
    }

    #[inline(never)]
    pub fn call_macro(&mut self, called: &Macro, at: Span, cursor: &mut Cursor<'_>) -> Result {
        let mut arguments = self.macros.arguments.pop().unwrap_or_default();
        self.bind_arguments(called, &mut arguments, &at, cursor)?;
        let alternate = self.macros.alternate;
        let template = called.templates[usize::from(alternate)].get_or_init(|| {
            let names: Vec<_> = called.parameters.iter().map(|parameter| &parameter.name[..]).collect();
            Template::new(&called.body, &names, &self.symbols, alternate, true)
        });
        let counters = Counters { all_macros: self.macros.calls, this_body: called.calls.get() };
        called.calls.set(counters.this_body + 1);
        self.macros.calls += 1;
        self.expanding(&at, |assembler| {
            let text = assembler.instantiate(template, &called.body, &arguments, counters, Reason::Macro, &at)?;
            assembler.macros.arguments.push(arguments);
            assembler.read_instance(text);
            Ok(())
        })
    }

    /// Copies a body out of the text that is being read.
    fn capture(&mut self, text: &[u8], body: Span, at: &Span) -> Result<Body> {
        if body.len() as u64 > SUBSTITUTIONS.most {
            SUBSTITUTIONS.check(memchr::memchr_iter(b'\\', &text[body.clone()]).count() as u64, at)?;
        }
        Ok(Body::new(text, body, self.sources.current_marks()))
    }

    /// Goes one level deeper, to read `size` bytes. The caller lowers the depth again.
    pub fn descend(&mut self, size: usize, at: &Span) -> Result {
        self.enforce(&NESTING, self.depth + 1, at).map_err(|error| error.help("does it call or include itself?"))?;
        self.spend(size as u64 + EXPANSION_OVERHEAD, at)?;
        self.depth += 1;
        Ok(())
    }

    /// Runs something that `.exitm` can leave.
    #[inline]
    fn expanding(&mut self, at: &Span, expand: impl FnOnce(&mut Self) -> Result) -> Result {
        self.descend(0, at)?;
        self.macros.open += 1;
        let outcome = expand(self);
        self.macros.open -= 1;
        self.depth -= 1;
        if self.flow == Flow::Exit {
            self.flow = Flow::Continue;
        }
        outcome
    }

    /// Joins a template's pieces, and starts a frame for the text.
    fn instantiate(
        &mut self,
        template: &Template,
        body: &Body,
        arguments: &Arguments,
        counters: Counters,
        reason: Reason,
        at: &Span,
    ) -> Result<Text> {
        self.spend(template.size_with(arguments), at)?;
        let mut text = self.macros.buffers.pop().unwrap_or_default();
        self.sources.enter(reason, at.clone());
        template.expand(body, arguments, counters, &mut text, &mut self.sources.marks);
        Ok(text)
    }

    /// Assembles what [`Assembler::instantiate`] made, and ends its frame.
    fn read_instance(&mut self, mut text: Text) {
        self.statements(text.as_bytes(), 0);
        self.sources.leave();
        text.clear();
        self.macros.buffers.push(text);
    }
}
