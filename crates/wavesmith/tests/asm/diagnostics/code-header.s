; asm
.amdgcn_target "amdgcn-amd-mesa3d--gfx1010"

.amd_kernel_code_t
    wavefront_sise = 5
    is_ptr64 1
.end_amd_kernel_code_t

.amd_kernel_code_t
    float_mode = 0x1c0
    wavefront_size = 6
.end_amd_kernel_code_t

.amdhsa_kernel k
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
