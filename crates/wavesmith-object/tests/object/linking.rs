//! Linked objects, read as a loader reads them, and beside those of ld.lld.

use std::process::Command;

use fastrand::Rng;
use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, VersionTable};
use wavesmith_object::abi::*;
use wavesmith_object::*;

use crate::sample::{self, link_all, loaded_sections};

fn address_of(image: &Image<'_>, symbol: &Symbol<'_>) -> Option<u64> {
    let SymbolPlace::Section(id) = symbol.place else { return None };
    Some(image.addresses[id as usize] + symbol.value)
}

/// What a 64-bit field holds once it is loaded at address 0, where undefined symbols are 0.
fn loaded_pointer(image: &Image<'_>, address: u64) -> u64 {
    let sections = image.object.sections.iter().zip(&image.addresses);
    let mut relocations =
        sections.flat_map(|(section, start)| section.relocations.iter().map(move |r| (start + r.offset, r)));
    let (_, relocation) = relocations.find(|&(at, _)| at == address).expect("a dynamic relocation");
    let symbol = relocation.symbol.and_then(|id| address_of(image, &image.object.symbols[id as usize]));
    symbol.unwrap_or(0).wrapping_add_signed(relocation.addend)
}

#[test]
fn every_reference_in_code_reaches_its_symbol() {
    let mut checked = 0;
    for seed in 0..100 {
        let objects = sample::program(&mut Rng::with_seed(seed));
        let linked = link_all(&objects, &LinkOptions::default()).unwrap();
        let image = Image::parse(&linked).unwrap();
        let (_, start, text) = loaded_sections(&image).into_iter().find(|(name, ..)| **name == *b".text").unwrap();
        for &Relocation { offset, kind, symbol, addend } in &objects[0].sections[0].relocations {
            let name = &objects[0].symbols[symbol.unwrap() as usize].name;
            let target = address_of(&image, image.object.symbols.iter().find(|found| found.name == *name).unwrap());
            let field = i32::from_le_bytes(*text.bytes()[offset as usize..].first_chunk().unwrap());
            let pointed_at = (start + offset).wrapping_add_signed(i64::from(field) - addend);
            let reached = match kind {
                R_AMDGPU_REL32 | R_AMDGPU_REL32_LO | R_AMDGPU_REL64 => pointed_at,
                R_AMDGPU_GOTPCREL | R_AMDGPU_GOTPCREL32_LO => loaded_pointer(&image, pointed_at),
                _ => continue,
            };
            assert_eq!(reached, target.unwrap_or(0), "seed {seed}, offset {offset}");
            checked += 1;
        }
    }
    assert!(checked > 1000);
}

#[test]
fn both_hash_tables_find_exactly_the_exported_symbols() {
    for seed in 0..100 {
        let objects = sample::program(&mut Rng::with_seed(seed));
        let linked = &link_all(&objects, &LinkOptions::default()).unwrap()[..];
        let sections = FileHeader64::<LE>::parse(linked).unwrap().sections(LE, linked).unwrap();
        let symbols = sections.symbols(LE, linked, object::elf::SHT_DYNSYM).unwrap();
        let (gnu, _) = sections.gnu_hash(LE, linked).unwrap().unwrap();
        let (plain, _) = sections.hash(LE, linked).unwrap().unwrap();
        let versions = VersionTable::default();
        let defined = objects.iter().flat_map(|object| &object.symbols).filter(|s| s.place != SymbolPlace::Undefined);
        for Symbol { name, binding, visibility, .. } in defined {
            let by_gnu = gnu.find(LE, name, object::elf::gnu_hash(name), None, &symbols, &versions);
            let by_plain = plain.find(LE, name, object::elf::hash(name), None, &symbols, &versions);
            let is_exported = *binding != STB_LOCAL && *visibility != STV_HIDDEN;
            assert_eq!([by_gnu.is_some(), by_plain.is_some()], [is_exported; 2], "seed {seed}");
        }
    }
}

#[test]
fn a_build_id_follows_the_contents() {
    let options = LinkOptions { build_id: Some(BuildId::Hash(20)), ..LinkOptions::default() };
    let id = |byte| {
        let sections = vec![sample::section(".text", sample::CODE, &[byte])];
        let linked = link_all(&[Object { header: sample::header("gfx900"), sections, ..Object::default() }], &options);
        let linked = linked.unwrap();
        let image = Image::parse(&linked).unwrap();
        Note::parse_all(image.object.sections[1].data.bytes()).unwrap()[0].data.to_vec()
    };
    assert!(id(1).len() == 20 && id(1) == id(1) && id(1) != id(2));
}

#[test]
fn an_input_keeps_its_build_id_only_when_it_is_linked_alone() {
    let sections = vec![Section { kind: SHT_NOTE, ..sample::section(".note.gnu.build-id", SHF_ALLOC, &[7; 20]) }];
    let object = Object { header: sample::header("gfx900"), sections, ..Object::default() };
    let is_kept = |count, options| {
        let linked = link_all(&vec![object.clone(); count], &options).unwrap();
        linked.windows(20).any(|bytes| bytes == [7; 20])
    };
    assert!(is_kept(1, LinkOptions::default()) && !is_kept(2, LinkOptions::default()));
    assert!(!is_kept(1, LinkOptions { drop_build_id: true, ..LinkOptions::default() }));
    assert!(!is_kept(1, LinkOptions { build_id: Some(BuildId::Hash(8)), ..LinkOptions::default() }));
}

#[test]
fn a_marker_section_asks_for_page_aligned_segments() {
    let sections =
        vec![sample::section(".text", sample::CODE, &[1]), sample::section(PAGE_ALIGNED_SEGMENTS, SHF_EXCLUDE, &[])];
    let linked = Object { header: sample::header("gfx900"), sections, ..Object::default() }.link().unwrap();
    let sections = loaded_sections(&Image::parse(&linked).unwrap());
    assert_eq!(sections.iter().find(|(name, ..)| **name == *b".text").unwrap().1, 0x1000);
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_programs_map_as_with_lld() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..300 {
        let objects = sample::program(&mut Rng::with_seed(seed));
        let options = LinkOptions { gc_sections: seed % 3 == 0, symbolic: seed % 5 == 0, ..LinkOptions::default() };
        let is_lazy = |number| number > 0 && seed % 2 == 0;
        let mut lld = Command::new("ld.lld-22");
        lld.current_dir(&folder).args(["-shared", "-o", "out"]);
        lld.args(options.gc_sections.then_some("--gc-sections")).args(options.symbolic.then_some("-Bsymbolic"));
        for (number, object) in objects.iter().enumerate() {
            std::fs::write(folder.path().join(number.to_string()), object.to_elf()).unwrap();
            lld.args(is_lazy(number).then_some("--start-lib")).arg(number.to_string());
            lld.args(is_lazy(number).then_some("--end-lib"));
        }
        let inputs =
            objects.iter().enumerate().map(|(number, object)| Input { name: "", object, lazy: is_lazy(number) });
        let ours = link(&inputs.collect::<Vec<_>>(), &options);
        assert_eq!(ours.is_ok(), lld.output().unwrap().status.success(), "seed {seed}: {:?}", ours.err());
        let Ok(ours) = ours else { continue };
        let theirs = std::fs::read(folder.path().join("out")).unwrap();
        let [our_sections, their_sections] = [&ours, &theirs].map(|file| loaded_sections(&Image::parse(file).unwrap()));
        for (ours, theirs) in our_sections.iter().zip(&their_sections) {
            assert!(ours == theirs, "seed {seed}: {}", String::from_utf8_lossy(&theirs.0));
        }
        let segments =
            |file| object::bytes_of_slice(FileHeader64::<LE>::parse(file).unwrap().program_headers(LE, file).unwrap());
        assert!(
            our_sections.len() == their_sections.len() && segments(&ours[..]) == segments(&theirs[..]),
            "seed {seed}"
        );
    }
}
