//! What each kernel needs of the hardware.

use hashbrown::HashMap;
use wavesmith_kernel::code_header::CodeHeader;
use wavesmith_kernel::descriptor::{Descriptor, Field};
use wavesmith_kernel::metadata::{self, Node, NoteKind, Property};
use wavesmith_kernel::{Demand, Occupancy, Resources};
use wavesmith_object::{Note, ReadError};
use wavesmith_target::WaveSize;

use crate::launch::{DESCRIPTOR_SUFFIX, Launch, Record};
use crate::{CodeObject, Function};

/// The work-group size that LLVM assumes where metadata gives none.
const DEFAULT_WORK_GROUP_SIZE: u32 = 1024;

/// A kernel and its resources. Register counts are those of the metadata, or without it those of the descriptor.
#[derive(Clone, Debug)]
pub struct Kernel<'a> {
    /// The name of its symbol.
    pub name: &'a [u8],
    /// Its code, unless that is in another object.
    pub function: Option<Function<'a>>,
    /// Lanes in each wave.
    pub wave_size: WaveSize,
    /// With the AGPRs, on processors where both banks share a file.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
    /// With the special ones. From GFX10 on, only metadata has this.
    pub sgprs: Option<u32>,
    /// Static LDS for each work-group.
    pub lds_bytes: u32,
    /// Scratch memory for each work-item.
    pub scratch_bytes: u32,
    /// Whether it needs more scratch memory than it can state.
    pub has_dynamic_stack: bool,
    /// Only metadata has this.
    pub vgpr_spills: Option<u32>,
    /// Only metadata has this.
    pub sgpr_spills: Option<u32>,
    /// The size of its argument segment.
    pub kernarg_bytes: u32,
    /// The size that it requires, or else the most that it allows. Only metadata has this.
    pub work_group_size: Option<u32>,
    /// From what hardware allocates, for the largest work-group and no dynamic LDS.
    pub occupancy: Occupancy,
    /// Empty unless [`CodeObject::kernels_with_arguments`] made it.
    pub arguments: Vec<Argument>,
}

/// A kernel argument. Text that the metadata leaves out is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name in the source language.
    pub name: String,
    /// Its type in the source language.
    pub type_name: String,
    /// Such as `global_buffer`, `by_value` or `hidden_block_count_x`.
    pub kind: String,
    /// Such as `global`, for a pointer.
    pub address_space: String,
    /// Bytes from the start of the argument segment.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

/// What a descriptor or a header asks for.
struct Request {
    demand: Demand,
    agprs: u32,
    sgprs: Option<u32>,
    scratch_bytes: u32,
    has_dynamic_stack: bool,
    kernarg_bytes: u32,
}

impl CodeObject<'_> {
    /// The kernels, in the order of their code. It fails if the metadata is damaged.
    pub fn kernels(&self) -> Result<Vec<Kernel<'_>>, ReadError> {
        self.describe_kernels(false)
    }

    /// Like [`CodeObject::kernels`], with each one's arguments.
    pub fn kernels_with_arguments(&self) -> Result<Vec<Kernel<'_>>, ReadError> {
        self.describe_kernels(true)
    }

    /// The names of the kernels, for which no metadata is read.
    pub fn kernel_names(&self) -> Vec<&[u8]> {
        self.launches().iter().map(|launch| launch.name).collect()
    }

    fn describe_kernels(&self, with_arguments: bool) -> Result<Vec<Kernel<'_>>, ReadError> {
        let trees = self.metadata()?;
        let entries = by_kernel_name(&trees);
        let launches = self.launches();
        let functions = self.functions_of(&launches);
        let kernels = launches.iter().map(|launch| {
            let index = functions.binary_search_by_key(&launch.entry, |function| Some(function.place));
            let entry = entries.get(launch.name);
            let mut kernel = self.describe(launch, entry, index.ok().map(|index| functions[index].clone()));
            if let Some(entry) = entry.filter(|_| with_arguments) {
                kernel.arguments = entry.arguments().iter().map(Argument::from).collect();
            }
            kernel
        });
        Ok(kernels.collect())
    }

    /// The tree of each metadata note.
    pub(crate) fn metadata(&self) -> Result<Vec<Node<'_>>, ReadError> {
        let mut trees = Vec::new();
        for notes in self.notes() {
            for note in notes? {
                let tree = match note {
                    _ if is_kind(&note, NoteKind::METADATA) => Node::from_msgpack(note.data),
                    _ if is_kind(&note, NoteKind::VERSION_2_METADATA) => Node::from_yaml(without_nuls(note.data)),
                    _ => continue,
                };
                trees.push(tree.map_err(|error| ReadError::Damaged(format!("in its metadata, {error}")))?);
            }
        }
        Ok(trees)
    }

    fn describe<'k>(
        &self,
        launch: &Launch<'k>,
        entry: Option<&metadata::Kernel<'_>>,
        function: Option<Function<'k>>,
    ) -> Kernel<'k> {
        let resources = Resources::new(self.target().processor, launch.wave_size);
        let request = match &launch.record {
            Record::Descriptor(descriptor) => Request::of_descriptor(descriptor),
            Record::Header(header) => Request::of_header(header, &resources),
        };
        let stated = |property| entry?.number(property).map(saturate);
        let work_group_size = entry.and_then(|entry| entry.work_group_size()).map(saturate);
        let sgprs = stated(Property::Sgprs).or(request.sgprs);
        // The runtime believes the metadata, and hardware the descriptor.
        let lds_bytes = stated(Property::GroupSegmentSize).unwrap_or(0).max(request.demand.lds_bytes);
        let demand = Demand {
            sgprs: sgprs.unwrap_or(0),
            lds_bytes,
            work_group_size: work_group_size.unwrap_or(DEFAULT_WORK_GROUP_SIZE),
            ..request.demand
        };
        Kernel {
            name: launch.name,
            function,
            wave_size: launch.wave_size,
            vgprs: stated(Property::Vgprs).unwrap_or(demand.vgprs),
            agprs: stated(Property::Agprs).unwrap_or(request.agprs),
            sgprs,
            lds_bytes,
            scratch_bytes: stated(Property::PrivateSegmentSize).unwrap_or(0).max(request.scratch_bytes),
            has_dynamic_stack: request.has_dynamic_stack || stated(Property::DynamicStack) == Some(1),
            vgpr_spills: stated(Property::VgprSpills),
            sgpr_spills: stated(Property::SgprSpills),
            kernarg_bytes: stated(Property::KernargSize).unwrap_or(request.kernarg_bytes),
            work_group_size,
            occupancy: resources.occupancy(&demand),
            arguments: Vec::new(),
        }
    }
}

impl Request {
    fn of_descriptor(descriptor: &Descriptor) -> Request {
        let (allocation, vgprs) = (descriptor.allocation(), descriptor.requested_vgprs());
        let get = |field| saturate(descriptor.get(field));
        let (lds_bytes, wgp_mode) = (get(Field::GroupSegmentSize), get(Field::WorkGroupProcessorMode) == 1);
        Request {
            demand: Demand { vgprs, lds_bytes, wgp_mode, ..Demand::default() },
            agprs: allocation.accum_offset.map_or(0, |offset| vgprs.saturating_sub(offset)),
            sgprs: allocation.sgprs,
            scratch_bytes: get(Field::PrivateSegmentSize),
            has_dynamic_stack: get(Field::DynamicStack) == 1,
            kernarg_bytes: get(Field::KernargSize),
        }
    }

    fn of_header(header: &CodeHeader, resources: &Resources) -> Request {
        let get = |name| header.get(name).map_or(0, saturate);
        let vgprs = (get("granulated_workitem_vgpr_count") + 1) * resources.vgpr_encoding_granule;
        let (lds_bytes, wgp_mode) = (get("workgroup_group_segment_byte_size"), get("enable_wgp_mode") == 1);
        Request {
            demand: Demand { vgprs, lds_bytes, wgp_mode, ..Demand::default() },
            agprs: 0,
            sgprs: Some(get("wavefront_sgpr_count")),
            scratch_bytes: get("workitem_private_segment_byte_size"),
            has_dynamic_stack: get("is_dynamic_callstack") == 1,
            kernarg_bytes: get("kernarg_segment_byte_size"),
        }
    }
}

impl From<&metadata::Argument<'_>> for Argument {
    fn from(argument: &metadata::Argument<'_>) -> Argument {
        let [name, type_name, kind, address_space] =
            [argument.name, argument.type_name, argument.value_kind, argument.address_space]
                .map(|text| String::from_utf8_lossy(text).into_owned());
        Argument { name, type_name, kind, address_space, offset: argument.offset, size: argument.size }
    }
}

/// The metadata's entry for each kernel.
pub(crate) fn by_kernel_name<'t>(trees: &'t [Node<'t>]) -> HashMap<&'t [u8], metadata::Kernel<'t>> {
    trees.iter().flat_map(metadata::kernels).map(|entry| (kernel_name(&entry), entry)).collect()
}

/// The name of the kernel's symbol, which need not be the entry's own name.
pub(crate) fn kernel_name<'t>(entry: &metadata::Kernel<'t>) -> &'t [u8] {
    entry.symbol().strip_suffix(DESCRIPTOR_SUFFIX).unwrap_or(entry.name())
}

pub(crate) fn is_kind(note: &Note<'_>, kind: NoteKind) -> bool {
    note.kind == kind.number && note.name == kind.owner.as_bytes()
}

fn without_nuls(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

fn saturate(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
