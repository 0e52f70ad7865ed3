; asm --mcpu gfx900
width = 4
.long 1 +
.long (1
.long 1b
.long 'ab'
.long x@rel32@low
.long alignto(1)
.quad -1.5
.if widht
.endif
start:
.rept start
.endr
.uleb128 later
middle:
.if middle - start
.endif
s_mov_b32 s0, 1 << 64
s_branch start + 4
later = 1
