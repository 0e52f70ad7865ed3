//! Finding bundles in files of every kind, whole or damaged.

use std::io::Write;

use fastrand::Rng;
use md5::{Digest, Md5};
use wavesmith_bundle::{BundleId, Entry, Error, compress, find, write};
use wavesmith_object::{Object, Section, SectionData, abi};

const HOST: Entry = Entry { id: "host-x86_64-unknown-linux-gnu-", data: b"" };
const GPU: Entry = Entry { id: "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", data: b"some code\0\0" };

/// Each entry of each bundle, as `member/id=contents`.
fn listing(file: &[u8]) -> Result<Vec<String>, Error> {
    let mut lines = Vec::new();
    for bundle in find(file) {
        let bundle = bundle?;
        let member = bundle.member().unwrap_or_default();
        lines.extend(bundle.entries().map(|entry| format!("{member}/{}={}", entry.id, entry.data.escape_ascii())));
    }
    Ok(lines)
}

fn with_zlib(version: u8, plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    let stream = encoder.finish().unwrap();
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + stream.len(), plain.len()].map(|size| (size as u32).to_le_bytes()).concat(),
        _ => [32 + stream.len(), plain.len()].map(|size| (size as u64).to_le_bytes()).concat(),
    };
    [&b"CCOB"[..], &[version, 0, 0, 0], &sizes, &Md5::digest(plain)[..8], &stream].concat()
}

fn host_object(sections: &[(&str, &[u8])]) -> Vec<u8> {
    let sections = sections.iter().map(|&(name, bytes)| Section {
        name: name.as_bytes().into(),
        kind: abi::SHT_PROGBITS,
        flags: abi::SHF_ALLOC,
        alignment: 8,
        entry_size: 0,
        linked_to: None,
        data: SectionData::Bytes(bytes.into()),
        relocations: Vec::new(),
    });
    let mut file = Object { sections: sections.collect(), ..Object::default() }.to_elf();
    file[18..20].copy_from_slice(&object::elf::EM_X86_64.0.to_le_bytes());
    file
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, data) in members {
        writeln!(file, "{:48}{:<10}`", format!("{name}/"), data.len()).unwrap();
        file.extend_from_slice(data);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

/// A host object with one bundle in each of the six forms.
fn library() -> Vec<u8> {
    let plain = write(&[HOST, GPU], 16);
    let zstd = compress(&plain);
    let zstd_version_1 = [&b"CCOB\x01\0\x01\0"[..], &zstd[12..]].concat();
    let forms = [with_zlib(1, &plain), with_zlib(2, &plain), zstd_version_1, with_zlib(3, &plain), plain, zstd];
    host_object(&[(".text", b"CCOB"), (".hip_fatbin", &forms.join(&[0; 7][..]))])
}

#[test]
fn written_bundles_are_read_back() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let contents: Vec<Vec<u8>> =
            (0..rng.u8(..5)).map(|_| (0..rng.u16(..3000)).map(|_| rng.u8(..9)).collect()).collect();
        let entries: Vec<_> = contents.iter().map(|data| Entry { data, ..GPU }).collect();
        let plain = write(&entries, 1 << rng.u8(..13));
        for (file, is_compressed) in [(compress(&plain), true), (plain, false)] {
            let [Ok(bundle)] = &find(&file).collect::<Vec<_>>()[..] else { panic!("seed {seed}") };
            assert!(bundle.entries().eq(entries.clone()) && bundle.is_compressed() == is_compressed, "seed {seed}");
        }
    }
}

#[test]
fn a_fat_binary_holds_bundles_of_every_form() {
    let one = listing(&write(&[HOST, GPU], 1)).unwrap();
    let file = library();
    assert_eq!(listing(&file).unwrap(), vec![one.clone(); 6].concat());
    assert!(find(&file).all(|bundle| listing(&file[bundle.unwrap().file_range()]).unwrap() == one));
}

#[test]
fn archives_give_the_bundles_of_their_members() {
    let in_sections = host_object(&[("__CLANG_OFFLOAD_BUNDLE__hip-a-b-c--gfx900", b"one")]);
    let fat = host_object(&[(".hip_fatbin", &write(&[Entry { id: "x", data: b"two" }], 1))]);
    let file = archive(&[("a.o", &in_sections), ("notes.txt", b"odd"), ("b.o", &host_object(&[])), ("c.o", &fat)]);
    assert_eq!(listing(&file).unwrap(), ["a.o/hip-a-b-c--gfx900=one", "c.o/x=two"]);
}

#[test]
fn a_bare_code_object_is_one_entry() {
    let file = Object::default().to_elf();
    let bundle = find(&file).next().unwrap().unwrap();
    assert!(
        bundle.entries().eq([Entry { id: "", data: &file }]) && bundle.entries().all(|entry| entry.is_code_object())
    );
}

#[test]
fn errors_name_their_causes() {
    let plain = write(&[HOST, GPU], 1);
    let changed = |at: usize, byte| {
        let mut file = with_zlib(3, &plain);
        file[at] = byte;
        listing(&file).unwrap_err()
    };
    assert_eq!(listing(b"s_endpgm"), Err(Error::UnknownFormat));
    assert_eq!(listing(&host_object(&[])), Err(Error::NoGpuCode));
    assert_eq!(listing(b"!<thin>\n"), Err(Error::ThinArchive));
    assert_eq!(changed(4, 9), Error::UnknownVersion(9));
    assert_eq!(changed(6, 9), Error::UnknownMethod(9));
    assert_eq!(changed(21, 1), Error::TooLarge((1 << 40) + plain.len() as u64));
    assert!(changed(24, 0).to_string().contains("hash"));
    for file in [compress(&plain), plain] {
        assert!((24..file.len()).all(|length| matches!(listing(&file[..length]), Err(Error::Damaged(_)))));
    }
}

#[test]
fn damaged_files_give_errors_or_bundles() {
    let file = archive(&[("a.o", &library())]);
    let mut rng = Rng::with_seed(1);
    let refused = (0..5000).filter(|_| {
        let mut damaged = file.clone();
        (0..rng.u8(1..4)).for_each(|_| damaged[rng.usize(..file.len())] = rng.u8(..));
        listing(&damaged).is_err()
    });
    assert!(refused.count() > 2000);
}

#[test]
fn ids_are_split_and_matched() {
    let id = |text| BundleId::parse(text).unwrap();
    for (text, normal) in [
        ("host-x86_64-unknown-linux-gnu", "host-x86_64-unknown-linux-gnu-"),
        ("host-x86_64-unknown--", "host-x86_64-unknown-unknown-unknown-"),
        ("hip-amdgcn-amd-amdhsa-unknown-gfx90a:xnack-", "hip-amdgcn-amd-amdhsa--gfx90a:xnack-"),
        ("hip-amdgcn-amd-amdhsa-gfx9-generic", "hip-amdgcn-amd-amdhsa--gfx9-generic"),
    ] {
        assert_eq!(id(text).to_string(), normal);
    }
    assert_eq!((HOST.target_id(), GPU.target_id()), (None, Some("gfx90a:xnack-")));
    let (any, off, on) = (id("hip-amdgcn-amd-amdhsa--gfx90a"), id(GPU.id), id("hip-amdgcn-amd-amdhsa--gfx90a:xnack+"));
    assert!(any.serves(&off) && !off.serves(&any) && !on.serves(&off));
    assert!(any.conflicts_with(&off) && !on.conflicts_with(&off));
}
