; asm --mcpu gfx900 --message-format plain
.macro m n
.byte \n
.endm
m 256
m 256
