//! What the lanes of a warp agree on, if a block's side along x is a multiple of 32.
//!
//! A warp is then an aligned run of 32 values of x. Its lanes differ in the low five bits of x and of any sum of x and
//! multiples of 32, and in no other bit.

use super::{comparison, register_name};
use crate::llvm::{IntCmp, Opcode, Value};

/// Longer expressions are taken to be of no known kind.
const DEEPEST: u32 = 8;

pub(crate) fn is_multiple_of_32(value: Value) -> bool {
    is_multiple(value, DEEPEST)
}

fn is_multiple(value: Value, depth: u32) -> bool {
    if !value.is_instruction() || depth == 0 {
        return value.as_uint().is_some_and(|number| number % 32 == 0);
    }
    let operand = |index| is_multiple(value.operand(index), depth - 1);
    match value.opcode() {
        Some(Opcode::Call) => register_name(value).is_some_and(|name| name == "ntid.x"),
        Some(Opcode::ZExt | Opcode::SExt | Opcode::Trunc) => operand(0),
        Some(Opcode::Mul | Opcode::And) => operand(0) || operand(1),
        Some(Opcode::Add | Opcode::Sub | Opcode::Or) => operand(0) && operand(1),
        Some(Opcode::Shl) => is_long_shift(value) || operand(0),
        _ => false,
    }
}

fn is_long_shift(shift: Value) -> bool {
    shift.operand(1).as_uint().is_some_and(|count| count >= 5)
}

/// A sum of x and multiples of 32.
#[derive(Default)]
struct Sum {
    terms: Vec<Value>,
    /// The instructions from the sum back to the one that reads x.
    steps: Vec<Value>,
}

fn sum_with_x(mut value: Value) -> Option<Sum> {
    let mut sum = Sum::default();
    for _ in 0..DEEPEST {
        sum.steps.push(value);
        let index = match value.opcode().filter(|_| value.is_instruction() && value.ty().bits() > 5)? {
            Opcode::Call => return (register_name(value)? == "tid.x").then_some(sum),
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc => 0,
            Opcode::Add | Opcode::Or => {
                let term = (0..2).find(|&index| is_multiple_of_32(value.operand(index)))?;
                sum.terms.push(value.operand(term));
                1 - term
            }
            _ => return None,
        };
        value = value.operand(index);
    }
    None
}

/// An operand that may differ between lanes while an instruction's result does not, and what must then not differ.
///
/// That is the value of a vote or a broadcast; or such a sum if its low five bits are dropped, with its other terms.
/// The `multiples` are further values that are multiples of 32.
pub(super) fn ignored_lane(instruction: Value, multiples: &[Value]) -> Option<(Value, Vec<Value>)> {
    if let Some(name) = instruction.called_function().map(Value::name) {
        let args = instruction.args();
        let is_broadcast =
            name == "nvvm.shfl.sync.idx.i32" && args[3] == Value::u32(31) && args[1] != args[2];
        let is_shared = (is_broadcast || name.starts_with("nvvm.vote.")) && args[0] == Value::u32(u32::MAX);
        return is_shared.then(|| (args[1], Vec::new()));
    }
    dropped_lane(instruction, multiples).map(|sum| (sum.steps[0], sum.terms))
}

/// The instructions that lead from x to one that drops its low five bits, in order and with both of those.
pub(crate) fn steps_from_x(instruction: Value) -> Option<Vec<Value>> {
    Some(dropped_lane(instruction, &[])?.steps.into_iter().rev().chain([instruction]).collect())
}

/// The operand of an instruction that takes no note of the low five bits of x in it.
fn dropped_lane(instruction: Value, multiples: &[Value]) -> Option<Sum> {
    if let Some(number) = shifted_out(instruction) {
        let mut sum = sum_with_x(number)?;
        sum.steps.insert(0, instruction.operand(0));
        return Some(sum);
    }
    let is_multiple = |index| {
        is_multiple_of_32(instruction.operand(index)) || multiples.contains(&instruction.operand(index))
    };
    let index = match instruction.opcode()? {
        Opcode::LShr if is_long_shift(instruction) => 0,
        Opcode::And | Opcode::UDiv if is_multiple(1) => 0,
        Opcode::ICmp => match instruction.int_cmp() {
            IntCmp::Ult | IntCmp::Uge if is_multiple(1) => 0,
            IntCmp::Ugt | IntCmp::Ule if is_multiple(0) => 1,
            IntCmp::Ugt if instruction.operand(1).as_uint()? % 32 == 31 => 0,
            _ => return None,
        },
        _ => return None,
    };
    sum_with_x(instruction.operand(index))
}

/// The number whose low five bits a shift and a mask drop between them, as in what LLVM makes of `n / 32 * 4`.
fn shifted_out(mask: Value) -> Option<Value> {
    let shift = mask
        .is(Opcode::And)
        .then(|| mask.operand(0))
        .filter(|it| it.is_instruction() && it.is(Opcode::LShr))?;
    let dropped = shift.operand(1).as_uint()? + u128::from(mask.operand(1).as_uint()?.trailing_zeros());
    (dropped >= 5 && !is_long_shift(shift)).then(|| shift.operand(0))
}

/// The parameter that a comparison sets as a bound on a thread's number.
pub(crate) fn bound_on_threads(test: Value) -> Option<Value> {
    let (number, IntCmp::Ult, bound) =
        comparison((test, true)).filter(|it| it.1 == IntCmp::Ult).or(comparison((test, false)))?
    else {
        return None;
    };
    sum_with_x(number).and(bound.param_index()).map(|_| bound)
}

/// Whether an instruction is a thread's lane, or the number of its warp.
pub(crate) fn is_lane_or_warp(value: Value) -> bool {
    let constant = match value.opcode() {
        Some(Opcode::And) => 31,
        Some(Opcode::LShr) => 5,
        _ => return false,
    };
    value.operand(1).as_uint() == Some(constant) && sum_with_x(value.operand(0)).is_some()
}

/// Whether an instruction reads a thread's y or z.
pub(crate) fn is_row(instruction: Value) -> bool {
    register_name(instruction).is_some_and(|name| name == "tid.y" || name == "tid.z")
}
