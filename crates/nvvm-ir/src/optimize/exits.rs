//! Gives one test to a loop that has one at its head and one at its end, as a loop over two iterators does.
//!
//! Behind the head's test no load is certain to run, so none leaves the loop, and libnvvm does not unroll it.

use super::checks::can_speculate;
use super::checks::copy::{Copies, incoming_from};
use super::llvm_passes;
use crate::analysis::{Flow, Loop, returning_blocks};
use crate::llvm::{Block, Builder, Opcode, Value};

/// The most instructions that the head's test may take. They are copied.
const LONGEST: usize = 6;

pub(crate) fn join(function: Value) {
    let returning = returning_blocks(function);
    let has_two = |target: &Loop| way_out(target).is_some_and(|it| returning.contains(&it));
    if !Flow::of(function).loops.iter().any(has_two) {
        return;
    }
    function.run("loop-simplify,lcssa");
    // Joining the tests of one loop leaves the blocks of each as they were.
    Flow::of(function).loops.iter().filter(|it| has_two(it)).for_each(|it| _ = join_tests(it));
    llvm_passes::after_unrolling(function);
}

/// The successor of a block by which it leaves a loop, if it has just one other.
fn exit_of(target: &Loop, block: Block) -> Option<Block> {
    block.terminator().condition()?;
    block.successors().find(|&it| !target.contains(it))
}

/// Where a loop's head and its latch both lead, if the head does nothing but test.
fn way_out(target: &Loop) -> Option<Block> {
    let (head, &[latch]) = (target.header, &target.latches[..]) else { return None };
    let test = || head.instructions().filter(|it| !it.is(Opcode::Phi) && it.next().is_some());
    let is_light = |it: Value| can_speculate(it) && !it.is(Opcode::FDiv) && !it.is(Opcode::FRem);
    let is_short = head != latch && test().nth(LONGEST).is_none() && test().all(is_light);
    exit_of(target, head).filter(|&it| is_short && exit_of(target, latch) == Some(it))
}

/// Whether the branch of a block, with this for its condition, stays in the loop.
fn stays(b: &Builder, target: &Loop, block: Block, condition: Value) -> Value {
    if block.successors().next().is_some_and(|it| target.contains(it)) { condition } else { b.not(condition) }
}

fn join_tests(target: &Loop) -> Option<()> {
    let (head, latch, exit) = (target.header, target.latches[0], way_out(target)?);
    let entry = target.entry().filter(|it| it.successors().count() == 1)?;
    // The head's test, as it will come out when the head is entered from a block.
    let test_in = |from: Block| {
        let (b, mut copies) = (Builder::before(from.terminator()), Copies::default());
        copies.straight(&b, from, head);
        let steps = head.instructions().filter(|it| !it.is(Opcode::Phi) && it.next().is_some());
        steps.for_each(|it| copies.get(it).drop_promises());
        (stays(&b, target, head, copies.get(head.terminator().operand(0))), copies)
    };
    let [(enters, first), (goes_on, next)] = [entry, latch].map(test_in);

    let (b, old) = (Builder::before(latch.terminator()), latch.terminator());
    let has_more = stays(&b, target, latch, old.operand(0));
    for phi in exit.phis().collect::<Vec<_>>() {
        let (at_head, mut edges) = (incoming_from(phi, head), phi.incoming());
        for edge in &mut edges {
            if edge.1 == head {
                *edge = (first.get(at_head), entry);
            } else if edge.1 == latch {
                edge.0 = b.select(has_more, next.get(at_head), edge.0);
            }
        }
        phi.replace_with(Builder::before(phi).phi(phi.ty(), &edges));
    }
    old.set_operand(0, b.select(has_more, goes_on, Value::bool(false)));
    old.set_successor(0, head);
    old.set_successor(1, exit);

    let body = head.successors().find(|&it| it != exit)?;
    Builder::before(head.terminator()).br(body);
    head.terminator().erase();
    Builder::before(entry.terminator()).cond_br(enters, head, exit);
    entry.terminator().erase();
    Some(())
}
