//! Dividing the code into functions.

use std::collections::BTreeMap;

use wavesmith_isa::{Bank, Flow, Isa, OperandValue};
use wavesmith_object::abi::{STB_LOCAL, STT_AMDGPU_HSA_KERNEL, STT_FUNC, STT_OBJECT};
use wavesmith_target::{Target, WaveSize};

use crate::address_arithmetic::AddressArithmetic;
use crate::code_object::is_code;
use crate::launch::{Launch, Record};
use crate::{CodeObject, Instructions, Place};

/// `s_nop 0`, which the assembler pads code with.
pub(crate) const NOP: u32 = 0xbf80_0000;
/// Also the zeros that the linker pads with, and `s_code_end`.
const PADDING: [u32; 3] = [NOP, 0, 0xbf9f_0000];

/// A kernel's code, a function, or a run of code that no symbol describes.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// Empty if the code has no symbol.
    pub name: &'a [u8],
    /// The first instruction.
    pub place: Place,
    /// The address of the first instruction. Before linking, every section starts at 0.
    pub address: u64,
    /// The instructions, without padding after them.
    pub code: &'a [u8],
    /// The object's target, with this function's wave size.
    pub target: Target,
    /// Whether hardware launches it.
    pub is_kernel: bool,
}

impl<'a> Function<'a> {
    /// The instruction set that the code is in.
    pub fn isa(&self) -> Isa {
        Isa::new(self.target)
    }

    /// Decodes the code.
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.isa(), self.code, self.address)
    }

    /// The addresses that the code works out from its own, as pairs of the address after an `s_getpc` and the
    /// result. A literal that still waits for its relocation counts with the value that it has.
    pub fn computed_addresses(&self) -> Vec<(u64, u64)> {
        let (isa, mut arithmetic) = (self.isa(), AddressArithmetic::default());
        self.instructions().for_each(|decoded| arithmetic.follow(&decoded, &isa));
        let mut pairs: Vec<_> = arithmetic.distances.iter().map(|distance| (distance.from, distance.to)).collect();
        pairs.dedup();
        pairs
    }

    /// How often each mnemonic occurs, the commonest first. Bytes that do not decode count under `.long`.
    pub fn instruction_mix(&self) -> Vec<(&'static str, u64)> {
        let mut counts = hashbrown::HashMap::new();
        for decoded in self.instructions() {
            *counts.entry(decoded.instruction.map_or(".long", |instruction| instruction.name())).or_default() += 1;
        }
        let mut mix: Vec<(_, u64)> = counts.into_iter().collect();
        mix.sort_unstable_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
        mix
    }
}

/// What is known to start at some place in a code section.
#[derive(Clone, Copy, Default)]
struct Start<'a> {
    name: &'a [u8],
    /// 0 if unknown.
    size: u64,
    is_data: bool,
    /// A kernel's wave size.
    launched_as: Option<WaveSize>,
}

impl CodeObject<'_> {
    /// All the code, in order. Functions do not overlap, and leave out padding, data and kernel headers.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.functions_of(&self.launches())
    }

    pub(crate) fn functions_of<'s>(&'s self, launches: &[Launch<'s>]) -> Vec<Function<'s>> {
        let starts = self.starts(launches);
        let mut functions = Vec::new();
        let successors = starts.keys().skip(1).map(Some).chain([None]);
        for ((&place, start), next) in starts.iter().zip(successors) {
            let mut bytes = self.bytes_from(place);
            let next = next.filter(|next| next.section == place.section);
            if let Some(next) = next {
                bytes = &bytes[..(next.offset - place.offset) as usize];
            }
            let size = if start.size == 0 { bytes.len() } else { bytes.len().min(start.size as usize) };
            let (own, rest) = bytes.split_at(size);
            let is_lead_in =
                start.name.is_empty() && next.is_some() && own.as_chunks().0.iter().copied().all(is_padding);
            if !start.is_data && !is_lead_in {
                let code = if start.size == 0 { self.without_padding(own) } else { own };
                functions.push(self.function(place, code, start));
            }
            // The functions of a stripped file lie between its kernels.
            let skipped = rest.as_chunks().0.iter().take_while(|&&word| is_padding(word)).count() * 4;
            let place = Place { offset: place.offset + (size + skipped) as u64, ..place };
            functions.push(self.function(place, self.without_padding(&rest[skipped..]), &Start::default()));
        }
        functions.retain(|function| !function.code.is_empty() && function.place.offset % 4 == 0);
        self.choose_wave_sizes(&mut functions, launches);
        functions
    }

    fn starts<'s>(&'s self, launches: &[Launch<'s>]) -> BTreeMap<Place, Start<'s>> {
        let code_sections = self.sections().filter(|(_, section)| is_code(section));
        let mut starts: BTreeMap<_, _> =
            code_sections.map(|(section, _)| (Place { section, offset: 0 }, Start::default())).collect();
        let in_code = |place: Place| is_code(self.section(place.section)) && !self.bytes_from(place).is_empty();
        for (_, symbol, place) in self.placed_symbols().filter(|&(.., place)| in_code(place)) {
            let is_entry = symbol.binding != STB_LOCAL || place.offset == 0;
            if is_entry || matches!(symbol.kind, STT_FUNC | STT_OBJECT | STT_AMDGPU_HSA_KERNEL) {
                let start = starts.entry(place).or_default();
                if start.size == 0 || symbol.size != 0 {
                    (start.name, start.size, start.is_data) = (&symbol.name, symbol.size, symbol.kind == STT_OBJECT);
                }
            }
        }
        for launch in launches {
            let Some(entry) = launch.entry.filter(|&entry| in_code(entry)) else { continue };
            let mut size = starts.get(&entry).map_or(0, |start| start.size);
            if let Record::Header(_) = launch.record {
                size = self.symbol(launch.symbol).size.saturating_sub(entry.offset - launch.place.offset);
                starts.insert(launch.place, Start { is_data: true, ..Start::default() });
            }
            starts
                .insert(entry, Start { name: launch.name, size, is_data: false, launched_as: Some(launch.wave_size) });
        }
        starts
    }

    fn function<'s>(&self, place: Place, code: &'s [u8], start: &Start<'s>) -> Function<'s> {
        let target = Target { wave_size: start.launched_as.unwrap_or(self.target().wave_size), ..*self.target() };
        let is_kernel = start.launched_as.is_some();
        Function { name: start.name, place, address: self.address_of(place), code, target, is_kernel }
    }

    /// Drops padding that follows an instruction which never goes on.
    fn without_padding<'c>(&self, code: &'c [u8]) -> &'c [u8] {
        let (words, []) = code.as_chunks() else { return code };
        let Some(last) = words.iter().rposition(|&word| !is_padding(word)) else { return code };
        match Isa::new(*self.target()).decode(&words[last]).map(|instruction| instruction.flow()) {
            Ok(Flow::End | Flow::Branch | Flow::IndirectJump) => &code[..4 * (last + 1)],
            _ => code,
        }
    }

    /// A function runs in the waves of the kernels that call it. Where those differ, its own code must tell.
    fn choose_wave_sizes(&self, functions: &mut [Function<'_>], launches: &[Launch<'_>]) {
        if self.is_wave_size_assumed || self.target().wave_sizes().len() == 1 {
            return;
        }
        let first = launches.first().map(|launch| launch.wave_size);
        let common = first.filter(|&first| launches.iter().all(|launch| launch.wave_size == first));
        for function in functions.iter_mut().filter(|function| !function.is_kernel) {
            let known = common.or_else(|| apparent_wave_size(function));
            function.target.wave_size = known.unwrap_or(function.target.wave_size);
        }
    }
}

fn is_padding(word: [u8; 4]) -> bool {
    PADDING.contains(&u32::from_le_bytes(word))
}

/// The width of the first lane mask that a scalar instruction moves to or from `exec`.
fn apparent_wave_size(function: &Function<'_>) -> Option<WaveSize> {
    let isa = function.isa();
    function.instructions().find_map(|decoded| {
        let name = decoded.instruction?.name();
        let is_exec = |value| matches!(value, OperandValue::Register(register) if register.bank == Bank::Exec);
        let names_exec = || decoded.operands(&isa).any(|it| !it.implicit && is_exec(it.operand.value));
        let is_evidence = name.starts_with("s_") && (name.contains("saveexec") || names_exec());
        is_evidence.then(|| if name.ends_with("64") { WaveSize::Wave64 } else { WaveSize::Wave32 })
    })
}
