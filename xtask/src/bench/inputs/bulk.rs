//! Sources for gfx942 that hold a great many of one thing.

use std::ops::Range;

use fastrand::Rng;

const TARGET: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n";

/// Joins the pieces that `piece` makes from a number and the generator.
fn repeat(count: usize, mut piece: impl FnMut(usize, &mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|number| piece(number, &mut rng)).collect()
}

fn function(name: &str, body: &str) -> String {
    format!(
        ".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}s_endpgm\n.size {name},.-{name}\n"
    )
}

const INSTRUCTIONS_IN_A_LOOP: usize = 10;

/// A loop with every wait that it needs.
fn short_loop(number: usize, rng: &mut Rng) -> String {
    let [first, second, sum, total] = [2..16, 16..32, 32..48, 48..64].map(|range| rng.u32(range));
    let [near, far, step] = [(); 3].map(|()| 4 * rng.u32(..1024));
    format!(
        ".Lloop{number}:
global_load_dword v{first}, v0, s[0:1] offset:{near}
ds_read_b32 v{second}, v1 offset:{far}
s_add_u32 s2, s2, {step}
v_mul_f32 v{total}, {near}.5, v{sum}
s_waitcnt vmcnt(0) lgkmcnt(0)
v_fma_f32 v{sum}, v{first}, v{second}, v{total}
v_add_u32 v0, {far}, v0
global_store_dword v0, v{sum}, s[0:1] offset:{step}
s_cmp_lt_u32 s2, {far}
s_cbranch_scc1 .Lloop{number}
"
    )
}

/// One function of loops.
pub fn instructions(count: usize) -> String {
    functions(1, count)
}

/// Functions of loops, with `size` instructions in each.
pub fn functions(count: usize, size: usize) -> String {
    let loops = size / INSTRUCTIONS_IN_A_LOOP;
    let mut rng = Rng::with_seed(size as u64);
    let piece = |number| {
        let body: String = (number * loops..(number + 1) * loops).map(|number| short_loop(number, &mut rng)).collect();
        function(&format!("function_{number}"), &body)
    };
    format!("{TARGET}{}", (0..count).map(piece).collect::<String>())
}

/// Short kernels with descriptors and metadata. Each takes the address of the one before it.
pub fn kernels(numbers: Range<usize>) -> String {
    let mut rng = Rng::with_seed(numbers.start as u64);
    let (mut code, mut metadata) = (String::new(), String::new());
    for number in numbers {
        let name = format!("kernel_{number}");
        let address = format!("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, kernel_{}@rel32@lo+4\n", number.saturating_sub(1));
        let (arguments, lds) = (rng.usize(2..10), 256 * rng.u32(16..64));
        code += &format!(".protected {name}\n{}", function(&name, &(address + &short_loop(number, &mut rng))));
        code += &descriptor(&name, arguments, lds);
        metadata += &kernel_metadata(&name, arguments, lds);
    }
    format!(
        "{TARGET}{code}.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{metadata}...\n.end_amdgpu_metadata\n"
    )
}

fn descriptor(name: &str, arguments: usize, lds: u32) -> String {
    let kernarg_size = 8 * arguments;
    format!(
        ".rodata
.p2align 6
.amdhsa_kernel {name}
  .amdhsa_group_segment_fixed_size {lds}
  .amdhsa_kernarg_size {kernarg_size}
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 64
.end_amdhsa_kernel
"
    )
}

fn kernel_metadata(name: &str, arguments: usize, lds: u32) -> String {
    let kernarg_size = 8 * arguments;
    let arguments = repeat(arguments, |index, _| {
        let offset = 8 * index;
        format!(
            "
      - .name: {name}_buffer_{index}
        .offset: {offset}
        .size: 8
        .value_kind: global_buffer
        .address_space: global"
        )
    });
    format!(
        "  - .name: {name}
    .symbol: {name}.kd
    .kernarg_segment_size: {kernarg_size}
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {lds}
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 64
    .args:{arguments}
"
    )
}

/// Code that was dumped as words, one to a line.
pub fn words(count: usize) -> String {
    format!("{TARGET}{}", function("dump", &repeat(count, |_, rng| format!(".long 0x{:08X}\n", rng.u32(..)))))
}

/// Labels, each the target of a branch from a little before it.
pub fn labels(count: usize) -> String {
    let line = |number: usize, rng: &mut Rng| {
        format!("label_{number}: s_cbranch_scc0 label_{}\n", (number + rng.usize(1..1000)).min(count - 1))
    };
    format!("{TARGET}{}", function("branches", &repeat(count, line)))
}

/// A section for each function.
pub fn sections(count: usize) -> String {
    let section = |number, rng: &mut Rng| {
        format!(
            ".section .text.f{number},\"ax\",@progbits\n.globl f{number}\nf{number}: s_mov_b32 s0, {}\n",
            rng.u32(..)
        )
    };
    format!("{TARGET}{}", repeat(count, section))
}

/// Symbols that each depend on the next, which is not yet defined.
pub fn chain(count: usize) -> String {
    let link = |number, rng: &mut Rng| format!(".set link_{number}, link_{} + {}\n", number + 1, rng.u32(..100));
    format!("{TARGET}s_mov_b32 s0, link_0\n{}.set link_{count}, 0\n", repeat(count, link))
}

/// A fault on each line.
pub fn faults(count: usize) -> String {
    const FAULTS: [&str; 8] = [
        "v_add_f32 v$n, v$n, v$n, v$n",
        "v_fma_f32 v$n, s1$d, s2$d, v$n",
        "v_mul_f32 v$n, v$n",
        "v_mull_f32 v$n, v$n, v$n",
        "s_add_u32 s$d, v$n, $n",
        "global_load_dwordx2 v$n, v$n, s[0:1] offset:$n",
        "v_mov_b32 v$n, v3$d$d",
        "ds_read_b32 v$n, v$n offest:$n",
    ];
    let fault = |_, rng: &mut Rng| {
        let template = FAULTS[rng.usize(..FAULTS.len())];
        super::substitute(template, |kind| rng.u32(..if kind == 'd' { 10 } else { 256 }).to_string()) + "\n"
    };
    repeat(count, fault)
}
