//! Matrix multiplication as Tensile writes it: every register named, and a comment on each line.

use fastrand::Rng;

const REGISTERS: &str = "\
.set vgprValuC, 0
.set vgprValuA_X0_I0, 64
.set vgprValuB_X0_I0, 96
.set vgprG2LA, 128
.set vgprG2LB, 160
.set vgprGlobalReadOffsetA, 192
.set vgprLocalWriteAddrA, 224
.set vgprLocalReadAddrB, 225
.set vgprSerial, 226
.set sgprSrdA, 8
.set sgprSrdD, 12
.set sgprAlpha, 16
.set sgprLoopCounterL, 17
.set sgprStrideA0I, 18
.set sgprScalarGlobalReadOffsetA, 50
.set sgprTmp, 82
.set BufferOOB, 0x80000000
";

/// How often a line occurs, and the line. `$q` is a multiple of 4 below 32 and `$Q` one below 256, `$i` is any number
/// below 32, `$c` a count and `$o` an offset. `$=` repeats the number before it.
const LINES: &[(usize, &str)] = &[
    (
        8,
        "v_mfma_f32_16x16x16_f16 acc[$Q:$=+3], v[vgprValuB_X0_I0+$q+0:vgprValuB_X0_I0+$=+1], \
         v[vgprValuA_X0_I0+$q+2:vgprValuA_X0_I0+$=+3], acc[$Q:$=+3] // left value = acc[$=+0:$=+3]",
    ),
    (3, "ds_read_b128 v[vgprValuB_X0_I0+$q:vgprValuB_X0_I0+$=+3], v[vgprLocalReadAddrB] offset:$o // L -> Reg lro=$="),
    (2, "ds_write_b64 v[vgprLocalWriteAddrA], v[vgprG2LA+$q:vgprG2LA+$=+1] offset:$o // lwoA_0_0_$c_0 = $o"),
    (
        2,
        "buffer_load_dwordx4 v[vgprG2LB+$q:vgprG2LB+$=+3], v[vgprGlobalReadOffsetA+$i], s[sgprSrdA:sgprSrdA+3], \
         s[sgprScalarGlobalReadOffsetA+$i] offen offset:$o // G -> Reg 0_0_$i_0",
    ),
    (
        2,
        "buffer_store_dwordx2 v[vgprValuC+$q:vgprValuC+$=+1], v[vgprGlobalReadOffsetA+$i], s[sgprSrdD:sgprSrdD+3], \
         0 offen offset:$o sc0 nt // store D",
    ),
    (4, "v_accvgpr_read_b32 v[vgprValuC+$i], acc$Q // copy acc to vreg[$o]"),
    (3, "v_mul_f32 v[vgprValuC+$i], s[sgprAlpha], v[vgprValuC+$i] // *= alpha, element $o"),
    (2, "v_cvt_f16_f32 v[vgprValuC+$i], v[vgprValuC+$i] // convert C to fp16, element $o"),
    (2, "v_add_lshl_u32 v[vgprGlobalReadOffsetA+$i], v[vgprSerial], v[vgprValuC+$i], $c // scale to bytes, batch $o"),
    (2, "v_cndmask_b32 v[vgprValuC+$i], v[vgprG2LA+$i], v[vgprG2LB+$i], s[sgprTmp:sgprTmp+1] // clip if out of bounds"),
    (1, "v_cmp_lt_u32 s[sgprTmp:sgprTmp+1], v[vgprValuC+$i], s[sgprStrideA0I+$i] // coord0 < size0, element $o"),
    (1, "v_xor_b32 v[vgprG2LA+$i], BufferOOB+$o, v[vgprG2LA+$i] // swap buffers"),
    (2, "s_add_u32 s[sgprSrdA+0], s[sgprStrideA0I+$i], $o // advance the descriptor (lower)"),
    (1, "s_mul_i32 s[sgprScalarGlobalReadOffsetA+$i], s[sgprStrideA0I+$i], $o // compute offset diff"),
    (2, "s_waitcnt vmcnt($i) lgkmcnt($c) // wait for prior local read, old=$i, new=$i"),
];

const LINES_IN_A_LOOP: usize = 200;
const COMMENT_COLUMN: usize = 50;

pub fn source(lines: usize) -> String {
    let mut rng = Rng::with_seed(2);
    let choices: Vec<_> = LINES.iter().flat_map(|&(weight, line)| std::iter::repeat_n(line, weight)).collect();
    let mut text = format!("{REGISTERS}.text\n.globl gemm\n.type gemm,@function\ngemm:\n");
    for number in 0..lines / LINES_IN_A_LOOP {
        text += &format!("label_LoopBeginL_{number}:\n/* unrolled loop {number} */\n");
        for _ in 3..LINES_IN_A_LOOP {
            text += &fill(choices[rng.usize(..choices.len())], &mut rng);
        }
        text += &format!("s_cbranch_scc0 label_LoopBeginL_{number} // restart the loop\n");
    }
    text + "s_endpgm\n"
}

fn fill(line: &str, rng: &mut Rng) -> String {
    let mut number = 0;
    let line = super::substitute(line, |placeholder| {
        number = match placeholder {
            'q' => 4 * rng.u32(..8),
            'Q' => 4 * rng.u32(..64),
            'i' => rng.u32(..32),
            'c' => rng.u32(..16),
            'o' => 8 * rng.u32(..512),
            _ => number,
        };
        number.to_string()
    });
    let (code, comment) = line.split_once(" //").expect("each line has a comment");
    format!("{code:COMMENT_COLUMN$} //{comment}\n")
}
