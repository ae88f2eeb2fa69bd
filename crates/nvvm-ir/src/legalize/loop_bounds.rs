//! Hides from libnvvm's older compiler how a loop's counter is related to its bound.
//!
//! That compiler counts a loop's trips as `(bound - start) / step + 1` if the loop goes on while `counter <= bound` or
//! `counter >= bound`, the step is a constant, and so is `bound - start`. It does not look at which way the counter
//! moves. For one that moves away from its bound, as `i` does in `i >= lo`, the count is wrong, and the loop is cut short
//! or loses its other exits.
//!
//! libnvvm inlines, unrolls and rewrites comparisons before it counts, so we cannot tell which comparisons will come to
//! have that form, only which cannot. In each of the others one operand goes through a `mov` in inline PTX, which no
//! analysis sees through and ptxas removes.

use rustc_hash::FxHashMap;

use super::pure_asm;
use crate::analysis::{Counter, Flow, Loop};
use crate::llvm::{Builder, IntCmp, Opcode, Type, TypeKind, Value};

pub(crate) fn hide(function: Value) {
    let flow = Flow::of(function);
    let calls_itself = function.instructions().any(|it| it.called_function() == Some(function));
    let may_gain_loops = calls_itself || may_be_inlined(function) || !flow.is_reducible();
    let position: FxHashMap<Value, usize> =
        flow.order.iter().flat_map(|block| block.instructions()).zip(1..).collect();

    // A copy serves one loop only: the value that a loop ends with may be the next one's start.
    let mut copies = FxHashMap::default();
    for test in function.instructions().filter(|&it| orders_variables(it)).collect::<Vec<_>>() {
        let around = flow.loop_of(test.block());
        let is_harmless = match around {
            None => !may_gain_loops,
            Some(around) => {
                counts_from_constant(around, test) || (!may_gain_loops && closes_in(&flow, around, test))
            }
        };
        if is_harmless || !flow.is_reachable(test.block()) {
            continue;
        }
        // Either operand would do. The earlier one is the bound, whose copy can then stay outside the loop.
        let variables = test.operands().filter(|operand| !operand.is_constant());
        let bound = variables.min_by_key(|operand| position.get(operand)).expect("it orders variables");
        let number = copies.len();
        let copy = *copies
            .entry((bound, around.map(|it| it.header)))
            .or_insert_with(|| opaque_copy(&after_definition(function, bound), bound, number));
        // A `min`, `max` or `abs` stays one only if it chooses between the values that it compares.
        let choices: Vec<_> = test.users().filter(|user| user.is(Opcode::Select)).collect();
        let is_negation = |it: &Value| it.is(Opcode::Sub) && it.operand(0).as_uint() == Some(0);
        let negations =
            choices.iter().flat_map(|it| it.operands()).filter(|it| it.is_instruction() && is_negation(it));
        for user in negations.chain(choices.iter().copied()).chain([test]).collect::<Vec<_>>() {
            user.replace_operand(bound, copy);
        }
    }
}

/// The older compiler also crashes on a division of more than 64 bits that it has made itself, to count a loop's trips.
pub(crate) fn hide_wide_counters(function: Value) {
    let is_wide = |phi: &Value| phi.ty().is_int() && phi.ty().bits() > 64;
    let flow = Flow::of(function);
    for (number, phi) in
        flow.loops.iter().flat_map(|it| it.header.phis()).filter(is_wide).enumerate().collect::<Vec<_>>()
    {
        for (index, (value, from)) in
            (0..).zip(phi.incoming()).filter(|(_, edge)| flow.dominates(phi.block(), edge.1))
        {
            // A switch may have several edges from one block, which must bring the same value.
            let earlier =
                phi.incoming()[..index as usize].iter().find(|edge| edge.1 == from).map(|edge| edge.0);
            phi.set_operand(
                index,
                earlier.unwrap_or_else(|| opaque_copy(&Builder::before(from.terminator()), value, number)),
            );
        }
    }
}

pub(super) fn may_be_inlined(function: Value) -> bool {
    !function.is_declaration() && !function.is_kernel() && !function.has_flag("noinline")
}

/// Whether an instruction asks which of two variables is the greater. The sign of their difference says so too.
fn orders_variables(instruction: Value) -> bool {
    if !instruction.is(Opcode::ICmp) || instruction.operand(0).ty().kind() == TypeKind::Vector {
        return false;
    }
    let has_two_variables = |value: Value| value.operands().all(|operand| !operand.is_constant());
    let is_difference = |value: Value| value.is(Opcode::Sub) && has_two_variables(value);
    match instruction.int_cmp() {
        IntCmp::Eq | IntCmp::Ne => false,
        _ if has_two_variables(instruction) => instruction.operand(0).ty() != Type::bool(),
        IntCmp::Slt | IntCmp::Sle | IntCmp::Sgt | IntCmp::Sge => {
            instruction.operands().any(|it| it.is_instruction() && is_difference(it))
        }
        _ => false,
    }
}

/// Only a constant bound lies at a constant distance from such a counter, and libnvvm counts those loops rightly.
fn counts_from_constant(target: &Loop, test: Value) -> bool {
    let mut counters = test.operands().filter_map(|operand| Counter::of(target, operand));
    counters.any(|counter| counter.start.as_int().is_some() && counter.step.is_some())
}

/// Whether a comparison only ends its loop, when a counter that moves towards the bound gets there. No outer loop may
/// change the start or the bound: if this loop is unrolled, the comparison becomes the outer one's.
fn closes_in(flow: &Flow, target: &Loop, test: Value) -> bool {
    let branch = test.block().terminator();
    let stays: Vec<_> = branch.successors().map(|next| target.contains(next)).collect();
    if !test.users().eq([branch]) || !branch.is(Opcode::Br) || stays[0] == stays[1] {
        return false;
    }
    let staying = if stays[0] { test.int_cmp() } else { test.int_cmp().inverse() };
    let is_fixed = |value: Value| !value.is_instruction() || flow.loop_of(value.block()).is_none();
    let approaches = |counter, predicate, bound| {
        let is_below = matches!(predicate, IntCmp::Ult | IntCmp::Ule | IntCmp::Slt | IntCmp::Sle);
        Counter::of(target, counter).is_some_and(|Counter { start, step, .. }| {
            step.is_some_and(|step| (step > 0) == is_below) && is_fixed(start) && is_fixed(bound)
        })
    };
    let (left, right) = (test.operand(0), test.operand(1));
    approaches(left, staying, right) || approaches(right, staying.swapped(), left)
}

fn after_definition(function: Value, value: Value) -> Builder {
    Builder::before(match value.opcode() {
        None => function.entry_block().start(),
        Some(Opcode::Phi) => value.block().start(),
        Some(_) => value.next().expect("no terminator has a value"),
    })
}

/// The number keeps libnvvm from merging two copies of one value.
pub(super) fn opaque_copy(b: &Builder, value: Value, number: usize) -> Value {
    let ty = value.ty();
    let (bits, constraints) = match ty.bits() {
        ..=16 => (16, "=h,h"),
        17..=32 => (32, "=r,r"),
        33..=64 => (64, "=l,l"),
        // No register is that wide, but an unknown low half hides as much.
        _ => {
            let low = opaque_copy(b, b.resize(value, Type::int(64), false), number);
            return b.or(b.and(value, b.not(ty.constant(u64::MAX.into()))), b.resize(low, ty, false));
        }
    };
    let register = if ty.is_ptr() { ty } else { Type::int(bits) };
    let fit = |value: Value, to: Type| if value.ty() == to { value } else { b.resize(value, to, false) };
    let text = format!("mov.b{bits} $0, $1; /* bound {number} */");
    fit(pure_asm(b, register, &text, constraints, &[fit(value, register)]), ty)
}
