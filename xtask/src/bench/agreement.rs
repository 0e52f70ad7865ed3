//! Checks that two commands did the same work.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use object::{Object, ObjectSection, SectionKind};

use super::process::Call;

pub const STDOUT: &str = "stdout";
pub const STDERR: &str = "stderr";

/// What must be the same in two output folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    /// The outputs differ by design.
    None,
    /// Each file, and what was printed.
    Bytes,
    /// The address and bytes of the code, data and notes in each file.
    Sections,
    /// Those, and the rows of each line table.
    LineTables,
    /// The entries of each bundle.
    Bundles,
    /// The encodings that were printed.
    Encodings,
    /// The lines that are refused.
    Errors,
}

impl Agreement {
    pub fn exit_code(self) -> i32 {
        i32::from(self == Agreement::Errors)
    }

    pub fn check(self, ours: &Path, theirs: &Path) -> anyhow::Result<()> {
        if self == Agreement::None {
            return Ok(());
        }
        let names = self.files(theirs)?;
        ensure!(self.files(ours)? == names, "{} and {} hold different files", ours.display(), theirs.display());
        let mut compared = 0;
        for name in names {
            let (ours, theirs) = (ours.join(&name), theirs.join(&name));
            let expected = self.essence(&theirs)?;
            ensure!(self.essence(&ours)? == expected, "{} differs from {}", ours.display(), theirs.display());
            compared += expected.len();
        }
        ensure!(compared > 0, "{} holds nothing to compare", theirs.display());
        Ok(())
    }

    fn files(self, folder: &Path) -> anyhow::Result<Vec<OsString>> {
        let mut names =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<anyhow::Result<Vec<_>>>()?;
        names.retain(|name| match self {
            Agreement::Errors => name == STDERR,
            Agreement::Encodings => name == STDOUT,
            Agreement::Bytes => name != STDERR,
            _ => name != STDERR && name != STDOUT,
        });
        names.sort();
        Ok(names)
    }

    fn essence(self, path: &Path) -> anyhow::Result<Vec<u8>> {
        let file = fs::read(path)?;
        let essence = match self {
            Agreement::None | Agreement::Bytes => Ok(file),
            Agreement::Sections => sections(&file),
            Agreement::LineTables => Ok([sections(&file)?, line_tables(path)?].concat()),
            Agreement::Bundles => bundle_entries(&file),
            Agreement::Encodings => Ok(parts_of_lines(&file, |line| Some(line.split_once("encoding:")?.1))),
            Agreement::Errors => Ok(parts_of_lines(&file, |line| line.split_once(": error:")?.0.rsplit(':').nth(1))),
        };
        essence.with_context(|| format!("cannot read {}", path.display()))
    }
}

fn sections(file: &[u8]) -> anyhow::Result<Vec<u8>> {
    use SectionKind::{Data, Note, ReadOnlyData, Text};
    let mut found = BTreeMap::new();
    for section in object::File::parse(file)?.sections() {
        if matches!(section.kind(), Text | Data | ReadOnlyData | Note) {
            found.insert(section.name_bytes()?, [&section.address().to_le_bytes(), section.data()?].concat());
        }
    }
    Ok(found.into_values().flatten().collect())
}

fn line_tables(path: &Path) -> anyhow::Result<Vec<u8>> {
    let dump = Call::new("llvm-dwarfdump-22").flags("--debug-line").argument(path).output()?;
    Ok(parts_of_lines(dump.as_bytes(), |line| line.strip_prefix("0x")))
}

fn bundle_entries(file: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut contents = Vec::new();
    for bundle in wavesmith_bundle::find(file) {
        bundle?.entries().for_each(|entry| contents.extend([entry.id.as_bytes(), entry.data].concat()));
    }
    Ok(contents)
}

fn parts_of_lines(text: &[u8], part: fn(&str) -> Option<&str>) -> Vec<u8> {
    String::from_utf8_lossy(text).lines().filter_map(part).collect::<Vec<_>>().join("\n").into_bytes()
}
