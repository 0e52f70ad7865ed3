//! `cargo xtask hazards`: measures both kinds of the checker's errors on compiler output.

mod compile;
mod kernels;
mod mutant;
mod study;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use wavesmith_disasm::CodeObject;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Compile libclc and some generated kernels with llc-22, unless that has been done
    Compile(compile::Arguments),
    /// Count the findings in code objects, and fail if there are any
    Clean(Corpus),
    /// Delete or weaken one wait at a time, and count how often the checker notices
    Study(study::Arguments),
}

#[derive(clap::Args)]
struct Corpus {
    /// Files that hold code objects, or folders with such .o, .co and .hsaco files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    match arguments.task {
        Task::Compile(arguments) => compile::run(&arguments),
        Task::Clean(corpus) => clean(&corpus),
        Task::Study(arguments) => study::run(&arguments),
    }
}

impl Corpus {
    /// The bytes of each code object, in a fixed order.
    fn objects(&self) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
        let (mut waiting, mut objects) = (self.paths.clone(), Vec::new());
        while let Some(path) = waiting.pop() {
            if path.is_dir() {
                let inside = fs::read_dir(&path)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
                let is_object =
                    |path: &PathBuf| path.extension().is_some_and(|it| it == "o" || it == "co" || it == "hsaco");
                waiting.extend(inside.into_iter().filter(|path| path.is_dir() || is_object(path)));
                continue;
            }
            let file = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            for bundle in wavesmith_bundle::find(&file) {
                let bundle = bundle.with_context(|| format!("cannot open {}", path.display()))?;
                let entries = bundle.entries().filter(|entry| entry.is_code_object());
                objects.extend(entries.map(|entry| (path.clone(), entry.data.to_vec())));
            }
        }
        objects.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(objects)
    }
}

#[derive(Default)]
struct Tally {
    objects: usize,
    instructions: usize,
    unchecked: usize,
    /// For each rule, its findings, the objects that have any, and an example.
    findings: BTreeMap<&'static str, (usize, usize, String)>,
}

fn clean(corpus: &Corpus) -> anyhow::Result<()> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for (path, bytes) in corpus.objects()? {
        let object = CodeObject::parse(&bytes)?;
        let mut report = wavesmith_check::check_functions(&object.functions(), &[]);
        let tally = tallies.entry(object.target().processor.name).or_default();
        tally.objects += 1;
        tally.instructions += report.instructions;
        tally.unchecked += report.unchecked.len();
        report.findings.sort_by_key(|finding| finding.rule);
        for alike in report.findings.chunk_by(|a, b| a.rule == b.rule) {
            let example = || (0, 0, format!("{}: {}", path.display(), alike[0].diagnostic.message));
            let (findings, objects, _) = tally.findings.entry(alike[0].rule).or_insert_with(example);
            (*findings, *objects) = (*findings + alike.len(), *objects + 1);
        }
    }
    for (processor, Tally { objects, instructions, unchecked, findings }) in &tallies {
        println!("{processor}: {objects} objects, {instructions} instructions, {unchecked} notes of what is unchecked");
        for (rule, (findings, objects, example)) in findings {
            println!("  {rule}: {findings} in {objects} objects, such as {example}");
        }
    }
    ensure!(!tallies.is_empty(), "there are no code objects there");
    ensure!(tallies.values().all(|tally| tally.findings.is_empty()), "there are findings");
    Ok(())
}
