//! Dividing a section into runs of bytes that are written, and kept or left out, as one.

use std::ops::Range;

use hashbrown::HashSet;
use wavesmith_isa::RegisterUsage;
use wavesmith_kernel::code_header::CodeHeader;
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_object::abi::STT_OBJECT;

use super::names::Names;
use super::sections::is_carried;
use crate::launch::{Launch, Record};
use crate::{CodeObject, Function, Place};

/// Data that is this well aligned is assumed to need it, and no more.
const WIDEST_LOAD: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// The launch record with this index.
    Launch(usize),
    /// The function with this index.
    Code(usize),
    Variable,
    /// Bytes that no symbol covers: padding, or data with no name.
    Gap,
}

pub(super) struct Piece {
    pub start: Place,
    pub end: u64,
    pub content: Content,
    /// The alignment that it has and must keep when what comes before it grows.
    pub alignment: u64,
    /// The places outside it that it refers to or runs into.
    pub reaches: Vec<Place>,
    /// The registers that its code names.
    pub usage: RegisterUsage,
    pub is_kept: bool,
}

impl Piece {
    pub fn range(&self) -> Range<u64> {
        self.start.offset..self.end
    }
}

/// The pieces of every section that the source has, in order. They cover each section exactly.
pub(super) fn divide(
    object: &CodeObject<'_>,
    names: &Names<'_>,
    launches: &[Launch<'_>],
    functions: &[Function<'_>],
) -> Vec<Piece> {
    let mut claims = claims(object, names, launches, functions).into_iter().peekable();
    let mut pieces = Vec::new();
    for (section, contents) in object.sections().filter(|&(id, _)| is_carried(object, id)) {
        let mut add = |range: Range<u64>, content, wanted: u64| {
            let has = 1 << range.start.trailing_zeros().min(contents.alignment.max(1).ilog2());
            let (start, alignment, usage) =
                (Place { section, offset: range.start }, wanted.min(has), Default::default());
            pieces.push(Piece { start, end: range.end, content, alignment, reaches: Vec::new(), usage, is_kept: true });
        };
        let (mut covered, size) = (0, contents.data.size());
        while let Some((start, length, content, alignment)) = claims.next_if(|claim| claim.0.section <= section) {
            if start.section == section && start.offset >= covered && length <= size - start.offset {
                if start.offset > covered {
                    add(covered..start.offset, Content::Gap, WIDEST_LOAD);
                }
                covered = start.offset + length;
                add(start.offset..covered, content, alignment);
            }
        }
        if covered < size {
            add(covered..size, Content::Gap, WIDEST_LOAD);
        }
    }
    pieces
}

/// The start, length, content and wanted alignment of all that is known, in order. Of two that overlap, the first wins.
fn claims(
    object: &CodeObject<'_>,
    names: &Names<'_>,
    launches: &[Launch<'_>],
    functions: &[Function<'_>],
) -> Vec<(Place, u64, Content, u64)> {
    let records = launches.iter().enumerate().map(|(index, launch)| {
        let (size, alignment) = match launch.record {
            Record::Descriptor(_) => (Descriptor::SIZE, Descriptor::ALIGNMENT),
            Record::Header(_) => (CodeHeader::SIZE, Descriptor::ENTRY_ALIGNMENT),
        };
        (launch.place, size as u64, Content::Launch(index), alignment)
    });
    let headers = launches.iter().filter(|launch| matches!(launch.record, Record::Header(_)));
    let after_headers: HashSet<Place> = headers.filter_map(|launch| launch.entry).collect();
    let code = functions.iter().enumerate().map(|(index, function)| {
        let alignment = if function.is_kernel && !after_headers.contains(&function.place) {
            Descriptor::ENTRY_ALIGNMENT
        } else {
            4
        };
        (function.place, function.code.len() as u64, Content::Code(index), alignment)
    });
    let symbols = names.placed().iter().map(|&(place, id)| (place, object.symbol(id)));
    let variables = symbols.filter(|(_, symbol)| symbol.kind == STT_OBJECT && symbol.size > 0);
    let variables = variables.map(|(place, symbol)| {
        (place, symbol.size, Content::Variable, symbol.size.min(WIDEST_LOAD).next_power_of_two())
    });
    let mut claims: Vec<_> = records.chain(code).chain(variables).collect();
    claims.sort_by_key(|claim| claim.0);
    claims
}
