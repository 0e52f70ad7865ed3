; asm --mcpu gfx900
.include "includes-itself.s"
