//! Divides a module's kernels into parts that libnvvm compiles at the same time, and joins their PTX.
//!
//! libnvvm uses one core, and its time grows faster than the module. The division depends only on the module, so
//! that every machine makes the same PTX.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::reachable;
use crate::llvm::{Module, Value, ValueKind};
use crate::{Config, DebugLevel, space};

/// The instructions in a part. Starting another libnvvm costs about as much as compiling a fifth of this.
const PART_SIZE: usize = 4000;

/// Some of a module's functions and variables.
pub struct Part {
    pub(crate) members: FxHashSet<Value>,
    /// The internal variables that other parts have too. libnvvm must not assume that it sees all their uses.
    pub(crate) common: FxHashSet<Value>,
}

/// The parts of a module, or none if it is best compiled whole.
pub fn split(module: &Module, config: &Config) -> Vec<Part> {
    let size = |members: &FxHashSet<Value>| -> usize {
        members.iter().filter(|it| it.kind() == ValueKind::Function).map(|it| it.instructions().count()).sum()
    };
    let roots: Vec<_> = module.definitions().into_iter().filter(|function| function.is_external()).collect();
    let whole = size(&module.definitions().into_iter().collect());
    // An even number keeps two cores busy to the end.
    let count = whole.div_ceil(PART_SIZE).min(roots.len()) & !1;
    // Debug info numbers its files across the module, and assembly may name anything that is exported.
    let is_pinned =
        |global: &Value| global.is_external() && global.name().contains('$') && !global.is_declaration();
    // Each part has its own copy of a shared array, and a pointer could lead to a function that uses another part's.
    let by_pointer = module.definitions().into_iter().filter(|function| function.is_address_taken());
    let can_split = config.optimize
        && reachable(by_pointer).iter().all(|it| it.ty().address_space() != space::SHARED)
        && config.debug == DebugLevel::None
        && roots.iter().all(|root| root.is_kernel())
        && !module.globals().iter().any(is_pinned);
    if count < 2 || !can_split {
        return Vec::new();
    }

    let mut kernels: Vec<_> = roots.iter().map(|&root| FxHashSet::from_iter(reachable([root]))).collect();
    kernels.sort_by_cached_key(|members| Reverse(size(members)));
    let exported =
        FxHashSet::from_iter(reachable(module.globals().into_iter().filter(|global| global.is_external())));
    let mut parts = vec![(0, exported); count];
    for members in kernels {
        let lightest = parts.iter_mut().min_by_key(|part| part.0).expect("there are several parts");
        lightest.0 += size(&members);
        lightest.1.extend(members);
    }
    // Functions that several parts call are compiled in each.
    if parts.iter().map(|part| size(&part.1)).sum::<usize>() > whole + whole / 3 {
        return Vec::new();
    }
    let is_common = |global: &Value| {
        !global.is_external()
            && global.ty().address_space() != space::SHARED
            && parts.iter().filter(|part| part.1.contains(global)).count() > 1
    };
    let common: FxHashSet<_> = module.globals().into_iter().filter(is_common).collect();
    parts.into_iter().map(|(_, members)| Part { members, common: common.clone() }).collect()
}

fn is_name_char(c: char) -> bool {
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

/// One module from the PTX of each part.
pub fn join_ptx(parts: &[String]) -> String {
    let (mut joined, mut taken) = (String::new(), FxHashSet::default());
    for (number, part) in parts.iter().enumerate() {
        let is_shared = |line: &str| line.starts_with(".visible") || line.starts_with(".extern");
        // A private name that an earlier part has used, such as that of a helper in libdevice, gets a suffix.
        let private = part.lines().filter(|line| !is_shared(line)).filter_map(declared_name);
        let renamed: FxHashMap<_, _> = private
            .filter(|name| taken.contains(name))
            .map(|name| (name, format!("{name}$part{number}")))
            .collect();
        let mut lines = part.lines();
        if number > 0 {
            lines.find(|line| line.starts_with(".address_size"));
        }
        while let Some(line) = lines.next() {
            if is_shared(line) && declared_name(line).is_some_and(|name| taken.contains(name)) {
                // The first part's declaration serves all. That of a function takes several lines.
                if !line.ends_with(';') {
                    lines.find(|line| line.ends_with(';'));
                }
                continue;
            }
            // Only our internal names hold a `$`.
            let was_internal =
                declared_name(line).is_some_and(|name| name.contains('$')) && !line.contains(".entry");
            let line = line.strip_prefix(".visible ").filter(|_| was_internal).unwrap_or(line);
            for piece in line.split_inclusive(|c| !is_name_char(c)) {
                let word = piece.trim_end_matches(|c| !is_name_char(c));
                joined.push_str(renamed.get(word).map_or(word, String::as_str));
                joined.push_str(&piece[word.len()..]);
            }
            joined.push('\n');
        }
        taken.extend(part.lines().filter_map(declared_name));
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_shares_visible_names_and_separates_private_ones() {
        let part = |kernel: &str| {
            format!(
                ".version 9.0\n.address_size 64\n.extern .func  (.param .b32 r) vprintf\n(\n\t.param .b64 a\n)\n;\n\
                 .visible .global .align 4 .b8 rt$LOCK[4];\n.global .align 4 .b8 table[2] = {{1, 2}};\n\
                 .visible .entry {kernel}(\n)\n{{\n\tmov.u64 %rd1, table;\n\tmov.u64 %rd2, rt$LOCK;\n}}\n"
            )
        };
        let second = ".global .align 4 .b8 table$part1[2] = {1, 2};\n\
                      .visible .entry b(\n)\n{\n\tmov.u64 %rd1, table$part1;\n\tmov.u64 %rd2, rt$LOCK;\n}\n";
        assert_eq!(
            join_ptx(&[part("a"), part("b")]),
            part("a").replace(".visible .global", ".global") + second
        );
    }
}
