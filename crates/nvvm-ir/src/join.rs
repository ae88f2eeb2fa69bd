//! Joins the PTX of the parts that [`split`](crate::split) made.

use nvvm_sys::ptx::{declared_name, is_name_char};
use rustc_hash::{FxHashMap, FxHashSet};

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
