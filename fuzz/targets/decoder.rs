//! Any bytes decode and print. Text that the printer vouches for assembles to the same bytes.

#![no_main]

use wavesmith_asm::{NoFiles, Options, assemble};
use wavesmith_disasm::Instructions;
use wavesmith_fuzz::Choices;
use wavesmith_isa::{Isa, Printer, Text};
use wavesmith_target::Target;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((code, choices)) = Choices::split(input) else { return };
    let isa = Isa::new(choices.target());
    let mut printer = Printer::new(isa);
    let (mut source, mut expected) = (Text::new(), Vec::new());
    for decoded in Instructions::new(isa, code, 0) {
        let Some(instruction) = decoded.instruction else { continue };
        decoded.operands(&isa).for_each(drop);
        instruction.modifiers().for_each(drop);
        printer.clone().print(&instruction, &mut Text::new());

        let start = source.len();
        if printer.print_source(&instruction, None, &mut source) {
            source.push(b'\n');
            expected.extend(decoded.bytes);
        } else {
            source.truncate(start);
        }
    }
    let text = source.as_bytes();
    assert_eq!(code_of(text, choices.target()), expected, "{:?}\n{}", choices.target(), String::from_utf8_lossy(text));
});

fn code_of(source: &[u8], target: Target) -> Vec<u8> {
    let assembly = assemble("fuzz.s", source, &Options { target: Some(target), ..Options::default() }, &mut NoFiles);
    let Some(object) = assembly.object else { panic!("{target:?} refuses {:#?}", assembly.diagnostics) };
    object
        .sections
        .iter()
        .find(|section| *section.name == *b".text")
        .map_or(Vec::new(), |text| text.data.bytes().into())
}
