//! Fields whose value is an address or a distance, and so must be written as an expression.

use std::fmt;

use wavesmith_object::abi::*;
use wavesmith_object::{Relocation, SectionId};

use super::names::{Anchor, Names};
use super::sections::is_carried;
use crate::address_arithmetic::{Distance, Part};
use crate::code_object::place_of_symbol;
use crate::{CodeObject, Place};

/// The relocations that an expression can ask for, each with its specifier.
const SPECIFIERS: [(u32, &str); 9] = [
    (R_AMDGPU_ABS32_LO, "@abs32@lo"),
    (R_AMDGPU_ABS32_HI, "@abs32@hi"),
    (R_AMDGPU_ABS64, "@abs64"),
    (R_AMDGPU_REL32_LO, "@rel32@lo"),
    (R_AMDGPU_REL32_HI, "@rel32@hi"),
    (R_AMDGPU_REL64, "@rel64"),
    (R_AMDGPU_GOTPCREL, "@gotpcrel"),
    (R_AMDGPU_GOTPCREL32_LO, "@gotpcrel32@lo"),
    (R_AMDGPU_GOTPCREL32_HI, "@gotpcrel32@hi"),
];

const PC_RELATIVE: [u32; 7] = [
    R_AMDGPU_REL32,
    R_AMDGPU_REL32_LO,
    R_AMDGPU_REL32_HI,
    R_AMDGPU_REL64,
    R_AMDGPU_GOTPCREL,
    R_AMDGPU_GOTPCREL32_LO,
    R_AMDGPU_GOTPCREL32_HI,
];

/// How a reference came to its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The object has this relocation, and must have it again.
    Relocation,
    /// A linker filled the field in, and will again.
    Linker,
    /// The assembler works it out, as the difference of two labels.
    Assembler,
}

/// A field that refers to something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reference {
    /// The field's offset in its section.
    pub offset: u64,
    /// The `R_AMDGPU_*` relocation that gives such a value.
    pub kind: u32,
    pub origin: Origin,
    pub target: Option<Anchor>,
    pub addend: i64,
    /// The place that a distance is measured from, if it is not the field itself.
    pub base: Option<Place>,
}

/// Makes references for one section.
pub(super) struct Resolver<'a> {
    pub object: &'a CodeObject<'a>,
    pub names: &'a Names<'a>,
    pub section: SectionId,
}

impl Resolver<'_> {
    /// `distance` is what the code does with the field, if that is known.
    pub fn relocation(&self, relocation: &Relocation, distance: Option<&Distance>) -> Reference {
        let &Relocation { offset, mut kind, symbol, mut addend } = relocation;
        let distance = distance.filter(|_| PC_RELATIVE.contains(&kind));
        let (base, bias) =
            distance.map_or((None, 0), |distance| (Some(self.local_place(distance.from)), distance.bias));
        addend = addend.wrapping_add(bias).wrapping_sub(base.map_or(0, |base| offset.wrapping_sub(base.offset) as i64));
        let mut target = symbol.filter(|&id| self.names.symbol(id).is_some()).map(Anchor::Symbol);
        let place = match symbol {
            None if kind == R_AMDGPU_RELATIVE64 => self.nearest_place(addend as u64),
            Some(_) if target.is_none() => self.object.relocation_target(&Relocation { addend, ..*relocation }),
            _ => None,
        };
        if let Some(place) = place.filter(|place| is_carried(self.object, place.section)) {
            let (anchor, beyond) = self.names.anchor(place);
            (target, addend) = (Some(anchor), beyond);
            // The linker makes that kind from this one.
            kind = if kind == R_AMDGPU_RELATIVE64 { R_AMDGPU_ABS64 } else { kind };
        }
        Reference { offset, kind, origin: Origin::Relocation, target, addend: addend.wrapping_sub(bias), base }
    }

    /// A distance in the code that no relocation describes.
    pub fn distance(&self, distance: &Distance) -> Option<Reference> {
        let kind = match distance.part {
            Part::Low => R_AMDGPU_REL32_LO,
            Part::High => R_AMDGPU_REL32_HI,
            Part::Whole => R_AMDGPU_REL64,
        };
        let (offset, base) = (self.local_place(distance.literal).offset, Some(self.local_place(distance.from)));
        let reference = if self.object.is_linked() {
            self.linked(offset, kind, distance.to)?
        } else {
            let target = Some(self.names.local_anchor(self.object.place_of(self.section, distance.to)?));
            Reference { offset, kind, origin: Origin::Assembler, target, addend: 0, base: None }
        };
        Some(Reference { addend: reference.addend.wrapping_sub(distance.bias), base, ..reference })
    }

    /// A field in which a linker has put the distance to an address.
    pub fn linked(&self, offset: u64, kind: u32, address: u64) -> Option<Reference> {
        let (target, addend) = self.names.anchor(self.nearest_place(address)?);
        Some(Reference { offset, kind, origin: Origin::Linker, target: Some(target), addend, base: None })
    }

    fn local_place(&self, address: u64) -> Place {
        Place { section: self.section, offset: address.wrapping_sub(self.object.section_address(self.section)) }
    }

    /// An address as an offset into a section that the source has. Compilers fold constants into addresses, so it may
    /// lie a little outside.
    fn nearest_place(&self, address: u64) -> Option<Place> {
        let (object, mapped) = (self.object, self.object.mapped_sections());
        let (before, after) = mapped.split_at(mapped.partition_point(|&id| object.section_address(id) <= address));
        let gap = |&id: &SectionId| match address.checked_sub(object.section_address(id)) {
            Some(offset) => offset.saturating_sub(object.section(id).data.size()),
            None => object.section_address(id) - address,
        };
        let carried = |id: &&SectionId| is_carried(object, **id);
        let section =
            before.iter().rfind(carried).into_iter().chain(after.iter().find(carried)).copied().min_by_key(gap)?;
        Some(Place { section, offset: address.wrapping_sub(object.section_address(section)) })
    }
}

impl Reference {
    pub fn size(&self) -> u64 {
        relocation_size(self.kind).unwrap_or(0) as u64
    }

    /// The place that the source defines for the target.
    pub fn target_place(&self, object: &CodeObject<'_>) -> Option<Place> {
        match self.target? {
            Anchor::Label(place) => Some(place),
            Anchor::Symbol(id) => place_of_symbol(object.symbol(id)),
        }
    }

    /// The operand that gives the reference, if there is one, in an instruction that starts `lead` bytes before it.
    pub fn operand(&self, names: &Names<'_>, lead: u64) -> Option<String> {
        let (target, addend) = (names.show(self.target?), signed(self.addend));
        let base = self.base.map(|base| names.show(names.local_anchor(base)));
        if self.origin == Origin::Assembler {
            let difference = format!("{target}-{}{addend}", base?);
            return Some(match self.kind {
                R_AMDGPU_REL32_LO => format!("({difference})&0xffffffff"),
                R_AMDGPU_REL32_HI => format!("({difference})>>32"),
                _ => difference,
            });
        }
        let specifier = match self.kind {
            R_AMDGPU_REL32 => "",
            R_AMDGPU_REL16 if self.addend == 0 => "",
            kind => specifier(kind)?,
        };
        // The relocation counts from the literal, and the code from its base, however far apart they come to be.
        Some(match base {
            Some(base) => format!("{target}{specifier}{addend}+(.+{lead}-{base})"),
            None => format!("{target}{specifier}{addend}"),
        })
    }

    /// The data directive that gives the reference, if there is one.
    pub fn directive(&self, names: &Names<'_>) -> Option<String> {
        let (target, addend) = (names.show(self.target?), signed(self.addend));
        Some(match self.kind {
            _ if self.base.is_some() => return None,
            R_AMDGPU_ABS64 => format!(".quad {target}{addend}"),
            R_AMDGPU_ABS32 => format!(".long {target}{addend}"),
            R_AMDGPU_REL64 => format!(".quad {target}@rel64{addend}"),
            R_AMDGPU_REL32 => format!(".long {target}{addend}-."),
            kind => format!(".long {target}{}{addend}", specifier(kind)?),
        })
    }

    /// The `.reloc` directive for a field that starts `lead` bytes after it.
    pub fn relocation(&self, names: &Names<'_>, lead: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let Some(kind) = relocation_name(self.kind) else {
                return write!(f, "; a relocation of the unknown type {} is not carried over", self.kind);
            };
            let from_base = self.base.map_or(0, |base| self.offset.wrapping_sub(base.offset) as i64);
            let addend = self.addend.wrapping_add(from_base);
            write!(f, ".reloc .{}, {kind}, ", signed(lead as i64))?;
            match self.target {
                Some(target) => write!(f, "{}{}", names.show(target), signed(addend)),
                None => write!(f, "{addend}"),
            }
        })
    }

    /// Whether an expression in place of the field would leave the bytes that it has now.
    pub fn accounts_for(&self, field: &[u8], object: &CodeObject<'_>) -> bool {
        // An assembler gives an unresolved branch the offset -1.
        let blank = if self.kind == R_AMDGPU_REL16 { 0xff } else { 0 };
        self.origin != Origin::Relocation
            || !object.header().has_explicit_addends()
            || field.iter().all(|&byte| byte == blank)
    }
}

fn specifier(kind: u32) -> Option<&'static str> {
    SPECIFIERS.iter().find(|&&(known, _)| known == kind).map(|&(_, specifier)| specifier)
}

/// A term to append to an expression; nothing for zero.
fn signed(value: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| if value == 0 { Ok(()) } else { write!(f, "{value:+}") })
}
