//! The flags that choose a target.

use anyhow::{bail, ensure};
use wavesmith::{Target, WaveSize};
use wavesmith_asm::Options;

use crate::llvm::flags::Flags;
use crate::llvm::mc::parse_triple;

/// What follows `-m` or `-mno-`, and the feature that it switches.
const SWITCHES: [(&str, &str); 4] =
    [("cumode", "cumode"), ("tgsplit", "tgsplit"), ("xnack", "xnack"), ("sram-ecc", "sramecc")];
/// Build scripts learn from clang's answer which processors to build for, so it must be the same here.
const DROPPED_PROCESSORS: [&str; 2] = ["gfx940", "gfx941"];

#[derive(Default)]
pub struct TargetFlags {
    triple: Option<String>,
    id: Option<String>,
    is_wave64: bool,
    /// Such as `+cumode`, in order.
    pub features: Vec<String>,
}

impl TargetFlags {
    /// Tells whether the current flag is one of these, and if so takes it.
    pub fn take(&mut self, flags: &mut Flags) -> anyhow::Result<bool> {
        let switch = flags.flag().and_then(|flag| flag.strip_prefix('m')).unwrap_or_default();
        let (sign, switch) = switch.strip_prefix("no-").map_or(('+', switch), |switch| ('-', switch));
        if switch == "wavefrontsize64" {
            self.is_wave64 = sign == '+';
        } else if let Some((_, feature)) = SWITCHES.iter().find(|&&(name, _)| name == switch) {
            self.features.push(format!("{sign}{feature}"));
        } else if let Some(triple) = flags.text(&["target"])? {
            self.triple = Some(triple);
        } else if let Some(id) = flags.text(&["mcpu"])? {
            self.id = Some(id);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn apply(&self, options: &mut Options) -> anyhow::Result<()> {
        options.os = self.triple.as_deref().map(parse_triple).transpose()?;
        match (&self.id, self.features.first()) {
            (Some(id), _) => options.target = Some(self.target(id)?),
            (None, Some(feature)) => bail!("the feature {feature} needs a processor; name one with -mcpu"),
            (None, None) => options.wave_size = self.is_wave64.then_some(WaveSize::Wave64),
        }
        Ok(())
    }

    fn target(&self, id: &str) -> anyhow::Result<Target> {
        let mut target: Target = id.parse()?;
        let name = target.processor.name;
        ensure!(!DROPPED_PROCESSORS.contains(&name), "clang 22 has no {name}; `wavesmith asm` assembles for it");
        // A processor that has only wave32 stays so in clang, but then takes the lane masks of either size.
        target.accepts_wide_masks = self.is_wave64 && target.set_wave_size(WaveSize::Wave64).is_err();
        self.features.iter().try_for_each(|features| target.apply_features(features))?;
        target.accepts_halves = target.true16;
        Ok(target)
    }
}
