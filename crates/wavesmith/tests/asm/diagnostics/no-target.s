; asm
s_endpgm
