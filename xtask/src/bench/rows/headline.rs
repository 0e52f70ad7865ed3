//! The work that people wait for most.

use super::{Agreement, Call, Row, Table, assemble, case, igemm, list};
use crate::bench::inputs::{macros, named};

pub const TABLE: Table = Table {
    name: "headline",
    title: "Headline (the goal for memory is 3x)",
    subject: "wavesmith",
    baseline: "LLVM 22",
    rows: &[
        Row {
            name: "plain-cdna",
            work: "Compiler output for gfx942, beside llvm-mc",
            goal: "40x",
            prepare: |inputs| assemble(inputs, "gfx942", inputs.plain("gfx942")?),
        },
        Row {
            name: "plain-rdna",
            work: "Compiler output for gfx1100",
            goal: "40x",
            prepare: |inputs| assemble(inputs, "gfx1100", inputs.plain("gfx1100")?),
        },
        Row {
            name: "named",
            work: "Named registers and a comment on each line",
            goal: "30x",
            prepare: |inputs| assemble(inputs, "gfx942", inputs.text("named.s", &named::source(200_000))?),
        },
        Row {
            name: "macros",
            work: "Macro-heavy source",
            goal: "20x",
            prepare: |inputs| assemble(inputs, "gfx90a", inputs.text("macros.s", &macros::source(150))?),
        },
        Row {
            name: "objdump-large",
            work: "`objdump -d` of that compiler output for gfx942, beside llvm-objdump",
            goal: "50x",
            prepare: |inputs| list(inputs, "-d", inputs.compiled_object("gfx942")?),
        },
        Row {
            name: "objdump-cdna",
            work: "`objdump -d` of librocrand for gfx90a",
            goal: "50x",
            prepare: |inputs| list(inputs, "-d", inputs.shipped("gfx90a")?),
        },
        Row {
            name: "objdump-rdna",
            work: "`objdump -d` of librocrand for gfx1030",
            goal: "50x",
            prepare: |inputs| list(inputs, "-d", inputs.shipped("gfx1030")?),
        },
        Row {
            name: "kernel",
            work: "A 100-instruction kernel to a loadable object, beside clang",
            goal: "30x",
            prepare: |inputs| {
                let clang =
                    Call::new("clang-22").flags("-x assembler -target amdgcn-amd-amdhsa -mcpu=gfx942 -o out.co");
                case(inputs.example(), inputs.wavesmith("asm -o out.co"), clang, Agreement::Sections)
            },
        },
        Row {
            name: "igemm",
            work: "MIOpen's igemm kernels on two cores: a call for each processor, beside llvm-mc for each file",
            goal: "50x",
            prepare: igemm::prepare,
        },
    ],
};
