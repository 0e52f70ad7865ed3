// mc: -g -fdebug-compilation-dir=/work
// mc: -g -fdebug-compilation-dir=/work -dwarf-version=5
.file 1 "compiled.c"
f:
.loc 1 7
s_nop 0
s_endpgm
