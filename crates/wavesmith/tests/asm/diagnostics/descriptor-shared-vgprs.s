; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.rodata

.amdhsa_kernel narrow
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 1
    .amdhsa_shared_vgpr_count 1
.end_amdhsa_kernel

.amdhsa_kernel full
    .amdhsa_next_free_vgpr 240
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 0
    .amdhsa_shared_vgpr_count 3
.end_amdhsa_kernel
