//! Developer commands: `cargo xtask --help`.

mod bench;
mod hazards;
mod tables;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Time wavesmith beside LLVM 22
    Bench(bench::Arguments),
    /// Measure the checker's false findings and its misses on compiler output
    Hazards(hazards::Arguments),
    /// Compare the ISA tables with LLVM 22: every opcode of every format, and every mnemonic
    Tables(tables::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(arguments) => bench::run(arguments),
        Command::Hazards(arguments) => hazards::run(arguments),
        Command::Tables(arguments) => tables::run(arguments),
    }
}
