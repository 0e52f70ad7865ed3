//! Instructions from values.

use wavesmith_isa::{Bank, Operand, Register, survey};

use crate::{assemble, isa};

fn v(first: u16) -> Register {
    Register::new(Bank::Vector, first, 1)
}

#[test]
fn values_give_what_text_gives() {
    let isa = isa("gfx1100");
    let negated = Operand { neg: true, ..v(2).into() };
    let built = isa.build("v_add_f32").operand(v(0)).operand(1.5).operand(negated).modifier("clamp", 1).finish();
    assert_eq!(built, Ok(assemble(&isa, "v_add_f32 v0, 1.5, -v2 clamp")));

    let dual = isa.build("v_dual_mov_b32").operand(v(0)).operand(7).paired_with("v_dual_mov_b32");
    assert_eq!(
        dual.operand(v(1)).operand(v(2)).finish(),
        Ok(assemble(&isa, "v_dual_mov_b32 v0, 7 :: v_dual_mov_b32 v1, v2"))
    );

    let load = isa.build("image_load").operand(v(0)).address(&[v(4), v(9)]).operand(Register::new(Bank::Scalar, 8, 8));
    let expected = assemble(&isa, "image_load v0, [v4, v9], s[8:15] dmask:1 dim:2D");
    assert_eq!(load.modifier("dmask", 1).modifier("dim", 1).finish(), Ok(expected));
}

#[test]
fn the_first_fault_is_reported() {
    let isa = isa("gfx900");
    let error = isa.build("v_mov_b32").operand(v(300)).modifier("nonsense", 1).finish().unwrap_err();
    assert_eq!(error.message, "v300 is out of range; gfx900 has v0 to v255");
    let error = isa.build("v_fma_f32").operand(v(0)).operand(1000).operand(v(1)).operand(v(2)).finish().unwrap_err();
    assert_eq!(error.message, "this operand has no room for a literal");
}

#[test]
fn decoded_operands_and_modifiers_build_the_same_instruction() {
    let (isa, mut rng) = (isa("gfx942"), fastrand::Rng::with_seed(5));
    for form in survey::forms(&isa) {
        let (instruction, text) = survey::example(&isa, form, &mut |bound| rng.u32(..bound)).unwrap();
        let written = isa.operands(&instruction, 0).filter(|operand| !operand.implicit);
        let builder = written
            .fold(isa.build(text.split(' ').next().unwrap()), |builder, operand| builder.operand(operand.operand));
        let built =
            instruction.modifiers().fold(builder, |builder, (name, value)| builder.modifier(name, value)).finish();
        assert_eq!(built, Ok(instruction), "{text}");
    }
}
