use fastrand::Rng;
use wavesmith_object::abi::*;

use crate::*;

fn value(expression: &str) -> i64 {
    i64::from_le_bytes(bytes(&format!(".quad {expression}")).try_into().unwrap())
}

#[test]
fn operators_have_gnu_precedence_and_truth() {
    let cases = [("1==1", -1), ("1&&2", 1), ("!5", 0), ("1+2<<3", 17), ("1|2+4", 7), ("-8>>61", 7), ("3!1", -1)];
    for (expression, expected) in cases.into_iter().chain([("-7/2", -3), ("-7%2", -1), ("[1+2]*'\\n'", 30)]) {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

fn random_expression(rng: &mut Rng, depth: u32) -> String {
    let operators = ["+", "-", "*", "&", "|", "^", "!", "==", "<", ">=", "&&", "||", "<>"];
    let mut inner = || random_expression(&mut rng.fork(), depth.saturating_sub(1));
    let [left, right] = if depth == 0 { Default::default() } else { [inner(), inner()] };
    match rng.u8(..5) {
        _ if depth == 0 => rng.choice(["a", "b", "c", "7", "0"]).unwrap().to_owned(),
        0 => format!("{}({left})", rng.choice(["-", "~", "!"]).unwrap()),
        1 => format!("max({left}, ({right}) >> 3)"),
        _ => format!("{left} {} {right}", rng.choice(operators).unwrap()),
    }
}

#[test]
fn a_value_is_the_same_before_and_after_its_symbols() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let (expression, symbols) = (random_expression(&mut rng, 4), format!("a = {}\nb = a*3\nc = -1", rng.i32(..)));
        let early = bytes(&format!("{symbols}\n.quad {expression}"));
        assert_eq!(bytes(&format!(".quad {expression}\n{symbols}")), early, "{expression}");
    }
}

#[test]
fn a_use_gets_the_value_in_force_or_else_the_first() {
    assert_eq!(words(".long x\nx = 1\n.long x\nx = 2\n.long x"), [1, 1, 2]);
    assert_eq!(words("y = z+1\nz = 1\nz = 5\n.long y"), [2]);
    assert_eq!(words(".set a, UNDEF\n.set a, 5\n.long a"), [5]);
    assert_eq!(words("a = 1/0\na = 2\n.long a"), [2]);
}

/// LLVM leaves a relocation in each of these.
#[test]
fn an_operand_gets_a_constant_that_is_defined_later() {
    assert_eq!(words("s_mov_b32 s0, k\nk = 1000"), [0xbe80_00ff, 1000]);
    assert_eq!(words("s_mov_b32 s0, k@abs32@hi\nk = 7<<32"), [0xbe80_00ff, 7]);
    assert_eq!(words("s_branch k\nk = 8"), [0xbf82_0008]);
}

#[test]
fn a_distance_between_labels_takes_a_literal() {
    assert_eq!(words("a: s_nop 0\nb: s_mov_b32 s0, b-a")[1..], [0xbe80_00ff, 4]);
}

#[test]
fn values_that_would_change_are_refused() {
    assert_refused(".byte k\nk = 256", "[strict:data-overflow]");
    assert_refused(".short -32769", "[strict:data-overflow]");
    assert_refused(".long 1<<64", "[strict:shift-count]");
    assert_refused(".quad -1.5", "[strict:float-arithmetic]");
    assert_refused(".float 1e39", "[strict:float-range]");
    assert_refused(".long u@rel64", "[strict:relocation-size]");
    assert_eq!(bytes(".byte -128, 255"), [0x80, 0xff]);
}

#[test]
fn addresses_become_relocations() {
    let object = object(
        "l: s_mov_b32 s0, u\ns_mov_b32 s0, d@rel32@hi+4\ns_mov_b32 s0, d@gotpcrel32@lo\n\
         .globl g\ng = l+8\n.long g+4, u-.\n.data\n.long 0\nd:",
    );
    let described = section(&object, ".text").relocations.iter().map(|relocation| {
        let name = str::from_utf8(&object.symbols[relocation.symbol.unwrap() as usize].name).unwrap();
        (relocation.offset, relocation.kind, name, relocation.addend)
    });
    let expected = [
        (4, R_AMDGPU_REL32, "u", 0),
        (12, R_AMDGPU_REL32_HI, "", 8),
        // LLVM names the section here, and so asks for the wrong entry of the table.
        (20, R_AMDGPU_GOTPCREL32_LO, "d", 0),
        (24, R_AMDGPU_ABS32, "g", 4),
        (28, R_AMDGPU_REL32, "u", 0),
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
}
