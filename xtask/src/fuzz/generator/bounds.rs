//! Counts and indices whose bounds the compiler works out.

use super::{Writer, observe};

impl Writer {
    pub(super) fn bounded(&mut self) -> String {
        let kinds: &[fn(&mut Self) -> String] = &[
            Self::few_trips,
            Self::nested_count,
            Self::least_of_many,
            Self::neighbour,
            Self::zipped_column,
            Self::partly_used,
            Self::few_stores,
            Self::levels,
            Self::pushed,
        ];
        self.tape.pick(kinds)(self)
    }

    /// A share of a tile, whose trips vary.
    fn few_trips(&mut self) -> String {
        let (end, step) = (self.tape.pick(&[20, 33, 40]), self.tape.pick(&[11, 13, 16]));
        let start = self.tape.pick(&["sum as usize % 16", "x % 8", "n % 13"]);
        format!(
            "for at in ({start}..{end}).step_by({step}) {{ sum = mix(sum, at as u64); out[at % 4] = sum }}\n"
        )
    }

    /// A sum over two loops, which may just fit a word.
    fn nested_count(&mut self) -> String {
        let shift = self.tape.pick(&[3, 3, 6]);
        format!(
            "let mut total = 0u64;\nfor _ in 0..black_box(x) % 2 + 3 {{\nfor _ in 0..black_box(n) % 4 + 4 {{\n\
             total += (black_box(!(sum & 0xffff)) >> {shift}) as u64;\n}}\n}}\n{}",
            observe("total", "u64")
        )
    }

    /// The index of a minimum, which only one arm needs, by a key that may be a tuple.
    fn least_of_many(&mut self) -> String {
        let key = self.tape.pick(&["it.1", "(it.1 % 4, it.1 >> 9)"]);
        format!(
            "let keys = [3u32, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].map(|it| sum.rotate_left(it) ^ it);\n\
             let (at, least) = keys.into_iter().enumerate().min_by_key(|it| {key}).unwrap();\n\
             if least & 2 == 0 {{ out[1] = at as u32 }}\nsum += (least < 99) as u32;\n"
        )
    }

    /// An element at a signed offset, from a start that may be huge; and the high half of a product.
    fn neighbour(&mut self) -> String {
        let start = self.tape.pick(&["n % 8", "black_box(usize::MAX)", "black_box(x)"]);
        format!(
            "for &word in a.iter().take(6) {{\nlet at = ({start}).checked_add_signed(black_box(word as isize % 9 - 3)).filter(|&it| it < 7);\n\
             sum = mix(sum, at.map_or(9, |it| it as u64) + (word as u64 * sum as u64 >> 32));\n}}\n"
        )
    }

    /// A loop that a row or a column ends, whichever is the shorter.
    fn zipped_column(&mut self) -> String {
        let row = self.tape.pick(&["b[..n].iter()", "b.iter()", "(0..200).map(|it| &b[it % 4])"]);
        let (start, step) = (self.tape.pick(&["0", "rank", "n"]), self.tape.pick(&["s + 1", "3", "n + 2"]));
        format!(
            "for (&it, &word) in {row}.zip(a[{start}..].iter().step_by({step})) {{\n\
             if word % 4 != 1 {{ sum = mix(sum, it as u64 + word as u64) }}\n}}\n"
        )
    }

    /// An array with room for the most, of which a part is read, and less is written.
    fn partly_used(&mut self) -> String {
        let (ty, length) = self.tape.pick(&[("u32", 140), ("u64", 40), ("u8", 301)]);
        let first = self.tape.pick(&["0", "7", "sum as _"]);
        let read = self.tape.pick(&["room[..count].iter()", "room[..count].iter().rev()"]);
        let more = self.tape.pick(&["", "sum ^= room[count] as u32;"]);
        format!(
            "let mut room: [{ty}; {length}] = [{first}; {length}];\nlet count = black_box(sum as usize % 3 * 16 + n % 2).min(38);\n\
             for &word in a.iter().take(5) {{ room[word as usize % 37] = word as {ty} }}\n\
             sum = {read}.fold(sum, |all, &it| mix(all, it as u64));\n{more}\n"
        )
    }

    /// A list with a length, which may be copied, or skip an element, or be read past its end.
    fn pushed(&mut self) -> String {
        let (ty, start) = (self.tape.pick(&["usize", "u8", "u32"]), self.tape.pick(&[0, 0, 2]));
        let other = self.tape.pick(&[
            "",
            "else if len > 0 { len -= 1; sum ^= list[len as usize].1 }",
            "else { len += 1 }",
        ]);
        let copy = self.tape.pick(&["", "let mut new = [(5, 6); 40]; for k in 0..len as usize { new[k] = (list[k].1 as u16, sum) } list = new;"]);
        let more = self.tape.pick(&["", "", "sum ^= list[len as usize].1;"]);
        format!(
            "let (mut list, mut len) = ([(1u16, 2u32); 40], {start}{ty});\nfor &word in a.iter().take(n % 20) {{\n\
             if word % 3 != 0 {{ list[len as usize] = (word as u16, word ^ sum); len += 1 }} {other}\n{copy}\n}}\n\
             for k in 0..len as usize {{ sum = mix(sum, list[k].0 as u64 + list[k].1 as u64) }}\n{more}\n"
        )
    }

    /// A row of stores that may end after each.
    fn few_stores(&mut self) -> String {
        let last = self.tape.pick(&["", "last = byte;"]);
        format!(
            "let (mut cells, mut last) = ([0u8; 24], 3);\nlet start = black_box(n) % 16;\n\
             for (cell, byte) in black_box(&mut cells)[start..][..black_box(sum) as usize % 9].iter_mut().zip((sum as u64 * 0x9e37_79b9).to_le_bytes()) {{\n\
             *cell = byte; {last}\n}}\nsum = cells.iter().fold(sum ^ last as u32, |all, &it| mix(all, it as u64));\n"
        )
    }

    /// A level of a tree in an array, whose size is a power of two.
    fn levels(&mut self) -> String {
        let level =
            self.tape.pick(&["word % 4", "word % 3 + (word % 64 == 1) as u32 * 30", "word as u8 >> 6"]);
        let end = self.tape.pick(&["2 * size", "4 * size"]);
        format!(
            "for &word in a.iter().take(4) {{\nlet size = 1usize << ({level});\nlet node = &b[size..{end}];\n\
             sum = mix(sum, node[node.len() - 1] as u64 + node[size / 2] as u64 + node.len() as u64);\n}}\n"
        )
    }
}
