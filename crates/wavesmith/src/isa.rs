//! One target's instructions.

use std::str::FromStr;

use crate::{Instructions, Target, TargetError};

/// The instructions of one target. It costs nothing to make or to copy, and parses from a target ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(wavesmith_isa::Isa);

impl Isa {
    /// The instructions of this target, at its wave size.
    pub fn new(target: Target) -> Isa {
        Isa(wavesmith_isa::Isa::new(target))
    }

    /// The target that it was made for.
    pub fn target(&self) -> Target {
        *self.0.target()
    }

    /// Whether the target has this instruction. With a suffix such as `_dpp`, it must have that form.
    ///
    /// ```
    /// let (cdna, rdna): (wavesmith::Isa, wavesmith::Isa) = ("gfx942".parse()?, "gfx1100".parse()?);
    /// assert!(cdna.has("v_mfma_f32_16x16x16_f16") && !rdna.has("v_mfma_f32_16x16x16_f16"));
    /// assert!(cdna.has("v_add_f32_sdwa") && !rdna.has("v_add_f32_sdwa"));
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn has(&self, mnemonic: &str) -> bool {
        self.0.mnemonic(mnemonic.as_bytes()).is_some()
    }

    /// Every mnemonic that the target has, older spellings too, without suffixes and in alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = &'static str> {
        self.0.mnemonics()
    }

    /// Decodes machine code whose first byte is at `address`.
    ///
    /// ```
    /// use wavesmith::{Isa, Role};
    ///
    /// let add = "gfx942".parse::<Isa>()?.decode(&[0x01, 0x02, 0x00, 0x80], 0).next().unwrap()?;
    /// assert_eq!(add.to_string(), "s_add_u32 s0, s1, s2");
    /// let written: Vec<_> = add.operands().filter(|it| it.role == Role::Write).map(|it| it.field).collect();
    /// assert_eq!(written, ["sdst", "scc"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn decode<'a>(&self, code: &'a [u8], address: u64) -> Instructions<'a> {
        Instructions::new(self.0, code, address)
    }
}

impl FromStr for Isa {
    type Err = TargetError;

    fn from_str(target_id: &str) -> Result<Isa, TargetError> {
        target_id.parse().map(Isa::new)
    }
}
