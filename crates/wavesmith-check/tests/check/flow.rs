//! Paths, functions, and what a report says.

use wavesmith_asm::{NoFiles, Options, assemble};
use wavesmith_check::{check_binary, rule_names};

use crate::{check, check_allowing, expect_fixes};

const WAIT: &str = "s_waitcnt lgkmcnt(0)";

#[test]
#[rustfmt::skip]
fn follows_every_path() {
    let long_jump = "s_getpc_b64 s[4:5]|here:|s_add_u32 s4, s4, far-here|s_addc_u32 s5, s5, 0|s_setpc_b64 s[4:5]";
    expect_fixes(&[
        ("gfx942", "ds_read_b32 v1, v0|s_cbranch_scc0 skip|s_waitcnt 0|skip:|v_mov_b32 v2, v1", WAIT),
        ("gfx942", "ds_read_b32 v1, v0|s_cbranch_scc0 skip|ds_read_b32 v3, v0|skip:|s_waitcnt lgkmcnt(1)|v_mov_b32 v2, v1", WAIT),
        ("gfx942", "again:|v_mov_b32 v2, v1|ds_read_b32 v1, v0|s_cbranch_scc0 again", WAIT),
        ("gfx942", "ds_read_b32 v1, v0|s_endpgm|v_mov_b32 v2, v1", ""),
        ("gfx942", "ds_read_b32 v1, v0|.globl middle|middle:|v_mov_b32 v2, v1", WAIT),
        ("gfx942", "s_nop 0|back:|v_mov_b32 v2, v1|s_endpgm|.globl next|next:|ds_read_b32 v1, v0|s_branch back", WAIT),
        ("gfx942", &format!("ds_read_b32 v1, v0|{long_jump}|s_endpgm|far:|v_mov_b32 v2, v1"), WAIT),
    ]);
}

#[test]
#[rustfmt::skip]
fn functions_keep_the_calling_convention() {
    expect_fixes(&[
        ("gfx942", "ds_read_b32 v1, v0|s_swappc_b64 s[30:31], s[4:5]|v_mov_b32 v2, v1", ""),
        ("gfx942", "v_mov_b32 v0, v1|s_setpc_b64 s[30:31]", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
        ("gfx942", "s_waitcnt 0|ds_read_b32 v0, v0|s_setpc_b64 s[30:31]", WAIT),
    ]);
}

#[test]
fn says_what_it_cannot_check() {
    for (target, source, reason) in [
        ("gfx942", "s_setpc_b64 s[4:5]", "a jump through a register"),
        ("gfx942", "s_swappc_b64 s[6:7], s[4:5]", "outside the calling convention"),
        ("gfx942", "s_branch 100", "leads to no instruction"),
        ("gfx942", ".long 0xffffffff|s_endpgm", "not an instruction"),
        ("gfx803", "s_endpgm", "no wait-state rules on gfx803"),
    ] {
        let report = check(target, source);
        assert!(matches!(&report.unchecked[..], [note] if note.message.contains(reason)), "{source}: {report:?}");
    }
    assert_eq!(check("gfx942", "s_endpgm").unchecked, []);
}

#[test]
fn a_rule_can_be_allowed_everywhere_or_on_a_line() {
    let lines = |source: &str, allowed: &[String]| -> Vec<_> {
        let findings = check_allowing("gfx942", source, allowed).findings;
        findings.into_iter().map(|finding| finding.diagnostic.place.unwrap().line).collect()
    };
    let uses = |comment| format!("ds_read_b32 v1, v0|v_mov_b32 v2, v1 {comment}|v_mov_b32 v3, v1");
    assert_eq!(lines(&uses(""), &[]), [2]);
    assert_eq!(lines(&uses(""), &["missing-wait".into()]), [0; 0]);
    assert_eq!(lines(&uses("; wavesmith: allow dpp"), &[]), [2]);
    assert_eq!(lines(&uses("// wavesmith: allow dpp, missing-wait"), &[]), [3]);
    let in_macro = ".macro use|v_mov_b32 v2, v1|.endm|ds_read_b32 v1, v0|use ; wavesmith: allow missing-wait";
    assert_eq!(lines(in_macro, &[]), [0; 0]);
}

#[test]
fn each_rule_has_one_name_and_is_documented() {
    let manual = include_str!("../../../../docs/checking.md");
    for name in rule_names() {
        assert_eq!(rule_names().filter(|&other| other == name).count(), 1, "{name}");
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn source_findings_show_both_lines_and_their_macros() {
    let source = ".macro fetch|ds_read_b32 v1, v0|.endm|.macro use|v_mov_b32 v2, v1|.endm|fetch|use";
    let diagnostic = check("gfx942", source).findings.remove(0).diagnostic;
    assert_eq!(diagnostic.message, "`v_mov_b32` reads v1 while `ds_read_b32` may still be loading it [missing-wait]");
    assert_eq!((diagnostic.place.unwrap().line, diagnostic.trace[0].place.line), (5, 8));
    assert_eq!(diagnostic.labels.iter().map(|label| label.place.line).collect::<Vec<_>>(), [2, 7]);
}

#[test]
fn binary_findings_name_the_function_and_the_offsets() {
    let options = Options { target: Some("gfx942".parse().unwrap()), ..Options::default() };
    let source = b"s_endpgm\n.globl scale\nscale: s_nop 0\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm";
    let file = assemble("k.s", source, &options, &mut NoFiles).object.unwrap().link().unwrap();
    let finding = check_binary(&file, &[]).unwrap().findings.remove(0);
    assert_eq!((finding.function.as_str(), finding.offset, finding.cause_offset), ("scale", 12, 4));
    assert_eq!(
        finding.diagnostic.message,
        "scale+0xc (gfx942): `v_mov_b32_e32 v2, v1` reads v1 while `ds_read_b32 v1, v0` at +0x4 may still be loading \
         it [missing-wait]"
    );
    assert!(check_binary(&file[..file.len() / 2], &[]).is_err());
}
