; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl masks
.p2align 8
masks:
    v_cmp_lt_f32 vcc_lo, v0, v1
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel masks
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 0
.end_amdhsa_kernel

.text
.globl wide
.p2align 8
wide:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel wide
    .amdhsa_next_free_vgpr 264
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: wide
    .symbol: wide.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
.end_amdgpu_metadata
