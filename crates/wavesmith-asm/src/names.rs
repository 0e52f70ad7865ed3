//! A hash table for names. Most are short, and those are found without reading their text a second time.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A name of up to this many bytes is wholly in its [`Key`].
const SHORT: usize = 16;

/// A name's first bytes, with zeros after a short one. In a long name, a hash of the rest is mixed in.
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

impl Key {
    /// The key of the name that is the first `length` bytes of `text`. Masking what follows it takes no branch.
    #[inline(always)]
    fn of(text: &[u8], length: usize, hasher: &RandomState) -> Key {
        static MASKS: [u128; SHORT + 1] = {
            let (mut masks, mut length) = ([0; SHORT + 1], 1);
            while length <= SHORT {
                masks[length] = u128::MAX >> (8 * (SHORT - length));
                length += 1;
            }
            masks
        };
        let start = text.first_chunk().copied().map_or_else(|| padded(text), u128::from_le_bytes);
        let bits = match MASKS.get(length) {
            Some(mask) => start & mask,
            None => start ^ u128::from(hash_rest(&text[..length], hasher)),
        };
        Key(bits as u64, (bits >> 64) as u64)
    }

    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u64 {
        hasher.hash_one(u128::from(self.0) << 64 | u128::from(self.1))
    }
}

/// A text shorter than a key, with zeros after it.
#[inline(never)]
fn padded(text: &[u8]) -> u128 {
    match (text.first_chunk().copied(), text.last_chunk().copied()) {
        (Some(first), Some(last)) => {
            u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (text.len() - 8))
        }
        _ => text.iter().rfold(0, |bits: u64, &byte| bits << 8 | u64::from(byte)).into(),
    }
}

#[inline(never)]
fn hash_rest(name: &[u8], hasher: &RandomState) -> u64 {
    let words = name[SHORT..name.len() - 1].as_chunks().0.iter().chain(name.last_chunk());
    words.fold(0, |hash, &word| Key(hash, u64::from_le_bytes(word)).hash(hasher))
}

impl<V: Copy> NameTable<V> {
    pub fn with_capacity(count: usize) -> Self {
        NameTable { entries: HashTable::with_capacity(count), hasher: RandomState::default() }
    }

    /// The value of the name that is the first `length` bytes of `text`.
    #[inline(always)]
    pub fn find<'a>(&self, text: &[u8], length: usize, name_of: impl Fn(V) -> &'a [u8]) -> Option<V> {
        let key = Key::of(text, length, &self.hasher);
        let is_it = |entry: &Entry<V>| {
            entry.key == key
                && entry.length as usize == length
                && (length <= SHORT || is_named(entry.value, &text[..length], &name_of))
        };
        self.entries.find(key.hash(&self.hasher), is_it).map(|entry| entry.value)
    }

    /// Adds a value whose name is not here yet.
    pub fn insert(&mut self, name: &[u8], value: V) {
        let hash = |entry: &Entry<V>| entry.key.hash(&self.hasher);
        let entry = Entry { key: Key::of(name, name.len(), &self.hasher), length: name.len() as u32, value };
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
        let (mut table, name_of) = (NameTable::with_capacity(0), |index: usize| &names[index][..]);
        for (index, name) in names.iter().enumerate() {
            assert_eq!(table.find(name, name.len(), name_of), None);
            table.insert(name, index);
        }
        assert!(names.iter().enumerate().all(|(index, name)| table.find(name, name.len(), name_of) == Some(index)));
        for (index, name) in names.iter().enumerate() {
            assert_eq!(table.find(&[name, &[b'b'; 20][..]].concat(), name.len(), name_of), Some(index));
        }
    }
}
