; asm --mcpu gfx900
.macro store value:req, count=1
    .fill \count, 1, \value
.endm
.macro store_twice value
    store \value, 2
.endm
store_twice 300
store
store 1 2 3
store cuont=1
store count=1, 2
store (1
stroe 1
.macro store
.endm
.macro bad a, a
.endm
.macro bad a:vararg, b
.endm
.macro bad a:required
.endm
.purgem stor
.exitm
.endm
.endr
.rept -1
.endr
.irp x, 1
