//! `.if` and its kin. A branch that is not taken is scanned for its end, never parsed.

use wavesmith_isa::{Cursor, Error, Span};

use crate::Result;
use crate::assembler::Assembler;
use crate::expression::Unresolved;
use crate::symbols::Definition;
use crate::syntax::{Syntax, unclosed};

/// An `.if` whose chosen branch is being assembled.
pub struct Condition {
    opener: Span,
    in_else: bool,
}

/// What a directive is to the nesting of conditions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    If,
    ElseIf,
    Else,
    EndIf,
}

impl Part {
    #[inline]
    pub fn of(name: &[u8]) -> Option<Part> {
        let is = |known: &[u8]| name.eq_ignore_ascii_case(known);
        match name.get(1)?.to_ascii_lowercase() {
            b'i' if name.get(2)?.eq_ignore_ascii_case(&b'f') => {
                (name.len() == 3 || is_steering(name)).then_some(Part::If)
            }
            b'e' if is(b".endif") => Some(Part::EndIf),
            b'e' if is(b".else") => Some(Part::Else),
            b'e' if is(b".elseif") => Some(Part::ElseIf),
            _ => None,
        }
    }
}

#[inline(never)]
fn is_steering(name: &[u8]) -> bool {
    super::steering(name).or_else(|| super::steering(&name.to_ascii_lowercase())).is_some()
}

/// Moves past the name of the next `.elseif`, `.else` or `.endif` of this level.
fn skip_branch(cursor: &mut Cursor<'_>) -> Option<(Part, Span)> {
    let mut depth = 0usize;
    loop {
        let name = cursor.next_block_word()?;
        match Part::of(name) {
            Some(Part::If) => depth += 1,
            Some(part) if depth == 0 => return Some((part, cursor.position() - name.len()..cursor.position())),
            Some(Part::EndIf) => depth -= 1,
            _ => {}
        }
    }
}

pub fn is_blank(_: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<bool> {
    Ok(cursor.rest_of_statement().is_empty())
}

pub fn same_text(_: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<bool> {
    let start = cursor.start();
    while !cursor.at_statement_end() && cursor.peek() != b',' {
        if cursor.peek() == b'"' { cursor.quoted().map(drop)? } else { cursor.advance(1) }
    }
    let first = &cursor.text()[cursor.since(start)];
    cursor.expect(b',')?;
    Ok(first == cursor.rest_of_statement().trim_ascii_end())
}

pub fn same_strings(_: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<bool> {
    let first = cursor.quoted()?;
    cursor.expect(b',')?;
    Ok(first == cursor.quoted()?)
}

impl Assembler<'_> {
    pub(super) fn is_defined(&mut self, cursor: &mut Cursor<'_>) -> Result<bool> {
        let name = cursor.symbol_name()?;
        Ok(match self.symbols.find(&name).map(|id| self.symbols[id].definition) {
            Some(Definition::Label(_)) => true,
            Some(Definition::Variable(value)) => !matches!(self.resolve(value), Err(Unresolved::Undefined(_))),
            _ => false,
        })
    }

    pub(super) fn if_number(&mut self, cursor: &mut Cursor<'_>, at: &Span, test: fn(i64) -> bool) -> Result {
        let holds = self.constant(cursor).map(test);
        self.choose_branch(holds, cursor, at)
    }

    pub(super) fn if_test(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Span,
        test: fn(&mut Self, &mut Cursor<'_>) -> Result<bool>,
        wanted: bool,
    ) -> Result {
        let holds = test(self, cursor).map(|found| found == wanted);
        self.choose_branch(holds, cursor, at)
    }

    /// Moves to the first branch whose condition holds. After a faulty condition, no branch is taken.
    fn choose_branch(&mut self, mut holds: Result<bool>, cursor: &mut Cursor<'_>, opener: &Span) -> Result {
        let mut in_else = false;
        loop {
            match holds.and_then(|holds| cursor.expect_end().map(|()| holds)) {
                Ok(true) => {
                    self.conditions.push(Condition { opener: opener.clone(), in_else });
                    return Ok(());
                }
                Ok(false) => {}
                Err(error) => {
                    self.report_statement(error, cursor);
                    return skip_to_end(cursor, opener, in_else);
                }
            }
            (holds, in_else) = match skip_branch(cursor).ok_or_else(|| unclosed(cursor, opener, ".endif"))?.0 {
                Part::Else => (Ok(true), true),
                Part::ElseIf => (self.constant(cursor).map(|value| value != 0), false),
                Part::If | Part::EndIf => return Ok(()),
            };
        }
    }

    /// Takes the `.else` or `.elseif` that ends the chosen branch, and the branches that remain.
    pub(super) fn end_branch(&mut self, cursor: &mut Cursor<'_>, at: &Span, is_else: bool) -> Result {
        let Condition { opener, in_else } = self.close_condition(at)?;
        if in_else {
            self.report(after_else(at.clone()));
        }
        skip_to_end(cursor, &opener, is_else)
    }

    pub(super) fn end_condition(&mut self, at: &Span) -> Result {
        self.close_condition(at).map(drop)
    }

    fn close_condition(&mut self, at: &Span) -> Result<Condition> {
        let is_open = self.conditions.len() > self.outer_conditions;
        self.conditions.pop_if(|_| is_open).ok_or_else(|| Error::new(at.clone(), "no `.if` is open here"))
    }

    /// Reports the conditions that the text at its end has left open.
    #[cold]
    pub fn report_open_conditions(&mut self, cursor: &Cursor<'_>) {
        for condition in self.conditions.split_off(self.outer_conditions) {
            self.report(unclosed(cursor, &condition.opener, ".endif"));
        }
    }
}

fn skip_to_end(cursor: &mut Cursor<'_>, opener: &Span, mut in_else: bool) -> Result {
    let mut outcome = Ok(());
    loop {
        match skip_branch(cursor).ok_or_else(|| unclosed(cursor, opener, ".endif"))? {
            (Part::EndIf, _) => return outcome,
            (_, span) if in_else => outcome = outcome.and(Err(after_else(span))),
            (part, _) => in_else = part == Part::Else,
        }
    }
}

fn after_else(span: Span) -> Error {
    Error::new(span, "this `.if` has had its `.else`, so only `.endif` can follow")
}
