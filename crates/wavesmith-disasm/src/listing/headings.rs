//! The names that divide a listed section, and that describe branch targets.

use std::borrow::Cow;

use wavesmith_isa::Isa;
use wavesmith_object::abi::{STT_FUNC, STT_NOTYPE, STT_OBJECT, STT_SECTION};
use wavesmith_object::{SectionId, SymbolPlace};

use super::ListingOptions;
use crate::code_object::is_code;
use crate::{CodeObject, Instructions};

/// A symbol, or a name that the listing invents. The order of the fields decides among those at one address.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Heading<'a> {
    pub address: u64,
    pub name: Cow<'a, [u8]>,
    /// An `STT_*` value.
    pub kind: u8,
    pub size: u64,
}

/// For each section, its headings in order.
pub(super) struct Headings<'a>(Vec<Vec<Heading<'a>>>);

impl<'a> Headings<'a> {
    /// Each `listed` section gets a heading at its start.
    pub fn new(object: &'a CodeObject<'_>, isa: &Isa, listed: &[SectionId], options: &ListingOptions) -> Headings<'a> {
        let mut sections: Vec<Vec<Heading>> = object.sections().map(|_| Vec::new()).collect();
        for symbol in object.symbols().iter().filter(|symbol| symbol.kind != STT_SECTION && !symbol.name.is_empty()) {
            if let SymbolPlace::Section(id) = symbol.place {
                let address = object.section_address(id).wrapping_add(symbol.value);
                let name = Cow::Borrowed(&*symbol.name);
                sections[id as usize].push(Heading { address, name, kind: symbol.kind, size: symbol.size });
            }
        }
        sections.iter_mut().for_each(|headings| headings.sort_unstable());
        for &id in listed {
            let (headings, section, address) =
                (&mut sections[id as usize], object.section(id), object.section_address(id));
            if options.label_branches {
                label_branches(headings, Instructions::new(*isa, section.data.bytes(), address));
            }
            let first = headings.partition_point(|heading| heading.address < address);
            if headings.get(first).is_none_or(|heading| heading.address != address) {
                let kind = if is_code(section) { STT_FUNC } else { STT_OBJECT };
                headings.insert(first, Heading { address, name: Cow::Borrowed(&section.name), kind, size: 0 });
            }
        }
        Headings(sections)
    }

    pub fn of(&self, id: SectionId) -> &[Heading<'a>] {
        &self.0[id as usize]
    }
}

/// Adds `L0`, `L1` and so on, in order of address, for the branch targets that have no label.
fn label_branches(headings: &mut Vec<Heading<'_>>, instructions: Instructions<'_>) {
    let mut targets: Vec<u64> = instructions.filter_map(|decoded| decoded.branch_target()).collect();
    targets.retain(|&target| label_at(headings, target).is_none());
    targets.sort_unstable();
    targets.dedup();
    headings.extend(targets.into_iter().enumerate().map(|(number, address)| Heading {
        address,
        name: Cow::Owned(format!("L{number}").into_bytes()),
        kind: STT_NOTYPE,
        size: 0,
    }));
    headings.sort_unstable();
}

/// The first untyped heading at exactly this address.
pub(super) fn label_at<'h, 'a>(headings: &'h [Heading<'a>], address: u64) -> Option<&'h Heading<'a>> {
    let later = &headings[headings.partition_point(|heading| heading.address < address)..];
    later.iter().take_while(|heading| heading.address == address).find(|heading| heading.kind == STT_NOTYPE)
}

/// The last heading at or before this address.
pub(super) fn heading_over<'h, 'a>(headings: &'h [Heading<'a>], address: u64) -> Option<&'h Heading<'a>> {
    headings[..headings.partition_point(|heading| heading.address <= address)].last()
}
