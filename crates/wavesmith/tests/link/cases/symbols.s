// ld: -shared a.o b.o c.o
// --- a
.globl first, late_hidden, limit
.protected first
.weak overridden, both_weak, missing_weak, missing_hidden, common_beats_weak
.hidden missing_hidden
.type first,@function
first:
  s_add_u32 s0, s0, overridden@gotpcrel32@lo+4
  s_addc_u32 s1, s1, overridden@gotpcrel32@hi+12
  s_add_u32 s0, s0, late_hidden@rel32@lo+4
  s_addc_u32 s1, s1, late_hidden@rel32@hi+12
  s_add_u32 s0, s0, local@gotpcrel32@lo+4
  s_add_u32 s0, s0, missing@gotpcrel32@lo+4
  s_add_u32 s0, s0, missing_hidden@gotpcrel32@lo+4
  s_add_u32 s0, s0, missing_hidden@rel32@lo+4
  s_add_u32 s0, s0, constant@gotpcrel
  s_branch 0
.reloc .-4, R_AMDGPU_REL16, second
.size first, .-first
limit = 64
.comm shared, 8, 3
.comm defined_later, 4, 4
.data
overridden: .long 1
both_weak: .long 2
common_beats_weak: .long 3
.section .data.local,"aw"
local: .quad first+4, local, missing, missing_weak-8, shared, constant
// --- b
.globl second, overridden, late_hidden, defined_later, constant, limit, unused
.protected second
.hidden late_hidden, constant
.weak both_weak
.p2align 8
second:
  s_add_u32 s0, s0, mine@gotpcrel32@lo+4
  s_add_u32 s0, s0, first@gotpcrel32@lo+4
  s_branch 0
.reloc .-4, R_AMDGPU_REL16, first
late_hidden: s_endpgm
constant = 0x1234
limit = 64
.comm shared, 100, 4
.comm common_beats_weak, 12, 5
.data
.p2align 4
overridden: .long 4
both_weak: .long 5
defined_later: .long 6
.section .data.mine,"aw"
mine: .quad both_weak, late_hidden
// --- c
.comm another, 3, 1
.comm shared, 16, 6
.amdgpu_lds tile, 256, 16
.bss
.zero 5
