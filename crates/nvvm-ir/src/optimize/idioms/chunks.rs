//! Gives a loop over `chunks` counters that move by the same on each trip.
//!
//! It takes the lesser of a chunk and what is left. Only the last trip can take less than a chunk, and none follows that.

use crate::analysis::{Flow, Loop, comparison, intrinsic_name};
use crate::llvm::{Builder, IntCmp, Opcode, Value};
use crate::optimize::checks::can_speculate;

/// The most instructions between what a trip takes and the start of the next.
const DEEPEST: u32 = 3;

pub(crate) fn straighten(function: Value) {
    Flow::of(function).loops.iter().for_each(|target| _ = straighten_loop(target));
}

fn straighten_loop(target: &Loop) -> Option<()> {
    let &[latch] = &target.latches[..] else { return None };
    let (branch, stays_if) = (latch.terminator(), latch.successors().next() == Some(target.header));
    let condition = branch.condition().filter(|_| latch.successors().any(|next| next != target.header))?;
    let (rest, IntCmp::Ne, zero) = comparison((condition, stays_if))? else { return None };
    let is_rest = zero.as_uint() == Some(0) && rest.is_instruction() && rest.is(Opcode::Sub);
    let (left, taken) = is_rest.then(|| (rest.operand(0), rest.operand(1)))?;
    intrinsic_name(taken).filter(|name| name == "umin")?;
    let size = taken.operand(1 - (0..2).find(|&side| taken.operand(side) == left)?);

    let b = Builder::before(branch);
    branch.set_operand(0, b.icmp(if stays_if { IntCmp::Ugt } else { IntCmp::Ule }, left, size));
    for phi in target.header.phis() {
        let edge = phi.incoming().iter().position(|edge| edge.1 == latch)? as u32;
        phi.set_operand(edge, with_whole_chunk(&b, phi.operand(edge), (taken, size), DEEPEST));
    }
    Some(())
}

/// What a value is if `taken` is `size`.
fn with_whole_chunk(b: &Builder, value: Value, (taken, size): (Value, Value), depth: u32) -> Value {
    if value == taken {
        return size;
    } else if depth == 0 || !value.is_instruction() || value.is(Opcode::Call) || !can_speculate(value) {
        return value;
    }
    let operands =
        Vec::from_iter(value.operands().map(|it| with_whole_chunk(b, it, (taken, size), depth - 1)));
    if operands.iter().copied().eq(value.operands()) {
        return value;
    }
    let copy = b.insert(value.duplicate());
    (0..).zip(operands).for_each(|(index, operand)| copy.set_operand(index, operand));
    copy
}
