//! Drops the first values of an array of which only what has been pushed is read, as in a stack or a list with a length.
//!
//! A read is of bytes below some count of elements. We go back from it along every path, and lower that bound at each store to
//! the element just below it. If the bound has become a constant wherever a path meets first values, only those below it stay.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::prefixes::Fill;
use super::{counts, slots, stride, terms_of};
use crate::analysis::symbolic::Model;
use crate::analysis::{
    Access, Flow, Loop, Ranges, Slot, comparison, is_lifetime_mark, is_tracked, plus_constant, terms,
    unextended,
};
use crate::llvm::{Block, IntCmp, Module, Opcode, Value};
use crate::optimize::llvm_passes;

/// Fewer constant bytes in one block are not taken for first values.
const FEWEST: u64 = 32;
/// The most bytes in an element.
const WIDEST: u64 = 64;
/// The blocks and writes that may be looked at for one array.
const MOST_STEPS: usize = 20_000;
/// A bound that comes back to a block more often is taken to rise on each trip of a loop.
const MOST_VISITS: u32 = 8;

pub(crate) fn drop_unread_values(module: &Module, function: Value) {
    if slots(module, function).next().is_none() {
        return;
    }
    // A length that has left the stack may have become two equal variables.
    llvm_passes::remove_dead_paths(function);
    let mut arrays = Vec::from_iter(slots(module, function));
    let Some(flow) = Some(Flow::of(function)).filter(Flow::is_reducible) else { return };
    let mut groups = Vec::new();
    while let Some(group) = next_group(&mut arrays) {
        groups.extend(Arrays::new(module, &flow, group));
    }
    let Some(ranges) = (!groups.is_empty()).then(|| Ranges::of(&flow)).flatten() else { return };
    let mut model = Model::new(module, &flow, flow.order[0]);
    let needs = Vec::from_iter(groups.iter().filter_map(|it| it.needed_bytes(&mut model, &ranges)));
    for (write, bytes) in needs.into_iter().flatten() {
        if bytes == 0 {
            write.erase();
        } else if write.is(Opcode::Call) {
            write.set_operand(2, write.operand(2).ty().constant(bytes.into()));
        }
    }
}

/// The accesses by which the start of a slot is copied to or from somewhere.
fn copies(slot: &Slot) -> impl Iterator<Item = Access> {
    let is_copy = |it: Value| it.is(Opcode::Call) && it.operand(1).ty().is_ptr();
    slot.fixed.iter().filter(move |it| it.1 == 0 && is_copy(it.0.user)).map(|it| it.0)
}

/// Takes out a slot, and those that copies connect it with.
fn next_group(slots: &mut Vec<Slot>) -> Option<Vec<Slot>> {
    let (mut group, mut next) = (vec![slots.pop()?], 0);
    while let Some(slot) = group.get(next) {
        let own = FxHashSet::from_iter(copies(slot).map(|it| it.user));
        group.extend(slots.extract_if(.., |other| copies(other).any(|it| own.contains(&it.user))));
        next += 1;
    }
    Some(group)
}

/// So many elements and so many bytes from a slot's start, without wrapping.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    count: Option<Value>,
    bytes: i128,
}

/// What an instruction does to a slot.
#[derive(Clone, Copy)]
enum Event {
    /// It writes first values, this many from an offset.
    Fill(u64, u64),
    Store(Place, u64),
    /// It copies this other slot over it.
    Copy(usize),
    /// Nothing that it held before can be read.
    Birth,
}

/// That a slot has no first values below a place, but for those that are needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    slot: usize,
    end: Place,
    /// A bit for each byte, from the last one down, that has been written since.
    written: u128,
}

/// Slots with elements of one size, between which all else is copied whole.
struct Arrays<'a> {
    module: &'a Module,
    flow: &'a Flow,
    slots: Vec<Slot>,
    stride: u64,
    events: FxHashMap<(usize, Value), Event>,
    /// The instructions of each block that have events, in order.
    order: FxHashMap<Block, Vec<Value>>,
    reads: Vec<(usize, Access)>,
    /// A bit for each byte of an element that anything reads.
    wanted: u64,
}

impl<'a> Arrays<'a> {
    fn new(module: &'a Module, flow: &'a Flow, slots: Vec<Slot>) -> Option<Self> {
        let stores = slots.iter().flat_map(|slot| slot.computed.iter().map(move |it| (slot, *it)));
        let strides = stores.filter(|it| it.1.is_write()).filter_map(|(slot, it)| stride(module, slot, it));
        let stride = strides.min().filter(|&it| it <= WIDEST)?;
        let (events, order, reads) = <_>::default();
        let mut this = Self { module, flow, slots, stride, events, order, reads, wanted: 0 };
        for (number, slot) in this.slots.iter().enumerate() {
            this.events.extend(fills(module, flow, slot).map(|(write, event)| ((number, write), event)));
        }
        let ends =
            this.events.values().map(|it| if let Event::Fill(offset, size) = it { offset + size } else { 0 });
        let filled = ends.max()?;
        let sources =
            this.slots.iter().enumerate().flat_map(|(number, slot)| copies(slot).map(move |it| (it, number)));
        let (targets, sources): (Vec<_>, Vec<_>) =
            sources.filter(|it| it.0.size >= filled).partition(|it| it.0.is_write());
        let mut moves = FxHashSet::default();
        for (copy, target) in targets {
            let Some(&(_, source)) = sources.iter().find(|it| it.0.user == copy.user) else { continue };
            this.events.insert((target, copy.user), Event::Copy(source));
            moves.insert(copy.user);
        }
        for (number, slot) in this.slots.iter().enumerate() {
            let marks = slot.start.users().filter(|&it| is_lifetime_mark(it));
            this.events.extend(marks.map(|it| ((number, it), Event::Birth)));
            for access in slot.accesses().filter(|it| !moves.contains(&it.user)) {
                let place = this.place_of(slot, access);
                if !access.is_write() {
                    let first = place.map(|it| it.bytes.rem_euclid(stride.into()) as u64);
                    let bytes = first.map_or(0..stride, |it| it..it + access.size.min(stride));
                    bytes.for_each(|it| this.wanted |= 1 << (it % stride));
                    this.reads.push((number, access));
                } else if let Some(place) = place {
                    let event = Event::Store(place, access.size);
                    this.events.entry((number, access.user)).or_insert(event);
                }
            }
        }
        let eventful = FxHashSet::from_iter(this.events.keys().map(|it| it.1));
        for block in FxHashSet::from_iter(eventful.iter().map(|it| it.block())) {
            this.order.insert(block, block.instructions().filter(|it| eventful.contains(it)).collect());
        }
        Some(this).filter(|it| it.wanted != 0)
    }

    /// The index that an access has, if any, and its offset beside that.
    fn place_of(&self, slot: &Slot, access: Access) -> Option<Place> {
        let (mut index, mut bytes) = (None, 0);
        for (term, size) in terms_of(self.module, slot, access.address())? {
            match term.as_int() {
                Some(count) => bytes += count * i128::from(size),
                None if index.is_none() && u64::from(size) == self.stride => index = Some(term),
                None => return None,
            }
        }
        Some(Place { count: index, bytes })
    }

    /// How many of its bytes each write of first values must keep.
    fn needed_bytes(&self, model: &mut Model<'_>, ranges: &Ranges<'_>) -> Option<Needs> {
        let fills = self.events.iter().filter(|it| matches!(it.1, Event::Fill(..)));
        let needs = fills.map(|(&(_, write), _)| (write, 0)).collect();
        let mut search =
            Search { arrays: self, ranges, needs, shown: FxHashSet::default(), steps: MOST_STEPS };
        for &(slot, read) in &self.reads {
            let (array, block, size) = (&self.slots[slot], read.user.block(), i128::from(read.size));
            let place =
                self.place_of(array, read).map(|Place { count, bytes }| Place { count, bytes: bytes + size });
            let indexed = place.filter(|it| it.count.is_some());
            if indexed.is_some_and(|end| search.holds(slot, end, read.user)) {
                continue;
            }
            let (last, stride) = (indexed.map_or(0, |it| it.bytes), i128::from(self.stride));
            let mut is_below = |count: Value, bytes: i128| {
                model.ends_within((read.address(), size - bytes), array.start, (count, self.stride), block)
                    && search.holds(slot, Place { count: Some(count), bytes }, read.user)
            };
            let mut ends = counts(self.flow, block)
                .into_iter()
                .flat_map(|it| [last - stride, last, last + stride].map(|bytes| (it, bytes)));
            // A constant comes last, since it always holds, by keeping all below it.
            if !ends.any(|(count, bytes)| is_below(count, bytes)) {
                place.filter(|&end| indexed.is_none() && search.holds(slot, end, read.user))?;
            }
        }
        Some(search.needs)
    }
}

/// The writes that look like a slot's first values.
fn fills(module: &Module, flow: &Flow, slot: &Slot) -> impl Iterator<Item = (Value, Event)> {
    let is_constant = |it: Value| match it.is(Opcode::Store) {
        true => it.operand(0).is_constant(),
        false => it.is(Opcode::Call) && it.operand(1).ty().is_int(),
    };
    let mut blocks = FxHashMap::<_, Vec<_>>::default();
    for &(access, offset) in slot.fixed.iter().filter(|it| is_constant(it.0.user)) {
        blocks.entry(access.user.block()).or_default().push((access, offset));
    }
    let rows = blocks.into_values().filter(|row| row.iter().map(|it| it.0.size).sum::<u64>() >= FEWEST);
    let loops = flow.loops.iter().filter_map(|it| Fill::by_loop(module, slot, it)).flat_map(|it| it.writes);
    let whole = Event::Fill(0, slot.size);
    rows.flatten()
        .map(|(it, offset)| (it.user, Event::Fill(offset, it.size)))
        .chain(loops.map(move |it| (it, whole)))
}

type Needs = IndexMap<Value, u64, FxBuildHasher>;

struct Search<'a> {
    arrays: &'a Arrays<'a>,
    ranges: &'a Ranges<'a>,
    needs: Needs,
    /// What is known to hold at the ends of blocks.
    shown: FxHashSet<(Block, Claim)>,
    steps: usize,
}

impl Search<'_> {
    /// Whether, with some more constant needs, a slot has no other first values below a place when an instruction runs.
    fn holds(&mut self, slot: usize, end: Place, instruction: Value) -> bool {
        let (mut needs, mut seen, block) = (Vec::new(), FxHashSet::default(), instruction.block());
        let earlier = FxHashSet::from_iter(std::iter::successors(instruction.previous(), |it| it.previous()));
        let mut pending =
            vec![(block, Claim { slot, end: self.simplest(end, block), written: 0 }, Some(earlier))];
        let mut visits = FxHashMap::default();
        let mut follow = || {
            while let Some((block, claim, only)) = pending.pop() {
                let events = self.arrays.order.get(&block).into_iter().flatten().rev();
                let mut claim = Some(claim);
                for &instruction in events.filter(|it| only.as_ref().is_none_or(|only| only.contains(it))) {
                    self.steps = self.steps.checked_sub(1)?;
                    let Some(later) = claim else { break };
                    claim = self.before(later, instruction, &mut needs)?;
                }
                for (from, claim) in claim.map_or(Some(Vec::new()), |it| self.on_entry(it, block))? {
                    self.steps = self.steps.checked_sub(1)?;
                    if !self.shown.contains(&(from, claim)) && seen.insert((from, claim)) {
                        let visits: &mut u32 = visits.entry((from, claim.end.count)).or_default();
                        *visits =
                            Some(*visits + 1).filter(|&it| it <= MOST_VISITS || claim.end.count.is_none())?;
                        pending.push((from, claim, None));
                    }
                }
            }
            Some(())
        };
        let holds = follow().is_some();
        if holds {
            self.shown.extend(seen);
            needs.into_iter().for_each(|(write, bytes)| self.needs[&write] = self.needs[&write].max(bytes));
        }
        holds
    }

    /// Moves the constants of a place's count into its bytes, as far as they do not wrap it.
    fn simplest(&self, mut place: Place, block: Block) -> Place {
        let is_exact = |sum: Value, constant: i128| {
            let bits = sum.ty().bits();
            let exact = constant.max(0)..(1 << bits) + constant.min(0);
            // A count that is about to wrap 64 bits is past all of the array, with the constant or without.
            (bits == 64 && (0..1 << 32).contains(&constant))
                || self
                    .ranges
                    .at(sum, block)
                    .is_some_and(|it| [it.low, it.high].iter().all(|&it| exact.contains(&it.into())))
        };
        while let Some(count) = place.count.filter(|&it| is_tracked(it)) {
            let (rest, constant) = match plus_constant(count) {
                _ if let Some(constant) = count.as_uint() => (None, constant as i128),
                Some((rest, constant)) if is_exact(count, constant) => (Some(rest), constant),
                _ if unextended(count) != count => (Some(unextended(count)), 0),
                _ => break,
            };
            place = Place { count: rest, bytes: place.bytes + constant * i128::from(self.arrays.stride) };
        }
        place
    }

    /// What must hold before an instruction for a claim to hold behind it, if anything. `None` if it cannot.
    fn before(
        &self,
        mut claim: Claim,
        instruction: Value,
        needs: &mut Vec<(Value, u64)>,
    ) -> Option<Option<Claim>> {
        let (place, size) = match self.arrays.events.get(&(claim.slot, instruction)) {
            Some(&Event::Fill(offset, size)) => {
                let reach = claim.end.count.is_none().then_some(claim.end.bytes - i128::from(offset))?;
                needs.push((instruction, reach.clamp(0, size.into()) as u64));
                return Some(Some(claim));
            }
            Some(&Event::Store(place, size)) => (self.simplest(place, instruction.block()), size),
            Some(&Event::Copy(slot)) => return Some(Some(Claim { slot, ..claim })),
            Some(Event::Birth) => return Some(None),
            _ => return Some(Some(claim)),
        };
        if place.count != claim.end.count {
            return Some(Some(claim));
        }
        let below = claim.end.bytes - place.bytes;
        (below - i128::from(size)..below)
            .filter(|it| (0..128).contains(it))
            .for_each(|it| claim.written |= 1 << it);
        let is_unread =
            |end: i128| self.arrays.wanted >> (end - 1).rem_euclid(self.arrays.stride.into()) & 1 == 0;
        while claim.written & 1 == 1 || is_unread(claim.end.bytes) {
            (claim.end.bytes, claim.written) = (claim.end.bytes - 1, claim.written >> 1);
        }
        Some(Some(claim))
    }

    /// What must hold at the end of each block that leads to one, for a claim to hold at its start.
    fn on_entry(&self, claim: Claim, block: Block) -> Option<Vec<(Block, Claim)>> {
        let entries = block.predecessors().filter(|&it| self.arrays.flow.is_reachable(it));
        let Some(count) = claim.end.count else {
            return Some(entries.filter(|_| claim.end.bytes > 0).map(|from| (from, claim)).collect());
        };
        let with = |count: Value, from: Block| {
            // A bound that sank on each trip of a loop would never come round. A higher one says more.
            let end = self.simplest(Place { count: Some(count), ..claim.end }, from);
            let is_sinking = end.count.is_some() && end.bytes < claim.end.bytes.min(0);
            let claim = if is_sinking {
                Claim { end: Place { bytes: 0, ..end }, written: 0, ..claim }
            } else {
                Claim { end, ..claim }
            };
            (from, claim)
        };
        if count.is_instruction() && count.block() == block {
            let edges = count.is(Opcode::Phi).then(|| count.incoming())?;
            let edges = edges.into_iter().filter(|it| self.arrays.flow.is_reachable(it.1));
            return Some(edges.map(|(value, from)| with(value, from)).collect());
        }
        let claims = entries.map(|from| match self.reached(claim.slot, count, from, block) {
            Some(other) => (from, Claim { written: 0, ..with(other, from).1 }),
            None => (from, claim),
        });
        Some(claims.collect())
    }

    /// The counter or the constant that is at least a number, on the way out of a loop that writes a slot up to that, or past it.
    fn reached(&self, slot: usize, number: Value, from: Block, to: Block) -> Option<Value> {
        let ways = Vec::from_iter(from.successors());
        let condition = from.terminator().condition().filter(|_| ways[0] != ways[1])?;
        let is_written = |target: &Loop| {
            let mut writes = self.arrays.slots[slot].computed.iter().filter(|it| it.is_write());
            writes.any(|it| target.contains(it.user.block()))
        };
        let left = self
            .arrays
            .flow
            .loop_of(from)
            .filter(|it| !it.contains(to) && it.is_outside(number) && is_written(it));
        let other = |(low, predicate, high): (Value, IntCmp, Value)| match predicate {
            IntCmp::Eq if unextended(high) == number => Some(low),
            IntCmp::Eq | IntCmp::Ule | IntCmp::Ult if unextended(low) == number => Some(high),
            _ => None,
        };
        let is_progress =
            |it: &Value| it.as_uint() == Some(0) || left.is_some_and(|target| !target.is_outside(*it));
        terms((condition, ways[0] == to))
            .into_iter()
            .filter_map(comparison)
            .filter_map(other)
            .find(is_progress)
    }
}
