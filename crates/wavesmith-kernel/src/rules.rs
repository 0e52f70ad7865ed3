//! Whether a kernel's code, descriptor and metadata agree. Each rule has a name, by which it can be turned off.

use wavesmith_isa::{Bank, RegisterUsage};

use crate::descriptor::{Descriptor, Field};
use crate::metadata::{Kernel, Property};
use crate::resources::is_gfx125;
use crate::{Fault, Subject};

/// A value does not fit its field.
pub const FIELD_OVERFLOW: &str = "field-overflow";
/// A field is left to a default that LLVM gets wrong.
pub const UNSET_FIELD: &str = "unset-field";
/// Part of the metadata would be dropped, or taken for something that it is not.
pub const METADATA_TEXT: &str = "metadata-text";

pub const REGISTER_COUNT: &str = "register-count";
pub const WAVE_SIZE: &str = "wave-size";
pub const LDS_SIZE: &str = "lds-size";
pub const SCRATCH_SIZE: &str = "scratch-size";
pub const KERNEL_ALIGNMENT: &str = "kernel-alignment";
pub const KERNEL_SYMBOL: &str = "kernel-symbol";
pub const KERNEL_ARGUMENTS: &str = "kernel-arguments";

/// The rules that can misjudge unusual code, and so can be turned off.
pub const OPTIONAL: [&str; 7] =
    [REGISTER_COUNT, WAVE_SIZE, LDS_SIZE, SCRATCH_SIZE, KERNEL_ALIGNMENT, KERNEL_SYMBOL, KERNEL_ARGUMENTS];

/// The optional rules that a linked kernel breaks, given its descriptor's address and what its code names.
pub fn broken(
    descriptor: &Descriptor,
    address: u64,
    usage: RegisterUsage,
    kernel: Option<&Kernel>,
) -> Vec<&'static str> {
    let mut faults = check_descriptor(descriptor);
    faults.extend(check_registers(descriptor, usage, || true));
    faults.extend(kernel.into_iter().flat_map(|kernel| check_metadata(descriptor, |property| kernel.number(property))));
    faults.extend(kernel.into_iter().flat_map(check_arguments));
    let entry = address.wrapping_add_signed(descriptor.entry_offset());
    let is_aligned = address.is_multiple_of(Descriptor::ALIGNMENT) && entry.is_multiple_of(Descriptor::ENTRY_ALIGNMENT);
    let is_broken = |&rule: &&str| match rule {
        KERNEL_ALIGNMENT => !is_aligned,
        _ => faults.iter().any(|fault| fault.rule == Some(rule)),
    };
    OPTIONAL.into_iter().filter(is_broken).collect()
}

/// Whether the processor can give what the descriptor asks for.
pub fn check_descriptor(descriptor: &Descriptor) -> Vec<Fault> {
    let (resources, processor) = (descriptor.resources(), descriptor.processor.name);
    let mut faults = Vec::new();
    let (lds, most) = (descriptor.get(Field::GroupSegmentSize), resources.lds_per_work_group);
    if lds > most.into() {
        let message =
            format!("the kernel asks for {lds} bytes of LDS, but a work-group on {processor} can have {most}");
        faults.push(Fault::new(Subject::Field(Field::GroupSegmentSize), message).strict(LDS_SIZE));
    }
    let (vgprs, most) = (descriptor.requested_vgprs(), resources.vgprs_per_wave);
    if vgprs > most {
        let message = format!("the kernel asks for {vgprs} VGPRs, but a wave on {processor} can have {most}");
        faults.push(Fault::new(Subject::Field(Field::NextFreeVgpr), message).strict(REGISTER_COUNT));
    }
    if is_gfx125(descriptor.processor) && descriptor.get(Field::Wave32) == 0 {
        let message = format!("the kernel asks for wave64, but {processor} only runs wave32");
        faults.push(Fault::new(Subject::Field(Field::Wave32), message).strict(WAVE_SIZE));
    }
    faults
}

/// Whether [`check_registers`] is sure to find nothing.
pub fn covers(descriptor: &Descriptor, usage: RegisterUsage) -> bool {
    check_registers(descriptor, usage, || true).is_empty()
}

/// Whether hardware allocates the registers that a kernel's code names. `uses_vcc` is only asked where it matters.
pub fn check_registers(descriptor: &Descriptor, usage: RegisterUsage, uses_vcc: impl FnOnce() -> bool) -> Vec<Fault> {
    let allocation = descriptor.allocation();
    let [vgprs, agprs, sgprs] = [usage.vgprs, usage.agprs, usage.sgprs].map(u32::from);
    let total_vgprs = descriptor.resources().total_vgprs(vgprs.into(), agprs.into()) as u32;
    let mut faults = Vec::new();
    let mut refuse = |bank, named: u32, allocated: u32, field: Field, needed: u32, note: &str| {
        let (prefix, plural) = match bank {
            Bank::Vector => ('v', "VGPRs"),
            Bank::Accumulator => ('a', "AGPRs"),
            _ => ('s', "SGPRs"),
        };
        let message = format!("the kernel uses {prefix}{}, but gets only {allocated} {plural}{note}", named - 1);
        let fault = Fault::new(Subject::Registers { bank, field }, message);
        faults.push(fault.strict(REGISTER_COUNT).help(format!("raise `{}` to {needed}", field.directive())));
    };

    if vgprs > allocation.vgprs {
        refuse(Bank::Vector, vgprs, allocation.vgprs, Field::NextFreeVgpr, total_vgprs, "");
    } else if let Some(offset) = allocation.accum_offset.filter(|&offset| vgprs > offset && agprs > 0) {
        // A kernel that names no AGPRs can have the whole file as VGPRs.
        refuse(Bank::Vector, vgprs, offset, Field::AccumOffset, vgprs.next_multiple_of(4), " below its AGPRs");
    }
    let first_agpr = allocation.accum_offset.unwrap_or(0);
    let allocated_agprs = allocation.vgprs.saturating_sub(first_agpr);
    if agprs > allocated_agprs {
        refuse(Bank::Accumulator, agprs, allocated_agprs, Field::NextFreeVgpr, total_vgprs.max(first_agpr + agprs), "");
    }
    match allocation.sgprs {
        Some(allocated) if sgprs > allocated => refuse(Bank::Scalar, sgprs, allocated, Field::NextFreeSgpr, sgprs, ""),
        Some(allocated) if sgprs > allocated - 2 && uses_vcc() => {
            refuse(Bank::Scalar, sgprs, allocated - 2, Field::NextFreeSgpr, sgprs, " besides `vcc`");
        }
        _ => {}
    }
    faults
}

/// The numbers in a kernel's metadata that its descriptor has too, with the rule that compares them.
pub const SHARED: [(Property, Field, &str); 4] = [
    (Property::WavefrontSize, Field::Wave32, WAVE_SIZE),
    (Property::GroupSegmentSize, Field::GroupSegmentSize, LDS_SIZE),
    (Property::PrivateSegmentSize, Field::PrivateSegmentSize, SCRATCH_SIZE),
    (Property::KernargSize, Field::KernargSize, KERNEL_ARGUMENTS),
];

/// Whether what a kernel's metadata declares is what its descriptor says. HIP launches it by the metadata.
pub fn check_metadata(descriptor: &Descriptor, declared: impl Fn(Property) -> Option<u64>) -> Vec<Fault> {
    let compare = |(property, field, rule): (Property, Field, &'static str)| {
        let (declared, stored) = (declared(property)?, descriptor.get(field));
        let (lanes, most_lds) = (descriptor.wave_size() as u64, u64::from(descriptor.resources().lds_per_work_group));
        let is_share = stored == most_lds || stored == most_lds / 2;
        let complaint = match property {
            Property::WavefrontSize if declared == lanes => return None,
            Property::WavefrontSize => format!("the kernel's descriptor is for wave{lanes}"),
            // Tuned kernels claim all or half of the LDS in the descriptor, and state what they use in the metadata.
            Property::GroupSegmentSize if is_share && (1..=stored).contains(&declared) => return None,
            // More than the descriptor says only wastes room; less leaves part of the kernel's memory unallocated.
            _ if declared < stored => format!("the kernel's descriptor has `{} {stored}`", field.directive()),
            Property::GroupSegmentSize if declared > most_lds.max(stored) => {
                format!("a work-group on {} can have {most_lds} bytes of LDS", descriptor.processor.name)
            }
            _ => return None,
        };
        let message = format!("`{}` is {declared}, but {complaint}", property.key());
        Some(Fault::new(Subject::Property(property, field), message).strict(rule))
    };
    SHARED.into_iter().filter_map(compare).collect()
}

/// Whether a kernel's arguments lie within its argument segment, aligned and clear of each other.
pub fn check_arguments(kernel: &Kernel<'_>) -> Vec<Fault> {
    let segment = kernel.number(Property::KernargSize).unwrap_or(u64::MAX);
    let mut arguments = kernel.arguments();
    arguments.retain(|argument| argument.size != 0);
    arguments.sort_by_key(|argument| argument.offset);
    let mut faults = Vec::new();
    let mut taken = 0..0;
    for argument in arguments {
        let (start, end) = (argument.offset, argument.offset.saturating_add(argument.size));
        let complaint = if start < taken.end {
            Some(format!("overlaps the one at bytes {} to {}", taken.start, taken.end - 1))
        } else if end > segment {
            Some(format!("ends past the `.kernarg_segment_size` of {segment}"))
        } else if argument.value_kind == b"global_buffer" && start % 4 != 0 {
            Some("is a pointer, so its offset must be a multiple of 4".to_owned())
        } else {
            None
        };
        if let Some(complaint) = complaint {
            let message = format!("the argument at bytes {start} to {} {complaint}", end - 1);
            faults.push(Fault::new(Subject::Metadata(argument.span), message).strict(KERNEL_ARGUMENTS));
        }
        if end > taken.end {
            taken = start..end;
        }
    }
    faults
}
