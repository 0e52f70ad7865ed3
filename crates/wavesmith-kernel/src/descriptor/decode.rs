//! From a descriptor back to an `.amdhsa_kernel` block.

use wavesmith_target::{Generation, Target};

use super::{ACCUM_GRANULE, Descriptor, Directives, ENTRY, Field, SGPR_ENCODING_GRANULE};
use crate::{Fault, RawBits, Subject};

impl Descriptor {
    /// A block that encodes to these bytes for `target`, the distance to the code aside.
    ///
    /// LLVM accepts it too, unless it has [`Directives::raw`] bits. `named_sgprs` is one more than the highest SGPR
    /// that the kernel's code names: the block's count covers it wherever the stored bits allow.
    pub fn directives(&self, target: &Target, named_sgprs: u16) -> Directives {
        let mut directives = Directives::default();
        for field in Field::of(self.processor).filter(|field| field.bits(self.processor).is_some()) {
            directives.set(field, self.get(field) as i64);
        }
        let vgprs = self.requested_vgprs();
        directives.set(Field::NextFreeVgpr, vgprs.into());
        if let Some(offset) = self.allocation().accum_offset {
            directives.set(Field::AccumOffset, offset.min(vgprs.next_multiple_of(ACCUM_GRANULE as u32)).into());
        }
        let preloaded = if self.get(Field::PreloadLength) == 0 { 0 } else { self.get(Field::UserSgprCount) as u32 };
        self.count_sgprs(&mut directives, target, preloaded.max(named_sgprs.into()));

        let mut said = encode_without_refused(&mut directives, target);
        ENTRY.set(&mut said, ENTRY.get(&self.bytes));
        let fields = Field::of(self.processor).filter_map(|field| field.bits(self.processor));
        directives.raw = RawBits::between(&said, &self.bytes, fields);
        directives
    }

    /// Splits the stored count into named and reserved SGPRs. It gives up a reservation only to cover the code.
    fn count_sgprs(&self, directives: &mut Directives, target: &Target, named: u32) {
        let resources = self.resources();
        let addressable = resources.addressable_sgprs();
        if self.processor.generation() >= Generation::Gfx10 {
            return directives.set(Field::NextFreeSgpr, named.min(addressable).into());
        }
        let stored = ((self.get(Field::NextFreeSgpr) + 1) * SGPR_ENCODING_GRANULE) as u32;
        let reserved_are_addressable =
            self.processor.generation() <= Generation::Gfx7 || resources.fixed_sgprs().is_some();
        let total = if reserved_are_addressable { stored.min(addressable) } else { stored };
        let free = |directives: &Directives| {
            total.saturating_sub(resources.extra_sgprs(directives.reserved_sgprs(target))).min(addressable)
        };
        for field in [Field::ReserveFlatScratch, Field::ReserveVcc] {
            if field.exists_on(self.processor) {
                let before = free(directives);
                directives.set(field, 0);
                let helps = before < named && free(directives) > before;
                directives.set(field, (!helps).into());
            }
        }
        directives.set(Field::NextFreeSgpr, free(directives).into());
    }
}

/// Drops each directive that contradicts the others, and encodes the rest.
fn encode_without_refused(directives: &mut Directives, target: &Target) -> [u8; Descriptor::SIZE] {
    loop {
        match directives.encode(target) {
            Ok(descriptor) => return descriptor.bytes,
            Err(Fault { subject: Subject::Field(field), .. }) if directives.values[field as usize].take().is_some() => {
            }
            Err(fault) => unreachable!("the required directives were given values in range, yet {fault}"),
        }
    }
}
