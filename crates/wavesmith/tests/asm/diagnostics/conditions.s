; asm --mcpu gfx900
.else
.if 1
.else
.else
.endif
.warning "careful"
.error "stop"
.err
.if 1
