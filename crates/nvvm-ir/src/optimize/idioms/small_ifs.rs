//! Makes a select of an `if` that only picks between two numbers, before LLVM threads jumps.
//!
//! With a second `if` on the same condition, as in a magnitude that gets its sign back, LLVM would copy all between the two into
//! each arm, and a warp would run both copies.

use crate::llvm::{Block, Builder, Opcode, Value};
use crate::optimize::checks::can_speculate;
use crate::optimize::checks::copy::incoming_from;

/// The most instructions in an arm.
const LONGEST: usize = 2;

pub(crate) fn flatten(function: Value) {
    function.blocks().for_each(|head| _ = flatten_at(head));
}

fn flatten_at(head: Block) -> Option<()> {
    let condition = head.terminator().condition().filter(|it| it.is(Opcode::ICmp) || it.is(Opcode::FCmp))?;
    let is_cheap = |it: Value| {
        it.next().is_none()
            || (can_speculate(it) && !it.is(Opcode::FDiv) && !it.is(Opcode::FRem) && !it.is(Opcode::Call))
    };
    let is_arm = |block: &Block| {
        block.predecessors().count() == 1
            && block.terminator().is(Opcode::Br)
            && block.terminator().condition().is_none()
            && block.instructions().nth(LONGEST + 1).is_none()
            && block.instructions().all(is_cheap)
    };
    // Each side's last block, and where that leads.
    let side = |next: Block| {
        if is_arm(&next) { Some((next, next.successors().next()?)) } else { Some((head, next)) }
    };
    let [(then, join), (otherwise, other)] =
        [side(head.successors().next()?)?, side(head.successors().nth(1)?)?];
    let phis: Vec<_> = join.phis().collect();
    // A constant may be the tag of an `Option`, on which LLVM must be able to thread.
    let is_number = |phi: &Value| {
        !phi.ty().is_ptr() && phi.operand_count() == 2 && !phi.operands().any(Value::is_constant)
    };
    if join != other || join == head || then == otherwise || phis.is_empty() || !phis.iter().all(is_number) {
        return None;
    }
    let (b, arms) =
        (Builder::before(head.terminator()), [then, otherwise].into_iter().filter(|&it| it != head));
    for instruction in arms.flat_map(Block::instructions).filter(|it| it.next().is_some()).collect::<Vec<_>>()
    {
        b.insert(instruction.detach());
    }
    for phi in phis {
        phi.replace_with(b.select(condition, incoming_from(phi, then), incoming_from(phi, otherwise)));
    }
    head.terminator().set_operand(0, Value::bool(true));
    Some(())
}
