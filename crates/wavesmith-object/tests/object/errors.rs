//! What the linker refuses, and how it says so.

use wavesmith_object::abi::*;
use wavesmith_object::*;

use crate::sample::{CODE, DATA, STRINGS, header, link_all, section, symbol};

const IN_TEXT: SymbolPlace = SymbolPlace::Section(0);

fn object(target_id: &str, sections: Vec<Section<'static>>, symbols: Vec<Symbol<'static>>) -> Object<'static> {
    Object { header: header(target_id), sections, symbols, groups: Vec::new() }
}

/// Code with one reference to a symbol.
fn referring(kind: u32, offset: u64, addend: i64, target: Symbol<'static>) -> Object<'static> {
    let mut text = section(".text", CODE, &[0; 16]);
    text.relocations.push(Relocation { offset, kind, symbol: Some(0), addend });
    object("gfx90a", vec![text], vec![target])
}

fn message(objects: &[Object<'_>]) -> String {
    link_all(objects, &LinkOptions::default()).unwrap_err().to_string()
}

#[test]
fn references_that_cannot_work() {
    use ReferenceProblem::*;
    let local = || symbol("x", STB_LOCAL, STV_DEFAULT, IN_TEXT, 0);
    let global = |visibility, place| symbol("x", STB_GLOBAL, visibility, place, 0);
    let cases = [
        (R_AMDGPU_REL32_LO, 4, 0, global(STV_DEFAULT, SymbolPlace::Undefined), Undefined),
        (R_AMDGPU_GOTPCREL, 4, 0, global(STV_HIDDEN, SymbolPlace::Undefined), Undefined),
        (R_AMDGPU_REL32_LO, 4, 0, global(STV_DEFAULT, IN_TEXT), Replaceable),
        (R_AMDGPU_ABS64, 0, 0, local(), NeedsLoadAddress),
        (R_AMDGPU_REL32, 4, 0, global(STV_HIDDEN, SymbolPlace::Absolute), RelativeToConstant),
        (R_AMDGPU_ABS32_LO, 4, 0, global(STV_DEFAULT, SymbolPlace::Lds), Lds),
        (R_AMDGPU_REL32, 0, 1 << 31, local(), Overflow(1 << 31)),
        (R_AMDGPU_ABS32, 0, 1 << 32, global(STV_HIDDEN, SymbolPlace::Absolute), Overflow(1 << 32)),
        (R_AMDGPU_REL16, 0, 4 + (4 << 15), local(), Overflow(1 << 15)),
        (R_AMDGPU_REL16, 0, 6, local(), Misaligned(6)),
        (R_AMDGPU_REL32, 13, 0, local(), OutsideSection),
        (12, 0, 0, local(), UnknownKind),
    ];
    for (kind, offset, addend, target, expected) in cases {
        let errors = referring(kind, offset, addend, target).link().unwrap_err().0;
        std::assert_matches!(errors[..], [LinkError::Reference { problem, .. }] if problem == expected);
    }
}

#[test]
fn an_undefined_symbol_is_left_to_the_loader_unless_that_is_refused() {
    let objects = [referring(R_AMDGPU_GOTPCREL, 4, 0, symbol("f", STB_GLOBAL, STV_DEFAULT, SymbolPlace::Undefined, 0))];
    assert!(link_all(&objects, &LinkOptions::default()).is_ok());
    let errors = link_all(&objects, &LinkOptions { no_undefined: true, ..LinkOptions::default() }).unwrap_err();
    assert_eq!(errors.to_string(), "a.o:(.text+0x4): undefined symbol `f`");
}

#[test]
fn duplicate_symbols() {
    let defining = object("gfx90a", vec![section(".text", CODE, &[])], vec![symbol("f", STB_GLOBAL, 0, IN_TEXT, 0)]);
    assert_eq!(message(&[defining.clone(), defining]), "duplicate symbol `f`: defined in a.o and in b.o");
}

#[test]
fn mixed_targets() {
    let objects = ["gfx90a", "gfx90a:xnack+", "gfx90a:xnack-"].map(|id| object(id, vec![], vec![]));
    assert_eq!(
        message(&objects),
        "cannot link objects for different targets: b.o is for gfx90a:xnack+ (code object version 5), \
         but c.o is for gfx90a:xnack- (code object version 5)"
    );
    assert_eq!(Header::parse(&link_all(&objects[..2], &LinkOptions::default()).unwrap()), Ok(objects[1].header));
    assert!(message(&[objects[0].clone(), object("gfx942", vec![], vec![])]).contains("b.o is for gfx942"));
}

#[test]
fn sections_that_cannot_be_placed() {
    let data = || section(".x", DATA, &[1]);
    let cases = [
        (section(".x", STRINGS, b"no end"), "a.o:(.x): the last string does not end with NUL"),
        (Section { alignment: 3, ..data() }, "a.o:(.x): the alignment is not a power of two"),
        (section(".eh_frame", SHF_ALLOC, &[9, 0, 0, 0]), "a frame record runs past the end"),
        (Section { alignment: 1 << 40, ..data() }, "1 GiB of padding"),
        (Section { kind: SHT_NOBITS, data: SectionData::Zeros(u64::MAX), ..data() }, "128 TiB of addresses"),
    ];
    for (section, expected) in cases {
        let message = message(&[object("gfx900", vec![section], vec![])]);
        assert!(message.contains(expected), "{message}");
    }
}
