// ld: -shared any.o xnack.o ecc.o
// ld: -shared pal.o
// --- any
s_endpgm
// --- xnack -mattr=+xnack
s_endpgm
// --- ecc -mattr=-sramecc
s_endpgm
// --- pal -triple=amdgcn-amd-amdpal
.globl outside
.data
here: .quad here+8, outside+16
