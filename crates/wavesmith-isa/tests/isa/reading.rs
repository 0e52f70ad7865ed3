//! What decoding tells about an instruction, and fields that are filled late.

use wavesmith_isa::{Cursor, FixupKind, Flow, Isa, Number, Printer, Role, Text};
use wavesmith_target::Target;

use crate::{assemble, bytes, isa, source};

fn roles(processor: &str, line: &str, vgpr_msb: u8) -> String {
    let isa = isa(processor);
    let describe = |operand: wavesmith_isa::DecodedOperand| {
        let role = match operand.role {
            Role::Read => "r",
            Role::Write => "w",
            Role::ReadWrite => "rw",
        };
        format!("{role}:{}", operand.operand)
    };
    isa.operands(&assemble(&isa, line), vgpr_msb).map(describe).collect::<Vec<_>>().join(" ")
}

fn listed(isa: &Isa, words: &[&str]) -> String {
    let (mut printer, mut text) = (Printer::new(*isa), Text::new());
    for words in words {
        text.clear();
        printer.print(&isa.decode(&bytes(words)).unwrap(), &mut text);
    }
    text.to_string()
}

#[test]
fn a_gfx6_result_that_has_no_legal_name_is_listed_with_its_real_one() {
    assert_eq!(listed(&isa("gfx600"), &["c03e0204"]), "s_load_dword src_execz /*m0*/, s[2:3], s4");
}

#[test]
fn operands_have_roles() {
    assert_eq!(roles("gfx900", "s_addc_u32 s0, s1, 100", 0), "w:s0 r:s1 r:0x64 rw:src_scc");
    assert_eq!(roles("gfx1100", "v_fmac_f32 v0, -|v1|, 0.5", 0), "rw:v0 r:-|v1| r:0.5 r:exec_lo");
    assert_eq!(roles("gfx900", "buffer_atomic_add v1, off, s[0:3], 0", 0), "r:v1 r:off r:s[0:3] r:0 r:exec");
    assert_eq!(roles("gfx900", "buffer_atomic_add v1, off, s[0:3], 0 glc", 0), "rw:v1 r:off r:s[0:3] r:0 r:exec");
    assert_eq!(roles("gfx900", "v_cndmask_b32 v0, v1, v2", 0), "w:v0 r:v1 r:v2 r:vcc r:exec");
    assert_eq!(roles("gfx1250", "v_add_f32 v0, v1, v2", 0b0100_1000), "w:v256 r:v1 r:v514 r:exec_lo");
}

#[test]
fn branches_tell_their_distance() {
    let isa = isa("gfx942");
    let back = assemble(&isa, "s_cbranch_scc1 -3");
    assert_eq!((back.flow(), back.branch_distance()), (Flow::ConditionalBranch, Some(-8)));
    assert_eq!(assemble(&isa, "s_setpc_b64 s[0:1]").branch_distance(), None);
    let counters: Vec<_> = isa.counters(&assemble(&isa, "s_waitcnt vmcnt(17)")).collect();
    assert_eq!(counters, [("vmcnt", 17, 63), ("expcnt", 7, 7), ("lgkmcnt", 15, 15)]);
}

#[test]
fn listings_follow_llvm_where_source_is_exact() {
    let gfx1200 = Isa::new("gfx1200".parse::<Target>().unwrap());
    assert_eq!(listed(&gfx1200, &["64020702"]), "v_add_f16_e32 v1, v2, v3");
    assert_eq!(source(&gfx1200, &gfx1200.decode(&bytes("64020782")).unwrap()).0, "v_add_f16_e32 v1.l, v2.h, v3.l");

    let gfx900 = isa("gfx900");
    assert_eq!(listed(&gfx900, &["bf8cffff"]), "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15)");
    assert_eq!(source(&gfx900, &gfx900.decode(&bytes("bf8cffff")).unwrap()), ("s_waitcnt 0xffff".to_owned(), true));
    assert_eq!(listed(&isa("gfx600"), &["d3000000 00000000"]), "v_nop_e64");
    assert_eq!(listed(&isa("gfx1250"), &["bf860041", "7e000301"]), "v_mov_b32_e32 v0 /*v256*/, v1 /*v257*/");
}

#[test]
fn an_unknown_opcode_has_the_length_of_its_format() {
    let undecodable = isa("gfx1100").decode(&bytes("d7ff0000 000000ff 12345678")).unwrap_err();
    assert_eq!((undecodable.size, undecodable.opcode), (12, Some(("VOP3", 0x3ff))));
    assert_eq!(isa("gfx900").decode(&bytes("be8000ff")).unwrap_err().size, 8);
}

#[test]
fn loose_decoding_ignores_unused_fields() {
    let (isa, tensor) = (isa("gfx1250"), bytes("d0310000 00000000 7c7c1c18"));
    assert!(isa.decode(&tensor).is_err());
    let text = source(&isa, &isa.decode_loosely(&tensor).unwrap());
    assert_eq!(text, ("tensor_load_to_lds s[24:27], s[28:35], null, null".to_owned(), false));
}

#[test]
fn late_values_are_checked_like_early_ones() {
    let isa = isa("gfx900");
    let fixup = |line: &str| isa.parse_line(line.as_bytes()).unwrap().fixup.unwrap();
    let (literal, branch, mut field) = (fixup("s_mov_b32 s0, later"), fixup("s_branch later"), [0; 4]);
    assert_eq!((literal.kind, literal.offset, branch.kind), (FixupKind::Literal32, 4, FixupKind::Branch));
    literal.apply(-2, &mut field).unwrap();
    assert_eq!(field, [0xfe, 0xff, 0xff, 0xff]);
    assert_eq!(literal.apply(1 << 32, &mut field).unwrap_err().rule, Some("field-overflow"));
    branch.apply(131_072, &mut field).unwrap();
    assert_eq!(field[..2], [0xff, 0x7f]);
    assert!(branch.apply(131_076, &mut field).unwrap_err().message.contains("131076"));
    assert_eq!(branch.apply(6, &mut field).unwrap_err().rule, Some("branch-alignment"));
}

#[test]
fn numbers_have_every_spelling() {
    let number = |text: &str| Cursor::new(text.as_bytes(), 0).number().map_err(|error| error.to_string());
    for (text, value) in [("017", 15), ("0b101", 5), ("0x1F", 31), ("0ffh", 255), ("12ULL", 12), ("1f", 1), ("0b", 0)] {
        assert_eq!(number(text), Ok(Number::Integer(value)), "{text}");
    }
    for (text, value) in [("1.5", 1.5), (".25", 0.25), ("1e3", 1000.0), ("0x1.8p-1", 0.75)] {
        assert_eq!(number(text), Ok(Number::Float(value)), "{text}");
    }
    assert_eq!(number("18446744073709551615"), Ok(Number::Integer(-1)));
    assert_eq!(number("18446744073709551616"), Err("`18446744073709551616` does not fit in 64 bits".to_owned()));
    assert_eq!(number("09"), Err("`09` starts with 0, so it is octal and has no 8 or 9".to_owned()));
}

#[test]
fn the_first_source_sets_the_width_of_a_shared_literal() {
    let gfx1250 = isa("gfx1250");
    assert_eq!(listed(&gfx1250, &["928afffe 000017f2 00000000"]), "s_or_not1_b64 s[10:11], lit64(0x17f2), 0x17f2");
    assert_eq!(gfx1250.decode(&bytes("928afffe 000017f2 00000000")).unwrap().size(), 12);
    assert_eq!(gfx1250.decode(&bytes("928afeff 000017f2 00000000")).unwrap().size(), 8);
}
