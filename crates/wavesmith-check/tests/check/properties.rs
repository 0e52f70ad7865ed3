//! Seeded random programs.

use std::collections::HashSet;

use fastrand::Rng;
use wavesmith_check::check_functions;
use wavesmith_disasm::CodeObject;
use wavesmith_target::{PROCESSORS, Target};

use crate::{check, mended};

#[derive(Clone, Copy)]
enum Line {
    Load(u8),
    Use(u8),
    Wait(usize),
    BranchTo(usize),
}

/// Runs every path, with the queue of LDS loads as the hardware has it on GFX9.
fn has_early_use(lines: &[Line]) -> bool {
    let (mut waiting, mut seen) = (vec![(0, Vec::new())], HashSet::new());
    while let Some((index, mut queue)) = waiting.pop() {
        let Some(&line) = lines.get(index).filter(|_| seen.insert((index, queue.clone()))) else { continue };
        let mut left = 15;
        match line {
            Line::Load(register) => queue.push(register),
            Line::Use(register) if queue.contains(&register) => return true,
            Line::Use(_) => {}
            Line::Wait(count) => left = count,
            Line::BranchTo(target) => waiting.push((target, queue.clone())),
        }
        queue.drain(..queue.len().saturating_sub(left));
        waiting.push((index + 1, queue));
    }
    false
}

#[test]
fn agrees_with_running_every_path() {
    let (mut rng, mut faulty) = (Rng::with_seed(1), 0);
    for _ in 0..500 {
        let line = |rng: &mut Rng| match rng.u8(..9) {
            0..3 => Line::Load(rng.u8(1..4)),
            3..5 => Line::Use(rng.u8(1..4)),
            5..8 => Line::Wait(rng.usize(..3)),
            _ => Line::BranchTo(rng.usize(..10)),
        };
        let lines: Vec<_> = (0..10).map(|_| line(&mut rng)).collect();
        let text = lines.iter().enumerate().map(|(index, line)| match line {
            Line::Load(register) => format!("line{index}:|ds_read_b32 v{register}, v0|"),
            Line::Use(register) => format!("line{index}:|v_mov_b32 v9, v{register}|"),
            Line::Wait(count) => format!("line{index}:|s_waitcnt lgkmcnt({count})|"),
            Line::BranchTo(target) => format!("line{index}:|s_cbranch_scc0 line{target}|"),
        });
        let source: String = text.collect();
        let report = check("gfx900", &source);
        assert_eq!(!report.findings.is_empty(), has_early_use(&lines), "{source}");
        assert_eq!(check("gfx900", &mended(&source, &report)).findings, [], "{source}");
        faulty += usize::from(!report.findings.is_empty());
    }
    assert!((100..400).contains(&faulty), "{faulty}");
}

#[test]
fn random_words_give_findings_inside_the_code() {
    let (mut rng, mut findings) = (Rng::with_seed(2), 0);
    for processor in PROCESSORS {
        let code: Vec<_> = (0..16_000).map(|_| rng.u8(..)).collect();
        let report = check_functions(&CodeObject::from_code(&code, Target::new(processor)).functions(), &[]);
        assert!(report.findings.iter().all(|finding| finding.offset < code.len() as u64 && !finding.fix.is_empty()));
        findings += report.findings.len();
    }
    assert!(findings > 0);
}
