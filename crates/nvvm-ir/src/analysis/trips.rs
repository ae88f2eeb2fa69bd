//! How often a loop runs, found by running its counters.

use rustc_hash::FxHashMap;

use super::{Flow, Interval, Loop, Ranges, is_tracked};
use crate::llvm::{Block, Builder, Opcode, Value};

/// The number of times that a loop's header runs, if constants alone end the loop within `limit` of them.
pub(crate) fn constant_trips(flow: &Flow, target: &Loop, limit: u32) -> Option<u32> {
    let &[latch] = &target.latches[..] else { return None };
    let tests: Vec<_> = target.exits().filter(|&(from, _)| flow.dominates(from, latch)).collect();
    // The builder only folds here: every operand is a constant.
    let mut counters = Counters { folder: Builder::before(latch.terminator()), known: FxHashMap::default() };
    let edge = |phi: Value, inside: bool| {
        let mut values = phi.incoming().into_iter().filter(|edge| target.contains(edge.1) == inside);
        values.next().filter(|_| values.next().is_none()).map(|edge| edge.0)
    };
    for trip in 1..=limit {
        let phis = target
            .header
            .phis()
            .map(|phi| (phi, edge(phi, trip > 1).and_then(|value| counters.value(value, 0))));
        counters.known = phis.collect();
        let mut is_decided = false;
        for &(from, to) in &tests {
            let Some(taken) = from.terminator().condition().and_then(|it| counters.value(it, 0)) else {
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
        } else if !value.is_instruction() || !self.target.contains(value.block()) {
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
    let mut counters = Counters { folder: Builder::before(from.terminator()), known: FxHashMap::default() };
    let (mut block, mut last_trip) = (target.header, Vec::new());
    for _ in 0..most_blocks {
        let incoming =
            |phi: Value| Some((phi, counters.value(phi.incoming().iter().find(|it| it.1 == from)?.0, 0)));
        let phis: Vec<_> = block.phis().map(incoming).collect::<Option<_>>()?;
        if block == target.header {
            counters.known.clear();
            last_trip.clear();
        }
        counters.known.extend(phis);
        for instruction in block.instructions().filter(|it| it.next().is_some()) {
            last_trip.push((instruction, counters.value(instruction, 0)?));
        }
        let branch = Some(block.terminator()).filter(|it| it.is(Opcode::Br))?;
        let is_true = branch.condition().map_or(Some(Value::bool(true)), |it| counters.value(it, 0))?;
        (from, block) = (block, block.successors().nth(usize::from(is_true != Value::bool(true)))?);
        if !target.contains(block) {
            return Some(last_trip);
        }
    }
    None
}

struct Counters {
    folder: Builder,
    known: FxHashMap<Value, Option<Value>>,
}

impl Counters {
    fn value(&mut self, value: Value, depth: u32) -> Option<Value> {
        if !value.is_instruction() {
            return value.as_uint().map(|_| value);
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let result = self.compute(value, depth).filter(|result| result.as_uint().is_some());
        self.known.insert(value, result);
        result
    }

    fn compute(&mut self, value: Value, depth: u32) -> Option<Value> {
        let opcode = value.opcode().filter(|_| depth < 16 && value.ty().is_int())?;
        let is_resize = matches!(opcode, Opcode::ZExt | Opcode::SExt | Opcode::Trunc);
        if !(opcode.is_binary() || is_resize || matches!(opcode, Opcode::ICmp | Opcode::Select)) {
            return None;
        }
        let operands: Vec<_> = value.operands().map(|it| self.value(it, depth + 1)).collect::<Option<_>>()?;
        Some(match opcode {
            Opcode::ICmp => self.folder.icmp(value.int_cmp(), operands[0], operands[1]),
            Opcode::Select => self.folder.select(operands[0], operands[1], operands[2]),
            _ if is_resize => self.folder.cast(opcode, operands[0], value.ty()),
            _ => self.folder.binary(opcode, operands[0], operands[1]),
        })
    }
}
