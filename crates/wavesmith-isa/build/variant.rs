//! Each variant's instructions: its forms, and the indexes that find them by name and by bits.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::decoder::{self, Candidate};
use crate::dual::{self, Half};
use crate::format::Format;
use crate::hash::{SLOT_BITS, key_of, slot_of};
use crate::layout::{Layout, Layouts, framing};
use crate::output::Output;
use crate::scope::{Scopes, View};
use crate::signature::Signatures;
use crate::source::{Fault, Row, Tables, camel_case, number};
use crate::vocabulary::Vocabulary;

pub fn emit_all(tables: &Tables, scopes: &Scopes, vocabulary: &Vocabulary, output: &mut Output) -> Result<(), Fault> {
    let signatures = Signatures::new(tables);
    // An empty list comes first, so that 0 stands for "nothing" in every index.
    output.list(&[]);
    let mnemonics = emit_mnemonics(tables, output);
    let mut arms = String::new();
    for (index, variant) in scopes.variants.iter().enumerate() {
        let view = View { scopes, index };
        let layouts = Layouts::new(tables, view, vocabulary)?;
        let mut builder = Builder {
            view,
            signatures: &signatures,
            layouts,
            by_name: BTreeMap::new(),
            candidates: Vec::new(),
            output,
        };
        builder.add_instructions(tables)?;
        if variant.wave_size == 32 {
            builder.add_duals(tables)?;
        }
        builder.finish(tables, &mnemonics)?;
        let has_both = scopes.variants.iter().filter(|other| other.set == variant.set).count() > 1;
        let wave = if has_both { format!("WaveSize::Wave{}", variant.wave_size) } else { "_".to_owned() };
        arms += &format!("(InstructionSet::{}, {wave}) => {index},\n", variant.set);
    }
    output.line(format_args!("pub fn variant_index(set: InstructionSet, wave_size: WaveSize) -> usize {{"));
    output.line(format_args!("match (set, wave_size) {{ {arms} }} }}"));
    Ok(())
}

/// Emits every spelling of every instruction, with a hash table over them, and returns them in order.
fn emit_mnemonics<'a>(tables: &'a Tables, output: &mut Output) -> Vec<&'a str> {
    let other_name = |word: &'a str| {
        let (kind, name) = word.split('@').next()?.split_once('=')?;
        matches!(kind, "as" | "only" | "also").then_some(name)
    };
    let rows = tables.instructions().chain(tables.section("dual"));
    let names: BTreeSet<_> =
        rows.flat_map(|row| row.words_from(2).filter_map(other_name).chain([row.name()])).collect();
    let mut slots = vec![u16::MAX; 1 << SLOT_BITS];
    let mut items = Vec::new();
    for (name, number) in names.iter().zip(0..) {
        let key = key_of(name.as_bytes());
        let mut slot = slot_of(key);
        while slots[slot] != u16::MAX {
            slot = (slot + 1) % slots.len();
        }
        slots[slot] = number;
        items.push(format!("MnemonicName {{ key: {:?}, name: {} }}", &key[..3], output.name(name)));
    }
    output.line(format_args!("pub static MNEMONIC_SLOTS: [u16; {}] = {slots:?};", slots.len()));
    output.items("MNEMONIC_NAMES: [MnemonicName", &items);
    names.into_iter().collect()
}

/// An instruction's row as one variant sees it.
struct Entry<'a> {
    row: &'a Row,
    opcode: u32,
    /// The printed name comes first.
    names: Vec<String>,
    traits: Vec<String>,
}

impl<'a> Entry<'a> {
    fn new(row: &'a Row, view: View) -> Result<Option<Self>, Fault> {
        let mut opcode = None;
        for (scope, value) in row.words_from(2).filter_map(|word| word.split_once(':')) {
            if view.is(scope)? {
                opcode = (value != "-").then(|| number(&format!("0x{value}"))).transpose()?;
            }
        }
        let Some(opcode) = opcode else { return Ok(None) };
        let mut entry = Entry { row, opcode, names: vec![row.name().to_owned()], traits: Vec::new() };
        for word in view.select(row.words_from(2).filter(|word| !word.contains(':')))? {
            match word.split_once('=') {
                Some(("as", name)) => entry.names.insert(0, name.to_owned()),
                Some(("only", name)) => entry.names[0] = name.to_owned(),
                Some(("also", name)) => entry.names.push(name.to_owned()),
                _ => entry.traits.push(word),
            }
        }
        Ok(Some(entry))
    }
}

/// The forms that answer to one name.
#[derive(Default)]
struct Spelling {
    forms: Vec<u32>,
    /// The operand count, index and ordinary operands of each form's layout.
    layouts: Vec<(usize, u32, u32)>,
}

struct Builder<'a> {
    view: View<'a>,
    signatures: &'a Signatures<'a>,
    layouts: Layouts<'a>,
    by_name: BTreeMap<String, Spelling>,
    candidates: Vec<Candidate<'a>>,
    output: &'a mut Output,
}

impl<'a> Builder<'a> {
    fn add_instructions(&mut self, tables: &'a Tables) -> Result<(), Fault> {
        let mut known = HashMap::<_, Vec<Layout>>::new();
        for row in tables.instructions() {
            row.blame(|| {
                let Some(entry) = Entry::new(row, self.view)? else { return Ok(()) };
                let key = (&row.section, row.word(1)?, entry.traits.clone());
                if !known.contains_key(&key) {
                    let mut layouts = Vec::new();
                    for form in self.signatures.forms(&row.section, key.1, &entry.traits, self.view)? {
                        layouts.extend(self.layouts.emit(&form, self.output)?);
                    }
                    known.insert(key.clone(), layouts);
                }
                if known[&key].is_empty() {
                    return Err("it has an opcode where its signature has no form".into());
                }
                known[&key].iter().try_for_each(|layout| self.add_form(&entry, layout, &[entry.opcode]))
            })?;
        }
        Ok(())
    }

    fn add_duals(&mut self, tables: &'a Tables) -> Result<(), Fault> {
        let entries = tables.section("dual").filter_map(|row| row.blame(|| Entry::new(row, self.view)).transpose());
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let mut halves = Vec::new();
        for entry in &entries {
            let forms =
                entry.row.blame(|| self.signatures.forms("dual", entry.row.word(1)?, &entry.traits, self.view))?;
            halves.extend(
                forms.into_iter().map(|form| (entry, Half { name: &entry.names[0], opcode: entry.opcode, form })),
            );
        }
        for (entry, first) in &halves {
            for (_, second) in &halves {
                let Some(form) = dual::join(first, second) else { continue };
                entry.row.blame(|| {
                    let layouts = self.layouts.emit(&form, self.output)?;
                    layouts.iter().try_for_each(|layout| self.add_form(entry, layout, &[first.opcode, second.opcode]))
                })?;
            }
        }
        Ok(())
    }

    fn add_form(&mut self, entry: &Entry<'a>, layout: &Layout, opcodes: &[u32]) -> Result<(), Fault> {
        let mut pattern = layout.pattern;
        for (field, opcode) in layout.opcodes.iter().zip(opcodes) {
            pattern.fix(field, opcode + layout.opcode_offset)?;
        }
        let name = self.output.packed_name(&format!("{}{}", entry.names[0], layout.suffix));
        let word = |index: u32| (pattern.value >> (32 * index)) as u32;
        let form = self.output.form([word(0), word(1), word(2), word(3), name], layout.index)?;
        for name in &entry.names {
            let spelling = self.by_name.entry(name.clone()).or_default();
            spelling.forms.push(form);
            spelling.layouts.push((layout.operand_count, layout.index, layout.ordinary_operands));
        }
        if layout.printed {
            self.candidates.push(Candidate {
                form,
                words: layout.words,
                pattern,
                loose_mask: layout.loose_mask,
                is_announced: layout.is_announced,
                row: entry.row,
            });
        }
        Ok(())
    }

    fn finish(self, tables: &Tables, mnemonics: &[&str]) -> Result<(), Fault> {
        let list = |name: &&str| {
            let Some(Spelling { forms, layouts }) = self.by_name.get(*name) else { return 0 };
            let fewest = layouts.iter().min().map_or(0, |&(count, ..)| count as u32);
            let (_, fullest, ordinary) = layouts.iter().copied().max().unwrap_or_default();
            self.output.list(&[&[fullest << 16 | ordinary << 8 | fewest], &forms[..]].concat())
        };
        let lists: Vec<_> = mnemonics.iter().map(list).collect();
        let formats: BTreeMap<_, _> = self.layouts.formats.iter().collect();
        let item = format!(
            "Variant {{ bit: 1 << {}, mnemonics: {}, roots: {:?}, outlines: {}, registers: &{} }}",
            self.view.index,
            self.output.index(&lists),
            decoder::emit(&self.candidates, self.output)?,
            emit_outlines(formats.into_values().collect(), self.view.is("gfx10")?, self.output),
            emit_registers(tables, self.view, self.output)?,
        );
        self.output.items("VARIANTS: [Variant", &[item]);
        Ok(())
    }
}

/// Emits what each format says of an instruction's length, for opcodes that no row has.
fn emit_outlines(mut formats: Vec<&Format>, long_literals: bool, output: &mut Output) -> String {
    formats.sort_by_key(|format| std::cmp::Reverse(format.fixed.mask.count_ones()));
    let outline = |format: &&Format| {
        let sources = ["src0", "src1", "src2", "ssrc0", "ssrc1", "x_src0", "y_src0"];
        let fields = sources.iter().filter_map(|name| Some((name, format.fields.get(*name)?)));
        let codes = fields.filter(|(name, field)| field.bits.len() == 9 || name.starts_with("ssrc"));
        let codes = codes.map(|(_, field)| (field.bits[0], field.bits.len()));
        let framing = framing(format.words, codes, 0, format.words == 1 || (format.words == 2 && long_literals));
        let (mask, value) = (format.fixed.mask, format.fixed.value);
        let opcode = format.opcode().source().unwrap_or_default();
        let name = output.name(&format.name);
        let bits = format!("mask: Quad::new({mask:#x}), value: Quad::new({value:#x})");
        format!("Outline {{ name: {name}, {bits}, opcode: {opcode}, framing: {framing} }}")
    };
    let items: Vec<_> = formats.iter().map(outline).collect();
    output.run("OUTLINES: [Outline", &items)
}

fn emit_registers(tables: &Tables, view: View, output: &mut Output) -> Result<String, Fault> {
    let mut banks = String::new();
    for row in tables.section("registers") {
        row.blame(|| {
            if view.is(row.word(3)?)? {
                banks += &format!("(Bank::{}, {}, {}), ", camel_case(row.name()), row.word(1)?, row.word(2)?);
            }
            Ok(())
        })?;
    }
    let item = format!(
        "RegisterFile::new(&[{banks}], {}, {})",
        view.is("inline_inverse_two_pi")?,
        view.is("full_width_literals")?
    );
    Ok(format!("REGISTER_FILES[{}]", output.items("REGISTER_FILES: [RegisterFile", &[item])))
}
