// ld: -shared a.o b.o
// ld: -shared --gc-sections b.o a.o
// ld: -shared -S --build-id=0x0123456789 a.o b.o
// ld: -shared -s -Bsymbolic a.o b.o
// --- a
.cfi_sections .eh_frame, .debug_frame
.section .text.inline,"axG",@progbits,inline,comdat
.weak inline
inline: .cfi_startproc
  s_nop 1
.cfi_endproc
.section .rodata.inline,"aG",@progbits,inline,comdat
.long 1
.section .text.dead,"ax"
.globl dead
.hidden dead
dead: .cfi_startproc
  s_add_u32 s0, s0, only_dead_code_needs@gotpcrel32@lo
.cfi_endproc
.section .order,"ao",@progbits,dead
.byte 1
.section .order,"ao",@progbits,inline
.byte 2
.section .kept,"aR"
.long 7
.comm dead_common, 8, 8
.hidden dead_common
// --- b
.cfi_sections .eh_frame, .debug_frame
.globl caller
caller: .cfi_startproc
  s_add_u32 s0, s0, inline@gotpcrel32@lo
.cfi_def_cfa_offset 16
  s_endpgm
.cfi_endproc
signal: .cfi_startproc
.cfi_signal_frame
  s_endpgm
.cfi_endproc
.section .text.inline,"axG",@progbits,inline,comdat
.weak inline
inline: .cfi_startproc
  s_nop 2
  s_nop 3
.cfi_endproc
.section .rodata.inline,"aG",@progbits,inline,comdat
.long 2
.section .debug_ranges
.quad .text.inline+4, caller
.section .plain,"aG",@progbits,inline
.long 9
