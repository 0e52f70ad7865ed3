//! Dual-issue forms, which join the forms of two instructions.

use crate::signature::FormText;

/// One form of an instruction that can be half of a dual one.
pub struct Half<'a> {
    pub name: &'a str,
    pub opcode: u32,
    pub form: FormText,
}

impl Half<'_> {
    fn is_barred_from(&self, place: &str) -> bool {
        self.form.traits.iter().any(|word| word.strip_prefix("half=").is_some_and(|only| only != place))
    }

    /// Its operands, with the fields of one half.
    fn parts(&self, prefix: &str) -> impl Iterator<Item = String> {
        self.form.parts.iter().map(move |part| {
            let field = part.trim_start_matches(['<', '>']);
            let role = &part[..part.len() - field.len()];
            if part.contains(':') { format!("{role}{prefix}{field}") } else { part.clone() }
        })
    }
}

/// The form of two halves, if they can be issued together.
pub fn join(first: &Half, second: &Half) -> Option<FormText> {
    // The shorter format has a bit less for the first opcode.
    let fits = first.opcode < 16 || first.form.format != "VOPD";
    if first.form.format != second.form.format
        || !fits
        || first.is_barred_from("first")
        || second.is_barred_from("second")
    {
        return None;
    }
    let folds = first.form.traits.iter().any(|word| word == "second=folds");
    let second_parts = second
        .parts("y_")
        .map(|part| part.replace("+fold", "") + if folds && part.starts_with("y_src0:") { "+fold" } else { "" });
    Some(FormText {
        format: first.form.format.clone(),
        parts: first.parts("x_").chain([format!("::{}", second.name)]).chain(second_parts).collect(),
        traits: [&first.form.traits[..], &second.form.traits].concat(),
    })
}
