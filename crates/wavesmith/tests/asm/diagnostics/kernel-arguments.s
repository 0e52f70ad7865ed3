; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl k
.p2align 8
k:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: by_value }
      - { .offset: 4, .size: 4, .value_kind: by_value }
      - { .offset: 10, .size: 8, .value_kind: global_buffer }
      - { .offset: 20, .size: 8, .value_kind: by_value }
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
.end_amdgpu_metadata
