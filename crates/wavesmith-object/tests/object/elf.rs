//! Headers, notes, and writing and reading files.

use fastrand::Rng;
use wavesmith_object::abi::*;
use wavesmith_object::*;
use wavesmith_target::{PROCESSORS, Target};

use crate::sample::{self, CODE, section, symbol};

#[test]
fn headers_have_the_values_that_llvm_writes() {
    let cases = [
        ("gfx90a", Os::Hsa, 4, (64, 2, 0x53f)),
        ("gfx90a:sramecc+:xnack-", Os::Hsa, 5, (64, 3, 0xe3f)),
        ("gfx9-generic", Os::Hsa, 6, (64, 4, 0x100_0151)),
        ("gfx9-generic", Os::Pal, 6, (65, 0, 0x151)),
        ("gfx90a", Os::Mesa, 6, (66, 0, 0x33f)),
        ("gfx1100", Os::None, 6, (0, 0, 0x41)),
    ];
    for (id, os, version, (os_abi, abi_version, flags)) in cases {
        let header = Header::new(&id.parse().unwrap(), os, version);
        assert_eq!(header, Header { os_abi, abi_version, flags }, "{id}");
        assert_eq!((header.os(), header.target().unwrap().to_string()), (os, id.to_owned()));
    }
}

#[test]
fn every_header_is_rebuilt_from_the_target_that_it_names() {
    for (processor, version) in PROCESSORS.iter().flat_map(|processor| (2..=6).map(move |version| (processor, version)))
    {
        let header = Header::new(&Target::new(processor), Os::Hsa, version);
        assert_eq!(header.code_object_version(), Some(version));
        assert_eq!(Header::new(&header.target().unwrap(), Os::Hsa, version), header);
    }
}

#[test]
fn the_oldest_objects_name_their_processor_in_a_note() {
    let data = [&[4, 0, 7, 0][..], [8u32, 0, 3].map(u32::to_le_bytes).as_flattened(), b"AMD\0AMDGPU\0"].concat();
    let note = Note { name: b"AMD", kind: NT_AMD_HSA_ISA_VERSION, data: &data };
    let mut bytes = Vec::new();
    note.write(&mut bytes);
    assert_eq!((bytes.len(), Note::parse_all(&bytes).unwrap()), (44, vec![note]));
    let header = Header { os_abi: 64, abi_version: 0, flags: 0 };
    assert_eq!(header.target(), Err(ReadError::UnknownProcessor(0)));
    assert_eq!(header.target_with_notes([note]).unwrap().processor.name, "gfx803");
}

#[test]
fn objects_are_read_back_as_written() {
    for seed in 0..200 {
        for mut object in sample::program(&mut Rng::with_seed(seed)) {
            object.groups.push(Group { signature: 0, comdat: seed % 2 == 0, members: vec![0] });
            assert_eq!(Object::parse(&object.to_elf()).unwrap(), object, "seed {seed}");
        }
    }
}

#[test]
fn addends_survive_in_the_fields_where_the_os_has_no_explicit_ones() {
    let mut text = section(".text", CODE, &[0; 14]);
    let fields = [(0, R_AMDGPU_ABS64, -1 << 40), (8, R_AMDGPU_REL32_HI, -12), (12, R_AMDGPU_REL16, 12)];
    text.relocations.extend(fields.map(|(offset, kind, addend)| Relocation { offset, kind, symbol: None, addend }));
    let header = Header::new(&"gfx1030".parse().unwrap(), Os::Pal, 6);
    let file = Object { header, sections: vec![text.clone()], ..Object::default() }.to_elf();
    let read = &Object::parse(&file).unwrap().sections[0];
    assert_eq!(read.relocations, text.relocations);
    assert_eq!(read.data.bytes(), [0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xf4, 0xff, 0xff, 0xff, 2, 0]);
}

#[test]
fn seventy_thousand_sections_are_written_and_linked() {
    let sections = (0..70_000).map(|number| section(&format!("s{number}"), CODE, &[0; 4])).collect();
    let symbols = vec![symbol("last", STB_LOCAL, STV_DEFAULT, SymbolPlace::Section(69_999), 2)];
    let object = Object { header: sample::header("gfx900"), sections, symbols, groups: Vec::new() };
    assert!(Object::parse(&object.to_elf()).unwrap() == object);
    let linked = object.link().unwrap();
    let Object { sections, symbols, .. } = Image::parse(&linked).unwrap().object;
    let SymbolPlace::Section(id) = symbols[0].place else { panic!("{:?}", symbols[0]) };
    assert_eq!((&*sections[id as usize].name, symbols[0].value), (&b"s69999"[..], 2));
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let object = &sample::program(&mut Rng::with_seed(1))[0];
    let mut for_x86 = object.to_elf();
    for_x86[18] = 62;
    let linked = Object { header: object.header, ..Object::default() }.link().unwrap();
    assert_eq!(Object::parse(b"s_endpgm"), Err(ReadError::NotElf));
    assert_eq!(Object::parse(b"BC\xc0\xde...."), Err(ReadError::Bitcode));
    assert_eq!(Object::parse(&for_x86), Err(ReadError::OtherMachine(62)));
    assert_eq!(Object::parse(&linked), Err(ReadError::NotRelocatable));
    std::assert_matches!(Object::parse(&object.to_elf()[..100]), Err(ReadError::Damaged(_)));
}

#[test]
fn damaged_files_give_errors_or_readable_output() {
    let (mut refused, mut linked) = (0, 0);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let objects = sample::program(&mut rng);
        let files = [objects[0].to_elf(), sample::link_all(&objects, &LinkOptions::default()).unwrap()];
        for round in 0..20 {
            let file = mutated(&files[usize::from(round % 4 == 0)], &mut rng);
            let _ = Image::parse(&file);
            let Ok(object) = Object::parse(&file) else { continue };
            let options = LinkOptions { gc_sections: rng.bool(), ..LinkOptions::default() };
            match sample::link_all(&[&[object], &objects[1..]].concat(), &options) {
                Ok(output) => linked += usize::from(Image::parse(&output).is_ok()),
                Err(errors) => refused += usize::from(!errors.to_string().is_empty()),
            }
        }
    }
    assert!(refused > 100 && linked > 100, "{refused} refused, {linked} linked");
}

/// Changes a few bytes, mostly in the tables at the end.
fn mutated(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = file.len() - 1 - rng.usize(..file.len().min(rng.clone().choice([600, 2000, usize::MAX]).unwrap()));
        file[at] = [0, 1, 0x80, 0xff, rng.u8(..)][rng.usize(..5)];
    }
    file
}
