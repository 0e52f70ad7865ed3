//! Writing kernel descriptors and headers as blocks of directives.

use std::io;

use wavesmith_isa::RegisterUsage;
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_kernel::rules;
use wavesmith_object::abi::{R_AMDGPU_REL64, STB_LOCAL, STV_DEFAULT};
use wavesmith_object::{Os, SymbolId};
use wavesmith_target::Target;

use super::Writer;
use super::pieces::{Content, Piece};
use super::plan::Plan;
use crate::code_object::is_code;
use crate::kernels::by_kernel_name;
use crate::launch::{Launch, Record};

impl Plan<'_> {
    /// Decides which descriptors an `.amdhsa_kernel` block gives back, symbol and all.
    pub(super) fn choose_blocks(&mut self) {
        for piece in &self.pieces {
            if let Content::Launch(index) = piece.content
                && let Some(kernel) = self.kernel_of_block(&self.launches[index])
            {
                self.blocks.insert(index, kernel);
                self.kernel_symbols.insert(kernel);
                self.implied_symbols.insert(self.launches[index].symbol);
            }
        }
    }

    fn kernel_of_block(&self, launch: &Launch<'_>) -> Option<SymbolId> {
        let (object, entry) = (self.object, launch.entry?);
        let Record::Descriptor(descriptor) = &launch.record else { return None };
        let kernel = self.names.symbols_at(entry).find(|&id| *object.symbol(id).name == *launch.name)?;
        let (own, theirs) = (object.symbol(launch.symbol), object.symbol(kernel));
        let has_block_symbols = own.size == Descriptor::SIZE as u64
            && own.binding == theirs.binding
            && theirs.visibility != STV_DEFAULT
            && [kernel, launch.symbol].iter().all(|&id| self.names.is_unchanged(id));
        let all = &self.references[launch.place.section as usize];
        let from = |offset| all.partition_point(|reference| reference.offset < launch.place.offset + offset);
        let has_block_reference = match &all[from(0)..from(Descriptor::SIZE as u64)] {
            [reference] => {
                reference.kind == R_AMDGPU_REL64
                    && reference.offset == launch.place.offset + Descriptor::ENTRY_OFFSET as u64
                    && reference.accounts_for(&descriptor.entry_offset().to_le_bytes(), object)
            }
            _ => false,
        };
        let is_after_code = is_code(object.section(entry.section)) && !is_code(object.section(launch.place.section));
        let has_blocks = object.header().os() == Os::Hsa && object.header().code_object_version() >= Some(3);
        (has_blocks && has_block_symbols && has_block_reference && is_after_code).then_some(kernel)
    }

    /// The registers that a kernel names, and the functions that it may call.
    fn usage(&self, launch: &Launch<'_>) -> RegisterUsage {
        let usages = self.reachable(launch.entry).into_iter().map(|index| self.pieces[index].usage);
        usages.fold(RegisterUsage::default(), |all, one| RegisterUsage {
            vgprs: all.vgprs.max(one.vgprs),
            agprs: all.agprs.max(one.agprs),
            sgprs: all.sgprs.max(one.sgprs),
        })
    }
}

impl Writer<'_> {
    pub(super) fn launch_record(&mut self, index: usize, piece: &Piece) -> io::Result<()> {
        let launch = &self.plan.launches[index];
        let target = Target { wave_size: launch.wave_size, ..*self.object.target() };
        let is_relocated = self.references.first().is_some_and(|reference| reference.offset < piece.end);
        match (&launch.record, self.plan.blocks.get(&index)) {
            (Record::Descriptor(descriptor), Some(&kernel)) => {
                self.open_block(launch, piece);
                let directives = descriptor.directives(&target, self.plan.usage(launch).sgprs);
                let name = self.name(kernel);
                writeln!(self, "\t.amdhsa_kernel {name}");
                self.indented(&directives.to_string());
                writeln!(self, "\t.end_amdhsa_kernel");
                self.visibility(kernel);
                self.visibility(launch.symbol);
            }
            (Record::Header(header), _) if !is_relocated => {
                self.open_block(launch, piece);
                writeln!(self, "\t.amd_kernel_code_t");
                self.indented(&header.assignments(&target).to_string());
                writeln!(self, "\t.end_amd_kernel_code_t");
            }
            _ => return self.data(piece.range()),
        }
        Ok(())
    }

    fn open_block(&mut self, launch: &Launch<'_>, piece: &Piece) {
        self.switch_wave_size(launch.wave_size);
        self.define_marks(piece.range());
        self.take_references(piece.end);
    }

    fn indented(&mut self, lines: &str) {
        lines.lines().for_each(|line| writeln!(self, "\t{line}"));
    }

    /// Turns off the checks that the object already fails, and no others.
    pub(super) fn allow_broken_rules(&mut self) {
        let (object, plan) = (self.object, self.plan);
        // Damaged metadata is written as bytes, which nothing checks.
        let trees = object.metadata().unwrap_or_default();
        let mut entries = by_kernel_name(&trees);
        let mut broken = Vec::new();
        for (index, launch) in plan.launches.iter().enumerate() {
            let entry = entries.remove(launch.name);
            if entry.is_some() && object.symbol(launch.symbol).binding == STB_LOCAL {
                broken.push(rules::KERNEL_SYMBOL);
            }
            let is_block = plan.blocks.contains_key(&index) && plan.is_kept(launch.place);
            if let Some((Record::Descriptor(descriptor), code)) =
                Some(&launch.record).zip(launch.entry).filter(|_| is_block)
            {
                let address = object.address_of(launch.place);
                let mut linked = *descriptor;
                let distance = object.address_of(code).wrapping_sub(address);
                linked.bytes[Descriptor::ENTRY_OFFSET..][..8].copy_from_slice(&distance.to_le_bytes());
                broken.extend(rules::broken(&linked, address, plan.usage(launch), entry.as_ref()));
            }
        }
        if !entries.is_empty() && self.options.kernels.is_empty() {
            broken.push(rules::KERNEL_SYMBOL);
        }
        let broken: Vec<_> = rules::OPTIONAL.into_iter().filter(|rule| broken.contains(rule)).collect();
        if !broken.is_empty() {
            writeln!(self, "\n; The original fails these checks.");
            self.extension(format_args!(".wavesmith_allow {}", broken.join(", ")));
        }
    }
}
