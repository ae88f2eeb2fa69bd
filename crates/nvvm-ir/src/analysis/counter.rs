//! The counters of a loop.

use super::Loop;
use crate::llvm::{Block, Opcode, Value};

/// A variable that a loop carries from one trip to the next.
pub(crate) struct Counter {
    pub(crate) start: Value,
    /// Its value for the next trip.
    pub(crate) next: Value,
    /// What each trip adds, if that is a constant.
    pub(crate) step: Option<i128>,
}

impl Counter {
    /// The counter of `target` that `value` is, give or take a constant.
    pub(crate) fn of(target: &Loop, value: Value) -> Option<Self> {
        let phi = plus_constant(value).map_or(value, |(base, _)| base);
        if !phi.is(Opcode::Phi) || phi.block() != target.header {
            return None;
        }
        let (start, _, next) = ends(target, phi)?;
        let advances = next.is(Opcode::Add) && next.operands().any(|operand| operand == phi);
        advances.then(|| Self { start, next, step: plus_constant(next).map(|(_, step)| step) })
    }
}

/// What a phi of a loop's header starts with, the block that gives that, and its value for the next trip.
pub(super) fn ends(target: &Loop, phi: Value) -> Option<(Value, Block, Value)> {
    let mut edges = phi.incoming();
    edges.sort_by_key(|edge| target.contains(edge.1));
    let [(start, entry), (next, latch)] = edges[..] else { return None };
    (!target.contains(entry) && target.contains(latch)).then_some((start, entry, next))
}

/// The two terms of a sum with a constant.
pub(crate) fn plus_constant(value: Value) -> Option<(Value, i128)> {
    let is_sum = value.is_instruction() && value.is(Opcode::Add);
    is_sum.then(|| Some((value.operand(0), value.operand(1).as_int()?))).flatten()
}
