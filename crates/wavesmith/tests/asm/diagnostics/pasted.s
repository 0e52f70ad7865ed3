; asm --mcpu gfx900
 s_nop 1
s_mov_b32 s0, −1
.ascii “text”
.long größe
