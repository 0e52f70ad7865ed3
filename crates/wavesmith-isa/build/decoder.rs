//! The index that decoding walks: an instruction's top nine bits, then its opcode, then a short list of forms.

use std::collections::HashMap;

use crate::format::Pattern;
use crate::output::Output;
use crate::source::{Fault, Row};

const ROOT_SHIFT: u32 = 23;
const MAX_WINDOW: u32 = 10;
const NO_FORM: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub form: u32,
    pub words: u32,
    pub pattern: Pattern,
    pub loose_mask: u128,
    pub is_announced: bool,
    pub row: &'a Row,
}

/// Emits the strict and the loose index, and returns where the 512 roots of each start.
pub fn emit<'a>(candidates: &[Candidate<'a>], output: &mut Output) -> Result<[u32; 2], Fault> {
    check_distinct(candidates)?;
    let loosen = |candidate: &Candidate<'a>| {
        let pattern = Pattern { mask: candidate.loose_mask, value: candidate.pattern.value & candidate.loose_mask };
        Candidate { pattern, ..*candidate }
    };
    // Of forms that differ only in idle fields, the later has more operands, and so shows more.
    Ok([emit_roots(candidates.to_vec(), output), emit_roots(candidates.iter().rev().map(loosen).collect(), output)])
}

fn emit_roots(mut candidates: Vec<Candidate>, output: &mut Output) -> u32 {
    // Where one form is a special case of another, it must be met first, unless the other refuses it anyway.
    candidates
        .sort_by_key(|candidate| (candidate.is_announced, std::cmp::Reverse(candidate.pattern.mask.count_ones())));
    let mut known = HashMap::new();
    let mut roots = Vec::new();
    for bucket in distribute(&candidates, ROOT_SHIFT, 9) {
        let forms: Vec<_> = bucket.iter().map(|candidate| candidate.form).collect();
        roots.extend(*known.entry(forms).or_insert_with(|| emit_bucket(&bucket, output)));
    }
    output.index(&roots)
}

fn check_distinct(candidates: &[Candidate]) -> Result<(), Fault> {
    let mut seen = HashMap::new();
    for candidate in candidates {
        if let Some(other) = seen.insert(candidate.pattern, candidate.row) {
            return candidate.row.blame(|| Err(format!("it has the same encoding as `{}`", other.name())));
        }
    }
    Ok(())
}

/// For each value of some bits of the first word, the candidates that allow it.
fn distribute<'a>(candidates: &[Candidate<'a>], shift: u32, width: u32) -> Vec<Vec<Candidate<'a>>> {
    let mut buckets = vec![Vec::new(); 1 << width];
    let window = |bits: u128| (bits >> shift) as usize & ((1 << width) - 1);
    for candidate in candidates {
        let (value, free) = (window(candidate.pattern.value), window(!candidate.pattern.mask));
        let subsets = std::iter::successors(Some(free), |&subset| subset.checked_sub(1).map(|less| less & free));
        for subset in subsets {
            buckets[value | subset].push(*candidate);
        }
    }
    buckets
}

/// Returns a root: where the bucket's nodes are, then the mask above the rotation that give the offset of one.
fn emit_bucket(bucket: &[Candidate], output: &mut Output) -> [u32; 2] {
    let first = bucket.first().map_or(0, |candidate| candidate.pattern.value);
    let fixed_in_all = bucket.iter().fold((1 << ROOT_SHIFT) - 1, |bits, candidate| bits & candidate.pattern.mask);
    let telling = bucket.iter().fold(0, |bits, candidate| bits | (candidate.pattern.value ^ first)) & fixed_in_all;
    let end = telling.bit_width();
    let shift = telling.trailing_zeros().clamp(end.saturating_sub(MAX_WINDOW), end);
    // A node holds its likeliest form itself, which saves a step.
    let node = |candidates: Vec<Candidate>| {
        let forms: Vec<_> = candidates.iter().map(|candidate| candidate.form).collect();
        let (first, rest) = forms.split_first().unwrap_or((&NO_FORM, &[]));
        [*first, output.list(rest) << 8 | candidates.first().map_or(0, |first| first.words)]
    };
    let nodes: Vec<_> = distribute(bucket, shift, end - shift).into_iter().flat_map(node).collect();
    [output.index(&nodes), ((1 << (end - shift)) - 1) << 9 | (shift.wrapping_sub(1) % 32)]
}
