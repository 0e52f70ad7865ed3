# 1 "kernel.S"
// mc: -g -fdebug-compilation-dir=/work
// mc: -g -fdebug-compilation-dir=/work -dwarf-version=5
s_nop 0
# 40 "include/common.h" 1
s_nop 1

s_nop 2
# 7 "kernel.S" 2
# This is only a comment.
s_endpgm
