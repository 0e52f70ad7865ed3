; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl huge
.p2align 8
huge:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel huge
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_group_segment_fixed_size 1048576
.end_amdhsa_kernel

.text
.globl short
.p2align 8
short:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel short
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_private_segment_fixed_size 16
    .amdhsa_kernarg_size 32
.end_amdhsa_kernel

.text
.globl greedy
.p2align 8
greedy:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel greedy
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: short
    .symbol: short.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
  - .name: greedy
    .symbol: greedy.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 70000
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
.end_amdgpu_metadata
