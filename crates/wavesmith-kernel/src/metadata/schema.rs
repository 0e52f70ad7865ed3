//! The keys that HSA metadata must have, and the types of those it may have. Other keys are kept as they are.

use std::mem;

use wavesmith_isa::{Error, nearest};

use super::{Node, Value};
use Presence::*;
use Type::*;

#[derive(Clone, Copy)]
enum Type {
    Integer,
    Boolean,
    Text,
    OneOf(&'static [&'static str]),
    /// A list of exactly this many integers.
    Integers(usize),
    ListOf(&'static Type),
    /// A map, with what to call it.
    Record(&'static str, &'static [Key]),
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
}

/// A record's keys are in the order of a note, so that one pass matches them with a map's.
type Key = (&'static str, Presence, Type);

#[rustfmt::skip]
const ROOT: Type = Record("the metadata", &[
    ("amdhsa.kernels", Required, ListOf(&KERNEL)),
    ("amdhsa.printf",  Optional, ListOf(&Text)),
    ("amdhsa.version", Required, Integers(2)),
]);

#[rustfmt::skip]
const KERNEL: Type = Record("this kernel's metadata", &[
    (".args",                       Optional, ListOf(&ARGUMENT)),
    (".cluster_dims",               Optional, Integers(3)),
    (".device_enqueue_symbol",      Optional, Text),
    (".group_segment_fixed_size",   Required, Integer),
    (".kernarg_segment_align",      Required, Integer),
    (".kernarg_segment_size",       Required, Integer),
    (".language",                   Optional, OneOf(&["OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"])),
    (".language_version",           Optional, Integers(2)),
    (".max_flat_workgroup_size",    Required, Integer),
    (".name",                       Required, Text),
    (".private_segment_fixed_size", Required, Integer),
    (".reqd_workgroup_size",        Optional, Integers(3)),
    (".sgpr_count",                 Required, Integer),
    (".sgpr_spill_count",           Optional, Integer),
    (".symbol",                     Required, Text),
    (".uniform_work_group_size",    Optional, Integer),
    (".uses_dynamic_stack",         Optional, Boolean),
    (".vec_type_hint",              Optional, Text),
    (".vgpr_count",                 Required, Integer),
    (".vgpr_spill_count",           Optional, Integer),
    (".wavefront_size",             Required, Integer),
    (".workgroup_processor_mode",   Optional, Integer),
    (".workgroup_size_hint",        Optional, Integers(3)),
]);

#[rustfmt::skip]
const ARGUMENT: Type = Record("this argument's metadata", &[
    (".access",        Optional, ACCESS),
    (".actual_access", Optional, ACCESS),
    (".address_space", Optional, OneOf(&["global", "constant", "local", "private", "generic", "region"])),
    (".is_const",      Optional, Boolean),
    (".is_pipe",       Optional, Boolean),
    (".is_restrict",   Optional, Boolean),
    (".is_volatile",   Optional, Boolean),
    (".name",          Optional, Text),
    (".offset",        Required, Integer),
    (".pointee_align", Optional, Integer),
    (".size",          Required, Integer),
    (".type_name",     Optional, Text),
    (".value_kind",    Required, VALUE_KIND),
]);

const ACCESS: Type = OneOf(&["read_only", "write_only", "read_write"]);

#[rustfmt::skip]
const VALUE_KIND: Type = OneOf(&[
    "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
    "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size",
    "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
]);

/// Checks a tree from YAML. Text that a tag kept from being an integer or a boolean becomes one where one is due.
pub(super) fn verify(root: &mut Node<'_>) -> Result<(), Error> {
    check(root, ROOT, "")
}

fn check(node: &mut Node<'_>, expected: Type, key: &str) -> Result<(), Error> {
    if let (Integer | Boolean, Value::String(text)) = (expected, &mut node.value) {
        node.value = Value::infer(mem::take(text));
    }
    match (expected, &mut node.value) {
        (Integer, Value::Signed(_) | Value::Unsigned(_)) | (Boolean, Value::Bool(_)) | (Text, Value::String(_)) => {
            Ok(())
        }
        (OneOf(names), Value::String(text)) if names.iter().any(|name| name.as_bytes() == &**text) => Ok(()),
        (Integers(count), Value::List(items)) if items.len() == count => {
            items.iter_mut().try_for_each(|item| check(item, Integer, key))
        }
        (ListOf(each), Value::List(items)) => items.iter_mut().try_for_each(|item| check(item, *each, key)),
        (Record(name, keys), Value::Map(entries)) => match check_entries(entries, keys)? {
            true => Ok(()),
            false => Err(missing_keys(node, name, keys)),
        },
        _ => Err(mismatch(node, expected, key)),
    }
}

/// Checks the known keys' values, and tells whether every required key is there.
fn check_entries(entries: &mut [[Node<'_>; 2]], keys: &[Key]) -> Result<bool, Error> {
    let mut missing = keys.iter().filter(|&&(_, presence, _)| presence == Required).count();
    let mut rest = keys;
    for [name, value] in entries {
        if let Some(at) = rest.iter().position(|(key, ..)| name.as_bytes() == Some(key.as_bytes())) {
            let (key, presence, expected) = rest[at];
            check(value, expected, key)?;
            missing -= usize::from(presence == Required);
            rest = &rest[at + 1..];
        }
    }
    Ok(missing == 0)
}

#[cold]
fn missing_keys(map: &Node<'_>, name: &str, keys: &[Key]) -> Error {
    let is_missing = |&&(key, presence, _): &&Key| presence == Required && map.get(key).is_none();
    let missing: Vec<_> = keys.iter().filter(is_missing).map(|&(key, ..)| key).collect();
    let error = Error::new(map.span(), format!("{name} lacks `{}`", missing.join("`, `")));
    let Value::Map(entries) = &map.value else { return error };
    let misspelt = entries.iter().find_map(|[key, _]| {
        let written = key.as_bytes().filter(|&written| keys.iter().all(|(known, ..)| known.as_bytes() != written))?;
        Some((key.span(), nearest(str::from_utf8(written).ok()?, missing.iter().copied())?))
    });
    misspelt.into_iter().fold(error, |error, (span, key)| error.label(span, format!("did you mean `{key}`?")))
}

#[cold]
fn mismatch(node: &Node<'_>, expected: Type, key: &str) -> Error {
    let wanted = match expected {
        Integer => "an integer".to_owned(),
        Boolean => "`true` or `false`".to_owned(),
        Text => "text".to_owned(),
        OneOf(_) => "a known name".to_owned(),
        Integers(count) => format!("a list of {count} integers"),
        ListOf(_) => "a list".to_owned(),
        Record(..) => "a map of keys and values".to_owned(),
    };
    let place = if key.is_empty() { "the metadata".to_owned() } else { format!("`{key}`") };
    let error = Error::new(node.span(), format!("expected {wanted} in {place}, found {}", node.value.describe()));
    match (expected, &node.value) {
        (OneOf(names), _) => error.help(
            match node.as_bytes().and_then(|text| nearest(str::from_utf8(text).ok()?, names.iter().copied())) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("the names are `{}`", names.join("`, `")),
            },
        ),
        (Text, Value::Signed(_) | Value::Unsigned(_) | Value::Float(_) | Value::Bool(_)) => {
            error.help("write `!str` before it to keep it as text; quotes alone do not")
        }
        (Integer, Value::String(_)) => {
            error.help("metadata is YAML, so symbols and expressions are not evaluated in it")
        }
        _ => error,
    }
}
