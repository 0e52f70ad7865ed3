//! What each symbol and place is called in source. Text from the binary is escaped here and nowhere else.

use std::fmt::{self, Write};

use hashbrown::HashSet;
use wavesmith_isa::{continues_name, starts_name};
use wavesmith_object::abi::{STB_LOCAL, STT_FILE, STT_NOTYPE, STT_OBJECT, STT_SECTION, STV_DEFAULT};
use wavesmith_object::{Symbol, SymbolId, SymbolPlace};

use super::sections::is_carried;
use crate::code_object::is_code;
use crate::{CodeObject, Place};

/// Names that the assembler defines itself.
const BUILT_IN_PREFIXES: [&[u8]; 4] = [b".amdgcn.", b".option.", b".kernel.", b".wavesmith."];
/// What the names of registers and of other operand words start with, before any digit, `_` or `.`.
const OPERAND_WORDS: &[&str] = &[
    "v", "s", "a", "acc", "ttmp", "m", "vcc", "vccz", "exec", "execz", "scc", "null", "off", "src", "lds", "flat",
    "xnack", "tba", "tma", "shared", "private", "pops", "pc", "neg", "abs", "sext", "lit",
];

/// Something that source can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Symbol(SymbolId),
    /// A label of the source's own, which reaches no symbol table.
    Label(Place),
}

pub(super) struct Names<'a> {
    object: &'a CodeObject<'a>,
    /// For each symbol that the source has, its name there, quoted if need be.
    spellings: Vec<Option<String>>,
    /// The symbols that are in sections, in order. At one place, the best name comes last.
    placed: Vec<(Place, SymbolId)>,
}

impl<'a> Names<'a> {
    pub fn new(object: &'a CodeObject<'a>) -> Names<'a> {
        let mut taken: HashSet<Vec<u8>> = object.sections().map(|(_, section)| section.name.to_vec()).collect();
        let mut spellings = vec![None; object.symbols().len()];
        // A global name is part of the object's interface, so a local one gives way to it.
        for locals in [false, true] {
            let symbols = object.symbols().iter().zip(&mut spellings).enumerate();
            for (id, (symbol, spelling)) in symbols.filter(|(_, (symbol, _))| (symbol.binding == STB_LOCAL) == locals) {
                *spelling = is_kept(object, symbol).then(|| spell(&unique(&symbol.name, id, &mut taken)));
            }
        }
        let placed = object.placed_symbols().filter(|&(id, ..)| spellings[id as usize].is_some());
        let mut placed: Vec<_> = placed.map(|(id, _, place)| (place, id)).collect();
        placed.sort_by_key(|&(place, id)| (place, object.symbol(id).size > 0, object.symbol(id).kind != STT_NOTYPE));
        Names { object, spellings, placed }
    }

    /// The name of a symbol, if the source has it.
    pub fn symbol(&self, id: SymbolId) -> Option<&str> {
        self.spellings[id as usize].as_deref()
    }

    /// Whether the source has the symbol under its own name.
    pub fn is_unchanged(&self, id: SymbolId) -> bool {
        self.symbol(id) == Some(&spell(&self.object.symbol(id).name))
    }

    pub fn placed(&self) -> &[(Place, SymbolId)] {
        &self.placed
    }

    /// The symbols at exactly this place, the best name first.
    pub fn symbols_at(&self, place: Place) -> impl Iterator<Item = SymbolId> {
        self.symbols_up_to(place).take_while(move |&(at, _)| at == place).map(|(_, id)| id)
    }

    fn symbols_up_to(&self, place: Place) -> impl Iterator<Item = (Place, SymbolId)> {
        self.placed[..self.placed.partition_point(|&(at, _)| at <= place)].iter().rev().copied()
    }

    /// A name for a place that the assembler resolves by itself, as a branch needs.
    pub fn local_anchor(&self, place: Place) -> Anchor {
        let local = self.symbols_at(place).find(|&id| self.object.symbol(id).binding == STB_LOCAL);
        local.map_or(Anchor::Label(place), Anchor::Symbol)
    }

    /// A name for a place that no other object can take over, and the distance from there. A place inside a variable
    /// is counted from that variable; one inside code gets a label, as instructions may be inserted before it.
    pub fn anchor(&self, place: Place) -> (Anchor, i64) {
        let section = self.object.section(place.section);
        let inside = Place { offset: (place.offset as i64).max(0).unsigned_abs().min(section.data.size()), ..place };
        let is_bound = |symbol: &Symbol| {
            symbol.binding == STB_LOCAL || self.object.is_linked() && symbol.visibility != STV_DEFAULT
        };
        let exact = self.symbols_at(inside).find(|&id| is_bound(self.object.symbol(id))).map(|id| (inside, id));
        let around = self.symbols_up_to(inside).next().filter(|&(at, id)| {
            let symbol = self.object.symbol(id);
            let is_variable = !is_code(section) || symbol.kind == STT_OBJECT;
            at.section == place.section && is_variable && is_bound(symbol) && inside.offset - at.offset < symbol.size
        });
        let (from, anchor) =
            exact.or(around).map_or((inside, Anchor::Label(inside)), |(at, id)| (at, Anchor::Symbol(id)));
        (anchor, place.offset.wrapping_sub(from.offset) as i64)
    }

    /// An anchor as source writes it. A label is named after its original address.
    pub fn show(&self, anchor: Anchor) -> impl fmt::Display {
        fmt::from_fn(move |f| match anchor {
            Anchor::Symbol(id) => f.write_str(self.symbol(id).unwrap_or_default()),
            Anchor::Label(place) if self.object.is_mapped(place.section) => {
                write!(f, ".L{:x}", self.object.address_of(place))?;
                // The end of one section may be the start of the next.
                let is_end = place.offset == self.object.section(place.section).data.size();
                if is_end { write!(f, "_{}_", place.section) } else { Ok(()) }
            }
            Anchor::Label(place) => write!(f, ".L{}_{:x}", place.section, place.offset),
        })
    }
}

fn is_kept(object: &CodeObject<'_>, symbol: &Symbol<'_>) -> bool {
    let has_home = match symbol.place {
        SymbolPlace::Section(id) => is_carried(object, id) && symbol.value <= object.section(id).data.size(),
        SymbolPlace::Absolute => !BUILT_IN_PREFIXES.iter().any(|prefix| symbol.name.starts_with(prefix)),
        _ => true,
    };
    has_home && !symbol.name.is_empty() && !matches!(symbol.kind, STT_SECTION | STT_FILE)
}

/// The name, or a variant of it if it is taken or could be one of the source's own labels.
fn unique(name: &[u8], id: usize, taken: &mut HashSet<Vec<u8>>) -> Vec<u8> {
    let is_label = |rest: &[u8]| rest.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'_');
    let mut name = name.to_vec();
    if name == b"." || BUILT_IN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        name.insert(0, b'_');
    }
    while name.strip_prefix(b".L").is_some_and(is_label) || !taken.insert(name.clone()) {
        name.extend(format!(".{id}").bytes());
    }
    name
}

/// A symbol's name, in quotes unless it can be nothing but a name.
pub(super) fn spell(name: &[u8]) -> String {
    let is_word = name.first().is_some_and(|&first| starts_name(first) && first != b'.')
        && name.iter().all(|&byte| continues_name(byte) && byte != b'?');
    let stem = name.split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
    if is_word && !OPERAND_WORDS.iter().any(|word| stem.eq_ignore_ascii_case(word.as_bytes())) {
        String::from_utf8_lossy(name).into_owned()
    } else {
        quoted(name).to_string()
    }
}

/// Any bytes as a name in quotes that stays on its line.
pub(super) fn quoted(bytes: &[u8]) -> impl fmt::Display {
    escaped(bytes, &[])
}

/// Any bytes as a string, which has more escapes than a name.
pub(super) fn string(bytes: &[u8]) -> impl fmt::Display {
    escaped(bytes, &['\n', '\t'])
}

fn escaped(bytes: &[u8], lettered: &[char]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '"' | '\\' => write!(f, "\\{character}")?,
                    _ if lettered.contains(&character) => write!(f, "{}", character.escape_default())?,
                    ' '..='~' => f.write_char(character)?,
                    _ if character.is_alphanumeric() => f.write_char(character)?,
                    _ => character.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(f, "\\{byte:03o}"))?,
                }
            }
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\{byte:03o}"))?;
        }
        f.write_char('"')
    })
}

/// Text as the rest of a comment's line.
pub(super) fn commented(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| text.chars().try_for_each(|it| f.write_char(if it.is_control() { '?' } else { it })))
}
