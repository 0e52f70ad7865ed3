; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbl: k.kd
.end_amdgpu_metadata

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .args: [{ .offset: 0, .size: SIZE, .value_kind: by_value }]
.end_amdgpu_metadata

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .args: [{ .offset: 0, .size: 4, .value_kind: byvalue }]
.end_amdgpu_metadata

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .args: [{ .offset: 0, .size: 4, .access: none }]
.end_amdgpu_metadata

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .args: [{ .offset: 0, .name: "1" }]
.end_amdgpu_metadata

.amdgpu_metadata
amdhsa.version: [1]
amdhsa.kernels: []
.end_amdgpu_metadata
