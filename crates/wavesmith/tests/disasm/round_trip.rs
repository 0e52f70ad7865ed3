//! Recovered source gives the object back.

use wavesmith_disasm::{CodeObject, SourceOptions};
use wavesmith_object::{BuildId, Input, LinkOptions, PAGE_ALIGNED_SEGMENTS, Strip};
use wavesmith_target::PROCESSORS;

use crate::{assemble, build, facts, program, recover};

const ODDITIES: &str = include_str!("cases/oddities.s");

/// Checks the round trip of the source's object, before and after linking. Returns the linked one's source.
fn round_trip(source: &str) -> String {
    let object = assemble(source);
    let (unlinked, linked) = (object.to_elf(), object.link().unwrap());
    assert_eq!(facts(&assemble(&recover(&unlinked)).to_elf()), facts(&unlinked));
    let recovered = recover(&linked);
    assert_eq!(facts(&build(&recovered)), facts(&linked));
    recovered
}

#[test]
fn programs_come_back_with_every_reference_symbolic() {
    for processor in ["gfx942", "gfx90a:xnack-", "gfx1010", "gfx1100", "gfx1250"] {
        let source = round_trip(&program(processor));
        for expected in
            ["\t.amdhsa_kernel looping\n", "\t.amdgpu_metadata\n", "\t.quad weights+12\n", "; helper(int)\n"]
        {
            assert!(source.contains(expected), "{processor} lacks {expected:?}:\n{source}");
        }
        for unexpected in ["fixed distance", "not an instruction", ".wavesmith"] {
            assert!(!source.contains(unexpected), "{processor} has {unexpected:?}:\n{source}");
        }
    }
}

#[test]
fn stripped_programs_come_back() {
    let object = assemble(&program("gfx942"));
    let options = LinkOptions { strip: Strip::All, ..LinkOptions::default() };
    let stripped = wavesmith_object::link(&[Input { name: "a.o", object: &object, lazy: false }], &options).unwrap();
    let source = recover(&stripped);
    assert!(!source.contains("helper") && source.contains("s_movk_i32 s60, 0x1\n"), "{source}");
    assert_eq!(facts(&build(&source)), facts(&stripped));
}

#[test]
fn oddities_come_back() {
    let source = round_trip(ODDITIES);
    for expected in [
        "v_cmp_lt_u32_e32 vcc_lo, v1, v2\n",
        "v_cmp_lt_u32_e32 vcc, v1, v2\n",
        "v_mov_b32_e32 v200, lit(0x1)\n",
        "\t.long 0xd7ff0000, 0xbf810000 ",
        "wide_import@gotpcrel32@lo",
        "\t.wavesmith_allow register-count\n",
        "\n\"x\\012.error \\\"injected\\\"\":\n",
        "\n\"v1\":\n",
    ] {
        assert!(source.contains(expected), "no {expected:?} in:\n{source}");
    }
}

/// People keep and edit recovered source, so what any release wrote must go on giving the same object.
#[test]
fn stored_source_still_assembles() {
    assert_eq!(facts(&build(include_str!("cases/oddities.recovered-0.1.s"))), facts(&build(ODDITIES)));
}

#[test]
fn descriptors_count_the_sgprs_that_hardware_ignores() {
    assert!(round_trip(&program("gfx1100")).contains(".amdhsa_next_free_sgpr 61\n"));
}

#[test]
fn unlinked_objects_keep_groups_commons_and_any_relocation() {
    let source = r#"
        .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
        .section .text.f,"axG",@progbits,f,comdat
        .weak f
    f:  s_mov_b32 s0, shared@abs32@lo
        s_branch g
        .reloc ., R_AMDGPU_ABS32_HI, common+4
        s_nop 3
        .globl g
    g:  s_endpgm
        .section .strings,"aMS",@progbits,1
    .Lhello: .asciz "hello"
        .section .twice,"a",@progbits
        .long 1
        .section .twice,"a",@progbits,unique,1
        .quad .Lhello+2, f-.
        .comm common, 12, 4
        .amdgpu_lds shared, 64, 16
    "#;
    let unlinked = assemble(source).to_elf();
    let again = assemble(&recover(&unlinked));
    assert_eq!(facts(&again.to_elf()), facts(&unlinked));
    assert!(again.groups[0].comdat);
}

#[test]
fn local_symbols_of_one_name_stay_apart() {
    let part = |name| {
        let body = "s_branch again\nagain: s_branch again";
        assemble(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.globl {name}\n{name}: {body}"))
    };
    let objects = [part("a"), part("b")];
    let inputs = objects.each_ref().map(|object| Input { name: "part.o", object, lazy: false });
    let linked = wavesmith_object::link(&inputs, &LinkOptions::default()).unwrap();
    assert_eq!(facts(&build(&recover(&linked))), facts(&linked));
}

#[test]
fn random_words_come_back_on_every_processor() {
    let mut random = fastrand::Rng::with_seed(4);
    for processor in PROCESSORS {
        // Clearing bits makes valid instructions, with and without ignored bits, far likelier.
        let word = |_| format!(".long {:#x}\n", random.u32(..) & (random.u32(..) | 0xffc0_0000));
        let words: String = (0..400).map(word).collect();
        round_trip(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n.globl f\nf:\n{words}.byte 1", processor.name));
    }
}

#[test]
fn a_chosen_kernel_brings_what_it_reaches_and_no_more() {
    let file = build(&program("gfx942"));
    let only = |name: &str| {
        let options = SourceOptions { kernels: vec![name.into()], ..SourceOptions::default() };
        let source = CodeObject::parse(&file).unwrap().to_source(&options);
        assert_eq!(CodeObject::parse(&build(&source)).unwrap().kernel_names(), [name.as_bytes()]);
        ["looping", "_Z5plainPf", "_Z6helperi", "weights", "handlers", "unused"].map(|name| source.contains(name))
    };
    assert_eq!(only("looping"), [true, false, true, true, true, false]);
    assert_eq!(only("_Z5plainPf"), [false, true, false, false, false, false]);
}

#[test]
fn old_layouts_and_build_ids_come_back() {
    let object = assemble(&format!("{}.section \"{PAGE_ALIGNED_SEGMENTS}\",\"e\"\n", program("gfx942")));
    let options = LinkOptions { build_id: Some(BuildId::Fixed(vec![7; 20])), ..LinkOptions::default() };
    let linked = wavesmith_object::link(&[Input { name: "a.o", object: &object, lazy: false }], &options).unwrap();
    assert!(facts(&linked).iter().any(|fact| fact.starts_with(".text 0x1000 ")));
    assert_eq!(facts(&build(&recover(&linked))), facts(&linked));
}

#[test]
fn words_from_amds_own_assembler_are_named_and_kept() {
    let source = round_trip(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\n.long 0xd0310000, 0, 0x7c7c1c18\ns_endpgm");
    let line = source.lines().find(|line| line.starts_with("\t.long 0xd0310000, 0x00000000, 0x7c7c1c18 ")).unwrap();
    assert!(line.contains("; tensor_load_to_lds s[24:27], s[28:35]"), "{line}");
}

#[test]
fn dropped_sections_are_named() {
    let file = build(&(program("gfx942") + ".section .debug_info,\"\",@progbits\n.long 1\n"));
    assert!(recover(&file).contains("; Not carried over: .debug_info.\n"));
}
