//! The kinds of statement, and those that index, branch and leave.

use super::{DEEPEST, Writer, observe};

type Kind = (u32, fn(&mut Writer) -> String);

impl Writer {
    pub(super) fn statement(&mut self) -> String {
        self.statements += 1;
        let scope = &self.scope;
        let when = |is_possible: bool, weight: u32| if is_possible { weight } else { 0 };
        let nested =
            |weight: u32| when(scope.depth <= DEEPEST, if scope.depth == 1 { weight * 6 } else { weight });
        let writes = |weight| when(!scope.is_out_borrowed, weight);
        let kinds: &[Kind] = &[
            (4, |it| observe(&it.integer("u64"), "u64")),
            (10, Self::read),
            (4, Self::neighbours),
            (6, Self::gather),
            (writes(8), |it| format!("out[{}] = sum;\n", it.index())),
            (writes(2), Self::update),
            (3, Self::subslice),
            (when(!scope.exits.is_empty(), 4), Self::exit),
            (3, Self::checked),
            (3, Self::new_variable),
            (3, Self::assignment),
            (3, Self::array),
            (1, Self::fallback),
            (2, Self::enumeration),
            (1, Self::aggregate),
            (1, Self::formula),
            (when(scope.has_tile, 40), |it| {
                observe(&format!("unsafe {{ tile[{} % threads].read() }}", it.index()), "u32")
            }),
            (when(scope.has_tile, 40), Self::cells),
            (when(scope.depth <= DEEPEST, 3), Self::branch),
            (when(scope.depth <= DEEPEST, 1), Self::selection),
            (when(scope.depth <= DEEPEST, 1), Self::call),
            (nested(4), Self::counted_loop),
            (nested(5), Self::range_loop),
            (nested(1), Self::slice_loop),
            (when(scope.is_uniform, nested(5)), Self::uniform_loop),
            (when(scope.is_uniform, 60), Self::exchange),
        ];
        let weights: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
        // Every kernel is to have its loops.
        let choice =
            if scope.depth == 1 { self.tape.weighted(&weights) } else { self.tape.favoured(&weights) };
        kinds[choice].1(self)
    }

    fn read(&mut self) -> String {
        let element = format!("{}[{}]", self.slice(), self.index());
        if self.tape.chance(40) {
            format!("sum = sum.wrapping_add({element} as u32);\n")
        } else {
            observe(&element, "u32")
        }
    }

    /// Safe loads of neighbouring cells, whose values are an index or only feed arithmetic.
    fn cells(&mut self) -> String {
        let (count, start) = (self.tape.pick(&[2, 4]), self.index());
        let value = self.tape.pick(&["TABLE[word as usize % 16]", "word"]);
        format!(
            "if threads >= {count} {{\nlet at = {start} % (threads / {count}) * {count};\n\
             for word in core::array::from_fn::<_, {count}, _>(|k| tile[at + k].load()) {{\n{}}}\n}}\n",
            observe(value, "u32")
        )
    }

    /// The first check tells LLVM that the next index does not wrap.
    fn neighbours(&mut self) -> String {
        let (slice, base) = (self.slice(), self.index());
        let offsets: &[u8] = self.tape.pick(&[&[0, 1][..], &[0, 1, 2, 3], &[2, 0], &[1, 4, 2]]);
        offsets
            .iter()
            .map(|offset| observe(&format!("{slice}[{base}.wrapping_add({offset})]"), "u32"))
            .collect()
    }

    fn gather(&mut self) -> String {
        let mutable = self.scope.variables.iter().rfind(|it| it.is_mutable && it.ty == "usize");
        match mutable.map(|it| it.name.clone()).filter(|_| self.tape.chance(50)) {
            Some(at) => format!("{at} = places[{at}] as usize;\n"),
            None => observe(&format!("{}[places[{}] as usize]", self.slice(), self.index()), "u32"),
        }
    }

    fn update(&mut self) -> String {
        let (i, j) = (self.index(), self.index());
        match self.tape.below(6) {
            0 => format!("out[{i}] ^= out[{j}] >> 1;\n"),
            1 => format!("out.swap({i}, {j});\n"),
            2 => format!("out[{}].{};\n", self.range(), self.tape.pick(&["fill(sum)", "reverse()"])),
            3 => format!("out[{i}..][..3].copy_from_slice(&a[{j}..][..{}]);\n", self.tape.pick(&["3", "s"])),
            4 => format!("out[{i}] = 7;\nout[{i}] = a[{j}];\n"),
            _ => format!(
                "out[{i}] = (sum as f32 / (n + 1) as f32).to_bits() >> 9;\n{}",
                observe(&format!("out[{j}]"), "u32")
            ),
        }
    }

    fn subslice(&mut self) -> String {
        let (slice, range) = (self.slice(), self.range());
        let value = match self.tape.below(4) {
            0 => format!("{slice}[{range}].len()"),
            1 => format!("{slice}[{range}].iter().fold(0u32, |all, &it| all.wrapping_add(it as u32))"),
            2 => format!("{slice}.get({range}).and_then(|part| part.last().copied()).unwrap_or(3)"),
            _ => format!("{slice}.split_at({}).1[{}]", self.index(), self.index()),
        };
        observe(&value, "u64")
    }

    fn leave(&mut self) -> String {
        let exits: Vec<_> = self.scope.exits.iter().rev().cloned().collect();
        self.tape.pick(&exits)
    }

    fn exit(&mut self) -> String {
        format!("if {} {{ {} }}\n", self.condition(), self.leave())
    }

    /// Arithmetic that can fail.
    fn checked(&mut self) -> String {
        let counter = self.counter().unwrap_or_else(|| self.variable());
        if counter.ty.starts_with('f') || self.tape.chance(20) {
            return format!("assert!({}, \"it does not hold\");\n", self.condition());
        }
        let other = self.bound(counter.start.as_deref().unwrap_or(&counter.name), counter.ty);
        let operation = self.tape.pick(&["sub", "sub", "add", "mul", "rem"]);
        let result = format!("{}.checked_{operation}({other})", counter.name);
        let value = match self.tape.weighted(&[2, 2, 1, if self.scope.exits.is_empty() { 0 } else { 2 }]) {
            0 => format!("{result}.unwrap_or(3)"),
            1 => format!("{result}.unwrap()"),
            2 => format!("({other} / {})", counter.name),
            _ => format!("match {result} {{ Some(it) => it, None => {} }}", self.leave()),
        };
        observe(&value, counter.ty)
    }

    /// Values that just reach the ends of their intervals, and of 32 bits.
    pub(super) fn edges(&mut self) -> String {
        let (value, bound) = (self.tape.pick(&["sum", "x", "y"]), self.tape.pick(&[3, 4, 5]));
        let (shift, factor) = (self.tape.pick(&[0, 1, 8]), self.tape.pick(&[3, 2, 255, 257]));
        let scaled = |word: &str, factor: u32| format!("(({word} >> {shift}) as u64 * {factor} + edge)");
        let (left, right) = (scaled("sum.rotate_left(9)", factor), scaled("sum.swap_bytes()", factor + 2));
        let is_last = format!("edge * edge >= {}", (bound - 1) * (bound - 1));
        let guarded = format!("if let Some(first) = out.first_mut() {{ *first ^= ({is_last}) as u32 }}\n");
        let wide = observe(&format!("(({left} < {right}) as u64 + {left} / 7)"), "u64");
        format!("let edge = {value} as u64 % 7;\nif edge < {bound} {{\n{guarded}}}\n{wide}")
    }

    fn branch(&mut self) -> String {
        let (test, then) = (self.condition(), self.divergent_block(|_| {}));
        match self.tape.chance(40) {
            true => format!("if {test} {{\n{then}}} else {{\n{}}}\n", self.divergent_block(|_| {})),
            false => format!("if {test} {{\n{then}}}\n"),
        }
    }

    fn selection(&mut self) -> String {
        let ty = self.integer_type();
        let value = self.integer(ty) + self.tape.pick(&["", " & 7"]);
        let arms = ["0 | 5", "1..=2", "_"]
            .map(|pattern| format!("{pattern} => {{\n{}}}\n", self.divergent_block(|_| {})));
        format!("match {value} {{\n{}}}\n", arms.concat())
    }

    /// Statements in a function of their own, which has the kernel's variables by reference.
    fn call(&mut self) -> String {
        format!(
            "apart(|| {{\n{}}});\n",
            self.divergent_block(|it| it.scope.exits = vec!["return".to_owned()])
        )
    }

    /// Every thread writes its word of shared memory, and may then read any.
    fn exchange(&mut self) -> String {
        let value = if self.tape.chance(50) {
            format!("{}[{}] as u32", self.slice(), self.index())
        } else {
            "sum".to_owned()
        };
        let reads = self.divergent_block(|it| it.scope.has_tile = true);
        let neighbour = observe("unsafe { tile[(rank + 1) % threads].read() }", "u32");
        format!(
            "unsafe {{ tile[rank % threads].write({value} ^ rank as u32) }};\nsync!();\n{neighbour}{reads}sync!();\n"
        )
    }
}
