//! The AMDGPU directives, and the checks that a kernel agrees with them.

use fastrand::Rng;
use wavesmith_asm::{NoFiles, Options};
use wavesmith_kernel::descriptor::{Descriptor, Field};
use wavesmith_kernel::metadata::NoteKind;
use wavesmith_object::abi::{R_AMDGPU_REL64, STB_GLOBAL, STT_AMDGPU_HSA_KERNEL, STV_DEFAULT, STV_PROTECTED};
use wavesmith_object::{Header, Note, Object, Os, SymbolPlace};
use wavesmith_target::{PROCESSORS, Processor, Target};

use crate::{section, symbol};

/// The object, or the rule or message of each error.
fn assemble_with(options: &Options, target: &str, source: &str) -> Result<Object<'static>, Vec<String>> {
    let source = format!(".amdgcn_target \"amdgcn-amd-{target}\"\n{source}");
    let assembly = wavesmith_asm::assemble("test.s", source.as_bytes(), options, &mut NoFiles);
    let errors = assembly.diagnostics.into_iter().map(|error| error.rule.map_or(error.message, str::to_owned));
    assembly.object.ok_or(errors.collect())
}

fn assemble(processor: &str, source: &str) -> Result<Object<'static>, Vec<String>> {
    assemble_with(&Options::default(), &format!("amdhsa--{processor}"), source)
}

fn errors(processor: &str, source: &str) -> Vec<String> {
    assemble(processor, source).err().unwrap_or_default()
}

fn bytes<'a>(object: &'a Object<'_>, name: &str) -> &'a [u8] {
    section(object, name).data.bytes()
}

/// A kernel `k` that asks for 8 registers of each bank.
fn kernel(code: &str, fields: &str) -> String {
    let descriptor = format!(".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n{fields}");
    format!(".text\n.globl k\n.p2align 8\nk:\n{code}\n.rodata\n.p2align 6\n{descriptor}\n.end_amdhsa_kernel\n")
}

const NONE: [&str; 0] = [];

#[test]
fn a_descriptor_has_a_symbol_and_refers_to_its_code() {
    let object = assemble("gfx900", &kernel("s_endpgm", "")).unwrap();
    let (code, descriptor) = (symbol(&object, "k").unwrap(), symbol(&object, "k.kd").unwrap());
    assert_eq!((descriptor.binding, descriptor.visibility, descriptor.size), (STB_GLOBAL, STV_DEFAULT, 64));
    assert_eq!(code.visibility, STV_PROTECTED);
    let relocation = object.sections.iter().flat_map(|section| &section.relocations).next().unwrap();
    assert_eq!((relocation.offset, relocation.kind, relocation.addend), (16, R_AMDGPU_REL64, 16));
}

#[test]
fn any_field_may_wait_for_its_value() {
    let fields = ".amdhsa_user_sgpr_queue_ptr one\n.amdhsa_kernarg_size max(8, size)";
    let object = assemble("gfx900", &(kernel("s_endpgm", fields) + "one = 1\nsize = 24")).unwrap();
    let processor = Processor::named("gfx900").unwrap();
    let descriptor = Descriptor { processor, bytes: bytes(&object, ".rodata").try_into().unwrap() };
    assert_eq!([Field::UserSgprCount, Field::KernargSize].map(|field| descriptor.get(field)), [2, 24]);
}

#[test]
fn the_text_of_any_descriptor_assembles_to_its_bytes() {
    let mut rng = Rng::with_seed(1);
    for processor in PROCESSORS {
        let mut descriptor = Descriptor { processor, bytes: [0; Descriptor::SIZE] };
        rng.fill(&mut descriptor.bytes);
        descriptor.bytes[Descriptor::ENTRY_OFFSET..][..8].fill(0);
        let block = descriptor.directives(&Target::new(processor), 0);
        let allowed = wavesmith_asm::CHECKS.join(", ");
        let source = format!(".wavesmith_allow {allowed}\n.rodata\n.amdhsa_kernel k\n{block}.end_amdhsa_kernel");
        assert_eq!(bytes(&assemble(processor.name, &source).unwrap(), ".rodata"), descriptor.bytes);
    }
}

#[test]
fn only_reachable_code_must_fit() {
    let call = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, f@rel32@lo+4\ns_addc_u32 s1, s1, f@rel32@hi+12";
    let long_jump = "s_getpc_b64 s[0:1]\ns_add_i32 s2, f, 4\ns_add_u32 s0, s0, s2\ns_setpc_b64 s[0:1]";
    for (code, is_reached) in [
        ("s_nop 0", true),
        ("s_endpgm", false),
        ("s_branch done", false),
        ("s_cbranch_scc1 done", true),
        ("s_cbranch_scc1 f\ns_endpgm", true),
        ("again: s_cbranch_scc1 again\ns_branch again", false),
        ("s_call_b64 s[2:3], f\ns_endpgm", true),
        ("s_call_b64 s[2:3], f\ns_endpgm\n.globl f", true),
        (&format!("{call}\ns_swappc_b64 s[2:3], s[0:1]\ns_endpgm"), true),
        (&format!("{call}\ns_swappc_b64 s[2:3], s[0:1]\ns_endpgm\n.section .text.f\ns_nop 0"), true),
        (&format!("{call}\ns_swappc_b64 s[2:3], s[4:5]\ns_endpgm"), false),
        (long_jump, true),
        ("s_branch f\n.type f, @function", true),
        (".long 0xbf820000\n.type f, @function", true),
        ("s_swappc_b64 s[2:3], s[0:1]\n.type f, @function", false),
    ] {
        let source = kernel(&format!("{code}\nf: v_mov_b32 v8, 0\ndone: s_endpgm"), "");
        assert_eq!(errors("gfx900", &source), ["register-count"][..usize::from(is_reached)], "{code}");
    }
}

#[test]
fn a_higher_register_in_dead_code_hides_no_fault() {
    for end in ["s_endpgm", ".long 0xbf810000", "s_branch done", ".section .text.other"] {
        let source = kernel(&format!("v_mov_b32 v8, 0\n{end}\nv_mov_b32 v9, 0\ndone: s_endpgm"), "");
        assert_eq!(errors("gfx900", &source), ["register-count"], "{end}");
    }
}

#[test]
fn the_limit_is_what_hardware_allocates() {
    for (processor, fields, fits, exceeds) in [
        ("gfx900", "", "v_mov_b32 v7, 0", "v_mov_b32 v8, 0"),
        ("gfx900", "", "s_mov_b32 s15, 0", "s_mov_b32 s16, 0"),
        ("gfx900", "", "v_cmp_eq_u32 vcc, s13, v0", "v_cmp_eq_u32 vcc, s14, v0"),
        ("gfx908", "", "v_accvgpr_write_b32 a7, v7", "v_accvgpr_write_b32 a8, v7"),
        ("gfx942", ".amdhsa_accum_offset 4", "v_accvgpr_write_b32 a3, v3", "v_accvgpr_write_b32 a4, v3"),
        ("gfx942", ".amdhsa_accum_offset 4", "v_mov_b32 v7, 0", "v_accvgpr_write_b32 a0, v4"),
        ("gfx1030", "", "v_mov_b32 v15, s105", "v_mov_b32 v16, 0"),
        ("gfx1100", "", "v_mov_b32 v23, 0", "v_mov_b32 v24, 0"),
        ("gfx11-generic", "", "v_mov_b32 v7, 0", "v_mov_b32 v8, 0"),
    ] {
        assert_eq!(errors(processor, &kernel(fits, fields)), NONE, "{processor} {fits}");
        assert_eq!(errors(processor, &kernel(exceeds, fields)), ["register-count"], "{processor} {exceeds}");
    }
}

#[test]
fn only_lane_masks_tie_code_to_a_wave_size() {
    let wave64 = ".amdhsa_wavefront_size32 0";
    assert_eq!(errors("gfx1100", &kernel("v_add_f32 v0, v1, v2", wave64)), NONE);
    assert_eq!(errors("gfx1100", &kernel("v_cmp_eq_u32 s0, v0, v1", wave64)), ["wave-size"]);
    assert_eq!(errors("gfx1100", &kernel(".wavesmith_wave_size 64\nv_cmp_eq_u32 s[0:1], v0, v1", wave64)), NONE);
}

#[test]
fn a_check_can_be_turned_off_by_the_caller_or_the_source() {
    let source = kernel("v_mov_b32 v200, 0", "");
    let options = Options { allowed: vec!["register-count".into()], ..Options::default() };
    assert!(assemble_with(&options, "amdhsa--gfx900", &source).is_ok());
    let allow = |rule| format!("{source}.ifdef .wavesmith.version\n.wavesmith_allow {rule}\n.endif");
    assert_eq!(errors("gfx900", &allow("register-count")), NONE);
    assert_eq!(errors("gfx900", &allow("lds-size")), ["register-count"]);
}

#[test]
fn counters_follow_the_registers_that_are_named() {
    let record = ".pushsection .data\n.byte .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr\n.popsection";
    let source = format!("v_mov_b32 v7, s10\n{record}\n.set .amdgcn.next_free_vgpr, 0\nv_mov_b32 v2, s3\n{record}");
    assert_eq!(bytes(&assemble("gfx900", &source).unwrap(), ".data"), [8, 11, 3, 11]);
}

#[test]
fn functions_depend_on_the_processor() {
    let source = ".byte totalnumvgprs(3, 5), extrasgprs(1, 0, 0), alignto(5, 4), occupancy(10, 4, 256, 8, 10, 81, 24)";
    assert_eq!(bytes(&assemble("gfx900", source).unwrap(), ".text"), [5, 2, 8, 9]);
    assert_eq!(bytes(&assemble("gfx942", source).unwrap(), ".text"), [11, 6, 8, 9]);
}

#[test]
fn the_source_chooses_the_runtime_and_fills_in_settings() {
    let options = Options { target: Some("gfx906:sramecc+".parse().unwrap()), ..Options::default() };
    let object = assemble_with(&options, "amdhsa--gfx906:xnack-", ".amdhsa_code_object_version 4").unwrap();
    assert_eq!(object.header, Header::new(&"gfx906:sramecc+:xnack-".parse().unwrap(), Os::Hsa, 4));
    assert!(assemble_with(&Options { os: Some(Os::Hsa), ..options }, "amdhsa--gfx906:xnack-", "").is_err());
    let object = assemble("gfx900", ".wavesmith_elf_header 64, 0, 0x100").unwrap();
    assert_eq!(object.header, Header { os_abi: 64, abi_version: 0, flags: 0x100 });
}

#[test]
fn mesa_kernels_have_a_header_and_their_own_counts() {
    let source = ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nworkitem_vgpr_count = used\n.end_amd_kernel_code_t\n\
                  v_mov_b32 v4, 0\nused = .kernel.vgpr_count";
    let object = assemble_with(&Options::default(), "mesa3d--gfx803", source).unwrap();
    assert_eq!((object.header.os(), symbol(&object, "k").unwrap().kind), (Os::Mesa, STT_AMDGPU_HSA_KERNEL));
    assert_eq!(bytes(&object, ".text")[86..88], [5, 0]);
}

#[test]
fn pal_registers_make_one_note() {
    let source = ".amd_amdgpu_pal_metadata 7, 1\n.amd_amdgpu_pal_metadata 7, 2";
    let object = assemble_with(&Options::default(), "amdpal--gfx900", source).unwrap();
    let notes = Note::parse_all(bytes(&object, ".note")).unwrap();
    let notes: Vec<_> = notes.iter().map(|note| (note.kind, note.data)).collect();
    assert_eq!(notes, [(NoteKind::PAL_REGISTERS.number, &[7, 0, 0, 0, 3, 0, 0, 0][..])]);
}

#[test]
fn an_lds_symbol_is_listed_once_something_refers_to_it() {
    let object = assemble("gfx900", ".amdgpu_lds used, 192, 16\n.amdgpu_lds idle, 4\n.long used").unwrap();
    let used = symbol(&object, "used").unwrap();
    assert_eq!((used.place, used.size, used.value, used.binding), (SymbolPlace::Lds, 192, 16, STB_GLOBAL));
    assert!(symbol(&object, "idle").is_none());
}

#[test]
fn metadata_may_ask_for_less_lds_only_than_all_or_half_of_it() {
    let source = |in_descriptor: u32, in_metadata: u32| {
        kernel("s_endpgm", &format!(".amdhsa_group_segment_fixed_size {in_descriptor}"))
            + &format!(
                ".amdgpu_metadata
                 amdhsa.version: [1, 2]
                 amdhsa.kernels:
                 - {{ .name: k, .symbol: k.kd, .group_segment_fixed_size: {in_metadata}, .wavefront_size: 64,
                      .private_segment_fixed_size: 0, .kernarg_segment_size: 0, .kernarg_segment_align: 8,
                      .sgpr_count: 8, .vgpr_count: 8, .max_flat_workgroup_size: 64 }}
                 .end_amdgpu_metadata"
            )
    };
    assert_eq!(errors("gfx900", &source(1024, 2048)), NONE);
    assert_eq!(errors("gfx900", &source(65536, 1024)), NONE);
    assert_eq!(errors("gfx900", &source(32768, 1024)), NONE);
    assert_eq!(errors("gfx900", &source(2048, 1024)), ["lds-size"]);
    assert_eq!(errors("gfx900", &source(65536, 0)), ["lds-size"]);
}
