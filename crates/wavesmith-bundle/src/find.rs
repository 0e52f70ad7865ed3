//! Finding the bundles in a file.

use std::borrow::Cow;
use std::ops::Range;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use crate::{Bundle, Entry, Error, bundle, compressed};

/// A Windows program keeps only the first eight bytes of a section's name.
const FAT_BINARY_SECTIONS: [&[u8]; 2] = [b".hip_fatbin", b".hip_fat"];

/// The bundles in a file: a bundle itself, a host library, program or object, or an archive of any of these. A bare
/// code object counts as a bundle of one entry.
///
/// Plain bundles are borrowed and their contents left untouched. A compressed one is decompressed when the iterator
/// reaches it. There is always at least one item, and an error is the last.
pub fn find(file: &[u8]) -> impl Iterator<Item = Result<Bundle<'_>, Error>> {
    let (mut places, mut failure) = match places(file) {
        Ok(places) => (places, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    places.reverse();
    std::iter::from_fn(move || {
        let Some((member, place)) = places.pop() else { return failure.take().map(Err) };
        let found = match place {
            Place::Whole(bytes, entries) => Ok((Bundle::new(Cow::Borrowed(bytes), entries), bytes)),
            Place::Series(bytes) => first_of_series(bytes).map(|(bundle, end)| {
                places.extend(Place::series(&bytes[end..]).map(|place| (member.clone(), place)));
                (bundle, &bytes[..end])
            }),
        };
        Some(found.inspect_err(|_| places.clear()).map(|(bundle, bytes)| {
            let start = bytes.as_ptr().addr() - file.as_ptr().addr();
            Bundle { member, file_range: start..start + bytes.len(), ..bundle }
        }))
    })
}

/// A file in an archive.
#[derive(Clone, Debug)]
pub struct ArchiveMember<'a> {
    /// The name of the file that it was made from.
    pub name: Cow<'a, str>,
    /// Its contents.
    pub data: &'a [u8],
}

/// The members of a file, if it is an `ar` archive.
pub fn archive_members(file: &[u8]) -> Result<Option<Vec<ArchiveMember<'_>>>, Error> {
    if file.starts_with(&object::archive::THIN_MAGIC) {
        return Err(Error::ThinArchive);
    }
    if !file.starts_with(&object::archive::MAGIC) {
        return Ok(None);
    }
    let members = ArchiveFile::parse(file)?.members().map(|member| {
        let member = member?;
        Ok(ArchiveMember { name: String::from_utf8_lossy(member.name()), data: member.data(file)? })
    });
    members.collect::<Result<_, _>>().map(Some)
}

enum Place<'a> {
    /// A file, and the entries in it.
    Whole(&'a [u8], Vec<(String, Range<usize>)>),
    /// Bundles one after another, with zeros between them.
    Series(&'a [u8]),
}

impl<'a> Place<'a> {
    fn series(bytes: &'a [u8]) -> Option<Place<'a>> {
        Some(Place::Series(&bytes[bytes.iter().position(|&byte| byte != 0)?..]))
    }
}

/// Where a file's bundles are, each with the name of its archive member.
fn places(file: &[u8]) -> Result<Vec<(Option<String>, Place<'_>)>, Error> {
    let mut places = Vec::new();
    if let Some(members) = archive_members(file)? {
        for ArchiveMember { name, data } in members {
            let found = places_in_one_file(data)?.unwrap_or_default();
            places.extend(found.into_iter().map(|place| (Some(name.to_string()), place)));
        }
    } else {
        places.extend(places_in_one_file(file)?.ok_or(Error::UnknownFormat)?.into_iter().map(|place| (None, place)));
    }
    if places.is_empty() { Err(Error::NoGpuCode) } else { Ok(places) }
}

/// `None` if the format is unknown.
fn places_in_one_file(file: &[u8]) -> Result<Option<Vec<Place<'_>>>, Error> {
    if file.starts_with(bundle::MAGIC) || file.starts_with(compressed::MAGIC) {
        return Ok(Some(vec![Place::Series(file)]));
    }
    if (Entry { id: "", data: file }).is_code_object() {
        return Ok(Some(vec![Place::Whole(file, vec![(String::new(), 0..file.len())])]));
    }
    let host = match object::File::parse(file) {
        Ok(host) => host,
        Err(error) if file.starts_with(&object::elf::ELFMAG) => return Err(error.into()),
        Err(_) => return Ok(None),
    };
    let (mut places, mut entries) = (Vec::new(), Vec::new());
    for section in host.sections() {
        let name = section.name_bytes()?;
        if FAT_BINARY_SECTIONS.contains(&name) {
            places.extend(Place::series(section.data()?));
        } else if let Some(id) = name.strip_prefix(bundle::MAGIC) {
            // An empty section's offset may be anything.
            let size = section.data()?.len();
            let start = section.file_range().filter(|_| size > 0).map_or(0, |(start, _)| start as usize);
            entries.push((String::from_utf8_lossy(id).into_owned(), start..start + size));
        }
    }
    places.extend((!entries.is_empty()).then_some(Place::Whole(file, entries)));
    Ok(Some(places))
}

/// The bundle at the start of these bytes, and where it ends.
fn first_of_series(bytes: &[u8]) -> Result<(Bundle<'_>, usize), Error> {
    if !bytes.starts_with(compressed::MAGIC) {
        return Bundle::parse(Cow::Borrowed(bytes));
    }
    let (plain, end) = compressed::decompress(bytes)?;
    Ok((Bundle::parse(Cow::Owned(plain))?.0, end))
}
