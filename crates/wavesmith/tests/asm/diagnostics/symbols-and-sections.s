; asm --mcpu gfx900
twice:
twice:
.rept 2
again:
.endr
.globl .Lhidden
.globl both
.local both
.type both, @funtion
.section .a, "q"
.section .a, "a", @bits
.section .a, "aM", @progbits
.section .text, "aw"
.popsection
.text 1
