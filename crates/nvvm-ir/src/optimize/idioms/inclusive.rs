//! Makes the counter of a loop over `a..=b` an ordinary one.
//!
//! So as not to wrap, it stands still on the last trip. Nothing reads it after that, but no analysis can count the trips.

use crate::analysis::{Flow, Loop, Term, comparison, terms};
use crate::llvm::{Builder, IntCmp, Opcode, Value};

pub(crate) fn straighten(function: Value) {
    for target in &Flow::of(function).loops {
        target.header.phis().for_each(|phi| _ = straighten_counter(target, phi));
    }
}

fn straighten_counter(target: &Loop, phi: Value) -> Option<()> {
    let &[latch] = &target.latches[..] else { return None };
    let (branch, edge) = (latch.terminator(), phi.incoming().iter().position(|edge| edge.1 == latch)?);
    let stays_if = latch.successors().next() == Some(target.header);
    let condition = branch.condition().filter(|_| latch.successors().any(|next| next != target.header))?;
    let (staying, next) = (terms((condition, stays_if)), phi.operand(edge as u32));
    let (moves, step) = conditional_step(phi, next).filter(|(moves, _)| staying.contains(moves))?;

    // The test says `counter < end` or `end < counter`, so the next value neither wraps nor passes the end.
    let order = comparison(moves).filter(|&(left, predicate, right)| {
        matches!(predicate, IntCmp::Ult | IntCmp::Slt) && phi == if step > 0 { left } else { right }
    });
    let implied = order.map(|(left, predicate, right)| {
        let predicate = if predicate == IntCmp::Ult { IntCmp::Ule } else { IntCmp::Sle };
        if step > 0 { (next, predicate, right) } else { (left, predicate, next) }
    });
    let b = Builder::before(branch);
    let stepped = || b.add(phi, phi.ty().constant(step as u128));
    let mut stays = Value::bool(true);
    // They were found last to first, and an earlier one may guard a later one.
    for &(term, expected) in
        staying.iter().rev().filter(|&&term| implied.is_none() || comparison(term) != implied)
    {
        let term = if term.is(Opcode::ICmp) && term.operand(0) == next {
            b.icmp(term.int_cmp(), stepped(), term.operand(1))
        } else {
            term
        };
        stays = b.select(stays, if expected { term } else { b.not(term) }, Value::bool(false));
    }
    branch.set_operand(0, if stays_if { stays } else { b.not(stays) });
    let predicate = order.map(|order| order.1);
    phi.set_operand(
        edge as u32,
        stepped().no_wrap(predicate == Some(IntCmp::Ult) && step > 0, predicate == Some(IntCmp::Slt)),
    );
    Some(())
}

/// The term under which `next` is `phi` plus or minus one, and which of those.
fn conditional_step(phi: Value, next: Value) -> Option<(Term, i128)> {
    let sum = |value: Value| (value.is(Opcode::Add) && value.operand(0) == phi).then(|| value.operand(1));
    let unit = |value: Value| sum(value)?.as_int().filter(|step| step.abs() == 1);
    let ((condition, expected), step) = match sum(next) {
        Some(flag) if flag.is(Opcode::ZExt) => ((flag.operand(0), true), 1),
        Some(flag) if flag.is(Opcode::SExt) => ((flag.operand(0), true), -1),
        None if next.is(Opcode::Select) => {
            let arms = [(1, true), (2, false)];
            arms.into_iter()
                .find_map(|(arm, expected)| Some(((next.operand(0), expected), unit(next.operand(arm))?)))?
        }
        _ => return None,
    };
    let is_negated = condition.is(Opcode::Xor) && condition.operand(1) == Value::bool(true);
    Some((if is_negated { (condition.operand(0), !expected) } else { (condition, expected) }, step))
}
