; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"
.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
.amdgcn_target "amdgcn-amd-amdhsa--gfx900+xnack"
.amdgcn_target "amdgcn-amd-linux--gfx900"
.amdgcn_target "gfx900"
.wavesmith_wave_size 32
.wavesmith_allow field-overflow
.amd_amdgpu_pal_metadata 1, 2
.amdgpu_lds large, 65537
.amdgpu_lds odd, 4, 3
.long alignto(1, 0)
