	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.text
	.p2align 8
	s_branch 2
	.fill 63, 4, 0
	.globl entry
	.type entry,@function
entry:
	s_cbranch_scc0 .Lskip
	s_branch again
	s_call_b64 s[30:31], _Z5twicei
	s_add_u32 s0, s0, table@rel32@lo+4
	v_mul_u32_u24_dpp v38, v17, v51 row_shl:1 row_mask:0xf bank_mask:0xf
.Lskip:
	.long 0xffffffff, 0, 0, 0
	s_nop 0
also:
again:
	s_branch -2
	.type constants,@object
constants:
	.ascii "eleven byte\0"
	.type _Z5twicei,@function
_Z5twicei:
	s_setpc_b64 s[30:31]
	.byte 1, 2

	.rodata
	.p2align 6
	.amdhsa_kernel entry
		.amdhsa_next_free_vgpr 56
		.amdhsa_next_free_sgpr 40
		.amdhsa_accum_offset 52
	.end_amdhsa_kernel
table:
	.long 0xbf810000
