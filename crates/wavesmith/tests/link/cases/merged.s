// ld: -shared a.o b.o
// ld: -shared -z separate-loadable-segments a.o b.o
// ld: -shared --gc-sections a.o b.o
// ld: -shared --gc-sections b.o a.o
// --- a
.globl table_a, named
.section .rodata.str1.1,"aMS",@progbits,1
.Lhello: .asciz "hello"
.Lworld: .asciz "world"
.Lunused: .asciz "nothing refers to this"
named: .asciz "a string with a name, long enough for the hash to take its path for medium lengths"
.asciz ""
.rodata
.byte 1, 2, 3
.section .rodata.cst8,"aM",@progbits,8
.p2align 3
.Lone: .quad 1
.Ltwo: .quad 2
.section .rodata.str2.2,"aMS",@progbits,2
.p2align 1
.Lwide: .short 0x100, 0x41, 0, 0x42, 0
.section .rodata.str1.16,"aMS",@progbits,1
.p2align 4
.Laligned: .asciz "aligned"
.asciz "hello"
.data
table_a: .quad .Lhello, .Lworld+2, .Lone, .Ltwo+4, .Lwide, .Laligned
// --- b
.globl code
code:
  s_add_u32 s0, s0, .Lworld@rel32@lo+4
  s_addc_u32 s1, s1, .Lworld@rel32@hi+12
  s_add_u32 s0, s0, .Lthree@rel32@lo+4
.section .rodata.str1.1,"aMS",@progbits,1
.asciz "again"
.Lworld: .asciz "world"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
.asciz "string \n"
.endr
.section .rodata.cst8,"aM",@progbits,8
.p2align 4
.quad 2
.Lthree: .quad 3
.section .rodata.relocated,"aM",@progbits,4
.long .Lworld-.
