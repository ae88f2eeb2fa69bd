//! Puts back the branch around long arithmetic that only one side of a select needs.
//!
//! LLVM runs both sides of an `if` where each has few instructions, and counts a product of 128 bits as one.

use super::checks::can_speculate;
use super::checks::copy::rename_edge;
use super::loads::is_slow;
use crate::llvm::{Builder, Opcode, Value};

/// The machine instructions that a branch must be able to skip.
const LEAST_SKIPPED: u32 = 32;
/// How far before a select its side may start.
const FARTHEST: usize = 64;

pub(crate) fn to_branches(function: Value) {
    let is_select = |it: &Value| it.is(Opcode::Select) && it.operand(0).ty().is_int() && it.ty().bits() > 1;
    // Later ones first, since a side may hold other selects.
    for select in function.instructions().filter(is_select).collect::<Vec<_>>().into_iter().rev() {
        let mut sides = [1, 2].into_iter().map(|side| (side, only_for(select, side)));
        let is_long =
            |(_, work): &(u32, Vec<Value>)| work.iter().copied().map(cost).sum::<u32>() >= LEAST_SKIPPED;
        if let Some((side, work)) = sides.find(is_long) {
            branch_around(select, side, &work);
        }
    }
}

/// The arithmetic whose results reach nothing but one operand of a select, last to first.
fn only_for(select: Value, side: u32) -> Vec<Value> {
    let is_side =
        |it: Value| select.operands().filter(|&other| other == it).count() == 1 && select.operand(side) == it;
    let mut work = Vec::new();
    for value in std::iter::successors(select.previous(), |it| it.previous()).take(FARTHEST) {
        let is_inside = |user: Value| work.contains(&user) || (user == select && is_side(value));
        if value.is_used() && value.users().all(is_inside) && can_speculate(value) {
            work.push(value);
        } else if value == select.operand(side) {
            break;
        }
    }
    work
}

/// Whether an instruction takes many times as long on zero or on a negative number, which a condition mostly keeps from it.
pub(crate) fn has_slow_way(instruction: Value) -> bool {
    let name = instruction.called_function().map(Value::name).unwrap_or_default();
    (instruction.is(Opcode::FDiv) && !instruction.operand(1).is_constant())
        || ["llvm.sqrt.", "__nv_sqrt"].iter().any(|it| name.starts_with(it))
}

fn cost(instruction: Value) -> u32 {
    match (instruction.opcode(), instruction.ty().bits()) {
        _ if has_slow_way(instruction) => LEAST_SKIPPED,
        _ if is_slow(instruction) => 12,
        (Some(Opcode::Mul), 65..) => 10,
        (Some(Opcode::Mul), 33..) => 3,
        (Some(opcode), _) if opcode.is_cast() => 0,
        _ => 1,
    }
}

fn branch_around(select: Value, side: u32, work: &[Value]) {
    let head = select.block();
    let (rest, arm) = (head.append_next(), head.append_next());
    let b = Builder::at_end(arm);
    let relocate = |instruction: Value| _ = b.insert(instruction.detach());
    work.iter().rev().copied().for_each(relocate);
    b.br(rest);
    b.move_to_end(rest);
    let result = b.phi(select.ty(), &[(select.operand(side), arm), (select.operand(3 - side), head)]);
    std::iter::successors(select.next(), |it| it.next()).collect::<Vec<_>>().into_iter().for_each(relocate);
    rest.successors().for_each(|next| rename_edge(next, head, rest));
    b.move_to_end(head);
    b.set_location(select.location());
    // A select of poison is only poison, but a branch on it is undefined.
    let condition = b.freeze(select.operand(0));
    if side == 1 {
        b.cond_br(condition, arm, rest)
    } else {
        b.cond_br(condition, rest, arm)
    };
    select.replace_with(result);
}
