//! The table of what counts on each wait counter, and in which order it completes.

use crate::access::{Cells, Ports};
use crate::class::Class;
use crate::code::Step;
use crate::targets::Targets;
use crate::targets::groups::*;

use super::counters::Counter;

/// What an instruction asks of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Load,
    Store,
    Sample,
    Ray,
    FlatLoad,
    FlatStore,
    Lds,
    Gds,
    ScalarAccess,
    Message,
    ColorExport,
    PositionExport,
    OtherExport,
    ParameterLoad,
}

use Operation::*;

impl Operation {
    #[inline]
    pub fn of(step: &Step, targets: Targets) -> Option<Operation> {
        let has = |class| step.class.intersects(class);
        if has(Class::VALU | Class::UNCOUNTED) {
            return None;
        }
        // Before GFX9, FLAT is the only way to a global address, and compilers wait as if it never reached LDS.
        let is_flat = has(Class::FLAT) && !targets.intersects(GFX6_8);
        let returns = has(Class::LOAD | Class::WRITES_VECTOR);
        Some(match () {
            _ if has(Class::SAMPLE) => Sample,
            _ if has(Class::RAY) => Ray,
            _ if has(Class::VMEM) => [[Store, Load], [FlatStore, FlatLoad]][usize::from(is_flat)][usize::from(returns)],
            _ if has(Class::GDS) => Gds,
            _ if has(Class::DS) => Lds,
            _ if has(Class::SMEM) => ScalarAccess,
            _ if has(Class::MESSAGE) => Message,
            _ if has(Class::PARAMETER_LOAD) => ParameterLoad,
            _ if has(Class::EXPORT) => match step.instruction.words()[0] >> 4 & 63 {
                ..12 => ColorExport,
                12..=16 => PositionExport,
                _ => OtherExport,
            },
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Operations complete in any order, so only a count of zero says anything.
    Unordered,
    /// They complete in order, but their results may land in any.
    Counted,
    /// One may also overwrite the result of an earlier one of its kind.
    Written,
    /// Results land in order, but only a count of zero says anything.
    WrittenOnly,
}

/// The registers that are not free until an operation completes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    VectorResults,
    ScalarResults,
    /// These may be read meanwhile, but not overwritten.
    Sources,
    /// As `Sources`, for the data of a store alone.
    Data,
}

impl Holds {
    /// The accesses that are held, and the registers that they can be to.
    pub fn accesses(self) -> (Ports, Cells) {
        match self {
            Holds::Nothing => (Ports::empty(), Cells::ALL),
            Holds::VectorResults => (Ports::WRITE, Cells::VECTOR),
            Holds::ScalarResults => (Ports::WRITE, Cells::SCALAR),
            Holds::Sources => (Ports::ANY_READ, Cells::ALL),
            Holds::Data => (Ports::DATA, Cells::VECTOR),
        }
    }

    pub fn is_for_reading(self) -> bool {
        matches!(self, Holds::Sources | Holds::Data)
    }
}

/// Operations that share a counter and an order.
pub struct Queue {
    pub targets: Targets,
    pub operations: &'static [Operation],
    pub counter: Counter,
    pub order: Order,
    pub holds: Holds,
    pub source: &'static str,
}

impl Queue {
    pub fn counts_in_order(&self) -> bool {
        matches!(self.order, Order::Counted | Order::Written)
    }

    /// Whether the result of an operation is sure to land after that of an earlier one in this queue.
    pub fn keeps_order(&self, earlier: Operation, later: Operation) -> bool {
        let is_same_path = match (earlier, later) {
            // The lanes of a FLAT load that go to global memory take the path of any other load.
            (Load | FlatLoad, Load | FlatLoad) => self.counter == Counter::Vector,
            _ => earlier == later,
        };
        is_same_path && matches!(self.order, Order::Written | Order::WrittenOnly)
    }
}

const fn row(
    targets: Targets,
    operations: &'static [Operation],
    counter: Counter,
    order: Order,
    holds: Holds,
    source: &'static str,
) -> Queue {
    Queue { targets, operations, counter, order, holds, source }
}

use Holds::*;
use Order::*;

const VEGA_COUNTERS: &str = "Vega ISA guide, 4.4";
const VEGA_FLAT: &str = "Vega ISA guide, 9.2.2";
const RDNA3_COUNTERS: &str = "RDNA3 ISA guide, 5.6";
const RDNA3_PARAMETERS: &str = "RDNA3 ISA guide, 12.2.1.2";
const RDNA4_COUNTERS: &str = "RDNA4 ISA guide, 5.7.1";
const LLVM: &str = "LLVM 22's code generator";

#[rustfmt::skip]
pub const QUEUES: &[Queue] = &[
    row(GFX6_9,   &[Load, Store, Sample],         Counter::Vector, Written,     VectorResults, VEGA_COUNTERS),
    row(GFX9,     &[FlatLoad, FlatStore],         Counter::Vector, WrittenOnly, VectorResults, VEGA_FLAT),
    row(GFX9,     &[FlatLoad, FlatStore],         Counter::Shared, Unordered,   VectorResults, VEGA_FLAT),
    row(GFX6_9,   &[Lds],                         Counter::Shared, Written,     VectorResults, VEGA_COUNTERS),
    row(WITH_GDS, &[Gds],                         Counter::Shared, Written,     VectorResults, VEGA_COUNTERS),
    row(GFX6_11,  &[ScalarAccess],                Counter::Shared, Unordered,   ScalarResults, VEGA_COUNTERS),
    row(GFX6,     &[Store],                       Counter::Export, Counted,     Data,          LLVM),

    row(GFX10_11, &[Load, Sample, Ray, FlatLoad], Counter::Vector, Written,     VectorResults, RDNA3_COUNTERS),
    row(GFX10_12, &[Store, FlatStore],            Counter::Store,  Counted,     Nothing,       RDNA3_COUNTERS),
    row(GFX10_11, &[Lds, FlatLoad, FlatStore],    Counter::Shared, Written,     VectorResults, RDNA3_COUNTERS),
    row(GFX11,    &[Message],                     Counter::Shared, Counted,     ScalarResults, RDNA3_COUNTERS),

    row(GFX12,    &[Load, FlatLoad],              Counter::Vector, Counted,     VectorResults, RDNA4_COUNTERS),
    row(RDNA4,    &[Sample],                      Counter::Sample, Counted,     VectorResults, RDNA4_COUNTERS),
    row(RDNA4,    &[Ray],                         Counter::Ray,    Counted,     VectorResults, RDNA4_COUNTERS),
    row(GFX12,    &[Lds, FlatLoad, FlatStore],    Counter::Shared, Written,     VectorResults, RDNA4_COUNTERS),
    row(GFX12,    &[ScalarAccess],                Counter::Scalar, Unordered,   ScalarResults, RDNA4_COUNTERS),
    row(GFX12,    &[Message],                     Counter::Scalar, Counted,     ScalarResults, RDNA4_COUNTERS),

    row(WITH_GDS, &[Gds],                         Counter::Export, Counted,     Data,          VEGA_COUNTERS),
    row(GRAPHICS, &[ColorExport],                 Counter::Export, Counted,     Sources,       VEGA_COUNTERS),
    row(GRAPHICS, &[PositionExport],              Counter::Export, Counted,     Sources,       VEGA_COUNTERS),
    row(GRAPHICS, &[OtherExport],                 Counter::Export, Counted,     Sources,       VEGA_COUNTERS),
    row(RDNA3_4,  &[ParameterLoad],               Counter::Export, Written,     VectorResults, RDNA3_PARAMETERS),
];
