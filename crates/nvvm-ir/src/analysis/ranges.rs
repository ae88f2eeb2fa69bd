//! The interval in which each integer of a function lies.
//!
//! Intervals grow until nothing changes. A value's is narrowed where it is used by the comparisons that lead there, which
//! is what bounds a loop's counter.

use rustc_hash::FxHashMap;

use super::counter::ends;
use super::{
    Counter, Flow, Interval, Loop, Term, comparison, intrinsic_name, plus_constant, special_register, tables,
    terms,
};
use crate::intrinsics::SMALL_PARAMETER;
use crate::llvm::{Block, IntCmp, Opcode, Value};

/// A phi that has grown this often jumps to the next of a few fixed limits, so that the search ends.
const PATIENCE: u32 = 3;
const LIMITS: [u64; 7] = [0xff, 0xffff, (1 << 31) - 1, (1 << 32) - 2, (1 << 32) - 1, (1 << 63) - 1, u64::MAX];
/// A function that takes more rounds is left alone.
const MOST_ROUNDS: usize = 40;
/// The comparisons of one value that are remembered.
const MOST_FACTS: usize = 24;
/// The values that are looked at between a variable and its next value.
const MOST_RISE_STEPS: u32 = 96;
/// The shifts that are looked at between a value and an exponent.
const MOST_SHIFTS: u32 = 3;

/// The value stands in this relation to `other` in all blocks that `from` dominates.
struct Fact {
    from: Block,
    predicate: IntCmp,
    other: Value,
}

pub(crate) struct Ranges<'a> {
    flow: &'a Flow,
    /// An instruction without one never runs.
    known: FxHashMap<Value, Interval>,
    facts: FxHashMap<Value, Vec<Fact>>,
}

/// Whether a value has an interval.
pub(crate) fn is_tracked(value: Value) -> bool {
    value.ty().is_int() && (2..=64).contains(&value.ty().bits())
}

/// The comparisons that hold on the way `from` a block `to` its successor.
fn on_edge(from: Block, to: Block) -> impl Iterator<Item = (Value, IntCmp, Value)> {
    let targets: Vec<_> = from.successors().collect();
    let condition = from.terminator().condition().filter(|_| targets[0] != targets[1]);
    let held: Vec<Term> = condition.map(|it| terms((it, targets[0] == to))).unwrap_or_default();
    relations(held)
}

/// The comparisons that hold if a select takes one of its operands.
fn in_arm(select: Value, index: u32) -> impl Iterator<Item = (Value, IntCmp, Value)> {
    terms((select.operand(0), index == 1)).into_iter().filter_map(comparison).flat_map(both_ways)
}

fn both_ways((left, predicate, right): (Value, IntCmp, Value)) -> [(Value, IntCmp, Value); 2] {
    [(left, predicate, right), (right, predicate.swapped(), left)]
}

/// The terms of a sum, if the second is one of two negative constants.
fn with_chosen_step(sum: Value) -> Option<(Value, Value)> {
    let is_step = |it: Value| it.as_int().is_some_and(|step| step < 0);
    let is_choice =
        |it: Value| it.is_instruction() && it.is(Opcode::Select) && it.operands().skip(1).all(is_step);
    [(0, 1), (1, 0)].map(|(a, b)| (sum.operand(a), sum.operand(b))).into_iter().find(|it| is_choice(it.1))
}

/// The comparisons that a block assumes, if it is certain to get to them.
fn assumed(block: Block) -> impl Iterator<Item = (Value, IntCmp, Value)> {
    let is_assumption = |it: &Value| intrinsic_name(*it).is_some_and(|name| name == "assume");
    let calls = block.instructions().filter(|it| it.is(Opcode::Call) && !it.has_flag("speculatable"));
    let held = calls.take_while(is_assumption).flat_map(|it| terms((it.operand(0), true)));
    // A bound that the block computes might rest on the very fact.
    relations(held.collect()).filter(move |(_, _, bound)| !bound.is_instruction() || bound.block() != block)
}

fn relations(held: Vec<Term>) -> impl Iterator<Item = (Value, IntCmp, Value)> {
    let mut all = Vec::from_iter(held.into_iter().filter_map(comparison).filter(|it| is_tracked(it.0)));
    // What bounds an `or`, or a sum that has not wrapped, bounds its terms.
    for (sum, predicate, bound) in all.clone() {
        let is_bounded = matches!(predicate, IntCmp::Ult | IntCmp::Ule) && sum.is_instruction();
        let is_exact = || sum.is_nuw() || sum.operands().any(|term| all.contains(&(term, IntCmp::Ule, sum)));
        if is_bounded && (sum.is(Opcode::Or) || (sum.is(Opcode::Add) && is_exact())) {
            all.extend(sum.operands().filter(|it| !it.is_constant()).map(|term| (term, predicate, bound)));
        }
    }
    all.into_iter().flat_map(both_ways)
}

/// What a `zext` extends, or else the value itself.
pub(crate) fn unextended(value: Value) -> Value {
    if value.is_instruction() && value.is(Opcode::ZExt) { value.operand(0) } else { value }
}

impl<'a> Ranges<'a> {
    pub(crate) fn of(flow: &'a Flow) -> Option<Self> {
        let mut ranges = Self { flow, known: FxHashMap::default(), facts: FxHashMap::default() };
        for &block in &flow.order {
            let only_entry = block.predecessors().next().filter(|_| block.predecessors().count() == 1);
            let held = only_entry.into_iter().flat_map(|from| on_edge(from, block)).chain(assumed(block));
            for (value, predicate, other) in held.filter(|it| it.0.is_instruction() || it.2.is_constant()) {
                let facts = ranges.facts.entry(value).or_default();
                facts.extend((facts.len() < MOST_FACTS).then_some(Fact { from: block, predicate, other }));
            }
        }
        let values: Vec<_> =
            flow.order.iter().flat_map(|block| block.instructions()).filter(|&it| is_tracked(it)).collect();
        let mut growths = FxHashMap::<Value, u32>::default();
        for _ in 0..MOST_ROUNDS {
            let mut has_grown = false;
            for &value in &values {
                has_grown |= ranges.update(value, &mut growths);
            }
            if !has_grown || (flow.loops.is_empty() && flow.is_reducible()) {
                return Some(ranges);
            }
        }
        None
    }

    /// Returns whether the value's interval grew.
    fn update(&mut self, value: Value, growths: &mut FxHashMap<Value, u32>) -> bool {
        let Some(mut new) = self.compute(value) else { return false };
        let old = self.known.get(&value).copied();
        if let Some(old) = old.filter(|&old| old.join(new) != old && value.is(Opcode::Phi)) {
            let count = growths.entry(value).or_default();
            *count += 1;
            if *count > PATIENCE {
                let limit =
                    LIMITS.into_iter().find(|&limit| limit >= new.high).filter(|_| new.high > old.high);
                let low = if new.low < old.low { new.low.min(1) } else { new.low };
                new =
                    Interval::new(low, limit.unwrap_or(new.high).min(Interval::full(value.ty().bits()).high));
            }
        }
        let bound = self.bound_by_end(value).or_else(|| self.bound_by_trips(value));
        let new = bound.and_then(|bound| new.meet(bound)).unwrap_or(new);
        let new = old.map_or(new, |old| old.join(new));
        self.known.insert(value, new) != Some(new)
    }

    /// A value's interval wherever it is used. It has none if it is never computed.
    pub(crate) fn anywhere(&self, value: Value) -> Option<Interval> {
        match value.as_uint() {
            Some(constant) => Some(Interval::new(constant as u64, constant as u64)),
            None if value.is_instruction() => self.known.get(&value).copied(),
            None => Some(Interval::full(value.ty().bits())),
        }
    }

    /// A value's interval in a block. It has none if that block never runs.
    pub(crate) fn at(&self, value: Value, block: Block) -> Option<Interval> {
        self.narrowed(value, block, 1)
    }

    fn narrowed(&self, value: Value, block: Block, depth: u32) -> Option<Interval> {
        let mut interval = self.anywhere(value)?;
        if depth > 0
            && value.is_instruction()
            && value.is(Opcode::Sub)
            && self.are_ordered(value.operand(1), value.operand(0), block)
        {
            let greater = self.narrowed(value.operand(0), block, 0)?;
            interval = interval.meet(Interval::new(0, greater.high))?;
        }
        if depth > 0 && value.is_instruction() && value.block() != block {
            interval = self
                .of_later_count(value, block, MOST_SHIFTS)
                .map_or(Some(interval), |it| interval.meet(it))?;
        }
        for Fact { predicate, other, .. } in self.facts_at(value, block) {
            let other =
                if depth == 0 { self.anywhere(*other) } else { self.narrowed(*other, block, depth - 1) };
            interval = interval.satisfying(*predicate, other?, value.ty().bits())?;
        }
        Some(interval)
    }

    /// The interval of a power of two, or of a part of one, by what a block knows of its exponent.
    fn of_later_count(&self, value: Value, block: Block, depth: u32) -> Option<Interval> {
        let opcode = value.opcode().filter(|_| value.is_instruction() && depth > 0)?;
        let (left, right) = match opcode {
            Opcode::Shl if value.operand(0).is_constant() => {
                let count = Some(unextended(value.operand(1))).filter(|&it| is_tracked(it))?;
                (self.anywhere(value.operand(0))?, self.narrowed(count, block, 0)?)
            }
            Opcode::LShr => {
                (self.of_later_count(value.operand(0), block, depth - 1)?, self.anywhere(value.operand(1))?)
            }
            _ => return None,
        };
        Some(left.binary(opcode, right, value.ty().bits()))
    }

    fn facts_at(&self, value: Value, block: Block) -> impl Iterator<Item = &Fact> {
        let facts = self.facts.get(&value).filter(|_| !value.is_constant()).into_iter().flatten();
        facts.filter(move |fact| self.flow.dominates(fact.from, block))
    }

    /// Whether a comparison on the way to a block has shown that one value is at most another.
    fn are_ordered(&self, lesser: Value, greater: Value, block: Block) -> bool {
        [(lesser, greater), (unextended(lesser), unextended(greater))].into_iter().any(|(lesser, greater)| {
            self.facts_at(lesser, block)
                .any(|it| it.other == greater && matches!(it.predicate, IntCmp::Ult | IntCmp::Ule))
        })
    }

    /// What a comparison always gives in a block.
    pub(crate) fn decides(&self, test: Value, block: Block) -> Option<bool> {
        let (left, right) = (test.operand(0), test.operand(1));
        let (left, right, bits) = (self.at(left, block)?, self.at(right, block)?, left.ty().bits());
        let is_impossible = |predicate| left.satisfying(predicate, right, bits).is_none();
        is_impossible(test.int_cmp().inverse())
            .then_some(true)
            .or(is_impossible(test.int_cmp()).then_some(false))
    }

    fn compute(&self, value: Value) -> Option<Interval> {
        let (block, bits, opcode) = (value.block(), value.ty().bits(), value.opcode()?);
        let (full, operand) = (Interval::full(bits), |index| self.at(value.operand(index), block));
        Some(match opcode {
            Opcode::Phi => {
                let arriving = |(value, from)| self.given(value, from, on_edge(from, block));
                let edges = value.incoming().into_iter().filter(|edge| self.flow.is_reachable(edge.1));
                edges.filter_map(arriving).reduce(Interval::join)?
            }
            Opcode::Select if value.operand(0).ty().is_int() => {
                let arm = |index| self.given(value.operand(index), block, in_arm(value, index));
                [1, 2].into_iter().filter_map(arm).reduce(Interval::join)?
            }
            // What is left of a slice that has lost one element or two, as the length allowed.
            Opcode::Add if let Some((length, choice)) = with_chosen_step(value) => {
                let arm = |index| {
                    let length = self.given(length, block, in_arm(choice, index))?;
                    Some(length.binary(Opcode::Add, self.anywhere(choice.operand(index))?, bits))
                };
                [1, 2].into_iter().filter_map(arm).reduce(Interval::join)?
            }
            Opcode::ZExt if value.operand(0).ty().bits() == 1 => Interval::new(0, 1),
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc if is_tracked(value.operand(0)) => {
                let (source, from) = (operand(0)?, value.operand(0).ty().bits());
                let is_unsigned = opcode != Opcode::SExt || source.fits(from - 1);
                if is_unsigned {
                    Interval::wrapped(source.low.into(), source.high.into(), bits)
                } else {
                    full
                }
            }
            // What is left of a number without a part of it, as in a binary search.
            Opcode::Sub
                if is_part_of(value.operand(1), value.operand(0))
                    || self.are_ordered(value.operand(1), value.operand(0), block) && !value.is_nuw() =>
            {
                Interval::new(0, operand(0)?.high)
            }
            _ if opcode.is_binary() => {
                let (left, right) = (operand(0)?, operand(1)?);
                // If it did wrap, the value is poison, and any interval will do.
                let stays_positive =
                    value.is_nsw() && opcode != Opcode::Sub && left.fits(bits - 1) && right.fits(bits - 1);
                let exact = left.exact(opcode, right, bits).filter(|_| value.is_nuw() || stays_positive);
                let clamp =
                    |number: i128| number.clamp(0, (full.high >> u32::from(stays_positive)).into()) as u64;
                exact.map_or(left.binary(opcode, right, bits), |(low, high)| {
                    Interval::new(clamp(low), clamp(high))
                })
            }
            Opcode::Call => self.of_call(value)?,
            Opcode::Load => tables::entries(value).unwrap_or(full),
            _ => full,
        })
    }

    /// A value's interval in a block, if these comparisons hold too.
    fn given(
        &self,
        value: Value,
        block: Block,
        held: impl Iterator<Item = (Value, IntCmp, Value)>,
    ) -> Option<Interval> {
        let held = Vec::from_iter(held);
        let bounded = |value: Value| {
            held.iter().filter(|it| it.0 == value).try_fold(
                self.at(value, block)?,
                |interval, &(_, predicate, other)| {
                    interval.satisfying(predicate, self.at(other, block)?, value.ty().bits())
                },
            )
        };
        // LLVM may compare a number, and pass on one that differs from it by a constant.
        let split = |it: Value| plus_constant(it).map_or((it, 0), |(base, offset)| (base, offset as u64));
        let ((base, offset), bits) = (split(value), value.ty().bits());
        let mut relatives =
            held.iter().map(|it| it.0).filter(|&it| it != value && !it.is_constant() && split(it).0 == base);
        relatives.try_fold(bounded(value)?, |interval, relative| {
            let shift = offset.wrapping_sub(split(relative).1) & Interval::full(bits).high;
            interval.meet(bounded(relative)?.binary(Opcode::Add, Interval::new(shift, shift), bits))
        })
    }

    fn of_call(&self, call: Value) -> Option<Interval> {
        let (bits, name) = (call.ty().bits(), intrinsic_name(call).unwrap_or_default());
        let both = || self.at(call.operand(0), call.block()).zip(self.at(call.operand(1), call.block()));
        let each = |combine: fn(u64, u64) -> u64| {
            both().map(|(x, y)| Interval::new(combine(x.low, y.low), combine(x.high, y.high)))
        };
        let is_positive = |interval: Interval| interval.fits(bits - 1);
        Some(match &*name {
            "umin" => each(u64::min)?,
            "umax" => each(u64::max)?,
            "usub.sat" => both()
                .map(|(x, y)| Interval::new(x.low.saturating_sub(y.high), x.high.saturating_sub(y.low)))?,
            "smin" | "smax" => match both()? {
                (x, y) if is_positive(x) && is_positive(y) => {
                    each(if name == "smin" { u64::min } else { u64::max })?
                }
                (x, y) if name == "smax" && (is_positive(x) || is_positive(y)) => {
                    Interval::new(0, x.high.max(y.high).min(Interval::full(bits - 1).high))
                }
                _ => Interval::full(bits),
            },
            "ctpop" | "ctlz" | "cttz" => Interval::new(0, bits.into()),
            _ if call.callee().name().starts_with(SMALL_PARAMETER) => Interval::full(bits - 1),
            _ => special_register(call).unwrap_or(Interval::full(bits)),
        })
    }

    /// The interval of a counter that starts below the number at which its loop ends, as that of a slice's `fold` does.
    fn bound_by_end(&self, phi: Value) -> Option<Interval> {
        let target = self.flow.loop_of(phi.block()).filter(|_| phi.is(Opcode::Phi))?;
        let counter = Counter::of(target, phi).filter(|it| it.step == Some(1))?;
        let (&[latch], entry) = (&target.latches[..], target.entry()?) else { return None };
        let is_end = |&(value, predicate, end): &(Value, IntCmp, Value)| {
            value == counter.next && predicate == IntCmp::Ne && target.is_outside(end)
        };
        let end = on_edge(latch, target.header).find(is_end)?.2;
        let (start, end) =
            (self.at(counter.start, entry)?, self.at(unextended(end), entry)?.meet(self.at(end, entry)?)?);
        (start.high < end.low).then(|| Interval::new(start.low, end.high - 1))
    }

    /// How far a variable can rise if a counter of its loop ends the loop, as in `step_by` and `count`.
    fn bound_by_trips(&self, phi: Value) -> Option<Interval> {
        let (start, entry, rise) = self.whole_rise(phi, &mut { MOST_RISE_STEPS })?;
        let start = self.at(start, entry)?;
        let high = u128::from(start.high).checked_add(rise.most)?;
        (high >> phi.ty().bits() == 0)
            .then(|| Interval::new(if rise.may_reset { 0 } else { start.low }, high as u64))
    }

    /// The start of a loop's variable, the block that gives it, and how much greater the variable can become.
    fn whole_rise(&self, phi: Value, steps: &mut u32) -> Option<(Value, Block, Rise)> {
        let target =
            self.flow.loop_of(phi.block()).filter(|it| phi.is(Opcode::Phi) && it.header == phi.block())?;
        let (start, entry, next) = ends(target, phi)?;
        let repeats = self.repeats(target, rank(target, phi))?;
        let rise = self.rise(phi, next, steps)?;
        Some((start, entry, Rise { most: repeats.checked_mul(rise.most)?, ..rise }))
    }

    /// How often a loop can go back to its header.
    pub(crate) fn most_repeats(&self, target: &Loop) -> Option<u128> {
        self.repeats(target, Rank::Other)
    }

    /// The same, as far as its constants and the counters before a rank show it.
    fn repeats(&self, target: &Loop, before: Rank) -> Option<u128> {
        let clocks = target.header.phis().filter(|&it| rank(target, it) < before);
        clocks.filter_map(|it| self.ticks(target, it)).chain(constant_repeats(target)).min()
    }

    /// How many steps a counter can take inside its interval.
    fn ticks(&self, target: &Loop, phi: Value) -> Option<u128> {
        if phi.ty().bits() == 1 {
            return ends_second_trip(phi).then_some(1);
        }
        let (interval, next) = (is_tracked(phi).then(|| self.anywhere(phi))??, ends(target, phi)?.2);
        let (greatest, step) = (Interval::full(phi.ty().bits()).high, plus_constant(next)?.1);
        // A sum that must not wrap has an interval even if it does, and a loop may go on while it is poison.
        let passes = |limit: u64| {
            self.at(phi, next.block())
                .is_some_and(|it| it.high <= limit && i128::from(it.high) + step > limit.into())
        };
        let may_be_poison =
            (next.is_nuw() && (step < 0 || passes(greatest))) || (next.is_nsw() && passes(greatest >> 1));
        let (span, step) = (u128::from(interval.high - interval.low), step.unsigned_abs());
        (span + step <= greatest.into() && !may_be_poison).then(|| span / step)
    }

    /// How much greater than a phi of a loop's header a value of the same trip can be.
    fn rise(&self, phi: Value, value: Value, steps: &mut u32) -> Option<Rise> {
        *steps = steps.checked_sub(1)?;
        if value == phi || value.is_constant() {
            return Some(Rise {
                most: if value == phi { 0 } else { value.as_uint()? },
                may_reset: value != phi,
            });
        }
        let is_header = |block: Block| self.flow.loop_of(block).is_some_and(|it| it.header == block);
        let first_arm = match value.opcode()? {
            Opcode::Add => {
                return [(0, 1), (1, 0)]
                    .into_iter()
                    .filter(|it| !value.operand(it.0).is_constant())
                    .find_map(|(moving, step)| {
                        let rise = self.rise(phi, value.operand(moving), steps)?;
                        let step = self.at(value.operand(step), value.block())?;
                        Some(Rise { most: rise.most.checked_add(step.high.into())?, ..rise })
                    });
            }
            Opcode::Select => 1,
            Opcode::Phi if !is_header(value.block()) => 0,
            Opcode::Phi
                if self.flow.loop_of(phi.block())?.contains(value.block())
                    && value.block() != phi.block() =>
            {
                let (start, _, inner) = self.whole_rise(value, steps)?;
                let before = self.rise(phi, start, steps)?;
                let may_reset = before.may_reset || inner.may_reset;
                return Some(Rise { most: before.most.checked_add(inner.most)?, may_reset });
            }
            _ => return None,
        };
        let greater = |one: Rise, other: Rise| Rise {
            most: one.most.max(other.most),
            may_reset: one.may_reset || other.may_reset,
        };
        let arms = value.operands().skip(first_arm);
        arms.map(|arm| self.rise(phi, arm, steps)).collect::<Option<Vec<_>>>()?.into_iter().reduce(greater)
    }
}

struct Rise {
    most: u128,
    /// Whether the value may also have started again from a constant.
    may_reset: bool,
}

/// A counter that has a test of its own bounds the variables of later ranks, and never the other way round.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    StepOfOne,
    LongerStep,
    Other,
}

fn rank(target: &Loop, phi: Value) -> Rank {
    let is_tested = |next: Value| phi.users().chain(next.users()).any(|it| it.is(Opcode::ICmp));
    let next = ends(target, phi).map(|it| it.2).filter(|&it| is_tested(it));
    match next.and_then(plus_constant).filter(|it| it.0 == phi).map(|it| it.1.abs()) {
        _ if phi.ty().bits() == 1 => Rank::StepOfOne,
        Some(1) => Rank::StepOfOne,
        Some(2..) => Rank::LongerStep,
        _ => Rank::Other,
    }
}

/// How often a loop can go back to its header, if it ends when a counter has taken whole steps from one constant to another.
fn constant_repeats(target: &Loop) -> Option<u128> {
    let &[latch] = &target.latches[..] else { return None };
    on_edge(latch, target.header).find_map(|(next, predicate, end)| {
        let counter = Counter::of(target, next).filter(|it| it.next == next && predicate == IntCmp::Ne)?;
        let step = u128::try_from(counter.step?).ok()?;
        let distance = end.as_uint()?.checked_sub(counter.start.as_uint()?)?;
        distance.checked_div(step)?.checked_sub(1).filter(|_| distance % step == 0)
    })
}

fn is_part_of(part: Value, whole: Value) -> bool {
    let takes_part = matches!(part.opcode(), Some(Opcode::LShr | Opcode::UDiv | Opcode::URem | Opcode::And));
    takes_part && part.is_instruction() && part.operand(0) == whole
}

/// Whether a phi of a loop's header is the flag that LLVM makes of a count of one or two trips.
fn ends_second_trip(flag: Value) -> bool {
    let ends = |(value, latch): (Value, Block)| {
        let leaves_if = Value::bool(latch.successors().next() != Some(flag.block()));
        latch.terminator().condition() == Some(flag)
            && value == leaves_if
            && latch.successors().any(|next| next != flag.block())
    };
    flag.incoming().into_iter().any(ends)
}
