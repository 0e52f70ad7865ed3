// mc: -dwarf-version=2
// mc: -dwarf-version=3
// mc:
// mc: -dwarf-version=5 -fdebug-compilation-dir=/work
// mc: -triple=amdgcn-amd-amdpal
.file "unit.c"
.file 1 "src/a.c"
.file 3 "/usr/include" "sys/b.h"
.file 2 "c.h"
.file 4 "src/d.c"
.loc 1 10 3 prologue_end
s_nop 0
.loc 1 11
.loc 2 500 7 is_stmt 0 discriminator 300
s_nop 0
s_nop 0
.loc 3 2 0 isa 3 basic_block
.p2align 7
s_nop 0
.loc 4 3 epilogue_begin is_stmt 1
.long 0
.irp words, 1, 15, 16, 17, 18, 33, 34, 35, 36, 200, 70000
.irp line, 20, 28, 37, 32, 26, 26
.loc 1 \line
s_nop 0
.zero 4 * (\words - 1)
.endr
.endr
.section .text.other,"ax"
.loc 2 1
s_nop 0
.zero 64
.text
.loc 1 0
.fill 2, 4, 0
.loc 1 99
.section .debug_line,"",@progbits
.Lstart:
