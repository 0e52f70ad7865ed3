//! From an instruction's signature to its forms, each still as words of the tables' notation.

use std::collections::HashMap;

use crate::scope::View;
use crate::source::{Fault, Row, Tables, call};
use crate::valu;

/// One way to encode an instruction.
#[derive(Clone)]
pub struct FormText {
    pub format: String,
    /// Operands, modifiers and fixed fields.
    pub parts: Vec<String>,
    pub traits: Vec<String>,
}

impl FormText {
    pub fn new(format: &str, mut words: Vec<String>) -> FormText {
        let traits = words.iter().position(|word| word == ";").map_or(Vec::new(), |at| words.split_off(at));
        FormText { format: format.to_owned(), parts: words, traits: traits.into_iter().skip(1).collect() }
    }
}

pub struct Signatures<'a> {
    rows: HashMap<&'a str, Vec<&'a Row>>,
}

impl<'a> Signatures<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        let mut rows = HashMap::<_, Vec<_>>::new();
        for row in tables.section("signatures") {
            rows.entry(row.name()).or_default().push(row);
        }
        Signatures { rows }
    }

    /// The forms of an instruction in `section`, in the order in which the assembler tries them.
    pub fn forms(&self, section: &str, signature: &str, traits: &[String], view: View) -> Result<Vec<FormText>, Fault> {
        let (switches, traits): (Vec<_>, Vec<_>) = traits.iter().cloned().partition(|word| !word.contains('='));
        let mut forms = match signature.split_once('=').filter(|_| !signature.contains('(')) {
            Some((results, sources)) if section.starts_with("VOP") => {
                valu::forms(section, results, sources, &switches, view)?
            }
            Some((result, sources)) => self.expand(section, &format!("{section}({result},{sources})"), view)?,
            None => self.expand(section, signature, view)?,
        };
        for form in &mut forms {
            form.traits.extend_from_slice(&traits);
        }
        Ok(forms)
    }

    fn expand(&self, section: &str, signature: &str, view: View) -> Result<Vec<FormText>, Fault> {
        let (name, arguments) = call(signature);
        let name = if name == "%" { section } else { name };
        let arguments = split_arguments(arguments);
        let mut forms = Vec::new();
        for row in self.rows.get(name).ok_or_else(|| format!("there is no signature `{name}`"))? {
            row.blame(|| {
                let words: Vec<_> = row.words.iter().map(|word| substitute(word, &arguments)).collect();
                match &words[..] {
                    [_, scope, ..] if !view.is(scope)? => {}
                    [_, _, arrow, callee, rest @ ..] if arrow == "->" => {
                        let traits = view.select(rest.iter().skip(1).map(String::as_str))?;
                        for mut form in self.expand(section, callee, view)? {
                            form.traits.extend_from_slice(&traits);
                            forms.push(form);
                        }
                    }
                    [_, _, format, rest @ ..] => {
                        forms.push(FormText::new(format, view.select(rest.iter().map(String::as_str))?));
                    }
                    _ => return Err("a signature needs a scope and a format".into()),
                }
                Ok(())
            })?;
        }
        Ok(forms)
    }
}

/// Splits at the commas that are outside brackets.
fn split_arguments(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    };
    text.split(separates).collect()
}

fn substitute(word: &str, arguments: &[&str]) -> String {
    let mut pieces = word.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let index = piece.chars().next().and_then(|digit| digit.to_digit(10)).unwrap_or(0) as usize;
        text += arguments.get(index.wrapping_sub(1)).unwrap_or(&"");
        text += piece.get(1..).unwrap_or_default();
    }
    text
}
