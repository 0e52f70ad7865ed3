//! The mutation study.

use std::collections::BTreeMap;

use fastrand::Rng;
use wavesmith_check::check_functions;
use wavesmith_disasm::{CodeObject, Decoded, Function};
use wavesmith_isa::{Instruction, Printer, Text};

use super::{Corpus, mutant};

/// How many instructions are shown on each side of a missed mutation.
const CONTEXT: usize = 6;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many waits to draw for each processor
    #[arg(long, default_value_t = 500)]
    mutants: usize,
    /// Show this many of the misses, drawn at random, with the code around them
    #[arg(long, default_value_t = 0)]
    show: usize,
}

/// A wait in a function.
type Site<'f, 'a> = (&'f Function<'a>, Decoded<'a>);

#[derive(Clone, Copy, Default)]
struct Score {
    caught: usize,
    total: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let files = arguments.corpus.objects()?;
    let objects = files.iter().map(|(_, bytes)| CodeObject::parse(bytes)).collect::<Result<Vec<_>, _>>()?;
    let functions: Vec<_> = objects.iter().flat_map(CodeObject::functions).collect();
    let mut rng = Rng::with_seed(arguments.seed);
    let (mut by_processor, mut by_kind) = (BTreeMap::<_, Score>::new(), BTreeMap::<_, Score>::new());
    let mut misses = Vec::new();
    for (function, wait) in draw(&functions, arguments.mutants, &mut rng) {
        let (code, is_weakened) = mutant::mutate(function, &wait, &mut rng);
        let findings = |function: &Function<'_>| check_functions(std::slice::from_ref(function), &[]).findings;
        if !findings(function).is_empty() {
            println!("left out: {} for {} has findings as it is", function.name.escape_ascii(), function.target);
            continue;
        }
        let mutant = Function { code: &code, ..function.clone() };
        let is_caught = !findings(&mutant).is_empty();
        let name = wait.instruction.map_or("", |instruction| instruction.name());
        let kind = if is_at_entry(function, &wait) { "a wait on entry to a function" } else { name };
        for score in [by_processor.entry(function.target.processor.name).or_default(), by_kind.entry(kind).or_default()]
        {
            *score = Score { caught: score.caught + usize::from(is_caught), total: score.total + 1 };
        }
        if !is_caught {
            let weakened = mutant.instructions().find(|it| is_weakened && it.address == wait.address);
            misses.push((function, wait, weakened.and_then(|it| it.instruction)));
        }
    }
    for (name, Score { caught, total }) in by_processor.iter().chain(&by_kind) {
        println!("{name:32} {caught:6} of {total:6} caught ({:.1}%)", 100.0 * *caught as f64 / *total as f64);
    }
    println!("{} misses", misses.len());
    rng.shuffle(&mut misses);
    misses.iter().take(arguments.show).for_each(|(function, wait, weakened)| show(function, wait, weakened.as_ref()));
    Ok(())
}

/// So many of each processor's waits, all equally likely.
fn draw<'f, 'a>(functions: &'f [Function<'a>], count: usize, rng: &mut Rng) -> Vec<Site<'f, 'a>> {
    let mut by_processor = BTreeMap::<_, Vec<_>>::new();
    functions
        .iter()
        .for_each(|function| by_processor.entry(function.target.processor.name).or_default().push(function));
    let waits = |function: &'f Function<'a>| {
        let waits = function.instructions().filter(|it| it.instruction.as_ref().is_some_and(mutant::is_wait));
        waits.map(move |wait| (function, wait))
    };
    by_processor
        .into_values()
        .flat_map(|functions| rng.choose_multiple(functions.into_iter().flat_map(waits), count))
        .collect()
}

/// These are counted apart, as they are many and all alike.
fn is_at_entry(function: &Function<'_>, wait: &Decoded<'_>) -> bool {
    let mut leading = function.instructions().take_while(|it| it.instruction.as_ref().is_some_and(mutant::is_wait));
    !function.is_kernel && leading.any(|it| it.address == wait.address)
}

fn show(function: &Function<'_>, wait: &Decoded<'_>, weakened: Option<&Instruction>) {
    let mut printer = Printer::new(function.isa());
    let mut print = |instruction: Option<&Instruction>| {
        let mut text = Text::new();
        instruction.into_iter().for_each(|instruction| printer.print(instruction, &mut text));
        text.to_string()
    };
    let change = if weakened.is_some() { format!("weakened to {}", print(weakened)) } else { "deleted".to_owned() };
    println!("\n{} {}+{:#x}: {change}", function.target, function.name.escape_ascii(), wait.address - function.address);
    let index = function.instructions().take_while(|it| it.address < wait.address).count();
    for decoded in function.instructions().take(index + CONTEXT + 1).skip(index.saturating_sub(CONTEXT)) {
        println!("{} {}", if decoded.address == wait.address { ">" } else { " " }, print(decoded.instruction.as_ref()));
    }
}
