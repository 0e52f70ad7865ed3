//! Wait counters.

use crate::{check, expect_fixes};

#[test]
#[rustfmt::skip]
fn finds_the_weakest_wait() {
    expect_fixes(&[
        ("gfx942", "global_load_dword v1, v0, s[0:1]|v_mov_b32 v2, v1", "s_waitcnt vmcnt(0)"),
        ("gfx942", "global_load_dword v1, v0, s[0:1]|v_mov_b32 v1, 0", "s_waitcnt vmcnt(0)"),
        ("gfx942", "global_load_dwordx4 a[4:7], v0, s[0:1]|ds_write_b32 v0, a7", "s_waitcnt vmcnt(0)"),
        ("gfx942", "global_load_dword v1, v0, s[0:1]|v_mov_b32 v0, v2|v_accvgpr_read_b32 v3, a1", ""),
        ("gfx942", "ds_read_b32 v1, v0|ds_read_b32 v2, v0|ds_read_b32 v3, v0|s_waitcnt lgkmcnt(2)|v_mov_b32 v4, v2", "s_waitcnt lgkmcnt(1)"),
        ("gfx942", "ds_read_b32 v1, v0|global_load_dword v2, v0, s[0:1]|v_add_f32 v3, v1, v2", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
        ("gfx942", "ds_read_b32 v1, v0|v_mov_b32 v2, v1|v_mov_b32 v3, v1", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "buffer_atomic_add v1, off, s[0:3], 0 sc0|v_mov_b32 v2, v1", "s_waitcnt vmcnt(0)"),
        ("gfx942", "buffer_atomic_add v1, off, s[0:3], 0|v_mov_b32 v1, 0", ""),
        ("gfx942", "s_load_dwordx2 vcc, s[0:1], 0|v_cndmask_b32 v0, v1, v2, vcc", "s_waitcnt lgkmcnt(0)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn stores_count_with_loads_only_before_gfx10() {
    let source = "global_load_dword v1, v0, s[0:1]|global_store_dword v0, v2, s[0:1]|v_mov_b32 v3, v1";
    expect_fixes(&[
        ("gfx900", source, "s_waitcnt vmcnt(1)"),
        ("gfx1030", source, "s_waitcnt vmcnt(0)"),
        ("gfx1201", source, "s_wait_loadcnt 0"),
        ("gfx1030", "global_load_dword v1, v0, s[0:1]|s_waitcnt_vscnt null, 0|v_mov_b32 v3, v1", "s_waitcnt vmcnt(0)"),
        ("gfx1030", "global_load_dword v1, v0, s[0:1]|s_waitcnt_vmcnt null, 0|v_mov_b32 v3, v1", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn scalar_loads_and_flat_complete_out_of_order() {
    let flat = "flat_load_dword v2, v[0:1]|flat_load_dword v3, v[0:1]|v_mov_b32 v4, v2";
    expect_fixes(&[
        ("gfx942", "s_load_dword s4, s[0:1], 0|s_load_dword s5, s[0:1], 4|s_waitcnt lgkmcnt(1)|s_mov_b32 s6, s4", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "ds_read_b32 v1, v0|s_load_dword s4, s[0:1], 0|s_waitcnt lgkmcnt(1)|v_mov_b32 v2, v1", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "s_load_dword s4, s[0:1], 0|ds_read_b32 v1, v0|ds_read_b32 v2, v0|v_mov_b32 v3, v1", "s_waitcnt lgkmcnt(1)"),
        ("gfx942", "global_load_dword v2, v0, s[0:1]|flat_load_dword v3, v[0:1]|v_mov_b32 v4, v2", "s_waitcnt vmcnt(0)"),
        ("gfx803", flat, "s_waitcnt vmcnt(1)"),
        ("gfx942", flat, "s_waitcnt vmcnt(0) lgkmcnt(0)"),
        ("gfx1100", flat, "s_waitcnt vmcnt(1) lgkmcnt(1)"),
        ("gfx1201", flat, "s_wait_loadcnt 1\ns_wait_dscnt 1"),
    ]);
    let report = check("gfx942", "flat_load_dword v2, v[0:1]|s_waitcnt vmcnt(0)|v_mov_b32 v4, v2");
    assert_eq!(report.findings[0].rule, "flat-wait");
}

#[test]
#[rustfmt::skip]
fn a_load_may_overwrite_one_that_lands_before_it() {
    let twice = "global_load_dword v1, v0, s[0:1]|global_load_dword v1, v0, s[2:3]";
    expect_fixes(&[
        ("gfx942", twice, ""),
        ("gfx1201", twice, "s_wait_loadcnt 0"),
        ("gfx942", "ds_read_b32 v1, v0|global_load_dword v1, v0, s[0:1]", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "s_load_dword s4, s[0:1], 0|s_load_dword s4, s[0:1], 4", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "flat_load_dword v2, v[0:1]|flat_load_dword v2, v[4:5]", "s_waitcnt lgkmcnt(0)"),
        ("gfx942", "flat_load_dword v2, v[0:1]|s_waitcnt lgkmcnt(0)|scratch_load_dword v2, v0, off", ""),
        ("gfx900", "global_load_short_d16 v1, v0, s[0:1]|global_load_short_d16_hi v1, v0, s[2:3]", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn gfx12_has_a_counter_for_each_kind() {
    let sample = "image_sample v4, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D";
    expect_fixes(&[
        ("gfx1201", "s_load_b32 s4, s[0:1], 0|s_wait_dscnt 0|s_mov_b32 s5, s4", "s_wait_kmcnt 0"),
        ("gfx1201", "ds_load_b32 v1, v0|global_load_b32 v2, v0, s[0:1]|s_wait_loadcnt_dscnt 0x100|v_add_f32 v3, v1, v2", "s_wait_loadcnt 0"),
        ("gfx1201", &format!("{sample}|s_wait_loadcnt 0|v_mov_b32 v5, v4"), "s_wait_samplecnt 0"),
        ("gfx1250", "s_set_vgpr_msb 0x40|ds_load_b32 v1, v0|s_set_vgpr_msb 0x4000|v_mov_b32 v2, v1", ""),
        ("gfx1250", "s_set_vgpr_msb 0x40|ds_load_b32 v1, v0|s_set_vgpr_msb 0x4001|s_branch far|s_set_vgpr_msb 0x100|s_endpgm|far:|v_mov_b32 v2, v1", "s_wait_dscnt 0"),
    ]);
}

#[test]
#[rustfmt::skip]
fn exports_hold_their_sources() {
    expect_fixes(&[
        ("gfx1030", "exp mrt0 v0, v1, v2, v3|v_mov_b32 v4, v0", ""),
        ("gfx1030", "exp mrt0 v0, v1, v2, v3|v_mov_b32 v0, 0", "s_waitcnt expcnt(0)"),
        ("gfx1030", "exp mrt0 v0, v1, v2, v3|s_mov_b32 exec_lo, 0", "s_waitcnt expcnt(0)"),
        ("gfx1030", "exp pos0 v0, off, off, off|exp pos1 v1, off, off, off|exp param0 v2, off, off, off|v_mov_b32 v0, 0", "s_waitcnt expcnt(1)"),
        ("gfx600", "buffer_store_dword v1, off, s[0:3], 0|v_mov_b32 v1, 0", "s_waitcnt expcnt(0)"),
        ("gfx600", "buffer_store_dword v1, off, s[0:3], 0|s_waitcnt vmcnt(0)|v_mov_b32 v1, 0", ""),
        ("gfx1100", "lds_param_load v1, attr0.x|v_interp_p10_f32 v2, v1, v0, v1 wait_exp:1", "s_waitcnt expcnt(0)"),
        ("gfx1100", "lds_param_load v1, attr0.x|v_interp_p10_f32 v2, v1, v0, v1 wait_exp:0", ""),
    ]);
}

#[test]
fn a_full_counter_has_let_its_oldest_operation_go() {
    let behind = |count| format!("ds_read_b32 v1, v0|{}v_mov_b32 v2, v1", "ds_write_b32 v0, v0|".repeat(count));
    expect_fixes(&[
        ("gfx942", &behind(14), "s_waitcnt lgkmcnt(14)"),
        ("gfx942", &behind(15), ""),
        ("gfx1030", &behind(62), "s_waitcnt lgkmcnt(62)"),
        ("gfx1030", &behind(300), ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn rdna4_waits_for_pairs_that_the_valu_has_read() {
    expect_fixes(&[
        ("gfx1201", "s_mov_b32 s0, 1|s_mov_b32 s2, s0", ""),
        ("gfx1201", "v_mov_b32 v0, s1|s_mov_b32 s0, 1|s_mov_b32 s2, s0", "s_wait_alu depctr_sa_sdst(0)"),
        ("gfx1201", "v_mov_b32 v0, s1|v_readfirstlane_b32 s0, v1|v_mov_b32 v2, s0", "s_wait_alu depctr_va_sdst(0)"),
        ("gfx1201", "v_mov_b32 v0, vcc_lo|v_cmp_eq_u32 vcc_lo, 0, v1|v_cndmask_b32 v2, v3, v4, vcc_lo", "s_wait_alu depctr_va_vcc(0)"),
        ("gfx1100", "v_mov_b32 v0, s1|s_mov_b32 s0, 1|s_mov_b32 s2, s0", ""),
    ]);
}
