// mc:
.file 0 "/build" "main.c" md5 0x00112233445566778899aabbccddeeff source "int main;\n"
.file 1 "/build" "lib/x.c" md5 0x1
.file 2 "/other" "x.c" md5 0xffeeddccbbaa99887766554433221100 source ""
.file 3 "caf\303\251.c" md5 0x3
.loc 0 1
s_nop 0
.loc 3 2
s_nop 0
