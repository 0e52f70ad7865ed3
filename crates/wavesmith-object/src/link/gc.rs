//! Dropping what no exported symbol needs.

use super::program::{Home, InputSection, Program, SectionIndex};
use super::{frames, pieces};
use crate::abi::*;
use crate::{Relocation, Section};

/// Sections that a runtime finds by name.
const ROOT_NAMES: [&[u8]; 6] = [b".init", b".fini", b".jcr", b".init_array", b".ctors", b".dtors"];

pub fn collect_garbage(program: &mut Program<'_>) {
    let mut marker = Marker::new(program);
    marker.mark_roots();
    while let Some(index) = marker.pending.pop() {
        marker.scan(index);
    }
    let Marker { reached, used, live_pieces, .. } = marker;
    for (input, reached) in program.sections.iter_mut().zip(reached) {
        input.live &= reached;
        if input.is_allocated() && pieces::is_merged(input.section) {
            input.pieces.iter_mut().for_each(|piece| piece.live = false);
        }
    }
    for (index, piece) in live_pieces {
        program.sections[index].pieces[piece].live = true;
    }
    for (global, used) in program.globals.iter_mut().zip(used) {
        match global.home {
            Home::Section(index, _) if !program.sections[index].live => {
                (global.home, global.used) = (Home::Discarded, false);
            }
            Home::Undefined | Home::Discarded | Home::Common(_) => global.used = used,
            _ => {}
        }
    }
}

struct Marker<'p, 'a> {
    program: &'p Program<'a>,
    /// For each section, those that are kept if it is: the next of its group, and those linked to it.
    companions: Vec<Vec<SectionIndex>>,
    in_group: Vec<bool>,
    reached: Vec<bool>,
    pending: Vec<SectionIndex>,
    used: Vec<bool>,
    live_pieces: Vec<(SectionIndex, usize)>,
}

impl<'p, 'a> Marker<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Marker<'p, 'a> {
        let count = program.sections.len();
        let (mut companions, mut in_group) = (vec![Vec::new(); count], vec![false; count]);
        for file in program.loaded.iter().map(|&file| &program.files[file]) {
            let (object, first) = (file.input.object, file.sections.start);
            for group in &object.groups {
                let members = group.members.iter().map(|&id| first + id as usize);
                if members.clone().any(|member| program.sections[member].is_allocated()) {
                    for (member, next) in members.clone().zip(members.cycle().skip(1)) {
                        companions[member].push(next);
                        in_group[member] = true;
                    }
                }
            }
            for (index, section) in (first..).zip(&object.sections) {
                if let Some(other) = section.linked_to {
                    companions[first + other as usize].push(index);
                }
            }
        }
        let (reached, used) = (vec![false; count], vec![false; program.globals.len()]);
        Marker { program, companions, in_group, reached, pending: Vec::new(), used, live_pieces: Vec::new() }
    }

    fn mark_roots(&mut self) {
        for (index, global) in self.program.globals.iter().enumerate() {
            if global.is_exported() && global.is_defined() {
                self.used[index] = true;
                self.mark_home(global.home, 0);
            }
        }
        for (index, input) in self.program.sections.iter().enumerate() {
            if is_root(input.section, self.in_group[index]) {
                self.mark(index);
            }
        }
    }

    fn mark(&mut self, index: SectionIndex) {
        if self.program.sections[index].live && !std::mem::replace(&mut self.reached[index], true) {
            self.pending.push(index);
        }
    }

    fn mark_home(&mut self, home: Home<'_>, addend: i64) {
        if let Home::Section(index, offset) = home {
            let piece = self.program.sections[index].piece_at(offset.wrapping_add_signed(addend));
            self.live_pieces.extend(piece.map(|piece| (index, piece)));
            self.mark(index);
        }
    }

    fn scan(&mut self, index: SectionIndex) {
        for companion in std::mem::take(&mut self.companions[index]) {
            self.mark(companion);
        }
        let input = &self.program.sections[index];
        // Debug information describes code, and is no reason to keep it.
        for relocation in input.section.relocations.iter().filter(|_| input.is_allocated()) {
            let referent = self.program.referent(input.file, relocation.symbol);
            if let Some(global) = referent.global {
                self.used[global as usize] = true;
            }
            if !self.only_describes(input, relocation, referent.home) {
                self.mark_home(referent.home, if referent.is_section { relocation.addend } else { 0 });
            }
        }
    }

    /// Whether this is an FDE's reference to its function, or to something that is kept with its function.
    fn only_describes(&self, input: &InputSection<'_>, relocation: &Relocation, home: Home<'_>) -> bool {
        let (true, Home::Section(target, _)) = (frames::is_frames(input.section), home) else { return false };
        let record = input.piece_at(relocation.offset).map(|piece| input.pieces[piece].range());
        record.is_some_and(|record| frames::cie_distance(&input.section.data.bytes()[record]) != 0)
            && (self.in_group[target]
                || self.program.sections[target].section.flags & (SHF_EXECINSTR | SHF_LINK_ORDER) != 0)
    }
}

fn is_root(section: &Section<'_>, in_group: bool) -> bool {
    match section.kind {
        _ if section.flags & SHF_GNU_RETAIN != 0 || frames::is_frames(section) => true,
        _ if section.flags & SHF_LINK_ORDER != 0 => false,
        SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY => true,
        kind if kind == SHT_NOTE || section.flags & SHF_ALLOC == 0 => !in_group,
        _ => ROOT_NAMES.contains(&super::outputs::output_name(&section.name)),
    }
}
