//! Joins the PTX of the parts that [`split`](crate::split) made.

use ptx_syntax::{Item, ItemKind, Lexer, Span, Token};
use rustc_hash::FxHashSet;

/// One module from the PTX of each part.
pub(crate) fn join_ptx(parts: &[String]) -> String {
    let (mut joined, mut taken) = (String::new(), FxHashSet::default());
    for (number, part) in parts.iter().enumerate() {
        let items: Vec<_> = ptx_syntax::items(part).collect();
        let is_taken = |item: &&Item<'_>| item.name().is_some_and(|name| taken.contains(name));
        // A private name that an earlier part has used, such as that of a helper in libdevice, gets a suffix.
        let renamed: FxHashSet<_> =
            items.iter().filter(|item| !is_shared(item)).filter(is_taken).filter_map(Item::name).collect();
        let mut edits = Vec::new();
        for item in &items {
            let Span { start, end } = item.span;
            // The first part's header and declarations serve all.
            if number > 0 && matches!(item.kind, ItemKind::Other("address_size")) {
                edits = vec![(0..with_blank(part, end), String::new())];
                continue;
            }
            if is_shared(item) && is_taken(&item) {
                edits.push((start..with_blank(part, end), String::new()));
                continue;
            }
            if was_internal(item) {
                edits.push((start..with_blank(part, start + ".visible".len()), String::new()));
            }
            for (span, token) in Lexer::new(&part[start..end]).tokens().take_while(|_| !renamed.is_empty()) {
                if matches!(token, Token::Word(name) if renamed.contains(name)) {
                    edits.push((start + span.end..start + span.end, format!("$part{number}")));
                }
            }
        }
        joined += &ptx_syntax::replace(part, edits);
        taken.extend(items.iter().filter_map(Item::name));
    }
    joined
}

/// Moves `end` past the one space or line break that follows it.
fn with_blank(text: &str, end: usize) -> usize {
    end + usize::from(text[end..].starts_with([' ', '\n']))
}

fn is_shared(item: &Item<'_>) -> bool {
    matches!(item.linkage, Some("visible" | "extern"))
}

/// Whether it is visible only so that other parts could use it. Only our internal names hold a `$`.
fn was_internal(item: &Item<'_>) -> bool {
    let is_kernel = item.function().is_some_and(|function| function.is_kernel);
    item.linkage == Some("visible") && !is_kernel && item.name().is_some_and(|name| name.contains('$'))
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
