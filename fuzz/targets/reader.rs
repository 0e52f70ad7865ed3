//! Any file is read or refused with an error, by all that `objdump`, `disasm`, `info` and `check` call.

#![no_main]

use std::io::sink;

use wavesmith_asm::{NoFiles, Options, assemble};
use wavesmith_disasm::{CodeObject, ListingOptions, SourceOptions, demangle};
use wavesmith_fuzz::Choices;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((file, choices)) = Choices::split(input) else { return };
    for bundle in wavesmith_bundle::find(file).flatten() {
        for object in bundle.entries().flat_map(|entry| CodeObject::parse(entry.data)) {
            list(&object, choices);
            recover_source(&object, choices);
            inspect(&object);
        }
    }
    drop(wavesmith_check::check_binary(file, &[]));
});

fn list(object: &CodeObject<'_>, choices: Choices) {
    let [all_sections, relocations, demangle, line_numbers, label_branches, zeros, _] = choices.flags();
    let options = ListingOptions {
        all_sections,
        relocations,
        demangle,
        line_numbers,
        label_branches,
        zeros,
        ..Default::default()
    };
    object.write_listing(&options, &mut sink()).expect("a sink takes everything");
}

fn recover_source(object: &CodeObject<'_>, choices: Choices) {
    let [addresses, .., one_kernel] = choices.flags();
    let kernels = object.kernel_names().into_iter().take(one_kernel.into()).map(Vec::from).collect();
    let source = object.to_source(&SourceOptions { kernels, addresses });
    let assembly = assemble("fuzz.s", source.as_bytes(), &Options::default(), &mut NoFiles);
    assert!(assembly.printed.is_empty(), "a name from the file became a directive");
}

fn inspect(object: &CodeObject<'_>) {
    drop(object.kernels_with_arguments());
    for function in object.functions() {
        demangle(function.name);
        function.instruction_mix();
    }
}
