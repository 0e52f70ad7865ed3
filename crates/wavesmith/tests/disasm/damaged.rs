//! A damaged file gets an error or an answer, never a panic.

use std::io::sink;

use wavesmith_disasm::{CodeObject, ListingOptions, SourceOptions, Table, demangle};

use crate::{assemble, program};

fn look_at_everything(file: &[u8]) -> bool {
    let Ok(object) = CodeObject::parse(file) else { return false };
    let everything = ListingOptions { relocations: true, line_numbers: true, demangle: true, ..Default::default() };
    for options in [ListingOptions { all_sections: true, label_branches: true, ..everything.clone() }, everything] {
        object.write_listing(&options, &mut sink()).unwrap();
    }
    for table in [Table::Sections, Table::Symbols, Table::Relocations, Table::Contents] {
        object.write_table(table, &ListingOptions::default(), &mut sink()).unwrap();
    }
    for kernels in [vec![], vec![b"looping".to_vec()]] {
        assert!(object.to_source(&SourceOptions { kernels, addresses: true }).contains(".amdgcn_target"));
    }
    object.kernels_with_arguments().is_ok()
}

#[test]
fn mutated_objects_are_read_or_refused() {
    let objects = [&program("gfx942"), &program("gfx1250"), include_str!("cases/oddities.s")].map(assemble);
    let files: Vec<_> = objects.iter().flat_map(|object| [object.to_elf(), object.link().unwrap()]).collect();
    let rounds = std::env::var("WAVESMITH_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut read = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = random.choice(&files).unwrap().clone();
        for _ in 0..random.usize(1..6) {
            let extreme = random.choice([0, 1, 8, 64, u64::MAX, u64::MAX - 7, 1 << 63, 1 << 31]).unwrap();
            let (value, width) = (if random.bool() { extreme } else { random.u64(..0x4000) }, 1 << random.usize(..4));
            let at = random.usize(..file.len() / width) * width;
            file[at..at + width].copy_from_slice(&value.to_le_bytes()[..width]);
        }
        let outcome = std::panic::catch_unwind(|| look_at_everything(&file));
        read += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} panics")));
    }
    assert!((rounds / 3..rounds).contains(&read), "{read} of {rounds} were read");
}

#[test]
fn truncated_objects_are_refused() {
    let file = assemble(&program("gfx942")).link().unwrap();
    assert!((0..file.len()).step_by(13).all(|length| CodeObject::parse(&file[..length]).is_err()));
}

#[test]
fn a_name_that_doubles_with_each_part_is_left_mangled() {
    let base36 = |number: u32| char::from_digit(number, 36).unwrap().to_ascii_uppercase();
    let doubling =
        |parts| (0..parts).fold("_Z1f1aIiiE".to_owned(), |name, part| name + &format!("S_IS{0}_S{0}_E", base36(part)));
    assert_eq!(demangle(doubling(1).as_bytes()).unwrap(), "f(a<int, int>, a<a<int, int>, a<int, int>>)");
    assert_eq!(demangle(doubling(35).as_bytes()), None);
}
