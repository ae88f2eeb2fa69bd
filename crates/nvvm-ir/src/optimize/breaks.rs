//! Makes selects of a short arm that may `break`, as in a search for the best so far that ends at one good enough.
//!
//! ptxas often lets the lanes that took such an arm and went on stay apart from the others for the rest of the loop.

use super::checks::can_speculate;
use super::checks::copy::incoming_from;
use crate::analysis::{Flow, returning_blocks};
use crate::llvm::{Block, Builder, Opcode, Value};

/// The most instructions that the arm and its selects may come to.
const LONGEST: usize = 10;

pub(crate) fn flatten(function: Value) {
    let (flow, returning) = (Flow::of(function), returning_blocks(function));
    let arms = Vec::from_iter(flow.order.iter().filter_map(|&block| Arm::at(&flow, block)));
    arms.into_iter().filter(|arm| returning.contains(&arm.exit)).for_each(|arm| _ = arm.flatten());
}

struct Arm {
    head: Block,
    block: Block,
    /// Where the head's other side leads, and the arm unless it leaves the loop.
    join: Block,
    exit: Block,
}

impl Arm {
    fn at(flow: &Flow, block: Block) -> Option<Self> {
        let [head] = Vec::from_iter(block.predecessors())[..] else { return None };
        head.terminator().condition().and(block.terminator().condition())?;
        let (target, join) = (flow.loop_of(block)?, head.successors().find(|&it| it != block)?);
        let exit = block.successors().find(|&it| !target.contains(it))?;
        let differing = join.phis().filter(|&phi| incoming_from(phi, head) != incoming_from(phi, block));
        let is_cheap = target.contains(join)
            && join != target.header
            && block.successors().any(|it| it == join)
            && block.instructions().count() + differing.count() <= LONGEST
            && block.instructions().all(|it| {
                it.next().is_none() || (can_speculate(it) && !it.is(Opcode::Call) && !it.is(Opcode::FDiv))
            });
        is_cheap.then_some(Self { head, block, join, exit })
    }

    fn flatten(self) -> Option<()> {
        let Self { head, block, join, exit } = self;
        let (branch, inner) = (head.terminator(), block.terminator());
        let (first, second, b) = (branch.condition()?, inner.condition()?, Builder::before(branch));
        for instruction in Vec::from_iter(block.instructions().filter(|&it| it != inner)) {
            b.insert(instruction.detach());
        }
        let leads = |condition, from: Block, to| {
            if from.successors().next() == Some(to) { condition } else { b.not(condition) }
        };
        let is_taken = leads(first, head, block);
        for phi in Vec::from_iter(join.phis()) {
            let chosen = b.select(is_taken, incoming_from(phi, block), incoming_from(phi, head));
            let others = phi.incoming().into_iter().filter(|it| it.1 != head && it.1 != block);
            phi.replace_with(
                Builder::before(phi).phi(phi.ty(), &Vec::from_iter(others.chain([(chosen, head)]))),
            );
        }
        b.cond_br(b.select(is_taken, leads(second, block, exit), Value::bool(false)), block, join);
        Builder::before(inner).br(exit);
        [branch, inner].into_iter().for_each(Value::erase);
        Some(())
    }
}
