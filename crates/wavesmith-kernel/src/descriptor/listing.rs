//! A descriptor as `llvm-objdump -D` lists it: field by field, whether or not the text would assemble.

use std::fmt;

use wavesmith_target::Generation;

use super::Field::{self, *};
use super::fields::{RSRC1, RSRC3};
use super::{Descriptor, SGPR_ENCODING_GRANULE};
use crate::bits::{Bits, bits};
use crate::resources::{has_architected_scratch, is_gfx125};
use Line::*;

enum Line {
    Directives(&'static [Field]),
    /// Bits that have no directive, from one processor version to another.
    Comment(&'static str, Bits, [u8; 2], [u8; 2]),
}

#[rustfmt::skip]
const LINES: &[Line] = &[
    Directives(&[GroupSegmentSize, PrivateSegmentSize, KernargSize]),
    Directives(&[AccumOffset, TgSplit, SharedVgprCount, PrefetchSize]),
    Comment("TRAP_ON_START",        bits(RSRC3, 10, 1), [11, 0], [11, 5]),
    Comment("TRAP_ON_END",          bits(RSRC3, 11, 1), [11, 0], [11, 5]),
    Comment("GLG_EN",               bits(RSRC3, 13, 1), [12, 0], [12, 5]),
    Directives(&[NamedBarrierCount]),
    Comment("ENABLE_DYNAMIC_VGPR",  bits(RSRC3, 17, 1), [12, 5], [12, 5]),
    Comment("TCP_SPLIT",            bits(RSRC3, 18, 3), [12, 5], [12, 5]),
    Comment("ENABLE_DIDT_THROTTLE", bits(RSRC3, 21, 1), [12, 5], [12, 5]),
    Comment("IMAGE_OP",             bits(RSRC3, 31, 1), [11, 0], [12, 5]),
    Directives(&[NextFreeVgpr, ReserveVcc, ReserveFlatScratch, ReserveXnackMask, NextFreeSgpr]),
    Directives(&[RoundMode32, RoundMode16And64, DenormMode32, DenormMode16And64, Dx10Clamp, IeeeMode, Fp16Overflow]),
    Comment("FLAT_SCRATCH_IS_NV",   bits(RSRC1, 27, 1), [12, 5], [12, 5]),
    Directives(&[WorkGroupProcessorMode, MemoryOrdered, ForwardProgress, RoundRobin]),
    Directives(&[EnablePrivateSegment, PrivateWaveOffset, WorkGroupIdX, WorkGroupIdY, WorkGroupIdZ, WorkGroupInfo]),
    Directives(&[WorkItemId, TrapInvalid, TrapDenormal, TrapDivideByZero, TrapOverflow, TrapUnderflow, TrapInexact]),
    Directives(&[TrapIntegerDivide, PrivateSegmentBuffer, DispatchPointer, QueuePointer, KernargPointer, DispatchId]),
    Directives(&[FlatScratchInit, PrivateSizeSgpr, Wave32, DynamicStack, PreloadLength, PreloadOffset]),
];

impl Descriptor {
    /// The lines inside the listed `.amdhsa_kernel` block, each indented by a tab.
    pub fn listing(&self, code_object_version: u8) -> impl fmt::Display {
        let version = [self.processor.version[0], self.processor.version[1]];
        fmt::from_fn(move |f| {
            LINES.iter().try_for_each(|line| match *line {
                Directives(fields) => fields.iter().try_for_each(|&field| self.list(field, code_object_version, f)),
                Comment(name, bits, first, last) if (first..=last).contains(&version) => {
                    writeln!(f, "\t; {name} {}", bits.get(&self.bytes))
                }
                Comment(..) => Ok(()),
            })
        })
    }

    fn list(&self, field: Field, code_object_version: u8, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stored = self.get(field);
        let value = match field {
            ReserveXnackMask => is_gfx125(self.processor).into(),
            ReserveFlatScratch if !has_architected_scratch(self.processor) => 0,
            _ if !field.exists_on(self.processor) => return Ok(()),
            DynamicStack if code_object_version < 5 => return Ok(()),
            PreloadLength | PreloadOffset if stored == 0 => return Ok(()),
            SharedVgprCount if self.get(Wave32) == 1 => return writeln!(f, "\t; SHARED_VGPR_COUNT {stored}"),
            NextFreeVgpr => self.requested_vgprs().into(),
            NextFreeSgpr if self.processor.generation() >= Generation::Gfx10 => SGPR_ENCODING_GRANULE,
            NextFreeSgpr => (stored + 1) * SGPR_ENCODING_GRANULE,
            AccumOffset => self.allocation().accum_offset.unwrap_or(0).into(),
            _ => stored,
        };
        writeln!(f, "\t{} {value}", field.directive())
    }
}
