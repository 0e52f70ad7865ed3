//! Any objects, one after another, are linked or refused with an error. What is linked can be read back.

#![no_main]

use wavesmith_fuzz::Choices;
use wavesmith_object::{BuildId, Image, Input, LinkOptions, Object, Strip, link};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((files, choices)) = Choices::split(input) else { return };
    let [no_undefined, allow_multiple_definitions, gc_sections, symbolic, strips, has_id, archived] = choices.flags();
    let starts = memchr::memmem::find_iter(files, b"\x7fELF");
    let objects: Vec<_> = starts.flat_map(|start| Object::parse(&files[start..])).collect();
    let inputs =
        objects.iter().enumerate().map(|(index, object)| Input { name: "fuzz.o", object, lazy: archived && index > 0 });
    let options = LinkOptions {
        no_undefined,
        allow_multiple_definitions,
        gc_sections,
        symbolic,
        strip: if strips { Strip::All } else { Strip::Nothing },
        build_id: has_id.then_some(BuildId::Hash(20)),
        page_aligned_segments: symbolic != gc_sections,
        ..LinkOptions::default()
    };
    match link(&inputs.collect::<Vec<_>>(), &options) {
        Ok(linked) => drop(Image::parse(&linked).expect("a file that was linked can be read")),
        Err(errors) => assert!(!errors.to_string().is_empty()),
    }
});
