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
    let order = comparison(moves)
        .map(|it| as_order(it, next, &staying).filter(|it| it.0 == phi && step > 0).unwrap_or(it));
    let order = order.filter(|&(left, predicate, right)| {
        matches!(predicate, IntCmp::Ult | IntCmp::Slt) && phi == if step > 0 { left } else { right }
    });
    let implied = order.map(|(left, predicate, right)| {
        let predicate = if predicate == IntCmp::Ult { IntCmp::Ule } else { IntCmp::Sle };
        if step > 0 { (next, predicate, right) } else { (left, predicate, next) }
    });
    let b = Builder::before(branch);
    let tested = |term: Term| match order.filter(|&it| term == moves && comparison(moves) != Some(it)) {
        Some((left, predicate, right)) => (b.icmp(predicate, left, right), true),
        None => term,
    };
    let stepped = || b.add(phi, phi.ty().constant(step as u128));
    let mut stays = Value::bool(true);
    // They were found last to first, and an earlier one may guard a later one.
    let needed = staying.iter().rev().filter(|&&term| implied.is_none() || comparison(term) != implied);
    for (term, expected) in needed.copied().map(tested) {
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

/// `counter != end` as `counter < end`, which it comes to if the next value must not pass the end, nor wrap.
fn as_order(
    (counter, predicate, end): (Value, IntCmp, Value),
    next: Value,
    staying: &[Term],
) -> Option<(Value, IntCmp, Value)> {
    let is_rise =
        |it: &Value| it.is(Opcode::Add) && it.operand(0) == counter && it.operand(1).as_int() == Some(1);
    let [sum] = Vec::from_iter(next.operands().filter(is_rise))[..] else { return None };
    if predicate != IntCmp::Ne || !next.is(Opcode::Select) {
        return None;
    }
    staying.iter().filter_map(|&it| comparison(it)).find_map(|limit| match limit {
        _ if (limit.0, limit.2) != (next, end) => None,
        (_, IntCmp::Ule, _) if sum.is_nuw() => Some((counter, IntCmp::Ult, end)),
        (_, IntCmp::Sle, _) if sum.is_nsw() => Some((counter, IntCmp::Slt, end)),
        _ => None,
    })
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
