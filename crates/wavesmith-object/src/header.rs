//! How the ELF header names a target.

use wavesmith_target::{PROCESSORS, Processor, Setting, Target};

use crate::abi::NT_AMD_HSA_ISA_VERSION;
use crate::{Header, Note, ReadError};

/// The runtime that loads the code: the third part of a triple. Its value is the header's OS ABI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Os {
    None = 0,
    #[default]
    Hsa = 64,
    Pal = 65,
    Mesa = 66,
}

/// The code object version whose ABI version is 0.
const FIRST_VERSION: u8 = 2;
const GENERIC_VERSION_1: u32 = 1 << 24;
/// Before version 4, and outside HSA, each mode has one bit.
const XNACK_BIT: u32 = 0x100;
const SRAM_ECC_BIT: u32 = 0x200;
/// From version 4, each mode has two bits that index this.
const SETTINGS: [Setting; 4] = [Setting::Unsupported, Setting::Any, Setting::Off, Setting::On];
const XNACK_SHIFT: u32 = 8;
const SRAM_ECC_SHIFT: u32 = 10;

impl Header {
    /// The header of code for this target. Only HSA records the code object version, which is 2 or more.
    pub fn new(target: &Target, os: Os, code_object_version: u8) -> Header {
        let abi_version = if os == Os::Hsa { code_object_version.saturating_sub(FIRST_VERSION) } else { 0 };
        let mut header = Header { os_abi: os as u8, abi_version, flags: target.processor.machine.into() };
        if header.has_two_bit_settings() {
            let field = |setting| SETTINGS.iter().position(|&known| known == setting).unwrap_or(0) as u32;
            header.flags |= field(target.xnack) << XNACK_SHIFT | field(target.sram_ecc) << SRAM_ECC_SHIFT;
        } else {
            let bit = |setting, bit| if matches!(setting, Setting::On | Setting::Any) { bit } else { 0 };
            header.flags |= bit(target.xnack, XNACK_BIT) | bit(target.sram_ecc, SRAM_ECC_BIT);
        }
        if target.processor.is_generic() && header.code_object_version() >= Some(6) {
            header.flags |= GENERIC_VERSION_1;
        }
        header
    }

    /// The runtime. An OS ABI that is not one of AMD's counts as none.
    pub fn os(&self) -> Os {
        [Os::Hsa, Os::Pal, Os::Mesa].into_iter().find(|&os| os as u8 == self.os_abi).unwrap_or(Os::None)
    }

    /// The code object version, which only HSA has.
    pub fn code_object_version(&self) -> Option<u8> {
        (self.os() == Os::Hsa).then(|| self.abi_version.saturating_add(FIRST_VERSION))
    }

    /// Whether relocations carry their addends (RELA), rather than leave them in the section's bytes (REL).
    pub fn has_explicit_addends(&self) -> bool {
        self.os() == Os::Hsa
    }

    /// The processor and its modes. What the header does not record, such as the wave size, has its default.
    pub fn target(&self) -> Result<Target, ReadError> {
        let machine = self.flags as u8;
        let mut target = Target::new(Processor::with_machine(machine).ok_or(ReadError::UnknownProcessor(machine))?);
        let modes = [(&mut target.xnack, XNACK_SHIFT, XNACK_BIT), (&mut target.sram_ecc, SRAM_ECC_SHIFT, SRAM_ECC_BIT)];
        for (setting, shift, bit) in modes.into_iter().filter(|(setting, ..)| **setting != Setting::Unsupported) {
            *setting = match (self.has_two_bit_settings(), self.flags & bit != 0) {
                (true, _) => match SETTINGS[(self.flags >> shift & 3) as usize] {
                    Setting::Unsupported => Setting::Any,
                    recorded => recorded,
                },
                (false, false) => Setting::Off,
                (false, true) if self.os() == Os::Hsa => Setting::On,
                (false, true) => Setting::Any,
            };
        }
        Ok(target)
    }

    /// Like [`Header::target`], but also for the oldest objects, which name their processor only in a note.
    pub fn target_with_notes<'a>(&self, notes: impl IntoIterator<Item = Note<'a>>) -> Result<Target, ReadError> {
        self.target().or_else(|error| notes.into_iter().find_map(noted_processor).map(Target::new).ok_or(error))
    }

    fn has_two_bit_settings(&self) -> bool {
        self.code_object_version() >= Some(4)
    }
}

fn noted_processor(note: Note<'_>) -> Option<&'static Processor> {
    if note.name != b"AMD" || note.kind != NT_AMD_HSA_ISA_VERSION {
        return None;
    }
    // Two string lengths come first, then the major version, minor version and stepping.
    let numbers = note.data.get(4..16)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    PROCESSORS.iter().find(|processor| numbers.clone().eq(processor.version.map(u32::from)))
}
