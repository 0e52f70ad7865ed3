//! The tree to and from MessagePack.

use std::borrow::Cow;

use rmp::Marker;
use rmp::encode::{self, ByteBuf};
use wavesmith_isa::Error;

use super::{MAX_DEPTH, Node, Value};

impl<'a> Node<'a> {
    /// Reads the value at the start of a note. The span of an error is an offset into the note.
    pub fn from_msgpack(note: &'a [u8]) -> Result<Node<'a>, Error> {
        Reader { note, position: 0 }.node(0)
    }

    /// The bytes that LLVM writes: each number and length in its shortest form.
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut buffer = ByteBuf::with_capacity(1024);
        write(self, &mut buffer);
        buffer.into_vec()
    }
}

fn write(node: &Node<'_>, buffer: &mut ByteBuf) {
    let fits_f32 = |number: f64| (f32::MIN_POSITIVE.into()..=f32::MAX.into()).contains(&number.abs());
    // Writing to memory cannot fail.
    match &node.value {
        Value::Signed(number) => _ = encode::write_sint(buffer, *number),
        Value::Unsigned(number) => _ = encode::write_uint(buffer, *number),
        Value::Nil => _ = encode::write_nil(buffer),
        Value::Bool(value) => _ = encode::write_bool(buffer, *value),
        Value::Float(number) if fits_f32(*number) => _ = encode::write_f32(buffer, *number as f32),
        Value::Float(number) => _ = encode::write_f64(buffer, *number),
        Value::String(text) => {
            _ = encode::write_str_len(buffer, text.len() as u32);
            buffer.as_mut_vec().extend_from_slice(text);
        }
        Value::List(items) => {
            _ = encode::write_array_len(buffer, items.len() as u32);
            items.iter().for_each(|item| write(item, buffer));
        }
        Value::Map(entries) => {
            _ = encode::write_map_len(buffer, entries.len() as u32);
            entries.as_flattened().iter().for_each(|node| write(node, buffer));
        }
    }
}

struct Reader<'a> {
    note: &'a [u8],
    position: usize,
}

/// A length is not trusted with more room than this before its items have been read.
const TRUSTED_LENGTH: u64 = 32;

impl<'a> Reader<'a> {
    fn node(&mut self, depth: usize) -> Result<Node<'a>, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error(&format!("nests deeper than the limit of {MAX_DEPTH}")));
        }
        let marker = Marker::from_u8(self.take(1)?[0]);
        let number = self.number_after(marker)?;
        let value = match marker {
            Marker::Null => Value::Nil,
            Marker::True | Marker::False => Value::Bool(marker == Marker::True),
            Marker::FixPos(_) | Marker::U8 | Marker::U16 | Marker::U32 | Marker::U64 => Value::Unsigned(number),
            Marker::FixNeg(_) | Marker::I8 => Value::Signed((number as i8).into()),
            Marker::I16 => Value::Signed((number as i16).into()),
            Marker::I32 => Value::Signed((number as i32).into()),
            Marker::I64 => Value::Signed(number as i64),
            Marker::F32 => Value::Float(f32::from_bits(number as u32).into()),
            Marker::F64 => Value::Float(f64::from_bits(number)),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                Value::List(self.repeat(number, |reader| reader.node(depth + 1))?)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                Value::Map(self.repeat(number, |reader| Ok([reader.node(depth + 1)?, reader.node(depth + 1)?]))?)
            }
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => self.string(number)?,
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => self.string(number)?,
            _ => return Err(self.error("has a MessagePack type that metadata does not use")),
        };
        Ok(value.into())
    }

    /// The value or length that is in a marker, or follows it.
    fn number_after(&mut self, marker: Marker) -> Result<u64, Error> {
        use Marker::*;
        let size = match marker {
            FixPos(number) | FixStr(number) | FixArray(number) | FixMap(number) => return Ok(number.into()),
            FixNeg(number) => return Ok(number as u64),
            U8 | I8 | Str8 | Bin8 => 1,
            U16 | I16 | Str16 | Bin16 | Array16 | Map16 => 2,
            U32 | I32 | F32 | Str32 | Bin32 | Array32 | Map32 => 4,
            U64 | I64 | F64 => 8,
            _ => 0,
        };
        Ok(self.take(size)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn string(&mut self, length: u64) -> Result<Value<'a>, Error> {
        Ok(Value::String(Cow::Borrowed(self.take(length as usize)?)))
    }

    fn repeat<T>(&mut self, count: u64, read: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::with_capacity(count.min(TRUSTED_LENGTH) as usize);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        let bytes = self.note[self.position..].get(..count).ok_or_else(|| self.error("is cut short"))?;
        self.position += count;
        Ok(bytes)
    }

    fn error(&self, complaint: &str) -> Error {
        Error::new(self.position..self.position, format!("the metadata note {complaint}, at byte {}", self.position))
    }
}
