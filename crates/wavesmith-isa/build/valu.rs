//! The forms that follow from a vector instruction's types: e32, e64, SDWA, and both with DPP.

use crate::operand::ValueType;
use crate::scope::View;
use crate::signature::FormText;
use crate::source::Fault;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

use Encoding::*;

/// A result or a source: `type`, or `class:type`.
struct Value<'a> {
    class: Option<&'a str>,
    name: &'a str,
    facts: ValueType,
}

impl<'a> Value<'a> {
    fn list(text: &'a str, view: View) -> Result<Vec<Self>, Fault> {
        let parse = |text: &'a str| {
            let (class, name) = text.split_once(':').map_or((None, text), |(class, name)| (Some(class), name));
            Ok(Value { class, name, facts: ValueType::parse(if name == "exec" { "mask" } else { name }, view)? })
        };
        text.split(',').filter(|text| !matches!(*text, "" | "none")).map(parse).collect()
    }
}

struct Instruction<'a> {
    format: &'a str,
    results: Vec<Value<'a>>,
    sources: Vec<Value<'a>>,
    switches: &'a [String],
    view: View<'a>,
}

const SWITCHES: [&str; 18] = [
    "accumulates",
    "bitop3",
    "byte_selects",
    "clamp",
    "dpp",
    "dst_sel",
    "e64",
    "inline",
    "lds_direct",
    "omod",
    "op_sel",
    "result_byte",
    "scale_sel",
    "sdwa",
    "selects",
    "source_byte",
    "suffix",
    "wide",
];

pub fn forms(
    format: &str,
    results: &str,
    sources: &str,
    switches: &[String],
    view: View,
) -> Result<Vec<FormText>, Fault> {
    if let Some(unknown) = switches.iter().find(|switch| !SWITCHES.iter().any(|known| switch[1..].starts_with(known))) {
        return Err(format!("there is no switch `{unknown}`"));
    }
    let (results, sources) = (Value::list(results, view)?, Value::list(sources, view)?);
    let instruction = Instruction { format, results, sources, switches, view };
    let mut forms = Vec::new();
    for encoding in [E32, E64, Sdwa, Dpp, E64Dpp] {
        if instruction.has(encoding)? {
            for (extension, controls) in instruction.extensions(encoding)? {
                forms.push(instruction.form(encoding, extension, controls)?);
            }
        }
    }
    Ok(forms)
}

impl Instruction<'_> {
    /// Whether the row says `+name`, or says nothing and `usual` holds.
    fn switch(&self, name: &str, usual: bool) -> bool {
        self.switches.iter().find(|switch| &switch[1..] == name).map_or(usual, |switch| switch.starts_with('+'))
    }

    fn values(&self) -> impl Iterator<Item = &Value<'_>> {
        self.results.iter().chain(&self.sources).filter(|value| !value.facts.is_mask)
    }

    fn is_wide(&self) -> bool {
        self.switch("wide", self.values().any(|value| value.facts.registers > 1))
    }

    fn compares(&self) -> bool {
        self.format == "VOPC"
    }

    fn has_float_result(&self) -> bool {
        self.results.first().is_some_and(|result| result.facts.is_float)
    }

    fn has(&self, encoding: Encoding) -> Result<bool, Fault> {
        let short = self.format != "VOP3";
        let widens = self.sources.iter().all(|source| source.facts.registers == 1) && self.view.is("gfx8-gfx10")?;
        let crosses_lanes = !self.is_wide() || widens || (self.view.is("dpp_64_bit")? && !self.compares());
        let dpp = self.switch("dpp", crosses_lanes);
        Ok(match encoding {
            E32 => short,
            E64 => self.switch("e64", true),
            Sdwa => short && self.view.is("gfx8-gfx11")? && self.switch("sdwa", !self.is_wide()),
            Dpp => short && dpp && self.view.is(if self.compares() { "gfx11" } else { "gfx8" })?,
            E64Dpp => dpp && self.has(E64)? && self.view.is("gfx11")?,
        })
    }

    /// The words that may follow the base format, each with its modifiers.
    fn extensions(&self, encoding: Encoding) -> Result<Vec<(&'static str, &'static str)>, Fault> {
        let all = [("+DPP16", "*dpp16"), ("+DPP8", "*dpp8"), ("+DPP8FI", "*dpp8")];
        Ok(match encoding {
            E32 | E64 => vec![("", "")],
            Sdwa => vec![("+SDWA", "")],
            Dpp | E64Dpp if self.view.is("gfx10")? && !self.is_wide() => all.to_vec(),
            Dpp | E64Dpp => all[..1].to_vec(),
        })
    }

    fn form(&self, encoding: Encoding, extension: &str, controls: &str) -> Result<FormText, Fault> {
        let mut words = Vec::new();
        for result in &self.results {
            words.push(self.result(result, encoding)?);
        }
        for (index, source) in self.sources.iter().enumerate() {
            words.push(self.source(source, index, encoding, extension)?);
        }
        words.push(match encoding {
            E32 | Dpp => String::new(),
            E64 | E64Dpp => self.long_modifiers(encoding)?,
            Sdwa => self.sdwa_modifiers()?,
        });
        if !self.sources.is_empty() || !controls.is_empty() {
            words.push(controls.to_owned());
        }
        words.push(format!("; {}", self.traits(encoding)?));
        let base = if matches!(encoding, E64 | E64Dpp) { "VOP3" } else { self.format };
        Ok(FormText::new(&format!("{base}{extension}"), self.view.select(words.join(" ").split(' '))?))
    }

    fn result(&self, result: &Value, encoding: Encoding) -> Result<String, Fault> {
        let long = matches!(encoding, E64 | E64Dpp);
        Ok(match result.name {
            "exec" if self.view.is("gfx10")? => if long { "vdst~0x7e" } else { "" }.to_owned(),
            "mask" | "exec" if long => format!(">{}:sgpr.mask", if self.compares() { "vdst" } else { "sdst" }),
            "mask" | "exec" if encoding == Sdwa && self.compares() && self.view.is("gfx9")? => ">sdst:sgpr.mask".into(),
            "mask" | "exec" => format!(">vcc:vcc.mask{}", self.omission(encoding)?),
            name => {
                let role = if self.switch("accumulates", false) { "<>" } else { ">" };
                format!("{role}vdst:{}.{name}{}", result.class.unwrap_or("vgpr"), self.half(long))
            }
        })
    }

    /// Where `vcc` is implied, source may leave it out.
    fn omission(&self, encoding: Encoding) -> Result<&'static str, Fault> {
        let selects = self.results.len() == 1 && !self.compares();
        let allowed = match encoding {
            E32 => self.compares() || selects || self.view.is("gfx9")?,
            _ => self.view.is(if self.compares() { "gfx11" } else { "gfx10" })?,
        };
        Ok(if allowed { "?" } else { "" })
    }

    fn half(&self, long: bool) -> &'static str {
        if long && self.switch("op_sel", false) { "+select" } else { "+half" }
    }

    fn source(&self, source: &Value, index: usize, encoding: Encoding, extension: &str) -> Result<String, Fault> {
        let long = matches!(encoding, E64 | E64Dpp);
        if source.facts.is_mask {
            return Ok(if long {
                "src2:sgpr.mask".into()
            } else {
                format!("vcc:vcc.mask{}", self.omission(encoding)?)
            });
        }
        let class = match (encoding, index) {
            (E32, 0) => "source",
            (E32 | Dpp, _) | (E64Dpp, 0) => "vgpr",
            (E64, _) if !self.switch("inline", true) => "no_inline",
            (E64, _) => "long_source",
            (Sdwa, _) if self.view.is("gfx9")? => "short_source",
            (Sdwa, _) => "vgpr",
            (E64Dpp, 1) => "dpp_src1",
            (E64Dpp, _) => "short_source",
        };
        let has_carry = self.results.len() == 2;
        let modifiers = match encoding {
            E32 if source.facts.is_signed && (source.facts.is_single || self.has(E64)?) => "+fold",
            E32 if !source.facts.is_single && self.has(Dpp)? => "+no_lit",
            E32 => "",
            Dpp if extension != "+DPP16" => "",
            E64 | E64Dpp if source.facts.is_signed && has_carry => "+neg",
            Sdwa if !source.facts.is_single => "",
            _ if source.facts.is_signed => "+neg+abs",
            Sdwa if self.switch("dst_sel", true) => "+sext",
            _ => "",
        };
        let direct = index == 0 && matches!(encoding, E32 | E64) && self.switch("lds_direct", source.class.is_none());
        let direct = if direct { "+lds_direct" } else { "" };
        let is_unusual = !source.facts.is_single
            || source.facts.constant == "Int16"
            || matches!(source.name, "exponent16" | "class16");
        let plain = if is_unusual && matches!(encoding, Sdwa | E64Dpp) { "+plain" } else { "" };
        Ok(format!(
            "src{index}:{}.{}{modifiers}{direct}{plain}{}",
            source.class.unwrap_or(class),
            source.name,
            self.half(long)
        ))
    }

    fn long_modifiers(&self, encoding: Encoding) -> Result<String, Fault> {
        let count = self.sources.iter().filter(|source| !source.facts.is_mask).count();
        let has_halves = self.view.is("gfx11")? && self.values().any(|value| value.facts.is_half);
        let has_result = !self.compares() || (encoding == E64 && self.results[0].name != "exec");
        let result = has_result.then_some(if self.compares() { "_" } else { "3" });
        let selected: Vec<_> = ["0", "1", "2"][..count].iter().copied().chain(result).collect();
        let op_sel = match self.switches.iter().find_map(|switch| switch.strip_prefix("+selects")) {
            Some(elements) => format!("op_sel{elements}"),
            None => format!("op_sel[{}]", selected.join(",")),
        };
        let signed_source = self.sources.first().is_some_and(|source| source.facts.is_signed);
        let clamps = self.switch("clamp", self.has_float_result() || signed_source);
        let offered = [
            ("bitop3", self.switch("bitop3", false)),
            ("scale_sel", self.switch("scale_sel", false)),
            (&op_sel, self.switch("op_sel", has_halves)),
            ("op_sel", self.switch("byte_selects", false)),
            ("byte_sel(source_byte_sel)", self.switch("source_byte", false)),
            ("byte_sel(result_byte_sel)", self.switch("result_byte", false)),
            ("clamp", clamps && (self.has_float_result() || self.view.is("gfx8")?) && !self.loses_clamp()?),
            ("omod", self.switch("omod", self.has_float_result())),
        ];
        Ok(offered.iter().filter(|(_, offered)| *offered).map(|(word, _)| *word).collect::<Vec<_>>().join(" "))
    }

    /// Before GFX8, a second result takes the bit that `clamp` has elsewhere.
    fn loses_clamp(&self) -> Result<bool, Fault> {
        Ok(self.has_float_result() && self.results.len() > 1 && self.view.is("gfx6-gfx8")?)
    }

    fn sdwa_modifiers(&self) -> Result<String, Fault> {
        let writes_vector = !self.results.is_empty() && !self.compares();
        let offered = [
            ("clamp", writes_vector || (self.compares() && self.view.is("gfx8-gfx9")?)),
            ("omod", self.has_float_result()),
            ("dst_sel dst_unused", writes_vector && self.switch("dst_sel", true)),
            ("dst_sel~6", writes_vector && !self.switch("dst_sel", true)),
            ("src0_sel", !self.sources.is_empty()),
            ("src1_sel", self.sources.len() > 1),
        ];
        Ok(offered.iter().filter(|(_, offered)| *offered).map(|(word, _)| *word).collect::<Vec<_>>().join(" "))
    }

    fn traits(&self, encoding: Encoding) -> Result<String, Fault> {
        let (variant, shown) = match encoding {
            E32 => ("e32", self.has(E64)?),
            E64 => ("e64", self.has(E32)?),
            Sdwa => ("sdwa", !self.compares() || self.view.is("gfx9")?),
            Dpp => ("dpp", !self.compares()),
            E64Dpp => ("e64_dpp", true),
        };
        let mut traits = format!("variant={variant}");
        let is_bare = !self.switch("suffix", true) && (self.sources.is_empty() || matches!(encoding, E32 | E64));
        if shown && !is_bare {
            traits += &format!(" suffix=_{variant}");
        } else if shown && encoding != E32 {
            traits += " ambiguous=yes";
        }
        match (encoding, self.format) {
            (E64 | E64Dpp, "VOP2") => traits += " opcode=0x100",
            (E64 | E64Dpp, "VOP1") => traits += " opcode=0x180@gfx6-gfx8+gfx10 opcode=0x140@gfx8-gfx10",
            _ => {}
        }
        if self.results.iter().any(|result| result.name == "exec") {
            traits += " writes=exec";
        }
        if matches!(encoding, Dpp | E64Dpp) && self.is_wide() && self.view.is("dpp_64_bit")? {
            traits += " rule=wide_lane_control";
        }
        if encoding == Dpp && self.view.is("gfx90a")? || matches!(encoding, Dpp | E64Dpp) && self.view.is("gfx1251")? {
            traits += " lax=yes";
        }
        if encoding == Sdwa && self.results.len() == 2 {
            traits += " rule=carry_or_source";
        }
        if self.loses_clamp()? {
            traits += " drops=clamp";
        }
        if encoding == Sdwa && self.switch("accumulates", false) && self.view.is("gfx8-gfx9")? {
            traits += " rule=whole_accumulator";
        }
        Ok(traits)
    }
}
