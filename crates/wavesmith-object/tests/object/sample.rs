//! Objects to test with.

use std::borrow::Cow;

use fastrand::Rng;
use wavesmith_object::abi::*;
use wavesmith_object::*;

pub const CODE: u64 = SHF_ALLOC | SHF_EXECINSTR;
pub const DATA: u64 = SHF_ALLOC | SHF_WRITE;
pub const STRINGS: u64 = SHF_ALLOC | SHF_MERGE | SHF_STRINGS;

pub fn header(target_id: &str) -> Header {
    Header::new(&target_id.parse().unwrap(), Os::Hsa, 5)
}

pub fn section(name: &str, flags: u64, bytes: &[u8]) -> Section<'static> {
    Section {
        name: name.as_bytes().to_vec().into(),
        kind: SHT_PROGBITS,
        flags,
        alignment: 1,
        entry_size: u64::from(flags & SHF_STRINGS != 0),
        linked_to: None,
        data: SectionData::Bytes(bytes.to_vec().into()),
        relocations: Vec::new(),
    }
}

pub fn symbol(name: &str, binding: u8, visibility: u8, place: SymbolPlace, value: u64) -> Symbol<'static> {
    Symbol { name: name.as_bytes().to_vec().into(), binding, kind: STT_NOTYPE, visibility, place, value, size: 0 }
}

pub fn link_all(objects: &[Object<'_>], options: &LinkOptions) -> Result<Vec<u8>, LinkErrors> {
    let names = ["a.o", "b.o", "c.o", "d.o"];
    let inputs: Vec<_> = objects.iter().zip(names).map(|(object, name)| Input { name, object, lazy: false }).collect();
    link(&inputs, options)
}

#[rustfmt::skip]
const SECTIONS: [(&str, u64); 12] = [
    (".text", CODE), (".text.f", CODE), (".rodata", SHF_ALLOC), (".rodata.str", STRINGS), (".strings", STRINGS),
    (".data", DATA), (".data.rel.ro.x", DATA), (".bss", DATA), (".bss.x", DATA), (".table", DATA),
    (".note", SHF_ALLOC), (".debug_info", 0),
];
const WORDS: [&str; 6] = ["", "a", "wave", "smith", "a longer string than the others", "lane"];

/// What all the objects of a program agree on about a global symbol.
struct Plan {
    name: String,
    visibility: u8,
    /// The object with the strong definition, if there is one.
    owner: Option<usize>,
}

/// One to four objects that link. Their first section is `.text`.
pub fn program(rng: &mut Rng) -> Vec<Object<'static>> {
    let count = rng.usize(1..=4);
    let plans = (0..rng.usize(..40)).map(|number| {
        let owner = (rng.u8(..4) > 0).then(|| rng.usize(..count));
        let visibility = owner.map_or(STV_DEFAULT, |_| [STV_DEFAULT, STV_PROTECTED, STV_HIDDEN][rng.usize(..3)]);
        Plan { name: format!("{}{number}", rng.alphabetic()), visibility, owner }
    });
    let plans: Vec<_> = plans.collect();
    (0..count).map(|number| object(rng, number, &plans)).collect()
}

fn object(rng: &mut Rng, number: usize, plans: &[Plan]) -> Object<'static> {
    let kinds: Vec<_> =
        [SECTIONS[0]].into_iter().chain(rng.choose_multiple(SECTIONS, rng.clone().usize(..9))).collect();
    let sections: Vec<_> = kinds.into_iter().map(|(name, flags)| random_section(rng, name, flags)).collect();
    let mut symbols = Vec::new();
    for local in 0..rng.usize(1..5) {
        let (place, value) = random_place(rng, &sections);
        symbols.push(symbol(&format!("local{number}_{local}"), STB_LOCAL, STV_DEFAULT, place, value));
    }
    for plan in plans {
        let (binding, (place, value)) = match rng.u8(..8) {
            _ if plan.owner == Some(number) => (STB_GLOBAL, random_place(rng, &sections)),
            0 => (STB_WEAK, random_place(rng, &sections)),
            1 => (STB_GLOBAL, (SymbolPlace::Common, 1 << rng.u8(..6))),
            2 => (STB_WEAK, (SymbolPlace::Undefined, 0)),
            3 | 4 => (STB_GLOBAL, (SymbolPlace::Undefined, 0)),
            _ => continue,
        };
        symbols.push(Symbol { size: rng.u64(1..20), ..symbol(&plan.name, binding, plan.visibility, place, value) });
    }
    let mut object = Object { header: header("gfx942"), sections, symbols, groups: Vec::new() };
    for section in object.sections.iter_mut().filter(|section| section.kind == SHT_PROGBITS && section.entry_size == 0)
    {
        for offset in (0..section.data.size() / 8).map(|word| word * 8) {
            let relocation = rng.bool().then(|| random_relocation(rng, section.flags, offset, &object.symbols));
            section.relocations.extend(relocation);
        }
    }
    object
}

fn random_section(rng: &mut Rng, name: &str, flags: u64) -> Section<'static> {
    let bytes: Vec<u8> = match flags {
        STRINGS => (0..rng.usize(1..6)).flat_map(|_| WORDS[rng.usize(..WORDS.len())].bytes().chain([0])).collect(),
        _ => (0..[0, 5, 24, 64, 3000][rng.usize(..5)]).map(|_| rng.u8(..)).collect(),
    };
    let plain = Section { alignment: [1, 4, 4, 8, 256, 8192][rng.usize(..6)], ..section(name, flags, &bytes) };
    match name {
        ".bss" | ".bss.x" => Section { kind: SHT_NOBITS, data: SectionData::Zeros(bytes.len() as u64), ..plain },
        ".note" => Section { kind: SHT_NOTE, ..plain },
        _ => plain,
    }
}

fn random_place(rng: &mut Rng, sections: &[Section<'_>]) -> (SymbolPlace, u64) {
    let id = Some(rng.usize(..sections.len())).filter(|&id| sections[id].flags & SHF_ALLOC != 0).unwrap_or(0);
    (SymbolPlace::Section(id as SectionId), rng.u64(..sections[id].data.size().max(1)))
}

fn random_relocation(rng: &mut Rng, flags: u64, offset: u64, symbols: &[Symbol<'_>]) -> Relocation {
    let id = rng.usize(..symbols.len());
    let is_fixed = symbols[id].binding == STB_LOCAL || symbols[id].visibility != STV_DEFAULT;
    let kinds: &[u32] = match flags {
        0 => &[R_AMDGPU_ABS32, R_AMDGPU_ABS64],
        DATA => &[R_AMDGPU_ABS64],
        _ if is_fixed && rng.bool() => &[R_AMDGPU_REL32, R_AMDGPU_REL32_LO, R_AMDGPU_REL32_HI, R_AMDGPU_REL64],
        _ => &[R_AMDGPU_GOTPCREL, R_AMDGPU_GOTPCREL32_LO, R_AMDGPU_GOTPCREL32_HI],
    };
    Relocation { offset, kind: kinds[rng.usize(..kinds.len())], symbol: Some(id as SymbolId), addend: rng.i64(-16..16) }
}

/// The name, address and contents of each section that is loaded.
pub fn loaded_sections<'a>(image: &Image<'a>) -> Vec<(Cow<'a, [u8]>, u64, SectionData<'a>)> {
    let sections =
        image.object.sections.iter().zip(&image.addresses).filter(|(section, _)| section.flags & SHF_ALLOC != 0);
    sections.map(|(section, &address)| (section.name.clone(), address, section.data.clone())).collect()
}
