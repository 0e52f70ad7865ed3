//! RDNA4's rule for SGPRs that the VALU has read.
//!
//! Once a VALU instruction has read either register of an aligned pair, a later value in that pair may be read stale
//! unless `s_wait_alu` comes between the write and the read.

use crate::access::{Access, Cells, Ports};
use crate::class::Class;
use crate::code::{Code, Step, StepId};
use crate::dataflow::{Analysis, Fact, Hazard, Judge, State};

pub const RULE_NAME: &str = "sgpr-wait";
const SOURCE: &str = "RDNA4 ISA guide, 5.7";

/// The kinds of write, each with a counter of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Writer {
    Salu,
    Valu,
    ValuToVcc,
}

impl Writer {
    const ALL: [Writer; 3] = [Writer::Salu, Writer::Valu, Writer::ValuToVcc];

    fn counter(self) -> &'static str {
        ["depctr_sa_sdst", "depctr_va_sdst", "depctr_va_vcc"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    cells: Cells,
    writer: Writer,
    step: StepId,
}

impl Fact for Write {
    fn has_same_subject(&self, other: &Write) -> bool {
        (self.cells, self.writer) == (other.cells, other.writer)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Pairs {
    /// A bit for each pair that the VALU may have read.
    read_by_valu: u64,
    /// The writes to those pairs that nothing has waited for.
    writes: Vec<Write>,
}

impl State for Pairs {
    fn absorb(&mut self, other: &Pairs) {
        self.read_by_valu |= other.read_by_valu;
        self.writes.absorb(&other.writes);
    }

    fn settle(&mut self) {
        self.writes.settle();
    }
}

pub struct SgprReads<'a>(pub &'a Code);

impl SgprReads<'_> {
    fn accesses(&self, step: &Step, ports: Ports) -> impl Iterator<Item = &Access> + Clone {
        self.0.accesses(step).iter().filter(move |it| it.ports.intersects(ports) && it.cells.scalar_pairs() != 0)
    }

    fn check(&self, pairs: &mut Pairs, id: StepId, judge: &mut Judge<'_>) {
        let step = self.0.step(id);
        let reads = self.accesses(step, Ports::ANY_READ);
        if step.class.contains(Class::SALU) {
            // The scalar unit waits for the VALU's writes before it reads.
            for read in reads.clone() {
                let writer = if read.cells.overlaps(Cells::VCC) { Writer::ValuToVcc } else { Writer::Valu };
                pairs.writes.retain(|write| write.writer != writer);
            }
        }
        let read_of = |write: &Write| reads.clone().find(|read| read.cells.overlaps(write.cells));
        let Some((write, read)) = pairs.writes.iter().find_map(|write| Some((write, read_of(write)?))) else { return };
        let awaited =
            Writer::ALL.map(|writer| pairs.writes.iter().any(|it| it.writer == writer && read_of(it).is_some()));
        let counters = Writer::ALL.into_iter().filter(|&writer| awaited[writer as usize]);
        let describe = || Hazard {
            rule: RULE_NAME,
            step: id,
            cause: Some(write.step),
            action: format!("reads {read}"),
            relation: ("while".to_owned(), "may still be writing it".to_owned()),
            fix: counters.fold("s_wait_alu".to_owned(), |text, writer| format!("{text} {}(0)", writer.counter())),
            wait_states: None,
            source: SOURCE,
        };
        if judge.reports(describe) {
            pairs.writes.retain(|write| !awaited[write.writer as usize]);
        }
    }

    fn record(&self, pairs: &mut Pairs, id: StepId) {
        let step = self.0.step(id);
        let is_valu = step.class.contains(Class::VALU);
        if is_valu {
            self.accesses(step, Ports::ANY_READ).for_each(|read| pairs.read_by_valu |= read.cells.scalar_pairs());
        }
        let written = self.accesses(step, Ports::WRITE).map(|access| access.cells);
        for cells in written.filter(|cells| cells.scalar_pairs() & pairs.read_by_valu != 0) {
            let is_vcc = cells.overlaps(Cells::VCC);
            let writer = match (is_valu, is_vcc) {
                (false, _) => Writer::Salu,
                (true, false) => Writer::Valu,
                (true, true) => Writer::ValuToVcc,
            };
            let write = Write { cells, writer, step: id };
            pairs
                .writes
                .retain(|earlier| !(earlier.has_same_subject(&write) || is_vcc && earlier.cells.overlaps(Cells::VCC)));
            pairs.writes.push(write);
        }
    }
}

impl Analysis for SgprReads<'_> {
    type State = Pairs;

    fn left_by_caller(&self) -> Pairs {
        Pairs { read_by_valu: u64::MAX, writes: Vec::new() }
    }

    fn advance(&self, pairs: &mut Pairs, id: StepId, judge: &mut Judge<'_>) {
        let step = self.0.step(id);
        if step.class.contains(Class::WAIT_FOR_ALU) {
            pairs.writes.retain(|write| !self.0.drains(step, write.writer.counter()));
        } else if step.class.intersects(Class::VMEM | Class::SMEM) {
            // Issuing to memory waits for all scalar writes.
            pairs.writes.clear();
        } else if step.class.intersects(Class::VALU | Class::SALU) {
            if !pairs.writes.is_empty() {
                self.check(pairs, id, judge);
            }
            self.record(pairs, id);
        }
    }
}
