//! wavesmith beside itself: with a second core, and on ten times the input.

use super::{Agreement, Call, Case, Input, Inputs, Row, Table};
use crate::bench::inputs::bulk;
use crate::bench::measure::Side;
use crate::bench::report::count;

pub const CORES: Table = Table {
    name: "cores",
    title: "Two cores",
    subject: "Two cores",
    baseline: "One core",
    rows: &[
        Row {
            name: "cores-files",
            work: "Many sources in one call",
            goal: "1.7x",
            prepare: |inputs| {
                let sources = inputs.many("batch", 300, |number| bulk::instructions(5000 + 10 * number))?;
                let call = inputs.wavesmith("asm --out-dir .").arguments(&sources);
                Ok(on_two_cores(count(sources.len(), "files"), call))
            },
        },
        Row {
            name: "cores-listing",
            work: "`objdump -d` of a large object",
            goal: "1.7x",
            prepare: |inputs| {
                let object = inputs.assembled(&inputs.text("listing.s", &bulk::functions(2000, 1000))?, "co", "")?;
                Ok(on_two_cores(object.size, inputs.wavesmith("objdump -d").argument(object.path)))
            },
        },
    ],
};

const IN_PROPORTION: &str = "about 10x";

pub const SIZES: Table = Table {
    name: "tenfold",
    title: "Ten times the input",
    subject: "A tenth",
    baseline: "All",
    rows: &[
        Row {
            name: "tenfold-lines",
            work: "`asm` of instructions",
            goal: IN_PROPORTION,
            prepare: |inputs| assembling(inputs, "instructions", 5_000_000, bulk::instructions),
        },
        Row {
            name: "tenfold-labels",
            work: "`asm` of labels and branches",
            goal: IN_PROPORTION,
            prepare: |inputs| assembling(inputs, "labels", 1_000_000, bulk::labels),
        },
        Row {
            name: "tenfold-sections",
            work: "`asm` of sections",
            goal: IN_PROPORTION,
            prepare: |inputs| assembling(inputs, "sections", 70_000, bulk::sections),
        },
        Row {
            name: "tenfold-chain",
            work: "`asm` of a chain of `.set`",
            goal: IN_PROPORTION,
            prepare: |inputs| assembling(inputs, "symbols", 1_000_000, bulk::chain),
        },
        Row {
            name: "tenfold-check",
            work: "`check` of one function of loops",
            goal: IN_PROPORTION,
            prepare: |inputs| {
                tenfold(inputs.wavesmith("check"), "instructions", 500_000, |size| {
                    inputs.assembled(&inputs.text(&format!("loops-{size}.s"), &bulk::instructions(size))?, "co", "")
                })
            },
        },
        Row {
            name: "tenfold-info",
            work: "`info` on a host library",
            goal: "under 1 s, in the same memory",
            prepare: |inputs| tenfold(inputs.wavesmith("info"), "MB", 1100, |size| inputs.host_library(size)),
        },
    ],
};

fn on_two_cores(size: String, call: Call) -> Case {
    let subject = Side { cores: 2, ..call.clone().into() };
    Case { size, subject, baseline: Some(call.into()), agreement: Agreement::Bytes }
}

fn assembling(inputs: &Inputs, unit: &str, size: usize, source: fn(usize) -> String) -> anyhow::Result<Case> {
    let input = |size| inputs.text(&format!("{unit}-{size}.s"), &source(size));
    tenfold(inputs.wavesmith("asm -o out.co"), unit, size, input)
}

fn tenfold(
    call: Call,
    unit: &str,
    size: usize,
    input: impl Fn(usize) -> anyhow::Result<Input>,
) -> anyhow::Result<Case> {
    let calls = [input(size / 10)?, input(size)?].map(|input| call.clone().argument(input.path));
    Ok(Case::pair(count(size, unit), calls, Agreement::None))
}
