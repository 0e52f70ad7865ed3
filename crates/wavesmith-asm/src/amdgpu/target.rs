//! What the code is for: the processor, the runtime and the code object version.

use wavesmith_isa::{Cursor, Error, Span};
use wavesmith_kernel::metadata::NoteKind;
use wavesmith_object::{Header, Os};
use wavesmith_target::{Setting, Target, WaveSize};

use super::{builtins, metadata};
use crate::Result;
use crate::assembler::{Assembler, Flow};
use crate::syntax::Syntax;

const DEFAULT_VERSION: u8 = 6;

const OS_NAMES: [(Os, &str); 4] =
    [(Os::Hsa, "amdhsa"), (Os::Pal, "amdpal"), (Os::Mesa, "mesa3d"), (Os::None, "unknown")];

#[derive(Default)]
pub struct Platform {
    pub os: Os,
    version: u8,
    /// Whether a whole triple and target have been given, so that `.amdgcn_target` can only repeat them.
    is_settled: bool,
    header: Option<Header>,
}

impl Platform {
    /// Whether kernels start with an `amd_kernel_code_t`.
    pub fn is_legacy(&self) -> bool {
        self.os != Os::Hsa || self.version == 2
    }
}

/// Runs before the first line.
pub fn start(assembler: &mut Assembler<'_>) {
    let options = assembler.options;
    assembler.amdgpu.platform = Platform {
        os: options.os.unwrap_or_default(),
        version: options.code_object_version.unwrap_or(DEFAULT_VERSION),
        is_settled: options.os.is_some() && options.target.is_some(),
        header: None,
    };
    builtins::define_version(assembler);
    if let Some(target) = options.target {
        choose(assembler, target);
    }
}

fn choose(assembler: &mut Assembler<'_>, mut target: Target) {
    let wanted = assembler.options.wave_size.filter(|_| assembler.isa.is_none());
    // Builds that give a triple also give one wave size for all their processors, which LLVM ignores where it must.
    if let Some(Err(cause)) = wanted.map(|wave_size| target.set_wave_size(wave_size))
        && assembler.options.os.is_none()
    {
        assembler.report_unplaced(Error::new(0..0, cause.to_string()));
    }
    assembler.set_target(target);
    builtins::define_for_target(assembler, &target);
}

/// The ELF header; `None` without a target.
pub fn header(assembler: &Assembler<'_>) -> Option<Header> {
    let Platform { os, version, header, .. } = assembler.amdgpu.platform;
    Some(header.unwrap_or(Header::new(assembler.target()?, os, version)))
}

/// A target as `.amdgcn_target` writes it: `amdgcn-VENDOR-OS-ENVIRONMENT-TARGET`.
struct Written {
    os: Os,
    target: Target,
    text: String,
    span: Span,
}

impl Written {
    fn parse(cursor: &mut Cursor<'_>) -> Result<Written> {
        let start = cursor.start();
        let text = String::from_utf8_lossy(&cursor.string()?).into_owned();
        let span = cursor.since(start);
        let error = |message: String| Error::new(span.clone(), message);
        let ["amdgcn", _vendor, os, _environment, id] = text.splitn(5, '-').collect::<Vec<_>>()[..] else {
            return Err(error("expected a triple and a target, such as `amdgcn-amd-amdhsa--gfx942`".into()));
        };
        let known = OS_NAMES.iter().find(|&&(_, name)| name == os).map(|&(os, _)| os);
        let os = known.or(os.is_empty().then_some(Os::None)).ok_or_else(|| {
            error(format!("unknown runtime `{os}`; expected `amdhsa`, `amdpal`, `mesa3d` or `unknown`"))
        })?;
        let target = id.parse().map_err(|cause| match id.contains('+') && !id.contains(':') {
            true => error(format!("{cause}")).help("settings now follow a colon, as in `gfx906:sramecc+:xnack-`"),
            false => error(format!("{cause}")),
        })?;
        Ok(Written { os, target, text, span })
    }

    /// Refuses this unless it names the target that is in force. Only HSA spells out the settings.
    fn check_matches(&self, os: Os, target: &Target) -> Result {
        let settings = |target: &Target| (os == Os::Hsa).then_some((target.xnack, target.sram_ecc));
        if (self.os, self.target.processor, settings(&self.target)) == (os, target.processor, settings(target)) {
            return Ok(());
        }
        let os = OS_NAMES.iter().find(|&&(known, _)| known == os).map_or("", |&(_, name)| name);
        let message = format!("this names `{}`, but the target is `amdgcn-amd-{os}--{target}`", self.text);
        Err(Error::new(self.span.clone(), message))
    }
}

pub fn amdgcn_target(assembler: &mut Assembler<'_>, _: &Span, cursor: &mut Cursor<'_>) -> Result {
    let mut written = Written::parse(cursor).inspect_err(|_| {
        if assembler.isa.is_none() {
            assembler.flow = Flow::Stop;
        }
    })?;
    let mut target = assembler.target().copied().unwrap_or(written.target);
    let platform = &mut assembler.amdgpu.platform;
    if platform.is_settled {
        return written.check_matches(platform.os, &target);
    }
    if target.processor == written.target.processor {
        share(&mut target.xnack, &mut written.target.xnack);
        share(&mut target.sram_ecc, &mut written.target.sram_ecc);
    }
    written.check_matches(assembler.options.os.unwrap_or(written.os), &target)?;
    (platform.os, platform.is_settled) = (written.os, true);
    choose(assembler, target);
    Ok(())
}

/// Gives a setting that only one side names to the other.
fn share(first: &mut Setting, second: &mut Setting) {
    match (*first, *second) {
        (Setting::Any, named) | (named, Setting::Any) => (*first, *second) = (named, named),
        _ => {}
    }
}

pub fn amd_amdgpu_isa(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let (isa, written) = (assembler.require_isa(span)?, Written::parse(cursor)?);
    written.check_matches(assembler.amdgpu.platform.os, isa.target())?;
    metadata::emit_note(assembler, NoteKind::ISA_NAME, written.text.as_bytes());
    Ok(())
}

pub fn code_object_version(assembler: &mut Assembler<'_>, _: &Span, cursor: &mut Cursor<'_>) -> Result {
    let version = assembler.constant_in(cursor, "the code object version", 2, DEFAULT_VERSION.into())?;
    assembler.amdgpu.platform.version = version as u8;
    Ok(())
}

pub fn wave_size(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let (mut target, start) = (*assembler.require_isa(span)?.target(), cursor.start());
    let chosen = match assembler.constant(cursor)? {
        32 => target.set_wave_size(WaveSize::Wave32).map_err(|cause| cause.to_string()),
        64 => target.set_wave_size(WaveSize::Wave64).map_err(|cause| cause.to_string()),
        lanes => Err(format!("a wave has 32 or 64 lanes, not {lanes}")),
    };
    chosen.map_err(|message| Error::new(cursor.since(start), message))?;
    assembler.set_target(target);
    Ok(())
}

pub fn elf_header(assembler: &mut Assembler<'_>, _: &Span, cursor: &mut Cursor<'_>) -> Result {
    let os_abi = assembler.constant_in(cursor, "the OS ABI", 0, u8::MAX.into())? as u8;
    cursor.expect(b',')?;
    let abi_version = assembler.constant_in(cursor, "the ABI version", 0, u8::MAX.into())? as u8;
    cursor.expect(b',')?;
    let flags = assembler.constant_in(cursor, "the word of flags", 0, u32::MAX.into())? as u32;
    assembler.amdgpu.platform.header = Some(Header { os_abi, abi_version, flags });
    Ok(())
}
