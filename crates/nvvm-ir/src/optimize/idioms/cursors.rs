//! Gives an index to a loop that moves a pointer up to an end, as a slice's iterator does.
//!
//! Adding to a pointer and comparing it take two instructions each, even in shared memory, and libnvvm does not unroll such
//! a loop. An index is bounded by a length, so it fits 32 bits wherever that does.

use crate::analysis::{Counter, Flow, Loop, comparison, terms};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};
use crate::optimize::checks::copy::incoming_from;

/// The most offsets that are followed from an address to its base.
const DEEPEST: usize = 8;

pub(crate) fn to_indices(module: &Module, function: Value) {
    for target in &Flow::of(function).loops {
        for phi in target.header.phis().filter(|it| it.ty().is_ptr()).collect::<Vec<_>>() {
            Cursor::of(module, target, phi).into_iter().for_each(Cursor::replace);
        }
    }
}

/// A pointer that moves by the same on each trip.
struct Cursor<'a> {
    target: &'a Loop,
    entry: Block,
    phi: Value,
    step: i64,
    /// The comparison with the end, which the loop makes on every trip and leaves by if the two are equal.
    test: Value,
    /// Whether it is of the pointer for the next trip.
    looks_ahead: bool,
    /// The steps from the start to the end, as numbers and their factors.
    distance: Vec<(Value, i64)>,
}

impl<'a> Cursor<'a> {
    fn of(module: &Module, target: &'a Loop, phi: Value) -> Option<Self> {
        let (&[latch], entry) = (&target.latches[..], target.entry()?) else { return None };
        if target.header.predecessors().count() != 2 {
            return None;
        }
        let next = incoming_from(phi, latch);
        let (_, count, size) = offset(module, next).filter(|it| it.0 == phi)?;
        let step = i64::from(i32::try_from(count.as_int()?.checked_mul(size.into())?).ok()?);
        let is_fixed = |value: Value| target.is_outside(value);
        // Only these two blocks are known to run on every trip without a look at dominance.
        let exits = target.exits().filter(|&(from, _)| from == latch || from == target.header);
        let staying = exits.filter_map(|(from, to)| {
            Some(terms((from.terminator().condition()?, from.successors().next() != Some(to))))
        });
        staying.flatten().filter(|_| step != 0).find_map(|term| {
            let (left, IntCmp::Ne, right) = comparison(term)? else { return None };
            let (moving, end) = if is_fixed(right) { (left, right) } else { (right, left) };
            if !is_fixed(end) || (moving != phi && moving != next) {
                return None;
            }
            let start = incoming_from(phi, entry);
            let distance =
                steps_between(module, start, end, step).or_else(|| chosen_steps(module, start, end, step))?;
            Some(Self { target, entry, phi, step, test: term.0, looks_ahead: moving == next, distance })
        })
    }

    fn replace(self) {
        let Self { target, entry, phi, step, test, .. } = self;
        let b = Builder::before(entry.terminator());
        let product = |&(number, factor): &(Value, i64)| b.mul(number, Value::u64(factor as u64));
        let count = self.distance.iter().map(product).fold(Value::u64(0), |sum, it| b.add(sum, it));
        // The loop cannot get past this index. With a count of 0 it wraps, as such a loop never meets its end.
        let last = b.sub(count, Value::u64(self.looks_ahead.into()));

        let index = index_of(target, entry);
        let b = Builder::before(test);
        let goes_on = if test.int_cmp() == IntCmp::Ne { IntCmp::Ult } else { IntCmp::Uge };
        test.replace_with(b.icmp(goes_on, index, last));
        let b = Builder::before(target.header.start());
        let (element, places) =
            (Type::bytes(step.unsigned_abs()), if step > 0 { index } else { b.neg(index) });
        phi.replace_with(b.inbounds_gep(element, incoming_from(phi, entry), &[places], step > 0));
    }
}

/// The number of the trip, from 0. `enumerate` has made one already.
fn index_of(target: &Loop, entry: Block) -> Value {
    let counts_trips = |&phi: &Value| {
        Counter::of(target, phi).is_some_and(|it| it.start == Value::u64(0) && it.step == Some(1))
    };
    target.header.phis().find(counts_trips).unwrap_or_else(|| {
        let index = Builder::before(target.header.start()).phi(Type::int(64), &[(Value::u64(0), entry)]);
        let b = Builder::before(target.latches[0].terminator());
        index.add_incoming(b.add(index, Value::u64(1)).no_wrap(true, true), target.latches[0]);
        index
    })
}

/// An address in bounds as another, a number of elements, and their size.
fn offset(module: &Module, address: Value) -> Option<(Value, Value, i64)> {
    let is_offset = address.is(Opcode::Gep)
        && address.is_inbounds()
        && address.operand_count() == 2
        && address.operand(1).ty() == Type::int(64);
    let size = is_offset.then(|| i32::try_from(module.size_of(address.gep_type())).ok())??;
    Some((address.operand(0), address.operand(1), size.into()))
}

/// How many steps lead from `start` to `end`, if they have one base and every offset from that is in whole steps.
fn steps_between(module: &Module, start: Value, end: Value, step: i64) -> Option<Vec<(Value, i64)>> {
    let way_down = |address| {
        let bases = std::iter::successors(Some(address), |&it| Some(offset(module, it)?.0));
        Vec::from_iter(bases.take(DEEPEST))
    };
    let (from_start, from_end) = (way_down(start), way_down(end));
    let base = *from_end.iter().find(|it| from_start.contains(it))?;
    let mut distance = Vec::new();
    for (way, sign) in [(from_end, 1), (from_start, -1)] {
        for address in way.into_iter().take_while(|&it| it != base) {
            let (_, count, size) = offset(module, address)?;
            let (number, factor) = product(count);
            let bytes = factor.checked_mul(size * sign).filter(|bytes| bytes.checked_rem(step) == Some(0))?;
            distance.push((number, bytes / step));
        }
    }
    Some(distance)
}

/// The same for an end that is a choice among some at constant distances. It adds the choice among those.
fn chosen_steps(module: &Module, start: Value, end: Value, step: i64) -> Option<Vec<(Value, i64)>> {
    let constant = |end: Value| {
        let term = |&(number, factor): &(Value, i64)| number.as_int()?.checked_mul(factor.into());
        let steps: i128 = steps_between(module, start, end, step)?.iter().map(term).sum::<Option<_>>()?;
        Some(Value::u64(steps.try_into().ok()?))
    };
    // In a loop, a phi might have its ends from the start of the trip before.
    let is_steady = !start.is_instruction() || start.block() == start.block().function().entry_block();
    let count = match end.opcode().filter(|_| end.is_instruction())? {
        Opcode::Select => {
            Builder::before(end).select(end.operand(0), constant(end.operand(1))?, constant(end.operand(2))?)
        }
        Opcode::Phi if is_steady => {
            let edges = end.incoming().into_iter().map(|(end, from)| Some((constant(end)?, from)));
            Builder::before(end).phi(Type::int(64), &edges.collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    };
    Some(vec![(count, 1)])
}

/// A number as another times a constant, with no wrapping.
fn product(value: Value) -> (Value, i64) {
    let small = |it: Value| it.as_int().and_then(|it| i32::try_from(it).ok()).map(i64::from);
    let factor = match value.opcode().filter(|_| value.is_instruction()) {
        Some(Opcode::Mul) if value.is_nsw() => small(value.operand(1)),
        Some(Opcode::Shl) if value.is_nsw() => {
            small(value.operand(1)).filter(|it| (0..31).contains(it)).map(|it| 1 << it)
        }
        _ => None,
    };
    match (small(value), factor) {
        (Some(constant), _) => (Value::u64(1), constant),
        (_, Some(factor)) if factor > 0 => (value.operand(0), factor),
        _ => (value, 1),
    }
}
