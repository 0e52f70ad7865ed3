//! What is wrong with a kernel's declarations.

use std::fmt;

use wavesmith_isa::{Bank, Error, Span};

use crate::descriptor::Field;
use crate::metadata::Property;

/// The part of a kernel that a [`Fault`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The descriptor as a whole.
    Descriptor,
    Field(Field),
    /// A number in the kernel's metadata, and the field that it goes with.
    Property(Property, Field),
    /// A place in the metadata's YAML.
    Metadata(Span),
    /// The code names more registers of `bank` than `field` allocates.
    Registers {
        bank: Bank,
        field: Field,
    },
}

/// A fault in values, which the caller knows where to find in source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub subject: Subject,
    pub message: String,
    /// The strict rule that refuses this, where LLVM accepts it.
    pub rule: Option<&'static str>,
    pub help: Option<String>,
}

impl Fault {
    #[cold]
    pub(crate) fn new(subject: Subject, message: impl Into<String>) -> Fault {
        Fault { subject, message: message.into(), rule: None, help: None }
    }

    pub(crate) fn strict(self, rule: &'static str) -> Fault {
        Fault { rule: Some(rule), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Fault {
        Fault { help: Some(help.into()), ..self }
    }

    /// The fault as an error at `span`.
    pub fn at(self, span: Span) -> Error {
        let error = Error::new(span, self.message);
        let error = self.rule.into_iter().fold(error, Error::strict);
        self.help.into_iter().fold(error, Error::help)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
