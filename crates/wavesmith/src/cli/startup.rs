//! Keeps libgcc_s and libm out of the program. Loading them takes about a fifth of a small run.

#![allow(unsafe_code)]

// The unwinder, as `-static-libgcc` would link it.
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

/// All that the program needs of libm, for the estimates of progress bars.
// SAFETY: this has the signature and the meaning of the C function whose name it takes.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
