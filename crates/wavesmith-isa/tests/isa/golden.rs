//! One encoding of every form, under the first instruction set that has the form.
//!
//! `WAVESMITH_REFRESH=1` keeps the lines that still hold and adds one for each new form.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use wavesmith_isa::{Isa, survey};

use crate::{assemble, bytes, hex, refreshing, source, variants};

fn path(name: &str) -> PathBuf {
    PathBuf::from(format!("{}/tests/golden/{name}.tsv", env!("CARGO_MANIFEST_DIR")))
}

/// The line's form, if its text and its words still stand for each other.
fn form_of(isa: &Isa, line: &str) -> Option<usize> {
    let (words, text) = line.split_once('\t')?;
    let decoded = isa.decode(&bytes(words)).ok()?;
    (source(isa, &decoded) == (text.to_owned(), true) && hex(decoded.words()) == words).then(|| decoded.form_number())
}

fn refresh(name: &str, isa: &Isa, forms: &[survey::FormId]) {
    let earlier = fs::read_to_string(path(name)).unwrap_or_default();
    let mut kept: BTreeMap<_, _> = earlier.lines().filter_map(|line| Some((form_of(isa, line)?, line))).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |form: &survey::FormId| {
        kept.remove(&form.number()).map(|line| format!("{line}\n")).unwrap_or_else(|| {
            let example = survey::example(isa, *form, &mut |bound| rng.u32(..bound));
            let (instruction, text) = example.unwrap_or_else(|| panic!("{name} has no legal {}", form.mnemonic()));
            format!("{}\t{text}\n", hex(instruction.words()))
        })
    };
    fs::write(path(name), forms.iter().map(line).collect::<String>()).unwrap();
}

#[test]
fn every_form_has_its_golden_encoding() {
    let mut covered = BTreeSet::new();
    for (name, isa) in variants() {
        let mut forms = survey::forms(&isa);
        forms.retain(|form| !covered.contains(&form.number()));
        if refreshing() && !forms.is_empty() {
            refresh(&name, &isa, &forms);
        }
        for line in fs::read_to_string(path(&name)).unwrap_or_default().lines() {
            let (words, text) = line.split_once('\t').unwrap();
            assert_eq!(hex(assemble(&isa, text).words()), words, "{name}: {text}");
            covered.insert(form_of(&isa, line).unwrap_or_else(|| panic!("{name}: {words} no longer prints as {text}")));
        }
        let missing = forms.iter().find(|form| !covered.contains(&form.number()));
        assert_eq!(missing.map(|form| form.mnemonic()), None, "{name} has a form without a golden encoding");
    }
}
