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
    if name.len() <= SHORT { hasher.hash_one((ends.0, ends.1)) } else { hasher.hash_one(name) }
}

impl<V: Copy> NameTable<V> {
    #[inline(always)]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(V) -> &'a [u8]) -> Option<V> {
        let ends = Ends::of(name);
        let is_it = |entry: &Entry<V>| {
            entry.ends == ends
                && entry.length as usize == name.len()
                && (name.len() <= SHORT || name_of(entry.value) == name)
        };
        self.entries.find(hash(&self.hasher, ends, name), is_it).map(|entry| entry.value)
    }

    /// Adds a value whose name is not here yet.
    pub fn insert<'a>(&mut self, value: V, name_of: impl Fn(V) -> &'a [u8]) {
        let hash_of = |entry: &Entry<V>| hash(&self.hasher, entry.ends, name_of(entry.value));
        let entry = Entry { ends: Ends::of(name_of(value)), length: name_of(value).len() as u32, value };
        self.entries.insert_unique(hash_of(&entry), entry, hash_of);
    }
}
