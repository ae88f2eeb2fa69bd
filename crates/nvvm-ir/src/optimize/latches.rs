//! Gives each loop one way back to its head.
//!
//! A `continue` in a `for` is a second. LLVM would make an inner loop of it, and lanes that leave that one then wait until
//! all the others do, where they should meet on every trip. A `for` over a `filter` starts out as such a pair of loops.

use super::checks::can_speculate;
use super::checks::copy::incoming_from;
use crate::analysis::{Flow, intrinsic_name};
use crate::intrinsics::SEARCH;
use crate::llvm::{Block, Builder, Opcode, Value};

const HINTS: &str = "llvm.loop";

pub(crate) fn join(function: Value) {
    let is_mark = |it: &Value| it.called_function().is_some_and(|callee| callee.name() == SEARCH);
    let marks: Vec<_> = function.instructions().filter(is_mark).collect();
    let searches: Vec<_> = marks.iter().map(|mark| mark.block()).collect();
    marks.into_iter().for_each(Value::erase);
    if !searches.is_empty() {
        let flow = Flow::of(function);
        searches.into_iter().for_each(|head| _ = absorb_search(&flow, head));
    }
    for target in Flow::of(function).loops.iter().filter(|it| it.latches.len() > 1) {
        let (header, latch) = (target.header, function.append_block());
        let b = Builder::at_end(latch);
        for phi in header.phis().collect::<Vec<_>>() {
            let (back, mut edges): (Vec<_>, Vec<_>) =
                phi.incoming().into_iter().partition(|edge| target.latches.contains(&edge.1));
            edges.push((b.phi(phi.ty(), &back), latch));
            phi.replace_with(Builder::before(phi).phi(phi.ty(), &edges));
        }
        let jump = b.br(header);
        for branch in target.latches.iter().map(|it| it.terminator()) {
            jump.set_metadata(HINTS, branch.metadata(HINTS).or(jump.metadata(HINTS)));
            branch.set_metadata(HINTS, None);
            for (index, _) in branch.successors().enumerate().filter(|it| it.1 == header).collect::<Vec<_>>()
            {
                branch.set_successor(index, latch);
            }
        }
    }
}

/// Has a search go back to the head of the loop around it, if nothing is done on the way from there.
fn absorb_search(flow: &Flow, head: Block) -> Option<()> {
    let entry = flow.loop_of(head).filter(|it| it.header == head)?.entry()?;
    let outer = flow.loop_of(entry).filter(|it| it.contains(head))?.header;
    let is_idle = |it: Value| {
        it.is(Opcode::Phi)
            || can_speculate(it)
            || intrinsic_name(it).is_some_and(|name| name == "lifetime.start")
    };
    let is_direct = entry == outer && outer.successors().count() == 1;
    let is_local = |value: Value| value.is_instruction() && value.block() == outer;
    let starts: Vec<_> = head.phis().map(|phi| (phi, incoming_from(phi, entry))).collect();
    if !is_direct
        || !outer.instructions().all(|it| it.next().is_none() || is_idle(it))
        || starts.iter().any(|&(_, start)| is_local(start) && !start.is(Opcode::Phi))
    {
        return None;
    }

    // The search's variables move to the outer head. Those that are there already keep their values while it goes round.
    let kept: Vec<_> = outer.phis().collect();
    let to_outer = |(phi, start): (Value, Value)| {
        let edge = |from| (if is_local(start) { incoming_from(start, from) } else { start }, from);
        (
            phi,
            Builder::before(outer.start()).phi(phi.ty(), &outer.predecessors().map(edge).collect::<Vec<_>>()),
        )
    };
    let moved: Vec<_> = starts.into_iter().map(to_outer).collect();
    for latch in head.predecessors().filter(|&it| it != entry).collect::<Vec<_>>() {
        let index = latch.successors().position(|it| it == head).expect("it has an edge left");
        latch.terminator().set_successor(index, outer);
        kept.iter().for_each(|&phi| phi.add_incoming(phi, latch));
        moved.iter().for_each(|&(old, new)| new.add_incoming(incoming_from(old, latch), latch));
    }
    moved.into_iter().for_each(|(old, new)| old.replace_with(new));
    Some(())
}
