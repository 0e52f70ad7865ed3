// mc:
// mc: -mcpu=gfx1030
// mc: -dwarf-version=2
// mc: -dwarf-version=3
// mc: -triple=amdgcn-mesa-mesa3d
.cfi_sections .eh_frame, .debug_frame
first: .cfi_startproc
s_nop 0
.cfi_def_cfa 33, 16
.cfi_offset 5, 8
.cfi_offset v40, 256
.cfi_offset s70, -8
.cfi_val_offset v1, 8
.cfi_val_offset exec, -8
.cfi_rel_offset exec_lo, 4
.zero 256
.cfi_llvm_def_aspace_cfa s32, 4, 6
.cfi_adjust_cfa_offset 4
.cfi_remember_state
.zero 1024
.cfi_def_cfa_offset 2 * 16
.cfi_def_cfa_register s33
.cfi_register pc, s30
.cfi_restore 5
.cfi_restore v40
.zero 262144
.cfi_restore_state
.cfi_undefined s63
.cfi_same_value s64
.cfi_escape 0x10, 0x11, 2, 0x30 + 1, 0xe4
.cfi_window_save
s_nop 0
.cfi_endproc
handler: .cfi_startproc simple
.cfi_personality 0x1b, first
.cfi_lsda 0x0c, .Ltable
.cfi_return_column 300
.cfi_signal_frame
s_nop 0
.cfi_endproc
.section .text.other,"ax"
.cfi_startproc
.cfi_personality 0x9b, external
.cfi_lsda 0xff
s_nop 0
.cfi_endproc
.cfi_startproc
s_nop 0
.cfi_adjust_cfa_offset 8
.cfi_endproc
.rodata
.long 0
.Ltable: .long 0
