//! `cargo xtask tables`: shows that the ISA tables are complete against LLVM, for each processor and wave size.
//!
//! - Forms: a random legal instance of each assembles to the same bytes in LLVM, and disassembles to the same text.
//! - Opcodes: each value of each format's opcode field is tried with the operand bits of several of that format's
//!   forms. Whatever mnemonic LLVM finds there, the tables must have at that opcode.
//! - Mnemonics: of all the words in LLVM's library that look like one, the two must know the same.

mod llvm;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use llvm::Llvm;
use wavesmith_isa::{Instruction, Isa, Printer, Text, survey};
use wavesmith_target::{Generation, PROCESSORS, Target, WaveSize};

/// How many forms of a format lend their operand bits to each of its opcodes.
const FILLINGS: usize = 6;
const SHOWN: usize = 20;
const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
/// LLVM lets these internal names of its own through; docs/differences.md lists them.
const INTERNAL_MARKS: [&str; 3] = ["_t16", "_fake16", "_gfx1250"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these processors
    processors: Vec<String>,
    /// Picks the random operands
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut candidates = llvm::mnemonic_like_words()?;
    candidates
        .extend(PROCESSORS.iter().flat_map(|processor| Isa::new(Target::new(processor)).mnemonics()).map(String::from));
    candidates.retain(|name| stem(name) == name && !INTERNAL_MARKS.iter().any(|mark| name.contains(mark)));
    let is_chosen = |name| arguments.processors.is_empty() || arguments.processors.iter().any(|chosen| chosen == name);
    let (mut agreed, mut differences, mut misprinted) = (0, 0, 0);
    for processor in PROCESSORS.iter().filter(|processor| is_chosen(processor.name)) {
        for &wave_size in Target::new(processor).wave_sizes() {
            let target = Target { wave_size, true16: true, ..Target::new(processor) };
            let mut survey = Survey::new(target, arguments.seed);
            let counts = [survey.forms()?, survey.opcodes()?, survey.mnemonics(&candidates)?];
            let [forms, opcodes, mnemonics] = counts;
            println!(
                "{:16} wave{} {forms:6} forms {opcodes:6} opcodes {mnemonics:5} mnemonics",
                processor.name, wave_size as u32
            );
            survey.differences.iter().take(SHOWN).for_each(|difference| println!("    {difference}"));
            misprinted += survey.misprinted;
            differences += survey.differences.len();
            agreed += counts.iter().sum::<usize>().saturating_sub(survey.differences.len());
        }
    }
    println!("LLVM lists {misprinted} of the instances as text that it does not assemble back");
    println!("{agreed} passed, {differences} failed");
    ensure!(agreed > 0 && differences == 0, "the tables are not shown to agree with LLVM");
    Ok(())
}

fn stem(mnemonic: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic)
}

/// Whether docs/differences.md lists this as something that LLVM refuses or misencodes.
fn is_addition(isa: &Isa, source: &str) -> bool {
    let (name, operands) = source.split_once(' ').unwrap_or_default();
    let is_float_atomic = name.contains("_atomic_") && ["f16", "f32", "f64"].iter().any(|kind| name.ends_with(kind));
    let implies_accumulator_half = name.starts_with("v_fmac_f16")
        && operands.split(' ').any(|word| word.starts_with("op_sel:") && word.ends_with(",0,1]"));
    implies_accumulator_half
        || matches!(isa.target().processor.version, [9, 4 | 5, _]) && is_float_atomic && operands.starts_with('a')
}

/// A format without what may follow it, such as a DPP word or an address list.
fn base(format: &str) -> &str {
    format.split('_').next().unwrap_or(format)
}

/// Text without comments or repeated spaces.
fn normalized(text: &str) -> String {
    text.split(';').next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The mnemonics in an instruction's text: two for a dual instruction.
fn names_in(text: &str) -> Vec<&str> {
    text.split("::").filter_map(|half| half.split_whitespace().next()).map(stem).collect()
}

struct Survey {
    isa: Isa,
    llvm: Llvm,
    /// An instance of each form, and its source.
    examples: Vec<(Instruction, String)>,
    differences: Vec<String>,
    /// How many instances LLVM lists as text that it does not assemble back.
    misprinted: usize,
}

impl Survey {
    fn new(target: Target, seed: u64) -> Survey {
        let (isa, mut rng) = (Isa::new(target), fastrand::Rng::with_seed(seed));
        let mut survey =
            Survey { isa, llvm: Llvm::new(&target), examples: Vec::new(), differences: Vec::new(), misprinted: 0 };
        for form in survey::forms(&isa) {
            let mut examples = std::iter::from_fn(|| survey::example(&isa, form, &mut |bound| rng.u32(..bound)));
            match examples.find(|(_, source)| !is_addition(&isa, source)) {
                Some(example) => survey.examples.push(example),
                None => survey.differences.push(format!("{} has a form with no legal instance", form.mnemonic())),
            }
        }
        survey
    }

    fn disassembles(&self) -> bool {
        self.isa.target().generation() >= Generation::Gfx8
    }

    fn forms(&mut self) -> anyhow::Result<usize> {
        let encodings = self.llvm.assemble(self.examples.iter().map(|(_, source)| source.as_str()))?;
        for ((instruction, source), theirs) in self.examples.iter().zip(encodings) {
            // In VOPD3, LLVM compares the wrong operands of a dot product. It must still decode the form, below.
            let is_clash =
                |error: &String| ["banks", "must be even", "invalid VOPDY"].iter().any(|it| error.contains(it));
            let is_misjudged = source.contains("dot2acc") && theirs.as_ref().is_err_and(is_clash);
            if theirs.as_deref() != Ok(instruction.words()) && !(is_misjudged && instruction.format() == "VOPD3") {
                self.differences.push(format!("{source}: ours {:08x?}, LLVM's {theirs:08x?}", instruction.words()));
            }
        }
        if self.disassembles() {
            self.listings()?;
        }
        Ok(self.examples.len())
    }

    /// LLVM misprints a few operands, so a text of its own counts only if it assembles back to the same words.
    fn listings(&mut self) -> anyhow::Result<()> {
        let texts = self.llvm.disassemble(self.examples.iter().map(|(instruction, _)| instruction.words()))?;
        let mut unequal = Vec::new();
        for ((instruction, _), theirs) in self.examples.iter().zip(&texts) {
            let mut ours = Text::new();
            Printer::new(self.isa).print(instruction, &mut ours);
            if theirs.as_deref().map(normalized) != Some(normalized(&ours.to_string())) {
                unequal.push((instruction.words(), ours, theirs.as_deref()));
            }
        }
        let again = self.llvm.assemble(unequal.iter().map(|(_, _, theirs)| theirs.unwrap_or_default()))?;
        for ((words, ours, theirs), again) in unequal.iter().zip(again) {
            if theirs.is_none_or(|theirs| again.as_deref() == Ok(words) && !theirs.contains("Invalid")) {
                self.differences.push(format!("{words:08x?}: ours `{ours}`, LLVM's {theirs:?}"));
            } else {
                self.misprinted += 1;
            }
        }
        Ok(())
    }

    /// Where LLVM cannot disassemble, the mnemonics and their forms already cover every opcode that it has.
    fn opcodes(&mut self) -> anyhow::Result<usize> {
        let (mut probes, mut count) = (Vec::new(), 0);
        let mut known = BTreeMap::<_, BTreeSet<_>>::new();
        for format in survey::formats(&self.isa).filter(|_| self.disassembles()) {
            let members: Vec<_> = self.examples.iter().filter(|(instruction, _)| format.holds(instruction)).collect();
            for (instruction, source) in &members {
                known.entry((base(format.name()), format.opcode_of(instruction))).or_default().insert(names_in(source));
            }
            for (filling, _) in members.iter().step_by(members.len().div_ceil(FILLINGS).max(1)) {
                probes.extend(
                    (0..format.opcode_count())
                        .map(|opcode| (format.name(), opcode, format.with_opcode(filling, opcode))),
                );
            }
            count += format.opcode_count() as usize;
        }
        let texts = self.llvm.disassemble(probes.iter().map(|(_, _, words)| &words[..]))?;
        for ((format, opcode, words), text) in probes.iter().zip(&texts) {
            let Some(text) = text else { continue };
            // Some opcode values of one format are the prefix of another, whose own turn covers them.
            let home = survey::format_of(&self.isa, words).map(|home| base(home.name()));
            let is_known = known.get(&(base(format), *opcode)).is_some_and(|known| known.contains(&names_in(text)));
            // Where the second half of a scaled product is none, LLVM reads the first alone.
            let is_lone_prefix = format.contains("SCALE") && text.contains("_ld_scale");
            if home == Some(base(format)) && !is_known && !is_lone_prefix && !text.contains("Invalid") {
                self.differences.push(format!("{format} opcode {opcode:#x}: LLVM reads {words:08x?} as `{text}`"));
            }
        }
        Ok(count)
    }

    fn mnemonics(&mut self, candidates: &BTreeSet<String>) -> anyhow::Result<usize> {
        let mut theirs = self.llvm.known_mnemonics(candidates)?;
        // In wave64, LLVM knows these names only to refuse them.
        theirs.retain(|name| !name.starts_with("v_dual_") || self.isa.target().wave_size == WaveSize::Wave32);
        let ours: BTreeSet<_> = self.isa.mnemonics().collect();
        self.differences.extend(theirs.difference(&ours).map(|name| format!("only LLVM has {name}")));
        self.differences.extend(ours.difference(&theirs).map(|name| format!("only the tables have {name}")));
        // An older name must still stand for the same opcode.
        let aliases = ours.iter().filter_map(|&alias| {
            let name = self.isa.mnemonic(alias.as_bytes())?.printed_name();
            let (instruction, source) =
                self.examples.iter().find(|(instruction, _)| name != alias && instruction.name() == name)?;
            Some((source.replacen(name, alias, 1), instruction))
        });
        let aliases: Vec<_> = aliases.collect();
        for ((source, _), theirs) in
            aliases.iter().zip(self.llvm.assemble(aliases.iter().map(|alias| alias.0.as_str()))?)
        {
            let ours = self.isa.parse_line(source.as_bytes()).map(|parsed| parsed.instruction.words().to_vec());
            if ours.as_ref().ok() != theirs.as_ref().ok() {
                self.differences.push(format!("{source}: ours {ours:08x?}, LLVM's {theirs:08x?}"));
            }
        }
        Ok(ours.len())
    }
}
