//! The format of a typed buffer access: one code, or a data format and a number format.

use crate::parse::Parser;
use crate::statement::Spelt;
use crate::tables::{DATA_FORMAT_NAMES, NUMBER_FORMAT_NAMES, SPLIT_BUFFER_FORMAT, UNIFIED_FORMAT_NAMES};
use crate::{Error, Isa, Text};

const UNIFIED_PREFIX: &str = "BUF_FMT_";
const DATA_PREFIX: &str = "BUF_DATA_FORMAT_";
const NUMBER_PREFIX: &str = "BUF_NUM_FORMAT_";
const DEFAULT_DATA: u32 = 1;
const DEFAULT_NUMBER: u32 = 0;

impl Parser<'_, '_> {
    /// Takes what follows `format:`, `dfmt:` or `nfmt:`.
    pub(super) fn buffer_format(&mut self, word: &[u8]) -> Result<(i64, Spelt), Error> {
        let start = self.cursor.position();
        if word != b"format" {
            return match self.isa.has(SPLIT_BUFFER_FORMAT) {
                true => Ok((self.numbered_parts(word)?, Spelt::EarlyFormat)),
                false => {
                    Err(Error::new(start.saturating_sub(5)..start, "this processor takes `format:`, not its two parts"))
                }
            };
        }
        if !self.cursor.eat(b'[') {
            return Ok((
                self.constant()?,
                if self.isa.has(SPLIT_BUFFER_FORMAT) { Spelt::Plainly } else { Spelt::EarlyFormat },
            ));
        }
        let code = if self.cursor.skip_space() == b'B' && self.cursor.rest().starts_with(UNIFIED_PREFIX.as_bytes()) {
            self.named(UNIFIED_FORMAT_NAMES, UNIFIED_PREFIX)?
        } else {
            let (data, number) = self.named_parts()?;
            let message = "this processor has no such pair of data and number format";
            join(self.isa, data, number).ok_or_else(|| Error::new(self.span_from(start), message))?.into()
        };
        self.expect(b']').map(|()| (code, Spelt::Plainly))
    }

    fn numbered_parts(&mut self, first: &[u8]) -> Result<i64, Error> {
        let part = |parser: &mut Self, word: &[u8]| match word {
            b"dfmt" => parser.bounded("dfmt", 0, 15),
            _ => Ok(parser.bounded("nfmt", 0, 7)? << 4),
        };
        let (value, other) = (part(self, first)?, if first == b"dfmt" { b"nfmt" } else { b"dfmt" });
        let mut ahead = self.cursor;
        ahead.eat(b',');
        ahead.skip_space();
        if ahead.name() == other && ahead.eat(b':') {
            self.cursor = ahead;
            return Ok(value | part(self, other)?);
        }
        Ok(value | if other == b"dfmt" { DEFAULT_DATA.into() } else { 0 })
    }

    fn named_parts(&mut self) -> Result<(u32, u32), Error> {
        let mut parts = [None, None];
        loop {
            let (word, span) = self.word();
            let (index, names, name) =
                match (word.strip_prefix(DATA_PREFIX.as_bytes()), word.strip_prefix(NUMBER_PREFIX.as_bytes())) {
                    (Some(name), _) => (0, DATA_FORMAT_NAMES, name),
                    (_, Some(name)) => (1, NUMBER_FORMAT_NAMES, name),
                    _ => {
                        return Err(Error::new(
                            span,
                            format!("expected a name that starts with {DATA_PREFIX} or {NUMBER_PREFIX}"),
                        ));
                    }
                };
            if parts[index].replace(self.look_up(names, name, span.clone())? as u32).is_some() {
                return Err(Error::new(span, "this part of the format is given twice"));
            }
            if !self.cursor.eat(b',') {
                return Ok((parts[0].unwrap_or(DEFAULT_DATA), parts[1].unwrap_or(DEFAULT_NUMBER)));
            }
        }
    }
}

/// A unified format is named after its two parts.
fn join(isa: &Isa, data: u32, number: u32) -> Option<u32> {
    if isa.has(SPLIT_BUFFER_FORMAT) {
        return Some(data | number << 4);
    }
    let (data, number) = (DATA_FORMAT_NAMES.name_of(isa, data)?, NUMBER_FORMAT_NAMES.name_of(isa, number)?);
    let is_pair = |name: &str| name.rsplit_once('_').unwrap_or((name, "UNORM")) == (data.text(), number.text());
    UNIFIED_FORMAT_NAMES.on(isa).find(|named| is_pair(named.name.text())).map(|named| named.value)
}

pub(super) fn print(isa: &Isa, code: u32, text: &mut Text) {
    let split = [
        (DATA_PREFIX, DATA_FORMAT_NAMES, code & 15, DEFAULT_DATA),
        (NUMBER_PREFIX, NUMBER_FORMAT_NAMES, code >> 4, DEFAULT_NUMBER),
    ];
    let parts = match UNIFIED_FORMAT_NAMES.name_of(isa, code) {
        _ if isa.has(SPLIT_BUFFER_FORMAT) => &split[..],
        Some(_) => &[(UNIFIED_PREFIX, UNIFIED_FORMAT_NAMES, code, DEFAULT_DATA)],
        None => return text.push_decimal(code.into()),
    };
    let mut separator = b'[';
    for &(prefix, names, value, _) in parts.iter().filter(|(_, _, value, default)| value != default) {
        text.push(std::mem::replace(&mut separator, b','));
        text.push_str(prefix);
        names.print(isa, value, text);
    }
    text.push(b']');
}
