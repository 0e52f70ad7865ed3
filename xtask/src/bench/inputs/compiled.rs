//! OpenCL kernels of random arithmetic, memory traffic and control flow, for clang to compile.

use fastrand::Rng;

const PRELUDE: &str = include_str!("prelude.cl");
const STEPS_IN_A_KERNEL: usize = 170;

/// `$f`, `$u`, `$h` and `$d` stand for any variable of a type, `$n` for a number and `$r` for a real number.
const STEPS: &[&str] = &[
    "$f = __builtin_fmaf($f, $f, $f);",
    "$f += $f * $r;",
    "$f = $f * $f - $f * $f;",
    "$f += __builtin_fmaxf(__builtin_fabsf($f), -$f);",
    "$f *= __builtin_amdgcn_rsqf($f + $r);",
    "$f += $f < $f ? $f : $r;",
    "$f -= (float)$u;",
    "$f += $f / $f;",
    "$f += in[item + $n];",
    "$f *= in[$u & 0xffff];",
    "$f += in[stride + $n];",
    "$f += tile[(item + $n) & 4095];",
    "{ float4 t = ((global const float4 *)in)[item + $n]; $f += t.x; $f *= t.y; $f -= t.z; $f += t.w; }",
    "out[item + $n] = $f;",
    "tile[item + $n % 3840] = $f; barrier();",
    "$u += $u * $u + $n;",
    "$u ^= ($u << $n % 32) | ($u >> $n % 32);",
    "$u += (uint)(((ulong)$u * $u) >> 32);",
    "$u += __builtin_popcount($u & $n);",
    "$u += (uint)$f;",
    "$u += __builtin_amdgcn_update_dpp(0u, $u, 0x111 + $n % 15, 15, 15, true);",
    "$u ^= __builtin_amdgcn_ds_bpermute($u, $u);",
    "stride = stride * $n + (count >> $n % 32);",
    "$h = $h * $h + $h;",
    "$h += (half2)((half)$f, (half)$f);",
    "$d = $d * $d + $f;",
    "product = multiply(product, $h, $h);",
    "if ($u > $n) { out[$u & 0xffff] = $f; $f *= $r; }",
    "for (uint i = $n; i < count; i += stride) { $f += in[i + item] * $f; $u += i; }",
];

/// The letter that starts a variable's name, its type, and how many a kernel has.
const VARIABLES: [(char, &str, usize); 4] =
    [('f', "float", 24), ('u', "uint", 10), ('h', "half2", 4), ('d', "double", 2)];

pub fn program(kernels: usize) -> String {
    let mut rng = Rng::with_seed(1);
    (0..kernels).fold(PRELUDE.to_owned(), |program, number| program + &kernel(number, &mut rng))
}

fn kernel(number: usize, rng: &mut Rng) -> String {
    let mut text = format!("BEGIN(kernel_{number})\n");
    let variables = || VARIABLES.iter().flat_map(|&(letter, kind, count)| (0..count).map(move |n| (letter, kind, n)));
    for (letter, kind, index) in variables() {
        text += &format!("{kind} {letter}{index} = ((global const {kind} *)in)[item + {}];\n", rng.u32(..2048));
    }
    for _ in 0..STEPS_IN_A_KERNEL {
        text += &fill(STEPS[rng.usize(..STEPS.len())], rng);
        text += "\n";
    }
    for (place, (letter, kind, index)) in variables().enumerate() {
        text += &format!("((global {kind} *)(out + item * 128))[{place}] = {letter}{index};\n");
    }
    text + "END\n"
}

fn fill(step: &str, rng: &mut Rng) -> String {
    super::substitute(step, |placeholder| match VARIABLES.iter().find(|variable| variable.0 == placeholder) {
        Some(&(letter, _, count)) => format!("{letter}{}", rng.usize(..count)),
        None if placeholder == 'r' => format!("{:.4}f", rng.f32() * 8.0),
        None => rng.u32(1..4000).to_string(),
    })
}
