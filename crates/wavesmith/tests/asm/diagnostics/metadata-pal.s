; asm
.amdgcn_target "amdgcn-amd-amdpal--gfx900"

.amdgpu_pal_metadata
amdpal.pipelines:
  - .registers: { RSRC1: 1 }
.end_amdgpu_pal_metadata

.amd_amdgpu_pal_metadata 0x2e12, 1
.amdgpu_pal_metadata
amdpal.version: [2, 6]
.end_amdgpu_pal_metadata
