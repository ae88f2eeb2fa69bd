//! Has the code behind a failed test compute its own indices and comparisons.
//!
//! It finds out which of the merged checks failed. If it took them from the test, each would hold a register until the test's
//! branch, though the passing path needs only the result.

use indexmap::IndexSet;

use super::checks::can_speculate;
use super::checks::copy::Copies;
use super::precondition;
use crate::analysis::{Flow, returning_blocks};
use crate::llvm::{Block, Builder, Opcode, Type, Value};

/// The registers that it must free.
const LEAST_FREED: u32 = 4;
/// A zero that ptxas does not know for one. It would see through any plain copy, and share the values again.
const ZERO: &str = "mov.u32 $0, %warpid; shr.u32 $0, $0, 31;";

pub(crate) fn recompute(function: Value) {
    let (flow, returning) = (Flow::of(function), returning_blocks(function));
    let spare = IndexSet::<Block>::from_iter(precondition::spare_blocks(function));
    for &test in flow.order.iter().filter(|it| returning.contains(it) && !spare.contains(*it)) {
        let is_own = |it: &Block| !returning.contains(it) && it.predecessors().count() == 1;
        let Some(failure) = test.successors().find(is_own) else { continue };
        let is_kept = |value: Value| {
            let is_later = |user: Value| user.block() != test || user.is(Opcode::Phi);
            !value.is_instruction() || value.users().any(|it| is_later(it) && returning.contains(&it.block()))
        };
        let is_brief = |value: Value| {
            // A copy of a product or a sum might be fused otherwise, and so round otherwise.
            let is_exact = || value.ty().is_int() || value.ty().is_ptr();
            let only_computes = || is_exact() && (can_speculate(value) || value.is(Opcode::Freeze));
            value.is_instruction() && value.block() == test && only_computes() && !is_kept(value)
        };
        let uses = |value: Value| uses_behind(&flow, failure, value);
        let needed = Vec::from_iter(test.instructions().filter(|&it| is_brief(it) && !uses(it).is_empty()));
        let (mut steps, mut inputs) = (IndexSet::<Value>::from_iter(needed.iter().copied()), IndexSet::new());
        for step in Vec::from_iter(test.instructions()).into_iter().rev() {
            if steps.contains(&step) {
                let operands = step.operands().filter(|it| it.is_instruction() || it.param_index().is_some());
                operands.for_each(|it| _ = if is_brief(it) { steps.insert(it) } else { inputs.insert(it) });
            }
        }
        let held = inputs.iter().copied().filter(|&it| !is_kept(it) && uses(it).is_empty());
        if needed.iter().copied().map(registers).sum::<u32>() < held.map(registers).sum::<u32>() + LEAST_FREED
        {
            continue;
        }

        let uses = Vec::from_iter(needed.into_iter().map(|it| (it, uses(it))));
        let (b, mut copies) = (Builder::before(failure.start()), Copies::default());
        let zero = b.asm(Type::int(32), ZERO, "=r", true, &[]);
        copies.0.extend(inputs.into_iter().map(|it| (it, disguised(&b, it, zero))));
        test.instructions().filter(|it| steps.contains(it)).for_each(|it| _ = copies.instruction(&b, it));
        for (value, uses) in uses {
            uses.into_iter().for_each(|(user, index)| user.set_operand(index, copies.get(value)));
        }
    }
}

fn registers(value: Value) -> u32 {
    value.ty().bits().div_ceil(32)
}

/// The operands that take a value in or behind a block.
fn uses_behind(flow: &Flow, start: Block, value: Value) -> Vec<(Value, u32)> {
    let operands =
        |user: Value| (0..).zip(user.operands()).filter(move |it| it.1 == value).map(move |it| (user, it.0));
    let is_behind = |&(user, index): &(Value, u32)| {
        flow.dominates(
            start,
            if user.is(Opcode::Phi) { user.incoming()[index as usize].1 } else { user.block() },
        )
    };
    IndexSet::<Value>::from_iter(value.users()).into_iter().flat_map(operands).filter(is_behind).collect()
}

/// A number that is equal to another, for no reason that a compiler can see.
fn disguised(b: &Builder, value: Value, zero: Value) -> Value {
    let ty = value.ty();
    if !(ty.is_int() || ty.float_width().is_some()) || ty == Type::bool() {
        return value;
    }
    let bits = Type::int(ty.bits());
    b.reinterpret(b.binary(Opcode::Xor, b.reinterpret(value, bits), b.resize(zero, bits, true)), ty)
}
