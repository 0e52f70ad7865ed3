//! Operands in a signature: `role field:class.type+flags`, or `field:notation`.

use std::collections::HashMap;

use crate::format::{Field, Format, ONE_BIT, ZERO_BIT};
use crate::output::Output;
use crate::scope::View;
use crate::source::{Fault, Tables, call, camel_case, number};
use crate::vocabulary::{Notation, Vocabulary};

const VECTOR_BASE: u32 = 256;
const OFF_CODE: u32 = 768;

/// What a type's name says.
pub struct ValueType {
    /// The `Constant` variant that says how numbers are stored.
    pub constant: &'static str,
    pub registers: u32,
    /// Whether a result takes `clamp` and `omod`.
    pub is_float: bool,
    /// Whether a source takes `neg` and `abs`.
    pub is_signed: bool,
    /// Whether it is one half of a register.
    pub is_half: bool,
    pub is_mask: bool,
    /// Whether it is one number, rather than a packed pair.
    pub is_single: bool,
    largest_address: Option<usize>,
    /// The `Size` variant that says how many registers it takes.
    size: String,
}

impl ValueType {
    pub fn parse(text: &str, view: View) -> Result<ValueType, Fault> {
        let (name, parts) = call(text);
        let (name, halved) = match name.split_once('/') {
            Some((name, "wave")) => (name, view.is("wave64")?),
            Some((name, "d16")) => (name, view.is("packed_d16")?),
            _ => (name, false),
        };
        let repeated = name.rsplit_once('x').and_then(|(element, count)| Some((element, number(count).ok()?)));
        let (element, count) = repeated.unwrap_or((name, 1));
        let gfx11 = view.is("gfx11")?;
        let mut size = "Fixed".to_owned();
        let (constant, registers, is_float, is_signed, is_half) = match element {
            "none" => ("Int32", 0, false, false, false),
            "mask" => ("Int32", if view.is("wave64")? { 2 } else { 1 }, false, false, false),
            "word" => ("Word", 1, false, false, false),
            "word_f16" => ("WordF16", 1, false, false, false),
            "b16" => ("Int16", 1, false, false, true),
            "b32" => ("Int32", 1, false, false, false),
            "b64" => ("Unsigned64", 2, false, false, false),
            "i64" => ("Signed64", 2, false, false, false),
            "f16" => ("F16", 1, true, true, true),
            "bf16" => ("Bf16", 1, true, true, true),
            "f32" => ("F32", 1, true, true, false),
            "f64" => ("F64", 2, true, true, false),
            "pk_b16" => ("PackedInt16", 1, false, false, false),
            "pk_f16" => ("PackedF16", 1, true, true, false),
            "pk_bf16" => ("PackedBf16", 1, true, true, false),
            "pk_b32" => ("Int32", 2, false, false, false),
            "pk_f32" => ("F32", 2, true, true, false),
            "pair_f16" => (if gfx11 { "RepeatedF16" } else { "PackedF16" }, 1, true, true, false),
            "low_f16" => ("F16", 1, true, true, false),
            "low_bf16" => ("Bf16", 1, true, true, false),
            "any16" => ("Int16", 1, false, true, true),
            "any32" => ("Int32", 1, false, true, false),
            "exponent16" => ("F16", 1, false, false, true),
            "class16" if gfx11 => ("F16", 1, true, true, true),
            "shift16" if gfx11 => ("Int16", 1, false, false, true),
            "pair8" if gfx11 => ("F16", 1, false, false, true),
            "class16" | "shift16" | "pair8" => ("Int32", 1, false, false, false),
            "texels" | "gathered" | "mfma_a" | "mfma_b" | "wmma_a" | "wmma_b" | "ray" | "address" => {
                size = computed_size(element, parts);
                ("Int32", 0, false, false, false)
            }
            _ => return Err(format!("there is no type `{element}`")),
        };
        let is_single = !element.starts_with("pk_") && element != "pair_f16";
        let registers = (registers * count).div_ceil(if halved { 2 } else { 1 });
        Ok(ValueType {
            constant,
            registers,
            is_float,
            is_signed,
            is_half,
            is_mask: element == "mask",
            is_single,
            largest_address: (element == "address").then(|| largest_address(parts)),
            size,
        })
    }
}

fn computed_size(name: &str, parts: &str) -> String {
    match name {
        "ray" => format!("Ray(RayQuery::{})", camel_case(parts)),
        "address" => {
            let bits: Vec<_> = parts.split('+').map(|part| format!("AddressParts::{}", part.to_uppercase())).collect();
            format!("Address(AddressParts({}), {})", bits.join(" | "), largest_address(parts))
        }
        _ => camel_case(name),
    }
}

/// The most registers that an image address with these parts can take.
fn largest_address(parts: &str) -> usize {
    let registers = |part| match part {
        "point" => 3,
        "gradients" if parts.contains("g16") => 4,
        "gradients" => 6,
        "g16" => 0,
        "texel" if parts == "texel" => 4,
        "texel" => 3,
        _ => 1,
    };
    parts.split('+').map(registers).sum()
}

/// An operand, ready to be emitted.
#[derive(Default)]
pub struct Slot {
    pub source: String,
    /// The bits of its own field.
    pub field: u128,
    /// Those, and the single bits beside them that it may set. It can share these with others.
    pub used: u128,
    /// Where it keeps a code that may call for a literal.
    pub code: Option<(u32, usize)>,
    pub takes_literal: bool,
    pub has_own_syntax: bool,
    /// Whether it is an address list whose last word no address is long enough to need.
    pub is_too_long: bool,
    /// The words of literal that always follow.
    pub literal_words: u32,
}

/// What operands are read against.
pub struct Operands<'a> {
    view: View<'a>,
    vocabulary: &'a Vocabulary,
    classes: HashMap<String, Vec<String>>,
}

impl<'a> Operands<'a> {
    pub fn new(tables: &Tables, view: View<'a>, vocabulary: &'a Vocabulary) -> Result<Self, Fault> {
        let mut classes = HashMap::new();
        let banks = tables.section("registers").map(|row| row.name());
        for name in banks.chain(["inline", "literal", "literal64", "off"]) {
            classes.insert(name.to_owned(), vec![name.to_owned()]);
        }
        let mut operands = Operands { view, vocabulary, classes };
        for row in tables.section("classes") {
            let mut members = Vec::new();
            for member in row.blame(|| view.select(row.words_from(1)))? {
                members.extend_from_slice(row.blame(|| operands.class(&member))?);
            }
            operands.classes.insert(row.name().to_owned(), members);
        }
        Ok(operands)
    }

    fn class(&self, name: &str) -> Result<&[String], Fault> {
        self.classes.get(name).map(Vec::as_slice).ok_or_else(|| format!("there is no class `{name}`"))
    }

    pub fn slot(&self, text: &str, format: &Format, separator: &str, output: &mut Output) -> Result<Slot, Fault> {
        let (role, text) = match (text.strip_prefix("<>"), text.strip_prefix('>')) {
            (Some(text), _) => ("ReadWrite", text),
            (_, Some(text)) => ("Write", text),
            _ => ("Read", text),
        };
        let (name, kind) = text.split_once(':').ok_or("an operand lacks its `:`")?;
        let end = kind.find(')').map_or_else(|| kind.find('+').unwrap_or(kind.len()), |close| close + 1);
        let flags: Vec<_> = kind[end..].split('+').skip(1).collect();
        let mut slot = match kind[..end].split_once('.') {
            Some((class, value_type)) => {
                let mut builder = CodedSlot { name, format, flags, used: 0, view: self.view };
                builder.build(self.class(class)?, &ValueType::parse(value_type, self.view)?)?
            }
            None => self.immediate(format.field(name)?, &kind[..end])?,
        };
        let name = name.trim_start_matches("x_").trim_start_matches("y_").trim_start_matches("added_");
        let name = output.name(if name == "positive" { "offset" } else { name });
        let common = format!("name: {name}, role: Role::{role}, separator: Separator::{separator}");
        slot.source = format!(
            "OperandSlot {{ {common}, has_own_syntax: {}, {}, ..OperandSlot::PLAIN }}.completed()",
            slot.has_own_syntax, slot.source
        );
        Ok(slot)
    }

    fn immediate(&self, field: &Field, notation: &str) -> Result<Slot, Fault> {
        let found = self.vocabulary.immediates.get(notation);
        let &Notation { index, has_own_syntax, .. } =
            found.ok_or_else(|| format!("there is no notation `{notation}`"))?;
        let source = format!("field: {}, notation: Some(NotationId({index}))", field.source()?);
        Ok(Slot { source, field: field.mask(), used: field.mask(), has_own_syntax, ..Slot::default() })
    }
}

/// An operand that is a register, a constant or `off`.
struct CodedSlot<'a> {
    name: &'a str,
    format: &'a Format,
    flags: Vec<&'a str>,
    used: u128,
    view: View<'a>,
}

impl CodedSlot<'_> {
    fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// Claims the one-bit field that belongs to this operand, if the format has it.
    fn companion(&mut self, suffix: &str) -> Option<u32> {
        let field = self.format.fields.get(&format!("{}_{suffix}", self.name))?;
        self.used |= field.mask();
        field.bits.first().copied()
    }

    fn build(&mut self, class: &[String], value_type: &ValueType) -> Result<Slot, Fault> {
        let direct = self.has("lds_direct") && value_type.registers == 1;
        let members: Vec<_> = class.iter().map(String::as_str).chain(direct.then_some("lds_direct")).collect();
        let takes = |member| members.contains(&member);
        let literal_words = if members == ["literal"] { value_type.registers } else { 0 };
        let fixed_code = match members[..] {
            ["off"] => Some(OFF_CODE),
            ["vcc"] => Some(106),
            ["literal"] => Some(256 - literal_words),
            _ => None,
        };
        let field = if fixed_code.is_some() { &Field::default() } else { self.format.field(self.name)? };
        self.used |= field.mask();
        let (switch, switch_bit) = self.switch(&members, field);
        let is_index = (takes("vector") || takes("accumulator")) && field.bits.len() != 9 && switch != "Scalar";
        let accepts: Vec<_> =
            members.iter().copied().chain(value_type.is_mask.then_some("mask")).map(accepted).collect();
        let mut source = format!(
            "field: {}, shift: {}, base: {}, accepts: Accepts({}), constant: Constant::{}, registers: {}, \
             size: Size::{}, switch: Switch::{switch}, switch_bit: Bit({switch_bit}), even: {}, msb: {}",
            field.source()?,
            field.shift,
            fixed_code.unwrap_or(if is_index { VECTOR_BASE } else { 0 }),
            accepts.join(" | "),
            value_type.constant,
            value_type.registers,
            value_type.size,
            self.alignment()?,
            self.msb_group(),
        );
        source += &self.flagged_parts(value_type, field)?;
        let is_too_long = self.format.name.contains("NSA")
            && value_type.largest_address.is_some_and(|largest| largest + 4 <= field.bits.len() / 8);
        let is_code =
            self.name == "src0" && field.bits.len() == 9 || takes("inline") && !is_index && switch != "Scalar";
        let code = is_code.then(|| (field.bits[0], field.bits.len()));
        let has_own_syntax = value_type.size.starts_with("Address") || value_type.size.starts_with("Ray");
        let (used, takes_literal) = (self.used, takes("literal"));
        Ok(Slot { source, field: field.mask(), used, code, takes_literal, has_own_syntax, is_too_long, literal_words })
    }

    /// The bit outside the field that changes what its number means.
    fn switch(&mut self, members: &[&str], field: &Field) -> (&'static str, u32) {
        let takes = |member| members.contains(&member);
        let candidates = [
            ("Accumulator", "acc", takes("accumulator")),
            ("Scalar", "scalar", takes("scalar") && field.bits.len() == 8),
            ("Used", "used", takes("off")),
            ("NotVcc", "not_vcc", true),
            ("Opposite", "opposite", true),
        ];
        let mut wanted = candidates.into_iter().filter(|&(_, _, wanted)| wanted);
        let found = wanted.find_map(|(switch, suffix, _)| Some((switch, self.companion(suffix)?)));
        found.unwrap_or(if takes("accumulator") && !takes("vector") {
            ("Accumulator", ONE_BIT)
        } else {
            ("None", ZERO_BIT)
        })
    }

    fn alignment(&self) -> Result<&'static str, Fault> {
        Ok(match self.view.is("aligned_vgprs")? && !self.has("unaligned") {
            true if self.has("aligned") => "Even::Always",
            true => "Even::Tuples",
            false => "Even::Never",
        })
    }

    /// Which pair of `s_set_vgpr_msb` bits extends the register number.
    fn msb_group(&self) -> u32 {
        match self.name.trim_start_matches("x_").trim_start_matches("y_") {
            _ if self.has("addend") => 2,
            "vdata" if self.format.name == "VBUFFER" => 3,
            "src0" | "addr" | "vaddr" => 0,
            "src1" | "data0" | "vdata" => 1,
            "src2" | "data1" => 2,
            "vdst" => 3,
            _ => 4,
        }
    }

    fn flagged_parts(&mut self, value_type: &ValueType, field: &Field) -> Result<String, Fault> {
        let mut parts = String::new();
        let mut grows_by = Vec::new();
        let mut decorations = 0u128;
        for flag in self.flags.clone() {
            match flag {
                "neg" | "abs" | "sext" => {
                    let bit = self.companion(flag).ok_or_else(|| format!("{} has no {flag} bit", self.name))?;
                    decorations |= 1 << bit;
                    parts += &format!(", {flag}: Bit({bit})");
                }
                "half" | "select" if value_type.is_half && self.view.is("gfx11")? => {
                    let bit = self.companion("half").ok_or_else(|| format!("{} has no half bit", self.name))?;
                    let kind = if field.bits.contains(&bit) { "InIndex".to_owned() } else { camel_case(flag) };
                    decorations |= 1 << bit;
                    parts += &format!(", half: Bit({bit}), halves: Halves::{kind}");
                }
                "fold" => parts += ", folds: true",
                "no_lit" => parts += ", refuses_lit: true",
                "plain" => parts += ", plain_numbers: true",
                "not_exec_hi" => parts += ", refuses_exec_hi: true",
                "returned" => parts += &format!(", written_if: Bit({})", self.returns_bit()?),
                "tfe" | "offen" | "idxen" => grows_by.extend(self.format.fields.get(flag).map(|field| field.bits[0])),
                "half" | "select" | "lds_direct" | "aligned" | "unaligned" | "addend" => {}
                _ => return Err(format!("there is no operand flag `{flag}`")),
            }
        }
        let decorations = grows_by.iter().fold(decorations, |bits, bit| bits | 1 << bit);
        parts += &format!(", decorations: {decorations:#x}");
        grows_by.resize(2, ZERO_BIT);
        Ok(format!("{parts}, grows_by: [Bit({}), Bit({})]", grows_by[0], grows_by[1]))
    }

    fn returns_bit(&self) -> Result<u32, Fault> {
        Ok(self.format.field("returns").or_else(|_| self.format.field("glc"))?.bits[0])
    }
}

fn accepted(member: &str) -> String {
    match member {
        "inline" | "literal" | "literal64" | "off" | "mask" => format!("Accepts::{}.0", member.to_uppercase()),
        bank => format!("1 << Bank::{} as u32", camel_case(bank)),
    }
}
