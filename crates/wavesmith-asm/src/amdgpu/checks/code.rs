//! Whether a kernel's reachable code fits its descriptor: its registers and its wave size.

use wavesmith_isa::{Bank, DecodedOperand, Error, Isa, OperandValue, RegisterUsage, Span};
use wavesmith_kernel::descriptor::{Descriptor, Field};
use wavesmith_kernel::{Subject, rules};
use wavesmith_object::Object;
use wavesmith_object::abi::SHF_EXECINSTR;
use wavesmith_target::{Target, WaveSize};

use super::reach::{Address, Run, Walker, instructions};
use super::{Evidence, Finding};
use crate::Location;
use crate::amdgpu::builtins::combined;
use crate::amdgpu::descriptor::Kernel;
use crate::assembler::Assembler;
use crate::section::Position;

/// Those of a [`RegisterUsage`].
const BANKS: usize = 3;

/// An instruction that names a higher register than any since the last label.
///
/// Control enters at labels, so whenever an instruction is reached, so is a peak at least as high.
#[derive(Clone, Copy)]
pub struct Peak {
    position: Position,
    location: Location,
    /// For the banks in which it does so.
    usage: RegisterUsage,
    wave_size: WaveSize,
}

impl Peak {
    fn supersedes(&self, earlier: &Peak) -> bool {
        combined(self.usage, earlier.usage) == self.usage
            && (self.position.section, self.wave_size) == (earlier.position.section, earlier.wave_size)
    }
}

/// Takes note that the instruction at `span` names registers beyond those `before` it.
pub fn record_peak(assembler: &mut Assembler<'_>, named: RegisterUsage, before: RegisterUsage, span: Span) {
    let Some(&Target { wave_size, .. }) = assembler.target() else { return };
    let raised = |bank: fn(RegisterUsage) -> u16| if bank(named) > bank(before) { bank(named) } else { 0 };
    let usage =
        RegisterUsage { vgprs: raised(|it| it.vgprs), agprs: raised(|it| it.agprs), sgprs: raised(|it| it.sgprs) };
    let peak = Peak { position: assembler.position(), location: assembler.locate(span), usage, wave_size };
    let Evidence { peaks, settled_peaks, .. } = &mut assembler.amdgpu.checks;
    if let Some(index) = (*settled_peaks..peaks.len()).rev().take(BANKS).find(|&index| peak.supersedes(&peaks[index])) {
        peaks.remove(index);
    }
    peaks.push(peak);
}

/// Keeps the peaks so far for good, as control may reach them and not the next.
#[inline]
pub fn settle_peaks(assembler: &mut Assembler<'_>) {
    assembler.amdgpu.checks.settled_peaks = assembler.amdgpu.checks.peaks.len();
}

/// Takes note that the next instruction may lead elsewhere.
#[inline(never)]
pub fn record_jump(assembler: &mut Assembler<'_>) {
    let position = assembler.position();
    assembler.amdgpu.checks.jumps.push(position);
    settle_peaks(assembler);
}

/// Takes note that integers are about to be emitted.
#[inline]
pub fn record_data(assembler: &mut Assembler<'_>) {
    assembler.amdgpu.checks.has_raw_code |= assembler.sections.current().attributes.flags & SHF_EXECINSTR != 0;
    settle_peaks(assembler);
}

/// The most that some instructions ask for.
#[derive(Clone, Copy, Default)]
struct Needs {
    usage: RegisterUsage,
    wave32: bool,
    wave64: bool,
}

impl Needs {
    fn of<'a>(peaks: impl IntoIterator<Item = &'a Peak>) -> Needs {
        peaks.into_iter().fold(Needs::default(), |needs, peak| Needs {
            usage: combined(needs.usage, peak.usage),
            wave32: needs.wave32 || peak.wave_size == WaveSize::Wave32,
            wave64: needs.wave64 || peak.wave_size == WaveSize::Wave64,
        })
    }

    /// The wave size that some of the code was assembled for, if it is not the descriptor's.
    fn other_wave_size(&self, descriptor: &Descriptor) -> Option<WaveSize> {
        match descriptor.wave_size() {
            WaveSize::Wave32 => self.wave64.then_some(WaveSize::Wave64),
            WaveSize::Wave64 => self.wave32.then_some(WaveSize::Wave32),
        }
    }

    fn may_exceed(&self, descriptor: &Descriptor) -> bool {
        self.other_wave_size(descriptor).is_some() || !rules::covers(descriptor, self.usage)
    }
}

/// `jumps` are all the jumps in the code, if they are known.
pub(super) fn check(
    assembler: &Assembler<'_>,
    object: &Object<'_>,
    mut peaks: Vec<Peak>,
    jumps: Option<&[Position]>,
    findings: &mut Vec<Finding>,
) {
    let Some(isa) = assembler.isa else { return };
    let address = |position: Position| Address {
        section: position.section,
        offset: assembler.sections.offset(position) as usize,
    };
    let entry = |kernel: &Kernel| assembler.symbols[kernel.code].position().map(address);
    let kernels = &assembler.amdgpu.kernels;

    // Code is only followed for kernels that could not run every instruction in the file.
    let whole_file = Needs::of(&peaks);
    let complete = kernels.iter().filter_map(|kernel| Some((kernel, kernel.descriptor.as_ref()?, entry(kernel)?)));
    let mut doubtful = complete.filter(|(_, descriptor, _)| whole_file.may_exceed(descriptor)).peekable();
    if doubtful.peek().is_none() {
        return;
    }
    // Sorting takes as much memory again, and nearly all code is in one section.
    if !peaks.is_sorted_by_key(|peak| peak.position.section) {
        peaks.sort_by_key(|peak| peak.position.section);
    }
    let mut walker = Walker::new(isa, object, kernels.iter().filter_map(entry));
    let mut jumps: Option<Vec<_>> = jumps.map(|jumps| jumps.iter().copied().map(address).collect());
    jumps.iter_mut().for_each(|jumps| jumps.sort_by_key(|jump| jump.section));
    let before = |at: Address| peaks.partition_point(|peak| address(peak.position) < at);
    let peaks_in = |run: &Run| &peaks[before(run.start)..before(run.end)];
    for (kernel, descriptor, entry) in doubtful {
        // Nor is it followed in a kernel that stays within its function, and could run all of that.
        let function = walker.function(entry);
        if !Needs::of(peaks_in(&function)).may_exceed(descriptor)
            && jumps.as_ref().is_some_and(|jumps| walker.stays_within(&function, jumps))
        {
            continue;
        }
        let runs = walker.reach(entry);
        let peaks = runs.iter().flat_map(peaks_in).collect::<Vec<_>>();
        let reached = Reached { kernel, descriptor, isa, object, runs: &runs, needs: Needs::of(peaks.iter().copied()) };
        findings.extend(reached.check_registers(&peaks));
        findings.extend(reached.check_wave_size());
    }
}

/// A kernel with the code that it can reach.
struct Reached<'a> {
    kernel: &'a Kernel,
    descriptor: &'a Descriptor,
    isa: Isa,
    object: &'a Object<'a>,
    runs: &'a [Run],
    needs: Needs,
}

impl Reached<'_> {
    fn check_registers(&self, peaks: &[&Peak]) -> impl Iterator<Item = Finding> {
        let is_vcc = |operand| is_in(&operand, Bank::Vcc);
        let uses_vcc =
            || instructions(self.isa, self.object, self.runs).any(|next| self.isa.operands(&next, 0).any(is_vcc));
        rules::check_registers(self.descriptor, self.needs.usage, uses_vcc).into_iter().filter_map(|fault| {
            let Subject::Registers { bank, field } = fault.subject else { return None };
            let count = |usage: RegisterUsage| match bank {
                Bank::Vector => usage.vgprs,
                Bank::Accumulator => usage.agprs,
                _ => usage.sgprs,
            };
            let highest = peaks.iter().find(|peak| count(peak.usage) == count(self.needs.usage))?;
            Some(Finding::new(highest.location, fault.at(0..0)).with(self.kernel.location_of(field), "declared here"))
        })
    }

    /// Most instructions mean the same in both wave sizes. Those with a lane mask name other registers.
    fn check_wave_size(&self) -> Option<Finding> {
        let (assembled, launched) = (self.needs.other_wave_size(self.descriptor)?, self.descriptor.wave_size());
        let [written, run] =
            [assembled, launched].map(|wave_size| Isa::new(Target { wave_size, ..*self.isa.target() }));
        // Hardware applies as much of `exec` as the wave has.
        let named = |isa: Isa, next| isa.operands(&next, 0).filter(|used| !(used.implicit && is_in(used, Bank::Exec)));
        let mut readings = instructions(written, self.object, self.runs).zip(instructions(run, self.object, self.runs));
        let (masked, _) = readings.find(|&(meant, done)| !named(written, meant).eq(named(run, done)))?;
        let (name, assembled, launched) = (masked.name(), assembled as u8, launched as u8);
        let message =
            format!("the kernel runs in wave{launched}, but its `{name}` has a lane mask for wave{assembled}");
        let help = format!("assemble it for wave{launched}, with a flag or with `.wavesmith_wave_size {launched}`");
        let error = Error::new(0..0, message).strict(rules::WAVE_SIZE).help(help);
        Some(Finding::new(self.kernel.place_of(&Subject::Field(Field::Wave32)), error))
    }
}

fn is_in(operand: &DecodedOperand, bank: Bank) -> bool {
    matches!(operand.operand.value, OperandValue::Register(register) if register.bank == bank)
}
