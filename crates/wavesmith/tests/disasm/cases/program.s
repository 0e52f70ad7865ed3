; Loops, calls, constant tables and pointers. Each place that code reaches starts with its own `s_movk_i32 s60`.
	.macro address pair, low, high, target, offset=0
	.if .amdgcn.gfx_generation_number == 12
	s_get_pc_i64 \pair
	s_add_nc_u64 \pair, \pair, \target@rel64+4+\offset
	.else
	s_getpc_b64 \pair
	s_add_u32 \low, \low, \target@rel32@lo+4+\offset
	s_addc_u32 \high, \high, \target@rel32@hi+12+\offset
	.endif
	.endm

	.macro descriptor name
	.p2align 6
	.amdhsa_kernel \name
		.amdhsa_next_free_vgpr 24
		.amdhsa_next_free_sgpr 64
		.amdhsa_group_segment_fixed_size 4096
		.amdhsa_kernarg_size 12
		ACCUM_OFFSET
	.end_amdhsa_kernel
	.endm

	.text
	.type _Z6helperi,@function
_Z6helperi:
	s_movk_i32 s60, 1
	address s[4:5], s4, s5, weights, 8
	s_load_dword s6, s[4:5], 0
	s_setpc_b64 s[30:31]
	.size _Z6helperi, .-_Z6helperi

	.p2align 8
	.globl looping
	.type looping,@function
looping:
	s_movk_i32 s60, 2
.Louter:
	s_movk_i32 s60, 3
.Linner:
	s_movk_i32 s60, 4
	v_add_f32 v1, 1.5, v1
	s_cbranch_scc0 .Linner
	s_cbranch_execz .Ldone
	address s[8:9], s8, s9, _Z6helperi
	s_swappc_b64 s[30:31], s[8:9]
	s_call_b64 s[30:31], _Z6helperi
	address s[10:11], s10, s11, .Lanonymous
	s_load_dword s6, s[10:11], 0
	address s[10:11], s10, s11, handlers
	s_load_dword s6, s[10:11], 0

	; A far branch as LLVM writes it.
	s_getpc_b64 s[12:13]
.Lfrom:
	s_add_u32 s12, s12, (.Louter-.Lfrom)&0xffffffff
	s_addc_u32 s13, s13, (.Louter-.Lfrom)>>32
	s_setpc_b64 s[12:13]
.Ldone:
	s_movk_i32 s60, 5

	; A far branch as Tensile writes it.
	s_getpc_b64 s[12:13]
.Lback:
	s_add_i32 s14, (.Linner-.Lback-4)&0xffffffff, 4
	s_abs_i32 s14, s14
	s_sub_u32 s12, s12, s14
	s_subb_u32 s13, s13, 0
	s_setpc_b64 s[12:13]
	.size looping, .-looping

	.p2align 8
	.globl _Z5plainPf
	.type _Z5plainPf,@function
_Z5plainPf:
	s_movk_i32 s60, 6
	s_endpgm
	.size _Z5plainPf, .-_Z5plainPf

	.rodata
	descriptor looping
	descriptor _Z5plainPf
	.type weights,@object
weights:
	.long 101, 102, 103, 104
	.size weights, 16
	.long 105
.Lanonymous:
	.long 106
	.type unused,@object
unused:
	.asciz "nothing\trefers to \"this\"\n"
	.size unused, .-unused

	.data
	.p2align 3
	.type handlers,@object
handlers:
	.quad 107, _Z6helperi, .Ldone, weights+12
	.size handlers, .-handlers

	.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: looping, .symbol: looping.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 4096, .private_segment_fixed_size: 0, .wavefront_size: LANES,
     .sgpr_count: 66, .vgpr_count: 24, .vgpr_spill_count: 2, .sgpr_spill_count: 1, .max_flat_workgroup_size: 64,
     .args: [{.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global},
             {.name: count, .offset: 8, .size: 4, .value_kind: by_value, .type_name: int}]}
  - {.name: _Z5plainPf, .symbol: _Z5plainPf.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 4096, .private_segment_fixed_size: 0, .wavefront_size: LANES,
     .sgpr_count: 66, .vgpr_count: 24, .max_flat_workgroup_size: 256}
...
	.end_amdgpu_metadata
