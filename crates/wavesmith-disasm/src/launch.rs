//! Finding the records that hardware launches kernels from.

use hashbrown::HashMap;
use wavesmith_kernel::code_header::CodeHeader;
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_object::abi::{R_AMDGPU_REL64, STT_AMDGPU_HSA_KERNEL, STT_OBJECT};
use wavesmith_object::{Symbol, SymbolId};
use wavesmith_target::WaveSize;

use crate::{CodeObject, Place};

pub(crate) const DESCRIPTOR_SUFFIX: &[u8] = b".kd";

/// How a kernel is launched.
#[derive(Clone, Debug)]
pub(crate) struct Launch<'a> {
    pub name: &'a [u8],
    /// The symbol of the record.
    pub symbol: SymbolId,
    pub place: Place,
    pub record: Record,
    /// The first instruction, if it is in this object.
    pub entry: Option<Place>,
    pub wave_size: WaveSize,
}

#[derive(Clone, Debug)]
pub(crate) enum Record {
    Descriptor(Descriptor),
    /// In code object version 2 and for Mesa, the code follows a header.
    Header(Box<CodeHeader>),
}

impl CodeObject<'_> {
    /// The kernels, in the order of their code.
    pub(crate) fn launches(&self) -> Vec<Launch<'_>> {
        let mut relocated_entries = HashMap::new();
        for (section, contents) in self.sections().filter(|_| !self.is_linked()) {
            let distances = contents.relocations.iter().filter(|relocation| relocation.kind == R_AMDGPU_REL64);
            relocated_entries
                .extend(distances.map(|it| (Place { section, offset: it.offset }, self.relocation_target(it))));
        }
        let launch = |(id, symbol, place): (_, _, _)| {
            self.header_at(id, symbol, place).or_else(|| self.descriptor_at(id, symbol, place, &relocated_entries))
        };
        let mut launches: Vec<_> = self.placed_symbols().filter_map(launch).collect();
        launches.sort_by_key(|launch| (launch.entry, launch.place));
        launches
    }

    fn header_at<'s>(&self, id: SymbolId, symbol: &'s Symbol<'_>, place: Place) -> Option<Launch<'s>> {
        let bytes = self.bytes_from(place).first_chunk().filter(|_| symbol.kind == STT_AMDGPU_HSA_KERNEL)?;
        let header = Box::new(CodeHeader { bytes: *bytes });
        let wave_size = header.wave_size(self.target().processor);
        let entry = Some(Place { offset: place.offset + CodeHeader::SIZE as u64, ..place });
        Some(Launch { name: &symbol.name, symbol: id, place, record: Record::Header(header), entry, wave_size })
    }

    fn descriptor_at<'s>(
        &self,
        id: SymbolId,
        symbol: &'s Symbol<'_>,
        place: Place,
        relocated_entries: &HashMap<Place, Option<Place>>,
    ) -> Option<Launch<'s>> {
        let name = symbol.name.strip_suffix(DESCRIPTOR_SUFFIX).filter(|_| symbol.kind == STT_OBJECT)?;
        let descriptor =
            Descriptor { processor: self.target().processor, bytes: *self.bytes_from(place).first_chunk()? };
        let field = Descriptor::ENTRY_OFFSET as u64;
        let entry = match relocated_entries.get(&Place { offset: place.offset + field, ..place }) {
            Some(target) => target.map(|target| Place { offset: target.offset.wrapping_sub(field), ..target }),
            None => self.place_of(place.section, self.address_of(place).wrapping_add_signed(descriptor.entry_offset())),
        };
        let entry = entry.filter(|&entry| !self.bytes_from(entry).is_empty() && entry != place);
        let wave_size = descriptor.wave_size();
        Some(Launch { name, symbol: id, place, record: Record::Descriptor(descriptor), entry, wave_size })
    }
}
