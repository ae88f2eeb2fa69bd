//! Kernels as applications have them: indices made of a thread's place, sizes and counters, under guards.
//!
//! These are what a kernel's precondition is about. They are short, since one check that may fail hides the others.

use super::{Writer, observe};

const MOST_STATEMENTS: u32 = 7;
const DEEPEST: u32 = 4;

impl Writer {
    pub(super) fn grid_body(&mut self, blocks: u32, threads: u32) -> String {
        ["lane", "block", "first"].into_iter().for_each(|name| self.declare(name, "usize", false));
        let first = self.tape.pick(&["block * threads + lane", "rank"]);
        let block = if threads < 32 { String::new() } else { self.departure() } + &self.grid_block(&[]);
        format!("let (lane, block, blocks) = place!(rank, threads, {blocks});\nlet first = {first};\n{block}")
    }

    /// Some threads leave, by whole warps or not, and the others count who is left in theirs.
    fn departure(&mut self) -> String {
        let place = self.tape.pick(&[
            "lane",
            "(block * threads + lane)",
            "(lane + 16)",
            "(lane + n * 32)",
            "(lane + n)",
        ]);
        let (step, bound) = (self.tape.pick(&[16, 32]), self.tape.pick(&["1", "2", "3", "n"]));
        let stays = match self.tape.below(4) {
            0 => format!("{place} / {step} < {bound}"),
            1 => format!("{place} >= {bound} * {step}"),
            2 if bound == "n" => format!("{place} < n"),
            2 if bound == "3" => format!("{place} / {step} * 4 < n"),
            2 => format!("{place} & {step} == 0"),
            _ => format!("{place} / {step} != {bound}"),
        };
        let count = observe(&format!("stayers!(lane, threads, |lane: usize| {stays})"), "u32");
        let by_warp =
            format!("for k in 0..{place} / 32 % 5 {{ sum = mix(sum, (black_box(k) + lane / 32) as u64) }}\n");
        let trips = if step == 32 && place != "(lane + 16)" { &by_warp } else { "" };
        format!("if !({stays}) {{ break 'kernel }}\n{count}sum ^= a.get(lane % 32).unwrap_or(&0);\n{trips}")
    }

    fn grid_block(&mut self, own: &[&str]) -> String {
        let (outer, mut text) = (self.scope.clone(), String::new());
        own.iter().for_each(|name| self.declare(name, "usize", false));
        self.scope.depth += 1;
        while self.statements < MOST_STATEMENTS && self.tape.chance(if outer.depth == 0 { 70 } else { 45 }) {
            self.statements += 1;
            text += &self.span("statement", Self::grid_statement);
        }
        text += &self.span("statement", Self::access);
        self.scope = outer;
        text
    }

    fn grid_statement(&mut self) -> String {
        let nested = u32::from(self.scope.depth < DEEPEST);
        match self.tape.weighted(&[3, 5, 3, 3 * nested, 9 * nested, 1, 1]) {
            0 => self.access(),
            1 => {
                let (value, name) = (self.coordinate(), self.fresh("c"));
                self.declare(&name, "usize", false);
                format!("let {name}: usize = {value};\n")
            }
            2 => format!("if !({}) {{ break 'kernel }}\n", self.guard()),
            3 => format!("if {} {{\n{}}}\n", self.guard(), self.grid_block(&[])),
            4 => self.grid_loop(),
            5 => self.stack(),
            _ => self.machine(),
        }
    }

    /// A variable that differs between threads or trips, with a liking for the latest.
    fn varying(&mut self) -> String {
        let names: Vec<_> = self.scope.variables.iter().rev().map(|it| it.name.clone()).collect();
        let weights: Vec<_> = (0..names.len()).map(|age| [6, 3].get(age).copied().unwrap_or(1)).collect();
        names[self.tape.weighted(&weights)].clone()
    }

    /// A number that is the same for the whole grid.
    fn size(&mut self) -> &'static str {
        const PLAIN: &[&str] = &["n", "n", "n", "x", "x", "y", "s", "4usize", "7usize", "threads", "a.len()"];
        const MADE: &[&str] = &[
            "(n + 1)",
            "(n - 1)",
            "(n * x)",
            "(n * 3)",
            "(n / 2)",
            "n.div_ceil(4)",
            "x.div_ceil(n + 1)",
            "(a.len() / (n + 1))",
            "(a.len() / 4)",
            "(x as u32 as usize)",
            "(1usize << (s % 64))",
            "(blocks * threads)",
            "n.min(x)",
            "b.len()",
        ];
        if self.tape.chance(25) { self.tape.pick(MADE) } else { self.tape.pick(PLAIN) }
    }

    fn coordinate(&mut self) -> String {
        const LINEAR: &[&str] = &[
            "I",
            "I",
            "(I + C)",
            "(I * N + J)",
            "(I * N + J)",
            "(I * C + J)",
            "(I + N)",
            "(I + J)",
            "(I - C)",
        ];
        const OTHER: &[&str] = &[
            "(I / N)",
            "(I % N)",
            "(I - I % N + J)",
            "(I / (C + 1))",
            "(I % (C + 1))",
            "(I >> C)",
            "(I & 6)",
            "(I % 4 * 4)",
            "(I & !3)",
            "(I & (N - 1))",
            "(I ^ 1)",
            "[I, J, N][[J % 3, C % 3][I % 2]]",
            "(N - 1 - I)",
            "(I + N - J)",
            "(I % N * x + I / N)",
            "I.div_ceil(C + 1)",
            "I.min(N - 1)",
            "(I + C).min(N)",
            "I.max(C)",
            "I.saturating_sub(C)",
            "(if I == 0 { N - 1 } else { I - 1 })",
            "(if I + 1 < N { I + 1 } else { 0 })",
            "(I + (J < N) as usize)",
            "{ let sum = (I + J) as u32; (if sum >= C + 3 { sum - (C + 3) } else { sum }) as usize }",
            "((I as i32 - C).min(N as i32 - 1).max(0) as usize)",
            "((I as isize - J as isize + C) as usize)",
            "((I as i32 / 2 + J as i32 % 3) as usize)",
            "((I as u32 * N as u32 + J as u32) as usize)",
            "((I * N) as u8 as usize)",
            "(places[I] as usize % N)",
            "((places[I] as usize).min(N - 1) + J)",
            "((I as f32 * 1.5 - 2.0) as usize).min(N - 1)",
            "((I as f32 * 1.5 - 2.0).clamp(0.0, (N as f32 - 1.0).max(0.0)) as usize)",
            "((I as f32 * 2.5).min(N as f32 - 1.0).floor() as usize)",
            "{ let at = I as f32 * 0.75 - 1.0; if at >= 0.0 && at < N as f32 { at as usize } else { 0 } }",
        ];
        self.span("index", |it| {
            let form = if it.tape.chance(45) { it.tape.pick(OTHER) } else { it.tape.pick(LINEAR) };
            it.fill(form)
        })
    }

    /// Puts variables in place of `I` and `J`, a size in that of `N`, and a constant in that of `C`.
    fn fill(&mut self, form: &str) -> String {
        let (i, j, size, constant) = (self.varying(), self.varying(), self.size(), self.tape.below(5));
        form.replace('I', &i).replace('J', &j).replace('N', size).replace('C', &constant.to_string())
    }

    fn guard(&mut self) -> String {
        let form = self.tape.pick(&[
            "I < N",
            "I < N",
            "I < N",
            "I <= N",
            "I + C < N",
            "I >= C",
            "I > 0 && I < N - 1",
            "I < N && J < n",
            "I < N || J < C",
            "I != N",
            "I == C",
            "I < J",
            "I * n + J < N",
            "I / (C + 1) < N",
            "I.wrapping_sub(C) < N",
            "(I as i32 - C) < N as i32",
            "N > C",
            "sum % 3 != 0",
        ]);
        self.fill(form)
    }

    fn grid_loop(&mut self) -> String {
        let name = self.fresh("k");
        let step = self.tape.pick(&["threads", "blocks * threads", "2", "3", "s + 1"]);
        let range = self.tape.pick(&[
            "0..N",
            "0..N",
            "I..N",
            "C..=N",
            "I..I + N",
            "I..(I + 4).min(N)",
            "0..I",
            "0..3usize",
        ]);
        let (range, start, end) = (self.fill(range), self.varying(), self.size());
        let (head, last) = match self.tape.weighted(&[6, 4, 1, 1, 2, 1, 1]) {
            0 => (format!("for {name} in {range}"), String::new()),
            1 => (format!("for {name} in ({range}).step_by({step})"), String::new()),
            2 => (format!("for {name} in ({range}).rev()"), String::new()),
            3 if range.contains('=') => {
                (format!("for {name} in ({range}).rev().step_by({step})"), String::new())
            }
            3 => (format!("for {name} in ({range}).step_by({step}).rev()"), String::new()),
            4 => (format!("let mut {name} = {start};\nwhile {name} < {end}"), format!("{name} += {step};\n")),
            5 => (format!("let mut {name} = {end};\nwhile {name} > {start}"), format!("{name} -= 1;\n")),
            _ => (format!("let mut {name} = {end};\nwhile {name} > 0"), format!("{name} /= 2;\n")),
        };
        format!("{head} {{\ntick!();\n{}{last}}}\n", self.grid_block(&[&name]))
    }

    fn access(&mut self) -> String {
        let (index, slice) = (self.coordinate(), self.tape.pick(&["a", "a", "b"]));
        let total = "iter().fold(0u32, |all, &it| { tick!(); all.rotate_left(1) ^ it as u32 })";
        match self.tape.weighted(&[12, 3, 3, 2, 1, 1, 2, 2, 2]) {
            0 => observe(&format!("{slice}[{index}]"), "u32"),
            1 => format!("out[{index}] = sum;\n"),
            2 => observe(&index, "usize"),
            3 => observe(&format!("{slice}[{index}..][..{}].{total}", self.size()), "u32"),
            4 => observe(&format!("TABLE[{index}]"), "u32"),
            5 => observe(&format!("{index} as f32"), "f32"),
            6 => {
                let start = self.fill("I * n + 4 * J");
                observe(&format!("places[{start}..][..4].{total}"), "u32")
            }
            7 => format!("let record = &records[{index}];\nif record[2] % 2 == 0 {{ out[0] = record[3] }}\n"),
            _ => {
                let (skipped, count) = (self.tape.pick(&[0, 0, 1]), self.tape.pick(&[2, 4, 3]));
                observe(&format!("{slice}[{skipped}..].as_chunks::<{count}>().0[{index}].{total}"), "u32")
            }
        }
    }

    /// A struct with an array, whose other fields may become registers.
    fn stack(&mut self) -> String {
        let (length, ty) = (self.tape.pick(&[2, 3, 8, 40]), self.tape.pick(&["u32", "u8", "u64"]));
        let repr = self.tape.pick(&["C", "Rust"]);
        let step = self.tape.pick(&[
            "it.items[it.count] = sum as $; it.count += 1",
            "if it.count < @ { it.items[it.count] = sum as $; it.count += 1 }",
            "it.items[sum as usize % @] ^= it.before as $; it.count = (it.count + 1) % @",
            "let old = it; it = S { before: 5, items: [0; @], count: 0 }; for &v in &old.items[..old.count] { it.items[it.count] = v ^ 1; it.count += (v & 1) as usize } it.count += 1",
        ]);
        let code = format!(
            "{{\n#[derive(Clone, Copy)] #[repr({repr})] struct S {{ before: u32, items: [$; @], count: usize }}\n\
             let mut it = S {{ before: sum, items: [3; @], count: 0 }};\n\
             for _ in 0..n {{\ntick!();\n{step};\nit.before += 3;\nsum = mix(sum, it.items[sum as usize % @] as u64);\n}}\n\
             sum = mix(sum, it.before as u64 + it.count as u64 + it.items[0] as u64 + it.items[@ - 1] as u64);\n}}\n"
        );
        code.replace('$', ty).replace('@', &length.to_string())
    }

    /// A `match` with cheap arms, which differ between threads.
    fn machine(&mut self) -> String {
        let arm = |it: &mut Self| {
            let pattern =
                it.tape.pick(&["(0, 1..=3)", "(1, _)", "(2, 0)", "(_, 7)", "(3 | 0, 4 | 6)", "(2, 2..)"]);
            let held =
                it.tape.pick(&["held", "held + event", "held << 1", "event", "held / (event + 1)", "9"]);
            format!("{pattern} => ({}, {held}),\n", it.tape.below(4))
        };
        let arms: String = (0..3 + self.tape.below(3)).map(|_| arm(self)).collect();
        format!(
            "let (mut state, mut held) = (0u32, 1u32);\nfor word in a.iter().skip(lane).take(12) {{\n\
             let event = match word % 16 {{ 1 => 7, 4 => 2, 6 | 9 => 0, 11 => 5, _ if word & 64 > 0 => word % 8, _ => continue }};\n(state, held) = match (state, event) {{\n{arms}_ => (state, held),\n}};\n}}\n\
             sum = mix(sum, state as u64 + 4 * held as u64);\n"
        )
    }
}
