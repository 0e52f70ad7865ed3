//! From the values of an `.amdhsa_kernel` block to a descriptor.

use wavesmith_target::{Generation, Target, WaveSize};

use super::{ACCUM_GRANULE, Descriptor, Directives, Field, SGPR_ENCODING_GRANULE};
use crate::resources::is_gfx125;
use crate::{Fault, Resources, SpecialSgprs, Subject, rules};

/// How many user SGPRs each unit of a field takes.
const USER_SGPRS: [(Field, u64); 8] = [
    (Field::PrivateSegmentBuffer, 4),
    (Field::DispatchPointer, 2),
    (Field::QueuePointer, 2),
    (Field::KernargPointer, 2),
    (Field::DispatchId, 2),
    (Field::FlatScratchInit, 2),
    (Field::PrivateSizeSgpr, 1),
    (Field::PreloadLength, 1),
];

/// From GFX10 on, every wave gets this many SGPRs, the special ones included.
const ALL_SGPRS: u64 = 128;

impl Directives {
    /// The descriptor, with zero for the distance to the kernel's code. No value is cut to fit.
    pub fn encode(&self, target: &Target) -> Result<Descriptor, Fault> {
        let wave32 = self.get(Field::Wave32).map_or(target.wave_size == WaveSize::Wave32, |value| value != 0);
        let resources = Resources::new(target.processor, if wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 });
        let block = Block { directives: self, target, resources };
        self.iter().try_for_each(|(field, value)| block.check_range(field, value))?;
        block.check_xnack_mask()?;
        block.check_preload()?;
        block.check_shared_vgprs()?;

        let mut bytes = [0; Descriptor::SIZE];
        for field in Field::of(target.processor) {
            if let Some(bits) = field.bits(target.processor) {
                bits.set(&mut bytes, block.stored(field)?);
            }
        }
        self.raw.iter().for_each(|raw| raw.apply(&mut bytes));
        Ok(Descriptor { processor: target.processor, bytes })
    }

    /// The special SGPRs that the block leaves room for.
    pub(super) fn reserved_sgprs(&self, target: &Target) -> SpecialSgprs {
        let is_on = |field: Field| self.get(field).map_or(field.initial(target) == Some(1), |value| value != 0);
        SpecialSgprs {
            vcc: is_on(Field::ReserveVcc),
            flat_scratch: is_on(Field::ReserveFlatScratch),
            xnack_mask: is_on(Field::ReserveXnackMask),
        }
    }
}

struct Block<'a> {
    directives: &'a Directives,
    target: &'a Target,
    resources: Resources,
}

fn fault(field: Field, complaint: String) -> Fault {
    Fault::new(Subject::Field(field), format!("`{}` {complaint}", field.directive()))
}

/// A count as hardware wants it: in granules, less one.
fn granules(count: u64, granule: u64) -> u64 {
    count.div_ceil(granule).saturating_sub(1)
}

impl Block<'_> {
    fn value(&self, field: Field) -> Result<u64, Fault> {
        let value = self.directives.get(field).map(|value| value as u64).or_else(|| field.initial(self.target));
        value.ok_or_else(|| Fault::new(Subject::Descriptor, format!("the kernel has no `{}`", field.directive())))
    }

    fn stored(&self, field: Field) -> Result<u64, Fault> {
        match field {
            Field::UserSgprCount => self.user_sgprs(),
            Field::NextFreeVgpr => Ok(granules(self.value(field)?, self.resources.vgpr_encoding_granule.into())),
            Field::NextFreeSgpr => Ok(granules(self.sgprs()?, SGPR_ENCODING_GRANULE)),
            Field::AccumOffset => Ok(granules(self.accum_offset()?, ACCUM_GRANULE)),
            _ => self.value(field),
        }
    }

    fn check_range(&self, field: Field, value: i64) -> Result<(), Fault> {
        let processor = self.target.processor;
        if !field.exists_on(processor) {
            let complaint = format!("does not exist on {}", processor.name);
            return Err(fault(field, complaint).help(format!("it is for {}", field.processors())));
        }
        let width_allows = field.bits(processor).map_or(1, |bits| bits.max());
        let sgprs_are_fixed = processor.generation() >= Generation::Gfx10;
        // The last column tells whether LLVM lets a larger value through.
        let (least, most, is_strict) = match field {
            Field::NextFreeVgpr => (0, (width_allows + 1) * u64::from(self.resources.vgpr_encoding_granule), false),
            Field::NextFreeSgpr if sgprs_are_fixed => (0, ALL_SGPRS, true),
            Field::NextFreeSgpr => (0, self.resources.addressable_sgprs().into(), false),
            Field::AccumOffset => (ACCUM_GRANULE, (width_allows + 1) * ACCUM_GRANULE, false),
            Field::PreloadLength => (0, if is_gfx125(processor) { 32 } else { 16 }, false),
            _ => (0, width_allows, field == Field::NamedBarrierCount),
        };
        if u64::try_from(value).is_ok_and(|value| (least..=most).contains(&value)) {
            return Ok(());
        }
        let fault = fault(field, format!("is {value}, outside its range of {least} to {most} on {}", processor.name));
        Err(if is_strict { fault.strict(rules::FIELD_OVERFLOW) } else { fault })
    }

    fn user_sgprs(&self) -> Result<u64, Fault> {
        let enabled = USER_SGPRS.iter().map(|&(field, each)| Ok(self.value(field)? * each)).sum::<Result<u64, _>>()?;
        match self.directives.get(Field::UserSgprCount) {
            Some(count) if (count as u64) < enabled => Err(fault(
                Field::UserSgprCount,
                format!("is {count}, but the `.amdhsa_user_sgpr_*` directives enable {enabled} SGPRs"),
            )),
            count => Ok(count.map_or(enabled, |count| count as u64)),
        }
    }

    fn sgprs(&self) -> Result<u64, Fault> {
        // Preloaded arguments fill SGPRs whether or not the code names them.
        let preloaded = if self.value(Field::PreloadLength)? == 0 { 0 } else { self.user_sgprs()? };
        let named = self.value(Field::NextFreeSgpr)?.max(preloaded);
        let generation = self.target.generation();
        if generation >= Generation::Gfx10 {
            return Ok(0);
        }
        let extra = u64::from(self.resources.extra_sgprs(self.directives.reserved_sgprs(self.target)));
        let fixed = self.resources.fixed_sgprs();
        let most = u64::from(self.resources.addressable_sgprs());
        if (generation <= Generation::Gfx7 || fixed.is_some()) && named + extra > most {
            let complaint = format!("is {named}, which with {extra} reserved SGPRs is over the limit of {most}");
            let help = "set `.amdhsa_reserve_vcc` or `.amdhsa_reserve_flat_scratch` to 0 if the kernel does without";
            return Err(fault(Field::NextFreeSgpr, complaint).help(help));
        }
        Ok(fixed.map_or(named + extra, u64::from))
    }

    fn accum_offset(&self) -> Result<u64, Fault> {
        let offset = self.value(Field::AccumOffset)?;
        let vgprs = self.value(Field::NextFreeVgpr)?.max(1).next_multiple_of(ACCUM_GRANULE);
        if offset % ACCUM_GRANULE != 0 {
            return Err(fault(Field::AccumOffset, format!("is {offset}, which is not a multiple of {ACCUM_GRANULE}")));
        }
        if offset > vgprs {
            let help = "`.amdhsa_next_free_vgpr` counts both banks: the offset plus the number of AGPRs";
            return Err(fault(Field::AccumOffset, format!("is {offset}, past the kernel's {vgprs} VGPRs")).help(help));
        }
        Ok(offset)
    }

    fn check_xnack_mask(&self) -> Result<(), Fault> {
        let field = Field::ReserveXnackMask;
        let value = self.value(field)?;
        if Some(value) == field.initial(self.target) {
            return Ok(());
        }
        let complaint = format!("is {value}, but the target `{}` needs {}", self.target, 1 - value);
        Err(fault(field, complaint).help("leave it out, as it follows from the target's `xnack` setting"))
    }

    fn check_preload(&self) -> Result<(), Fault> {
        let (length, size) = (self.value(Field::PreloadLength)?, self.value(Field::KernargSize)?);
        let end = 4 * (self.value(Field::PreloadOffset)? + length);
        if length != 0 && size != 0 && end > size {
            let complaint = format!("reaches byte {end} of the arguments, but `.amdhsa_kernarg_size` is {size}");
            return Err(fault(Field::PreloadLength, complaint));
        }
        Ok(())
    }

    fn check_shared_vgprs(&self) -> Result<(), Fault> {
        let field = Field::SharedVgprCount;
        let blocks = self.value(field)?;
        if blocks == 0 {
            return Ok(());
        }
        if self.directives.get(Field::Wave32) == Some(1) {
            return Err(fault(field, format!("is {blocks}, but only wave64 kernels can share VGPRs")));
        }
        let room = (63 - self.stored(Field::NextFreeVgpr)?) / 2;
        if blocks > room {
            return Err(fault(field, format!("is {blocks}, but `.amdhsa_next_free_vgpr` leaves room for {room}")));
        }
        Ok(())
    }
}
