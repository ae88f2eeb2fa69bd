//! Gives an array its first values only as far as it is read, where that is `&array[..count]` of one with room for the most.
//!
//! Filling a kilobyte in each thread is enough to overrun the cache that holds local memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{counts, offsets_on_each_trip, slots, stride};
use crate::analysis::symbolic::Model;
use crate::analysis::{Access, Flow, Loop, Slot, intrinsic_name};
use crate::llvm::{Builder, IntCmp, Module, Opcode, Type, Value};
use crate::optimize::checks::copy::rename_edge;

/// A smaller array is filled in fewer instructions than a loop takes.
const SMALLEST: u64 = 256;
/// The most values that repeat.
const MOST_IN_PART: usize = 16;
/// The widest store of a GPU.
const WIDEST: u64 = 16;

/// Writes that put the same into each part of a slot.
pub(super) struct Fill {
    pub(super) writes: Vec<Value>,
    /// The first instruction behind them.
    end: Value,
    /// The bytes of a part, and its values by their offsets.
    size: u64,
    pattern: Vec<(Value, u64)>,
}

pub(crate) fn shorten_fills(module: &Module, function: Value) {
    for slot in slots(module, function).filter(|it| it.size >= SMALLEST) {
        shorten(module, &Flow::of(function), &slot);
    }
}

fn shorten(module: &Module, flow: &Flow, slot: &Slot) -> Option<()> {
    let by_loop = || flow.loops.iter().find_map(|it| Fill::by_loop(module, slot, it));
    let fill = Fill::by_call(module, slot)
        .or_else(by_loop)
        .or_else(|| Fill::by_stores(module, flow, slot))
        .filter(|_| flow.is_reducible())?;
    let others = Vec::from_iter(slot.accesses().filter(|it| !fill.writes.contains(&it.user)));
    let reads = Vec::from_iter(others.iter().filter(|it| !it.is_write()));
    let (first, stride) = reads
        .iter()
        .find_map(|it| Some((it, stride(module, slot, **it).filter(|&it| slot.size.is_multiple_of(it))?)))?;
    let mut model = Model::new(module, flow, flow.order[0]);
    let (count, place) = counts(flow, first.user.block()).into_iter().find_map(|count| {
        let place = fill.place_with(flow, count)?;
        let mut is_covered = |it: &&Access| {
            model.ends_within((it.address(), it.size.into()), slot.start, (count, stride), it.user.block())
        };
        let holds =
            others.iter().all(|it| precedes(flow, place, it.user)) && reads.iter().all(&mut is_covered);
        holds.then_some((count, place))
    })?;

    let b = Builder::before(place);
    let count = b.resize(b.freeze(count), Type::int(64), false);
    let bytes = b.mul(b.math("llvm.umin", &[count, Value::u64(slot.size / stride)]), Value::u64(stride));
    fill.move_to(place, slot, b.resize(bytes, Type::int(32), false));
    Some(())
}

/// Whether one instruction is another, or has always run before it.
fn precedes(flow: &Flow, first: Value, second: Value) -> bool {
    match first.block() == second.block() {
        true => std::iter::successors(Some(first), |it| it.next()).any(|it| it == second),
        false => flow.dominates(first.block(), second.block()),
    }
}

impl Fill {
    /// The fill that some values at some offsets come to, if those repeat.
    fn of(
        module: &Module,
        slot: &Slot,
        mut cells: Vec<(Value, u64)>,
        writes: Vec<Value>,
        end: Value,
    ) -> Option<Self> {
        cells.sort_by_key(|it| it.1);
        let limits = cells.iter().skip(1).map(|it| it.1).chain([slot.size]);
        let are_apart = cells.iter().zip(limits).all(|(it, limit)| it.1 + module.size_of(it.0.ty()) <= limit);
        let repeats = |&(count, size): &(usize, u64)| {
            size * cells.len() as u64 == slot.size * count as u64
                && cells.len().is_multiple_of(count)
                && size.is_multiple_of(1 << (slot.size | WIDEST).trailing_zeros())
                && cells.iter().zip(&cells[count..]).all(|(one, next)| (one.0, one.1 + size) == *next)
        };
        let sizes = (1..=MOST_IN_PART.min(cells.len() / 2))
            .map(|it| (it, slot.size * it as u64 / cells.len() as u64));
        let (count, size) = sizes.filter(|_| are_apart).find(repeats)?;
        cells.truncate(count);
        Some(Self { writes, end, size, pattern: cells })
    }

    fn by_call(module: &Module, slot: &Slot) -> Option<Self> {
        let is_whole =
            |it: &Access| it.size == slot.size && intrinsic_name(it.user).is_some_and(|it| it == "memset");
        let call = slot.fixed.iter().map(|it| it.0).find(is_whole)?.user;
        let (byte, word) = (call.operand(1).as_uint()?, 1 << (slot.size | 4).trailing_zeros());
        let value = Type::int(8 * word).constant(byte * (0x0101_0101 >> (32 - 8 * word)));
        let cells = (0..slot.size).step_by(word as usize).map(|offset| (value, offset)).collect();
        Self::of(module, slot, cells, vec![call], call.next()?)
    }

    pub(super) fn by_loop(module: &Module, slot: &Slot, target: &Loop) -> Option<Self> {
        let &[block] = &target.blocks[..] else { return None };
        let exit = block.successors().find(|it| *it != block && it.predecessors().count() == 1)?;
        let writes = Vec::from_iter(slot.accesses().map(|it| it.user).filter(|it| it.block() == block));
        let is_same = |write: &Value| write.is(Opcode::Store) && target.is_outside(write.operand(0));
        if writes.is_empty() || !writes.iter().all(is_same) {
            return None;
        }
        let (addresses, mut cells) = (Vec::from_iter(writes.iter().map(|it| it.operand(1))), Vec::new());
        for offsets in offsets_on_each_trip(module, slot, target, &addresses)? {
            for (write, offset) in writes.iter().zip(offsets) {
                cells.push((write.operand(0), u32::try_from(offset).ok()?.into()));
            }
        }
        Self::of(module, slot, cells, writes, exit.start())
    }

    /// A loop that has been unrolled.
    fn by_stores(module: &Module, flow: &Flow, slot: &Slot) -> Option<Self> {
        let offsets = FxHashMap::from_iter(slot.fixed.iter().map(|it| (it.0.user, it.1)));
        let users = FxHashSet::from_iter(slot.accesses().map(|it| it.user));
        let mut accesses = flow.order.iter().flat_map(|it| it.instructions()).filter(|it| users.contains(it));
        let first = accesses.next()?;
        let is_part =
            |it: &Value| it.is(Opcode::Store) && it.block() == first.block() && offsets.contains_key(it);
        let writes = Vec::from_iter([first].into_iter().chain(accesses).take_while(is_part));
        let (cells, end) =
            (writes.iter().map(|it| (it.operand(0), offsets[it])).collect(), writes.last()?.next()?);
        Self::of(module, slot, cells, writes, end)
    }

    /// The first instruction before which both the fill and a number are there, once for each time that the fill runs.
    fn place_with(&self, flow: &Flow, number: Value) -> Option<Value> {
        if !number.is_instruction() || (number != self.end && precedes(flow, number, self.end)) {
            return Some(self.end);
        }
        let around = |it: Value| flow.loop_of(it.block()).map(|it| it.header);
        let next = if number.is(Opcode::Phi) { number.block().start() } else { number.next()? };
        (precedes(flow, self.end, number) && around(self.end) == around(number)).then_some(next)
    }

    /// Makes a loop of it, which goes on until it has covered some bytes.
    fn move_to(self, place: Value, slot: &Slot, bytes: Value) {
        let before = place.block();
        let body = before.append_next();
        let rest = body.append_next();
        for instruction in Vec::from_iter(std::iter::successors(Some(place), |it| it.next())) {
            Builder::at_end(rest).insert(instruction.detach());
        }
        rest.successors().for_each(|next| rename_edge(next, before, rest));
        Builder::at_end(before).br(body);

        slot.start.set_align(slot.start.align().max(WIDEST as u32));
        let b = Builder::at_end(body);
        b.set_location(self.writes[0].location());
        let done = b.phi(Type::int(32), &[(Value::u32(0), before)]);
        let part = b.offset(slot.start, b.resize(done, Type::int(64), false));
        for (value, offset) in self.pattern {
            b.store(
                value,
                b.offset(part, Value::u64(offset)),
                1 << (WIDEST | self.size | offset).trailing_zeros(),
            );
        }
        let next = b.add(done, Value::u32(self.size as u32));
        done.add_incoming(next, body);
        b.cond_br(b.icmp(IntCmp::Ult, next, bytes), body, rest);
        self.writes.into_iter().for_each(Value::erase);
    }
}
