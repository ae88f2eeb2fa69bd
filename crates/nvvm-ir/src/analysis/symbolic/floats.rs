//! Bounds on an index that is converted from a float, as a coordinate in an image is.

use super::facts::Scope;
use super::{Demand, Expression, Model};
use crate::analysis::{Term, intrinsic_name};
use crate::llvm::{FloatCmp, Opcode, Type, Value};

/// Every integer up to this is an `f32`.
const EXACT: i128 = 1 << 24;
const DEEPEST: usize = 4;

/// That one float is below another, or else not above it. Either holds for a NaN too, which converts to 0.
#[derive(Clone, Copy)]
pub(super) struct Order {
    low: Value,
    high: Value,
    is_strict: bool,
}

impl Order {
    pub(super) fn of((test, expected): Term) -> Option<Self> {
        let predicate = (test.is_instruction() && test.is(Opcode::FCmp)).then(|| test.float_cmp())?;
        let (is_less, is_strict) = match predicate {
            FloatCmp::Olt | FloatCmp::Ult => (true, true),
            FloatCmp::Ole | FloatCmp::Ule => (true, false),
            FloatCmp::Ogt | FloatCmp::Ugt => (false, true),
            FloatCmp::Oge | FloatCmp::Uge => (false, false),
            _ => return None,
        };
        let low = u32::from(is_less != expected);
        Some(Self { low: test.operand(low), high: test.operand(1 - low), is_strict: is_strict == expected })
    }
}

fn constant(float: Value) -> Option<f64> {
    let bits = float.is_constant().then(|| float.float_bits())??;
    let single = (float.ty() == Type::f32()).then(|| f32::from_bits(bits as u32).into());
    single.or((float.ty() == Type::f64()).then(|| f64::from_bits(bits as u64)))
}

impl Model<'_> {
    /// Numbers that a float, converted to an unsigned integer, does not exceed.
    pub(super) fn float_ceilings(&mut self, float: Value, scope: &Scope) -> Vec<Expression> {
        let is_wide = [Type::f32(), Type::f64()].contains(&float.ty());
        let mut orders = Vec::new();
        collect(float, scope, if is_wide { DEEPEST } else { 0 }, &mut orders);
        let ceiling = |(high, is_strict): (Value, bool)| {
            let ceiling = self.whole_number(high, scope)?.offset(-i128::from(is_strict));
            // A negative float converts to 0.
            let verdict = self.prove_all(std::slice::from_ref(&ceiling), scope, Demand::Tight)?;
            Some(ceiling.needing(&verdict.needs))
        };
        orders.into_iter().filter_map(ceiling).collect()
    }

    /// The integer that a float is.
    fn whole_number(&mut self, float: Value, scope: &Scope) -> Option<Expression> {
        let whole = |float| constant(float).filter(|it| it.fract() == 0.0 && it.abs() <= EXACT as f64);
        let number = match float.opcode().filter(|_| float.is_instruction()) {
            None => (whole(float)? as i128).into(),
            Some(opcode @ (Opcode::UiToFp | Opcode::SiToFp)) => {
                self.exact(float.operand(0), opcode == Opcode::SiToFp)?
            }
            Some(Opcode::FAdd) if !float.operand(0).is(Opcode::FAdd) => {
                self.whole_number(float.operand(0), scope)?.offset(whole(float.operand(1))? as i128)
            }
            _ => return None,
        };
        let goals = [number.offset(EXACT), number.map(|it| (-it).plus(EXACT))];
        let verdict =
            self.prove_all(&goals, scope, Demand::Tight).filter(|_| self.is_uniform(&number.value))?;
        Some(number.needing(&verdict.needs))
    }
}

/// Finds floats that `float` is below, or not above, unless it is a NaN or not positive.
fn collect(float: Value, scope: &Scope, depth: usize, found: &mut Vec<(Value, bool)>) {
    let Some(depth) = depth.checked_sub(1) else { return };
    found.extend(scope.orders.iter().filter(|it| it.low == float).map(|it| (it.high, it.is_strict)));
    let is_low = |value: Value| constant(value).is_some_and(|it| it <= 0.0);
    match (intrinsic_name(float).as_deref(), float.is_instruction() && float.is(Opcode::Select)) {
        (Some("floor" | "trunc"), _) => collect(float.operand(0), scope, depth, found),
        (Some("minnum" | "minimumnum" | "minimum"), _) => {
            found.extend(float.args().into_iter().map(|it| (it, false)))
        }
        (Some("maxnum" | "maximumnum" | "maximum"), _) if is_low(float.operand(1)) => {
            collect(float.operand(0), scope, depth, found)
        }
        (_, true) => {
            // `clamp`: the second arm is taken only where it is not above the first.
            let (then, otherwise) = (float.operand(1), float.operand(2));
            let order = Order::of((float.operand(0), true));
            if order.is_some_and(|it| it.low == then && it.high == otherwise) {
                found.push((then, false));
            } else if is_low(then) || is_low(otherwise) {
                collect(if is_low(then) { otherwise } else { then }, scope, depth, found);
            }
        }
        _ => {}
    }
}
