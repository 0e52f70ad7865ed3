//! The wait-state rules. Each row gives the targets, the first instruction, the registers, the second instruction,
//! and the distance that must lie between them. docs/checking.md lists where a row departs from its guide, and why.

use super::rule::Clock::{Draining, ScalarClause, SourceReads, Vector, VectorClause};
use super::rule::Link::{Always, Exact, Forwarded, NotAwaited, OtherOpcode, Partial};
use super::rule::{Party, Rule, Topic, any, fixed, passes};
use crate::access::{Cells, Ports};
use crate::class::Class;
use crate::targets::groups::*;

const VGPR: Cells = Cells::VGPRS;
const AGPR: Cells = Cells::AGPRS;
const VECTOR: Cells = Cells::VECTOR;
const SGPR: Cells = Cells::SCALAR;
const VCC: Cells = Cells::VCC;
const EXEC: Cells = Cells::EXEC;
const M0: Cells = Cells::M0;
const HARDWARE: Cells = Cells::HARDWARE;

const VALU: Party = any(&[Class::VALU]);
const VMEM: Party = any(&[Class::VMEM]);
const SMEM: Party = any(&[Class::SMEM]);
const MEMORY: Party = any(&[Class::VMEM, Class::DS, Class::EXPORT]);
const ANY_VECTOR: Party = any(&[Class::VALU, Class::VMEM, Class::DS, Class::EXPORT]);
const NOT_MATRIX: Party = ANY_VECTOR.but_not(Class::MATRIX);
const PLAIN_VALU: Party = VALU.but_not(Class::MATRIX);
const NOT_TRANSCENDENTAL: Party = VALU.but_not(Class::TRANSCENDENTAL);
const TRANSCENDENTAL: Party = any(&[Class::TRANSCENDENTAL]);
const DOT: Party = any(&[Class::DOT]);
const DPP: Party = any(&[Class::DPP]);
const PERMLANE: Party = any(&[Class::PERMLANE]);
const LANE_ACCESS: Party = any(&[Class::READ_LANE, Class::WRITE_LANE]);
const SETREG: Party = any(&[Class::SET_REGISTER]).writes();
const GETREG: Party = any(&[Class::GET_REGISTER]).reads();
const WIDE_STORE: Party = any(&[Class::WIDE_STORE]).on(Ports::DATA);
const PARAMETER_LOAD: Party = any(&[Class::PARAMETER_LOAD]).writes();

const VECTOR_RESULT: Party = PLAIN_VALU.that(Class::WRITES_VECTOR).writes();
const SCALAR_RESULT: Party = VALU.that(Class::WRITES_SCALAR).writes();
const EXEC_RESULT: Party = VALU.that(Class::WRITES_EXEC).writes();
const M0_RESULT: Party = any(&[Class::SALU]).that(Class::WRITES_M0).writes();

const MATRIX: Party = any(&[Class::MATRIX]);
const XDL: Party = any(&[Class::XDL]);
const SGEMM: Party = any(&[Class::SGEMM]);
const DGEMM_4: Party = any(&[Class::DGEMM_4]);
const DGEMM_16: Party = any(&[Class::DGEMM_16]);
const ACC_READ: Party = any(&[Class::READ_ACCUMULATOR]);
const ACC_WRITE: Party = any(&[Class::WRITE_ACCUMULATOR]);
const FACTOR: Party = MATRIX.on(Ports::FACTOR);
const ADDEND: Party = MATRIX.on(Ports::ADDEND);
const XDL_ADDEND: Party = XDL.on(Ports::ADDEND);
const GEMM_ADDEND: Party = ADDEND.but_not(Class::XDL);
const VALU_USE: Party = PLAIN_VALU.on(Ports::TOUCH);

const fn topic(name: &'static str, source: &'static str, rules: &'static [Rule]) -> Topic {
    Topic { name, source, rules }
}

const VEGA_STATES: &str = "Vega ISA guide, 4.5";
const CDNA3_STATES: &str = "CDNA3 ISA guide, 4.5";
const CDNA4_STATES: &str = "CDNA4 ISA guide, 4.5";
const CDNA1_MFMA: &str = "CDNA1 ISA guide, 7.2";
const CDNA3_MFMA: &str = "CDNA3 ISA guide, 7.5";
const CDNA4_MFMA: &str = "CDNA4 ISA guide, 7.6";
const LLVM: &str = "LLVM 22's code generator";

#[rustfmt::skip]
pub const TOPICS: &[Topic] = &[
    topic("hardware-register", VEGA_STATES, &[
        fixed(GFX9, SETREG,                              HARDWARE, GETREG,                                  2),
        fixed(GFX9, SETREG,                              HARDWARE, SETREG,                                  2),
        fixed(GFX9, SETREG,                              HARDWARE, any(&[Class::RETURN_FROM_TRAP]).reads(), 1),
        fixed(GFX9, any(&[Class::SET_VSKIP]).writes(),   HARDWARE, GETREG,                                  2),
        fixed(GFX9, SETREG.that(Class::WRITES_VSKIP),    HARDWARE, ANY_VECTOR,                              2).when(Always),
    ]),
    topic("hardware-register", "RDNA4 ISA guide, 5.7.2", &[
        fixed(GFX12, any(&[Class::SET_STATE]).writes(),  HARDWARE, GETREG,                                  1),
    ]),
    topic("zero-flag", VEGA_STATES, &[
        fixed(GFX9, SCALAR_RESULT, VCC,  VALU.that(Class::READS_ZERO_FLAG).on(Ports::ZERO_FLAG), 5),
        fixed(GFX9, EXEC_RESULT,   EXEC, VALU.that(Class::READS_ZERO_FLAG).on(Ports::ZERO_FLAG), 5),
    ]),
    topic("lane-access", VEGA_STATES, &[
        fixed(GFX9,    SCALAR_RESULT, SGPR, LANE_ACCESS.on(Ports::LANE_SELECT),                4),
    ]),
    topic("lane-access", CDNA3_STATES, &[
        fixed(CDNA3_4, EXEC_RESULT,   EXEC, LANE_ACCESS,                                       4).when(Always),
        fixed(CDNA3_4, VECTOR_RESULT, VGPR, any(&[Class::READ_LANE]).on(Ports::FIRST_SOURCE),  1),
    ]),
    topic("div-fmas", VEGA_STATES, &[
        fixed(GFX9, SCALAR_RESULT, VCC, any(&[Class::DIV_FMAS]).on(Ports::IMPLIED_READ), 4),
    ]),
    topic("store-data", VEGA_STATES, &[
        fixed(VEGA_CDNA2, WIDE_STORE, VECTOR, VALU.writes(), 1),
    ]),
    topic("store-data", CDNA3_STATES, &[
        fixed(CDNA3_4,    WIDE_STORE, VECTOR, VALU.writes(), 2),
    ]),
    topic("sgpr-to-memory", VEGA_STATES, &[
        fixed(GFX9, SCALAR_RESULT, SGPR, VMEM.reads(), 5),
    ]),
    topic("sgpr-to-valu", CDNA3_STATES, &[
        fixed(CDNA3_4, SCALAR_RESULT, SGPR, VALU.on(Ports::VALUE), 2),
        fixed(CDNA3_4, EXEC_RESULT,   EXEC, VALU.on(Ports::VALUE), 2),
    ]),
    topic("m0", VEGA_STATES, &[
        fixed(GFX9, M0_RESULT, M0, any(&[Class::EARLY_M0]), 1).when(Always),
    ]),
    topic("dpp", VEGA_STATES, &[
        fixed(GFX9, VECTOR_RESULT, VGPR, DPP.on(Ports::FIRST_SOURCE), 2),
        fixed(GFX9, EXEC_RESULT,   EXEC, DPP,                         5).when(Always),
    ]),
    topic("shifted-result", CDNA3_STATES, &[
        fixed(CDNA3_4, any(&[Class::SHIFTS_RESULT]).writes(), VGPR, VALU.reads(), 1),
    ]),
    topic("replayed-clause", "CDNA3 ISA guide, 8.2.1.1", &[
        fixed(GFX9_XNACK, SMEM.that(Class::WRITES_SCALAR).reads(), SGPR,   SMEM.writes(), 1).counting(ScalarClause),
    ]),
    topic("replayed-clause", LLVM, &[
        fixed(GFX9_XNACK, VMEM.that(Class::WRITES_VECTOR).reads(), VECTOR, VMEM.writes(), 1).counting(VectorClause),
    ]),

    topic("transcendental", CDNA3_STATES, &[
        fixed(CDNA3_4, TRANSCENDENTAL.writes(), VGPR, NOT_TRANSCENDENTAL.reads(),  1),
    ]),
    topic("transcendental", LLVM, &[
        fixed(RDNA3,   TRANSCENDENTAL.writes(), VGPR, VALU.reads(),                6).counting(Draining).when(Forwarded),
    ]),
    topic("transcendental", "CDNA5 ISA guide, 5.7.2", &[
        fixed(CDNA5,   TRANSCENDENTAL.writes(), VGPR, NOT_TRANSCENDENTAL.reads(),  1).counting(Vector),
        fixed(CDNA5,   TRANSCENDENTAL.reads(),  VGPR, NOT_TRANSCENDENTAL.but_not(Class::DUAL).writes(), 1).counting(Vector),
    ]),
    topic("permlane", CDNA4_STATES, &[
        fixed(CDNA4,    EXEC_RESULT,   EXEC, PERMLANE,         4).when(Always),
        fixed(CDNA4,    VECTOR_RESULT, VGPR, PERMLANE.reads(), 2),
    ]),
    topic("permlane", "RDNA3 ISA guide, 7.2.8", &[
        fixed(GFX10_12, EXEC_RESULT,   EXEC, PERMLANE,         1).counting(Vector).when(Always),
    ]),
    topic("parameter-load", "RDNA3 ISA guide, 12.2.1.2", &[
        fixed(RDNA3_4, VALU.reads(),                          VGPR, PARAMETER_LOAD, 15).counting(Draining).when(NotAwaited),
        fixed(RDNA3_4, any(&[Class::VMEM, Class::DS]).reads(), VGPR, PARAMETER_LOAD, 1).counting(SourceReads),
    ]),
    topic("wmma", "RDNA3 ISA guide, 7.9", &[
        fixed(GFX11, MATRIX.writes(), VGPR, FACTOR, 1).counting(Vector),
    ]),
    topic("wmma", "RDNA4 ISA guide, 7.12.1", &[
        fixed(RDNA4, MATRIX.writes(), VGPR, FACTOR, 1).counting(Vector),
    ]),
    topic("dot-product", CDNA3_MFMA, &[
        fixed(CDNA2_4, DOT.writes(), VECTOR, DOT.on(Ports::FACTOR), 3),
        fixed(CDNA2_4, DOT.writes(), VECTOR, NOT_MATRIX.reads(),    3).when(OtherOpcode),
        fixed(CDNA2_4, DOT.writes(), VECTOR, PLAIN_VALU.writes(),   3).when(OtherOpcode),
    ]),

    topic("mfma-input", CDNA1_MFMA, &[
        fixed(CDNA1, VECTOR_RESULT,      VGPR, MATRIX.reads(),    2),
        fixed(CDNA1, VECTOR_RESULT,      VGPR, ACC_WRITE.reads(), 2),
        fixed(CDNA1, ACC_WRITE.writes(), AGPR, ADDEND,            1),
        fixed(CDNA1, ACC_WRITE.writes(), AGPR, FACTOR,            3),
        fixed(CDNA1, ACC_WRITE.writes(), AGPR, ACC_READ.reads(),  3),
        fixed(CDNA1, EXEC_RESULT,        EXEC, MATRIX,            4).when(Always),
        fixed(CDNA1, EXEC_RESULT,        EXEC, ACC_WRITE,         4).when(Always),
    ]),
    topic("mfma-input", CDNA3_MFMA, &[
        fixed(CDNA2_4, VECTOR_RESULT.but_not(Class::DOT), VECTOR, MATRIX.reads(), 2),
        fixed(CDNA2_4, EXEC_RESULT,                       EXEC,   MATRIX,         4).when(Always),
    ]),

    topic("mfma-result", CDNA1_MFMA, &[
        fixed(CDNA1,  XDL.writes(), AGPR, ADDEND,             2).when(Partial),
        fixed(CDNA1,  XDL.writes(), AGPR, FACTOR,             4),
        passes(CDNA1, XDL.writes(), AGPR, ACC_READ.reads(),   [4, 0, 10, 18]),
        passes(CDNA1, XDL.writes(), AGPR, ACC_WRITE.writes(), [1, 0, 7, 15]),
    ]),
    topic("mfma-result", LLVM, &[
        passes(CDNA2, XDL.writes(), VECTOR, XDL_ADDEND,     [2, 0, 8, 16]).when(Partial),
        passes(CDNA2, XDL.writes(), VECTOR, GEMM_ADDEND,    [3, 0, 9, 17]).when(Partial),
        passes(CDNA2, XDL.writes(), VECTOR, FACTOR,         [5, 0, 11, 19]),
        passes(CDNA2, XDL.writes(), VECTOR, VALU_USE,       [5, 0, 11, 19]),
        passes(CDNA2, XDL.writes(), VECTOR, MEMORY.reads(), [5, 0, 11, 19]),
        fixed(CDNA4,  DGEMM_16.writes(), VECTOR, PLAIN_VALU.writes(), 11),
    ]),
    topic("mfma-result", CDNA3_MFMA, &[
        passes(CDNA3_4, XDL.writes(),   VECTOR, XDL_ADDEND,     [2, 0, 0, 0]).when(Exact),
        passes(CDNA3,   XDL.writes(),   VECTOR, ADDEND,         [3, 5, 9, 17]).when(Partial),
        passes(CDNA3,   XDL.writes(),   VECTOR, FACTOR,         [5, 7, 11, 19]),
        passes(CDNA3,   XDL.writes(),   VECTOR, VALU_USE,       [5, 7, 11, 19]),
        passes(CDNA3,   XDL.writes(),   VECTOR, MEMORY.reads(), [5, 7, 11, 19]),
        passes(CDNA3_4, SGEMM.writes(), VECTOR, GEMM_ADDEND,    [2, 4, 8, 16]).when(Partial),
        passes(CDNA3_4, SGEMM.writes(), VECTOR, FACTOR,         [4, 6, 10, 18]),
        passes(CDNA3_4, SGEMM.writes(), VECTOR, VALU_USE,       [4, 6, 10, 18]),
        passes(CDNA3_4, SGEMM.writes(), VECTOR, MEMORY.reads(), [4, 6, 10, 18]),

        fixed(CDNA2_4, DGEMM_4.writes(),  VECTOR, GEMM_ADDEND,    4),
        fixed(CDNA2_4, DGEMM_4.writes(),  VECTOR, FACTOR,         6),
        fixed(CDNA2_4, DGEMM_4.writes(),  VECTOR, VALU_USE,       6),
        fixed(CDNA2_4, DGEMM_4.writes(),  VECTOR, MEMORY.reads(), 9),
        fixed(CDNA2_3, DGEMM_16.writes(), VECTOR, GEMM_ADDEND,    9).when(Partial),
        fixed(CDNA2_3, DGEMM_16.writes(), VECTOR, FACTOR,         11),
        fixed(CDNA2_3, DGEMM_16.writes(), VECTOR, VALU_USE,       11),
        fixed(CDNA2_4, DGEMM_16.writes(), VECTOR, MEMORY.reads(), 18),
    ]),
    topic("mfma-result", CDNA4_MFMA, &[
        passes(CDNA4, XDL.writes(),      VECTOR, XDL_ADDEND,          [4, 6, 10, 18]).when(Partial),
        passes(CDNA4, XDL.writes(),      VECTOR, GEMM_ADDEND,         [3, 6, 10, 18]).when(Partial),
        passes(CDNA4, XDL.writes(),      VECTOR, FACTOR,              [5, 8, 12, 20]),
        passes(CDNA4, XDL.writes(),      VECTOR, VALU_USE,            [5, 8, 12, 20]),
        passes(CDNA4, XDL.writes(),      VECTOR, MEMORY.reads(),      [5, 8, 12, 20]),
        passes(CDNA4, SGEMM.writes(),    VECTOR, GEMM_ADDEND,         [2, 0, 0, 0]).when(Exact),
        fixed(CDNA4,  DGEMM_16.writes(), VECTOR, GEMM_ADDEND,         17).when(Partial),
        fixed(CDNA4,  DGEMM_16.writes(), VECTOR, FACTOR,              19),
        fixed(CDNA4,  DGEMM_16.writes(), VECTOR, PLAIN_VALU.reads(),  19),
    ]),

    topic("mfma-addend", CDNA1_MFMA, &[
        passes(CDNA1,   XDL_ADDEND, AGPR,   ACC_WRITE.writes(),  [0, 0, 5, 13]),
    ]),
    topic("mfma-addend", CDNA3_MFMA, &[
        passes(CDNA2_4, XDL_ADDEND, VECTOR, PLAIN_VALU.writes(), [1, 3, 7, 15]),
    ]),
];
