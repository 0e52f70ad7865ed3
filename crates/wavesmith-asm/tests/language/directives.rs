use wavesmith_object::SymbolPlace;
use wavesmith_object::abi::*;

use crate::*;

#[test]
fn data_directives_emit_their_bytes() {
    assert_eq!(bytes(r#".ascii "a\1\x41\n" "b", "c""#), b"a\x01A\nbc");
    assert_eq!(bytes(".asciz \"a\"\n.base64 \"YmM=\"\n.fill 2, 3, 0x112233"), b"a\0bc\x33\x22\x11\x33\x22\x11");
    assert_eq!(words(".float 1.5, -inf, nan, 3"), [0x3fc0_0000, 0xff80_0000, 0x7fff_ffff, 0x4040_0000]);
    assert_eq!(words(".octa 0x100000000000000000000000f"), [15, 0, 0, 1]);
}

#[test]
fn numbered_labels_look_back_and_ahead() {
    assert_eq!(bytes("1: .byte 1f-1b\n1: .byte 1f-1b, 0\n1:"), [1, 2, 0]);
}

#[test]
fn ifdef_is_false_for_another_name_of_an_undefined_symbol() {
    assert_eq!(bytes("a = UNDEF\n.ifdef a\n.byte 1\n.endif\na = 0\n.ifdef a\n.byte 2\n.endif"), [2]);
}

#[test]
fn symbols_get_their_attributes() {
    let object = object(
        ".long 0\n.globl f\n.protected f\n.type f,@function\nf: .long 0\n.size f, .-f\n.Lx:\nalias = f\n.comm c, 8, 4",
    );
    let f = symbol(&object, "f").unwrap();
    assert_eq!((f.binding, f.kind, f.visibility, f.value, f.size), (STB_GLOBAL, STT_FUNC, STV_PROTECTED, 4, 4));
    let alias = symbol(&object, "alias").unwrap();
    assert_eq!((alias.binding, alias.kind, alias.value, alias.size), (STB_LOCAL, STT_FUNC, 4, 4));
    assert_eq!(symbol(&object, "c").map(|c| (c.place, c.value, c.size)), Some((SymbolPlace::Common, 16, 8)));
    assert_eq!(symbol(&object, ".Lx"), None);
}

#[test]
fn names_that_share_their_ends_stay_apart() {
    let around = |middle: &str, length: usize| format!("{0}{middle}{0}", "a".repeat(length));
    let names: Vec<_> =
        (1..12).flat_map(|length| ["", "a", "b", "ab", "ba"].map(|middle| around(middle, length))).collect();
    let definitions: String = names.iter().zip(0..).map(|(name, value)| format!(".equiv {name}, {value}\n")).collect();
    assert_eq!(words(&format!("{definitions}.long {}", names.join(","))), (0..55).collect::<Vec<_>>());
}

#[test]
fn quoted_names_hold_any_byte() {
    assert!(symbol(&object(r#""a \"b\"\\\012":"#), "a \"b\"\\\n").is_some());
}

#[test]
fn sections_get_their_attributes_and_groups() {
    let object = object(
        ".section .rodata,#alloc\n.byte 1\n.pushsection .text.f,\"axG\",@progbits,f,comdat\nf:\n.popsection\n\
         .byte 2\n.section .bss.x\n.zero 1<<33\n.previous\n.byte 3",
    );
    assert_eq!(section(&object, ".rodata").data.bytes(), [1, 2, 3]);
    assert_eq!(section(&object, ".text.f").flags, SHF_ALLOC | SHF_EXECINSTR | SHF_GROUP);
    assert_eq!(section(&object, ".bss.x").data.size(), 1 << 33);
    assert_eq!((object.groups[0].comdat, &object.groups[0].members[..]), (true, &[2][..]));
}
