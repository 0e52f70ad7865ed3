use fastrand::Rng;

use crate::*;

const NOP: u32 = 0xbf80_0000;

fn words_for(processor: &str, source: &str) -> Vec<u32> {
    let object = finished(assemble("test.s", source.as_bytes(), &options(processor), &mut NoFiles));
    as_words(section(&object, ".text").data.bytes())
}

#[test]
fn code_is_padded_with_nops_unless_a_fill_is_given() {
    assert_eq!(words(".byte 1\n.p2align 3\n.long 2\n.p2align 4, 0\n.long 3\n.p2align 8,,4"), [1, NOP, 2, 0, 3]);
}

#[test]
fn sizes_may_depend_on_later_labels() {
    assert_eq!(bytes(".fill b-a, 1, 7\na: .byte 1, 2\nb: .org 6, 9"), [7, 7, 1, 2, 9, 9]);
    assert_eq!(bytes("a: .uleb128 b-a\n.zero 127\nb:")[..2], [0x81, 0x01]);
    assert_eq!(bytes(".sleb128 -64, -65, 63, 64"), [0x40, 0xbf, 0x7f, 0x3f, 0xc0, 0]);
}

#[test]
fn only_gfx10_1_avoids_a_branch_offset_of_0x3f() {
    let source = "s_branch far\n.fill 63, 4, 1\nfar:";
    assert_eq!(words_for("gfx1010", source)[..3], [0xbf82_0040, NOP, 1]);
    assert_eq!(words_for("gfx1030", source)[..2], [0xbf82_003f, 1]);
}

#[test]
fn a_branch_that_the_linker_resolves_leads_to_itself_until_then() {
    assert_eq!(words(".globl f\nf: s_nop 0\ns_branch f"), [NOP, 0xbf82_ffff]);
}

#[test]
fn branches_reach_their_labels_however_the_padding_falls() {
    const BRANCHES: usize = 12;
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let targets: Vec<_> = (0..BRANCHES).map(|index| (index + rng.usize(3..6)) % BRANCHES).collect();
        let block = |(index, target)| {
            format!(
                "l{index}: .long {index}\ns_branch l{target}\n.fill {}, 4, -1\n.p2align {}\n",
                rng.u8(12..16),
                rng.u8(2..4)
            )
        };
        let code = words_for("gfx1010", &targets.iter().enumerate().map(block).collect::<String>());
        let branches = code.iter().enumerate().filter(|(_, word)| *word >> 16 == 0xbf82);
        let reached = branches.map(|(at, &word)| {
            assert_ne!(word & 0xffff, 0x3f);
            code[(at + 1).wrapping_add_signed((word as i16).into())] as usize
        });
        assert_eq!(reached.collect::<Vec<_>>(), targets);
    }
}
