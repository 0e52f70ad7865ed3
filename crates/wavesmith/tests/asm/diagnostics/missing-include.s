; asm --mcpu gfx900
.include "missing.inc"
