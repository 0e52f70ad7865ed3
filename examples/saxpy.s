// y = a * x + y, for gfx1100 (RDNA3) in waves of 32.
//
// saxpy(float *y, const float *x, float a, uint32_t count)
//
// Launch a work-item for each element, rounded up to workgroups of 256. The count is at most 2^30.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.amdhsa_code_object_version 5

.text
.globl saxpy
.p2align 8
.type saxpy, @function
saxpy:
    s_load_b128 s[4:7], s[0:1], 0           // y and x
    s_load_b64 s[8:9], s[0:1], 16           // a and count
    v_lshl_or_b32 v0, s15, 8, v0            // index = workgroup * 256 + work-item
    s_waitcnt lgkmcnt(0)
    v_cmpx_gt_u32 s9, v0                    // turn off the lanes past the end
    s_cbranch_execz .Ldone

    v_lshlrev_b32 v0, 2, v0
    global_load_b32 v1, v0, s[6:7]
    global_load_b32 v2, v0, s[4:5]
    s_waitcnt vmcnt(0)
    v_fmac_f32 v2, s8, v1
    global_store_b32 v0, v2, s[4:5]
.Ldone:
    s_endpgm
.size saxpy, . - saxpy
.fill 96, 4, 0xbf9f0000                     // s_code_end, as the processor fetches past the last instruction

.rodata
.p2align 6
.amdhsa_kernel saxpy
    .amdhsa_wavefront_size32 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_count 15              // as clang does here: gfx1100 needs 16 SGPRs filled in for waves of 32
    .amdhsa_system_sgpr_workgroup_id_x 1    // follows the user SGPRs, so it is s15
    .amdhsa_kernarg_size 24
    .amdhsa_next_free_sgpr 16
    .amdhsa_next_free_vgpr 3
    .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx1100
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 18
    .vgpr_count: 3
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 16, .size: 4, .value_kind: by_value }
      - { .offset: 20, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
