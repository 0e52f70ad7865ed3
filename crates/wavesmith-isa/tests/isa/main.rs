//! Tests of the instruction engine. None needs LLVM; `cargo xtask tables` compares the tables with it.

mod builder;
mod examples;
mod golden;
mod properties;
mod reading;

use wavesmith_isa::{Instruction, Isa, Printer, Text};
use wavesmith_target::{PROCESSORS, Target};

/// A processor, with `.w64` after it for wave64 where that is not the default.
fn isa(name: &str) -> Isa {
    let mut target: Target = name.trim_end_matches(".w64").parse().unwrap();
    target.apply_features(if name.ends_with(".w64") { "+wavefrontsize64" } else { "" }).unwrap();
    Isa::new(Target { true16: true, ..target })
}

/// The first processor of each instruction set, at each wave size, with its name for [`isa`].
fn variants() -> Vec<(String, Isa)> {
    let mut names = Vec::new();
    for (index, processor) in PROCESSORS.iter().enumerate() {
        if PROCESSORS[..index].iter().all(|earlier| earlier.instruction_set != processor.instruction_set) {
            let suffixes = ["", ".w64"].into_iter().take(Target::new(processor).wave_sizes().len());
            names.extend(suffixes.map(|suffix| format!("{}{suffix}", processor.name)));
        }
    }
    names.into_iter().map(|name| (name.clone(), isa(&name))).collect()
}

fn hex(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:08x}")).collect::<Vec<_>>().join(" ")
}

fn bytes(hex: &str) -> Vec<u8> {
    hex.split(' ').flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect()
}

fn assemble(isa: &Isa, line: &str) -> Instruction {
    isa.parse_line(line.as_bytes()).unwrap_or_else(|error| panic!("{line}: {error}")).instruction
}

fn source(isa: &Isa, instruction: &Instruction) -> (String, bool) {
    let mut text = Text::new();
    let is_faithful = Printer::new(*isa).print_source(instruction, None, &mut text);
    (text.to_string(), is_faithful)
}

/// Whether to rewrite the expected files from what the engine does now.
fn refreshing() -> bool {
    std::env::var_os("WAVESMITH_REFRESH").is_some()
}
