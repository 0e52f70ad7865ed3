//! The operands of scalar instructions that name things: `hwreg(...)`, `sendmsg(...)`, `gpr_idx(...)` and versions.

use super::print_each;
use crate::parse::Parser;
use crate::tables::{
    GEOMETRY_OPERATION_NAMES, HARDWARE_REGISTER_NAMES, INDEX_OPERAND_NAMES, MESSAGE_NAMES, Names,
    SYSTEM_OPERATION_NAMES, VERSION_FLAG_NAMES, VERSION_NAMES, WIDE_MESSAGE_IDS,
};
use crate::{Error, Isa, Text, explain};

/// The value of a symbol that every source has, such as `UC_VERSION_GFX11`.
pub fn predefined_constant(name: &[u8]) -> Option<i64> {
    let mut constants = VERSION_NAMES.all().iter().chain(VERSION_FLAG_NAMES.all());
    constants.find(|named| named.name.bytes() == name).map(|named| named.value.into())
}

/// The parts of `hwreg`: each one's name, smallest and largest value, and position.
const REGISTER_PARTS: [(&str, i64, i64, u32); 3] = [("id", 0, 63, 0), ("offset", 0, 31, 6), ("size", 1, 32, 11)];

const MSG_GS: u32 = 2;
const MSG_GS_DONE: u32 = 3;
const MSG_SYSMSG: u32 = 15;

/// A message's ID, operation and stream.
#[derive(Clone, Copy)]
struct Message(u32, u32, u32);

impl Message {
    fn packed(self) -> u32 {
        self.0 | self.1 << 4 | self.2 << 8
    }

    fn operations(self, isa: &Isa) -> Option<Names> {
        match self.0 {
            _ if isa.has(WIDE_MESSAGE_IDS) => None,
            MSG_GS | MSG_GS_DONE => Some(GEOMETRY_OPERATION_NAMES),
            MSG_SYSMSG => Some(SYSTEM_OPERATION_NAMES),
            _ => None,
        }
    }

    fn has_stream(self, isa: &Isa) -> bool {
        self.operations(isa) == Some(GEOMETRY_OPERATION_NAMES) && self.1 != 0
    }

    fn is_valid(self, isa: &Isa) -> bool {
        let has_operation = |names: Names| names.name_of(isa, self.1).is_some() && (self.0, self.1) != (MSG_GS, 0);
        self.operations(isa).map_or(self.1 == 0, has_operation) && (self.2 == 0 || self.has_stream(isa))
    }
}

impl Parser<'_, '_> {
    /// Takes a name of the group, or else a number up to `max`. A misspelt name is no symbol, so it is reported.
    fn name_or_number(&mut self, names: Names, what: &str, max: i64) -> Result<i64, Error> {
        let (before, is_name) = (self.cursor, self.at_name_in(names));
        let (word, span) = self.word();
        if is_name {
            return self.look_up(names, word, span);
        }
        self.cursor = before;
        let resembles_name = word.get(..3) == names.all()[0].name.bytes().get(..3);
        self.bounded(what, 0, max).map_err(|error| match resembles_name {
            true => explain::unknown_name(self.isa, names, word, span),
            false => error,
        })
    }

    pub(super) fn hardware_register(&mut self) -> Result<Option<i64>, Error> {
        let mut values = [None, Some(0), Some(32)];
        if self.eat_call(b"hwreg") {
            values[0] = Some(self.name_or_number(HARDWARE_REGISTER_NAMES, "the register", 63)?);
            if self.cursor.skip_space() == b',' {
                values[1] = Some(self.next_argument("the offset", 0, 31)?);
                values[2] = Some(self.next_argument("the size", 1, 32)?);
            }
            self.expect(b')')?;
        } else if self.cursor.eat(b'{') {
            self.register_parts(&mut values)?;
        } else {
            return Ok(None);
        }
        let parts = values.iter().zip(REGISTER_PARTS);
        Ok(Some(parts.map(|(value, (_, min, _, shift))| (value.unwrap_or(min) - min) << shift).sum()))
    }

    /// Takes what follows the brace in `{id: 1, offset: 0, size: 32}`.
    fn register_parts(&mut self, values: &mut [Option<i64>; 3]) -> Result<(), Error> {
        let mut given = [false; 3];
        while if given == [false; 3] { self.cursor.skip_space() != b'}' } else { self.cursor.eat(b',') } {
            let (word, span) = self.word();
            let index = REGISTER_PARTS.iter().position(|part| part.0.as_bytes() == word);
            let index = index
                .ok_or_else(|| explain::not_among(word, REGISTER_PARTS.iter().map(|part| part.0), span.clone()))?;
            let (name, min, max, _) = REGISTER_PARTS[index];
            if std::mem::replace(&mut given[index], true) {
                return Err(Error::new(span, format!("`{name}` is given twice")));
            }
            self.expect(b':')?;
            values[index] = Some(self.bounded(name, min, max)?);
        }
        self.expect(b'}')
    }

    pub(super) fn message(&mut self) -> Result<Option<i64>, Error> {
        let start = self.cursor.position();
        if !self.eat_call(b"sendmsg") {
            return Ok(None);
        }
        let is_named = self.at_name_in(MESSAGE_NAMES);
        let largest_id = if self.isa.has(WIDE_MESSAGE_IDS) { 255 } else { 15 };
        let mut message = Message(self.name_or_number(MESSAGE_NAMES, "the message", largest_id)? as u32, 0, 0);
        let has_operation = self.cursor.eat(b',');
        if has_operation {
            message.1 = match message.operations(self.isa) {
                Some(names) => self.name_or_number(names, "the operation", 7)?,
                None => self.bounded("the operation", 0, 7)?,
            } as u32;
        }
        let has_stream = has_operation && self.cursor.skip_space() == b',';
        if has_stream {
            message.2 = self.next_argument("the stream", 0, 3)? as u32;
        }
        self.expect(b')')?;
        if !is_named && self.isa.has(WIDE_MESSAGE_IDS) && message.1 != 0 {
            let error =
                Error::new(self.span_from(start), "messages have no operations here, so this one would change the ID");
            return Err(error.strict("field-overflow").help("write the message's ID alone"));
        }
        let fault = match message.operations(self.isa) {
            _ if !is_named => return Ok(Some(message.packed().into())),
            None if has_operation => "this message takes no operation",
            Some(_) if !has_operation => "this message needs an operation",
            _ if has_stream && !message.has_stream(self.isa) => "this operation takes no stream",
            _ if !message.is_valid(self.isa) => "this message has no such operation",
            _ => return Ok(Some(message.packed().into())),
        };
        Err(Error::new(self.span_from(start), fault))
    }

    pub(super) fn index_mode(&mut self) -> Result<Option<i64>, Error> {
        if !self.eat_call(b"gpr_idx") {
            return self.bounded("the index mode", 0, 15).map(Some);
        }
        let mut mode = 0;
        while if mode == 0 { self.cursor.skip_space() != b')' } else { self.cursor.eat(b',') } {
            let (word, span) = self.word();
            let bit = 1 << self.look_up(INDEX_OPERAND_NAMES, word, span.clone())?;
            if mode & bit != 0 {
                return Err(Error::new(span, "this operand is given twice"));
            }
            mode |= bit;
        }
        self.expect(b')').map(|()| Some(mode))
    }
}

pub(super) fn print_hardware_register(isa: &Isa, packed: u32, text: &mut Text) {
    let [id, offset, size] =
        REGISTER_PARTS.map(|(_, min, max, shift)| (packed >> shift & (max - min) as u32) + min as u32);
    text.push_str("hwreg(");
    HARDWARE_REGISTER_NAMES.print(isa, id, text);
    if (offset, size) != (0, 32) {
        print_each(", ", &[offset, size], text);
    }
    text.push(b')');
}

pub(super) fn print_message(isa: &Isa, packed: u32, text: &mut Text) {
    let message = match isa.has(WIDE_MESSAGE_IDS) {
        true => Message(packed & 0xff, 0, 0),
        false => Message(packed & 15, packed >> 4 & 7, packed >> 8 & 3),
    };
    let name = MESSAGE_NAMES.name_of(isa, message.0).filter(|_| message.is_valid(isa));
    if name.is_none() && message.packed() != packed {
        return text.push_decimal(packed.into());
    }
    text.push_str("sendmsg(");
    if let Some(name) = name {
        text.push_bytes(name.bytes());
        if let Some(operations) = message.operations(isa) {
            text.push_str(", ");
            operations.print(isa, message.1, text);
        }
        print_each(", ", &[message.2][..message.has_stream(isa).into()], text);
    } else {
        text.push_decimal(message.0.into());
        print_each(", ", &[message.1, message.2], text);
    }
    text.push(b')');
}

pub(super) fn print_index_mode(isa: &Isa, mode: u32, text: &mut Text) {
    if mode > 15 {
        return text.push_hex(mode.into());
    }
    text.push_str("gpr_idx(");
    for (index, named) in INDEX_OPERAND_NAMES.on(isa).filter(|named| mode >> named.value & 1 != 0).enumerate() {
        text.push_block(b",", usize::from(index > 0));
        text.push_bytes(named.name.bytes());
    }
    text.push(b')');
}

pub(super) fn print_version(isa: &Isa, packed: u32, text: &mut Text) {
    if packed & 0x1f00 != 0 {
        return text.push_hex(packed.into());
    }
    let flags = VERSION_FLAG_NAMES.all().iter().filter(|flag| packed & flag.value != 0);
    (1..flags.clone().count()).for_each(|_| text.push(b'('));
    VERSION_NAMES.print(isa, packed & 0xff, text);
    for (index, flag) in flags.enumerate() {
        text.push_str(if index == 0 { "|" } else { ")|" });
        text.push_bytes(flag.name.bytes());
    }
}
