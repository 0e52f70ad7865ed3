//! Each file in `debug` is assembled once for each of its `// mc: FLAGS` lines.

use wavesmith_object::abi::STT_SECTION;
use wavesmith_object::{Object, Relocation, Section, SymbolPlace};

use crate::workspace::{LLVM, OURS, Tools, Workspace, cases, check_expected, digest};

/// What a relocation refers to, by section and offset where it can be known.
fn describe_relocation(object: &Object<'_>, relocation: &Relocation) -> String {
    let symbol = &object.symbols[relocation.symbol.unwrap() as usize];
    let name = match symbol.place {
        SymbolPlace::Section(id) if symbol.kind == STT_SECTION => &object.sections[id as usize].name,
        _ => &symbol.name,
    };
    format!("{} {} {}+{};", relocation.offset, relocation.kind, name.escape_ascii(), relocation.addend)
}

fn describe(file: &[u8]) -> String {
    let object = Object::parse(file).unwrap();
    // The producer's name makes `.debug_info` differ. llvm-dwarfdump compares that section.
    let sections = object.sections.iter().filter(|section| *section.name != *b".debug_info");
    let lines = sections.map(|Section { name, flags, alignment, data, relocations, .. }| {
        let relocations: String =
            relocations.iter().map(|relocation| describe_relocation(&object, relocation)).collect();
        let (name, size, bytes) = (String::from_utf8_lossy(name), data.size(), digest(data.bytes()));
        format!("  {name:16} {flags:#4x} {alignment:3} {size:7} {bytes:08x} {:08x}\n", digest(relocations.as_bytes()))
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines.concat()
}

fn flag_lines(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| line.strip_prefix("// mc:"))
}

fn assemble_cases(tools: &Tools) {
    let workspace = Workspace::new();
    for (path, source) in cases("debug") {
        let descriptions = flag_lines(&source).map(|flags| {
            workspace.assemble(tools, "case", flags, &source);
            format!("mc{flags}\n{}", describe(&workspace.read("case.o")))
        });
        check_expected(&path, tools, &descriptions.collect::<String>());
    }
}

#[test]
fn cases_give_the_expected_sections() {
    assemble_cases(&OURS);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_expected_sections_are_those_of_llvm() {
    assemble_cases(&LLVM);
}

/// The entries of `.debug_info`, without their offsets and the producer.
fn entries(workspace: &Workspace) -> Vec<String> {
    let dump = workspace.run("llvm-dwarfdump-22 --debug-info --show-form case.o");
    let lines = dump.lines().filter(|line| !line.contains("DW_AT_producer") && !line.contains("Compile Unit"));
    lines.map(|line| if line.starts_with("0x") { &line[11..] } else { line }.to_owned()).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_source_is_described_as_llvm_describes_it() {
    let (workspace, source) = (Workspace::new(), include_str!("debug/source.s"));
    for flags in flag_lines(source) {
        let [ours, theirs] = [OURS, LLVM].map(|tools| {
            workspace.assemble(&tools, "case", flags, source);
            entries(&workspace)
        });
        assert!(theirs.len() > 10);
        assert_eq!(ours, theirs, "{flags}");
    }
}

#[test]
fn included_lines_are_given_their_own_file() {
    let workspace = Workspace::new();
    workspace.write("part.inc", "\n\n\ns_nop 0\n");
    workspace.assemble(&OURS, "case", "-g", "s_nop 0\n.include \"part.inc\"\n");
    let file = workspace.read("case.o");
    let object = Object::parse(&file).unwrap();
    let table = object.sections.iter().find(|section| *section.name == *b".debug_line").unwrap().data.bytes();
    assert!(table[29..].starts_with(b"case.s\0\0\0\0part.inc\0"));
    // A row, file 2, a row one word and three lines on, one more word, and the end.
    assert!(table.ends_with(&[1, 4, 2, 0x23, 2, 1, 0, 1, 1]));
}

#[test]
fn a_file_without_a_number_adds_nothing() {
    let workspace = Workspace::new();
    workspace.assemble(&OURS, "with", "", ".file \"a.c\"");
    workspace.assemble(&OURS, "without", "", "");
    assert_eq!(workspace.read("with.o"), workspace.read("without.o"));
}

#[test]
fn mistakes_are_reported_at_their_lines() {
    let workspace = Workspace::new();
    let in_frame = |line: &str| format!(".cfi_startproc\n{line}\n.cfi_endproc");
    for (source, expected) in [
        (".loc 1 2".to_owned(), "1:6: error: file number 1 has not been given a name"),
        (".file 1 \"a\"\n.loc 0 2".to_owned(), "2:6: error: file number 0 has not been given a name"),
        (".file 1 \"a\"\n.file 1 \"b\"".to_owned(), "2:7: error: file number 1 is already taken"),
        (".file 4000000000 \"a\"".to_owned(), "1:1: error: file numbers skip 1"),
        (".file 1 \"a\\0b\"".to_owned(), "1:9: error: a string in debug information cannot hold NUL"),
        (".file 1 \"a\" md5 12g".to_owned(), "1:17: error: expected a checksum"),
        (".file 1 \"a\"\n.loc 1 4294967296".to_owned(), "2:8: error: expected a line number, from 0 to 4294967295"),
        (".file 1 \"a\"\n.loc 1 2 is_stm 0".to_owned(), "2:10: error: `.loc` has no option `is_stm`"),
        ("x:\n.loc_label x".to_owned(), "2:12: error: `x` is already defined"),
        (".cfi_offset 1, 4".to_owned(), "1:1: error: this must be between `.cfi_startproc` and `.cfi_endproc`"),
        ("\n.cfi_startproc".to_owned(), "2:1: error: this frame has no `.cfi_endproc`"),
        (".cfi_sections .sframe".to_owned(), "1:15: error: expected `.eh_frame` or `.debug_frame`"),
        (in_frame(".cfi_startproc"), "2:1: error: the frame before this one has no `.cfi_endproc`"),
        (in_frame(".cfi_undefined vcc"), "2:16: error: expected a register that has a DWARF number"),
        (in_frame(".cfi_offset v1, 6"), "only multiples of 4 can be encoded [strict:field-overflow]"),
        (in_frame(".cfi_escape 256"), "[strict:data-overflow]"),
        (in_frame(".cfi_lsda 1, x"), "2:11: error: expected the encoding of a fixed-size pointer"),
    ] {
        workspace.write("case.s", &source);
        let errors = workspace.fail(&format!("wavesmith mc {} case.s -o case.o", Workspace::MC_FLAGS));
        assert!(errors.contains(expected), "{source}\n{errors}");
    }
}

/// Rows and frame rules at random distances, in two sections.
fn random_source(rng: &mut fastrand::Rng) -> String {
    let mut source = ".file 1 \"a.c\"\n.file 2 \"d/b.c\"\n.cfi_sections .eh_frame, .debug_frame\n".to_owned();
    for _ in 0..rng.u8(1..6) {
        source += &format!(".section .text.{}\n.cfi_startproc\n", rng.u8(..2));
        for _ in 0..rng.u8(..60) {
            let (small, register) = (rng.i32(-40..40), rng.u32(..130));
            source += &match rng.u8(..10) {
                0..3 => format!(".loc {} {} {}\n", rng.u8(1..3), 40 + small / 3, rng.u8(..3)),
                3 => format!(".loc 1 {} is_stmt {} discriminator {register}\n", rng.u16(..), rng.u8(..2)),
                4 => format!(".zero {}\n", 4 * register),
                5 => format!(".p2align {}\n", rng.u8(2..7)),
                6 => format!(".cfi_rel_offset {register}, {}\n", 4 * small),
                7 => format!(".cfi_adjust_cfa_offset {}\n", 4 * register),
                _ => "s_nop 0\n".to_owned(),
            };
        }
        source += ".cfi_endproc\n";
    }
    source
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_sources_give_the_sections_of_llvm() {
    let workspace = Workspace::new();
    for seed in 0..100 {
        let source = random_source(&mut fastrand::Rng::with_seed(seed));
        let [ours, theirs] = [OURS, LLVM].map(|tools| {
            workspace.assemble(&tools, "case", &format!("-dwarf-version={}", 2 + seed % 4), &source);
            describe(&workspace.read("case.o"))
        });
        assert_eq!(ours, theirs, "seed {seed}");
    }
}
