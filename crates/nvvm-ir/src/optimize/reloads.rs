//! Loads again on each trip of a long loop what would otherwise hold many registers throughout it.
//!
//! LLVM takes every load that it can out of a loop, and ptxas never puts one back.

use super::loads::is_slow;
use crate::analysis::{Flow, Loop, is_never_written};
use crate::llvm::{Block, Builder, Module, Opcode, Value};

/// Fewer registers than this seldom cost a step of occupancy.
const FEWEST_WORDS: u64 = 8;
/// A trip must take this many instructions for each load that it gains.
const WORK_PER_LOAD: usize = 24;
/// About what a division or a libdevice call takes.
const SLOW_WORK: usize = 30;

pub(crate) fn into_long_loops(module: &Module, kernel: Value) {
    let flow = Flow::of(kernel);
    for target in &flow.loops {
        let Some(before) = flow.immediate_dominator(target.header) else { continue };
        let level = |block: Block| flow.loop_of(block).map(|it| it.header);
        let ahead = std::iter::successors(Some(before), |&it| flow.immediate_dominator(it));
        let loads = ahead.take_while(|&it| level(it) == level(before)).take(4).flat_map(Block::instructions);
        let loads =
            loads.filter(|it| it.is(Opcode::Load) && it.is_simple() && is_never_written(it.operand(0)));
        let moves: Vec<_> = loads.filter_map(|load| Some((load, place(&flow, target, load)?))).collect();
        let words: u64 = moves.iter().map(|it| module.size_of(it.0.ty()).div_ceil(4)).sum();
        if words >= FEWEST_WORDS && is_long(&flow, target, moves.len()) {
            moves.into_iter().for_each(|(load, place)| _ = Builder::before(place).insert(load.detach()));
        }
    }
}

/// Whether so many loads are a small part of a trip's work.
pub(super) fn is_long(flow: &Flow, target: &Loop, loads: usize) -> bool {
    let work = |block: &Block| {
        let own: usize = block.instructions().map(|it| if is_slow(it) { SLOW_WORK } else { 1 }).sum();
        own * flow.weight(*block) / flow.weight(target.header)
    };
    target.blocks.iter().map(work).sum::<usize>() >= WORK_PER_LOAD * loads
}

/// The latest instruction of a loop, and of no inner one, that comes before all uses of a value, if those are in the loop.
fn place(flow: &Flow, target: &Loop, value: Value) -> Option<Value> {
    let mut needed_at = Vec::new();
    for user in value.users() {
        match user.is(Opcode::Phi) {
            true => needed_at
                .extend(user.incoming().iter().filter(|it| it.0 == value).map(|it| it.1.terminator())),
            false => needed_at.push(user),
        }
    }
    let first = needed_at.first().filter(|_| needed_at.iter().all(|it| target.contains(it.block())))?;
    let is_own = |block: Block| flow.loop_of(block).is_some_and(|it| it.header == target.header);
    let mut above = std::iter::successors(Some(first.block()), |&it| flow.immediate_dominator(it));
    let block =
        above.find(|&block| is_own(block) && needed_at.iter().all(|it| flow.dominates(block, it.block())))?;
    block.instructions().find(|it| needed_at.contains(it) || it.next().is_none())
}
