//! A processor with its settings, and the target IDs that name one.

use std::fmt;
use std::str::FromStr;

use crate::{Generation, PROCESSORS, Processor};

/// How many lanes a wave has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    /// The default from GFX10 on.
    Wave32 = 32,
    /// The only size before GFX10.
    Wave64 = 64,
}

/// What code needs of a mode that the driver sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The processor has no such mode.
    Unsupported,
    /// The code runs either way.
    Any,
    /// The code needs the mode off.
    Off,
    /// The code needs the mode on.
    On,
}

/// A processor with the settings that change how code is assembled or printed.
///
/// It parses from, and displays as, a target ID such as `gfx90a:xnack-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The GPU model.
    pub processor: &'static Processor,
    /// The lanes in a wave, which decide the size of lane masks.
    pub wave_size: WaveSize,
    /// Whether memory accesses are replayed after a page fault.
    pub xnack: Setting,
    /// Whether memory on the chip corrects errors.
    pub sram_ecc: Setting,
    /// Whether 16-bit registers are printed as `v1.l` rather than `v1`.
    pub true16: bool,
    /// Whether source may write `v1.l` and `v1.h`. Plain `v1` is always accepted.
    pub accepts_halves: bool,
    /// Whether a lane mask may be a register pair in wave32 too, as when clang is asked for wave64 on gfx1250.
    pub accepts_wide_masks: bool,
    /// Whether a work-group stays within one compute unit. Only GFX10 and later have the choice.
    pub cu_mode: bool,
    /// Whether a work-group's waves may be split across compute units.
    pub tg_split: bool,
}

impl Target {
    /// The processor with LLVM's defaults.
    pub fn new(processor: &'static Processor) -> Target {
        let setting = |supported| if supported { Setting::Any } else { Setting::Unsupported };
        let generation = processor.generation();
        Target {
            processor,
            wave_size: if generation >= Generation::Gfx10 { WaveSize::Wave32 } else { WaveSize::Wave64 },
            xnack: setting(processor.has_xnack()),
            sram_ecc: setting(processor.has_sram_ecc()),
            true16: generation == Generation::Gfx11,
            accepts_halves: true,
            accepts_wide_masks: false,
            cu_mode: false,
            tg_split: false,
        }
    }

    /// The processor's generation.
    pub fn generation(&self) -> Generation {
        self.processor.generation()
    }

    /// The wave sizes that the processor can run.
    pub fn wave_sizes(&self) -> &'static [WaveSize] {
        match self.processor.version {
            [..10, ..] => &[WaveSize::Wave64],
            [12, 5, _] => &[WaveSize::Wave32],
            _ => &[WaveSize::Wave32, WaveSize::Wave64],
        }
    }

    /// Applies a list in the form of LLVM's `-mattr`, such as `+wavefrontsize64,-xnack`.
    /// As in LLVM, a mode that the processor lacks is left alone.
    pub fn apply_features(&mut self, list: &str) -> Result<(), TargetError> {
        for feature in list.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            let is_on = !feature.starts_with('-');
            let set = |setting: &mut Setting| {
                if *setting != Setting::Unsupported {
                    *setting = if is_on { Setting::On } else { Setting::Off };
                }
            };
            match feature.trim_start_matches(['+', '-']) {
                "xnack" => set(&mut self.xnack),
                "sramecc" => set(&mut self.sram_ecc),
                "wavefrontsize32" if is_on => self.set_wave_size(WaveSize::Wave32)?,
                "wavefrontsize64" if is_on => self.set_wave_size(WaveSize::Wave64)?,
                "real-true16" => self.true16 = is_on && self.generation() >= Generation::Gfx11,
                "cumode" => self.cu_mode = is_on,
                "tgsplit" => self.tg_split = is_on,
                "wavefrontsize16" | "wavefrontsize32" | "wavefrontsize64" if !is_on => {}
                _ => return Err(TargetError::UnknownFeature(feature.to_owned())),
            }
        }
        Ok(())
    }

    /// Sets the wave size, if the processor has it.
    pub fn set_wave_size(&mut self, wave_size: WaveSize) -> Result<(), TargetError> {
        if !self.wave_sizes().contains(&wave_size) {
            return Err(TargetError::UnsupportedWaveSize(self.processor.name, wave_size));
        }
        self.wave_size = wave_size;
        Ok(())
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(id: &str) -> Result<Target, TargetError> {
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or_default();
        let processor = Processor::named(name).ok_or_else(|| TargetError::UnknownProcessor(name.to_owned()))?;
        let mut target = Target::new(processor);
        for part in parts {
            let (setting, value) = match part {
                "xnack+" => (&mut target.xnack, Setting::On),
                "xnack-" => (&mut target.xnack, Setting::Off),
                "sramecc+" => (&mut target.sram_ecc, Setting::On),
                "sramecc-" => (&mut target.sram_ecc, Setting::Off),
                _ => return Err(TargetError::UnknownSetting(part.to_owned())),
            };
            match *setting {
                Setting::Any => *setting = value,
                Setting::Unsupported => return Err(TargetError::UnsupportedSetting(processor.name, part.to_owned())),
                Setting::Off | Setting::On => return Err(TargetError::RepeatedSetting(part.to_owned())),
            }
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.processor.name)?;
        for (name, setting) in [("sramecc", self.sram_ecc), ("xnack", self.xnack)] {
            match setting {
                Setting::On => write!(f, ":{name}+")?,
                Setting::Off => write!(f, ":{name}-")?,
                Setting::Any | Setting::Unsupported => {}
            }
        }
        Ok(())
    }
}

/// Why a target ID names no target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetError {
    /// No processor has this name.
    UnknownProcessor(String),
    /// What follows a colon is no setting.
    UnknownSetting(String),
    /// This processor lacks this setting.
    UnsupportedSetting(&'static str, String),
    /// A mode is set twice.
    RepeatedSetting(String),
    /// A feature list names one that is not supported.
    UnknownFeature(String),
    /// This processor lacks this wave size.
    UnsupportedWaveSize(&'static str, WaveSize),
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TargetError::UnknownProcessor(name) => {
                write!(f, "unknown processor `{name}`")?;
                let names = PROCESSORS.iter().flat_map(|processor| processor.aliases.iter().chain([&processor.name]));
                let distances = names.map(|known| (strsim::damerau_levenshtein(known, &name.to_lowercase()), known));
                match distances.min_by_key(|&(distance, _)| distance) {
                    Some((..=2, nearest)) => write!(f, "; did you mean `{nearest}`?"),
                    _ => write!(f, "; expected a name such as `gfx942` or `gfx1100`"),
                }
            }
            TargetError::UnknownSetting(setting) => {
                write!(f, "unknown target setting `{setting}`; expected `xnack+`, `xnack-`, `sramecc+` or `sramecc-`")
            }
            TargetError::UnknownFeature(feature) => write!(
                f,
                "the feature `{feature}` is not supported; the features are xnack, sramecc, wavefrontsize32, \
                 wavefrontsize64, real-true16, cumode and tgsplit"
            ),
            TargetError::UnsupportedWaveSize(name, size) => write!(f, "{name} has no wave{} mode", *size as u32),
            TargetError::UnsupportedSetting(name, setting) => write!(f, "{name} has no `{setting}` setting"),
            TargetError::RepeatedSetting(setting) => {
                write!(f, "`{setting}` sets a mode that the target ID already set")
            }
        }
    }
}

impl std::error::Error for TargetError {}
