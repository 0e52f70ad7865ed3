//! Sizing the gaps: the parts of a section whose length depends on where labels end up.

use wavesmith_isa::{Span, Value};
use wavesmith_object::SectionId;

use crate::assembler::Assembler;
use crate::emit::{Pattern, advance_length, append_leb128, fill_length, leb128_size, padding};
use crate::limits::{DATA_SIZE, LAYOUT_PASSES, RESERVED_SIZE};
use crate::section::Section;
use crate::{Location, Result};

/// GFX10.1 mistakes a branch whose offset is 0x3f words. This is that distance from the start of the branch.
const FAULTY_BRANCH_DISTANCE: i64 = 4 + 4 * 0x3f;

/// What a gap holds, and so what its value means.
#[derive(Clone, Copy, Debug)]
pub enum GapKind {
    /// Padding up to the alignment that the value gives.
    Align {
        pattern: Pattern,
        most: u64,
    },
    /// As many copies as the value says.
    Fill(Pattern),
    /// Padding up to the value's offset.
    Advance(Pattern),
    Leb128 {
        signed: bool,
    },
    /// Room for `s_nop` after a branch to the value.
    AfterBranch,
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    kind: GapKind,
    value: Value,
    location: Location,
    /// How many bytes outside gaps come before it.
    at: u64,
    /// What the value came to in the last pass.
    number: i64,
    size: u64,
    /// The size of this gap and all before it.
    pub total: u64,
}

impl Gap {
    /// Its size if it starts at `offset`. Some kinds never shrink, so that passes come to an end.
    fn size_at(&self, offset: u64) -> Result<u64> {
        match self.kind {
            GapKind::Align { most, .. } => Ok(padding(offset, self.number as u64, most)),
            GapKind::Fill(pattern) => fill_length(self.number, pattern, &(0..0)),
            GapKind::Advance(_) => advance_length(offset, self.number, &(0..0)),
            GapKind::Leb128 { signed } => Ok(self.size.max(leb128_size(self.number, signed) as u64)),
            // One `s_nop` is not enough where alignment padding before the target makes room for it.
            GapKind::AfterBranch => Ok(self.size + if self.number == FAULTY_BRANCH_DISTANCE { 4 } else { 0 }),
        }
    }

    fn append_to(&self, bytes: &mut Vec<u8>) {
        match self.kind {
            GapKind::Align { pattern, .. } | GapKind::Fill(pattern) | GapKind::Advance(pattern) => {
                pattern.append_to(bytes, self.size as usize);
            }
            GapKind::Leb128 { signed } => append_leb128(bytes, self.number, signed, self.size as usize),
            GapKind::AfterBranch => Pattern::NOP.append_to(bytes, self.size as usize),
        }
    }
}

impl Section {
    /// Gives each gap the size that its number asks for. Tells the place of the first that changed.
    fn resize_gaps(&mut self) -> Option<Location> {
        let (mut total, mut changed) = (0, None);
        for gap in &mut self.gaps {
            let size = gap.size_at(gap.at + total).unwrap_or(0).min(RESERVED_SIZE.most + 1);
            changed = changed.or((size != gap.size).then_some(gap.location));
            total = (total + size).min(RESERVED_SIZE.most + 1);
            (gap.size, gap.total) = (size, total);
        }
        changed
    }

    /// Takes the bytes, with the gaps filled in.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        let size = self.size() as usize;
        let fixed = std::mem::take(&mut self.bytes);
        if size == fixed.len() {
            return fixed;
        }
        let (mut bytes, mut start) = (Vec::with_capacity(size), 0);
        for gap in &self.gaps {
            bytes.extend_from_slice(&fixed[start..gap.at as usize]);
            gap.append_to(&mut bytes);
            start = gap.at as usize;
        }
        bytes.extend_from_slice(&fixed[start..]);
        bytes
    }
}

impl Assembler<'_> {
    pub fn emit_gap(&mut self, kind: GapKind, value: Value, span: Span) {
        let (location, at) = (self.locate(span), self.sections.current().fixed_size());
        let number = if let Value::Constant(constant) = value { constant } else { 0 };
        self.sections.push_gap(Gap { kind, value, location, at, number, size: 0, total: 0 });
    }

    /// Gives every gap its final size.
    pub fn lay_out(&mut self) {
        self.sections.start_layout();
        let with_gaps: Vec<_> = self.sections.ids().filter(|&id| !self.sections[id].gaps.is_empty()).collect();
        for pass in 0.. {
            let changed = with_gaps.iter().filter_map(|&id| self.sections[id].resize_gaps()).last();
            self.forget_values();
            match changed {
                None if pass > 0 => break,
                Some(location) if pass == LAYOUT_PASSES.most => {
                    return self.report_at(location, LAYOUT_PASSES.exceeded(0..0));
                }
                _ => with_gaps.iter().for_each(|&id| self.in_section(id, Assembler::evaluate_gaps)),
            }
        }
        let mut data_size = self.sections.data_size();
        for id in with_gaps {
            self.in_section(id, |assembler| assembler.check_gaps(id, &mut data_size));
        }
    }

    /// Evaluates the gaps of the current section. Errors wait until the sizes have settled.
    fn evaluate_gaps(&mut self) {
        for index in 0..self.sections.current().gaps.len() {
            let gap = self.sections.current().gaps[index];
            self.sections.current().gaps[index].number = self.gap_number(&gap).unwrap_or(0);
        }
    }

    fn gap_number(&mut self, gap: &Gap) -> Result<i64> {
        let number = match gap.kind {
            GapKind::Advance(_) => self.section_offset(gap.value),
            GapKind::AfterBranch => return Ok(self.branch_distance(gap)),
            _ => self.evaluate(gap.value),
        };
        number.map_err(|why| self.explain(why, 0..0))
    }

    /// A branch that the linker resolves may have the faulty distance, so it gets one `s_nop`.
    fn branch_distance(&mut self, gap: &Gap) -> i64 {
        let Ok(target) = self.resolve(gap.value) else { return 0 };
        if target.is_absolute() {
            return 0;
        }
        let branch = gap.at + gap.total - gap.size - 4;
        let offset = self.local_offset(&target, self.sections.current_id());
        let unknown = if gap.size == 0 { FAULTY_BRANCH_DISTANCE } else { 0 };
        offset.map_or(unknown, |offset| offset.wrapping_sub(branch as i64))
    }

    fn check_gaps(&mut self, id: SectionId, data_size: &mut u64) {
        for index in 0..self.sections[id].gaps.len() {
            let gap = self.sections[id].gaps[index];
            if let Err(error) = self.gap_number(&gap).and_then(|_| gap.size_at(gap.at + gap.total - gap.size)) {
                self.report_at(gap.location, error);
            }
            let within_limit = if self.sections[id].has_data() {
                *data_size = data_size.saturating_add(gap.size);
                DATA_SIZE.check(*data_size, &(0..0))
            } else {
                RESERVED_SIZE.check(gap.at + gap.total, &(0..0))
            };
            if let Err(error) = within_limit {
                return self.report_at(gap.location, error);
            }
        }
    }
}
