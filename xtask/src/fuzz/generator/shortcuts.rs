//! Small arrays, tables, fields and arms, for which the compiler has a shorter way. One may end a kernel.

use super::{Writer, observe};

impl Writer {
    pub(super) fn shortcut(&mut self) -> String {
        let kinds: &[fn(&mut Self) -> String] = &[
            Self::best_so_far,
            Self::tiny_table,
            Self::filled_and_copied,
            Self::two_matches,
            Self::encoded,
            Self::many_gathers,
            Self::borrowed_fields,
            Self::ring,
            Self::in_chunks,
            Self::distance,
            Self::byte_classes,
            Self::moved,
            Self::pairs,
            Self::skipped,
            Self::column,
            Self::record,
            Self::next_record,
            Self::looked_up,
            Self::two_ends,
            Self::flagged,
            Self::sample,
            Self::chained,
            Self::variants,
            Self::counted,
            Self::backtracked,
        ];
        self.tape.pick(kinds)(self)
    }

    /// A search that ends at the first that is good enough.
    fn best_so_far(&mut self) -> String {
        let enough = self.tape.pick(&["3", "20", "x as u32"]);
        format!(
            "let (mut best, mut least) = (0, u32::MAX);\nfor (k, &word) in a.iter().enumerate() {{\ntick!();\n\
             if word % 97 < least {{ (best, least) = (k, word % 97); if least <= {enough} {{ break }} }}\n}}\n{}",
            observe("(best as u32 ^ least << 8)", "u32")
        )
    }

    fn tiny_table(&mut self) -> String {
        let table = self.tape.pick(&[
            "[0u32, 70, 150, 255]",
            "[3u8, 1, 4, 1, 5, 0, 2, 6, 7]",
            "[9u64, 1 << 20, 77]",
            "[-2i8, 5, -128, 127, 0, 1]",
            "[513u16, 4, 1000, 2, 64, 1023]",
        ]);
        let wrapped = self.tape.pick(&[" % table.len()", " % table.len()", " % 7"]);
        let entry = observe(&format!("table[word as usize{wrapped}]"), "u64");
        format!("let table = &const {{ {table} }};\nfor &word in a.iter().take(6) {{\n{entry}}}\n")
    }

    /// Arrays that stay in memory, with lengths that are no whole vectors.
    fn filled_and_copied(&mut self) -> String {
        let (ty, length) = self.tape.pick(&[("u8", 81), ("u8", 18), ("u16", 35), ("u32", 19), ("u8", 531)]);
        let first = self.tape.pick(&["0", "!0", "sum as _"]);
        format!(
            "let mut old: [{ty}; {length}] = [{first}; {length}];\nfor &word in a.iter().take(3) {{\n\
             let (mut new, at) = (old, word as usize % {length});\nnew[at] ^= old[(at + 1) % {length}] ^ 5;\n\
             if new[x % {length}] & 2 == 0 {{ old = new }}\n}}\n{}",
            observe(&format!("(old[{length} - 1 - n % 3] ^ old[y % {length}] << 1)"), "u32")
        )
    }

    fn two_matches(&mut self) -> String {
        let kind = self.tape.below(4);
        format!(
            "for &word in a.iter().take(9) {{\n\
             let kind = match word % 16 {{ 1 | 9 => 0, 3 | 12 => 1, 6 => 2, _ => 3u8 }};\n\
             sum = mix(sum, if kind == {kind} {{ word as u64 }} else {{ (kind != 1) as u64 }});\n}}\n"
        )
    }

    /// A slice whose end is a choice.
    fn encoded(&mut self) -> String {
        let units = self.tape.pick(&["encode_utf16(&mut [0; 2])", "encode_utf8(&mut [0; 4]).as_bytes()"]);
        format!(
            "for letter in a.iter().take(4).filter_map(|it| char::from_u32(it >> (11 + it % 16))) {{\n\
             for &unit in letter.{units}.iter() {{ out[unit as usize % 4] = sum; sum = mix(sum, unit as u64) }}\n}}\n"
        )
    }

    /// Each index is loaded behind the check on the one before.
    fn many_gathers(&mut self) -> String {
        let place = self.tape.pick(&["k * n", "k * s + x % 2", "k * (n as u32 % 8) as usize"]);
        let total = observe("near.iter().fold(0, |all, &it| mix(all, it as u64))", "u32");
        format!("let near: [u32; 5] = core::array::from_fn(|k| a[places[{place}] as usize]);\n{total}")
    }

    /// The bytes of a word stand for the fields of a struct.
    fn borrowed_fields(&mut self) -> String {
        let words = self.tape.pick(&["a.iter()", "a[x % 4..].iter()", "a[..n].iter().rev()"]);
        let other = self.tape.pick(&["bytes[3]", "bytes[3]", "(unsafe { *a.get_unchecked(k + 1) } as u8)"]);
        format!(
            "for (k, word) in {words}.enumerate() {{\ntick!();\n\
             let bytes: &[u8; 4] = unsafe {{ &*(&raw const *word).cast() }};\n\
             let value = if bytes[0] & 1 == 0 || k + 1 >= a.len() {{ 7 }} else if bytes[1] < 99 {{ bytes[2] ^ 3 }} else {{ {other} >> 1 }};\n\
             sum = mix(sum, value as u64);\n}}\n"
        )
    }

    /// Small differences of `usize`s, which may wrap.
    fn ring(&mut self) -> String {
        let (bias, factor) = (self.tape.pick(&[0, 26, 300]), self.tape.pick(&["3", "1 << 23", "1 << 24"]));
        let scaled = observe(&format!("((gap as isize * ({factor})) as f32)"), "f32");
        format!(
            "let wrap = |it: usize| if it >= 26 {{ it - 26 }} else {{ it }};\nlet mut at = x % 26;\n\
             for &word in a.iter().take(9) {{\nat = wrap(at + 1);\n\
             let gap = (word as u8 as usize + {bias}).wrapping_sub(at * 9);\n{scaled}{}}}\n",
            observe("wrap(gap)", "u64")
        )
    }

    fn in_chunks(&mut self) -> String {
        let (size, end) = (self.tape.pick(&["2", "4", "s.max(1)"]), self.tape.pick(&["n", "8", "n + x % 2"]));
        format!(
            "for (k, part) in a[..{end}].chunks({size}).enumerate() {{\ntick!();\n\
             sum = mix(sum, part.len() as u64 + part.last().map_or(9, |&it| it as u64) + b[k] as u64);\n}}\n"
        )
    }

    fn distance(&mut self) -> String {
        let ty = self.tape.pick(&["u32", "i32"]);
        observe(&format!("(a[0] as {ty}).abs_diff(sum.wrapping_mul(0x9e37_79b9) as {ty})"), "u32")
    }

    fn byte_classes(&mut self) -> String {
        let test = self.tape.pick(&[
            "byte.is_ascii_digit()",
            "!matches!(byte, 3..=9)",
            "(byte as i8) < -64",
            "byte as i8 > 6",
            "byte.wrapping_add(200) > 203",
            "(byte.wrapping_add(120) as i8) < 125",
            "byte.wrapping_sub(250) < 12",
        ]);
        format!("for byte in a.iter().take(24).map(|&it| it as u8) {{ sum = mix(sum, ({test}) as u64) }}\n")
    }

    /// An array in memory that is moved into another, and may be read again.
    fn moved(&mut self) -> String {
        let (ty, length) = self.tape.pick(&[("u32", 40), ("u8", 96), ("u64", 20), ("u16", 37)]);
        let after = self.tape.pick(&["", "", "sum ^= new[sum as usize % @] as u32;"]);
        let end = self.tape.pick(&[
            "sum = mix(sum, old[x % @] as u64)",
            "for (it, &word) in old.into_iter().zip(a) { sum = mix(sum, it as u64 + word as u64) }",
        ]);
        let code = format!(
            "let mut old = [3 as $; @];\nfor &word in a.iter().take(5) {{\nlet mut new = [word as $; @];\n\
             for k in 0..n {{ tick!(); new[(k + word as usize) % @] ^= old[(3 * k + word as usize) % @] >> 1 }}\n\
             old = new;\nold[word as usize % @] ^= 9;\n{after}\n}}\n{end};\n"
        );
        code.replace('$', ty).replace('@', &length.to_string())
    }

    /// An iterator whose states come round.
    fn pairs(&mut self) -> String {
        let outer =
            self.tape.pick(&["(0..n)", "(x % 5..n).step_by(2)", "a.iter().map(|&it| it as usize % 9)"]);
        let items = self.tape.pick(&["[k, k + s]", "[k, 2 * k, x % 7]", "[k + 1, 0, k, 4]"]);
        let end = self.tape.pick(&[
            "",
            "if sum % 16 == 3 { break }",
            "if at == 2 { continue } sum ^= 5;",
            "fn add(to: &mut u32, from: &u32) { *to = to.rotate_left(3) ^ from } \
             if let Ok([to, from]) = out.get_disjoint_mut([at % 4, x % 4]) { (add as fn(&mut u32, &u32))(to, from) }",
        ]);
        format!(
            "for at in {outer}.flat_map(|k| {items}) {{\ntick!();\nsum = mix(sum, b[at] as u64);\n{end}\n}}\n"
        )
    }

    /// A loop whose first trip has a loop of its own.
    fn skipped(&mut self) -> String {
        let count = self.tape.pick(&["k", "k + 1", "n % 6"]);
        format!(
            "let mut row = [sum, 2, x as u32, 4];\nfor k in 0..3 {{\nlet old = row;\n\
             for (it, other) in row.iter_mut().zip(old).skip({count}) {{ *it = mix(*it, other as u64 + b[k] as u64) }}\n\
             }}\nsum = row.iter().fold(sum, |all, &it| mix(all, it as u64));\n"
        )
    }

    /// The same indices ahead of a loop and behind it.
    fn column(&mut self) -> String {
        let at = self.tape.pick(&["k * n + x % 4", "k * s + n"]);
        format!(
            "let column: [u32; 14] = core::array::from_fn(|k| a[{at}]);\n\
             for &place in places {{ tick!(); sum = mix(sum, place as u64) }}\n\
             for k in 0..14 {{ sum = mix(sum, (column[k] ^ b[{at}] as u32) as u64) }}\n"
        )
    }

    /// The fields of one element, in a loop or behind a branch.
    fn record(&mut self) -> String {
        let at = self.tape.pick(&["x % 3", "records.len().wrapping_sub(1)", "n / 2"]);
        let far = self.tape.pick(&["record[9]", "record[x & 7]", "record[n]"]);
        let code = self.tape.pick(&[
            "for &place in places { tick!(); if place % 4 == 1 { sum ^= FAR + record[1] } sum += place }",
            "if sum % 2 == 0 { out[0] = b[n] as u32 } sum ^= FAR;",
            "if record[2] % 2 == 0 { out[0] = record[3] ^ record[1] } else { sum += FAR }",
            "let few = &record[..record[1] as usize % 6]; \
             for k in 0..n { tick!(); sum ^= few.iter().map(|it| it >> (k % 8)).sum::<u32>() }",
        ]);
        format!(
            "let record = &records[{at}];\nsum = mix(sum, record[0] as u64);\n{}\n",
            code.replace("FAR", far)
        )
    }

    /// A loop reads a field of the next element, if there is one.
    fn next_record(&mut self) -> String {
        let field = self.tape.pick(&[10, 13]);
        format!(
            "for at in x % 3..records.len() {{\nsum = mix(sum, records[at][0] as u64);\n\
             for &place in places.iter().take(n) {{ if at + 1 + place as usize % 2 < records.len() {{\n\
             sum ^= unsafe {{ *records.as_ptr().add(at).cast::<u32>().add({field}) }};\n}} }}\n}}\n"
        )
    }

    /// A loop that only reads tables, at places that a slice gives. One place leads from a row into the next.
    fn looked_up(&mut self) -> String {
        let words = self.tape.pick(&["a", "a[x % 4..]", "a[n / 2..n]"]);
        let first = self.tape.pick(&["word as usize % 17", "(word % 16 + (word % 64 == 1) as u32) as usize"]);
        let second = self.tape.pick(&[
            "TABLE[word as usize / 16 % 16]",
            "ROWS[word as usize % 3][entry as usize % 7]",
            "unsafe { *ROWS.as_ptr().add(word as usize % 2).cast::<u16>().add(entry as usize % 14) }",
        ]);
        format!(
            "static ROWS: [[u16; 7]; 3] = [[1, 9, 4, 7, 2, 8, 5], [30, 10, 70, 20, 60, 40, 50], [600; 7]];\n\
             for &word in {words}.iter() {{\nlet entry = TABLE[{first}];\n\
             if word & 64 == 0 {{ sum = mix(sum, {second} as u64) }}\nsum ^= entry as u32;\n}}\n"
        )
    }

    /// A loop that either of two iterators may end.
    fn two_ends(&mut self) -> String {
        let parts = self.tape.pick(&[
            "a.windows(2).take(n)",
            "a[x % 4..].windows(3).take(s + 1)",
            "a.chunks_exact(2).take(n)",
        ]);
        format!(
            "let (mut parts, mut count) = ({parts}, 0);\n\
             for part in parts.by_ref() {{ sum = mix(sum, part[1] as u64); out[0] = sum; count += 1 }}\n{}",
            observe("(count ^ parts.size_hint().0 << 8)", "u64")
        )
    }

    /// A row of steps, each of which sets the flag that the next one tests.
    fn flagged(&mut self) -> String {
        let test = self.tape.pick(&["word % 2 == 0", "if word % 3 == 0 { word > sum } else { at % 2 == 1 }"]);
        format!(
            "let (mut held, mut at) = (a.get(rank).copied(), n);\nfor _ in 0..4 {{\n\
             if held.is_some_and(|word| {test}) {{ at += 1; held = a.get(at).copied() }} else {{ sum = mix(sum, b[at] as u64) }}\n\
             }}\nsum ^= held.unwrap_or(5);\n"
        )
    }

    /// A row of short arms that each load an element, as in a sample at an edge.
    fn sample(&mut self) -> String {
        let at = self.tape.pick(&["at + k", "(at as i32 + k as i32 * n as i32) as usize", "at * k + y % 3"]);
        let between = self.tape.pick(&["", "", "out[0] = sum;", "if word == 7 { break }"]);
        let arm = |k| {
            format!("let k = {k}usize;\nif word >> k & 1 == 1 {{ sum = sum.rotate_left(3) ^ a[{at}] }}\n")
        };
        format!(
            "for &word in places.iter().take(5) {{\nlet at = word as usize / 4;\n{}{}{between}\n{}{}}}\n",
            arm(0),
            arm(1),
            arm(2),
            arm(3)
        )
    }

    /// An iterator whose `Option` LLVM freezes, and a number that it freezes to round it down.
    fn chained(&mut self) -> String {
        let last = self.tape.pick(&["[0]", "[sum, 3]", "a.first().copied()"]);
        format!(
            "for (k, word) in [sum, x as u32, 9].into_iter().chain({last}).enumerate() {{\n\
             sum = mix(sum, word as u64 + b[(rank + k + 2) / (s + 1) * (s + 1)] as u64);\n}}\n"
        )
    }

    /// A `match` with no default, whose arms are too long for selects.
    fn variants(&mut self) -> String {
        let last = self.tape.pick(&["out[3] = sum", "sum /= word | 1", "continue"]);
        format!(
            "for &word in a.iter().take(9) {{\n#[derive(Clone, Copy)] enum Step {{ Up, Down, Left, Right }}\n\
             match core::hint::black_box([Step::Up, Step::Down, Step::Left, Step::Right][word as usize % 4]) {{\n\
             Step::Up => out[0] = sum,\nStep::Down => sum ^= b[n] as u32,\nStep::Left => out[2] ^= word,\nStep::Right => {last},\n}}\n\
             sum = mix(sum, 1);\n}}\n"
        )
    }

    /// A counter that ends on being equal to a small number.
    fn counted(&mut self) -> String {
        let (end, step) =
            (self.tape.pick(&["n % 8", "(n & 3) + 1", "a.len().min(4)"]), self.tape.pick(&[3, 6, 7]));
        format!(
            "sum = a[..{end}].iter().enumerate().fold(sum, |all, (k, &it)| mix(all, (it >> (k >= {step}) as u32) as u64));\n"
        )
    }

    /// A slice that loses an element or two on each trip, and may go back to where it was.
    fn backtracked(&mut self) -> String {
        let pair =
            self.tape.pick(&["[0..=0x7fff_ffff, word, tail @ ..]", "[0..=0xbfff_ffff, word, tail @ ..]"]);
        format!(
            "let (mut rest, mut saved) = (&a[..n as u8 as usize], None);\n\
             while let {pair} | [word, tail @ ..] = rest {{\ntick!();\nsum = mix(sum, *word as u64 + (tail.len() > 2) as u64);\n\
             if word % 4 == 1 {{ saved = Some(tail) }}\nrest = if word % 8 == 2 {{ saved.take().unwrap_or(tail) }} else {{ tail }};\n}}\n"
        )
    }
}
