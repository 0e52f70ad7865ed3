//! What the fuzz targets share.

use wavesmith_target::{PROCESSORS, Target};

/// Choices that are read from the end of an input, so that an ordinary file serves as a seed.
#[derive(Clone, Copy)]
pub struct Choices {
    processor: u8,
    flags: u8,
}

impl Choices {
    /// Takes the last two bytes.
    pub fn split(input: &[u8]) -> Option<(&[u8], Choices)> {
        let (rest, &[processor, flags]) = input.split_last_chunk()?;
        Some((rest, Choices { processor, flags }))
    }

    /// The wave size comes from the flag that [`Choices::flags`] leaves out.
    pub fn target(self) -> Target {
        let mut target = Target::new(&PROCESSORS[usize::from(self.processor) % PROCESSORS.len()]);
        let sizes = target.wave_sizes();
        target.wave_size = sizes[usize::from(self.flags >> 7) % sizes.len()];
        target
    }

    pub fn flags(self) -> [bool; 7] {
        std::array::from_fn(|bit| self.flags >> bit & 1 == 1)
    }
}
