//! The temporal hints of GFX12, whose names depend on the kind of access and on the scope.

use crate::parse::Parser;
use crate::statement::{Fault, Modifier, Spelt, Statement};
use crate::tables::{ATOMIC_HINT_NAMES, LOAD_HINT_NAMES, Names, SCOPE, STORE_HINT_NAMES};
use crate::{Error, Instruction, Isa, Text, explain};

const GROUPS: [Names; 3] = [LOAD_HINT_NAMES, STORE_HINT_NAMES, ATOMIC_HINT_NAMES];
/// With the system scope, this hint bypasses the caches.
const BYPASS: u32 = 3;
const CASCADE: u32 = 4;
const DEVICE_SCOPE: u32 = 2;
const SYSTEM_SCOPE: u32 = 3;

impl Parser<'_, '_> {
    pub(super) fn cache_hint(&mut self) -> Result<(i64, Spelt), Error> {
        let (word, span) = self.word();
        if word == b"TH_DEFAULT" {
            return Ok((0, Spelt::Plainly));
        }
        let found = GROUPS.into_iter().find_map(|names| Some((names.value_of(self.isa, word)?, names)));
        let Some((value, names)) = found else {
            let likely = GROUPS.into_iter().find(|names| word.get(..4) == names.all()[0].name.bytes().get(..4));
            return Err(explain::unknown_name(self.isa, likely.unwrap_or(LOAD_HINT_NAMES), word, span));
        };
        Ok((value.into(), if word.ends_with(b"BYPASS") { Spelt::Bypass(names) } else { Spelt::Named(names) }))
    }
}

pub(super) fn check_hint(hint: &Modifier, expected: Names, statement: &Statement) -> Result<(), Fault> {
    let (Spelt::Named(names) | Spelt::Bypass(names)) = hint.spelling else { return Ok(()) };
    let is_system = statement.modifier(SCOPE).is_some_and(|scope| scope.value == SYSTEM_SCOPE.into());
    let is_ambiguous = hint.value == BYPASS.into();
    if names != expected && hint.value != 0 {
        Err(Fault::WrongHint)
    } else if is_ambiguous && is_system != matches!(hint.spelling, Spelt::Bypass(_)) {
        Err(Fault::HintScope)
    } else {
        Ok(())
    }
}

pub(super) fn print_hint(isa: &Isa, instruction: &Instruction, names: Names, value: u32, text: &mut Text) {
    let scope = instruction.layout().value_of(SCOPE, &instruction.words);
    let is_atomic = names == ATOMIC_HINT_NAMES;
    let name = match value {
        BYPASS if !is_atomic && scope == SYSTEM_SCOPE => names.all().last().map(|named| named.name),
        CASCADE.. if is_atomic && scope < DEVICE_SCOPE => None,
        CASCADE.. if is_atomic => names.name_of(isa, value & !1),
        _ => names.name_of(isa, value),
    };
    match name {
        Some(name) => text.push_bytes(name.bytes()),
        None => {
            text.push_str(if is_atomic { "TH_ATOMIC_" } else { "" });
            text.push_hex(value.into());
        }
    }
}
