//! What holds for any bits and any text.

use wavesmith_isa::{Printer, Text, survey};

use crate::{bytes, hex, source, variants};

#[test]
fn decoding_printing_and_assembling_give_the_same_bits() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (name, isa) in variants() {
        let forms = survey::forms(&isa);
        let mut legal = 0;
        for _ in 0..3000 {
            let form = forms[rng.usize(..forms.len())];
            let Some(instruction) = survey::instance(&isa, form, &mut |bound| rng.u32(..bound)) else { continue };
            let (text, is_faithful) = source(&isa, &instruction);
            match isa.parse_line(text.as_bytes()) {
                Ok(parsed) if is_faithful => {
                    assert_eq!(hex(parsed.instruction.words()), hex(instruction.words()), "{name}: {text}");
                    assert_eq!(isa.decode(&bytes(&hex(instruction.words()))), Ok(parsed.instruction), "{name}: {text}");
                    legal += 1;
                }
                // Text may lose bits that the hardware ignores, but never change what it says. The exceptions:
                // `compr` fills in an `off`, a 32-bit operand narrows `lit64`, and a shorter form folds `neg`.
                Ok(parsed)
                    if parsed.fixup.is_none()
                        && !["/*", "compr", "lit64", "neg("].iter().any(|part| text.contains(part)) =>
                {
                    // A 64-bit operand widens `lit`, and keeps its value.
                    let again = source(&isa, &parsed.instruction).0.replace("lit64(", "lit(");
                    assert_eq!(again, text, "{name}: {}", hex(instruction.words()));
                }
                _ => assert!(!is_faithful, "{name}: {text}"),
            }
        }
        assert!(legal > 750, "{name}: only {legal} of 3000 instances were legal");
    }
}

#[test]
fn any_bytes_decode_or_are_refused_with_a_length() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (name, isa) in variants() {
        for _ in 0..5000 {
            let input: Vec<u8> = (0..rng.usize(..24)).map(|_| if rng.u8(..4) == 0 { 0 } else { rng.u8(..) }).collect();
            match isa.decode_loosely(&input) {
                Ok(instruction) => {
                    let mut own = Vec::new();
                    instruction.append_to(&mut own);
                    assert!(input.starts_with(&own), "{name}: {input:x?}");
                    let mut text = Text::new();
                    Printer::with_vgpr_msb(isa, rng.u8(..)).print(&instruction, &mut text);
                    assert!(text.to_string().starts_with(instruction.mnemonic()), "{name}: {input:x?}");
                    assert!(isa.operands(&instruction, rng.u8(..)).all(|operand| !operand.field.is_empty()));
                }
                Err(undecodable) => assert!(matches!(undecodable.size, 4 | 8 | 12 | 16 | 20), "{name}: {input:x?}"),
            }
        }
    }
}

#[test]
fn damaged_text_assembles_or_gets_an_error_inside_the_line() {
    let pieces =
        ["", "[", "]", "(", ")", ":", ",", "-", "|", "::", " ", "0x", "99999999999", "1e999", ".h", "é", "v", "off"];
    let mut rng = fastrand::Rng::with_seed(4);
    for (name, isa) in variants() {
        let forms = survey::forms(&isa);
        for _ in 0..300 {
            let form = forms[rng.usize(..forms.len())];
            let Some(instruction) = survey::instance(&isa, form, &mut |bound| rng.u32(..bound)) else { continue };
            let mut text = source(&isa, &instruction).0;
            let start = rng.usize(instruction.mnemonic().len()..=text.len());
            text.replace_range(start..text.len().min(start + rng.usize(..4)), pieces[rng.usize(..pieces.len())]);
            if let Err(error) = isa.parse_line(text.as_bytes()) {
                assert!(
                    error.span.start <= error.span.end && error.span.end <= text.len(),
                    "{name}: {text}: {error:?}"
                );
            }
        }
    }
}
