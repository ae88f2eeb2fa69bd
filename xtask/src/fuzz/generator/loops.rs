//! Loops, as people write them and as they do not. Each trip starts with `tick!()`, by which the oracle gives up on a
//! long one.

use super::{Scalar, Variable, Writer, observe};

impl Writer {
    /// A `let` for the value that a counter starts from, and that variable's name.
    fn start(&mut self, ty: Scalar) -> (String, String) {
        let value = match self.tape.weighted(&[4, 6, 2, 1, 1, 1, 2]) {
            0 => "0".to_owned(),
            1 => format!("x as {ty}"),
            2 => format!("n as {ty}"),
            3 => format!("(x % 7) as {ty}"),
            4 => format!("{ty}::MAX - (x % 16) as {ty}"),
            5 => format!("{ty}::MIN + (x % 16) as {ty}"),
            _ => self.integer(ty),
        };
        let name = self.fresh("start");
        (format!("let {name}: {ty} = {value};\n"), name)
    }

    /// The statement that advances a counter.
    fn step(&mut self, counter: &Variable) -> String {
        let Variable { name, ty, .. } = counter;
        let size = self
            .tape
            .pick(&["1", "1", "1", "1", "2", "3", "(s % 3 + 1) as #", "s as #", "#::MAX / 5"])
            .replace('#', ty);
        match self.tape.weighted(&[6, 4, 4, 4, 1, 1]) {
            0 => format!("{name} += {size};\n"),
            1 => format!("{name} -= {size};\n"),
            2 => format!("{name} = {name}.wrapping_add({size});\n"),
            3 => format!("{name} = {name}.wrapping_sub({size});\n"),
            4 => format!("{name} = {name}.saturating_add({size});\n"),
            _ => format!("{name} {} 2;\n", self.tape.pick(&["*=", "/="])),
        }
    }

    /// The declarations of a counter that the code steps itself. It stays in scope after its loop.
    fn own_counter(&mut self) -> (String, Variable) {
        let ty = self.integer_type();
        let ((declaration, start), name) = (self.start(ty), self.fresh("i"));
        self.declare(&name, ty, false);
        let text = format!("{declaration}let mut {name} = {start};\n");
        (text, Variable { name, ty, is_mutable: false, start: Some(start) })
    }

    /// A whole loop. `first` and `last` are the statements around its body; `items` are the variables of its head.
    fn repeat(&mut self, head: &str, first: &str, last: &str, mut items: Vec<Variable>) -> String {
        let (mut before, mut last) = (String::new(), last.to_owned());
        if self.tape.chance(25) {
            let (declaration, companion) = self.own_counter();
            (before, last) = (declaration, self.step(&companion) + &last);
            items.push(companion);
        }
        let label = self.fresh("'l");
        let body = self.divergent_block(|it| {
            it.scope.variables.extend(items);
            it.scope.exits.push(format!("break {label}"));
            it.scope.exits.extend(last.is_empty().then(|| format!("continue {label}")));
        });
        let (first, last) = (first.replace('@', &label), last.replace('@', &label));
        format!("{before}{label}: {head} {{\ntick!();\n{first}{body}{last}}}\n")
    }

    pub(super) fn counted_loop(&mut self) -> String {
        let (declarations, counter) = self.own_counter();
        let (mut test, step) = (self.relation(&counter), self.step(&counter));
        if self.tape.chance(25) {
            test = format!("{test} && {}", self.relation(&counter));
        }
        let name = &counter.name;
        let (head, first, last) = match self.tape.weighted(&[6, 2, 1, 1, 3]) {
            0 => (format!("while {test}"), String::new(), step),
            1 => ("loop".to_owned(), String::new(), format!("{step}if !({test}) {{ break @ }}\n")),
            2 => (format!("while {test}"), step, String::new()),
            3 => {
                let checked = self.tape.pick(&["add(1)", "sub(1)", "add(3)", "sub(2)", "mul(2)"]);
                (
                    format!("while let Some(next) = {name}.checked_{checked}"),
                    String::new(),
                    format!("{name} = next;\n"),
                )
            }
            _ => ("for _ in 0..n".to_owned(), format!("if !({test}) {{ break @ }}\n"), step),
        };
        declarations + &self.repeat(&head, &first, &last, vec![counter])
    }

    pub(super) fn range_loop(&mut self) -> String {
        let name = self.fresh("i");
        let (declaration, start, ty, mut range) = if self.tape.chance(50) {
            let ty = self.integer_type();
            let (declaration, start) = self.start(ty);
            let range = match self.tape.weighted(&[3, 3, 1]) {
                0 => format!("({start}..{})", self.bound(&start, ty)),
                1 => format!("({start}..={})", self.bound(&start, ty)),
                _ => format!("({start}..{ty}::MAX)"),
            };
            (declaration, start, ty, range)
        } else {
            let (start, end) = self.tape.pick(&[
                ("0usize", "n"),
                ("0usize", "n"),
                ("0usize", "5"),
                ("1usize", "=n"),
                ("x", "x + n"),
            ]);
            (String::new(), start.to_owned(), "usize", format!("({start}..{end})"))
        };
        if self.tape.chance(20) {
            range += ".rev()";
        }
        let counter = Variable { name: name.clone(), ty, is_mutable: false, start: Some(start) };
        while self.tape.chance(25) {
            range += &match self.tape.below(6) {
                0 => ".take(n)".to_owned(),
                // Behind another adapter, a huge step is a long loop without a `tick!`.
                1 => {
                    let any = if range.contains(").") { "s % 300" } else { "s" };
                    format!(".step_by({})", self.tape.pick(&["2", "3", "s % 4 + 1", any]))
                }
                2 => ".skip(s % 5)".to_owned(),
                3 => format!(".chain(0..s as {ty} & 3)"),
                _ => {
                    let adapter = self.tape.pick(&["filter", "take_while", "skip_while"]);
                    format!(".{adapter}(move |&{name}| {{ tick!(); {} }})", self.closure_test(&counter))
                }
            };
        }
        if self.tape.chance(12) {
            return declaration + &self.fold(&range, counter);
        }
        declaration + &self.repeat(&format!("for {name} in {range}"), "", "", vec![counter])
    }

    /// A `move` closure would take `out` with it, so this names no slice but `a`.
    fn closure_test(&mut self, counter: &Variable) -> String {
        if self.tape.chance(70) { self.relation(counter) } else { format!("{} % 3 != 1", counter.name) }
    }

    /// A loop inside one of `Iterator`'s methods.
    fn fold(&mut self, range: &str, counter: Variable) -> String {
        let (name, test) = (counter.name.clone(), self.closure_test(&counter));
        let outer = self.scope.clone();
        self.scope.variables.push(counter);
        let element = format!("{}[{}] as u32", self.slice(), self.index());
        self.scope = outer;
        let value = match self.tape.below(4) {
            0 => format!("fold(0u32, |all, {name}| {{ tick!(); all.wrapping_add({element}) }})"),
            1 => format!("map(|{name}| {{ tick!(); {element} }}).max().unwrap_or(5)"),
            2 => format!("position(|{name}| {{ tick!(); {test} }}).unwrap_or(99)"),
            _ => format!("all(|{name}| {{ tick!(); {test} }})"),
        };
        observe(&format!("{range}.{value}"), "u64")
    }

    pub(super) fn slice_loop(&mut self) -> String {
        let (index, item) = (self.fresh("i"), self.fresh("e"));
        let part = match self.tape.below(3) {
            0 => "[..n.min(#.len())]".to_owned(),
            1 => format!("[{}]", self.range()),
            _ => "[..n]".to_owned(),
        };
        let (source, size) = (self.tape.pick(&["a", "b", "places"]), self.tape.pick(&["2", "3", "s"]));
        let slice = format!("{source}{}", part.replace('#', source));
        let writes = self.tape.chance(20) && !self.scope.is_out_borrowed;
        let (items, value) = match self.tape.below(6) {
            _ if writes => (format!("out{}.iter_mut()", part.replace('#', "a")), "*#"),
            0 => (format!("{slice}.iter()"), "*# as u32"),
            1 => (format!("{slice}.iter().rev()"), "*# as u32"),
            2 => (format!("{slice}.iter().zip(places)"), "*#.0 as u32 ^ #.1"),
            3 => (format!("{slice}.iter().step_by({size})"), "*# as u32"),
            _ => {
                let method = self.tape.pick(&["chunks", "chunks_exact", "windows", "rchunks"]);
                (format!("{slice}.{method}({size})"), "#[0] as u32 ^ #[#.len() / 2] as u32")
            }
        };
        let first = format!("let {item} = {};\n", value.replace('#', "item"));
        let last = if writes { "*item = sum;\n" } else { "" };
        let variables = vec![
            Variable { name: item.clone(), ty: "u32", is_mutable: false, start: None },
            Variable {
                name: index.clone(),
                ty: "usize",
                is_mutable: false,
                start: Some("0usize".to_owned()),
            },
        ];
        let was_borrowed = self.scope.is_out_borrowed;
        self.scope.is_out_borrowed |= writes;
        let head = format!("for ({index}, item) in {items}.enumerate()");
        let text = self.repeat(&head, &(first + &observe(&item, "u32")), last, variables);
        self.scope.is_out_borrowed = was_borrowed;
        text
    }

    /// A loop that all threads of a block run equally often.
    pub(super) fn uniform_loop(&mut self) -> String {
        let name = self.fresh("i");
        let range = self.tape.pick(&["0..n % 4", "0..3usize", "(0..n).step_by(4)", "(0..n % 5).rev()"]);
        let counter =
            Variable { name: name.clone(), ty: "usize", is_mutable: false, start: Some("0usize".to_owned()) };
        format!(
            "for {name} in {range} {{\ntick!();\n{}}}\n",
            self.block(|it| it.scope.variables.push(counter))
        )
    }
}
