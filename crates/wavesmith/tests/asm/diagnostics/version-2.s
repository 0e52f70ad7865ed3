; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.hsa_code_object_version 2, 1
.amd_kernel_code_t
    is_ptr64 = 1
.end_amd_kernel_code_t
.amdhsa_code_object_version 7
