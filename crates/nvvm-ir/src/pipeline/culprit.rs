//! Finds the function of a module that makes libnvvm fail, by emptying the others.

use std::ops::Range;

/// The name of one function that is enough for `fails` to hold. It calls `fails` about twice per halving.
pub(super) fn find(ir: &str, fails: impl Fn(&str) -> bool) -> Option<String> {
    // The printer starts each definition, and ends it with `}`, on a line of its own.
    let mut parts = ir.split("\ndefine ");
    let head = parts.next()?;
    let functions: Vec<_> =
        parts.filter_map(|part| Some((part.split_once('\n')?.0, part, part.split_once("\n}")?.1))).collect();
    let keeping = |kept: &Range<usize>| {
        let text = functions.iter().enumerate().map(|(index, (signature, whole, after))| {
            match kept.contains(&index) {
                // An internal function that is no longer called would be dropped unseen.
                true => format!("\ndefine {}", whole.trim_start_matches("internal ")),
                false => format!("\ndefine {signature}\n  unreachable\n}}{after}"),
            }
        });
        head.to_owned() + &text.collect::<String>()
    };
    let mut suspects = 0..functions.len();
    if fails(&keeping(&(0..0))) {
        return None;
    }
    while suspects.len() > 1 {
        let middle = suspects.start.midpoint(suspects.end);
        suspects =
            [suspects.start..middle, middle..suspects.end].into_iter().find(|half| fails(&keeping(half)))?;
    }
    let (_, name) = functions.get(suspects.start)?.0.split_once('@')?;
    Some(name.split('(').next()?.to_owned())
}
