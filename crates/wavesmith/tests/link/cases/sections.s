// ld: -shared a.o b.o
// ld: -shared --gc-sections a.o b.o
// ld: -shared empty.o
// ld: -shared data.o
// ld: -shared data.o empty.o b.o
// --- a
.globl _init
.p2align 16
_init: s_endpgm
.section .init_array.200,"aw",@init_array
.quad _init
.section .init_array,"aw",@init_array
.quad 1
.section .init_array.100,"aw",@init_array
.quad 2
.section .note.one,"a",@note
.p2align 2
.long 0, 0, 1
.section .note.two,"a",@note
.p2align 3
.long 0, 0, 2, 0, 0, 3
.section .writable_code,"awx"
.long 5
.section .zeros,"a",@nobits
.zero 100
.section .bss.rel.ro,"aw",@nobits
.zero 24
.section .data.rel.ro.x,"aw"
.quad __init_array_start, __init_array_end, __fini_array_start, __start_records, __stop_records, _DYNAMIC
.quad __start_absent
.section records,"a"
.long 1
.section .excluded,"ae"
.long 1
.section .mixed,"aw",@nobits
.zero 8
// --- b
.section records,"a"
.long 2
.section .mixed,"aw"
.long 3
.section .datafile,"aw"
.section .bss.big,"aw",@nobits
.p2align 13
.zero 100000
.section .code_zeros,"ax",@nobits
.zero 64
.section .not_loaded
.long records+4
// --- empty
// --- data
.rodata
.p2align 14
.long 1
.bss
