use fastrand::Rng;
use wavesmith_kernel::code_header::{self, Assignments, CodeHeader};
use wavesmith_kernel::descriptor::{Descriptor, Directives, Field};
use wavesmith_kernel::{RawBits, rules};
use wavesmith_target::{PROCESSORS, Target};

use crate::target;

fn block(values: &[(Field, i64)]) -> Directives {
    let mut directives = Directives::default();
    values.iter().for_each(|&(field, value)| directives.set(field, value));
    directives
}

fn counts(vgprs: i64, sgprs: i64) -> Directives {
    block(&[(Field::NextFreeVgpr, vgprs), (Field::NextFreeSgpr, sgprs)])
}

/// A block that is usually valid, with values near the ends of their ranges.
pub fn random_block(rng: &mut Rng, target: &Target) -> Directives {
    let sgprs = if rng.bool() { rng.i64(0..=104) } else { rng.i64(0..4) };
    let mut directives = counts(rng.i64(0..=258), sgprs);
    if Field::AccumOffset.exists_on(target.processor) {
        directives.set(Field::AccumOffset, 4 * rng.i64(1..=20));
    }
    for _ in 0..rng.usize(..6) {
        let field = rng.choice(Field::ALL).copied().unwrap();
        let value = if rng.u8(..4) == 0 { (1 << rng.u8(..11)) + rng.i64(-2..=1) } else { rng.i64(0..=1) };
        directives.set(field, value);
    }
    directives
}

#[test]
fn defaults_are_llvms() {
    for (id, words) in [
        ("gfx600", [0x00ac_0149, 0x80, 0]),
        ("gfx802", [0x00ac_02c9, 0x80, 0]),
        ("gfx1030", [0xe0ac_0004, 0x80, 0x400]),
        ("gfx1200", [0xe00c_0004, 0x80, 0x400]),
        ("gfx1250", [0xc00c_0002, 0x80, 0x400_u32]),
    ] {
        let descriptor = counts(40, 40).encode(&target(id)).unwrap();
        assert_eq!(descriptor.bytes[48..60], *words.map(u32::to_le_bytes).as_flattened(), "{id}");
    }
}

#[test]
fn values_that_llvm_would_spill_into_the_next_field_are_refused() {
    let mut directives = counts(0, 0);
    directives.set(Field::NamedBarrierCount, 8);
    assert_eq!(directives.encode(&target("gfx1250")).unwrap_err().rule, Some(rules::FIELD_OVERFLOW));
}

#[test]
fn preloaded_arguments_count_as_sgprs() {
    let mut directives = counts(0, 0);
    directives.set(Field::AccumOffset, 4);
    directives.set(Field::PreloadLength, 9);
    assert_eq!(directives.encode(&target("gfx942")).unwrap().get(Field::NextFreeSgpr), 1);
}

#[test]
fn any_bytes_come_back() {
    let mut rng = Rng::with_seed(1);
    for processor in PROCESSORS {
        let target = Target::new(processor);
        for _ in 0..100 {
            let mut bytes = [0; Descriptor::SIZE];
            let density = rng.u8(1..=8);
            bytes.iter_mut().for_each(|byte| *byte = if rng.u8(..8) < density { rng.u8(..) } else { 0 });
            bytes[Descriptor::ENTRY_OFFSET..][..8].fill(0);
            let descriptor = Descriptor { processor, bytes };
            assert_eq!(descriptor.directives(&target, rng.u16(..110)).encode(&target), Ok(descriptor));
        }
    }
}

#[test]
fn what_directives_made_needs_no_raw_bits_and_covers_the_code() {
    let mut rng = Rng::with_seed(2);
    for processor in PROCESSORS {
        let target = Target::new(processor);
        for _ in 0..100 {
            let written = random_block(&mut rng, &target);
            let Ok(descriptor) = written.encode(&target) else { continue };
            // LLVM only refuses shared VGPRs in wave32 where the wave size is spelled out.
            if descriptor.get(Field::SharedVgprCount) != 0 && descriptor.get(Field::Wave32) == 1 {
                continue;
            }
            let sgprs = written.get(Field::NextFreeSgpr).unwrap().min(106);
            let recovered = descriptor.directives(&target, sgprs as u16);
            assert_eq!(recovered.raw, [], "{}\n{written}", processor.name);
            assert!(recovered.get(Field::NextFreeSgpr) >= Some(sgprs), "{}\n{written}", processor.name);
            assert!(recovered.get(Field::NextFreeVgpr) >= written.get(Field::NextFreeVgpr));
        }
    }
}

#[test]
fn an_ignored_sgpr_count_is_kept_as_raw_bits() {
    let target = target("gfx1030");
    let mut descriptor = counts(8, 0).encode(&target).unwrap();
    descriptor.bytes[48] |= 0x80;
    let recovered = descriptor.directives(&target, 21);
    assert_eq!(recovered.get(Field::NextFreeSgpr), Some(21));
    assert_eq!(recovered.raw, [RawBits { offset: 48, mask: 0x3c0, value: 0x80 }]);
    assert!(recovered.to_string().ends_with("\t.wavesmith_raw_bits 48, 0x3c0, 0x80\n"));
}

#[test]
fn any_code_header_comes_back() {
    let mut rng = Rng::with_seed(3);
    for processor in PROCESSORS {
        let (target, mut header) = (Target::new(processor), CodeHeader { bytes: [0; CodeHeader::SIZE] });
        rng.fill(&mut header.bytes);
        let assignments = header.assignments(&target);
        assert_eq!(assignments.check_complete(&target), Ok(()));
        assert_eq!(assignments.encode(&target), header);
    }
}

#[test]
fn a_code_header_field_has_two_names() {
    let field = code_header::Field::named(b"compute_pgm_rsrc2_user_sgpr").unwrap();
    let header = Assignments { values: vec![(field, 6)], raw: Vec::new() }.encode(&target("gfx803"));
    assert_eq!((header.get("user_sgpr_count"), header.bytes[52]), (Some(6), 12));
    assert_eq!(field.check(32, &target("gfx803")).unwrap_err().rule, Some(rules::FIELD_OVERFLOW));
}
