//! A hash table for names. Most are short, and those are found without reading their text a second time.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A name of up to this many bytes is wholly in its [`Ends`].
const SHORT: usize = 16;

/// A name's first and last bytes, which may overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ends(u64, u64);

impl Ends {
    #[inline(always)]
    fn of(name: &[u8]) -> Ends {
        if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
            Ends(u64::from_le_bytes(*first), u64::from_le_bytes(*last))
        } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
            Ends(u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
        } else if let (Some(&first), Some(&last)) = (name.first(), name.last()) {
            Ends(u16::from_le_bytes([first, name[name.len() / 2]]).into(), last.into())
        } else {
            Ends(0, 0)
        }
    }
}

/// The words that cover what a long name has between its [`Ends`].
#[inline(always)]
fn middle(name: &[u8]) -> impl Iterator<Item = u64> {
    name[8..name.len() - 1].as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

#[inline(never)]
fn same_middle<'a, V>(name: &[u8], value: V, name_of: impl Fn(V) -> &'a [u8]) -> bool {
    middle(name_of(value)).zip(middle(name)).all(|(a, b)| a == b)
}

struct Entry<V> {
    ends: Ends,
    length: u32,
    value: V,
}

/// Values by name. The table does not hold the names: each method takes a way to get a value's.
pub struct NameTable<V> {
    entries: HashTable<Entry<V>>,
    hasher: RandomState,
}

impl<V> Default for NameTable<V> {
    fn default() -> Self {
        NameTable { entries: HashTable::new(), hasher: RandomState::default() }
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, ends: Ends, name: &[u8]) -> u64 {
    let middle = if name.len() > SHORT { fold_middle(hasher, name) } else { 0 };
    hasher.hash_one(u128::from(ends.0 ^ middle) << 64 | u128::from(ends.1))
}

#[inline(never)]
fn fold_middle(hasher: &RandomState, name: &[u8]) -> u64 {
    middle(name).fold(0, |folded, word| hasher.hash_one(u128::from(folded) << 64 | u128::from(word)))
}

impl<V: Copy> NameTable<V> {
    #[inline(always)]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(V) -> &'a [u8]) -> Option<V> {
        let ends = Ends::of(name);
        let is_it = |entry: &Entry<V>| {
            entry.ends == ends
                && entry.length as usize == name.len()
                && (name.len() <= SHORT || same_middle(name, entry.value, &name_of))
        };
        self.entries.find(hash(&self.hasher, ends, name), is_it).map(|entry| entry.value)
    }

    /// Adds a value whose name is not here yet.
    pub fn insert<'a>(&mut self, value: V, name_of: impl Fn(V) -> &'a [u8]) {
        // Fetching every name would miss the cache once for each when a large table grows.
        let long_name = |entry: &Entry<V>| if entry.length as usize > SHORT { name_of(entry.value) } else { &[] };
        let hash_of = |entry: &Entry<V>| hash(&self.hasher, entry.ends, long_name(entry));
        let entry = Entry { ends: Ends::of(name_of(value)), length: name_of(value).len() as u32, value };
        self.entries.insert_unique(hash_of(&entry), entry, hash_of);
    }
}

#[cfg(test)]
mod tests {
    use super::NameTable;

    #[test]
    fn every_byte_of_a_name_counts() {
        let changed = |length: usize, at: usize| (0..length).map(|index| b'a' + u8::from(index == at)).collect();
        let names: Vec<Vec<u8>> = (0..50).flat_map(|length| (0..=length).map(move |at| changed(length, at))).collect();
        let (mut table, name_of) = (NameTable::default(), |index: usize| &names[index][..]);
        for (index, name) in names.iter().enumerate() {
            assert_eq!(table.find(name, name_of), None);
            table.insert(index, name_of);
        }
        assert!(names.iter().enumerate().all(|(index, name)| table.find(name, name_of) == Some(index)));
    }
}
