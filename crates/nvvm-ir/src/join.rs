//! Joins PTX modules that were compiled apart.

use ptx_syntax::{Item, ItemKind, Lexer, Span, Token};
use rustc_hash::FxHashMap;

use crate::threads::on_threads;

/// The PTX of some of a module.
pub(crate) struct Part<'a> {
    pub(crate) text: &'a str,
    /// The joined module's name for each variable that is one with other parts', and has another name in this.
    pub(crate) aliases: FxHashMap<&'a str, &'a str>,
}

impl<'a> Part<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, aliases: FxHashMap::default() }
    }

    /// The joined module's name for an item that other parts may have too.
    fn shared_name(&self, item: &Item<'a>) -> Option<&'a str> {
        let name = item.name()?;
        self.aliases.get(name).copied().or(matches!(item.linkage, Some("visible" | "extern")).then_some(name))
    }

    /// What declares a function that is defined here for other parts.
    fn heading(&self, item: &Item<'_>) -> Option<&'a str> {
        item.function().filter(|function| function.body.is_some() && !function.is_kernel)?;
        self.text[item.span.clone()].strip_prefix(".visible ")?.split('{').next()
    }

    /// The alignment of a variable, and where that number stands.
    fn alignment(&self, item: &Item<'_>) -> Option<(u64, Span)> {
        let ItemKind::Variable(_) = item.kind else { return None };
        let tokens = Lexer::new(&self.text[item.span.clone()]).tokens().take(4);
        let (span, Token::Number(bytes)) =
            tokens.skip_while(|(_, it)| *it != Token::Directive("align")).nth(1)?
        else {
            return None;
        };
        Some((bytes.parse().ok()?, item.span.start + span.start..item.span.start + span.end))
    }
}

/// One module from the PTX of each part. Of an item that several have, the first serves all.
pub(crate) fn join_ptx(parts: &[Part<'_>]) -> String {
    let items = on_threads(parts, |part| Vec::from_iter(ptx_syntax::items(part.text)));
    let parts: Vec<_> = parts.iter().zip(&items).enumerate().collect();
    // An optimiser may have raised a variable's alignment in any part.
    let (mut alignments, mut headings) = (FxHashMap::<&str, u64>::default(), FxHashMap::default());
    let mut first_parts = FxHashMap::default();
    for &(number, (part, items)) in &parts {
        for item in items {
            let shared = part.shared_name(item);
            if let Some(name) = shared.or(item.name()) {
                first_parts.entry(name).or_insert(number);
            }
            if let Some(name) = shared {
                let most = alignments.entry(name).or_default();
                *most = part.alignment(item).map_or(0, |(bytes, _)| bytes).max(*most);
                headings.extend(part.heading(item).map(|heading| (name, heading)));
            }
        }
    }

    let texts = on_threads(&parts, |&(number, (part, items))| {
        let is_taken = |name: &str| first_parts[name] < number;
        let text = part.text;
        // A private name that another part has, such as that of a helper in libdevice, gets a suffix.
        let private = items.iter().filter(|item| part.shared_name(item).is_none()).filter_map(Item::name);
        let clashing = private.filter(|name| is_taken(name) || alignments.contains_key(name));
        let mut renamed: FxHashMap<_, _> =
            clashing.map(|name| (name, format!("{name}$part{number}"))).collect();
        renamed.extend(part.aliases.iter().map(|(&alias, &name)| (alias, name.to_owned())));
        let mut edits = Vec::new();
        for item in items {
            let (Span { start, end }, shared) = (item.span.clone(), part.shared_name(item));
            // The first part's header and declarations serve all.
            if number > 0 && matches!(item.kind, ItemKind::Other("address_size")) {
                edits = vec![(0..with_blank(text, end), String::new())];
                continue;
            }
            let is_definition = item.function().is_some_and(|function| function.body.is_some());
            if !is_definition && shared.is_some_and(is_taken) {
                edits.push((start..with_blank(text, end), String::new()));
                continue;
            }
            if let Some(heading) =
                shared.and_then(|name| headings.get(name)).filter(|_| item.linkage == Some("extern"))
            {
                edits.push((start..end, format!("{heading};")));
                continue;
            }
            if shared.is_some_and(|name| was_internal(item, name)) {
                edits.push((start..with_blank(text, start + ".visible".len()), String::new()));
            }
            edits.extend(
                shared
                    .zip(part.alignment(item))
                    .map(|(name, (_, span))| (span, alignments[name].to_string())),
            );
            for (at, name) in names(&text[start..end]).take_while(|_| !renamed.is_empty()) {
                edits.extend(renamed.get(name).map(|new| (start + at..start + at + name.len(), new.clone())));
            }
        }
        ptx_syntax::replace(text, edits)
    });
    texts.concat()
}

/// Each name in `text`, with its start.
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    Lexer::new(text).tokens().filter_map(|(span, token)| {
        if let Token::Word(name) = token { Some((span.start, name)) } else { None }
    })
}

/// Moves `end` past the one space or line break that follows it.
fn with_blank(text: &str, end: usize) -> usize {
    end + usize::from(text[end..].starts_with([' ', '\n']))
}

/// Whether it is visible only so that other parts could use it. Only our internal names hold a `$`.
fn was_internal(item: &Item<'_>, name: &str) -> bool {
    let is_kernel = item.function().is_some_and(|function| function.is_kernel);
    item.linkage == Some("visible") && !is_kernel && name.contains('$')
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
            join_ptx(&[Part::new(&part("a")), Part::new(&part("b"))]),
            part("a").replace(".visible .global", ".global") + second
        );
    }

    #[test]
    fn a_function_of_a_later_part_is_declared_as_it_is_defined() {
        let (declares, defines) = (
            ".address_size 64\n.extern .func f$g();\n",
            ".address_size 64\n.visible .func f$g() .noreturn {}\n",
        );
        let joined = join_ptx(&[declares, defines, declares].map(Part::new));
        assert_eq!(joined, ".address_size 64\n.func f$g() .noreturn ;\n.func f$g() .noreturn {}\n");
    }

    #[test]
    fn an_alias_names_one_variable_with_the_largest_alignment() {
        let first = ".address_size 64\n.global .align 4 .b8 own[1];\n.global .align 4 .b8 x[32];\n";
        let second = ".address_size 64\n.global .align 16 .b8 y[32];\n.global .align 8 .u64 p = y;\n";
        let part = |text, alias| Part { text, aliases: FxHashMap::from_iter([(alias, "own")]) };
        assert_eq!(
            join_ptx(&[part(first, "x"), part(second, "y")]),
            ".address_size 64\n.global .align 4 .b8 own$part0[1];\n.global .align 16 .b8 own[32];\n.global .align 8 .u64 p = own;\n"
        );
    }
}
