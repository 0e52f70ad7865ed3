; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.globl first, second
first:
    s_endpgm
second:
    s_endpgm

.rodata
.amdhsa_kernel first
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.long 0
.amdhsa_kernel second
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
