// mc: -g -fdebug-compilation-dir=/work -dwarf-version=3
// mc: -g -fdebug-compilation-dir=/work
// mc: -g -fdebug-compilation-dir=/work -dwarf-version=5
// mc: -g -fdebug-compilation-dir=/work -dwarf-version=5 -defsym=ONE_SECTION=1
// mc: -g -fdebug-compilation-dir=/work -dwarf-version=2 -defsym=ONE_SECTION=1
.macro inner
  s_nop 1
  s_nop 2
.endm
.macro outer
  inner
  v_mov_b32 v0, 0x12345
.endm
.globl _kernel
_kernel:
  s_nop 0
.Ltemporary:
  outer
1:
.rept 2
  inner
.endr
.long 5
/* A comment
   of two lines */
last: s_endpgm
.data
variable: .long 1
.ifndef ONE_SECTION
.section .text.empty,"ax"
.section .text.other,"ax"
other: s_endpgm
.endif
