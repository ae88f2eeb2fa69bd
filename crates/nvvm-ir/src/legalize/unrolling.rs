//! In LTO IR, forbids unrolling the loops whose trips ptxas may miscount.
//!
//! [`nvvm_sys::ptx::keep_loops_rolled`] describes the fault and deals with it, but never sees the PTX that a user's
//! linker makes. A hint on the loop gets there as the same pragma, at the price that libnvvm does not unroll it either.

use nvvm_sys::ptx::LARGE_STEP;

use crate::analysis::{Counter, Flow, Loop};
use crate::llvm::{IntCmp, Opcode, Value};

pub(crate) fn forbid(function: Value) {
    for target in &Flow::of(function).loops {
        let is_large = |step: i128| step.unsigned_abs() >= LARGE_STEP.into();
        let mut steps = target.header.phis().filter_map(|phi| Counter::of(target, phi)?.step);
        let mut tests = target.exits().map(|(from, to)| (from.terminator(), to));
        let is_counted_rightly = |(branch, exit): (Value, _)| {
            let leaves_if_true = branch.successors().next() == Some(exit);
            branch.condition().is_some_and(|test| is_trusted(target, test, leaves_if_true))
        };
        if steps.any(is_large) || !tests.all(is_counted_rightly) {
            target.request_unrolling(1);
        }
    }
}

/// Whether a test is one for equality, or that of `0..n`.
fn is_trusted(target: &Loop, test: Value, leaves_if_true: bool) -> bool {
    if !test.is(Opcode::ICmp) {
        return false;
    }
    let counts_up_from_zero = |value: Value| {
        Counter::of(target, value).is_some_and(|it| it.start.as_int() == Some(0) && it.step == Some(1))
    };
    match if leaves_if_true { test.int_cmp().inverse() } else { test.int_cmp() } {
        IntCmp::Eq | IntCmp::Ne => true,
        IntCmp::Ult | IntCmp::Slt => counts_up_from_zero(test.operand(0)),
        IntCmp::Ugt | IntCmp::Sgt => counts_up_from_zero(test.operand(1)),
        _ => false,
    }
}
