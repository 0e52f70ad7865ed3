; asm
.amdgcn_target "amdgcn-amd-mesa3d--gfx900"

.amd_kernel_code_t
    enable_wgp_mode = 1
.end_amd_kernel_code_t
