//! Layouts: all of a form but its name and opcode.

use std::collections::{BTreeSet, HashMap};

use crate::format::{Field, Format, ONE_BIT, Pattern, ZERO_BIT};
use crate::operand::{Operands, Slot};
use crate::output::Output;
use crate::scope::View;
use crate::signature::FormText;
use crate::source::{Fault, Tables, call, camel_case, number};
use crate::vocabulary::{Vocabulary, written_name};

/// An emitted layout, and what it takes to make forms of it.
#[derive(Clone)]
pub struct Layout {
    pub index: u32,
    /// With the opcode's bits in its mask, but not yet in its value.
    pub pattern: Pattern,
    /// The part of the mask that the hardware goes by.
    pub loose_mask: u128,
    /// One for each half of a dual instruction; none where the format has a single instruction.
    pub opcodes: Vec<Field>,
    pub opcode_offset: u32,
    pub words: u32,
    /// Whether a code in `src0` that other forms refuse announces it, as with DPP and SDWA.
    pub is_announced: bool,
    pub suffix: String,
    pub operand_count: usize,
    /// How many operands come before the first with a syntax of its own.
    pub ordinary_operands: u32,
    /// Whether decoding may choose it. Spellings that leave operands out are only assembled.
    pub printed: bool,
}

pub struct Layouts<'a> {
    tables: &'a Tables,
    view: View<'a>,
    vocabulary: &'a Vocabulary,
    operands: Operands<'a>,
    pub formats: HashMap<String, Format>,
}

/// A layout being put together.
#[derive(Default)]
struct Draft {
    operands: Vec<Slot>,
    modifiers: Vec<String>,
    accepted_keys: u128,
    required_keys: u128,
    modifier_defaults: Pattern,
    shows_defaults: bool,
    /// Fields that this form sets, and that decoding insists on or not.
    fixed: Pattern,
    preset: Pattern,
    partner: Option<String>,
    /// The field of each operand and modifier.
    claimed: Vec<u128>,
}

impl<'a> Layouts<'a> {
    pub fn new(tables: &'a Tables, view: View<'a>, vocabulary: &'a Vocabulary) -> Result<Self, Fault> {
        let operands = Operands::new(tables, view, vocabulary)?;
        Ok(Layouts { tables, view, vocabulary, operands, formats: HashMap::new() })
    }

    /// The layout of a form, and another without its optional operands if it has any.
    pub fn emit(&mut self, form: &FormText, output: &mut Output) -> Result<Vec<Layout>, Fault> {
        if !self.formats.contains_key(&form.format) {
            self.formats.insert(form.format.clone(), Format::new(&form.format, self.tables, self.view)?);
        }
        let format = &self.formats[&form.format];
        let traits = Traits::new(format.traits.iter().chain(&form.traits));
        let mut dropped = 0;
        for name in traits.all("drops") {
            dropped |= 1 << self.vocabulary.modifier(name)?.key.unwrap_or_default();
        }
        let whole = self.draft(form.parts.iter().map(|part| part.trim_end_matches('?')), format, output)?;
        if whole.operands.iter().any(|slot| slot.is_too_long) {
            return Ok(Vec::new());
        }
        let mut layouts = vec![whole.emit(format, &traits, dropped, output)?];
        if form.parts.iter().any(|part| part.ends_with('?')) {
            // LLVM reads no `neg(...)` where the first operand is usually the result.
            let keeps_first = !form.parts[0].ends_with('?');
            let kept = form.parts.iter().filter(|part| !part.ends_with('?'));
            let kept: Vec<_> =
                kept.map(|part| if keeps_first { part.clone() } else { part.replace("+fold", "") }).collect();
            let short = self.draft(kept.iter().map(String::as_str), format, output)?;
            layouts.push(short.emit(format, &traits.of_shorthand(), dropped, output)?);
        }
        Ok(layouts)
    }

    fn draft<'p>(
        &self,
        parts: impl Iterator<Item = &'p str> + Clone,
        format: &Format,
        output: &mut Output,
    ) -> Result<Draft, Fault> {
        let mut draft = Draft::default();
        for part in parts.clone() {
            if let Some((name, value)) = part.split_once('=') {
                draft.fixed.fix(format.field(name)?, number(value)?)?;
            } else if let Some((name, value)) = part.split_once('~') {
                draft.preset.fix(format.field(name)?, number(value)?)?;
            }
        }
        let mut separator = "Space";
        for part in parts.filter(|part| !part.contains(['=', '~'])) {
            if let Some(partner) = part.strip_prefix("::") {
                (draft.partner, separator) = (Some(partner.to_owned()), "Partner");
            } else if part == "_" {
                separator = "TwoSpaces";
            } else if part.contains(':') {
                let slot = self.operands.slot(part.trim_end_matches("+unseparated"), format, separator, output)?;
                draft.claim(part, slot.field)?;
                draft.operands.push(slot);
                separator = if part.ends_with("+unseparated") { "Space" } else { "Comma" };
            } else {
                self.add_modifier(part, format, &mut draft)?;
            }
        }
        Ok(draft)
    }

    /// Adds `name(field)[elements]!`, unless the format has no such field.
    fn add_modifier(&self, text: &str, format: &Format, draft: &mut Draft) -> Result<(), Fault> {
        let (text, required) = text.strip_suffix('!').map_or((text, false), |text| (text, true));
        let (text, elements) = text.split_once('[').map_or((text, None), |(text, rest)| (text, rest.strip_suffix(']')));
        let (name, field_name) = call(text);
        let notation = self.vocabulary.modifier(name)?;
        let field_name = if field_name.is_empty() { written_name(name) } else { field_name };
        let Some(mut field) = format.fields.get(field_name).cloned() else { return Ok(()) };
        if let Some(elements) = elements {
            let bit = |element| number(element).ok().and_then(|index| field.bits.get(index as usize).copied());
            field.bits = elements.split(',').map(|element| bit(element).unwrap_or(ZERO_BIT)).collect();
        }
        let default = notation.default & u32::MAX >> (32 - field.bits.len());
        let key = 1 << notation.key.unwrap_or_default();
        let is_implied = draft.fixed.value & field.mask() != 0 || field.bits == [ONE_BIT];
        draft.claim(name, field.mask())?;
        draft.accepted_keys |= key;
        draft.shows_defaults |= notation.always || is_implied;
        draft.required_keys |= if required || is_implied { key } else { 0 };
        draft.modifier_defaults.fix(&field, default)?;
        let may_show_unchanged = notation.always || field.bits.iter().any(|&bit| bit >= ZERO_BIT);
        let (index, mask, field) = (notation.index, field.mask(), field.source()?);
        draft.modifiers.push(format!(
            "ModifierSlot {{ mask: Quad::new({mask:#x}), may_show_unchanged: {may_show_unchanged}, \
             notation: NotationId({index}), field: {field}, default: {default}, key: {}, always: {} }}",
            notation.key.unwrap_or_default(),
            notation.always
        ));
        Ok(())
    }
}

impl Draft {
    /// Two parts can name one field, as in a compressed export. Any other overlap would let one corrupt the other.
    fn claim(&mut self, part: &str, field: u128) -> Result<(), Fault> {
        if self.claimed.iter().any(|&other| other != field && other & field != 0) {
            return Err(format!("the field of `{part}` overlaps an earlier one"));
        }
        self.claimed.push(field);
        Ok(())
    }

    fn emit(&self, format: &Format, traits: &Traits, dropped: u128, output: &mut Output) -> Result<Layout, Fault> {
        let opcodes: Vec<_> =
            ["op", "x_op", "y_op"].iter().filter_map(|name| format.fields.get(*name)).cloned().collect();
        let opcode_mask = opcodes.iter().fold(0, |mask, field| mask | field.mask());
        let variable = self.operands.iter().fold(self.modifier_defaults.mask, |used, slot| used | slot.used);
        let idle = format.idle(variable | opcode_mask | self.fixed.mask | self.preset.mask);
        let mask = (format.fixed.mask | idle.mask) & !(variable | self.preset.mask) | self.fixed.mask | opcode_mask;
        let loose_mask = mask & (format.fixed.mask | self.fixed.mask | opcode_mask | format.selectors());
        let initial = format.fixed.value | idle.value | self.fixed.value | self.preset.value;
        let template = initial & !self.modifier_defaults.mask | self.modifier_defaults.value;
        let pattern = Pattern { mask, value: initial & mask };

        let operands: Vec<_> =
            self.operands.iter().map(|slot| output.constant("OperandSlot", slot.source.clone())).collect();
        let modifiers: Vec<_> =
            self.modifiers.iter().map(|slot| output.constant("ModifierSlot", slot.clone())).collect();
        let suffix = traits.last("suffix").unwrap_or_default();
        let framing = output.constant("Framing", self.framing(format));
        let keys = format!(
            "Keys {{ accepted: {:#x}, required: {:#x}, dropped: {dropped:#x} }}",
            self.accepted_keys, self.required_keys
        );
        let behaviour = traits.behaviour(format, self.shows_defaults, output)?;
        let item = format!(
            "Layout {{ mask: Quad::new({mask:#x}), loose_mask: Quad::new({loose_mask:#x}), modifier_mask: Quad::new({:#x}), \
             defaults: Quad::new({:#x}), keys: {}, framing: {framing}, operands: {}, modifiers: {}, \
             partner: {}, behaviour: {} }}",
            self.modifier_defaults.mask,
            template ^ pattern.value,
            output.constant("Keys", keys),
            output.run("OPERAND_SLOTS: [OperandSlot", &operands),
            output.run("MODIFIER_SLOTS: [ModifierSlot", &modifiers),
            output.name(self.partner.as_deref().unwrap_or_default()),
            output.constant("Behaviour", behaviour),
        );
        Ok(Layout {
            index: output.items("LAYOUTS: [Layout", &[item]) as u32,
            pattern,
            loose_mask,
            opcodes,
            words: format.words,
            is_announced: format.is_announced && !operands.is_empty(),
            opcode_offset: traits.last("opcode").map_or(Ok(0), number)?,
            suffix: suffix.to_owned(),
            operand_count: operands.len(),
            ordinary_operands: self.operands.iter().take_while(|slot| !slot.has_own_syntax).count() as u32,
            printed: traits.is_printed(),
        })
    }

    fn framing(&self, format: &Format) -> String {
        let literal_words = self.operands.iter().map(|slot| slot.literal_words).max().unwrap_or(0);
        let codes = self.operands.iter().filter_map(|slot| slot.code);
        framing(format.words, codes, literal_words, self.operands.iter().any(|slot| slot.takes_literal))
    }
}

/// A `Framing` of the library: what decoding needs to find an instruction's length.
pub fn framing(
    words: u32,
    codes: impl Iterator<Item = (u32, usize)>,
    literal_words: u32,
    takes_literal: bool,
) -> String {
    let mut codes: Vec<_> = codes.map(|(position, width)| format!("CodeField::new({position}, {width})")).collect();
    codes.resize(3, "CodeField::new(0, 0)".to_owned());
    let codes = codes.join(", ");
    format!(
        "Framing {{ words: {words}, codes: [{codes}], literal_words: {literal_words}, takes_literal: {takes_literal} }}"
    )
}

/// The `name=value` words after a `;`. A later `-name=value` takes one back.
#[derive(Clone)]
struct Traits<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Traits<'a> {
    fn new(words: impl Iterator<Item = &'a String>) -> Self {
        let mut traits = Vec::new();
        for (name, value) in words.filter_map(|word| word.split_once('=')) {
            match name.strip_prefix('-') {
                Some(name) => traits.retain(|&other| other != (name, value)),
                None => traits.push((name, value)),
            }
        }
        Traits(traits)
    }

    /// The traits of a spelling that leaves operands out. It comes right after the whole one.
    fn of_shorthand(&self) -> Self {
        let mut traits = self.clone();
        traits.0.push(("shorthand", "true"));
        traits
    }

    fn is_printed(&self) -> bool {
        self.last("printed") != Some("no") && self.last("shorthand").is_none()
    }

    fn all(&self, name: &str) -> BTreeSet<&'a str> {
        self.0.iter().filter(|(other, _)| *other == name).map(|&(_, value)| value).collect()
    }

    fn last(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rev().find(|(other, _)| *other == name).map(|&(_, value)| value)
    }

    fn behaviour(&self, format: &Format, shows_defaults: bool, output: &mut Output) -> Result<String, Fault> {
        let known = [
            "family",
            "flow",
            "variant",
            "suffix",
            "opcode",
            "rule",
            "reads",
            "writes",
            "shorthand",
            "half",
            "second",
            "drops",
            "ambiguous",
            "printed",
            "lax",
            "sets",
        ];
        if let Some((unknown, _)) = self.0.iter().find(|(name, _)| !known.contains(name)) {
            return Err(format!("there is no trait `{unknown}`"));
        }
        let set = |name, kind| {
            let bits = self.all(name).into_iter().map(|value| format!(" | 1 << {kind}::{} as u32", camel_case(value)));
            format!("0{}", bits.collect::<String>())
        };
        let has_any = |name, values: [&str; 2]| values.iter().any(|value| self.all(name).contains(value));
        let implied_reads = match has_any("rule", ["constant_bus", "lane_select_bus"]) {
            true => i8::from(has_any("reads", ["vcc", "m0"]) || self.last("shorthand").is_some()),
            false => i8::MIN,
        };
        Ok(format!(
            "Behaviour {{ shows_defaults: {shows_defaults}, format: {}, family: Family::{}, flow: Flow::{}, spelling: Spelling::{}, suffix_length: {}, \
             shorthand: {}, printed: {}, ambiguous: {}, lax: {}, sets_vgpr_msb: {}, implied_reads: {implied_reads}, rules: {}, reads: {}, writes: {} }}",
            output.name(&format.name),
            camel_case(self.last("family").ok_or("the format names no family")?),
            camel_case(self.last("flow").unwrap_or("next")),
            camel_case(self.last("variant").unwrap_or("e32")),
            self.last("suffix").map_or(0, str::len),
            self.last("shorthand").is_some(),
            self.is_printed(),
            self.last("ambiguous").is_some(),
            self.last("lax").is_some(),
            self.last("sets") == Some("vgpr_msb"),
            set("rule", "Rule"),
            set("reads", "Bank"),
            set("writes", "Bank"),
        ))
    }
}
