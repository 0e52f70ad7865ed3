; asm --mcpu gfx900
.byte 256
.long 1.5
.long 1 2
.octa x
.float 0x3f800000
.float 1e-50
.double x
.ascii "a\q"
.ascii "open
.base64 "?"
.fill 1, 9
.fill 1, 8, -1
.fill -1
.align 3
.p2align 64
.org 0
.reloc 0, R_X86_64_64
.lnog 1
.incbin "missing.bin"
/* open
