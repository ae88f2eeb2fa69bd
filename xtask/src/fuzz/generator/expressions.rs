//! Arithmetic on every scalar type. None of it panics.

use super::{Scalar, Variable, Writer};

/// The types of indices and counters come more than once.
const INTEGERS: &[Scalar] = &[
    "usize", "usize", "usize", "u32", "u32", "u32", "i32", "i32", "i32", "u8", "i8", "u16", "i16", "u64",
    "i64", "isize", "u128", "i128",
];

fn is_float(ty: Scalar) -> bool {
    ty.starts_with('f')
}

impl Writer {
    pub(super) fn integer_type(&mut self) -> Scalar {
        self.tape.pick(INTEGERS)
    }

    pub(super) fn scalar_type(&mut self) -> Scalar {
        if self.tape.chance(25) { self.tape.pick(&["f32", "f64"]) } else { self.integer_type() }
    }

    pub(super) fn variable(&mut self) -> Variable {
        self.tape.pick(&self.scope.variables)
    }

    fn literal(&mut self, ty: Scalar) -> String {
        let tape = &mut self.tape;
        match (is_float(ty), tape.below(5)) {
            (true, 0) => format!(
                "({}{ty})",
                tape.pick(&["0.0", "-0.0", "0.5", "-2.5", "1e-40", "2147483648.0", "1.8446744073709552e19"])
            ),
            (true, 1) => format!(
                "{ty}::{}",
                tape.pick(&["NAN", "INFINITY", "NEG_INFINITY", "MIN_POSITIVE", "MAX", "EPSILON"])
            ),
            (true, _) => {
                format!("({:e}{ty})", tape.bits() as i64 as f64 * 2f64.powi(tape.below(78) as i32 - 72))
            }
            (false, 0) => format!("({}i128 as {ty})", tape.pick(&[0, 1, 2, -1, -2])),
            (false, 1) => format!("{ty}::{}", tape.pick(&["MIN", "MAX"])),
            (false, 2) => format!("(((1u128 << {}) - {}) as {ty})", tape.below(128), tape.below(2)),
            (false, 3) => format!("({}u8 as {ty})", tape.below(130)),
            (false, _) => format!("({:#x}u128 as {ty})", tape.bits() >> (tape.below(4) * 31)),
        }
    }

    pub(super) fn comparison(&mut self, depth: usize) -> String {
        let (ty, operator) = (self.scalar_type(), self.tape.pick(&["<", "<=", "==", "!=", ">", ">="]));
        format!("({} {operator} {})", self.expression(ty, depth), self.expression(ty, depth))
    }

    /// An expression of type `ty` that needs no parentheses around it.
    pub(super) fn expression(&mut self, ty: Scalar, depth: usize) -> String {
        self.span("expression", |it| {
            match it.tape.weighted(if depth == 0 { &[3, 1] } else { &[1, 0, 16, 2, 2] }) {
                0 => format!("({} as {ty})", it.variable().name),
                1 => it.literal(ty),
                2 => {
                    let (a, b) = (it.expression(ty, depth - 1), it.expression(ty, depth - 1));
                    if is_float(ty) {
                        it.float_operation(&a, &b, ty)
                    } else {
                        it.integer_operation(&a, &b, ty)
                    }
                }
                3 => {
                    let from = it.scalar_type();
                    format!("({} as {ty})", it.expression(from, depth))
                }
                _ => {
                    let (test, a, b) = (
                        it.comparison(depth - 1),
                        it.expression(ty, depth - 1),
                        it.expression(ty, depth - 1),
                    );
                    format!("(if {test} {{ {a} }} else {{ {b} }})")
                }
            }
        })
    }

    fn float_operation(&mut self, a: &str, b: &str, ty: Scalar) -> String {
        match self.tape.weighted(&[4, 2, 1, 1, 1]) {
            0 => format!("({a} {} {b})", self.tape.pick(&["+", "-", "*", "/", "+", "*", "%"])),
            1 => format!(
                "{a}.{}()",
                self.tape.pick(&[
                    "abs",
                    "sqrt",
                    "floor",
                    "ceil",
                    "round",
                    "round_ties_even",
                    "trunc",
                    "recip"
                ])
            ),
            2 => format!("{a}.mul_add({b}, {})", self.expression(ty, 0)),
            3 => format!("(-({a}.{}({b}) + 0.0))", self.tape.pick(&["min", "max"])),
            // `clamp` itself would bring float formatting, which is slow to assemble in debug.
            _ => format!(
                "({{ let v = {a}; let v = if v < 0.0 {{ 0.0 }} else {{ v }}; if v > 1.0 {{ 1.0 }} else {{ v }} }})"
            ),
        }
    }

    fn integer_operation(&mut self, a: &str, b: &str, ty: Scalar) -> String {
        let arithmetic = self.tape.pick(&["add", "sub", "mul"]);
        match self.tape.weighted(&[2, 2, 1, 1, 1, 2, 1, 1, 1, 1, 1]) {
            0 => format!("({a} {} {b})", self.tape.pick(&["^", "&", "|"])),
            1 => format!("{a}.wrapping_{arithmetic}({b})"),
            2 => format!("{a}.saturating_{arithmetic}({b})"),
            3 => format!("({{ let (v, over) = {a}.overflowing_{arithmetic}({b}); v ^ over as {ty} }})"),
            4 => format!(
                "{a}.checked_{}({b}).unwrap_or(7)",
                self.tape.pick(&["div", "rem", "div_euclid", "rem_euclid", "mul"])
            ),
            5 => {
                let shifts = [
                    "wrapping_shl",
                    "wrapping_shr",
                    "rotate_left",
                    "rotate_right",
                    "unbounded_shl",
                    "unbounded_shr",
                ];
                format!("{a}.{}({} % 256)", self.tape.pick(&shifts), self.expression("u32", 0))
            }
            6 => format!(
                "({a}.{}() as {ty})",
                self.tape.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"])
            ),
            7 => format!("{a}.{}()", self.tape.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            8 => format!("({a}.{}({b}) as {ty})", self.tape.pick(&["min", "max", "abs_diff", "midpoint"])),
            9 => format!("({a}.cmp(&{b}) as i8 as {ty})"),
            _ => format!("(!{a})"),
        }
    }
}
