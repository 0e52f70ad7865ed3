//! A hash table for names. Most are short, and those are found without reading their text a second time.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A name of up to this many bytes is wholly in its [`Key`].
const SHORT: usize = 16;

/// A name's first and last bytes, which may overlap. In a long name, a hash of the rest is mixed into the first.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(u64, u64);

struct Entry<V> {
    key: Key,
    length: u32,
    value: V,
}

/// Values by name. The table does not hold the names: finding one takes a way to get a value's.
pub struct NameTable<V> {
    entries: HashTable<Entry<V>>,
    hasher: RandomState,
}

impl<V> Default for NameTable<V> {
    fn default() -> Self {
        NameTable { entries: HashTable::new(), hasher: RandomState::default() }
    }
}

impl Key {
    #[inline(always)]
    fn of(name: &[u8], hasher: &RandomState) -> Key {
        if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
            let rest = if name.len() > SHORT { hash_middle(name, hasher) } else { 0 };
            Key(u64::from_le_bytes(*first) ^ rest, u64::from_le_bytes(*last))
        } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
            Key(u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
        } else if let (Some(&first), Some(&last)) = (name.first(), name.last()) {
            Key(u16::from_le_bytes([first, name[name.len() / 2]]).into(), last.into())
        } else {
            Key(0, 0)
        }
    }

    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u64 {
        hasher.hash_one(u128::from(self.0) << 64 | u128::from(self.1))
    }
}

#[inline(never)]
fn hash_middle(name: &[u8], hasher: &RandomState) -> u64 {
    let words = name[8..name.len() - 1].as_chunks().0.iter().copied().map(u64::from_le_bytes);
    words.fold(0, |hash, word| Key(hash, word).hash(hasher))
}

impl<V: Copy> NameTable<V> {
    #[inline(always)]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(V) -> &'a [u8]) -> Option<V> {
        let key = Key::of(name, &self.hasher);
        let is_it = |entry: &Entry<V>| {
            entry.key == key
                && entry.length as usize == name.len()
                && (name.len() <= SHORT || is_named(entry.value, name, &name_of))
        };
        self.entries.find(key.hash(&self.hasher), is_it).map(|entry| entry.value)
    }

    /// Adds a value whose name is not here yet.
    pub fn insert(&mut self, name: &[u8], value: V) {
        let hash = |entry: &Entry<V>| entry.key.hash(&self.hasher);
        let entry = Entry { key: Key::of(name, &self.hasher), length: name.len() as u32, value };
        self.entries.insert_unique(hash(&entry), entry, hash);
    }
}

#[inline(never)]
fn is_named<'a, V>(value: V, name: &[u8], name_of: impl Fn(V) -> &'a [u8]) -> bool {
    name_of(value) == name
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
            table.insert(name, index);
        }
        assert!(names.iter().enumerate().all(|(index, name)| table.find(name, name_of) == Some(index)));
    }
}
