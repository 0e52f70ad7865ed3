//! Metadata for PAL, the runtime of AMD's graphics drivers: YAML, or in the older form pairs of register and value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use wavesmith_isa::Error;

use super::yaml::sort_entries;
use super::{Node, Recovered, Value, recover_with, value};

/// The tree of an `.amdgpu_pal_metadata` block. A register's key may carry its name, as in `0x2e12 (RSRC1)`.
pub fn assemble(yaml: &[u8]) -> Result<Node<'_>, Error> {
    let mut root = Node::from_yaml(yaml)?;
    let pipelines = entry(&mut root, "amdpal.pipelines")?;
    let span = pipelines.span();
    let Value::List(pipelines) = &mut pipelines.value else {
        return Err(Error::new(span, "expected a list in `amdpal.pipelines`"));
    };
    if pipelines.is_empty() {
        pipelines.push(Value::Map(Vec::new()).into());
    }
    let registers = entries(entry(&mut pipelines[0], ".registers")?)?;
    for [key, _] in registers.iter_mut() {
        if let Some(text) = key.as_bytes() {
            let digits = text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            let number = value::unsigned(&text[..digits]).ok_or_else(|| {
                Error::new(
                    key.span(),
                    format!("expected a register's number in `.registers`, found {}", key.value.describe()),
                )
            })?;
            key.value = Value::Unsigned(number);
        }
    }
    sort_entries(registers)?;
    Ok(root)
}

/// The `.amdgpu_pal_metadata` block for the contents of a [`NoteKind::METADATA`](super::NoteKind::METADATA) note.
pub fn recover(note: &[u8]) -> Result<Recovered, Error> {
    recover_with(note, assemble)
}

/// The entries of a map. An empty node is taken for an empty map.
fn entries<'n, 'a>(node: &'n mut Node<'a>) -> Result<&'n mut Vec<[Node<'a>; 2]>, Error> {
    if node.value == Value::List(Vec::new()) {
        node.value = Value::Map(Vec::new());
    }
    let span = node.span();
    match &mut node.value {
        Value::Map(entries) => Ok(entries),
        other => Err(Error::new(span, format!("expected a map of keys and values, found {}", other.describe()))),
    }
}

/// The value under a key, which is added if the map lacks it.
fn entry<'n, 'a>(map: &'n mut Node<'a>, key: &'static str) -> Result<&'n mut Node<'a>, Error> {
    let (entries, key) = (entries(map)?, Value::String(Cow::Borrowed(key.as_bytes())));
    let at = entries.binary_search_by(|[name, _]| name.value.key_order(&key)).unwrap_or_else(|at| {
        entries.insert(at, [key.into(), Value::List(Vec::new()).into()]);
        at
    });
    Ok(&mut entries[at][1])
}

/// The registers of `.amd_amdgpu_pal_metadata` directives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registers(BTreeMap<u32, u32>);

impl Registers {
    /// Sets bits of a register. Those set before stay set.
    pub fn set(&mut self, register: u32, bits: u32) {
        *self.0.entry(register).or_default() |= bits;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().map(|(&register, &value)| (register, value))
    }

    /// The contents of a [`NoteKind::PAL_REGISTERS`](super::NoteKind::PAL_REGISTERS) note.
    pub fn to_note(&self) -> Vec<u8> {
        self.iter().flat_map(<[u32; 2]>::from).flat_map(u32::to_le_bytes).collect()
    }

    /// The registers of a note, if [`Registers::to_note`] gives the same bytes back.
    pub fn from_note(note: &[u8]) -> Option<Registers> {
        let pairs = note.as_chunks().0.iter().map(|&pair| u64::from_le_bytes(pair));
        let registers = Registers(pairs.map(|pair| (pair as u32, (pair >> 32) as u32)).collect());
        (registers.to_note() == note).then_some(registers)
    }
}
