//! The numbers of the ELF and AMDGPU ABIs, in the plain integer types that the object model holds.

macro_rules! from_elf {
    ($type:ty: $($name:ident)*) => {
        $(
            #[doc = concat!("ELF's `", stringify!($name), "`.")]
            pub const $name: $type = object::elf::$name.0;
        )*
    };
}

from_elf!(u32: SHT_NULL SHT_PROGBITS SHT_SYMTAB SHT_STRTAB SHT_RELA SHT_HASH SHT_DYNAMIC SHT_NOTE SHT_NOBITS SHT_REL
    SHT_DYNSYM SHT_INIT_ARRAY SHT_FINI_ARRAY SHT_PREINIT_ARRAY SHT_GROUP SHT_SYMTAB_SHNDX SHT_GNU_HASH);
from_elf!(u64: SHF_WRITE SHF_ALLOC SHF_EXECINSTR SHF_MERGE SHF_STRINGS SHF_INFO_LINK SHF_LINK_ORDER SHF_GROUP SHF_TLS
    SHF_COMPRESSED SHF_GNU_RETAIN SHF_EXCLUDE);
from_elf!(u16: SHN_UNDEF SHN_ABS SHN_COMMON SHN_XINDEX);
from_elf!(u8: STB_LOCAL STB_GLOBAL STB_WEAK STB_GNU_UNIQUE);
from_elf!(u8: STT_NOTYPE STT_OBJECT STT_FUNC STT_SECTION STT_FILE STT_COMMON STT_TLS STT_GNU_IFUNC);
from_elf!(u8: STV_DEFAULT STV_INTERNAL STV_HIDDEN STV_PROTECTED);

/// The section that lists the symbols whose addresses are taken.
pub const SHT_LLVM_ADDRSIG: u32 = 0x6fff_4c03;
/// The section index of a variable in the local data share.
pub const SHN_AMDGPU_LDS: u16 = 0xff00;
/// A kernel that starts with an `amd_kernel_code_t`.
pub const STT_AMDGPU_HSA_KERNEL: u8 = 10;

/// The code object version, in a note named `AMD`.
pub const NT_AMD_HSA_CODE_OBJECT_VERSION: u32 = 1;
/// The processor's version numbers, in a note named `AMD`.
pub const NT_AMD_HSA_ISA_VERSION: u32 = 3;
/// Code object version 2's YAML metadata, in a note named `AMD`.
pub const NT_AMD_HSA_METADATA: u32 = 10;
/// The target's name, in a note named `AMD`.
pub const NT_AMD_HSA_ISA_NAME: u32 = 11;
/// PAL's register pairs, in a note named `AMD`.
pub const NT_AMD_PAL_METADATA: u32 = 12;
/// MessagePack metadata, in a note named `AMDGPU`.
pub const NT_AMDGPU_METADATA: u32 = 32;
/// A build ID, in a note named `GNU`.
pub const NT_GNU_BUILD_ID: u32 = 3;

macro_rules! relocations {
    ($($name:ident = $value:literal, $size:literal, $formula:literal;)*) => {
        $(
            #[doc = concat!("`", $formula, "`")]
            pub const $name: u32 = $value;
        )*

        /// The name of a relocation type, such as `R_AMDGPU_ABS64`.
        pub fn relocation_name(kind: u32) -> Option<&'static str> {
            match kind {
                $($name => Some(stringify!($name)),)*
                _ => None,
            }
        }

        /// The relocation type with this name.
        pub fn relocation_named(name: &[u8]) -> Option<u32> {
            [$($name),*].into_iter().find(|&kind| relocation_name(kind).map(str::as_bytes) == Some(name))
        }

        /// How many bytes a relocation of this type fills.
        pub fn relocation_size(kind: u32) -> Option<usize> {
            match kind {
                $($name => Some($size),)*
                _ => None,
            }
        }
    };
}

relocations! {
    R_AMDGPU_NONE          = 0,  0, "none";
    R_AMDGPU_ABS32_LO      = 1,  4, "(S + A) & 0xffffffff";
    R_AMDGPU_ABS32_HI      = 2,  4, "(S + A) >> 32";
    R_AMDGPU_ABS64         = 3,  8, "S + A";
    R_AMDGPU_REL32         = 4,  4, "S + A - P";
    R_AMDGPU_REL64         = 5,  8, "S + A - P";
    R_AMDGPU_ABS32         = 6,  4, "S + A";
    R_AMDGPU_GOTPCREL      = 7,  4, "G + GOT + A - P";
    R_AMDGPU_GOTPCREL32_LO = 8,  4, "(G + GOT + A - P) & 0xffffffff";
    R_AMDGPU_GOTPCREL32_HI = 9,  4, "(G + GOT + A - P) >> 32";
    R_AMDGPU_REL32_LO      = 10, 4, "(S + A - P) & 0xffffffff";
    R_AMDGPU_REL32_HI      = 11, 4, "(S + A - P) >> 32";
    R_AMDGPU_RELATIVE64    = 13, 8, "B + A";
    R_AMDGPU_REL16         = 14, 2, "(S + A - P - 4) / 4";
}
