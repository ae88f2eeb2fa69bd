//! Loops that an iterator's states steer, as those of `flat_map` and `chain` do.

use super::{FOLDING_BUDGET, LARGEST_BOUNDED, MOST_TRIPS, cycles, indexes_by, indexes_small_array};
use crate::analysis::{Flow, Loop, Walk, constant_trips, walk};
use crate::llvm::{Builder, IntCmp, Module, Opcode, Type, Value};
use crate::optimize::checks::copy::{declares_name, rename_edge};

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
    if worthwhile_cycles(module, &Flow::of(function)).is_empty() {
        return false;
    }
    function.run("loop-simplify,lcssa");
    for (target, trips) in worthwhile_cycles(module, &Flow::of(function)) {
        let goes_back_once = target.header.predecessors().count() == 2;
        target
            .entry()
            .filter(|_| goes_back_once)
            .into_iter()
            .for_each(|entry| cycles::spell_out(target, entry, trips));
    }
    function.run("unreachableblockelim,sccp");
    true
}

/// Loops of which none is in another, each with the trip at which its cycle starts and the one at which it starts again.
fn worthwhile_cycles<'a>(module: &Module, flow: &'a Flow) -> Vec<(&'a Loop, (usize, usize))> {
    let has_array = |target: &Loop| {
        target.instructions().any(|it| indexes_small_array(module, it) && indexes_by(it, target))
    };
    let cycles = walks(module, flow)
        .into_iter()
        .filter_map(|(target, walk)| Some((target, (walk.again?, walk.trips as usize))));
    let mut cycles = Vec::from_iter(cycles.filter(|(target, (again, trips))| {
        (2..=LONGEST_CYCLE).contains(&(trips - again)) && has_array(target)
    }));
    for target in flow.loops.iter().filter(|it| flow.is_reducible() && skips_first(flow, it) && has_array(it))
    {
        if !cycles.iter().any(|(other, _)| other.contains(target.header) || target.contains(other.header)) {
            cycles.push((target, (1, 2)));
        }
    }
    cycles.retain(|(target, _)| !target.instructions().any(declares_name));
    cycles
}

/// Whether a short loop's first trip alone may take another way, which holds a loop. That of `skip` does.
fn skips_first(flow: &Flow, target: &Loop) -> bool {
    let flag = target
        .header
        .terminator()
        .condition()
        .filter(|it| it.is_instruction() && it.block() == target.header);
    flag.is_some_and(|it| it.is(Opcode::Phi) && it.operands().all(Value::is_constant))
        && !flow.is_innermost(target)
        && !target.has_unrolling_request()
        && target.instructions().nth(LARGEST_BOUNDED).is_none()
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
