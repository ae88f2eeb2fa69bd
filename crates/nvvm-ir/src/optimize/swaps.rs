//! Has two arrays in local memory trade places, where one is moved into the other.
//!
//! `state = step(&state)` copies all of an array, and so does a loop over one by value. If nothing reads the source
//! afterwards, it may as well take the place that the target had. Both then lie in one slot, and a variable says which is where.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::llvm_passes;
use crate::analysis::symbolic::Model;
use crate::analysis::{Flow, Ranges, Slot, is_lifetime_mark};
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// A shorter copy costs less than adding to each address.
const SHORTEST: u64 = 48;
/// The pairs of a function that are looked at.
const MOST_PAIRS: usize = 8;

/// A slot, and where its array starts.
type Side<'a> = (&'a Slot, u64);

pub(crate) fn swap_moved(module: &Module, function: Value) {
    let starts = function.entry_block().instructions().filter(|it| it.is(Opcode::Alloca));
    let slots = Vec::from_iter(starts.filter_map(|start| Slot::of(module, start)));
    // The copies of one size between each two places, target first.
    let mut ends = IndexMap::<Value, Vec<_>>::new();
    for (number, slot) in slots.iter().enumerate() {
        for &(access, offset) in
            slot.fixed.iter().filter(|it| it.0.user.is(Opcode::Call) && it.0.size >= SHORTEST)
        {
            ends.entry(access.user).or_default().push((access.operand, number, offset, access.size));
        }
    }
    let mut pairs = IndexMap::<_, Vec<_>>::new();
    for (copy, mut ends) in ends {
        ends.sort_unstable();
        if let [(_, target, to, size), (_, source, from, _)] = ends[..] {
            pairs.entry(([target, source], [to, from], size)).or_default().push(copy);
        }
    }
    let flow = (!pairs.is_empty()).then(|| Flow::of(function)).filter(Flow::is_reducible);
    let Some(flow) = flow else { return };
    let (mut model, ranges) = (Model::new(module, &flow, flow.order[0]), Ranges::of(&flow));
    let (mut taken, mut chosen) = (Vec::new(), Vec::new());
    for ((numbers, offsets, size), copies) in pairs.into_iter().take(MOST_PAIRS) {
        let sides = [0, 1].map(|side| (&slots[numbers[side]], offsets[side]));
        let align = sides[0].0.start.align().max(sides[1].0.start.align());
        let is_only_array = |&(slot, start): &Side<'_>| {
            (start | size).is_multiple_of(align.into())
                && slot.fixed.iter().all(|&(it, offset)| start <= offset && offset + it.size <= start + size)
                && slot.computed.iter().all(|it| is_only_in(slot, it.address()))
                && (size == slot.size
                    || slot.is_indexed_within(module, &mut model, ranges.as_ref(), (start, start + size)))
        };
        if !numbers.iter().any(|it| taken.contains(it))
            && copies.iter().all(|&copy| !is_read_after(sides[1].0, copy))
            && sides.iter().all(is_only_array)
        {
            taken.extend(numbers);
            chosen.push((sides, size, align, copies));
        }
    }
    chosen.iter().for_each(|(sides, size, align, copies)| swap(*sides, *size, *align, copies));
    if !chosen.is_empty() {
        llvm_passes::after_splitting(function);
    }
}

/// Whether an address cannot be that of anything else.
fn is_only_in(slot: &Slot, address: Value) -> bool {
    let (mut pending, mut seen) = (vec![address], FxHashSet::from_iter([slot.start]));
    while let Some(address) = pending.pop() {
        match address.opcode() {
            _ if !seen.insert(address) => {}
            Some(Opcode::Gep | Opcode::Phi | Opcode::Select) => {
                pending.extend(address.operands().filter(|it| it.ty().is_ptr()))
            }
            _ => return false,
        }
    }
    true
}

/// Whether anything may read what a slot held at an instruction.
fn is_read_after(slot: &Slot, instruction: Value) -> bool {
    let reads = FxHashSet::from_iter(slot.accesses().filter(|it| !it.is_write()).map(|it| it.user));
    let (mut pending, mut seen) = (Vec::from_iter(instruction.next()), FxHashSet::default());
    while let Some(first) = pending.pop() {
        let rest = std::iter::successors(Some(first), |it| it.next());
        let ends_life = |it: Value| is_lifetime_mark(it) && it.operand(0) == slot.start;
        match { rest }.find(|&it| reads.contains(&it) || ends_life(it)) {
            Some(found) if ends_life(found) => {}
            Some(_) => return true,
            None => pending
                .extend(first.block().successors().filter(|&it| seen.insert(it)).filter_map(|it| it.first())),
        }
    }
    false
}

fn swap(sides: [Side<'_>; 2], size: u64, align: u32, copies: &[Value]) {
    let (function, word) = (copies[0].block().function(), Type::int(64));
    let code = function.entry_block().instructions().find(|it| !it.is(Opcode::Alloca));
    let start = Builder::before(code.expect("a block has an end"));
    // How far the target has moved up, and the source down: by nothing, or by an array.
    let (both, shift) = (start.alloca(Type::bytes(2 * size), align), start.alloca(word, 8));
    let start = Builder::before(start.store(Value::u64(0), shift, 8));
    for (is_source, (slot, offset)) in [false, true].into_iter().zip(sides) {
        for access in slot.accesses().filter(|it| !copies.contains(&it.user)) {
            let b = Builder::before(access.user);
            let bytes = b.load(word, shift, 8);
            let address =
                b.offset(access.user.operand(access.operand), if is_source { b.neg(bytes) } else { bytes });
            access.user.set_operand(access.operand, address);
            // What was written through one reference may now be read through another.
            access.user.drop_scopes();
        }
        // The slot's old start may now lie before the new one's.
        let (mut pending, mut seen) = (vec![slot.start], FxHashSet::default());
        while let Some(address) = pending.pop() {
            for user in Vec::from_iter(address.users().filter(|&it| seen.insert(it))) {
                if is_lifetime_mark(user) {
                    user.erase();
                } else if user.ty().is_ptr() && !user.is(Opcode::Load) {
                    user.drop_promises();
                    pending.push(user);
                }
            }
        }
        let place = if is_source { size } else { 0 };
        slot.start.replace_with(start.offset(both, Value::u64(place.wrapping_sub(offset))));
    }
    for &copy in copies {
        let b = Builder::before(copy);
        b.store(b.sub(Value::u64(size), b.load(word, shift, 8)), shift, 8);
        copy.erase();
    }
}
