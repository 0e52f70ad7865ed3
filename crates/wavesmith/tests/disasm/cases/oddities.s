; What shipped objects hold and LLVM's syntax cannot say, written as plain data where that is possible.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 4
	.wavesmith_elf_header 64, 2, 0x02000036

	.macro descriptor name, rsrc1, properties
	.p2align 6
	.globl \name\().kd
	.type \name\().kd,@object
	.size \name\().kd, 64
\name\().kd:
	.zero 16
	.quad \name@rel64+16
	.zero 24
	.long \rsrc1, 0x80, \properties, 0
	.endm

	.text
	.irp name, narrow, wide
	.p2align 8
	.globl \name
	.protected \name
	.type \name,@function
\name:
	.long 0x7d820501              ; v_cmp_lt_u32, whose result is as wide as the wave
	.long 0x7f9002ff, 0x00000001  ; v_mov_b32 v200 with a literal that could be inline
	.long 0xd7ff0000, 0xbf810000  ; an unknown VOP3 opcode, whose second word looks like s_endpgm
	.long 0xd5030000, 0x07fe0300  ; v_add_f32 with bits in the unused third source
	.long 0xbf850001              ; a branch into the literal that follows
	.long 0xbe8003ff, 0xbf800000
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, \name\()_import@gotpcrel32@lo+4
	s_addc_u32 s1, s1, \name\()_import@gotpcrel32@hi+12
	s_endpgm
	.size \name, .-\name
	.globl \name\()_import
	.endr
	.fill 16, 4, 0xbf9f0000

	.rodata
	descriptor narrow, 0x00af0040, 0x400
	descriptor wide, 0x00af0000, 0
	.globl "x\012.error \"injected\"", v1, ".byte", "caf\351"
"x\012.error \"injected\"":
v1:
	.byte 1, 2, 3
".byte":
"caf\351":
	.byte 4

	.section .note,"a",@note
	.p2align 2
	.long 4, 5, 77
	.asciz "Odd"
	.byte 1, 2, 3, 4, 5, 0, 0, 0
