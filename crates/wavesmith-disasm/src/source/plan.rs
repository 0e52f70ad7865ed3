//! Everything that must be known before the first line is written.

use hashbrown::{HashMap, HashSet};
use wavesmith_isa::{Bank, Flow, OperandValue, RegisterUsage};
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_object::abi::R_AMDGPU_REL64;
use wavesmith_object::{Group, SectionId, SymbolId};

use super::SourceOptions;
use super::linker_tables::{OffsetTable, frame_references};
use super::names::{Anchor, Names};
use super::pieces::{self, Content, Piece};
use super::references::{Reference, Resolver};
use super::sections::is_carried;
use super::symbols::Mark;
use crate::address_arithmetic::{AddressArithmetic, Distance};
use crate::code_object::is_code;
use crate::launch::{Launch, Record};
use crate::{CodeObject, Function, Place};

pub(super) struct Plan<'a> {
    pub object: &'a CodeObject<'a>,
    pub names: Names<'a>,
    pub launches: Vec<Launch<'a>>,
    pub functions: Vec<Function<'a>>,
    /// In order of place.
    pub pieces: Vec<Piece>,
    /// For each section, in order.
    pub references: Vec<Vec<Reference>>,
    /// For each section, in order, with their offsets.
    pub marks: Vec<Vec<(u64, Mark)>>,
    /// The places after each `s_getpc` whose result reaches a symbolic distance.
    pub bases: HashSet<Place>,
    /// How many bytes the pieces have in the file.
    pub size: usize,
    /// The group of each section that is in one.
    pub groups: HashMap<SectionId, &'a Group>,
    pub offset_table: Option<OffsetTable>,
    /// The function symbol of each launch that is written as an `.amdhsa_kernel` block.
    pub blocks: HashMap<usize, SymbolId>,
    /// The values of `blocks`.
    pub kernel_symbols: HashSet<SymbolId>,
    /// The descriptors' symbols that those blocks define.
    pub implied_symbols: HashSet<SymbolId>,
}

impl<'a> Plan<'a> {
    pub fn new(object: &'a CodeObject<'a>, options: &SourceOptions) -> Plan<'a> {
        let (names, launches) = (Names::new(object), object.launches());
        let functions = object.functions_of(&launches);
        let mut plan = Plan {
            object,
            pieces: pieces::divide(object, &names, &launches, &functions),
            names,
            launches,
            functions,
            references: Vec::new(),
            marks: object.sections().map(|_| Vec::new()).collect(),
            bases: HashSet::new(),
            size: object
                .sections()
                .filter(|&(id, _)| is_carried(object, id))
                .map(|(_, it)| it.data.bytes().len())
                .sum(),
            groups: object.groups().iter().flat_map(|group| group.members.iter().map(move |&id| (id, group))).collect(),
            offset_table: None,
            blocks: HashMap::new(),
            kernel_symbols: HashSet::new(),
            implied_symbols: HashSet::new(),
        };
        let distances = plan.scan_code();
        plan.references = object.sections().map(|(id, _)| plan.references_in(id, &distances[id as usize])).collect();
        plan.add_entry_references();
        plan.offset_table = OffsetTable::recover(object, &plan.names, &mut plan.references);
        plan.follow_references();
        plan.choose_blocks();
        plan.finish_marks();
        if !options.kernels.is_empty() {
            plan.keep_only(&options.kernels);
        }
        plan
    }

    /// Code comes first: it is what people read, and a descriptor copies the binding that its kernel has by then.
    pub fn section_order(&self) -> Vec<SectionId> {
        let is_rebuilt = |id| self.offset_table.as_ref().is_some_and(|table| table.section == id);
        let mut order: Vec<_> = self.object.sections().map(|(id, _)| id).collect();
        order.retain(|&id| is_carried(self.object, id) && !is_rebuilt(id));
        order.sort_by_key(|&id| super::sections::rank(self.object.section(id)));
        order
    }

    pub fn pieces_of(&self, section: SectionId) -> &[Piece] {
        let rest = &self.pieces[self.pieces.partition_point(|piece| piece.start.section < section)..];
        &rest[..rest.partition_point(|piece| piece.start.section == section)]
    }

    /// The piece that defines a place's labels. Those at the end of a section go with its last piece.
    pub fn piece_at(&self, place: Place) -> Option<usize> {
        let index = self.pieces.partition_point(|piece| piece.start <= place).checked_sub(1)?;
        (self.pieces[index].start.section == place.section).then_some(index)
    }

    pub fn is_kept(&self, place: Place) -> bool {
        self.piece_at(place).is_some_and(|index| self.pieces[index].is_kept)
    }

    /// The pieces at these places, and all that they lead to.
    pub fn reachable(&self, places: impl IntoIterator<Item = Place>) -> HashSet<usize> {
        let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(places));
        while let Some(place) = pending.pop() {
            if let Some(index) = self.piece_at(place).filter(|&index| reached.insert(index)) {
                pending.extend(&self.pieces[index].reaches);
            }
        }
        reached
    }

    /// Where a branch in `section` goes, if that is in the same section.
    pub fn branch_place(object: &CodeObject<'_>, section: SectionId, target: u64) -> Option<Place> {
        let offset = target.wrapping_sub(object.section_address(section));
        (offset <= object.section(section).data.size()).then_some(Place { section, offset })
    }

    /// Labels the branch targets and counts the registers. Returns each section's distances.
    fn scan_code(&mut self) -> Vec<Vec<Distance>> {
        let mut distances: Vec<Vec<Distance>> = self.object.sections().map(|_| Vec::new()).collect();
        for piece in &mut self.pieces {
            let Content::Code(index) = piece.content else { continue };
            let (function, section) = (&self.functions[index], piece.start.section);
            let (isa, mut arithmetic, mut flow) = (function.isa(), AddressArithmetic::default(), Flow::Next);
            for decoded in function.instructions() {
                arithmetic.follow(&decoded, &isa);
                decoded.operands(&isa).for_each(|operand| count(operand.operand.value, &mut piece.usage));
                flow = decoded.instruction.map_or(Flow::Next, |instruction| instruction.flow());
                if let Some(place) = decoded.branch_target().and_then(|it| Plan::branch_place(self.object, section, it))
                {
                    add_label(self.names.local_anchor(place), &mut self.marks);
                    piece.reaches.extend((!piece.range().contains(&place.offset)).then_some(place));
                }
            }
            if !matches!(flow, Flow::End | Flow::Branch | Flow::IndirectJump) {
                piece.reaches.push(Place { section, offset: piece.end });
            }
            distances[section as usize].append(&mut arithmetic.distances);
        }
        distances
    }

    fn references_in(&self, section: SectionId, distances: &[Distance]) -> Vec<Reference> {
        let (object, contents) = (self.object, self.object.section(section));
        if !is_carried(object, section) {
            return Vec::new();
        }
        let resolver = Resolver { object, names: &self.names, section };
        let offset_of = |distance: &Distance| distance.literal.wrapping_sub(object.section_address(section));
        let uses: HashMap<_, _> = distances.iter().map(|distance| (offset_of(distance), distance)).collect();
        let relocated: HashSet<_> = contents.relocations.iter().map(|relocation| relocation.offset).collect();
        let stored = contents.relocations.iter().map(|it| resolver.relocation(it, uses.get(&it.offset).copied()));
        let filled = uses.iter().filter(|(offset, _)| !relocated.contains(*offset));
        let mut references: Vec<_> = stored.chain(filled.filter_map(|(_, it)| resolver.distance(it))).collect();
        if object.is_linked() && *contents.name == *b".eh_frame" {
            references.extend(frame_references(&resolver));
        }
        references.retain(|reference| reference.offset < contents.data.bytes().len() as u64);
        references.sort_by_key(|reference| reference.offset);
        references
    }

    /// A linked descriptor holds the distance from its own start to its code.
    fn add_entry_references(&mut self) {
        let field = Descriptor::ENTRY_OFFSET as u64;
        for launch in self.launches.iter().filter(|launch| matches!(launch.record, Record::Descriptor(_))) {
            let Place { section, offset } = launch.place;
            let resolver = Resolver { object: self.object, names: &self.names, section };
            let entry = launch.entry.filter(|_| self.object.is_linked() && is_carried(self.object, section));
            let reference =
                entry.and_then(|it| resolver.linked(offset + field, R_AMDGPU_REL64, self.object.address_of(it)));
            let reference = reference.map(|it| Reference { addend: it.addend.wrapping_add(field as i64), ..it });
            self.references[section as usize].extend(reference);
        }
        self.references.iter_mut().for_each(|references| references.sort_by_key(|reference| reference.offset));
    }

    fn follow_references(&mut self) {
        for (section, references) in (0..).zip(&self.references) {
            for reference in references {
                let base = reference.base.map(|base| self.names.local_anchor(base));
                reference.target.into_iter().chain(base).for_each(|anchor| add_label(anchor, &mut self.marks));
                self.bases.extend(reference.base);
                if let Some(index) = self.piece_at(Place { section, offset: reference.offset }) {
                    self.pieces[index]
                        .reaches
                        .extend(reference.target_place(self.object).into_iter().chain(reference.base));
                }
            }
        }
        for launch in &self.launches {
            if let Some(index) = self.piece_at(launch.place) {
                self.pieces[index].reaches.extend(launch.entry);
            }
        }
    }

    fn finish_marks(&mut self) {
        for &(place, id) in self.names.placed() {
            let marks = &mut self.marks[place.section as usize];
            marks.push((place.offset, Mark::Symbol(id)));
            if let Some(end) = super::symbols::end_of(self.object, id) {
                marks.push((end, Mark::End(id)));
            }
        }
        for (_, section) in self.object.sections().filter(|_| !self.object.is_linked()) {
            if let Some(section) = section.linked_to.filter(|&id| is_code(self.object.section(id))) {
                add_label(Anchor::Label(Place { section, offset: 0 }), &mut self.marks);
            }
        }
        for marks in &mut self.marks {
            marks.sort_unstable();
            marks.dedup();
        }
    }

    fn keep_only(&mut self, kernels: &[Vec<u8>]) {
        let chosen = self.launches.iter().filter(|launch| kernels.iter().any(|name| name == launch.name));
        let kept = self.reachable(chosen.map(|launch| launch.place));
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            piece.is_kept = kept.contains(&index);
        }
    }
}

fn add_label(anchor: Anchor, marks: &mut [Vec<(u64, Mark)>]) {
    if let Anchor::Label(place) = anchor {
        marks[place.section as usize].push((place.offset, Mark::Label));
    }
}

fn count(operand: OperandValue, usage: &mut RegisterUsage) {
    let OperandValue::Register(register) = operand else { return };
    let highest = match register.bank {
        Bank::Vector => &mut usage.vgprs,
        Bank::Accumulator => &mut usage.agprs,
        Bank::Scalar => &mut usage.sgprs,
        _ => return,
    };
    *highest = (*highest).max(register.first + u16::from(register.count));
}
