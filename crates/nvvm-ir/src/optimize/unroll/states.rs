//! Loops that an iterator's states steer, as those of `flat_map` and `chain` do.

use super::{FOLDING_BUDGET, MOST_TRIPS, cycles, indexes_by, indexes_small_array};
use crate::analysis::{Flow, Loop, Walk, constant_trips, walk};
use crate::llvm::{Builder, IntCmp, Module, Type, Value};
use crate::optimize::checks::copy::rename_edge;

/// The most states that an iterator may go round.
const LONGEST_CYCLE: usize = 10;

/// The loops whose course an iterator's constant states decide.
fn walks<'a>(module: &Module, flow: &'a Flow) -> Vec<(&'a Loop, Walk)> {
    let is_candidate = |target: &&Loop| {
        flow.is_innermost(target)
            && !target.has_unrolling_request()
            && target.blocks.len() > 1
            && constant_trips(flow, target, MOST_TRIPS).is_none()
    };
    let affordable =
        |target: &Loop| (FOLDING_BUDGET / target.instructions().count()).min(MOST_TRIPS as usize) as u32;
    let loops = flow.loops.iter().filter(|it| flow.is_reducible() && is_candidate(it));
    loops.filter_map(|it| Some((it, walk(module, flow, it, affordable(it))?))).collect()
}

/// Spells out the loops that go over an array in a cycle of such states, and says whether there were any.
pub(super) fn spell_out_cycles(module: &Module, function: Value) -> bool {
    let is_worthwhile = |(target, walk): &(&Loop, Walk)| {
        walk.again.is_some_and(|again| (2..=LONGEST_CYCLE).contains(&(walk.trips as usize - again)))
            && target.instructions().any(|it| indexes_small_array(module, it) && indexes_by(it, target))
    };
    if !walks(module, &Flow::of(function)).iter().any(is_worthwhile) {
        return false;
    }
    function.run("loop-simplify,lcssa");
    for (target, Walk { trips, again }) in
        walks(module, &Flow::of(function)).into_iter().filter(is_worthwhile)
    {
        let goes_back_once = target.latches[0].successors().filter(|&it| it == target.header).count() == 1;
        if let Some((entry, again)) = target.entry().zip(again).filter(|_| goes_back_once) {
            cycles::spell_out(target, entry, (again, trips as usize));
        }
    }
    function.run("unreachableblockelim,sccp");
    true
}

/// Asks for the loops to be unrolled that such states end, and says whether there are any.
pub(super) fn request_walked(module: &Module, function: Value) -> bool {
    let flow = Flow::of(function);
    let counted = walks(module, &flow).into_iter().filter(|it| it.1.again.is_none());
    // LLVM sees the count in a new latch, by which the loop never leaves.
    let mut headers = Vec::new();
    for (target, Walk { trips, .. }) in counted {
        let (header, latch) = (target.header, target.latches[0]);
        let (Some(entry), [edge]) =
            (target.entry(), &Vec::from_iter(latch.successors().enumerate().filter(|it| it.1 == header))[..])
        else {
            continue;
        };
        let (last, never) = (latch.append_next(), function.append_block());
        latch.terminator().set_successor(edge.0, last);
        rename_edge(header, latch, last);
        let count = Builder::before(header.start()).phi(Type::int(32), &[(Value::u32(1), entry)]);
        let b = Builder::at_end(last);
        count.add_incoming(b.add(count, Value::u32(1)), last);
        b.cond_br(b.icmp(IntCmp::Ne, count, Value::u32(trips)), header, never);
        Builder::at_end(never).unreachable();
        headers.push(header);
    }
    if !headers.is_empty() {
        Flow::of(function)
            .loops
            .iter()
            .filter(|it| headers.contains(&it.header))
            .for_each(|it| it.request_unrolling(0));
    }
    !headers.is_empty()
}
