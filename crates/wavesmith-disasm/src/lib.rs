//! Object to text: listings and editable source.
