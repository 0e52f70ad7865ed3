//! The tree as YAML, laid out as LLVM does it.

use std::borrow::Cow;
use std::fmt::Write;

use crate::metadata::value::yaml_11_boolean;
use crate::metadata::{Node, Value};

/// Values start this far after the start of their key, where the key leaves room.
const VALUE_COLUMN: usize = 17;

impl Node<'_> {
    /// One YAML document. No string in it can end a line or the block, or start a comment, in wavesmith or in LLVM.
    pub fn to_yaml(&self) -> String {
        let mut yaml = String::from("---\n");
        block(self, 0, &mut yaml);
        yaml + "...\n"
    }
}

/// Writes a node from the current position to the end of its last line. Further lines are indented by `indent`.
fn block(node: &Node<'_>, indent: usize, yaml: &mut String) {
    let start_line = |index: usize, yaml: &mut String| pad(yaml, if index == 0 { 0 } else { indent });
    match &node.value {
        Value::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_line(index, yaml);
                yaml.push_str("- ");
                block(item, indent + 2, yaml);
            }
        }
        Value::Map(entries) if !entries.is_empty() => {
            for (index, [key, value]) in entries.iter().enumerate() {
                start_line(index, yaml);
                entry(key, value, indent, yaml);
            }
        }
        value => {
            inline(value, yaml);
            yaml.push('\n');
        }
    }
}

fn entry(key: &Node<'_>, value: &Node<'_>, indent: usize, yaml: &mut String) {
    let start = yaml.len();
    inline(&key.value, yaml);
    yaml.push(':');
    if !value.items().is_empty() || matches!(&value.value, Value::Map(entries) if !entries.is_empty()) {
        yaml.push('\n');
        pad(yaml, indent + 2);
    } else {
        pad(yaml, VALUE_COLUMN.saturating_sub(yaml.len() - start).max(1));
    }
    block(value, indent + 2, yaml);
}

fn pad(yaml: &mut String, spaces: usize) {
    yaml.extend(std::iter::repeat_n(' ', spaces));
}

/// Writes a scalar, or an empty list or map. A list or map that is a key has no YAML here, and is written as empty.
fn inline(value: &Value<'_>, yaml: &mut String) {
    // Writing to a string cannot fail.
    match value {
        Value::Signed(number) => _ = write!(yaml, "{number}"),
        Value::Unsigned(number) => _ = write!(yaml, "{number}"),
        Value::Nil => yaml.push_str("!nil ~"),
        Value::Bool(value) => _ = write!(yaml, "{value}"),
        Value::Float(number) => _ = write!(yaml, "{number:?}"),
        Value::String(text) => string(text, yaml),
        Value::List(_) => yaml.push_str("[]"),
        Value::Map(_) => yaml.push_str("{}"),
    }
}

fn string(bytes: &[u8], yaml: &mut String) {
    // LLVM also takes hexadecimal floats, `nan(...)` and text that starts with a NUL for numbers.
    let may_be_number =
        matches!(bytes.trim_ascii_start(), [..b' ' | b'0' | b'+' | b'-', ..] | [b'n' | b'N', _, _, b'(', ..]);
    if may_be_number
        || yaml_11_boolean(bytes).is_some()
        || !matches!(Value::infer(Cow::Borrowed(bytes)), Value::String(_))
    {
        yaml.push_str("!str ");
    }
    let text = String::from_utf8_lossy(bytes);
    if is_plain(bytes) {
        return yaml.push_str(&text);
    }
    yaml.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => yaml.extend(['\\', character]),
            '\n' => yaml.push_str("\\n"),
            ' '..='~' => yaml.push(character),
            '\0'..='\u{ffff}' => _ = write!(yaml, "\\u{:04x}", u32::from(character)),
            _ => _ = write!(yaml, "\\U{:08x}", u32::from(character)),
        }
    }
    yaml.push('"');
}

/// Whether text is safe without quotes, also as the first word of a line.
fn is_plain(text: &[u8]) -> bool {
    let is_safe = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b' ');
    let has_safe_start = matches!(text, [b'.', b'a'..=b'z', ..] | [b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z', ..]);
    has_safe_start && text.iter().all(is_safe) && !text.ends_with(b" ") && !text.starts_with(b".end")
}
