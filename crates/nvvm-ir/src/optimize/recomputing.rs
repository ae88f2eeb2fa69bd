//! Computes indices again behind a loop, where many would hold registers throughout it.
//!
//! A kernel may read a column, work on it, and write one with the same indices. LLVM computes those once.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::checks::copy::Copies;
use crate::analysis::{Flow, Loop, returning_blocks};
use crate::legalize::pure_asm;
use crate::llvm::{Block, Builder, Opcode, Type, Value};

/// The registers that it must free.
const LEAST_FREED: usize = 8;
/// The most operations that are repeated for one index, in depth.
const DEEPEST: u32 = 3;

pub(crate) fn behind_loops(function: Value) {
    let (flow, returning) = (Flow::of(function), returning_blocks(function));
    let is_outermost =
        |it: &&Loop| flow.immediate_dominator(it.header).is_some_and(|it| flow.loop_of(it).is_none());
    for target in flow.loops.iter().filter(is_outermost) {
        let is_behind = |block: Block| {
            returning.contains(&block)
                && flow.dominates(target.header, block)
                && flow.loop_of(block).is_none()
        };
        let is_ahead = |it: Value| {
            it.is_instruction() && !target.contains(it.block()) && flow.dominates(it.block(), target.header)
        };
        let is_idle = |it: Value| {
            it.users().all(|user| {
                !returning.contains(&user.block())
                    || !flow.dominates(target.header, user.block())
                    || (is_behind(user.block()) && !user.is(Opcode::Phi))
            })
        };
        let users =
            Vec::from_iter(flow.order.iter().filter(|&&it| is_behind(it)).flat_map(|it| it.instructions()));
        let held: IndexSet<_> = users
            .iter()
            .flat_map(|it| it.operands())
            .filter(|&it| is_ahead(it) && is_cheap(it) && is_idle(it))
            .collect();
        let mut roots = FxHashSet::default();
        held.iter().for_each(|&it| collect_roots(it, DEEPEST, &mut roots));
        if held.len() < roots.len() + LEAST_FREED {
            continue;
        }
        for user in users {
            for value in Vec::from_iter(user.operands().filter(|it| held.contains(it))) {
                user.replace_operand(value, again(&Builder::before(user), value, DEEPEST));
            }
        }
    }
}

fn is_cheap(value: Value) -> bool {
    let is_index = value.is_instruction() && (value.ty() == Type::int(32) || value.ty() == Type::int(64));
    is_index
        && matches!(
            value.opcode(),
            Some(Opcode::Add | Opcode::Mul | Opcode::Shl | Opcode::ZExt | Opcode::SExt)
        )
}

fn collect_roots(value: Value, depth: u32, roots: &mut FxHashSet<Value>) {
    if depth > 0 && is_cheap(value) {
        value.operands().for_each(|it| collect_roots(it, depth - 1, roots));
    } else if !value.is_constant() {
        roots.insert(value);
    }
}

/// The same value, in a form that libnvvm does not know for the same.
fn again(b: &Builder, value: Value, depth: u32) -> Value {
    if depth > 0 && is_cheap(value) {
        let operands = value.operands().map(|it| (it, again(b, it, depth - 1)));
        return Copies(operands.collect()).instruction(b, value);
    }
    match value.ty().bits() {
        32 if !value.is_constant() => pure_asm(b, value.ty(), "mov.b32 $0, $1;", "=r,r", &[value]),
        64 if !value.is_constant() => pure_asm(b, value.ty(), "mov.b64 $0, $1;", "=l,l", &[value]),
        _ => value,
    }
}
