//! Edits to the PTX that libnvvm and nvlink return.

mod callees;
mod negation;
mod order;

pub use callees::keep_callees;

/// Rewrites what ptxas, or the one in a driver, would compile wrongly, and what differs from run to run.
pub fn mend(ptx: &str) -> String {
    negation::widen(&order::variables(ptx))
}

/// Whether `c` can be part of an identifier.
pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// The name that a line declares outside any function.
pub fn declared_name(line: &str) -> Option<&str> {
    // A function's result, which may be an array, stands in front of its name.
    let ends: &[char] = if line.contains(".func") { &[';'] } else { &['=', '[', ';'] };
    let head = line.strip_prefix('.')?.split(ends).next()?.trim_end().trim_end_matches(['(', ')']);
    let is_declaration =
        [".func", ".entry", ".global", ".const", ".shared"].iter().any(|kind| line.contains(kind));
    head.rsplit(|c| !is_name_char(c)).next().filter(|_| is_declaration)
}
