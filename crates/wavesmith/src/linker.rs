//! From relocatable objects to a loadable one.

use wavesmith_object::{Input, LinkOptions, Object, Strip};

use crate::{Error, ErrorKind, Result};

/// Links relocatable objects into a loadable code object, as `ld.lld -shared` does. Messages call them `object 0`,
/// `object 1` and so on.
///
/// ```
/// use wavesmith::{Assembler, CodeObject, Format};
///
/// let assembler = Assembler::new().target("gfx942".parse()?).format(Format::Relocatable);
/// let first = assembler.assemble(".globl first\nfirst: s_endpgm")?.bytes;
/// let second = assembler.assemble(".globl second\nsecond: s_endpgm")?.bytes;
/// let loadable = wavesmith::link(&[first, second])?;
/// assert_eq!(CodeObject::parse(&loadable)?.functions().len(), 2);
/// # Ok::<(), wavesmith::Error>(())
/// ```
pub fn link(objects: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
    Linker::new().link(objects)
}

/// How to [`link`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Linker {
    options: LinkOptions,
}

impl Linker {
    /// Links as `ld.lld -shared` does.
    pub fn new() -> Linker {
        Linker::default()
    }

    /// Refuses references to undefined symbols, rather than leave them to the loader.
    pub fn no_undefined(mut self, is_wanted: bool) -> Linker {
        self.options.no_undefined = is_wanted;
        self
    }

    /// Drops the sections that no exported symbol needs.
    pub fn gc_sections(mut self, is_wanted: bool) -> Linker {
        self.options.gc_sections = is_wanted;
        self
    }

    /// Leaves out debug information, and the symbols that a loader does not need.
    pub fn strip(mut self, is_wanted: bool) -> Linker {
        self.options.strip = if is_wanted { Strip::All } else { Strip::Nothing };
        self
    }

    /// Links one object or more.
    pub fn link(&self, objects: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
        if objects.is_empty() {
            return Err(Error::unplaced(ErrorKind::Link, ["there are no objects to link"]));
        }
        let mut parsed = Vec::with_capacity(objects.len());
        for (index, bytes) in objects.iter().enumerate() {
            let name = format!("object {index}");
            let object = Object::parse(bytes.as_ref()).map_err(|error| Error::object(format!("{name}: {error}")))?;
            parsed.push((name, object));
        }
        self.link_parsed(parsed.iter().map(|(name, object)| (name.as_str(), object)))
    }

    pub(crate) fn link_parsed<'a>(
        &self,
        objects: impl IntoIterator<Item = (&'a str, &'a Object<'a>)>,
    ) -> Result<Vec<u8>> {
        let inputs: Vec<_> = objects.into_iter().map(|(name, object)| Input { name, object, lazy: false }).collect();
        wavesmith_object::link(&inputs, &self.options).map_err(|errors| Error::unplaced(ErrorKind::Link, errors.0))
    }
}
