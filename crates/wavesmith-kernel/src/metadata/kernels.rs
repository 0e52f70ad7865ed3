//! The kernels that metadata describes, whichever code object version wrote it.

use wavesmith_isa::Span;

use super::{Node, Value};

/// One kernel's metadata.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a> {
    node: &'a Node<'a>,
    is_version_2: bool,
}

/// A number in a kernel's metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    KernargSize,
    KernargAlignment,
    /// Bytes of LDS for each work-group.
    GroupSegmentSize,
    /// Bytes of scratch memory for each work-item.
    PrivateSegmentSize,
    /// 1 if the kernel needs more scratch memory than it can state.
    DynamicStack,
    WavefrontSize,
    /// With the special ones.
    Sgprs,
    /// With the AGPRs, as [`Resources::total_vgprs`](crate::Resources::total_vgprs) counts them.
    Vgprs,
    Agprs,
    SgprSpills,
    VgprSpills,
    MaxWorkGroupSize,
}

/// A kernel argument. Text that the metadata leaves out is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    pub name: &'a [u8],
    pub type_name: &'a [u8],
    /// Such as `global_buffer`, or `GlobalBuffer` in version 2.
    pub value_kind: &'a [u8],
    pub address_space: &'a [u8],
    pub offset: u64,
    pub size: u64,
    /// Where its offset is in the YAML.
    pub span: Span,
}

/// The kernels of a tree from a note: from [`Node::from_msgpack`], or [`Node::from_yaml`] in version 2.
pub fn kernels<'a>(root: &'a Node<'a>) -> impl Iterator<Item = Kernel<'a>> {
    let current = root.get("amdhsa.kernels");
    let items = current.or_else(|| root.get("Kernels")).map_or(&[][..], Node::items);
    items.iter().map(move |node| Kernel { node, is_version_2: current.is_none() })
}

impl Property {
    /// The key from code object version 3 on.
    pub fn key(self) -> &'static str {
        self.keys().0
    }

    #[rustfmt::skip]
    fn keys(self) -> (&'static str, &'static str) {
        match self {
            Property::KernargSize        => (".kernarg_segment_size",       "KernargSegmentSize"),
            Property::KernargAlignment   => (".kernarg_segment_align",      "KernargSegmentAlign"),
            Property::GroupSegmentSize   => (".group_segment_fixed_size",   "GroupSegmentFixedSize"),
            Property::PrivateSegmentSize => (".private_segment_fixed_size", "PrivateSegmentFixedSize"),
            Property::DynamicStack       => (".uses_dynamic_stack",         "IsDynamicCallStack"),
            Property::WavefrontSize      => (".wavefront_size",             "WavefrontSize"),
            Property::Sgprs              => (".sgpr_count",                 "NumSGPRs"),
            Property::Vgprs              => (".vgpr_count",                 "NumVGPRs"),
            Property::Agprs              => (".agpr_count",                 "NumAGPRs"),
            Property::SgprSpills         => (".sgpr_spill_count",           "NumSpilledSGPRs"),
            Property::VgprSpills         => (".vgpr_spill_count",           "NumSpilledVGPRs"),
            Property::MaxWorkGroupSize   => (".max_flat_workgroup_size",    "MaxFlatWorkGroupSize"),
        }
    }
}

impl<'a> Kernel<'a> {
    pub fn name(&self) -> &'a [u8] {
        self.text(self.node, ".name", "Name")
    }

    /// The symbol of the descriptor, such as `add.kd`.
    pub fn symbol(&self) -> &'a [u8] {
        self.text(self.node, ".symbol", "SymbolName")
    }

    /// Where the symbol is in the YAML.
    pub fn symbol_span(&self) -> Span {
        self.child(self.node, ".symbol", "SymbolName").unwrap_or(self.node).span()
    }

    pub fn number(&self, property: Property) -> Option<u64> {
        let node = self.node(property)?;
        if let Value::Bool(value) = node.value { Some(value.into()) } else { node.as_u64() }
    }

    pub fn node(&self, property: Property) -> Option<&'a Node<'a>> {
        let (key, old_key) = property.keys();
        if self.is_version_2 { self.node.get("CodeProps")?.get(old_key) } else { self.node.get(key) }
    }

    /// The work-items in a work-group: the size that the kernel requires, or else the most that it allows.
    pub fn work_group_size(&self) -> Option<u64> {
        let attributes = self.node.get("Attrs").unwrap_or(self.node);
        let required = self.child(attributes, ".reqd_workgroup_size", "ReqdWorkGroupSize");
        let product = |sizes: &Node| sizes.items().iter().try_fold(1, |all: u64, size| all.checked_mul(size.as_u64()?));
        required.and_then(product).filter(|&size| size != 0).or_else(|| self.number(Property::MaxWorkGroupSize))
    }

    pub fn arguments(&self) -> Vec<Argument<'a>> {
        let mut end = 0_u64;
        let argument = |node: &'a Node<'a>| {
            let number = |key, old_key| self.child(node, key, old_key).and_then(Node::as_u64);
            let stated = self.child(node, ".offset", "Offset");
            // Version 2 gives an alignment instead of an offset.
            let packed = || node.get("Align").and_then(|align| end.checked_next_multiple_of(align.as_u64()?));
            let offset = stated.and_then(Node::as_u64).or_else(packed).unwrap_or(end);
            let size = number(".size", "Size").unwrap_or(0);
            end = offset.saturating_add(size);
            Argument {
                name: self.text(node, ".name", "Name"),
                type_name: self.text(node, ".type_name", "TypeName"),
                value_kind: self.text(node, ".value_kind", "ValueKind"),
                address_space: self.text(node, ".address_space", "AddrSpaceQual"),
                offset,
                size,
                span: stated.unwrap_or(node).span(),
            }
        };
        self.child(self.node, ".args", "Args").map_or(&[][..], Node::items).iter().map(argument).collect()
    }

    fn child(&self, map: &'a Node<'a>, key: &str, old_key: &str) -> Option<&'a Node<'a>> {
        map.get(if self.is_version_2 { old_key } else { key })
    }

    fn text(&self, map: &'a Node<'a>, key: &str, old_key: &str) -> &'a [u8] {
        self.child(map, key, old_key).and_then(Node::as_bytes).unwrap_or_default()
    }
}
