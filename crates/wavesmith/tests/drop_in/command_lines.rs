//! What each tool runs. Every script leaves a code object in `out`, and may print.

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use wavesmith::{CodeObject, PROCESSORS};

use crate::folder::Folder;

const TENSILE_LITE: &str = "amdclang++ -x assembler --target=amdgcn-amd-amdhsa '' -mcode-object-version=4 -c";
const TRUE16: &str = "-Xclangas -target-feature -Xclangas +real-true16";
const HSA: &str = "clang -x assembler -target amdgcn-amd-amdhsa";
const BUNDLE_TARGETS: &str = "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa-unknown-gfx942";

/// Each script, with the target and the code object version of its output.
fn scripts() -> Vec<(String, &'static str, u8)> {
    let object = format!("{TENSILE_LITE} -mcpu=gfx942 -mwavefrontsize64 kernel.s -o kernel.o");
    let link = "amdclang++ --target=amdgcn-amd-amdhsa -Xlinker --build-id=sha1";
    let miopen = "clang -x assembler -target amdgcn--amdhsa -Wa,-defsym,SCALE=7 -Wa,-defsym,UNUSED=0x10";
    vec![
        (format!("{object}; mv kernel.o out"), "gfx942", 4),
        (format!("{TENSILE_LITE} {TRUE16} -mcpu=gfx1201 -mno-wavefrontsize64 kernel.s -o out"), "gfx1201", 4),
        (format!("{TENSILE_LITE} {TRUE16} -mcpu=gfx1100 -mwavefrontsize64 kernel.s -o out"), "gfx1100", 4),
        (format!("{object}; {link} kernel.o -o out"), "gfx942", 4),
        (format!("{object}; echo kernel.o > objects.txt; {link} @objects.txt -o out"), "gfx942", 4),
        (
            format!(
                "{object}; {link} kernel.o -o kernel.co
                clang-offload-bundler --compress --type=o --bundle-align=4096 {BUNDLE_TARGETS} \
                    --input=/dev/null --input=kernel.co --output=bundle.co
                clang-offload-bundler --type=o --input=bundle.co -list | sort
                clang-offload-bundler --type=o --targets=hipv4-amdgcn-amd-amdhsa--gfx942 \
                    --input=bundle.co --output=out --unbundle"
            ),
            "gfx942",
            4,
        ),
        (format!("{miopen} -mcpu=gfx942:sramecc+:xnack- - -o out < kernel.s"), "gfx942:sramecc+:xnack-", 6),
        (format!("{miopen} -mcpu=gfx1030 -mcumode -mwavefrontsize64 - -o out < kernel.s"), "gfx1030", 6),
        (format!("{miopen} -mcpu=gfx900 kernel.s -o /dev/null; {miopen} -mcpu=gfx900 kernel.s -o out"), "gfx900", 6),
        // ROCR
        (format!("{HSA} -mcode-object-version=5 -fPIC -mcpu=gfx1010 -o out kernel.s"), "gfx1010", 5),
        // Triton
        (format!("{object}; ld.lld -flavor gnu -shared kernel.o -o out"), "gfx942", 4),
        // tinygrad
        (format!("{HSA} -mcpu=gfx1100 kernel.s -o out; llvm-objdump -d - < out"), "gfx1100", 6),
        // aiter
        (format!("{HSA} -mcpu=gfx950 kernel.s -o out; llvm-objdump -D -j .rodata --mcpu=gfx950 out"), "gfx950", 6),
        (
            format!(
                "{HSA} -mcpu=gfx942 -g -fdebug-compilation-dir=. kernel.s -o out
                llvm-objdump --mcpu=gfx942 --disassemble-symbols=scale --symbolize-operands -r -C out
                llvm-objdump -d -l --no-show-raw-insn --no-leading-addr out"
            ),
            "gfx942",
            6,
        ),
    ]
}

/// The header, the symbols, and the loaded sections with their addresses. A build ID is a hash of other things too.
fn describe(file: &[u8]) -> String {
    let elf = ElfFile64::<LittleEndian>::parse(file).unwrap();
    let loaded = elf.sections().filter(|section| [".text", ".rodata", ".dynsym"].contains(&section.name().unwrap()));
    let sections: Vec<_> = loaded.map(|section| (section.address(), section.data().unwrap())).collect();
    let mut symbols: Vec<_> = elf.symbols().map(|it| (it.name().unwrap(), it.address(), it.size())).collect();
    // ld.lld adds this local symbol, which nothing reads.
    symbols.retain(|&(name, ..)| name != "_DYNAMIC");
    symbols.sort_unstable();
    let build_id = elf.build_id().unwrap().map(<[u8]>::len);
    format!("{:?} {:?}\n{sections:x?}\n{symbols:x?}\n{build_id:?}", elf.kind(), elf.flags())
}

#[test]
fn each_command_line_gives_the_kernel_and_the_same_bytes_every_time() {
    for (script, target, version) in scripts() {
        let (first, second) = (Folder::ours(), Folder::ours());
        assert_eq!(first.run(&script), second.run(&script));
        let file = first.read("out");
        assert_eq!(file, second.read("out"), "{script}");
        let object = CodeObject::parse(&file).unwrap();
        assert_eq!((&*object.target().to_string(), object.version()), (target, Some(version)), "{script}");
        assert_eq!(object.kernels().unwrap()[0].name, "scale");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_command_line_gives_what_llvm_gives() {
    for (script, ..) in scripts() {
        let (ours, llvm) = (Folder::ours(), Folder::llvm());
        assert_eq!(ours.run(&script), llvm.run(&script), "{script}");
        assert_eq!(describe(&ours.read("out")), describe(&llvm.read("out")), "{script}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn debug_information_is_clangs() {
    for input in ["kernel.s", "-gdwarf-4 ./kernel.s", "\"$PWD/kernel.s\""] {
        let script = format!(
            "{TENSILE_LITE} -g -mcpu=gfx942 -ffile-prefix-map=\"$PWD\"=/source {input} -o out
            llvm-dwarfdump-22 --debug-info --debug-line out | grep -v 'DW_AT_producer\\|length = \\|^0x.*NULL' | cut -c12-"
        );
        assert_eq!(Folder::ours().run(&script), Folder::llvm().run(&script), "{input}");
    }
}

/// Lines in the style of Tensile's probes, which tell processors and wave sizes apart.
const PROBES: &[&str] = &[
    "v_add_co_u32 v1,vcc,v2,3",
    "v_add_co_u32 v1,vcc_lo,v2,3",
    "v_add_nc_u32 v1,v2,3",
    "v_add_f16 v1.l, v2.h, v3.l",
    "v_fma_f16 v1, v2, v3, v4, op_sel:[0,0,0,0]",
    "v_mac_f32 v1, v2, v3",
    "v_mov_b64 v[2:3], v[4:5]",
    "v_mfma_f32_4x4x1f32 a[0:3], v1, v2, a[0:3]",
    "v_wmma_f32_16x16x16_bf16 v[4:7], v[8:15], v[16:23], v[4:7]",
    "buffer_load_dword v1, s[4:7], s8 offen offset:0 lds",
    "buffer_load_dword v1, v[2], s[4:7], 0, offen offset:0, glc",
    "buffer_load_dword v1, v[2], s[4:7], null offen offset:0, scope:SCOPE_SYS",
    "s_waitcnt vmcnt(63)",
    "s_waitcnt lgkmcnt(31)",
    "s_wait_loadcnt 0",
    "s_set_vgpr_msb 0x0404",
];

/// Whether each probe is accepted in silence. Errors name their lines, so one run answers for all.
fn answers(folder: &Folder, flags: &str) -> Vec<bool> {
    folder.write("probes.s", PROBES.join("\n"));
    let output = folder.output(&format!("clang -x assembler -target amdgcn-amdhsa {flags} - < probes.s 2>&1"));
    let messages = String::from_utf8(output.stdout).unwrap();
    let knows_processor = output.status.success() || messages.starts_with("<stdin>:");
    (1..=PROBES.len()).map(|line| knows_processor && !messages.contains(&format!("<stdin>:{line}:"))).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn probes_get_clangs_answers_on_every_processor() {
    let (ours, llvm) = (Folder::ours(), Folder::llvm());
    for processor in PROCESSORS {
        let flags = format!("-mcpu={} -mwavefrontsize64", processor.name);
        let both = answers(&ours, &flags).into_iter().zip(answers(&llvm, &flags));
        for (probe, (ours, llvm)) in PROBES.iter().zip(both) {
            assert_eq!(ours, llvm, "{flags}: {probe}");
        }
    }
}

#[test]
fn probes_follow_clang_where_wavesmith_would_answer_otherwise() {
    let folder = Folder::ours();
    assert_eq!(answers(&folder, "-mcpu=gfx1100 -mwavefrontsize64")[..4], [true, false, true, true]);
    assert_eq!(answers(&folder, "-mcpu=gfx1200")[..4], [false, true, true, false]);
    assert_eq!(answers(&folder, &format!("-mcpu=gfx1200 {TRUE16}"))[..4], [false, true, true, true]);
    assert_eq!(answers(&folder, "-mcpu=gfx1250 -mwavefrontsize64")[..4], [true, true, true, false]);
    assert_eq!(answers(&folder, "-mcpu=gfx940")[..4], [false; 4]);
    assert_eq!(folder.run("clang -x assembler -target amdgcn-amdhsa -mcpu=gfx942 - < /dev/null"), "");
}

#[test]
fn only_a_probe_may_leave_its_kernel_unaligned() {
    let folder = Folder::ours();
    folder.write("unaligned.s", include_str!("kernel.s").replace(".p2align 8", ""));
    assert_eq!(folder.run(&format!("{HSA} -mcpu=gfx942 - < unaligned.s")), "");
    assert!(folder.fail(&format!("{HSA} -mcpu=gfx942 - -o out < unaligned.s")).contains("kernel-alignment"));
}
