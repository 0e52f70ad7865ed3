use std::io;

use fastrand::Rng;
use wavesmith_asm::File;

use crate::*;

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = ".macro m n\n.byte \\n ; größe\n.endm\nm 2\nm 3";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect();
    let saved: [Vec<u8>; 6] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        text.chars().map(|character| character as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for saved in saved {
        assert_eq!(finished(assemble("test.s", &saved, &options("gfx900"), &mut NoFiles)), object(text));
    }
}

#[test]
fn strings_keep_bytes_that_are_not_utf_8() {
    let object = finished(assemble("test.s", b".ascii \"\xf6\"", &options("gfx900"), &mut NoFiles));
    assert_eq!(section(&object, ".text").data.bytes(), [0xf6]);
}

#[test]
fn files_come_only_from_the_resolver() {
    let source = ".include \"a\"\n.include \"a\"\n.incbin \"b\", 1, 2";
    let mut resolver = |name: &str, parent: &str| -> io::Result<File> {
        let contents = if name == "a" { ".byte 1" } else { "wxyz" }.into();
        Ok(File { name: format!("{parent}/{name}"), contents })
    };
    let assembly = assemble("main", source.as_bytes(), &options("gfx900"), &mut resolver);
    assert_eq!(assembly.files_read, ["main/a", "main/b"]);
    assert_eq!(section(&finished(assembly), ".text").data.bytes(), b"\x01\x01xy");
    assert_refused(source, "may not read files");
}

#[test]
fn any_jumble_gives_an_object_or_an_error() {
    let pieces: Vec<_> =
        ".macro m a¦.endm¦m¦\\a¦\\@¦.rept 2¦.irp a,¦.irpc a,¦.endr¦.if¦.ifc¦.else¦.endif¦.exitm¦.altmacro¦\
        .byte¦.quad¦.ascii¦.float¦.fill¦.org¦.uleb128¦.p2align¦.section¦.bss¦.size¦.set¦.comm¦.reloc¦.globl¦s_branch¦\
        s_mov_b32 s0,¦a¦b¦a:¦b:¦1:¦1f¦1b¦.¦=¦,¦,¦1¦0¦-¦+¦*¦/¦%¦<¦>¦(¦)¦\"¦'¦\\¦/*¦*/¦;¦@rel64¦é"
            .split('¦')
            .collect();
    let mut rng = Rng::with_seed(3);
    for _ in 0..5000 {
        let piece = |_| [pieces[rng.usize(..pieces.len())], ["", " ", " ", "\n"][rng.usize(..4)]].concat();
        let source: String = (0..12).map(piece).collect();
        let assembly = std::panic::catch_unwind(|| assembly(&source)).unwrap_or_else(|_| panic!("{source:?}"));
        let has_error = assembly.diagnostics.iter().any(|diagnostic| diagnostic.to_string().contains("error:"));
        assert_eq!(assembly.object.is_none(), has_error, "{source:?}");
    }
}
