//! Indices and comparisons of counters: what the check passes and libnvvm's loop passes reason about.

use super::{Scalar, Variable, Writer};

impl Writer {
    /// One of the enclosing loops' counters, with a liking for the innermost.
    pub(super) fn counter(&mut self) -> Option<Variable> {
        let counters: Vec<_> = self.scope.variables.iter().rev().filter(|it| it.start.is_some()).collect();
        let weights: Vec<_> = (0..counters.len()).map(|index| if index == 0 { 3 } else { 1 }).collect();
        (!counters.is_empty()).then(|| counters[self.tape.weighted(&weights)].clone())
    }

    /// A counter if there is one, and now and then any other integer.
    pub(super) fn integer(&mut self, ty: Scalar) -> String {
        let counter = if self.tape.chance(20) { None } else { self.counter() };
        let variable = counter.unwrap_or_else(|| self.variable());
        if variable.ty == ty { variable.name } else { format!("({} as {ty})", variable.name) }
    }

    /// A slice of integers that may be read.
    pub(super) fn slice(&mut self) -> &'static str {
        let weights = [6, 3, 1, u32::from(!self.scope.is_out_borrowed)];
        ["a", "b", "places", "out"][self.tape.weighted(&weights)]
    }

    /// A `usize` that needs no parentheses, and is often in bounds.
    pub(super) fn index(&mut self) -> String {
        self.span("index", |it| {
            let (i, j, constant) = (it.integer("usize"), it.integer("usize"), it.tape.below(5));
            match it.tape.weighted(&[2, 8, 4, 1, 2, 2, 1, 1, 1, 1, 3, 2, 2, 1]) {
                0 => format!("{constant}usize"),
                1 => i,
                2 => format!("({i} + {constant})"),
                3 => format!("{i}.wrapping_sub({constant})"),
                4 => format!("({i} * s + x)"),
                5 => format!("({i} * n + {j})"),
                6 => format!("(n - {i})"),
                7 => format!("(({i} as u32 * s as u32 + x as u32) as usize)"),
                8 => format!("(({i} as i32 - x as i32) as usize)"),
                9 => format!("({i} << 2 | {constant})"),
                10 => match it.counter() {
                    Some(Variable { name, start: Some(start), .. }) => {
                        format!("({name}.abs_diff({start}) as usize)")
                    }
                    _ => i,
                },
                11 => {
                    format!("({i} {})", it.tape.pick(&["% 7", "& 15", "/ 2", "% (n + 1)", "as u8 as usize"]))
                }
                // It wraps within a few trips, and within a long slice.
                12 => {
                    let moved = it.tape.pick(&["+ 122", "* 50", "* 100 + x", "+ 250"]);
                    format!("(({i} {moved}) as {} as usize)", it.tape.pick(&["i8", "i8", "u8"]))
                }
                _ => format!("{i}.{}({j})", it.tape.pick(&["min", "max", "saturating_sub"])),
            }
        })
    }

    /// A range to slice with.
    pub(super) fn range(&mut self) -> String {
        let (from, to) = match self.counter().filter(|_| self.tape.chance(50)) {
            Some(Variable { name, start: Some(start), .. }) => {
                (format!("{start} as usize"), format!("{name} as usize"))
            }
            _ => (self.index(), self.index()),
        };
        match self.tape.below(6) {
            0 => format!("..{to}"),
            1 => format!("{from}.."),
            2 => format!("{from}..{from} + {}", self.tape.pick(&["2", "n"])),
            3 => format!("{from}..{to}"),
            4 => format!("{from}..={to}"),
            _ => format!("{to}..={from}"),
        }
    }

    /// A value to compare a counter with: often its own start, or near that.
    pub(super) fn bound(&mut self, start: &str, ty: Scalar) -> String {
        let distance = self.tape.pick(&["1", "2", "5", "8", "12"]);
        match self.tape.weighted(&[4, 5, 3, 2, 1, 3, 1, 1]) {
            0 => format!("(n as {ty})"),
            1 => start.to_owned(),
            2 => format!("{start}.wrapping_add({distance})"),
            3 => format!("{start}.wrapping_sub({distance})"),
            4 => format!(
                "{start}.{}(n as {ty})",
                self.tape.pick(&["wrapping_add", "wrapping_sub", "saturating_add"])
            ),
            5 => format!("(y as {ty})"),
            6 => self.tape.pick(&["0#", "9#", "#::MAX", "#::MIN", "(a.len() as #)"]).replace('#', ty),
            _ => self.integer(ty),
        }
    }

    /// A condition on a counter, in one of the many ways that Rust has to compare.
    pub(super) fn relation(&mut self, counter: &Variable) -> String {
        let Variable { name: i, ty, .. } = counter;
        let start = counter.start.as_deref().unwrap_or(i);
        self.span("relation", |it| {
            let (bound, order) = (it.bound(start, ty), it.tape.pick(&["<", "<=", ">=", ">", "!="]));
            match it.tape.weighted(&[10, 2, 2, 1, 2, 1, 2, 1, 1]) {
                0 => format!("{i} {order} {bound}"),
                1 => format!("({start}..={bound}).contains(&{i})"),
                2 => format!("({bound}..={start}).contains(&{i})"),
                3 => format!("({start}..{bound}).contains(&{i})"),
                4 => format!("{i}.checked_sub({bound}).{}()", it.tape.pick(&["is_some", "is_none"])),
                5 => format!("{i}.wrapping_sub({start}) {order} n as {ty}"),
                6 => {
                    let other = it.integer_type();
                    format!("({i} as {other}) {order} ({bound} as {other})")
                }
                7 => format!("{i}.{}({bound}) == {bound}", it.tape.pick(&["min", "max"])),
                _ => format!("{i} + 1 {order} {bound}"),
            }
        })
    }

    /// Any condition.
    pub(super) fn condition(&mut self) -> String {
        match (self.tape.weighted(&[2, 4, 1, 1]), self.counter()) {
            (1, Some(counter)) => self.relation(&counter),
            (2, _) => self.comparison(1),
            (3, _) => format!("{} < {}.len()", self.index(), self.slice()),
            _ => format!("sum % {} == 0", self.tape.pick(&[3, 2, 7])),
        }
    }
}
