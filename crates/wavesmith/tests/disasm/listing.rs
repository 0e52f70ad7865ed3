//! Listings in the format of `llvm-objdump`.

use std::num::NonZeroUsize;

use wavesmith_disasm::{CodeObject, ListingOptions};

use crate::{assemble, output_of, wavesmith};

pub const SOURCE: &str = include_str!("cases/listing.s");

/// Flags, and the file with what `llvm-objdump` 22 prints for them.
pub const CASES: [(&str, &str); 3] = [
    ("-dr", include_str!("cases/listing.plain.txt")),
    (
        "-C --symbolize-operands --no-leading-addr --no-show-raw-insn --disassemble-symbols=entry,L0,twice(int)",
        include_str!("cases/listing.chosen.txt"),
    ),
    ("-D -j .rodata", include_str!("cases/listing.descriptor.txt")),
];

#[test]
fn listings_are_those_of_llvm() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("listing.o"), assemble(SOURCE).to_elf()).unwrap();
    for (flags, expected) in CASES {
        assert_eq!(output_of(wavesmith(folder.path(), &format!("objdump {flags} listing.o"))), expected, "{flags}");
    }
}

#[test]
fn threads_do_not_change_a_listing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\n".to_owned();
    for index in 0..60 {
        // Decoding that starts one word off never recovers in the first of these, nor learns the mode in the second.
        let word = [0x7e00_02ff, 0x7e00_0301, 0, random.u32(..)][index % 4];
        let kind = if index % 7 == 6 { "object" } else { "function" };
        source += &format!(".type f{index},@{kind}\nf{index}: s_set_vgpr_msb 0x41\n");
        source += &format!(".fill {}, 4, {word:#x}\n", random.usize(1..9000));
    }
    let file = assemble(&source).to_elf();
    let list = |threads| {
        let mut listing = Vec::new();
        let options = ListingOptions { threads: NonZeroUsize::new(threads), ..ListingOptions::default() };
        CodeObject::parse(&file).unwrap().write_listing(&options, &mut listing).unwrap();
        listing
    };
    let alone = list(1);
    assert!(alone.len() > 5 << 20);
    assert!(list(2) == alone && list(3) == alone);

    // A failure to write ends the threads that wait for a buffer.
    let (options, mut room) =
        (ListingOptions { threads: NonZeroUsize::new(3), ..Default::default() }, vec![0; 1 << 20]);
    assert!(CodeObject::parse(&file).unwrap().write_listing(&options, &mut room.as_mut_slice()).is_err());
    assert!(room == alone[..room.len()]);
}
