; asm --mcpu gfx900 --error-limit 2
.err
.err
.err
