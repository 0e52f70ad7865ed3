// Softmax of each row of a float32 matrix, for gfx942 (MI300).
//
//     wavesmith asm examples/softmax.s -o softmax.hsaco
//
// softmax(float *output, const float *input, uint32_t columns)
//
// Launch one workgroup of 256 work-items for each row. Rows lie one after another, and hold fewer than 2^29 columns.
// The kernel reads its row three times: for the largest element, for the sum of exp(x - largest), and for the result.

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.set GROUP_SIZE, 256
.set WAVES, GROUP_SIZE / 64
.set LOG2_E, 0x3fb8aa3b
.set MINUS_INFINITY, 0xff800000

// LDS holds one float from each wave, for each of the two reductions.
.set LDS_LARGEST, 0
.set LDS_SUM, LDS_LARGEST + 4 * WAVES
.set LDS_SIZE, LDS_SUM + 4 * WAVES

// The hardware fills in s_arguments, s_row and v_item, as the descriptor below asks it to.
.set s_arguments, 0                 // 2 registers
.set s_row, 2
.set s_row_size, 3                  // in bytes
.set s_output, 4                    // 2 registers
.set s_input, 6                     // 2 registers
.set s_row_start, 8                 // 2 registers

.set v_item, 0
.set v_offset, 1                    // of this lane's element, in bytes from the start of the row
.set v_x, 2
.set v_largest, 3
.set v_sum, 4
.set v_scale, 5
.set v_slot, 6                      // the LDS address of this wave's float
.set v_zero, 7
.set v_partial, 8                   // one register for each wave

// A loop over the row, with an element in v_x. Lanes drop out as they pass the end of the row.
.macro for_each_element
    v_lshlrev_b32 v[v_offset], 2, v[v_item]
1:  v_cmp_gt_u32 vcc, s[s_row_size], v[v_offset]
    s_and_b64 exec, exec, vcc
    s_cbranch_execz 2f
    global_load_dword v[v_x], v[v_offset], s[s_input:s_input+1]
    s_waitcnt vmcnt(0)
.endm

.macro end_for
    v_add_u32 v[v_offset], 4 * GROUP_SIZE, v[v_offset]
    s_branch 1b
2:  s_mov_b64 exec, -1
.endm

// v_x = exp(v_x - v_largest)
.macro exponentiate
    v_sub_f32 v[v_x], v[v_x], v[v_largest]
    v_mul_f32 v[v_x], LOG2_E, v[v_x]
    v_exp_f32 v[v_x], v[v_x]        // a power of two
    s_nop 0                         // a transcendental's result needs one wait state
.endm

// Combines `value` over the workgroup with the instruction `combine`, and gives every lane the result.
.macro reduce combine, value, lds
    // A running total within each row of 16 lanes, then across rows, leaves the wave's result in lane 63.
    .irp distance, 1, 2, 4, 8
        s_nop 1                     // DPP needs two wait states after a write to its source
        \combine v[\value], v[\value], v[\value] row_shr:\distance
    .endr
    s_nop 1
    \combine v[\value], v[\value], v[\value] row_bcast:15 row_mask:0xa
    s_nop 1
    \combine v[\value], v[\value], v[\value] row_bcast:31 row_mask:0xc

    s_lshl_b64 exec, 1, 63
    ds_write_b32 v[v_slot], v[\value] offset:\lds
    s_mov_b64 exec, -1
    s_waitcnt lgkmcnt(0)            // the barrier itself does not wait for the write
    s_barrier

    ds_read_b128 v[v_partial:v_partial+WAVES-1], v[v_zero] offset:\lds
    s_waitcnt lgkmcnt(0)
    \combine v[v_partial], v[v_partial], v[v_partial+1]
    \combine v[v_partial+2], v[v_partial+2], v[v_partial+3]
    \combine v[\value], v[v_partial], v[v_partial+2]
.endm

.text
.globl softmax
.p2align 8
.type softmax, @function
softmax:
    s_load_dwordx4 s[s_output:s_input+1], s[s_arguments:s_arguments+1], 0
    s_load_dword s[s_row_size], s[s_arguments:s_arguments+1], 16
    v_lshrrev_b32 v[v_slot], 6, v[v_item]
    v_lshlrev_b32 v[v_slot], 2, v[v_slot]
    v_mov_b32 v[v_zero], 0
    s_waitcnt lgkmcnt(0)

    // Move both pointers to this workgroup's row.
    s_lshl_b32 s[s_row_size], s[s_row_size], 2
    s_mul_i32 s[s_row_start], s[s_row], s[s_row_size]
    s_mul_hi_u32 s[s_row_start+1], s[s_row], s[s_row_size]
    .irp pointer, s_output, s_input
        s_add_u32 s[\pointer], s[\pointer], s[s_row_start]
        s_addc_u32 s[\pointer+1], s[\pointer+1], s[s_row_start+1]
    .endr

    // Subtracting the largest element keeps the exponentials from overflowing.
    v_mov_b32 v[v_largest], MINUS_INFINITY
    for_each_element
        v_max_f32 v[v_largest], v[v_largest], v[v_x]
    end_for
    reduce v_max_f32, v_largest, LDS_LARGEST

    v_mov_b32 v[v_sum], 0
    for_each_element
        exponentiate
        v_add_f32 v[v_sum], v[v_sum], v[v_x]
    end_for
    reduce v_add_f32, v_sum, LDS_SUM

    v_rcp_f32 v[v_scale], v[v_sum]
    for_each_element
        exponentiate
        v_mul_f32 v[v_x], v[v_x], v[v_scale]
        global_store_dword v[v_offset], v[v_x], s[s_output:s_output+1]
    end_for
    s_endpgm
.size softmax, . - softmax
.fill 256, 4, 0xbf800000            // s_nop, as the processor fetches past the last instruction

// The descriptor tells the hardware how to start the kernel.
.rodata
.p2align 6
.amdhsa_kernel softmax
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_system_sgpr_workgroup_id_x 1
    .amdhsa_kernarg_size 20
    .amdhsa_group_segment_fixed_size LDS_SIZE
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_accum_offset 12         // where AGPRs would start: past the VGPRs, at a multiple of 4
    .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel

// The metadata tells the runtime how to call it.
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: softmax
    .symbol: softmax.kd
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 32
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 12
    .agpr_count: 0
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .name: output, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: input, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: columns, .offset: 16, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
