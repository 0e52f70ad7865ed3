; asm --mcpu gfx900
.byte big
big = 0x1234
.long 1 / zero
zero = 0
.quad (1 << 63) / -1
loop = loop + 1
code: s_branch nowhere
s_mov_b32 s0, exec_low
.long .Lmissing
.long code@rel64
.long zero@rel32@lo
.long code@abs32@lo + code@abs32@hi
.short code
.size code, data - code
.reloc 400, R_AMDGPU_ABS32, code
.reloc 0, R_AMDGPU_ABS32, code - data
.data
data: .space minus
minus = -1
.section .zeros, "aw", @nobits
.byte 1
.long code
.section .order, "ao", @progbits, minus
