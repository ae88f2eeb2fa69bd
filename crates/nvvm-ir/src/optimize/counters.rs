//! Steps a loop's counter at the end of a trip.
//!
//! A range steps it at the start, before the body uses the old value. The two then need a register each, and a move.

use crate::analysis::{Counter, Flow};
use crate::llvm::{Builder, Opcode, Value};

use super::checks::copy::incoming_from;

pub(crate) fn step_last(function: Value) {
    let flow = Flow::of(function);
    for target in &flow.loops {
        let &[latch] = &target.latches[..] else { continue };
        for phi in target.header.phis().filter(|&it| Counter::of(target, it).is_some()) {
            let next = incoming_from(phi, latch);
            let is_late = |user: Value| user == phi || (user.block() == latch && !user.is(Opcode::Phi));
            if next.block() != latch && next.users().all(is_late) {
                let first =
                    latch.instructions().find(|it| it.next().is_none() || it.operands().any(|it| it == next));
                Builder::before(first.expect("a block has an end")).insert(next.detach());
            }
        }
    }
}
