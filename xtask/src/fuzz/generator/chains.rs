//! Iterator chains and other everyday forms for which the compiler has its own `core` or a pass. One may end a kernel.

use super::{Writer, observe};

impl Writer {
    pub(super) fn chain(&mut self) -> String {
        let kinds: &[fn(&mut Self) -> String] = &[
            Self::strided_slice,
            Self::filtered,
            Self::share_of_tile,
            Self::two_gathers,
            Self::preloaded,
            Self::each_variant,
            Self::found_in_array,
            Self::walked,
            Self::searched,
            Self::tallied,
            Self::stacked,
            Self::wide_arm,
            Self::long_sums,
            Self::flattened,
            Self::refilled,
            Self::parsed,
            Self::sorted,
        ];
        self.tape.pick(kinds)(self)
    }

    fn words(&mut self) -> &'static str {
        self.tape.pick(&[
            "a.iter().copied()",
            "a[..n.min(a.len())].iter().copied()",
            "a.iter().zip(places).map(|(p, q)| p ^ q)",
            "b.iter().enumerate().map(|(i, &v)| i as u32 ^ v as u32)",
            "a.chunks_exact(2).map(|it| it[1])",
            "(x as u32 % 9..=n as u32 % 40)",
        ])
    }

    fn consumed(&mut self, items: &str) -> String {
        let value = match self.tape.below(5) {
            0 => self.tape.pick(&["max().unwrap_or(5)", "map(|it| it as i8).min().unwrap_or(-3)"]),
            1 => "min_by_key(|it| it % 7).unwrap_or(6)",
            2 => "fold(1u32, |all, it| { tick!(); mix(all, it as u64) })",
            3 => "take_while(|it| it % 11 != 3).count()",
            _ => return format!("for it in {items} {{\ntick!();\n{}}}\n", observe("it", "u32")),
        };
        observe(&format!("{items}.{value}"), "u64")
    }

    fn strided_slice(&mut self) -> String {
        let source =
            self.tape.pick(&["a.iter()", "a.iter().zip(places)", "b.iter().enumerate()", "a.windows(2)"]);
        let word = match source {
            "a.iter()" => "*it",
            "a.windows(2)" => "it[0] ^ it[1] << 1",
            "a.iter().zip(places)" => "it.0 ^ it.1",
            _ => "it.0 as u32 ^ *it.1 as u32",
        };
        let (skipped, step) = (self.tape.pick(&["x", "x % 8", "0"]), self.tape.pick(&["3", "8", "s.max(1)"]));
        let after = self.tape.pick(&["", "", ".rev()", ".skip(n % 4)"]);
        self.consumed(&format!("{source}.skip({skipped}).step_by({step}){after}.map(|it| {word})"))
    }

    fn filtered(&mut self) -> String {
        let filter = self.tape.pick(&[
            "filter(|it| it % 3 != 1)",
            "filter(|&it| it > y as u32).filter(|it| it & 4 == 0)",
            "filter_map(|it| a.get(it as usize % 64).copied())",
            "filter(|it| it & 1 == 0).enumerate().map(|(i, it)| it ^ i as u32)",
        ]);
        let words = self.words();
        self.consumed(&format!("{words}.{filter}"))
    }

    /// A loop whose trips are the same from every start, or just not.
    fn share_of_tile(&mut self) -> String {
        let (starts, end) = (self.tape.pick(&[4, 4, 5]), self.tape.pick(&[16, 16, 15, 17, 4]));
        format!("for k in (x % {starts}..{end}).step_by(4) {{\n{}}}\n", observe("a[k]", "u32"))
    }

    fn two_gathers(&mut self) -> String {
        let (first, second) = (self.index(), self.index());
        let between = self.tape.pick(&["", "assert!(p % 5 != 0);\n", "out[0] = p;\n"]);
        let third = self.tape.pick(&["places[q as usize]", "a[p as usize + q as usize]"]);
        format!(
            "let p = a[places[{first}] as usize];\n{between}let q = places[{second}];\n{}",
            observe(&format!("(p ^ {third})"), "u32")
        )
    }

    /// Eight words that a long loop needs, and may overwrite where they came from.
    fn preloaded(&mut self) -> String {
        let source = self.tape.pick(&["a", "out"]);
        let rounds: String = (0..48)
            .map(|round| {
                format!("sum = (sum ^ sum >> 7).wrapping_mul(77).wrapping_add(held[{}]);\n", round % 8)
            })
            .collect();
        format!(
            "if let Some(&held) = {source}.first_chunk::<8>() {{\nfor k in 0..n {{\ntick!();\n{rounds}\
             if let Some(it) = out.get_mut(k % 8) {{ *it = sum }}\n}}\n}}\n"
        )
    }

    /// A reference into a small array, or none, outlives the search for it.
    fn found_in_array(&mut self) -> String {
        let (length, search) = (self.tape.pick(&[2, 3, 4]), self.tape.pick(&["find", "rfind"]));
        format!(
            "let mut pairs = [(1u32, 0u32); {length}];\nfor &key in a.iter().take(n) {{\ntick!();\n\
             let found = pairs.iter_mut().{search}(|pair| pair.0 == key % 5 || pair.1 == 0);\n\
             sum = mix(sum, found.is_some() as u64);\n\
             if let Some(pair) = found {{ *pair = (key % 5, pair.1 + 1) }}\n}}\n\
             for (key, count) in pairs {{ sum = mix(sum, key as u64 + 8 * count as u64) }}\n"
        )
    }

    /// A slice's own iterator, from either end.
    fn walked(&mut self) -> String {
        let (source, word) = self.tape.pick(&[
            ("a[x % 4..]", "*it"),
            ("b[..n]", "*it as u32"),
            ("a.as_chunks::<3>().0", "it[0] ^ it[2]"),
            ("a.as_chunks::<2>().0[x % 2..].as_flattened()", "*it"),
        ]);
        let order = self.tape.pick(&["", ".rev()"]);
        self.consumed(&format!("{source}.iter(){order}.enumerate().map(|(i, it)| {word} ^ i as u32)"))
    }

    /// The slices are not sorted, but both sides take the same steps.
    fn searched(&mut self) -> String {
        let key = self.integer("u32");
        let search = match self.tape.chance(50) {
            true => format!("partition_point(|&it| it < {key})"),
            false => format!("binary_search(&({key})).unwrap_or_else(|it| it + 1)"),
        };
        observe(&format!("places[a.{search}]"), "u32")
    }

    /// A variable that rises on some trips, and may just pass 32 bits.
    fn tallied(&mut self) -> String {
        let start = self.tape.pick(&["0", "(1 << 32) - 300", "(1 << 32) - 800"]);
        let otherwise = self.tape.pick(&["", "tally = 0", "tally += 1"]);
        format!(
            "let mut tally: u64 = {start};\nfor k in 0..n.min(3) {{\nlet word = a[k] | 192;\n\
             if word % 8 != 1 {{ tally += word as u8 as u64 }} else {{ {otherwise} }}\n}}\n{}",
            observe("(tally / 3)", "u64")
        )
    }

    /// An array and its length in one struct, and a second count that is the same or nearly.
    fn stacked(&mut self) -> String {
        let recount = self.tape.pick(&["count = stack.1", "if word % 4 == 1 { count = stack.1 }"]);
        format!(
            "let (mut stack, mut count) = (([0u32; 9], 0usize), 0);\nfor &word in a.iter().take(n) {{\ntick!();\n\
             if word % 3 != 0 {{ stack.0[stack.1] = word; stack.1 += 1; {recount} }}\n\
             else if stack.1 > 0 {{ stack.1 -= 1; count = stack.1; sum ^= stack.0[count] }}\n\
             sum = mix(sum, count as u64);\n}}\n"
        )
    }

    /// An `if` that is short for LLVM, and long for a GPU.
    fn wide_arm(&mut self) -> String {
        let (word, condition) = (self.integer("u64"), self.condition());
        let cube = "(word as u128 * word as u128).wrapping_pow(7)";
        format!(
            "let word = {word} | 3;\n{}",
            observe(&format!("(if {condition} {{ ({cube} >> 64) as u64 }} else {{ word }})"), "u64")
        )
    }

    /// Many loads whose sums are needed only behind checks. They are volatile so that they stay ahead of those.
    fn long_sums(&mut self) -> String {
        let terms =
            (0..56).map(|k| format!("totals[{}] = totals[{0}].wrapping_mul(3) ^ word({k});\n", k % 2));
        format!(
            "let four = &a[..4];\nlet word = |k: usize| unsafe {{ (&raw const four[(x ^ k) % 4]).read_volatile() }};\n\
             let mut totals = [sum ^ word(1), word(2)];\n{}out[places[0] as usize % 8] = totals[0];\nout[n % 8] = totals[1];\n",
            terms.collect::<String>()
        )
    }

    /// A `for` whose iterator goes through constant states, with a choice that the data makes on each trip.
    fn flattened(&mut self) -> String {
        let items = self.tape.pick(&[
            "(0..3u32).flat_map(|p| (p..=2).map(move |q| 4 * p + q))",
            "(0..2u32).chain(5..8)",
            "[[sum, 1], [2, x as u32]].iter().flatten().copied()",
            "[(x as u32).checked_sub(3), None, Some(2)].into_iter().flatten()",
        ]);
        let otherwise = self.tape.pick(&["sum ^= 5", "continue", "break"]);
        format!(
            "for it in {items} {{\nif places[it as usize % 4] % 3 != 0 {{ sum = mix(sum, a[it as usize % 8] as u64) }} else {{ {otherwise} }}\n\
             sum = sum.wrapping_mul(3);\n}}\n"
        )
    }

    /// An array that a loop overwrites, or all but an element of which.
    fn refilled(&mut self) -> String {
        let (range, index) =
            (self.tape.pick(&["0..200", "(0..200).rev()", "1..200", "0..199"]), self.index());
        let value = self.tape.pick(&["sum ^ k as u32", "table[k.saturating_sub(1)] ^ 9", "table[k] ^ sum"]);
        format!(
            "let mut table = [7u32; 200];\nfor k in {range} {{ table[k] = {value} }}\n{}",
            observe(&format!("(table[({index}) % 2 * 199] ^ table[n % 200] << 1)"), "u32")
        )
    }

    /// Ways out of arms and of a loop, ahead of long work.
    fn parsed(&mut self) -> String {
        let again = self.tape.pick(&["break", "if at % 2 == 0 { break }"]);
        format!(
            "let mut at = x % 4;\nloop {{\nlet word = loop {{ tick!(); at += 1; if places[at] % 4 != 0 {{ break places[at] }} }};\n\
             let parse = || {{ let size = if word % 2 == 0 {{ a.get(at)? % 5 }} else {{ b.get(at + 1).map(|&it| it as u32 % 3)?.checked_sub(1)? }};\n\
             Some((0..size + 2).fold(word, |all, k| mix(mix(all, k as u64) / (k + 1), size as u64))) }};\n\
             sum = mix(sum, parse().unwrap_or(3) as u64);\n{again}\n}}\n"
        )
    }

    /// A few words in order, of which equal keys keep theirs, and a magnitude that gets its sign back.
    fn sorted(&mut self) -> String {
        let (length, seed) = (self.tape.pick(&[2, 5, 9]), self.integer("i32"));
        format!(
            "let mut words: [i32; {length}] = core::array::from_fn(|k| {seed} ^ a[k] as i32);\n\
             words.sort_unstable_by_key(|it| it & 3);\nfor it in words {{\n\
             let part = (if it < 0 {{ it.wrapping_neg() }} else {{ it }}) as u32 / (n as u32 | 1);\n\
             sum = mix(sum, if it < 0 {{ !part }} else {{ part }} as u64);\n}}\nsum ^= a[x % 3..].starts_with(&places[..n % 2]) as u32;\n"
        )
    }

    /// A `match` with no `_`, whose arms are too dear to be selects.
    fn each_variant(&mut self) -> String {
        let word = self.integer("u32");
        format!(
            "match black_box(Item::of({word})) {{\nItem::Empty => sum ^= a[x % 4],\n\
             Item::Small(v) => sum = sum / (v as u32 + 1),\nItem::Pair(_, w) => out[0] = w,\n\
             Item::Maybe(_) => sum ^= places[0],\n}}\n"
        )
    }
}
