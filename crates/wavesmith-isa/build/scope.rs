//! Variants, which are instruction sets at one wave size, and the scopes that select some of them.

use std::collections::BTreeMap;

use crate::source::{Fault, Tables, number};

/// A bit for each variant.
pub type Scope = u64;

pub struct Variant {
    pub set: String,
    pub wave_size: u32,
}

pub struct Scopes {
    pub variants: Vec<Variant>,
    named: BTreeMap<String, Scope>,
    macros: BTreeMap<String, Vec<String>>,
}

impl Scopes {
    pub fn new(tables: &Tables) -> Result<Scopes, Fault> {
        let macros = tables.section("macros").map(|row| (row.name().to_owned(), row.words[1..].to_vec())).collect();
        let mut scopes = Scopes { variants: Vec::new(), named: BTreeMap::from([("none".to_owned(), 0)]), macros };
        let parents: BTreeMap<_, _> = tables.section("sets").map(|row| (row.name(), row.word(2).ok())).collect();
        for row in tables.section("sets") {
            for wave_size in row.words_from(3) {
                let bit = 1 << scopes.variants.len();
                let ancestors = std::iter::successors(Some(row.name()), |name| *parents.get(name)?);
                for name in ancestors.chain(["all", &format!("wave{wave_size}")]) {
                    *scopes.named.entry(name.to_owned()).or_default() |= bit;
                }
                scopes
                    .variants
                    .push(Variant { set: row.words[1].clone(), wave_size: row.blame(|| number(wave_size))? });
            }
        }
        for row in tables.section("features") {
            let scope = row.blame(|| scopes.evaluate(row.word(1)?))?;
            scopes.named.insert(row.name().to_owned(), scope);
        }
        Ok(scopes)
    }

    /// Adds and removes named scopes from left to right, as in `gfx8-gfx10+gfx12`.
    pub fn evaluate(&self, text: &str) -> Result<Scope, Fault> {
        let named = |name| self.named.get(name).ok_or_else(|| format!("`{name}` is no instruction set or feature"));
        let mut scope = 0;
        for addition in text.split('+') {
            let mut names = addition.split('-');
            scope |= names.next().map_or(Ok(&0), named)?;
            for name in names {
                scope &= !named(name)?;
            }
        }
        Ok(scope)
    }
}

/// The tables as one variant sees them.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub scopes: &'a Scopes,
    pub index: usize,
}

impl View<'_> {
    pub fn is(&self, scope: &str) -> Result<bool, Fault> {
        Ok(self.scopes.evaluate(scope)? >> self.index & 1 != 0)
    }

    /// The words that apply here, without their `@scope`, and with each `*macro` expanded.
    pub fn select<'w>(&self, words: impl Iterator<Item = &'w str>) -> Result<Vec<String>, Fault> {
        let mut selected = Vec::new();
        for word in words.flat_map(|word| word.split('|')).filter(|word| !word.is_empty()) {
            let word = match word.rsplit_once('@') {
                Some((_, scope)) if !self.is(scope)? => continue,
                Some((word, _)) => word,
                None => word,
            };
            match word.strip_prefix('*') {
                Some(name) => {
                    let body = self.scopes.macros.get(name).ok_or_else(|| format!("there is no macro `{name}`"))?;
                    selected.extend(self.select(body.iter().map(String::as_str))?);
                }
                None => selected.push(word.to_owned()),
            }
        }
        Ok(selected)
    }
}
