; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
.globl vector
.p2align 8
vector:
    v_mov_b32 v200, 0
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel vector
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.text
.globl scalar
.p2align 8
scalar:
    s_mov_b32 s90, 0
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel scalar
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.text
.globl under_vcc
.p2align 8
under_vcc:
    s_mov_b64 vcc, s[14:15]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel under_vcc
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
