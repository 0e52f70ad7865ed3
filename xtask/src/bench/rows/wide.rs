//! Every other feature, on small and large inputs.

use std::ffi::OsString;

use super::{Agreement, Call, Case, Input, Inputs, Row, Table, alone, assemble, case, drop_in, list, object_flags};
use crate::bench::inputs::bulk;
use crate::bench::report::count;

const GOAL: &str = "5x";

pub const TABLE: Table = Table {
    name: "wide",
    title: "Other features",
    subject: "wavesmith",
    baseline: "LLVM 22",
    rows: &[
        Row {
            name: "mc-small",
            work: "The example to a relocatable object",
            goal: GOAL,
            prepare: |inputs| assemble(inputs, "gfx942", inputs.example()),
        },
        Row {
            name: "metadata",
            work: "Descriptors and metadata of 3,000 kernels",
            goal: GOAL,
            prepare: |inputs| assemble(inputs, "gfx942", inputs.text("kernels.s", &bulk::kernels(0..3000))?),
        },
        Row {
            name: "words",
            work: "A dump of `.long` words",
            goal: GOAL,
            prepare: |inputs| assemble(inputs, "gfx942", inputs.text("words.s", &bulk::words(500_000))?),
        },
        Row {
            name: "debug-compiled",
            work: "Compiler output with debug information",
            goal: GOAL,
            prepare: |inputs| with_lines(inputs, "", compiled_with_debug(inputs)?),
        },
        Row {
            name: "debug-source",
            work: "`-g` on assembly source",
            goal: GOAL,
            prepare: |inputs| with_lines(inputs, "-g", inputs.text("debug-source.s", &bulk::instructions(100_000))?),
        },
        Row {
            name: "errors",
            work: "An error on each line",
            goal: GOAL,
            prepare: |inputs| {
                let flags = format!("{} -o out.o", object_flags("gfx942"));
                drop_in(inputs, "mc", &flags, inputs.text("faults.s", &bulk::faults(20_000))?, Agreement::Errors)
            },
        },
        Row {
            name: "encodings",
            work: "`mc -show-encoding`",
            goal: GOAL,
            prepare: |inputs| {
                encodings(inputs, "-mcpu=gfx942", inputs.text("encodings.s", &bulk::instructions(100_000))?)
            },
        },
        Row {
            name: "bytes",
            work: "`mc -disassemble -show-encoding`",
            goal: GOAL,
            prepare: |inputs| encodings(inputs, "-mcpu=gfx90a -disassemble", inputs.shipped_bytes("gfx90a")?),
        },
        Row {
            name: "link-small",
            work: "Linking the example, beside ld.lld",
            goal: GOAL,
            prepare: |inputs| link(inputs, inputs.assembled(&inputs.example(), "o", "-c")?),
        },
        Row {
            name: "link-large",
            work: "Linking one large object",
            goal: GOAL,
            prepare: |inputs| link(inputs, inputs.assembled(&inputs.plain("gfx942")?, "o", "-c")?),
        },
        Row { name: "link-many", work: "Linking many objects", goal: GOAL, prepare: link_many },
        Row {
            name: "list-small",
            work: "`objdump -d` of the example",
            goal: GOAL,
            prepare: |inputs| list(inputs, "-d", loadable_example(inputs)?),
        },
        Row {
            name: "list-symbols",
            work: "`objdump -d -C --symbolize-operands`",
            goal: GOAL,
            prepare: |inputs| list(inputs, "-d -C --symbolize-operands", inputs.shipped("gfx90a")?),
        },
        Row {
            name: "list-lines",
            work: "`objdump -d -l`",
            goal: GOAL,
            prepare: |inputs| list(inputs, "-d -l", inputs.assembled(&compiled_with_debug(inputs)?, "co", "")?),
        },
        Row {
            name: "disasm-small",
            work: "Editable source of the example, beside `llvm-objdump -d`",
            goal: GOAL,
            prepare: |inputs| beside(inputs, "disasm", LISTING, loadable_example(inputs)?),
        },
        Row {
            name: "disasm-large",
            work: "Editable source of librocrand for gfx90a",
            goal: GOAL,
            prepare: |inputs| beside(inputs, "disasm", LISTING, inputs.shipped("gfx90a")?),
        },
        Row {
            name: "disasm-json",
            work: "The same as JSON, with each operand",
            goal: "",
            prepare: |inputs| beside(inputs, "disasm --json", LISTING, inputs.shipped("gfx90a")?),
        },
        Row {
            name: "info-small",
            work: "`info` on the example, beside `llvm-readelf --notes`",
            goal: GOAL,
            prepare: |inputs| beside(inputs, "info", NOTES, loadable_example(inputs)?),
        },
        Row {
            name: "info-large",
            work: "`info` on 3,000 kernels",
            goal: GOAL,
            prepare: |inputs| beside(inputs, "info", NOTES, loadable_kernels(inputs)?),
        },
        Row {
            name: "info-json",
            work: "The same as JSON",
            goal: GOAL,
            prepare: |inputs| beside(inputs, "info --json", NOTES, loadable_kernels(inputs)?),
        },
        Row {
            name: "bundle-plain",
            work: "Bundling a code object, beside clang-offload-bundler",
            goal: GOAL,
            prepare: |inputs| bundle(inputs, ""),
        },
        Row {
            name: "bundle-compress",
            work: "The same, compressed",
            goal: "",
            prepare: |inputs| bundle(inputs, "--compress"),
        },
        Row { name: "unbundle", work: "Opening that compressed bundle", goal: "", prepare: unbundle },
        Row {
            name: "check-shipped",
            work: "`check` on librocrand for gfx90a",
            goal: "a million instructions a second",
            prepare: |inputs| Ok(alone(inputs.shipped("gfx90a")?, inputs.wavesmith("check"))),
        },
    ],
};

/// LLVM's nearest equivalents of `disasm` and `info`.
const LISTING: [&str; 2] = ["llvm-objdump-22", "-d"];
const NOTES: [&str; 2] = ["llvm-readelf-22", "--notes"];

const BUNDLER: &str = "clang-offload-bundler-22";
const BUNDLE_ID: &str = "hipv4-amdgcn-amd-amdhsa--gfx90a";

fn beside(inputs: &Inputs, command: &str, [tool, flag]: [&str; 2], input: Input) -> anyhow::Result<Case> {
    case(input, inputs.wavesmith(command), Call::new(tool).flags(flag), Agreement::None)
}

fn compiled_with_debug(inputs: &Inputs) -> anyhow::Result<Input> {
    inputs.compiled("debug-gfx942", 25, "-mcpu=gfx942 -g")
}

fn loadable_example(inputs: &Inputs) -> anyhow::Result<Input> {
    inputs.assembled(&inputs.example(), "co", "")
}

fn loadable_kernels(inputs: &Inputs) -> anyhow::Result<Input> {
    inputs.assembled(&inputs.text("kernels.s", &bulk::kernels(0..3000))?, "co", "")
}

fn with_lines(inputs: &Inputs, flags: &str, source: Input) -> anyhow::Result<Case> {
    drop_in(inputs, "mc", &format!("{} {flags} -o out.o", object_flags("gfx942")), source, Agreement::LineTables)
}

fn encodings(inputs: &Inputs, flags: &str, input: Input) -> anyhow::Result<Case> {
    drop_in(inputs, "mc", &format!("-triple=amdgcn-amd-amdhsa -show-encoding {flags}"), input, Agreement::Encodings)
}

const LINK: &str = "-shared -o out.co";

fn link(inputs: &Inputs, object: Input) -> anyhow::Result<Case> {
    drop_in(inputs, "ld", LINK, object, Agreement::Sections)
}

fn link_many(inputs: &Inputs) -> anyhow::Result<Case> {
    let sources = inputs.many("link", 3000, |number| bulk::kernels(number..number + 1))?;
    inputs.wavesmith("asm -c --out-dir").arguments(sources[0].parent()).arguments(&sources).output()?;
    let objects = sources.iter().map(|source| source.with_extension("o"));
    let calls =
        [inputs.wavesmith("ld"), Call::new("ld.lld-22")].map(|call| call.flags(LINK).arguments(objects.clone()));
    Ok(Case::pair(count(sources.len(), "objects"), calls, Agreement::Sections))
}

fn bundler_call(program: Call, flags: &str, input: &Input) -> Call {
    let mut argument = OsString::from("--input=");
    argument.push(&input.path);
    program.flags("--type=o").flags(flags).argument(argument)
}

fn bundling_flags(compression: &str) -> String {
    format!("{compression} --bundle-align=4096 --targets=host-x86_64-unknown-linux-gnu,{BUNDLE_ID} --input=/dev/null")
}

fn bundlers(inputs: &Inputs, flags: &str, input: Input, agreement: Agreement) -> Case {
    let programs = [inputs.wavesmith("bundler"), Call::new(BUNDLER)];
    let calls = programs.map(|program| bundler_call(program, flags, &input).flags("--output=out"));
    Case::pair(input.size, calls, agreement)
}

fn bundle(inputs: &Inputs, compression: &str) -> anyhow::Result<Case> {
    Ok(bundlers(inputs, &bundling_flags(compression), inputs.shipped("gfx90a")?, Agreement::Bundles))
}

fn unbundle(inputs: &Inputs) -> anyhow::Result<Case> {
    let object = inputs.shipped("gfx90a")?;
    let path = object.path.with_extension("bundle");
    let compress = bundler_call(Call::new(BUNDLER), &bundling_flags("--compress"), &object);
    compress.argument("--output").argument(&path).output()?;
    Ok(bundlers(inputs, &format!("--unbundle --targets={BUNDLE_ID}"), Input { path, ..object }, Agreement::Bytes))
}
