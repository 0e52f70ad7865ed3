; asm --mcpu gfx900
.abort giving up
