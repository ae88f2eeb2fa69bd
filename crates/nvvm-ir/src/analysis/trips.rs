//! How often a loop runs, found by running its counters.

use rustc_hash::FxHashMap;

use super::constants::Constants;
use super::{Flow, Interval, Loop, Ranges, is_tracked};
use crate::llvm::{Block, Module, Opcode, Value};

/// The number of times that a loop's header runs, if constants alone end the loop within `limit` of them.
pub(crate) fn constant_trips(flow: &Flow, target: &Loop, limit: u32) -> Option<u32> {
    let &[latch] = &target.latches[..] else { return None };
    let tests: Vec<_> = target.exits().filter(|&(from, _)| flow.dominates(from, latch)).collect();
    let mut counters = Constants::new(latch);
    let edge = |phi: Value, inside: bool| {
        let mut values = phi.incoming().into_iter().filter(|edge| target.contains(edge.1) == inside);
        values.next().filter(|_| values.next().is_none()).map(|edge| edge.0)
    };
    for trip in 1..=limit {
        let phis = target
            .header
            .phis()
            .map(|phi| (phi, edge(phi, trip > 1).and_then(|value| counters.value(value))));
        counters.known = phis.collect();
        let mut is_decided = false;
        for &(from, to) in &tests {
            let Some(taken) = from.terminator().condition().and_then(|it| counters.value(it)) else {
                continue;
            };
            if from.successors().nth(usize::from(taken != Value::bool(true))) == Some(to) {
                return Some(trip);
            }
            is_decided = true;
        }
        if !is_decided {
            break;
        }
    }
    None
}

/// What comes after some trips of a loop.
pub(crate) struct Walk {
    pub(crate) trips: u32,
    /// The trip, from 0, whose constants the next would have again. Otherwise the loop ends.
    pub(crate) again: Option<usize>,
}

/// The same for an innermost loop whose counters move on some of its paths only, as those of `flat_map` and `chain` do.
pub(crate) fn walk(module: &Module, flow: &Flow, target: &Loop, limit: u32) -> Option<Walk> {
    let &[latch] = &target.latches[..] else { return None };
    let (mut state, mut trips) = (Constants::new(latch).with_addresses(module), 0);
    let mut earlier = Vec::new();
    // Behind a choice that the data makes, the walk may come from several blocks.
    let (mut from, mut block) = (vec![target.entry()?], target.header);
    while target.contains(block) {
        let mut arriving = |phi: Value| {
            let edges = phi.incoming().into_iter().filter(|edge| from.contains(&edge.1));
            edges.map(|edge| state.value(edge.0)).reduce(|one, other| one.filter(|_| one == other))?
        };
        let phis: Vec<_> = block.phis().map(|phi| (phi, arriving(phi))).collect();
        if block == target.header {
            if let again @ Some(_) = earlier.iter().position(|it| *it == phis) {
                return Some(Walk { trips, again });
            }
            earlier.push(phis.clone());
            trips = Some(trips + 1).filter(|&it| it <= limit && phis.iter().any(|phi| phi.1.is_some()))?;
            state.known.clear();
        }
        state.known.extend(phis);
        let (branch, ways) = (block.terminator(), Vec::from_iter(block.successors()));
        let staying = Vec::from_iter(ways.iter().copied().filter(|&it| target.contains(it)));
        (from, block) = match (ways.len() > 1)
            .then(|| state.value(branch.condition().unwrap_or(branch.operand(0))))
            .flatten()
        {
            Some(key) if branch.is(Opcode::Switch) => {
                (vec![block], ways[(1..ways.len()).find(|&case| branch.case_value(case) == key).unwrap_or(0)])
            }
            Some(holds) => (vec![block], ways[usize::from(holds != Value::bool(true))]),
            None if staying.len() == 1 => (vec![block], staying[0]),
            None => {
                let above = std::iter::successors(Some(latch), |&it| flow.immediate_dominator(it));
                let join = above.take_while(|&it| !flow.dominates(it, block)).last()?;
                let mut skipped = vec![block];
                for &later in target.blocks[1..].iter().filter(|&&it| it != join) {
                    skipped.extend(later.predecessors().any(|it| skipped.contains(&it)).then_some(later));
                }
                (skipped, join)
            }
        };
    }
    Some(Walk { trips, again: None })
}

/// What some integers are on each trip of a loop whose latch ends it within `limit`, if constants alone decide all that.
pub(crate) fn on_each_trip(target: &Loop, values: &[Value], limit: u32) -> Option<Vec<Vec<i128>>> {
    let (&[latch], mut from) = (&target.latches[..], target.entry()?) else { return None };
    let mut counters = Constants::new(latch);
    let (stays_if, mut trips) = (Value::bool(latch.successors().next() == Some(target.header)), Vec::new());
    for _ in 0..limit {
        let carried = |phi: Value| (phi, counters.arriving(phi, from));
        (counters.known, from) = (target.header.phis().map(carried).collect(), latch);
        trips.push(values.iter().map(|&it| counters.value(it)?.as_int()).collect::<Option<_>>()?);
        if counters.value(latch.terminator().condition()?)? != stays_if {
            return Some(trips);
        }
    }
    None
}

/// The number of trips, at most `limit`, after which a loop's latch ends it wherever in their intervals its counters start.
/// That of `(t..1024).step_by(256)` is 4, in a block of 256 threads.
pub(crate) fn certain_trips(ranges: &Ranges<'_>, target: &Loop, limit: u32) -> Option<u32> {
    let &[latch] = &target.latches[..] else { return None };
    let entry = target.entry()?;
    let test = latch.terminator().condition().filter(|it| it.is_instruction() && it.is(Opcode::ICmp))?;
    let targets: Vec<_> = latch.successors().map(|next| target.contains(next)).collect();
    let staying = if targets[0] { test.int_cmp() } else { test.int_cmp().inverse() };
    let mut trip = Trip { ranges, target, entry, phis: FxHashMap::default() };
    for number in (1..=limit).take_while(|_| targets[0] != targets[1]) {
        let from = if number == 1 { entry } else { latch };
        let carried =
            |phi: Value| Some((phi, trip.interval(phi.incoming().iter().find(|it| it.1 == from)?.0, 0)?));
        trip.phis = target.header.phis().filter_map(carried).collect();
        let (left, right) = (trip.interval(test.operand(0), 0)?, trip.interval(test.operand(1), 0)?);
        let can_hold = |predicate| left.satisfying(predicate, right, test.operand(0).ty().bits()).is_some();
        if can_hold(staying.inverse()) {
            return (!can_hold(staying)).then_some(number);
        }
    }
    None
}

/// The intervals of a loop's arithmetic on one trip.
struct Trip<'a> {
    ranges: &'a Ranges<'a>,
    target: &'a Loop,
    entry: Block,
    phis: FxHashMap<Value, Interval>,
}

impl Trip<'_> {
    fn interval(&self, value: Value, depth: u32) -> Option<Interval> {
        if !is_tracked(value) || depth > 4 {
            return None;
        } else if self.target.is_outside(value) {
            return self.ranges.at(value, self.entry);
        }
        let operand = |index| self.interval(value.operand(index), depth + 1);
        match value.opcode()? {
            Opcode::Phi => self.phis.get(&value).copied(),
            Opcode::ZExt => operand(0),
            opcode if opcode.is_binary() => Some(operand(0)?.binary(opcode, operand(1)?, value.ty().bits())),
            _ => None,
        }
    }
}

/// Runs a loop that computes only with constants. Gives each instruction of its last trip, with its value.
pub(crate) fn evaluate(target: &Loop, most_blocks: u32) -> Option<Vec<(Value, Value)>> {
    let mut from = target.entry()?;
    let mut counters = Constants::new(from);
    let (mut block, mut last_trip) = (target.header, Vec::new());
    for _ in 0..most_blocks {
        let incoming = |phi: Value| (phi, counters.arriving(phi, from));
        let phis: Vec<_> = block.phis().map(incoming).collect();
        if block == target.header {
            counters.known.clear();
            last_trip.clear();
        }
        counters.known.extend(phis);
        for instruction in block.instructions().filter(|it| it.next().is_some()) {
            last_trip.push((instruction, counters.value(instruction)?));
        }
        let branch = Some(block.terminator()).filter(|it| it.is(Opcode::Br))?;
        let is_true = branch.condition().map_or(Some(Value::bool(true)), |it| counters.value(it))?;
        (from, block) = (block, block.successors().nth(usize::from(is_true != Value::bool(true)))?);
        if !target.contains(block) {
            return Some(last_trip);
        }
    }
    None
}
