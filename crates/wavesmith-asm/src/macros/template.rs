//! A body, split at the places where something is put in.

use wavesmith_isa::{Span, Text};

use super::arguments::Arguments;
use crate::limits::EXPANSION_OVERHEAD;
use crate::source::{Mark, covering};
use crate::symbols::Symbols;

/// The text between an opening and a closing directive, and where its parts were written.
pub struct Body {
    /// With a block of padding, so that any part of it can be copied as a block.
    padded: Vec<u8>,
    marks: Vec<Mark>,
}

impl Body {
    /// Copies a span out of a text that has these marks.
    pub fn new(text: &[u8], span: Span, marks: &[Mark]) -> Body {
        let (start, inside) = (span.start as u32, &marks[covering(marks, span.start)..=covering(marks, span.end)]);
        let marks =
            inside.iter().map(|mark| mark.from(mark.at.max(start))).map(|mark| Mark { at: mark.at - start, ..mark });
        Body { padded: [&text[span], &[0; BLOCK]].concat(), marks: marks.collect() }
    }

    fn text(&self) -> &[u8] {
        &self.padded[..self.padded.len() - BLOCK]
    }
}

/// The numbers for `\@` and `\+`.
#[derive(Clone, Copy)]
pub struct Counters {
    pub all_macros: u64,
    pub this_body: u64,
}

impl Counters {
    #[inline(never)]
    fn append_to(self, text: &mut Text, content: Content) {
        text.push_decimal(if content == Content::AllMacros { self.all_macros } else { self.this_body } as i64);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// A part of the body.
    Text {
        start: u32,
        end: u32,
    },
    Argument(usize),
    AllMacros,
    ThisBody,
    /// `\()`, which only ends a name.
    Nothing,
}

impl Content {
    fn is_empty(self) -> bool {
        matches!(self, Content::Nothing) || matches!(self, Content::Text { start, end } if start == end)
    }
}

struct Piece {
    content: Content,
    mark: Mark,
}

pub struct Template {
    pieces: Vec<Piece>,
    /// How often each parameter is used.
    uses: Vec<u64>,
    /// What an expansion counts as, without the arguments.
    fixed_size: u64,
}

impl Template {
    /// `counts_macros` says whether `\@` means something here.
    pub fn new(body: &Body, parameters: &[&[u8]], symbols: &Symbols, alternate: bool, counts_macros: bool) -> Template {
        let mut holes = escaped_holes(body.text(), parameters, alternate);
        holes.retain(|(_, content)| counts_macros || *content != Content::AllMacros);
        if alternate && !parameters.is_empty() {
            holes.extend(bare_holes(body.text(), parameters, &holes, symbols));
            holes.sort_by_key(|(span, _)| span.start);
        }
        let pieces = Vec::with_capacity(2 * holes.len() + body.marks.len());
        // Each hole counts too, as it takes time and marks even if it stays empty.
        let fixed_size = EXPANSION_OVERHEAD + (body.text().len() + 8 * holes.len()) as u64;
        let mut template = Template { pieces, uses: vec![0; parameters.len()], fixed_size };
        let (mut copied, mut marks) = (0, &body.marks[..]);
        for (span, content) in holes {
            template.push_text(&mut marks, copied..span.start);
            // Only the last piece can be where a place without any text is looked for.
            template.pieces.pop_if(|piece| piece.content.is_empty());
            if let Content::Argument(index) = content {
                template.uses[index] += 1;
            }
            let mark = marks[0].from(span.start as u32);
            let replaced = if mark.replaced == 0 { span.len() as u32 } else { mark.replaced };
            template.pieces.extend((!content.is_empty()).then_some(Piece { content, mark: Mark { replaced, ..mark } }));
            copied = span.end;
        }
        template.push_text(&mut marks, copied..body.text().len());
        template
    }

    /// Adds one piece for each stretch of the span that was written in one place, and leaves the marks at its end.
    fn push_text(&mut self, marks: &mut &[Mark], span: Span) {
        let (mut start, end) = (span.start as u32, span.end as u32);
        while let [mark, next, ..] = **marks
            && next.at <= end
        {
            if next.at > start {
                self.pieces.push(Piece { content: Content::Text { start, end: next.at }, mark: mark.from(start) });
                start = next.at;
            }
            *marks = &marks[1..];
        }
        self.pieces.push(Piece { content: Content::Text { start, end }, mark: marks[0].from(start) });
    }

    /// What an expansion counts as.
    #[inline]
    pub fn size_with(&self, arguments: &Arguments) -> u64 {
        let sizes = self.uses.iter().enumerate().map(|(index, uses)| uses * arguments.length_of(index) as u64);
        self.fixed_size + sizes.sum::<u64>()
    }

    pub fn expand(
        &self,
        body: &Body,
        arguments: &Arguments,
        counters: Counters,
        text: &mut Text,
        marks: &mut Vec<Mark>,
    ) {
        marks.extend(self.pieces.iter().map(|piece| {
            let mark = Mark { at: text.len() as u32, ..piece.mark };
            let (source, span) = match piece.content {
                Content::Text { start, end } => (&*body.padded, start as usize..end as usize),
                Content::Argument(index) => arguments.place(index),
                other => {
                    counters.append_to(text, other);
                    return mark;
                }
            };
            append(text, source, span);
            mark
        }));
    }
}

/// Most pieces are at most this long, and copying a fixed size needs no call.
pub const BLOCK: usize = 64;

#[inline(always)]
pub fn append(text: &mut Text, source: &[u8], span: Span) {
    let length = span.end - span.start;
    match source.get(span.start..span.start.wrapping_add(BLOCK)).and_then(<[u8]>::first_chunk::<BLOCK>) {
        Some(block) if length <= BLOCK => text.push_block(block, length),
        _ => text.push_bytes(&source[span]),
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

fn name_at(text: &[u8], start: usize) -> Span {
    start..start + text[start..].iter().take_while(|&&byte| is_in_name(byte)).count()
}

/// With `.altmacro`, an `&` after a parameter joins it to what follows.
fn with_joiner(text: &[u8], span: Span) -> Span {
    span.start..span.end + usize::from(text.get(span.end) == Some(&b'&'))
}

/// The places that start with a backslash.
fn escaped_holes(text: &[u8], parameters: &[&[u8]], alternate: bool) -> Vec<(Span, Content)> {
    let hole = |at: usize| match text[at + 1..] {
        [b'@', ..] => Some((at..at + 2, Content::AllMacros)),
        [b'+', ..] => Some((at..at + 2, Content::ThisBody)),
        [b'(', b')', ..] => Some((at..at + 3, Content::Nothing)),
        _ => {
            let name = name_at(text, at + 1);
            let index = parameters.iter().position(|&parameter| parameter == &text[name.clone()])?;
            Some((if alternate { with_joiner(text, at..name.end) } else { at..name.end }, Content::Argument(index)))
        }
    };
    memchr::memchr_iter(b'\\', text).filter_map(hole).collect()
}

/// The places where `.altmacro` replaces a parameter's bare name. Source from before LLVM did so needs two
/// exceptions: a name before `(`, as in `vmcnt(\vmcnt)`, and a symbol that shares its name with an unused parameter.
fn bare_holes(
    text: &[u8],
    parameters: &[&[u8]],
    escaped: &[(Span, Content)],
    symbols: &Symbols,
) -> Vec<(Span, Content)> {
    let mut is_escaped = vec![false; parameters.len()];
    for (_, content) in escaped {
        if let Content::Argument(index) = content {
            is_escaped[*index] = true;
        }
    }
    let uses_backslashes = is_escaped.contains(&true);
    let is_symbol = |index: usize| symbols.find(parameters[index]).is_some_and(|id| symbols[id].is_defined());
    let continues = |at: usize| at > 0 && (is_in_name(text[at - 1]) || text[at - 1] == b'\\');
    let names = (0..text.len()).filter(|&at| is_in_name(text[at]) && !continues(at)).map(|at| name_at(text, at));
    let hole = |name: Span| {
        let index = parameters.iter().position(|&parameter| parameter == &text[name.clone()])?;
        let stays = text.get(name.end) == Some(&b'(') || uses_backslashes && !is_escaped[index] && is_symbol(index);
        (!stays).then(|| (with_joiner(text, name), Content::Argument(index)))
    };
    names.filter_map(hole).collect()
}
