//! Parameters, and cutting a call into arguments as GNU as does: at commas, and at blanks that touch no operator.

use wavesmith_isa::{Cursor, Error, Span, Text, continues_name};

use super::Macro;
use super::template::{BLOCK, append};
use crate::Result;
use crate::assembler::Assembler;
use crate::limits::PARAMETERS;
use crate::report::{nearest, suggest};
use crate::syntax::{Syntax, show};

pub struct Parameter {
    pub name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

#[derive(Default)]
pub struct Arguments {
    text: Text,
    spans: Vec<Span>,
}

/// The span of an argument for which nothing was written, not even `""`. Every other starts later.
const OMITTED: Span = 0..0;

impl Arguments {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.text.as_bytes()[self.spans[index].clone()]
    }

    #[inline]
    pub fn length_of(&self, index: usize) -> usize {
        self.spans[index].len()
    }

    /// The text that holds an argument, and its span there.
    #[inline]
    pub fn place(&self, index: usize) -> (&[u8], Span) {
        (self.text.as_bytes(), self.spans[index].clone())
    }

    pub fn set_only(&mut self, value: &[u8]) {
        self.reset(1);
        self.spans[0] = self.store(value);
        self.pad();
    }

    /// With text after it, the last argument can be copied as a block too.
    fn pad(&mut self) {
        self.text.push_block(&[0; BLOCK], BLOCK);
    }

    fn reset(&mut self, count: usize) {
        self.text.clear();
        self.spans.clear();
        self.text.push(0);
        self.spans.resize(count, OMITTED);
    }

    fn store(&mut self, value: &[u8]) -> Span {
        self.text.push_bytes(value);
        if value.is_empty() { OMITTED } else { self.text.len() - value.len()..self.text.len() }
    }
}

impl Assembler<'_> {
    /// Takes what follows a macro's name in its definition.
    pub(super) fn parameters(&mut self, cursor: &mut Cursor<'_>) -> Result<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        cursor.eat(b',');
        while !cursor.at_statement_end() {
            let start = cursor.position();
            let name = cursor.symbol_name()?.into_owned();
            let span = cursor.since(start);
            PARAMETERS.check(parameters.len() as u64 + 1, &span)?;
            if parameters.iter().any(|earlier| earlier.name == name) {
                return Err(Error::new(span, format!("this macro already has a parameter `{}`", show(&name))));
            }
            if parameters.last().is_some_and(|last| last.takes_rest) {
                return Err(Error::new(span, "no parameter can follow a `:vararg` one"));
            }
            let is_qualified = cursor.eat(b':');
            let is_required = is_qualified && cursor.eat_name("req");
            let takes_rest = is_qualified && !is_required && cursor.eat_name("vararg");
            if is_qualified && !is_required && !takes_rest {
                return Err(cursor.expected("`req` or `vararg`"));
            }
            let mut default = Text::new();
            if cursor.eat(b'=') {
                plain_argument(cursor, &mut default, takes_rest)?;
            }
            parameters.push(Parameter { name, default: default.as_bytes().to_vec(), is_required, takes_rest });
            cursor.eat(b',');
        }
        Ok(parameters)
    }

    /// Takes a call's arguments, and puts one in `arguments` for each parameter.
    pub(super) fn bind_arguments(
        &mut self,
        called: &Macro,
        arguments: &mut Arguments,
        at: &Span,
        cursor: &mut Cursor<'_>,
    ) -> Result {
        arguments.reset(called.parameters.len());
        let mut next = Some(0);
        while !cursor.at_statement_end() {
            let start = cursor.position();
            let index = match (keyword(cursor), next) {
                (Some(name), _) => {
                    next = None;
                    called.parameter_named(name, start..start + name.len())?
                }
                (None, Some(index)) if index < called.parameters.len() => {
                    next = Some(index + 1);
                    index
                }
                (None, _) => return Err(called.stray_argument(next.is_some(), cursor)),
            };
            let value = match called.parameters[index].takes_rest {
                true => arguments.store(cursor.rest_of_statement()),
                false => self.argument(cursor, arguments)?,
            };
            if value != OMITTED {
                arguments.spans[index] = value;
            }
            cursor.eat(b',');
        }
        for (index, parameter) in called.parameters.iter().enumerate() {
            if arguments.spans[index] == OMITTED {
                if parameter.is_required {
                    let (name, parameter) = (show(&called.name), show(&parameter.name));
                    return Err(Error::new(at.clone(), format!("macro `{name}` needs a value for `{parameter}`")));
                }
                arguments.spans[index] = arguments.store(&parameter.default);
            }
        }
        arguments.pad();
        Ok(())
    }

    /// Takes any number of arguments. Empty ones at the end do not count.
    pub(super) fn argument_list(&mut self, cursor: &mut Cursor<'_>) -> Result<Arguments> {
        let mut arguments = self.macros.arguments.pop().unwrap_or_default();
        arguments.reset(0);
        while !cursor.at_statement_end() {
            let value = self.argument(cursor, &mut arguments)?;
            arguments.spans.push(value);
            cursor.eat(b',');
        }
        while arguments.spans.pop_if(|span| *span == OMITTED).is_some() {}
        Ok(arguments)
    }

    #[inline(always)]
    fn argument(&mut self, cursor: &mut Cursor<'_>, arguments: &mut Arguments) -> Result<Span> {
        let (start, text) = (cursor.start(), &mut arguments.text);
        let stored = text.len();
        if self.macros.alternate && cursor.eat(b'%') {
            text.push_decimal(self.constant(cursor)?);
        } else if !(self.macros.alternate && bracketed_argument(cursor, text)) {
            plain_argument(cursor, text, false)?;
        }
        Ok(if cursor.position() > start { stored..text.len() } else { OMITTED })
    }
}

impl Macro {
    fn parameter_named(&self, name: &[u8], span: Span) -> Result<usize> {
        let names = || self.parameters.iter().map(|parameter| &parameter.name[..]);
        names().position(|known| known == name).ok_or_else(|| {
            let error = Error::new(span, format!("macro `{}` has no parameter `{}`", show(&self.name), show(name)));
            suggest(error, nearest(name, names()))
        })
    }

    #[cold]
    fn stray_argument(&self, is_surplus: bool, cursor: &mut Cursor<'_>) -> Error {
        let start = cursor.position();
        cursor.rest_of_statement();
        if !is_surplus {
            return Error::new(cursor.since(start), "an argument without a name cannot follow one with a name");
        }
        let message = format!("too many arguments: macro `{}` takes {}", show(&self.name), self.parameters.len());
        Error::new(cursor.since(start), message).help("a blank ends an argument too, unless it is inside parentheses")
    }
}

/// Takes `name =` if it comes next.
#[inline]
fn keyword<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let mut ahead = *cursor;
    let name = ahead.name();
    (!name.is_empty() && ahead.eat(b'=') && ahead.peek() != b'=').then(|| {
        *cursor = ahead;
        name
    })
}

/// Takes `.altmacro`'s `<text>` if it comes next. In it, `!` quotes the next character.
fn bracketed_argument(cursor: &mut Cursor<'_>, text: &mut Text) -> bool {
    let (mut ahead, stored) = (*cursor, text.len());
    if !ahead.eat(b'<') {
        return false;
    }
    while ahead.peek() != b'>' {
        ahead.advance(usize::from(ahead.peek() == b'!'));
        if ahead.peek() == b'\n' {
            text.truncate(stored);
            return false;
        }
        text.push(ahead.peek());
        ahead.advance(1);
    }
    cursor.seek(ahead.position() + 1);
    true
}

/// Whether the byte at `at` joins what stands on its two sides, over blanks too.
fn is_operator(text: &[u8], at: usize) -> bool {
    let in_name = |at: usize| text.get(at).is_some_and(|&byte| continues_name(byte));
    match text[at] {
        b'+' | b'-' | b'*' | b'/' | b'~' | b'=' | b'|' | b'^' | b'&' | b'!' | b'<' | b'>' => true,
        b'.' => !in_name(at.wrapping_sub(1)) && !in_name(at + 1),
        _ => false,
    }
}

/// Appends an argument, without the blanks around its operators.
fn plain_argument(cursor: &mut Cursor<'_>, text: &mut Text, keeps_quotes: bool) -> Result {
    let (source, start) = (cursor.text(), cursor.start());
    let (mut depth, mut uncopied) = (0usize, start);
    let end = loop {
        // These may end an argument, or change how the rest of it reads.
        let (delimiter, at) = (cursor.skip_until(*b" \t,;/()\"'"), cursor.position());
        match delimiter {
            b',' if depth == 0 => break at,
            byte @ (b'(' | b')' | b',') => {
                depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
                cursor.advance(1);
            }
            b'\'' => cursor.advance(if cursor.peek_at(1) != b'\n' && cursor.peek_at(2) == b'\'' { 3 } else { 1 }),
            b'"' if keeps_quotes => drop(cursor.quoted()?),
            b'"' => {
                append(text, source, uncopied..at);
                text.push_bytes(cursor.quoted()?);
                uncopied = cursor.position();
            }
            _ if cursor.at_statement_end() => break at,
            _ if cursor.rest().starts_with(b"/*") => return Err(cursor.expected("an argument")),
            _ if cursor.position() == at => cursor.advance(1),
            _ if depth > 0 => {}
            _ if is_operator(source, cursor.position()) || is_operator(source, at - 1) => {
                append(text, source, uncopied..at);
                uncopied = cursor.position();
            }
            _ => break at,
        }
    };
    append(text, source, uncopied..end);
    if depth > 0 { Err(Error::new(cursor.since(start), "this argument has a `(` that is not closed")) } else { Ok(()) }
}
