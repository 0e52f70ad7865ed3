; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.amdgpu_metadata
a: 1
a: 2
.end_amdgpu_metadata

.amdgpu_metadata
a:
    b: [1]
  c: 2
.end_amdgpu_metadata

.amdgpu_metadata
a: b: c
.end_amdgpu_metadata

.amdgpu_metadata
a: [1, 2}
.end_amdgpu_metadata

.amdgpu_metadata
a: "open
.end_amdgpu_metadata

.amdgpu_metadata
a: "C:\dir"
.end_amdgpu_metadata

.amdgpu_metadata
a: *other
.end_amdgpu_metadata

.amdgpu_metadata
a: @kd
.end_amdgpu_metadata

.amdgpu_metadata
a: !int x
.end_amdgpu_metadata

.amdgpu_metadata
a: {[1]: 2}
.end_amdgpu_metadata

.amdgpu_metadata
a: 1
.if debug
.end_amdgpu_metadata

.amdgpu_metadata
a: 1
---
b: 2
.end_amdgpu_metadata

.amdgpu_metadata
a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
.end_amdgpu_metadata

.amdgpu_metadata
a: 1
