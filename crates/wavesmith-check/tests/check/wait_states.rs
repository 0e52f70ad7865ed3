//! Wait states, at each side of the distance that the guides give.

use crate::{check, expect_fixes};

const F16_4: &str = "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[4:7]";
const F16_16: &str = "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[4:7]";
const F16_32: &str = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31]";
const F32_32: &str = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[16:31]";
const F64_16: &str = "v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[8:15]";
const READ: &str = "v_accvgpr_read_b32 v8, a0";
const DPP: &str = "v_add_f32 v2, v1, v3 row_shr:1";

/// The target, the two instructions, the rule, and the wait states between them.
#[rustfmt::skip]
const DISTANCES: &[(&str, &str, &str, &str, u32)] = &[
    ("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", "hardware-register", 2),
    ("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", "s_getreg_b32 s1, hwreg(HW_REG_STATUS)", "", 0),
    ("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0", "v_nop", "hardware-register", 2),
    ("gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", "s_rfe_b64 s[0:1]", "hardware-register", 1),
    ("gfx900", "s_setvskip 1, 0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", "hardware-register", 2),
    ("gfx1201", "s_setprio 1", "s_getreg_b32 s1, hwreg(HW_REG_WAVE_STATE_PRIV)", "hardware-register", 1),
    ("gfx900", "v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v1, vccz", "zero-flag", 5),
    ("gfx900", "v_readfirstlane_b32 s0, v0", "v_readlane_b32 s1, v1, s0", "lane-access", 4),
    ("gfx942", "v_mov_b32 v1, 0", "v_readfirstlane_b32 s1, v1", "lane-access", 1),
    ("gfx942", "v_cmpx_eq_u32 vcc, 0, v0", "v_readfirstlane_b32 s1, v1", "lane-access", 4),
    ("gfx900", "v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v1, v2, v3, v4", "div-fmas", 4),
    ("gfx900", "global_store_dwordx4 v0, v[4:7], s[0:1]", "v_mov_b32 v5, 0", "store-data", 1),
    ("gfx942", "buffer_store_dwordx3 v[4:6], off, s[0:3], 0", "v_mov_b32 v5, 0", "store-data", 2),
    ("gfx942", "buffer_store_dwordx3 v[4:6], off, s[0:3], s4", "v_mov_b32 v5, 0", "", 0),
    ("gfx942", "global_store_dwordx2 v0, v[4:5], s[0:1]", "v_mov_b32 v5, 0", "", 0),
    ("gfx900", "v_readfirstlane_b32 s1, v0", "global_load_dword v1, v0, s[0:1]", "sgpr-to-memory", 5),
    ("gfx942", "v_readfirstlane_b32 s1, v0", "v_mov_b32 v1, s1", "sgpr-to-valu", 2),
    ("gfx90a", "v_readfirstlane_b32 s1, v0", "v_mov_b32 v1, s1", "", 0),
    ("gfx942", "v_add_co_u32 v0, vcc, v1, v2", "v_addc_co_u32 v3, vcc, v4, v5, vcc", "", 0),
    ("gfx942", "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v1, v2, v3, vcc", "", 0),
    ("gfx900", "s_mov_b32 m0, 0", "s_movrels_b32 s0, s1", "m0", 1),
    ("gfx900", "s_mov_b32 m0, 0", "ds_add_u32 v0, v1 gds", "m0", 1),
    ("gfx942", "s_mov_b32 m0, 0", "global_load_lds_dword v0, s[0:1]", "m0", 1),
    ("gfx942", "s_mov_b32 m0, 0", "buffer_load_dword v0, s[0:3], 0 offen lds", "", 0),
    ("gfx900", "v_mov_b32 v1, 0", DPP, "dpp", 2),
    ("gfx900", "v_mov_b32 v3, 0", DPP, "", 0),
    ("gfx900", "v_cmpx_eq_u32 vcc, 0, v0", DPP, "dpp", 5),
    ("gfx1030", "v_mov_b32 v1, 0", DPP, "", 0),
    ("gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_mov_b32 v2, v1", "shifted-result", 1),
    ("gfx942", "v_fma_f16 v1, v0, v0, v0 op_sel:[0,0,0,1]", "v_mov_b32 v2, v1", "shifted-result", 1),
    ("gfx942", "v_exp_f32 v1, v0", "v_mov_b32 v2, v1", "transcendental", 1),
    ("gfx942", "v_exp_f32 v1, v0", "v_log_f32 v2, v1", "", 0),
    ("gfx950", "v_mov_b32 v1, 0", "v_permlane32_swap_b32 v0, v1", "permlane", 2),
    ("gfx90a", "v_dot2_f32_f16 v1, v2, v3, v1", "v_dot2_f32_f16 v1, v2, v3, v1", "", 0),
    ("gfx90a", "v_dot2_f32_f16 v1, v2, v3, v1", "v_dot2_f32_f16 v4, v1, v3, v4", "dot-product", 3),
    ("gfx90a", "v_dot2_f32_f16 v1, v2, v3, v1", "ds_write_b32 v0, v1", "dot-product", 3),
    ("gfx90a:xnack+", "s_load_dword s2, s[0:1], 0", "s_load_dword s0, s[4:5], 0", "replayed-clause", 1),
    ("gfx90a:xnack+", "global_load_dword v1, v0, s[0:1]", "global_load_dword v0, v2, s[0:1]", "replayed-clause", 1),
    ("gfx90a:xnack+", "global_store_dword v0, v1, s[0:1]", "global_load_dword v0, v2, s[0:1]", "", 0),
    ("gfx90a:xnack-", "s_load_dword s2, s[0:1], 0", "s_load_dword s0, s[4:5], 0", "", 0),
    ("gfx908", "v_mov_b32 v0, 0", F16_16, "mfma-input", 2),
    ("gfx908", "v_accvgpr_write_b32 a4, 0", F16_16, "mfma-input", 1),
    ("gfx942", "v_accvgpr_write_b32 a4, 0", F16_16, "mfma-input", 2),
    ("gfx942", "v_cmpx_eq_u32 vcc, 0, v0", F16_16, "mfma-input", 4),
    ("gfx908", F16_4, READ, "mfma-result", 4),
    ("gfx908", F16_32, READ, "mfma-result", 18),
    ("gfx90a", F16_16, READ, "mfma-result", 11),
    ("gfx90a", F32_32, READ, "mfma-result", 19),
    ("gfx942", F16_4, READ, "mfma-result", 5),
    ("gfx942", F16_16, READ, "mfma-result", 7),
    ("gfx942", F16_32, "ds_write_b32 v0, a3", "mfma-result", 11),
    ("gfx942", F32_32, READ, "mfma-result", 18),
    ("gfx942", F64_16, READ, "mfma-result", 11),
    ("gfx942", F64_16, "ds_write_b32 v0, a3", "mfma-result", 18),
    ("gfx950", F16_16, READ, "mfma-result", 8),
    ("gfx950", F64_16, READ, "mfma-result", 19),
    ("gfx950", F64_16, "v_accvgpr_write_b32 a0, 0", "mfma-result", 11),
    ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], 0", READ, "mfma-result", 12),
    ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[4:7], 0 cbsz:4 blgp:4", READ, "mfma-result", 8),
    ("gfx942", F16_16, "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", "", 0),
    ("gfx942", F16_4, "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[0:3]", "mfma-result", 2),
    ("gfx942", F16_32, "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", "mfma-result", 9),
    ("gfx942", F16_16, "v_mfma_f32_16x16x16f16 a[8:11], a[0:1], v[2:3], 0", "mfma-result", 7),
    ("gfx908", F16_32, "v_accvgpr_write_b32 a16, 0", "mfma-addend", 13),
    ("gfx942", F16_32, "v_accvgpr_write_b32 a16, 0", "mfma-addend", 7),
];

#[test]
fn each_distance_is_exact() {
    for &(target, first, second, rule, needed) in DISTANCES {
        for present in 0..=needed {
            let source = format!("{first}|{}{second}", "s_nop 0|".repeat(present as usize));
            let found: Vec<_> = check(target, &source).findings.iter().map(|it| (it.rule, it.wait_states)).collect();
            let expected = Vec::from_iter((present < needed).then_some((rule, Some((needed, present)))));
            assert_eq!(found, expected, "{target}: {source}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn counts_along_the_shortest_path() {
    expect_fixes(&[
        ("gfx908", &format!("{F16_32}|{READ}"), "s_nop 15\ns_nop 1"),
        ("gfx942", &format!("{F16_16}|s_nop 3|v_nop|{READ}"), "s_nop 1"),
        ("gfx942", &format!("{F16_16}|s_cbranch_scc0 skip|s_nop 7|skip:|{READ}"), "s_nop 5"),
        ("gfx942", &format!("again:|{READ}|{F16_16}|s_cbranch_scc0 again"), "s_nop 5"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_replaced_result_is_no_hazard() {
    expect_fixes(&[
        ("gfx942", "v_readlane_b32 s2, v3, 0|s_and_b32 s2, s2, 7|v_mul_lo_u32 v6, v5, s2", ""),
        ("gfx908", &format!("v_cmpx_eq_u32 vcc, 0, v0|s_mov_b64 exec, -1|{F16_16}"), ""),
        ("gfx90a", &format!("{F16_32}|{F16_4}|{READ}").replace("a[4:7]", "0"), "s_nop 4"),
    ]);
}

#[test]
#[rustfmt::skip]
fn rdna_counts_vector_instructions() {
    let wmma = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
    let dependent = "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]";
    let drain = "s_waitcnt_depctr depctr_va_vdst(0)";
    expect_fixes(&[
        ("gfx1100", &format!("{wmma}|{wmma}"), ""),
        ("gfx1100", &format!("{wmma}|s_nop 7|{dependent}"), "v_nop"),
        ("gfx1201", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]|v_swmmac_f32_16x16x32_f16 v[24:31], v[8:11], v[16:23], v3", "v_nop"),
        ("gfx1100", "v_cmpx_eq_u32 0, v0|s_nop 0|v_permlane16_b32 v1, v2, s0, s1", "v_nop"),
        ("gfx1100", "v_rcp_f32 v1, v0|v_nop|v_mov_b32 v2, v1", drain),
        ("gfx1100", "v_rcp_f32 v1, v0|v_rcp_f32 v3, v0|v_rcp_f32 v4, v0|v_mov_b32 v2, v1", ""),
        ("gfx1151", "v_rcp_f32 v1, v0|v_mov_b32 v2, v1", ""),
        ("gfx1250", "v_rcp_f32 v1, v0|v_mov_b32 v0, 0", "v_nop"),
        ("gfx1250", "v_rcp_f32 v1, v0|v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v3, 0", ""),
        ("gfx1100", "v_mov_b32 v2, v1|v_nop|lds_param_load v1, attr0.x wait_vdst:2", drain),
        ("gfx1100", "v_mov_b32 v2, v1|v_nop|lds_param_load v1, attr0.x wait_vdst:1", ""),
        ("gfx1201", "ds_store_b32 v0, v1|ds_param_load v1, attr0.x wait_vm_vsrc:1", "v_nop"),
        ("gfx1201", "ds_store_b32 v0, v1|ds_param_load v1, attr0.x wait_vm_vsrc:0", ""),
    ]);
}
