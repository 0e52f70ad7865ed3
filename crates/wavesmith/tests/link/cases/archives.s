// ld: -shared main.o --start-lib leaf.o unused.o middle.o weak.o --end-lib
// ld: -shared --start-lib leaf.o unused.o middle.o weak.o --end-lib main.o
// ld: -shared --start-lib weak.o leaf.o --end-lib main.o middle.o
// --- main
.globl main
.weak optional
.data
main: .quad middle, optional, elsewhere
// --- middle
.globl middle, beside_middle
.data
beside_middle: .long 1
middle: .quad leaf
// --- leaf
.globl leaf, beside_leaf
.data
beside_leaf: .long 2
leaf: .quad main
// --- unused
.globl unused
unused: s_endpgm
// --- weak
.globl optional
optional: s_endpgm
