; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl past_the_end
.p2align 8
past_the_end:
    v_accvgpr_write_b32 a4, v0
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel past_the_end
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
.end_amdhsa_kernel

.text
.globl overlapping
.p2align 8
overlapping:
    v_accvgpr_write_b32 a0, v5
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel overlapping
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
