//! The tree, and how text becomes a typed value.

use std::borrow::Cow;
use std::cmp::Ordering;

use wavesmith_isa::Span;

/// A value, and where its YAML is.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub value: Value<'a>,
    start: u32,
    end: u32,
}

/// What MessagePack can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Signed(i64),
    Unsigned(u64),
    Nil,
    Bool(bool),
    Float(f64),
    /// Usually UTF-8, but nothing makes sure of it.
    String(Cow<'a, [u8]>),
    List(Vec<Node<'a>>),
    /// Keys and values.
    Map(Vec<[Node<'a>; 2]>),
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<'a> From<Value<'a>> for Node<'a> {
    fn from(value: Value<'a>) -> Node<'a> {
        Node::new(value, 0..0)
    }
}

impl<'a> Node<'a> {
    pub(super) fn new(value: Value<'a>, span: Span) -> Node<'a> {
        Node { value, start: span.start as u32, end: span.end as u32 }
    }

    /// The text of a scalar, or the first token of a list or map.
    pub fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }

    /// The value under a key, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|[name, _]| name.as_bytes() == Some(key.as_bytes())).map(|[_, value]| value)
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Node<'a>] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_u64(&self) -> Option<u64> {
        match self.value {
            Value::Unsigned(number) => Some(number),
            Value::Signed(number) => number.try_into().ok(),
            _ => None,
        }
    }
}

impl<'a> Value<'a> {
    /// The type that LLVM gives to text without a tag, quoted or not.
    #[inline(always)]
    pub(super) fn infer(text: Cow<'a, [u8]>) -> Value<'a> {
        let typed = match *text {
            [b'.', b'a'..=b'z', ..] => return Value::String(text),
            [b't' | b'f', ..] => boolean(&text),
            [] | [..=b'9' | b'i' | b'I' | b'n' | b'N', ..] => integer(&text).or_else(|| float(&text)),
            _ => return Value::String(text),
        };
        match typed {
            Some(value) => value,
            None => Value::String(text),
        }
    }

    /// Text as the type that a tag names. The error is what the text should have been.
    pub(super) fn tagged(tag: &[u8], text: Cow<'a, [u8]>) -> Result<Value<'a>, &'static str> {
        match tag {
            b"" | b"!" | b"!!str" => Ok(Value::infer(text)),
            b"!nil" => Ok(Value::Nil),
            b"!int" => integer(&text).ok_or("an integer"),
            b"!float" => float(&text).ok_or("a number"),
            b"!bool" => yaml_11_boolean(&text).map(Value::Bool).ok_or("`true` or `false`"),
            _ => Ok(Value::String(text)),
        }
    }

    /// The order of keys in a note: by type, then by value.
    #[inline]
    pub(super) fn key_order(&self, other: &Value<'_>) -> Ordering {
        match (self, other) {
            (Value::String(a), Value::String(b)) => a.cmp(b),
            (Value::Signed(a), Value::Signed(b)) => a.cmp(b),
            (Value::Unsigned(a), Value::Unsigned(b)) => a.cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Signed(_) => 0,
            Value::Unsigned(_) => 1,
            Value::Nil => 2,
            Value::Bool(_) => 3,
            Value::Float(_) => 4,
            Value::String(_) => 5,
            Value::List(_) => 6,
            Value::Map(_) => 7,
        }
    }

    /// The value in words, for a message.
    pub(super) fn describe(&self) -> String {
        match self {
            Value::Signed(number) => format!("the integer {number}"),
            Value::Unsigned(number) => format!("the integer {number}"),
            Value::Nil => "nil".into(),
            Value::Bool(value) => format!("the boolean {value}"),
            Value::Float(number) => format!("the float {number:?}"),
            Value::String(text) => format!("`{}`", String::from_utf8_lossy(text).escape_debug()),
            Value::List(items) if items.is_empty() => "nothing".into(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Map(_) => "a map".into(),
        }
    }
}

fn boolean(text: &[u8]) -> Option<Value<'static>> {
    (text == b"true" || text == b"false").then(|| Value::Bool(text == b"true"))
}

pub(super) fn yaml_11_boolean(text: &[u8]) -> Option<bool> {
    match text {
        b"true" | b"True" | b"TRUE" | b"yes" | b"Yes" | b"YES" | b"y" | b"Y" | b"on" | b"On" | b"ON" => Some(true),
        b"false" | b"False" | b"FALSE" | b"no" | b"No" | b"NO" | b"n" | b"N" | b"off" | b"Off" | b"OFF" => Some(false),
        _ => None,
    }
}

#[inline]
fn integer(text: &[u8]) -> Option<Value<'static>> {
    match text {
        [b'-', digits @ ..] => 0_i64.checked_sub_unsigned(unsigned(digits)?).map(Value::Signed),
        _ => unsigned(text).map(Value::Unsigned),
    }
}

/// An integer with a prefix as in C, or `0b` or `0o`.
pub(super) fn unsigned(text: &[u8]) -> Option<u64> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o', digits @ ..] => (8, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let append = |number: u64, &digit: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// A decimal float as C's `strtod` reads it, for which no text at all is zero.
fn float(text: &[u8]) -> Option<Value<'static>> {
    let number = if text.is_empty() { 0.0 } else { str::from_utf8(text.trim_ascii_start()).ok()?.parse().ok()? };
    Some(Value::Float(number))
}
