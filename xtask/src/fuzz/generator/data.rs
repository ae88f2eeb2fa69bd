//! Statements on variables, small arrays, enums and structs.

use super::{Scalar, Variable, Writer, observe};

impl Writer {
    pub(super) fn new_variable(&mut self) -> String {
        let ty = self.scalar_type();
        let (value, name) = (self.expression(ty, 1), self.fresh("v"));
        self.declare(&name, ty, true);
        format!("let mut {name}: {ty} = {value};\n")
    }

    pub(super) fn assignment(&mut self) -> String {
        let mutable: Vec<_> = self.scope.variables.iter().filter(|it| it.is_mutable).cloned().collect();
        if mutable.is_empty() {
            return self.new_variable();
        }
        let Variable { name, ty, .. } = self.tape.pick(&mutable);
        format!("{name} = {};\n", self.expression(ty, 2))
    }

    pub(super) fn array(&mut self) -> String {
        let mut text = String::new();
        if self.scope.arrays.is_empty() || self.tape.chance(20) {
            let (name, ty, length) =
                (self.fresh("w"), self.integer_type(), self.tape.pick(&[2, 3, 4, 5, 8, 16]));
            let seed = self.integer(ty);
            text =
                format!("let mut {name}: [{ty}; {length}] = core::array::from_fn(|k| {seed} ^ k as {ty});\n");
            self.scope.arrays.push((name, ty, length));
        }
        let (name, ty, length) = self.tape.pick(&self.scope.arrays.clone());
        let mut place =
            || self.index() + &if self.tape.chance(20) { String::new() } else { format!(" % {length}") };
        let (i, j) = (place(), place());
        text += &match self.tape.below(6) {
            0 => format!("{name}[{i}] = sum as {ty};\n"),
            1 => format!("{name}.swap({i}, {j});\n"),
            2 => format!("{name}.copy_within(1.., 0);\n"),
            3 => format!("for k in 1..{length} {{ {name}[k] = {name}[k].wrapping_add({name}[k - 1]) }}\n"),
            4 => format!("{name} = {name}.map(|it| it ^ TABLE[{i}] as {ty});\n"),
            _ => format!("for it in {name} {{ sum = mix(sum, it as u64) }}\n"),
        };
        text + &observe(&format!("{name}[{j}]"), ty)
    }

    /// Reads a few elements of a slice or else of a local array, and then the first of a short slice.
    pub(super) fn fallback(&mut self) -> String {
        let (slice, index, own) = (self.tape.pick(&["a", "places"]), self.index(), self.integer("u32"));
        let chosen =
            observe("(p ^ q << 1 ^ r << 2 ^ t).wrapping_mul(0x9e37_79b9).saturating_sub(sum)", "u32");
        let first = observe("(short[0] ^ short[1] << 1 ^ short[2] << 2)", "u32");
        format!(
            "{{\nlet (mut or, at) = ([0u32; 4], {index});\nor.fill({own});\n\
             let &[p, q, r, t] = if at < n {{ &{slice}.as_chunks().0[at] }} else {{ &or }};\n{chosen}\
             let short = &{slice}[..n + 1];\n{first}}}\n"
        )
    }

    /// Makes a value of the prelude's enum, and takes it apart.
    pub(super) fn enumeration(&mut self) -> String {
        let variant = |it: &mut Self| match it.tape.below(5) {
            0 => "Item::Empty".to_owned(),
            1 => format!("Item::Small({})", it.integer("u8")),
            2 => format!("Item::Pair({}, sum)", it.integer("i16")),
            3 => format!("Item::Maybe({}.checked_sub(2))", it.integer("u64")),
            _ => format!("Item::of({}[{}] as u32)", it.slice(), it.index()),
        };
        let value = format!("if {} {{ {} }} else {{ {} }}", self.condition(), variant(self), variant(self));
        let value = if self.tape.chance(25) { format!("black_box({value})") } else { value };
        let small =
            self.tape.pick(&["Item::Small(v)", "Item::Small(v @ 2..=9)", "Item::Pair(v, _) if v < 3"]);
        let other = if self.scope.exits.is_empty() || self.tape.chance(70) {
            "7".to_owned()
        } else {
            self.scope.exits[0].clone()
        };
        let arms = format!(
            "{small} => v as u64, Item::Pair(v, w) => v as u64 ^ w as u64, Item::Maybe(Some(v)) => v, _ => {other}"
        );
        observe(&format!("match {value} {{ {arms} }}"), "u64")
    }

    /// A struct passes through a call that is not inlined. Small fields make the odd sizes that rustc passes as one integer.
    pub(super) fn aggregate(&mut self) -> String {
        let is_small = self.tape.chance(50);
        let fields: Vec<(Scalar, usize)> = (0..=self.tape.below(3))
            .map(|_| {
                (
                    if is_small { self.tape.pick(&["u8", "i8", "u16", "i16"]) } else { self.scalar_type() },
                    self.tape.below(4),
                )
            })
            .collect();
        let list = |item: &mut dyn FnMut(Scalar, usize) -> String| {
            fields.iter().map(|&(ty, length)| item(ty, length)).collect::<Vec<_>>().join(", ")
        };
        let types =
            list(&mut |ty, length| if length == 0 { ty.to_owned() } else { format!("[{ty}; {length}]") });
        let values = list(&mut |ty, length| match length {
            0 => self.expression(ty, 0),
            _ => format!("[{}]", (0..length).map(|_| self.expression(ty, 0)).collect::<Vec<_>>().join(", ")),
        });
        let mut places = Vec::new();
        for (field, &(ty, length)) in fields.iter().enumerate() {
            let names = (0..length)
                .map(|at| format!("it.{field}[{at}]"))
                .chain((length == 0).then(|| format!("it.{field}")));
            places.extend(names.map(|name| (name, ty)));
        }

        let outer = std::mem::take(&mut self.scope);
        // The braces copy the value, as a packed field cannot be borrowed.
        places.iter().for_each(|(name, ty)| self.declare(&format!("({{ {name} }})"), ty, false));
        self.declare("n", "usize", false);
        let (place, ty) = self.tape.pick(&places);
        let update = format!("{place} = {};", self.expression(ty, 2));
        self.scope = outer;

        let repr =
            self.tape.pick(&["Rust", "Rust", "C", "C, packed", "C, packed(2)", "align(16)", "align(32)"]);
        let callee = self.tape.pick(&["f", "black_box(f as fn(_, _) -> Option<S>)"]);
        let observations: String = places.iter().map(|(name, ty)| observe(name, ty)).collect();
        format!(
            "{{\n#[derive(Clone, Copy)] #[repr({repr})] struct S({types});\n\
             #[inline(never)] fn f(mut it: S, n: usize) -> Option<S> {{ {update} (n % 5 != 0).then_some(it) }}\n\
             let it = S({values});\nlet it = {callee}(it, n).unwrap_or(it);\n{observations}}}\n"
        )
    }

    /// A short function, tried on every pair of edge values. Such finds faults in the rules that rewrite a few instructions.
    pub(super) fn formula(&mut self) -> String {
        let (ty, outer) = (self.scalar_type(), std::mem::take(&mut self.scope));
        let operands = match ty {
            "f32" | "f64" => [("f32::from_bits(p as u32)", "f32"), ("f64::from_bits(q as u64)", "f64")],
            _ => [("p", "u128"), ("q", "u128")],
        };
        operands
            .into_iter()
            .chain([("(p as i8)", "i8")])
            .for_each(|(name, ty)| self.declare(name, ty, false));
        let depth = 2 + self.tape.below(2);
        let value = self.expression(ty, depth);
        self.scope = outer;
        format!("sum = at_edges(sum, |mut sum, p, q| {{\ntick!();\n{}sum\n}});\n", observe(&value, ty))
    }
}
