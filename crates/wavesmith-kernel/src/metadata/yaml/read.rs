//! The structure of YAML: documents, lists and maps.

use std::borrow::Cow;

use wavesmith_isa::{Error, Span};

use super::scan::{Context, Scanner};
use crate::metadata::value::yaml_11_boolean;
use crate::metadata::{Booleans, MAX_DEPTH, Node, Value};
use crate::rules;

impl<'a> Node<'a> {
    /// Reads one YAML document, with each map's keys in the order of a note. A node left empty is an empty list.
    pub fn from_yaml(text: &'a [u8]) -> Result<Node<'a>, Error> {
        read(text, Booleans::Lowercase)
    }
}

pub(in crate::metadata) fn read(text: &[u8], booleans: Booleans) -> Result<Node<'_>, Error> {
    if u32::try_from(text.len()).is_err() {
        return Err(Error::new(0..0, "the metadata is over the limit of 4 GiB"));
    }
    Reader { scanner: Scanner::new(text), booleans, entries: Vec::with_capacity(32), depth: 0 }.document()
}

/// Puts a map's entries in the order of a note, and refuses a repeated key.
pub(in crate::metadata) fn sort_entries(entries: &mut [[Node<'_>; 2]]) -> Result<(), Error> {
    let order = |[a, _]: &[Node; 2], [b, _]: &[Node; 2]| a.value.key_order(&b.value);
    if entries.is_sorted_by(|a, b| order(a, b).is_lt()) {
        return Ok(());
    }
    entries.sort_by(order);
    match entries.array_windows().find(|[a, b]| order(a, b).is_eq()) {
        Some([[first, _], [second, _]]) => {
            let message = format!("{} is a key of this map twice", second.value.describe());
            Err(Error::new(second.span(), message).label(first.span(), "first here"))
        }
        None => Ok(()),
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    booleans: Booleans,
    /// The entries of the maps that are open, so that each map is allocated once, at its final size.
    entries: Vec<[Node<'a>; 2]>,
    depth: usize,
}

/// Text that is yet to get a type.
struct Scalar<'a> {
    text: Cow<'a, [u8]>,
    span: Span,
    is_plain: bool,
}

/// What a node in block context belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Key,
    Other,
}

fn empty(at: usize) -> Node<'static> {
    Node::new(Value::List(Vec::new()), at.saturating_sub(1)..at)
}

impl<'a> Scalar<'a> {
    /// A key's tag has no effect.
    #[inline(always)]
    fn into_key(self) -> Node<'a> {
        Node::new(Value::infer(self.text), self.span)
    }

    #[inline(always)]
    fn into_value(self, tag: &[u8], booleans: Booleans) -> Result<Node<'a>, Error> {
        let tag = match tag {
            [] if booleans == Booleans::Yaml11 && yaml_11_boolean(&self.text).is_some() => b"!bool",
            [] => return Ok(self.into_key()),
            _ => tag,
        };
        match Value::tagged(tag, self.text) {
            Ok(value) => Ok(Node::new(value, self.span)),
            Err(wanted) => Err(Error::new(self.span, format!("expected {wanted} after `{}`", tag.escape_ascii()))),
        }
    }
}

impl<'a> Reader<'a> {
    fn document(mut self) -> Result<Node<'a>, Error> {
        self.scanner.skip_space();
        while self.scanner.peek() == b'%' {
            self.scanner.skip_to_line_break();
            self.scanner.skip_space();
        }
        if self.scanner.at_document_edge() && self.scanner.peek() == b'-' {
            self.scanner.word();
        }
        let root = self.block_node(0, Parent::Other)?;
        self.scanner.skip_space();
        if !self.scanner.at_document_edge() {
            return Err(self.misplaced());
        }
        while self.scanner.at_document_edge() && !self.scanner.at_end() {
            self.scanner.word();
            self.scanner.skip_space();
        }
        if !self.scanner.at_end() {
            let error = self.scanner.unexpected("nothing after the first YAML document").strict(rules::METADATA_TEXT);
            return Err(error.help("remove the `---` or `...` above, as only the first document reaches the object"));
        }
        Ok(root)
    }

    /// Reads a node that starts on this line, or on a later one that is indented by at least `indent`.
    fn block_node(&mut self, indent: usize, parent: Parent) -> Result<Node<'a>, Error> {
        let (origin, first_line) = (self.scanner.position, self.scanner.line_start);
        let (mut tag, mut column, mut line) = (&[][..], None, first_line);
        loop {
            self.scanner.skip_space();
            if self.scanner.line_start != line {
                (line, column) = (self.scanner.line_start, None);
                // A list may be indented as far as its key.
                let slack = usize::from(parent == Parent::Key && self.scanner.at_indicator(b'-'));
                if self.scanner.column() + slack < indent {
                    return Ok(empty(origin));
                }
            }
            if self.scanner.at_document_edge() {
                return Ok(empty(origin));
            }
            let column = *column.get_or_insert(self.scanner.column());
            match self.scanner.peek() {
                b'!' => tag = self.scanner.word(),
                b'&' => _ = self.scanner.word(),
                b'-' if self.scanner.at_indicator(b'-') => return self.nested(|reader| reader.block_list(column)),
                b'?' if self.scanner.at_indicator(b'?') => return self.nested(|reader| reader.block_map(column, None)),
                b'[' | b'{' => return self.flow_node(),
                b'|' | b'>' => {
                    let span = self.scanner.position..self.scanner.position + 1;
                    return Scalar { text: self.scanner.block_scalar(indent).into(), span, is_plain: false }
                        .into_value(tag, self.booleans);
                }
                _ => {
                    let mut scalar = self.scalar(Context::Block)?;
                    if self.scanner.at_indicator(b':') {
                        if parent == Parent::Key && line == first_line {
                            let help = "put a nested map on a line of its own, or quote text that has `: ` in it";
                            return Err(self.scanner.unexpected("the end of the value").help(help));
                        }
                        return self.nested(|reader| reader.block_map(column, Some(scalar.into_key())));
                    }
                    if scalar.is_plain {
                        self.scanner.continue_plain(&mut scalar.text, indent, Context::Block);
                    }
                    return scalar.into_value(tag, self.booleans);
                }
            }
        }
    }

    fn block_list(&mut self, column: usize) -> Result<Node<'a>, Error> {
        let start = self.scanner.position;
        let mut items = Vec::new();
        loop {
            self.scanner.position += 1;
            items.push(self.block_node(column + 1, Parent::Other)?);
            if !self.continues_at(column)? || !self.scanner.at_indicator(b'-') {
                return Ok(Node::new(Value::List(items), start..start + 1));
            }
        }
    }

    /// Reads a map, whose first key may have been read already.
    fn block_map(&mut self, column: usize, first_key: Option<Node<'a>>) -> Result<Node<'a>, Error> {
        let first_entry = self.entries.len();
        let mut key = first_key.map_or_else(|| self.block_key(), Ok)?;
        let span = key.span();
        loop {
            self.scanner.position += 1;
            let value = self.block_node(column + 1, Parent::Key)?;
            self.entries.push([key, value]);
            if !self.continues_at(column)? {
                return self.close_map(first_entry, span);
            }
            key = self.block_key()?;
        }
    }

    /// Reads a key, and stops at its colon.
    #[inline(always)]
    fn block_key(&mut self) -> Result<Node<'a>, Error> {
        let is_explicit = self.scanner.at_indicator(b'?');
        if is_explicit || matches!(self.scanner.peek(), b'!' | b'&') {
            self.scanner.word();
            self.scanner.skip_blanks();
        }
        if self.scanner.at_indicator(b'-') {
            return Err(self.scanner.unexpected("a key"));
        }
        let key = self.scalar(Context::Block)?;
        if is_explicit {
            self.scanner.skip_space();
        }
        if !self.scanner.at_indicator(b':') {
            let error = Error::new(key.span, "expected `key: value` in the metadata").strict(rules::METADATA_TEXT);
            return Err(
                error.help("a key ends with a colon and a space; directives and macros are not run in metadata")
            );
        }
        Ok(key.into_key())
    }

    /// Moves to the next token, and tells whether it belongs to the list or map at `column`.
    #[inline(always)]
    fn continues_at(&mut self, column: usize) -> Result<bool, Error> {
        self.scanner.skip_space();
        if self.scanner.at_document_edge() || self.scanner.column() < column {
            return Ok(false);
        }
        if self.scanner.column() > column { Err(self.misplaced()) } else { Ok(true) }
    }

    #[cold]
    fn misplaced(&self) -> Error {
        let help = "the keys of a map, and the items of a list, must all start in the same column";
        self.scanner.unexpected("a key or list item that lines up with those above").help(help)
    }

    fn flow_node(&mut self) -> Result<Node<'a>, Error> {
        let mut tag = &[][..];
        loop {
            self.scanner.skip_space();
            match self.scanner.peek() {
                b'!' => tag = self.scanner.word(),
                b'&' => _ = self.scanner.word(),
                b'[' => return self.nested(Self::flow_list),
                b'{' => return self.nested(Self::flow_map),
                b',' | b']' | b'}' => return Ok(empty(self.scanner.position)),
                _ => {
                    let mut scalar = self.scalar(Context::Flow)?;
                    if scalar.is_plain {
                        self.scanner.continue_plain(&mut scalar.text, 0, Context::Flow);
                    }
                    return scalar.into_value(tag, self.booleans);
                }
            }
        }
    }

    fn flow_list(&mut self) -> Result<Node<'a>, Error> {
        let mut items = Vec::new();
        let span = self.flow_entries(b']', |reader, item, value| {
            let span = item.span();
            items.push(match value {
                Some(value) => Node::new(Value::Map(vec![[reader.flow_key(item)?, value]]), span),
                None => item,
            });
            Ok(())
        })?;
        Ok(Node::new(Value::List(items), span))
    }

    fn flow_map(&mut self) -> Result<Node<'a>, Error> {
        let first_entry = self.entries.len();
        let span = self.flow_entries(b'}', |reader, key, value| {
            let value = value.unwrap_or_else(|| empty(key.span().end));
            reader.entries.push([reader.flow_key(key)?, value]);
            Ok(())
        })?;
        self.close_map(first_entry, span)
    }

    fn flow_key(&self, key: Node<'a>) -> Result<Node<'a>, Error> {
        match key.value {
            Value::List(_) | Value::Map(_) => Err(Error::new(key.span(), "a key in metadata must be text or a number")),
            _ => Ok(key),
        }
    }

    /// Hands each `node` or `node: node` before the closing bracket to `add`. The result is the opening bracket.
    fn flow_entries(
        &mut self,
        closer: u8,
        mut add: impl FnMut(&mut Self, Node<'a>, Option<Node<'a>>) -> Result<(), Error>,
    ) -> Result<Span, Error> {
        let opener = self.scanner.position..self.scanner.position + 1;
        self.scanner.position += 1;
        let mut is_separated = true;
        loop {
            self.scanner.skip_space();
            let next = self.scanner.peek();
            if next == closer || next == b',' {
                self.scanner.position += 1;
                if next == closer {
                    return Ok(opener);
                }
                is_separated = true;
                continue;
            }
            if !is_separated || self.scanner.at_document_edge() {
                let expected = format!("`,` or `{}`", char::from(closer));
                return Err(self.scanner.unexpected(&expected).label(opener, "opened here"));
            }
            let first = self.flow_node()?;
            self.scanner.skip_space();
            let mut value = None;
            if self.scanner.peek() == b':' {
                self.scanner.position += 1;
                value = Some(self.flow_node()?);
            }
            add(self, first, value)?;
            is_separated = false;
        }
    }

    /// Reads quoted text or one line of plain text, and the blanks after it.
    #[inline(always)]
    fn scalar(&mut self, context: Context) -> Result<Scalar<'a>, Error> {
        let start = self.scanner.position;
        match self.scanner.peek() {
            b'"' | b'\'' => {
                let scalar =
                    Scalar { text: self.scanner.quoted()?, span: start..self.scanner.position, is_plain: false };
                self.scanner.skip_blanks();
                Ok(scalar)
            }
            b'*' => {
                Err(self.scanner.unexpected("a value").help("metadata has no aliases: repeat the value, or quote it"))
            }
            b'@' | b'`' | b'%' | b',' | b'[' | b']' | b'{' | b'}' | b'\n' => {
                Err(self.scanner.unexpected("a value").help("put text that starts with punctuation in quotes"))
            }
            _ => match self.scanner.plain_line(context) {
                [] => Err(self.scanner.unexpected("a key")),
                text => Ok(Scalar { text: text.into(), span: start..start + text.len(), is_plain: true }),
            },
        }
    }

    fn close_map(&mut self, first_entry: usize, span: Span) -> Result<Node<'a>, Error> {
        let mut entries: Vec<_> = self.entries.drain(first_entry..).collect();
        sort_entries(&mut entries)?;
        Ok(Node::new(Value::Map(entries), span))
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Node<'a>, Error>) -> Result<Node<'a>, Error> {
        if self.depth == MAX_DEPTH {
            let at = self.scanner.position;
            return Err(Error::new(at..at + 1, format!("the metadata nests deeper than the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }
}
