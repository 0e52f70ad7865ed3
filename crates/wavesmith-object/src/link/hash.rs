//! The order of the dynamic symbols, and the two hash tables by which a loader finds them.

use object::{LittleEndian as LE, U32, U64};

use super::program::{GlobalIndex, Program};
use crate::elf::StringTable;

/// A name sets a second bit of the Bloom filter, from its hash shifted by this.
const BLOOM_SHIFT: u32 = 26;
const BLOOM_BITS_PER_SYMBOL: usize = 12;

pub struct DynamicSymbol {
    pub global: GlobalIndex,
    pub name: u32,
    gnu_hash: u32,
    elf_hash: u32,
}

/// The entries of `.dynsym` after the null one: undefined symbols, then the others by GNU hash bucket.
pub struct DynamicSymbols {
    pub symbols: Vec<DynamicSymbol>,
    pub names: StringTable,
    undefined: usize,
    buckets: u32,
}

impl DynamicSymbols {
    /// Also gives each exported global its index.
    pub fn new(program: &mut Program<'_>) -> DynamicSymbols {
        let globals = &mut program.globals;
        let exported = (0..).zip(&*globals).filter(|(_, global)| global.is_exported());
        let mut names = StringTable::with_capacity(exported.clone().map(|(_, g)| g.symbol.name.len() + 1).sum());
        let undefined = exported.clone().filter(|(_, global)| !global.is_defined()).count();
        let symbols = exported.map(|(index, global)| {
            let name = &*global.symbol.name;
            let (gnu_hash, elf_hash) = (object::elf::gnu_hash(name), object::elf::hash(name));
            DynamicSymbol { global: index, name: names.add(name), gnu_hash, elf_hash }
        });
        let mut symbols: Vec<_> = symbols.collect();
        let buckets = ((symbols.len() - undefined) as u32 / 4).max(1);
        symbols.sort_by_cached_key(|symbol| {
            globals[symbol.global as usize].is_defined().then_some(symbol.gnu_hash % buckets)
        });
        (1..).zip(&symbols).for_each(|(index, symbol)| globals[symbol.global as usize].dynamic_index = index);
        DynamicSymbols { symbols, names, undefined, buckets }
    }

    /// Including the null symbol.
    pub fn count(&self) -> u64 {
        self.symbols.len() as u64 + 1
    }

    fn hashed(&self) -> &[DynamicSymbol] {
        &self.symbols[self.undefined..]
    }

    fn bloom_words(&self) -> usize {
        (self.hashed().len() * BLOOM_BITS_PER_SYMBOL / 64 + 1).next_power_of_two()
    }

    pub fn gnu_hash_size(&self) -> u64 {
        (16 + 8 * self.bloom_words() + 4 * (self.buckets as usize + self.hashed().len())) as u64
    }

    pub fn elf_hash_size(&self) -> u64 {
        8 + 8 * self.count()
    }

    /// Fills a zeroed `.gnu.hash`.
    pub fn write_gnu_hash(&self, section: &mut [u8]) {
        let (header, rest) = section.split_at_mut(16);
        let (bloom, rest) = rest.split_at_mut(8 * self.bloom_words());
        let bloom = entries::<U64<LE>>(bloom);
        let (buckets, chains) = entries::<U32<LE>>(rest).split_at_mut(self.buckets as usize);
        let first = self.undefined as u32 + 1;
        let fields = [self.buckets, first, bloom.len() as u32, BLOOM_SHIFT];
        header.copy_from_slice(fields.map(u32::to_le_bytes).as_flattened());
        // Going backwards, the first symbol seen in a bucket ends its chain, and the last one starts it.
        for (at, &DynamicSymbol { gnu_hash: hash, .. }) in self.hashed().iter().enumerate().rev() {
            let word = &mut bloom[(hash / 64) as usize % bloom.len()];
            word.set(LE, word.get(LE) | 1 << (hash % 64) | 1 << ((hash >> BLOOM_SHIFT) % 64));
            let bucket = &mut buckets[(hash % self.buckets) as usize];
            chains[at].set(LE, hash & !1 | u32::from(bucket.get(LE) == 0));
            bucket.set(LE, first + at as u32);
        }
    }

    /// Fills a zeroed `.hash`, which has a bucket for each symbol.
    pub fn write_elf_hash(&self, section: &mut [u8]) {
        let count = self.count() as u32;
        let (header, rest) = entries::<U32<LE>>(section).split_at_mut(2);
        let (buckets, chains) = rest.split_at_mut(count as usize);
        header.fill(U32::new(LE, count));
        for (index, symbol) in (1..).zip(&self.symbols) {
            let bucket = &mut buckets[(symbol.elf_hash % count) as usize];
            chains[index as usize] = std::mem::replace(bucket, U32::new(LE, index));
        }
    }
}

/// A section as a table.
pub fn entries<T: object::Pod>(bytes: &mut [u8]) -> &mut [T] {
    object::slice_from_all_bytes_mut(bytes).expect("a table is sized in whole entries")
}
