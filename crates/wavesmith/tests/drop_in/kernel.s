// A kernel that assembles for CDNA3 and for RDNA, at either wave size.
.ifndef SCALE
    .set SCALE, 2
.endif

.text
.globl scale
.p2align 8
.type scale, @function
scale:
    v_mov_b32 v1, SCALE
.Lagain:
    v_mul_lo_u32 v0, v0, v1
    s_sub_u32 s0, s0, 1
    s_cbranch_scc0 .Lagain
    s_endpgm
.size scale, . - scale

.macro describe more:vararg
    .amdhsa_kernel scale
        .amdhsa_next_free_vgpr 8
        .amdhsa_next_free_sgpr 8
        \more
    .end_amdhsa_kernel
.endm

.rodata
.p2align 6
.if .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_minor > 0
    describe .amdhsa_accum_offset 4
.else
    describe
.endif
