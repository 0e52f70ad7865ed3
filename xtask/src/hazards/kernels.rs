//! Seeded kernels in LLVM IR, full of what libclc lacks: matrix instructions, lane operations and LDS.
//!
//! Each is a loop of random operations on a pool of 32-bit values. Most take a recent value, so that the compiler
//! has to separate dependent instructions.

use std::fmt::Write;

use fastrand::Rng;
use wavesmith_isa::Isa;
use wavesmith_target::{Generation, Target};

const KERNELS: usize = 60;
const OPERATIONS: usize = 40;

/// A mnemonic that the target must have, the result's type, and the IR. `{type}` stands for a value of that type.
type Recipe = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const RECIPES: &[Recipe] = &[
    ("v_add_f32", "float", "fadd float {float}, {float}"),
    ("v_add_f32", "i32", "add i32 {i32}, {i32}"),
    ("v_add_f32", "i64", "add i64 {i64}, {i64}"),
    ("v_add_f32", "float", "fdiv float {float}, {float}"),
    ("v_add_f32", "i32", "load i32, ptr addrspace(1) {global}"),
    ("v_add_f32", "<4 x i32>", "load <4 x i32>, ptr addrspace(1) {global}"),
    ("v_add_f32", "i32", "load i32, ptr addrspace(3) {local}"),
    ("v_add_f32", "<2 x i32>", "load <2 x i32>, ptr addrspace(3) {local}"),
    ("v_add_f32", "i32", "load i32, ptr addrspace(4) {constant}"),
    ("v_add_f32", "", "store <4 x i32> {<4 x i32>}, ptr addrspace(1) {global}"),
    ("v_add_f32", "", "store i32 {i32}, ptr addrspace(3) {local}"),
    ("v_exp_f32", "float", "call float @llvm.amdgcn.exp2(float {float})"),
    ("v_readlane_b32", "i32", "call i32 @llvm.amdgcn.readlane(i32 {i32}, i32 {i32})"),
    ("v_mov_b32_dpp", "i32", "call i32 @llvm.amdgcn.update.dpp(i32 poison, i32 {i32}, i32 1, i32 15, i32 15, i1 true)"),
    ("v_dot2_f32_f16", "float", "call float @llvm.amdgcn.fdot2(<2 x half> {<2 x half>}, <2 x half> {<2 x half>}, float {float}, i1 false)"),
];

/// A mnemonic, its intrinsic, and the types of its factors and its result.
#[rustfmt::skip]
const MATRICES: &[(&str, &str, &str, &str)] = &[
    ("v_mfma_f32_4x4x1f32",       "mfma.f32.4x4x1f32",       "float",       "<4 x float>"),
    ("v_mfma_f32_16x16x4f32",     "mfma.f32.16x16x4f32",     "float",       "<4 x float>"),
    ("v_mfma_f32_32x32x2f32",     "mfma.f32.32x32x2f32",     "float",       "<16 x float>"),
    ("v_mfma_f32_4x4x4f16",       "mfma.f32.4x4x4f16",       "<4 x half>",  "<4 x float>"),
    ("v_mfma_f32_16x16x4f16",     "mfma.f32.16x16x4f16",     "<4 x half>",  "<16 x float>"),
    ("v_mfma_f32_16x16x16f16",    "mfma.f32.16x16x16f16",    "<4 x half>",  "<4 x float>"),
    ("v_mfma_f32_32x32x8f16",     "mfma.f32.32x32x8f16",     "<4 x half>",  "<16 x float>"),
    ("v_mfma_f32_32x32x4f16",     "mfma.f32.32x32x4f16",     "<4 x half>",  "<32 x float>"),
    ("v_mfma_f64_4x4x4f64",       "mfma.f64.4x4x4f64",       "double",      "double"),
    ("v_mfma_f64_16x16x4f64",     "mfma.f64.16x16x4f64",     "double",      "<4 x double>"),
    ("v_mfma_i32_16x16x32_i8",    "mfma.i32.16x16x32.i8",    "i64",         "<4 x i32>"),
    ("v_mfma_f32_32x32x4_xf32",   "mfma.f32.32x32x4.xf32",   "<2 x float>", "<16 x float>"),
    ("v_mfma_f32_16x16x32_f16",   "mfma.f32.16x16x32.f16",   "<8 x half>",  "<4 x float>"),
    ("v_mfma_i32_32x32x32_i8",    "mfma.i32.32x32x32.i8",    "<4 x i32>",   "<16 x i32>"),
];

struct Kernel<'a> {
    rng: &'a mut Rng,
    text: String,
    names: usize,
    /// The 32-bit values so far.
    pool: Vec<String>,
    /// The wider results so far, each with its type.
    wide: Vec<(String, String)>,
}

pub fn module(target: &Target, seed: u64) -> String {
    let (recipes, mut rng) = (recipes(target), Rng::with_seed(seed));
    let kernels = (0..KERNELS).map(|index| {
        let pool = ["%lane", "%carried"].map(String::from).into();
        Kernel { rng: &mut rng, text: String::new(), names: 0, pool, wide: Vec::new() }.write(index, &recipes)
    });
    format!("target triple = \"amdgcn-amd-amdhsa\"\n{}", kernels.collect::<String>())
}

/// The result types and IR that a target can compile.
fn recipes(target: &Target) -> Vec<(&'static str, String)> {
    let isa = Isa::new(*target);
    let has = |mnemonic: &str| isa.mnemonic(mnemonic.as_bytes()).is_some();
    let has_dpp = target.generation() >= Generation::Gfx8;
    let plain = RECIPES.iter().filter(|(mnemonic, ..)| has(mnemonic) && (has_dpp || !mnemonic.ends_with("_dpp")));
    let mut recipes: Vec<_> = plain.map(|&(_, result, code)| (result, code.to_owned())).collect();
    let matrix = |name: &str, factor: &str, result: &'static str, rest: &str| {
        let sources = format!("{factor} {{{factor}}}, {factor} {{{factor}}}, {result} {{{result}}}{rest}");
        (result, format!("call {result} @llvm.amdgcn.{name}({sources})"))
    };
    let matrices = MATRICES.iter().filter(|(mnemonic, ..)| has(mnemonic));
    recipes.extend(matrices.map(|&(_, name, factor, result)| matrix(name, factor, result, ", i32 0, i32 0, i32 0")));
    let wmma_factor = match target.processor.version {
        [11, ..] => Some("<16 x half>"),
        [12, 0, _] => Some("<8 x half>"),
        _ => None,
    };
    let wmma = wmma_factor.map(|factor| matrix("wmma.f32.16x16x16.f16", factor, "<8 x float>", ""));
    recipes.extend(wmma.into_iter().cycle().take(4));
    recipes
}

/// The 32-bit words in a type such as `i64` or `<4 x half>`.
fn words(kind: &str) -> usize {
    let (count, element) = kind.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("1", kind));
    let halves = match element {
        "half" => 1,
        "i64" | "double" => 4,
        _ => 2,
    };
    count.parse::<usize>().unwrap_or(1) * halves / 2
}

impl Kernel<'_> {
    fn write(mut self, index: usize, recipes: &[(&str, String)]) -> String {
        for _ in 0..OPERATIONS {
            let (result, code) = &recipes[self.rng.usize(..recipes.len())];
            self.operate(result, code);
        }
        // Every result is used, so that none is optimised away.
        let sum = self.pool.clone().into_iter().reduce(|sum, value| self.define(&format!("xor i32 {sum}, {value}")));
        format!(
            "define amdgpu_kernel void @kernel{index}(ptr addrspace(1) %global, ptr addrspace(3) %local, \
             ptr addrspace(4) %constant, i32 %count) \"amdgpu-flat-work-group-size\"=\"1,256\" {{\n\
             start:\n%lane = call i32 @llvm.amdgcn.workitem.id.x()\nbr label %loop\n\
             loop:\n%turn = phi i32 [0, %start], [%next, %loop]\n%carried = phi i32 [%lane, %start], [{sum}, %loop]\n\
             {text}%next = add i32 %turn, 1\n%again = icmp ult i32 %next, %count\nbr i1 %again, label %loop, label %end\n\
             end:\nstore i32 {sum}, ptr addrspace(1) %global\nret void\n}}\n",
            sum = sum.unwrap_or_default(),
            text = self.text,
        )
    }

    fn define(&mut self, code: &str) -> String {
        self.names += 1;
        let _ = writeln!(self.text, "%x{} = {code}", self.names);
        format!("%x{}", self.names)
    }

    fn operate(&mut self, result: &str, code: &str) {
        let mut pieces = code.split('{');
        let mut line = pieces.next().unwrap_or_default().to_owned();
        for (kind, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            line += &(self.operand(kind) + rest);
        }
        if result.is_empty() {
            self.text += &(line + "\n");
            return;
        }
        let (value, words) = (self.define(&line), words(result));
        let vector = self.define(&format!("bitcast {result} {value} to <{words} x i32>"));
        for _ in 0..words.min(2) {
            let index = self.rng.usize(..words);
            let word = self.define(&format!("extractelement <{words} x i32> {vector}, i32 {index}"));
            self.pool.push(word);
        }
        self.wide.extend((words > 1).then(|| (result.to_owned(), value)));
    }

    fn word(&mut self) -> String {
        let reach = if self.rng.u8(..4) == 0 { self.pool.len() } else { self.pool.len().min(3) };
        self.pool[self.pool.len() - 1 - self.rng.usize(..reach)].clone()
    }

    fn operand(&mut self, kind: &str) -> String {
        if let Some(space) = ["", "global", "", "local", "constant"].iter().position(|&name| name == kind) {
            let index = if kind == "constant" { "%turn".to_owned() } else { self.word() };
            let offset = 16 * self.rng.u8(..16) as usize;
            let element = self.define(&format!("getelementptr <4 x i32>, ptr addrspace({space}) %{kind}, i32 {index}"));
            return self.define(&format!("getelementptr i8, ptr addrspace({space}) {element}, i32 {offset}"));
        }
        let whole = self.wide.iter().rfind(|(other, _)| words(other) == words(kind)).filter(|_| self.rng.bool());
        if let Some((other, value)) = whole {
            return self.define(&format!("bitcast {other} {value} to {kind}"));
        }
        let words = words(kind);
        let vector = (0..words).fold("poison".to_owned(), |vector, index| {
            let word = self.word();
            self.define(&format!("insertelement <{words} x i32> {vector}, i32 {word}, i32 {index}"))
        });
        self.define(&format!("bitcast <{words} x i32> {vector} to {kind}"))
    }
}
