//! Spells out a loop whose trips vary but are never more than a few, as those of a thread that helps to fill a tile are.
//!
//! libnvvm would count the trips to unroll it by four, and then run them in the loop for the remainder. Each copy keeps the
//! loop's own test, and intervals show that no trip follows the last.

use super::count_trips;
use crate::analysis::{Flow, Loop, Ranges, constant_trips};
use crate::llvm::{Builder, IntCmp, Value};
use crate::optimize::checks::copy::declares_name;
use crate::optimize::checks::is_convergent;
use crate::optimize::{llvm_passes, narrowing, precondition};

const MOST_TRIPS: u32 = 4;
/// The most instructions that the copies may come to. A larger loop stays rolled.
const LARGEST: usize = 200;

pub(crate) fn spell_out(function: Value) {
    let (flow, spare) = (Flow::of(function), precondition::spare_blocks(function));
    let is_open = |target: &&Loop| {
        flow.is_innermost(target)
            && target.latches.len() == 1
            && !target.has_unrolling_request()
            && !spare.contains(&target.header)
            && constant_trips(&flow, target, MOST_TRIPS).is_none()
    };
    let loops = Vec::from_iter(flow.loops.iter().filter(is_open));
    let Some(ranges) = (!loops.is_empty()).then(|| Ranges::of(&flow)).flatten() else { return };
    let trips =
        |target| ranges.most_repeats(target).filter(|&it| it < MOST_TRIPS.into()).map(|it| it as u32 + 1);
    let mut any = false;
    for (target, trips) in Vec::from_iter(loops.into_iter().filter_map(|it| Some((it, trips(it)?)))) {
        let latch = target.latches[0];
        let can_copy = target.instructions().count() * trips as usize <= LARGEST
            && !target.instructions().any(|it| is_convergent(it) || declares_name(it))
            && latch.successors().any(|it| !target.contains(it));
        let Some(test) = latch.terminator().condition().filter(|_| can_copy) else {
            target.request_unrolling(1);
            continue;
        };
        // LLVM needs a test of its own kind to see the bound.
        let (count, b) = (count_trips(target), Builder::before(latch.terminator()));
        let test = match latch.successors().next() == Some(target.header) {
            true => b.and(test, b.icmp(IntCmp::Ne, count, Value::u32(trips))),
            false => b.or(test, b.icmp(IntCmp::Eq, count, Value::u32(trips))),
        };
        latch.terminator().set_operand(0, test);
        target.allow_unrolling();
        any = true;
    }
    if any {
        llvm_passes::unroll_requested(function);
        Flow::of(function).loops.iter().for_each(Loop::withdraw_allowance);
        narrowing::fold_known(function);
        llvm_passes::after_flattening(function);
    }
}
