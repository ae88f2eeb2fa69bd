//! Edits to the PTX that libnvvm returns.

mod callees;
mod join;
mod negation;

pub use join::join_ptx;

use crate::Config;

/// Rewrites what ptxas, or the one in a driver, would crash on or compile wrongly.
pub fn guard_ptx(ptx: &str, config: &Config) -> String {
    callees::keep(negation::widen(ptx), config)
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// The name that a line declares outside any function.
fn declared_name(line: &str) -> Option<&str> {
    // A function's result, which may be an array, stands in front of its name.
    let ends: &[char] = if line.contains(".func") { &[';'] } else { &['=', '[', ';'] };
    let head = line.strip_prefix('.')?.split(ends).next()?.trim_end().trim_end_matches(['(', ')']);
    let is_declaration =
        [".func", ".entry", ".global", ".const", ".shared"].iter().any(|kind| line.contains(kind));
    head.rsplit(|c| !is_name_char(c)).next().filter(|_| is_declaration)
}
