//! A few pages of macros, called with random parameters.

use fastrand::Rng;

pub fn source(kernels: usize) -> String {
    let mut rng = Rng::with_seed(3);
    let mut text = include_str!("convolution.inc").to_owned();
    for number in 0..kernels {
        let parameters = [
            ("filters", 4..13),
            ("width", 4..11),
            ("lines", 2..7),
            ("padding", 0..2),
            ("packed", 0..2),
            ("pitch", 16..999),
        ];
        for (name, range) in parameters {
            text += &format!(".set {name}, {}\n", rng.u32(range));
        }
        text += &format!("convolution convolve_{number}, reserved={}\n", rng.u32(..64));
    }
    text
}
