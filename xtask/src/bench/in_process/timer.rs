//! `timer assemble SOURCE` or `timer decode OBJECT`: prints the seconds for one kernel or instruction, for each batch.

use std::hint::black_box;
use std::time::Instant;

use anyhow::bail;
use wavesmith::CodeObject;

const BATCHES: usize = 25;
const KERNELS_IN_A_BATCH: usize = 100;

fn main() -> anyhow::Result<()> {
    let [_, task, path] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("expected a task and a file") };
    let file = std::fs::read(path)?;
    match task.as_str() {
        "assemble" => time(|| {
            for _ in 0..KERNELS_IN_A_BATCH {
                black_box(wavesmith::assemble(black_box(&file), "gfx942")?);
            }
            Ok(KERNELS_IN_A_BATCH)
        }),
        "decode" => {
            let object = CodeObject::parse(&file)?;
            let functions = object.functions();
            let decoded = || functions.iter().map(|function| function.instructions().flat_map(black_box).count());
            time(|| Ok(decoded().sum()))
        }
        _ => bail!("unknown task {task}"),
    }
}

/// `batch` tells how many units of work it did.
fn time(batch: impl Fn() -> anyhow::Result<usize>) -> anyhow::Result<()> {
    for _ in 0..BATCHES {
        let start = Instant::now();
        let units = batch()?;
        println!("{:e}", start.elapsed().as_secs_f64() / units as f64);
    }
    Ok(())
}
