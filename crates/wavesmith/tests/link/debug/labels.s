// mc:
.file 1 "a.c"
.cfi_startproc
.loc 1 1
s_nop 0
.cfi_label after_first
.cfi_def_cfa_offset 8
.loc_label second_sequence
s_nop 0
.loc 1 5
s_nop 0
.cfi_endproc
.section .offsets
.long second_sequence, after_first
