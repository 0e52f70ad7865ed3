; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx700"
.rodata

.amdhsa_kernel k
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 102
.end_amdhsa_kernel
