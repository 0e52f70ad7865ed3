//! Any text is assembled or refused with an error. What is assembled can be read back, checked and linked.

#![no_main]

use wavesmith_asm::{File, Options, Severity, assemble, expand};
use wavesmith_fuzz::Choices;
use wavesmith_object::{Object, Os};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((source, choices)) = Choices::split(input) else { return };
    let [has_target, is_pal, describe_source, standalone, only_expands, ..] = choices.flags();
    let options = Options {
        target: has_target.then(|| choices.target()),
        os: is_pal.then_some(Os::Pal),
        describe_source,
        standalone,
        record_instructions: true,
        error_limit: Some(20),
        ..Options::default()
    };
    // Every included file is the second half of the source, which may include itself.
    let mut resolver =
        |name: &str, _: &str| Ok(File { name: name.into(), contents: source[source.len() / 2..].into() });
    if only_expands {
        expand("fuzz.s", source, &options, &mut resolver, &mut |_| {});
        return;
    }
    let assembly = assemble("fuzz.s", source, &options, &mut resolver);
    let has_error = assembly.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    assert_eq!(assembly.object.is_none(), has_error);
    if let Some(object) = &assembly.object {
        Object::parse(&object.to_elf()).expect("an object that was written can be read");
        wavesmith_check::check_assembly(&assembly, &[]);
        drop(object.link());
    }
});
