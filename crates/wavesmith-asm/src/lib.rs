//! Source to object: expressions, macros, directives and layout.
