//! A seeded generator of programs on integers, floats, casts and aggregates.
//!
//! They never panic, and never look at what Rust leaves open: a NaN's bits, or which zero `min` picks.

use fastrand::Rng;

/// What the programs of one file share.
pub(super) const PRELUDE: &str = "\
use std::hint::black_box;
fn int(x: u128) -> u64 { x as u64 ^ ((x >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) }
fn float(x: f64) -> u64 { if x.is_nan() { 1 } else { x.to_bits() } }
#[inline(never)]
fn show(values: &[u64]) { for value in values { println!(\"{value:x}\"); } }
static EDGES: [u128; 10] =
    [0, 1, !0, !6, 100, 0x8000_0080, 1 << 63, 1 << 127, !0 >> 65, 0xdead_beef_0123_4567_c012_f00f_3fc0_be43];
#[inline(never)]
fn at_edges(function: fn(u128, u128) -> u64) -> u64 {
    let (mut digest, mut i) = (0u64, 0);
    while i < 100 {
        digest = (digest ^ black_box(function)(EDGES[i / 10], EDGES[i % 10])).wrapping_mul(0x100_0000_01b3);
        (digest, i) = (digest ^ digest >> 29, i + 1);
    }
    digest
}
";

const INTEGERS: &[&str] =
    &["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "usize", "isize"];
const FLOATS: &[&str] = &["f32", "f64"];

/// The short functions in a program. With constant operands, and tried on every pair of edge values, they find faults
/// in the rules that rewrite a few instructions.
const FORMULAS: usize = 4;

type Scalar = &'static str;

/// A struct that the program passes through a call that is not inlined.
struct Aggregate {
    /// Each field's scalar type, and its length if it is an array.
    fields: Vec<(Scalar, Option<usize>)>,
}

struct Generator {
    rng: Rng,
    /// Expressions that can be read and assigned, by type.
    places: Vec<(String, Scalar)>,
    /// One operand in this many is a literal.
    rarity: u8,
}

/// The items of a module whose `pub fn main` prints every variable.
pub(super) fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), places: Vec::new(), rarity: 5 };
    let aggregates = [(); 2].map(|()| generator.aggregate());
    let mut text: String =
        aggregates.iter().enumerate().map(|(id, aggregate)| generator.declare(id, aggregate)).collect();

    generator.places.clear();
    text += "#[inline(never)]\npub fn main() {\n";
    let mut variables = Vec::new();
    for i in 0..5 {
        let ty = generator.scalar();
        text += &format!("let mut v{i}: {ty} = black_box({});\n", generator.literal(ty));
        generator.places.push((format!("v{i}"), ty));
        variables.push((format!("v{i}"), ty));
    }
    for (id, aggregate) in aggregates.iter().enumerate() {
        let values = aggregate.fields.iter().map(|(ty, length)| match length {
            Some(length) => format!(
                "[{}]",
                (0..*length).map(|_| generator.expression(ty, 0)).collect::<Vec<_>>().join(", ")
            ),
            None => generator.expression(ty, 1),
        });
        text += &format!("let mut s{id} = S{id}({});\n", values.collect::<Vec<_>>().join(", "));
        generator.places.extend(aggregate.places(&format!("s{id}")));
        variables.extend(aggregate.places(&format!("s{id}")));
    }
    for _ in 0..8 {
        text += &generator.statement(&aggregates, 2);
    }
    let mut results: Vec<_> = variables.iter().map(|(place, ty)| digest(place, ty)).collect();
    results.extend((0..FORMULAS).map(|_| format!("\nat_edges({})", generator.formula())));
    text + &format!("show(&[{}]);\n}}\n", results.join(", "))
}

fn digest(value: &str, ty: Scalar) -> String {
    match FLOATS.contains(&ty) {
        true => format!("float({value} as f64)"),
        false => format!("int({value} as u128)"),
    }
}

impl Aggregate {
    fn places(&self, variable: &str) -> Vec<(String, Scalar)> {
        let of_field = |(field, (ty, length)): (usize, &(Scalar, Option<usize>))| match length {
            Some(length) => (0..*length).map(|i| (format!("{variable}.{field}[{i}]"), *ty)).collect(),
            None => vec![(format!("{variable}.{field}"), *ty)],
        };
        self.fields.iter().enumerate().flat_map(of_field).collect()
    }
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn scalar(&mut self) -> Scalar {
        if self.rng.u8(..4) == 0 { self.pick(FLOATS) } else { self.pick(INTEGERS) }
    }

    /// Half of them hold small fields alone, which makes the odd sizes that rustc passes as one integer.
    fn aggregate(&mut self) -> Aggregate {
        let (small, count) = (self.rng.bool(), self.rng.usize(1..4));
        let field = |_| {
            let ty = if small { self.pick(&INTEGERS[..4]) } else { self.scalar() };
            (ty, self.rng.bool().then(|| self.rng.usize(1..4)))
        };
        Aggregate { fields: (0..count).map(field).collect() }
    }

    fn declare(&mut self, id: usize, aggregate: &Aggregate) -> String {
        let repr = self.pick(&["Rust", "Rust", "C", "C, packed", "C, packed(2)", "align(16)", "align(32)"]);
        let field = |(ty, length): &(Scalar, Option<usize>)| {
            length.map_or((*ty).to_owned(), |length| format!("[{ty}; {length}]"))
        };
        let fields = aggregate.fields.iter().map(field).collect::<Vec<_>>().join(", ");
        self.places = aggregate.places("s");
        self.places.push(("n".into(), "u32"));
        format!(
            "#[derive(Clone, Copy)]\n#[repr({repr})]\nstruct S{id}({fields});\n#[inline(never)]\n\
             fn f{id}(mut s: S{id}, mut n: u32) -> Option<S{id}> {{\n{}{}(n % 5 != 0).then_some(s)\n}}\n",
            self.assignment(),
            self.assignment()
        )
    }

    /// A closure of two `u128`s.
    fn formula(&mut self) -> String {
        let ty = self.scalar();
        let mut operands = vec![("x", "u128"), ("y", "u128"), ("x as i8", "i8")];
        if FLOATS.contains(&ty) {
            operands.splice(..2, [("f32::from_bits(x as u32)", "f32"), ("f64::from_bits(y as u64)", "f64")]);
        }
        self.places = operands.into_iter().map(|(operand, ty)| (operand.to_owned(), ty)).collect();
        self.rarity = 3;
        let depth = self.rng.u32(2..4);
        format!("|x, y| {}", digest(&self.expression(ty, depth), ty))
    }

    fn assignment(&mut self) -> String {
        let (place, ty) = self.places[self.rng.usize(..self.places.len())].clone();
        format!("{place} = {};\n", self.expression(ty, 2))
    }

    fn statement(&mut self, aggregates: &[Aggregate], depth: u32) -> String {
        let id = self.rng.usize(..aggregates.len());
        let array = aggregates[id]
            .fields
            .iter()
            .enumerate()
            .find_map(|(field, (ty, length))| Some((field, *ty, (*length)?)));
        match (self.rng.u8(..if depth == 0 { 6 } else { 9 }), array) {
            (3, _) => {
                let callee = if self.rng.bool() {
                    format!("f{id}")
                } else {
                    format!("black_box(f{id} as fn(_, _) -> Option<S{id}>)")
                };
                format!("s{id} = {callee}(s{id}, {}).unwrap_or(s{id});\n", self.expression("u32", 1))
            }
            (4 | 5, Some((field, ty, length))) => {
                let (index, value) = (self.expression("usize", 1), self.expression(ty, 1));
                format!(
                    "{{ let i = {index} % {length}; s{id}.{field}[(i + 1) % {length}] = s{id}.{field}[i]; s{id}.{field}[i] = {value}; }}\n"
                )
            }
            (6, _) => {
                let (then, otherwise) =
                    (self.statement(aggregates, depth - 1), self.statement(aggregates, depth - 1));
                format!("if {} {{\n{then}}} else {{\n{otherwise}}}\n", self.condition(1))
            }
            (7, _) => {
                let count = self.expression("u8", 1);
                self.places.push((format!("i{depth}"), "u8"));
                let body = self.statement(aggregates, depth - 1) + &self.assignment();
                self.places.pop();
                format!("for mut i{depth} in 0..{count} % 6 {{\n{body}}}\n")
            }
            (8, _) => {
                let (ty, arms) = (self.pick(INTEGERS), [(); 3].map(|()| self.assignment()));
                let [a, b, c] = arms;
                format!(
                    "match {} & 7 {{\n0 | 5 => {{ {a}}}\n1..=2 => {{ {b}}}\n_ => {{ {c}}}\n}}\n",
                    self.expression(ty, 1)
                )
            }
            _ => self.assignment(),
        }
    }

    fn literal(&mut self, ty: Scalar) -> String {
        let edges: &[&str] = match FLOATS.contains(&ty) {
            true => &["NAN", "INFINITY", "NEG_INFINITY", "MIN_POSITIVE", "MAX", "EPSILON"],
            false => &["MIN", "MAX"],
        };
        match (self.rng.u8(..6), FLOATS.contains(&ty)) {
            (0, _) => format!("{ty}::{}", self.pick(edges)),
            (1, true) => format!(
                "({}{ty})",
                self.pick(&["0.0", "-0.0", "0.5", "-2.5", "1e-40", "2147483648.0", "1.8446744073709552e19"])
            ),
            (_, true) => format!("({:e}{ty})", (self.rng.f64() - 0.5) * 2f64.powi(self.rng.i32(-8..70))),
            (1, false) => format!("({}i128 as {ty})", self.rng.i32(-2..3)),
            (2, false) => format!("(((1u128 << {}) - {}) as {ty})", self.rng.u8(..128), self.rng.u8(..2)),
            (3, false) => format!("({}i128 as {ty})", self.rng.i32(-3..130)),
            (_, false) => format!("({:#x}u128 as {ty})", self.rng.u128(..) >> (self.rng.u32(..4) * 31)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (ty, operator) = (self.scalar(), self.pick(&["<", "<=", "==", "!=", ">", ">="]));
        format!("({} {operator} {})", self.expression(ty, depth), self.expression(ty, depth))
    }

    /// An expression of type `ty` that needs no parentheses around it.
    fn expression(&mut self, ty: Scalar, depth: u32) -> String {
        if depth == 0 {
            let (place, _) = self.places[self.rng.usize(..self.places.len())].clone();
            // The braces copy the value, as a packed field cannot be borrowed.
            return if self.rng.u8(..self.rarity) == 0 {
                self.literal(ty)
            } else {
                format!("(({{ {place} }}) as {ty})")
            };
        }
        let (a, b) = (self.expression(ty, depth - 1), self.expression(ty, depth - 1));
        match self.rng.u8(..10) {
            0 => {
                let from = self.scalar();
                format!("({} as {ty})", self.expression(from, depth))
            }
            1 => format!("(if {} {{ {a} }} else {{ {b} }})", self.condition(depth - 1)),
            _ if FLOATS.contains(&ty) => self.float_operation(&a, &b, ty),
            _ => self.integer_operation(&a, &b, ty),
        }
    }

    fn float_operation(&mut self, a: &str, b: &str, ty: Scalar) -> String {
        match self.rng.u8(..9) {
            0 | 1 => format!(
                "{a}.{}()",
                self.pick(&["abs", "sqrt", "floor", "ceil", "round", "round_ties_even", "trunc", "recip"])
            ),
            2 => format!("{a}.mul_add({b}, {})", self.expression(ty, 0)),
            3 => format!("(-({a}.{}({b}) + 0.0))", self.pick(&["min", "max"])),
            // `clamp` itself would bring float formatting, which is slow to assemble in debug.
            4 => format!(
                "({{ let v = {a}; let v = if v < 0.0 {{ 0.0 }} else {{ v }}; if v > 1.0 {{ 1.0 }} else {{ v }} }})"
            ),
            _ => format!("({a} {} {b})", self.pick(&["+", "-", "*", "/", "+", "*", "%"])),
        }
    }

    fn integer_operation(&mut self, a: &str, b: &str, ty: Scalar) -> String {
        let arithmetic = self.pick(&["add", "sub", "mul"]);
        match self.rng.u8(..14) {
            0 | 1 => format!("{a}.wrapping_{arithmetic}({b})"),
            2 => format!("{a}.saturating_{arithmetic}({b})"),
            3 => format!("({{ let (x, over) = {a}.overflowing_{arithmetic}({b}); x ^ over as {ty} }})"),
            4 => format!(
                "{a}.checked_{}({b}).unwrap_or(7)",
                self.pick(&["div", "rem", "div_euclid", "rem_euclid", "mul"])
            ),
            5 | 6 => {
                let method = self.pick(&[
                    "wrapping_shl",
                    "wrapping_shr",
                    "rotate_left",
                    "rotate_right",
                    "unbounded_shl",
                    "unbounded_shr",
                ]);
                format!("{a}.{method}({} % 256)", self.expression("u32", 0))
            }
            7 => format!(
                "({a}.{}() as {ty})",
                self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"])
            ),
            8 => format!("{a}.{}()", self.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            9 => format!("({a}.{}({b}) as {ty})", self.pick(&["min", "max", "abs_diff", "midpoint"])),
            10 => format!("({a}.cmp(&{b}) as i8 as {ty})"),
            11 => format!("(!{a})"),
            _ => format!("({a} {} {b})", self.pick(&["&", "|", "^"])),
        }
    }
}
