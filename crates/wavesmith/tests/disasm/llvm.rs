//! Comparisons with LLVM's own tools.

use std::path::Path;
use std::process::Command;

use crate::{facts, listing, output_of, program, recover, wavesmith};

const ROCRAND: &str = "/usr/lib/x86_64-linux-gnu/librocrand.so.1";

fn run(folder: &Path, command: &str) -> String {
    let (program, arguments) = command.split_once(' ').unwrap();
    output_of(Command::new(program).args(arguments.split(' ')).current_dir(folder).output().unwrap())
}

/// Makes `k.o` and `k.co` with LLVM.
fn build_with_llvm(folder: &Path, source: &str, flags: &str) {
    std::fs::write(folder.join("k.s"), source).unwrap();
    run(folder, &format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa {flags} -filetype=obj k.s -o k.o"));
    run(folder, "ld.lld-22 -shared k.o -o k.co");
}

fn assert_same_dump(folder: &Path, arguments: &str) {
    let ours = output_of(wavesmith(folder, &format!("objdump {arguments}")));
    assert_eq!(ours, run(folder, &format!("llvm-objdump-22 {arguments}")), "{arguments}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_stored_listings_are_llvms() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("listing.s"), listing::SOURCE).unwrap();
    run(folder.path(), "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj listing.s -o listing.o");
    for (flags, stored) in listing::CASES {
        assert_eq!(run(folder.path(), &format!("llvm-objdump-22 {flags} listing.o")), stored);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_flag_gives_llvms_text() {
    let folder = tempfile::tempdir().unwrap();
    for processor in ["gfx942", "gfx1100", "gfx1250"] {
        build_with_llvm(folder.path(), &program(processor), &format!("-mcpu={processor} -g"));
        for flags in [
            "-d",
            "-d -r -C",
            "-dz --no-show-raw-insn --no-leading-addr",
            "-d --symbolize-operands",
            "--disassemble-symbols=looping,_Z6helperi",
            "-D -j .rodata --disassemble-symbols=looping.kd,_Z5plainPf.kd",
            "-h -t -r",
            "-s -j .data",
        ] {
            assert_same_dump(folder.path(), &format!("{flags} k.o k.co"));
        }
        assert_same_dump(folder.path(), "-l k.co");
    }
    build_with_llvm(folder.path(), ".long 0x7c020501, 0x64000501", "-mcpu=gfx1030");
    assert_same_dump(folder.path(), "-d --mcpu=gfx1100 --mattr=+wavefrontsize64,-real-true16 k.o");
    run(folder.path(), "llvm-ar-22 rc k.a k.o");
    assert_same_dump(folder.path(), "-d --mcpu=gfx1100 k.a");
}

#[test]
#[ignore = "needs LLVM 22"]
fn offloading_writes_llvms_files() {
    let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for folder in [&ours, &theirs] {
        std::fs::copy(ROCRAND, folder.path().join("lib.so")).unwrap();
    }
    let listed = output_of(wavesmith(ours.path(), "objdump --offloading lib.so"));
    assert_eq!(listed, run(theirs.path(), "llvm-objdump-22 --offloading lib.so"));
    assert_eq!(run(ours.path(), &format!("diff -r . {}", theirs.path().display())), "");
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_recovered_source() {
    let folder = tempfile::tempdir().unwrap();
    let linked = || std::fs::read(folder.path().join("k.co")).unwrap();
    let wave64 = program("gfx1030").replace(".wavefront_size: 32", ".wavefront_size: 64");
    let frames = program("gfx942").replace("looping:\n", "looping:\n.cfi_startproc\n") + ".text\n.cfi_endproc\n";
    for (source, flags) in [
        (frames, "-mcpu=gfx942"),
        (program("gfx1250"), "-mcpu=gfx1250"),
        (wave64, "-mcpu=gfx1030 -mattr=+wavefrontsize64"),
    ] {
        build_with_llvm(folder.path(), &source, flags);
        let original = linked();
        let recovered = recover(&original);
        build_with_llvm(folder.path(), &recovered, flags);
        assert_eq!(facts(&linked()), facts(&original), "{flags}");
        assert_eq!(facts(&crate::build(&recovered)), facts(&original), "{flags}");
    }
}
