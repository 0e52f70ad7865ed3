//! MIOpen's implicit-GEMM kernels, from a folder that the user supplies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Agreement, Call, Case, Inputs, object_flags};
use crate::bench::measure::Side;
use crate::bench::report::count;

/// The sources name no target. The first of these words in a path decides it.
const TARGETS: [(&str, &str); 6] = [
    ("gfx950", "gfx950"),
    ("gfx940", "gfx942"),
    ("gfx90a", "gfx90a"),
    ("gfx1030", "gfx1030"),
    ("_dynamic.s", "gfx906:xnack-"),
    ("", "gfx908"),
];

const DEFINITION: &str = "--defsym=ROCM_METADATA_VERSION=5";

pub fn prepare(inputs: &Inputs) -> anyhow::Result<Case> {
    let root = inputs.igemm.as_deref().context("this needs --igemm")?;
    let sources = sources_in(root).with_context(|| format!("cannot read {}", root.display()))?;
    ensure!(!sources.is_empty(), "{} holds no .s file", root.display());

    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut llvm = Vec::new();
    for source in &sources {
        let name = source.strip_prefix(root)?.to_string_lossy();
        let (_, target) = TARGETS.iter().find(|(word, _)| name.contains(word)).expect("the last word matches all");
        groups.entry(target).or_default().push(source);
        let call = Call::new("llvm-mc-22")
            .flags(&object_flags(&target.replace(":xnack-", " -mattr=-xnack")))
            .flags(DEFINITION);
        let output = source.with_extension("o");
        llvm.push(
            call.argument("-I")
                .arguments(source.parent())
                .argument(source)
                .argument("-o")
                .arguments(output.file_name()),
        );
    }
    let ours = groups.into_iter().map(|(target, sources)| {
        inputs.wavesmith(&format!("asm -c --out-dir . --mcpu {target} {DEFINITION}")).arguments(sources)
    });
    Ok(Case {
        size: count(sources.len(), "files"),
        subject: Side { calls: ours.collect(), cores: 2, jobs: 1 },
        baseline: Some(Side { calls: llvm, cores: 2, jobs: 2 }),
        agreement: Agreement::Sections,
    })
}

fn sources_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            sources.extend(sources_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "s") {
            sources.push(path);
        }
    }
    sources.sort();
    Ok(sources)
}
