//! The tables that all variants share: features, notations, counters and named values.

use std::collections::{BTreeMap, BTreeSet};

use crate::format::Field;
use crate::output::Output;
use crate::scope::Scopes;
use crate::source::{Fault, Row, Tables, call, camel_case, number};

pub struct Notation {
    pub index: usize,
    /// Which modifier it spells; immediate operands have no key.
    pub key: Option<usize>,
    pub default: u32,
    pub always: bool,
    /// Whether it is more than a number.
    pub has_own_syntax: bool,
}

pub struct Vocabulary {
    modifiers: BTreeMap<String, Notation>,
    pub immediates: BTreeMap<String, Notation>,
}

impl Vocabulary {
    pub fn new(tables: &Tables, scopes: &Scopes, output: &mut Output) -> Result<Vocabulary, Fault> {
        for row in tables.section("features") {
            let scope = scopes.evaluate(row.name())?;
            output.line(format_args!("pub const {}: Feature = Feature({scope:#x});", row.name().to_uppercase()));
        }
        emit_names(tables, scopes, output)?;
        emit_counters(tables, scopes, output)?;
        let keys: BTreeSet<_> = tables.section("modifiers").map(|row| written_name(row.name())).collect();
        let keys: Vec<_> = keys.into_iter().collect();
        let mut notations = |section| -> Result<BTreeMap<_, _>, Fault> {
            let entry = |row: &Row| {
                let key = keys.iter().position(|&key| section == "modifiers" && key == written_name(row.name()));
                Ok((row.name().to_owned(), row.blame(|| emit_notation(row, key, output))?))
            };
            tables.section(section).map(entry).collect()
        };
        let vocabulary = Vocabulary { modifiers: notations("modifiers")?, immediates: notations("immediates")? };
        vocabulary.emit_lookup(&keys, output);
        Ok(vocabulary)
    }

    pub fn modifier(&self, name: &str) -> Result<&Notation, Fault> {
        self.modifiers.get(name).ok_or_else(|| format!("there is no modifier `{name}`"))
    }

    fn emit_lookup(&self, keys: &[&str], output: &mut Output) {
        let mut arms = String::new();
        for key in keys {
            let mut variants = self.modifiers.iter().filter(|(name, _)| written_name(name) == *key);
            let index = variants.next().map_or(0, |(_, notation)| notation.index);
            arms += &format!("b{key:?} => {index},\n");
            output.line(format_args!("pub const {}: NotationId = NotationId({index});", key.to_uppercase()));
        }
        output.line(format_args!("pub fn modifier_named(name: &[u8]) -> Option<NotationId> {{"));
        output.line(format_args!("Some(NotationId(match name {{ {arms} _ => return None }})) }}"));
    }
}

/// The name of a modifier without its variant.
pub fn written_name(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn emit_notation(row: &Row, key: Option<usize>, output: &mut Output) -> Result<Notation, Fault> {
    let syntax = match call(row.word(1)?) {
        (syntax, "") => camel_case(syntax),
        ("counters", group) => format!("Counters({}_COUNTERS)", group.to_uppercase()),
        (syntax, group) => format!("{}({}_NAMES)", camel_case(syntax), group.to_uppercase()),
    };
    let (mut default, mut always, mut range) = (0, false, "Unsigned");
    for option in row.words_from(2) {
        match option.split_once('=').unwrap_or((option, "")) {
            ("default", value) => default = number(value)?,
            ("always", _) => always = true,
            ("signed", _) => range = "Signed",
            ("either_sign", _) => range = "Either",
            _ => return Err(format!("there is no option `{option}`")),
        }
    }
    let has_own_syntax = !["Small", "Decimal", "Hex", "Branch", "Version"].contains(&syntax.as_str());
    let item = format!(
        "Notation {{ name: {}, key: {}, syntax: Syntax::{syntax}, sign: Sign::{range} }}",
        output.name(written_name(row.name())),
        key.unwrap_or(127),
    );
    Ok(Notation { index: output.items("NOTATIONS: [Notation", &[item]), key, default, always, has_own_syntax })
}

fn emit_names(tables: &Tables, scopes: &Scopes, output: &mut Output) -> Result<(), Fault> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in tables.section("names") {
        row.blame(|| {
            let scope = output.constant("Feature", format!("Feature({:#x})", scopes.evaluate(row.word(1)?)?));
            let mut next = 0;
            for word in row.words_from(2) {
                let (name, value) =
                    word.split_once('=').map_or((word, Ok(next)), |(name, value)| (name, number(value)));
                next = value? + 1;
                let item = format!("Named {{ name: {}, value: {}, scope: {scope} }}", output.name(name), next - 1);
                groups.entry(row.name()).or_default().push(item);
            }
            Ok(())
        })?;
    }
    emit_groups(&groups, "NAMED: [Named", "Names", output);
    Ok(())
}

fn emit_counters(tables: &Tables, scopes: &Scopes, output: &mut Output) -> Result<(), Fault> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in tables.section("counters") {
        let item = row.blame(|| {
            let field = Field::parse(row.word(2)?, 0)?;
            Ok(format!(
                "Counter {{ name: {}, field: {}, mask: {:#x}, scope: Feature({:#x}), values: {} }}",
                output.name(row.word(1)?),
                field.source()?,
                field.mask(),
                scopes.evaluate(row.word(3)?)?,
                row.word(4).map_or("None".to_owned(), |group| format!("Some({}_NAMES)", group.to_uppercase())),
            ))
        })?;
        groups.entry(row.name()).or_default().push(item);
    }
    emit_groups(&groups, "COUNTERS: [Counter", "Counters", output);
    Ok(())
}

fn emit_groups(groups: &BTreeMap<&str, Vec<String>>, array: &'static str, kind: &str, output: &mut Output) {
    for (group, items) in groups {
        let run = output.run(array, items);
        output.line(format_args!("pub const {}: {kind} = {kind}({run});", format!("{group}_{kind}").to_uppercase()));
    }
}
