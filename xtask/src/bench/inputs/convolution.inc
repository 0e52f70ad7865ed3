// Macros in the manner of MIOpen's convolutions: registers are allocated and loops unrolled while assembling.

.macro static_assert condition
    .if !(\condition)
        .error "assertion failed"
    .endif
.endm

.macro allocate file, name, count=1, alignment=1
    .set next_\file, (next_\file + \alignment - 1) / \alignment * \alignment
    .set \name, next_\file
    .set next_\file, next_\file + \count
    static_assert next_\file<=limit_\file
.endm

.macro wait_for loads
    .if \loads > 63
        s_waitcnt vmcnt(63)
    .else
        s_waitcnt vmcnt(\loads)
    .endif
.endm

.macro load_line base, count, position
    .set loaded, 0
    .rept \count
        .if loaded + 2 <= \count && (\base + loaded) % 2 == 0
            buffer_load_dwordx2 v[\base+loaded:\base+loaded+1], v[v_in], s[s_in:s_in+3], s[s_step] offen offset:0+(\position+4*loaded)%4096
            .set loaded, loaded + 2
            .set in_flight, in_flight + 1
        .elseif loaded < \count
            buffer_load_dword v[\base+loaded], v[v_in], s[s_in:s_in+3], s[s_step] offen offset:0+(\position+4*loaded)%4096
            .set loaded, loaded + 1
            .set in_flight, in_flight + 1
        .endif
    .endr
.endm

.macro multiply_add sum, weight, input
    .if packed
        v_dot2_f32_f16 v[\sum], s[\weight], v[\input], v[\sum]
    .else
        v_fmac_f32 v[\sum], s[\weight], v[\input]
    .endif
.endm

.macro convolve_line line
    .set filter, 0
    .rept filters
        .set column, 0
        .rept width
            .irp tap, 0, 1, 2
                .if column + \tap >= padding && column + \tap - padding < width
                    multiply_add v_sums+filter*width+column, s_weights+(filter*3+\tap), \line+column+\tap-padding
                .endif
            .endr
            .set column, column + 1
        .endr
        .set filter, filter + 1
    .endr
.endm

.macro store_sums
    .set stored, 0
    .rept filters * width
        .ifdef activation
            v_max_f32 v[v_sums+stored], 0, v[v_sums+stored]
        .endif
        buffer_store_dword v[v_sums+stored], v[v_out], s[s_out:s_out+3], 0 offen offset:0+(pitch+4*stored)%4096
        .set stored, stored + 1
    .endr
.endm

.macro convolution name:req, reserved=0
    .set next_vgpr, \reserved
    .set next_sgpr, \reserved % 16
    allocate sgpr, s_in, 4, 4
    allocate sgpr, s_out, 4, 4
    allocate sgpr, s_step
    allocate sgpr, s_count
    allocate sgpr, s_weights, 3*filters
    allocate vgpr, v_in
    allocate vgpr, v_out
    allocate vgpr, v_lines, lines*width
    allocate vgpr, v_sums, filters*width, 2

    .globl \name
    .p2align 8
    .type \name, @function
\name:
.Lloop\@:
    .set in_flight, 0
    .set row, 0
    .rept lines
        load_line v_lines+row*width, width, row*pitch
        .set row, row + 1
    .endr
    .set row, 0
    .rept lines
        .set row, row + 1
        wait_for in_flight-in_flight*row/lines
        convolve_line v_lines+(row-1)*width
    .endr
    s_add_u32 s[s_step], s[s_step], lines * pitch
    s_sub_u32 s[s_count], s[s_count], 1
    s_cbranch_scc0 .Lloop\@
    store_sums
    s_endpgm
    .size \name, . - \name
.endm

.set limit_vgpr, 256
.set limit_sgpr, 102
.set activation, 1
.text
