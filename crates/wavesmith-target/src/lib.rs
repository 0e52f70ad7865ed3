//! Which GPU code is for: the processors, and the settings that go with one.

mod processor;
mod target;

pub use processor::{Generation, InstructionSet, PROCESSORS, Processor};
pub use target::{Setting, Target, TargetError, WaveSize};
