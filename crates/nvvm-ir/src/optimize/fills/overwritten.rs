//! Drops the first values of an array that a loop overwrites before anything reads them.

use std::cell::LazyCell;
use std::ops::Range;

use super::{offsets_on_each_trip, slots, terms_of};
use crate::analysis::{Access, Flow, Loop, Slot};
use crate::llvm::{Module, Value};

pub(crate) fn drop_first_values(module: &Module, function: Value) {
    let flow = LazyCell::new(|| Flow::of(function));
    for slot in slots(module, function) {
        let writers =
            slot.computed.iter().filter(|it| it.is_write()).filter_map(|it| flow.loop_of(it.user.block()));
        // The first may be the loop that writes the first values.
        let dead = writers
            .take(8)
            .map(|target| needless_writes(module, &flow, &slot, target))
            .find(|it| !it.is_empty());
        dead.into_iter().flatten().for_each(Value::erase);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Untouched,
    /// What it held before the loop may be read.
    Needed,
    Overwritten,
}

/// The writes ahead of a loop whose bytes it overwrites unread.
fn needless_writes(module: &Module, flow: &Flow, slot: &Slot, target: &Loop) -> Vec<Value> {
    let Some(bytes) = fates(module, flow, slot, target) else { return Vec::new() };
    // An address that a choice gave may be that of something else.
    let own = slot.computed.iter().filter(|it| terms_of(module, slot, it.address()).is_some());
    let anywhere = own.map(|&access| (access, 0..slot.size));
    let writes =
        slot.fixed.iter().map(|&(access, offset)| (access, offset..offset + access.size)).chain(anywhere);
    let is_needless = |(access, range): &(Access, Range<u64>)| {
        access.is_write()
            && !flow.dominates(target.header, access.user.block())
            && range.clone().all(|at| bytes[at as usize] == Byte::Overwritten)
    };
    writes.filter(is_needless).map(|it| it.0.user).collect()
}

/// What becomes of each byte by the end of a loop.
fn fates(module: &Module, flow: &Flow, slot: &Slot, target: &Loop) -> Option<Vec<Byte>> {
    let &[latch] = &target.latches[..] else { return None };
    let end = latch.successors().find(|it| !target.contains(*it) && it.predecessors().count() == 1)?;
    let mut bytes = vec![Byte::Untouched; slot.size as usize];
    let mut mark = |access: Access, offset: i128| {
        let range = usize::try_from(offset).ok()?..usize::try_from(offset + i128::from(access.size)).ok()?;
        let fate = if access.is_write() { Byte::Overwritten } else { Byte::Needed };
        bytes.get_mut(range)?.iter_mut().filter(|it| **it == Byte::Untouched).for_each(|it| *it = fate);
        Some(())
    };

    let (mut inside, outside): (Vec<_>, Vec<_>) =
        slot.accesses().partition(|it| target.contains(it.user.block()));
    for access in outside.into_iter().filter(|it| !it.is_write() && !flow.dominates(end, it.user.block())) {
        mark(access, slot.fixed.iter().find(|it| it.0.user == access.user)?.1.into())?;
    }
    // A trip's reads count as coming before its writes.
    inside.retain(|it| !it.is_write() || flow.dominates(it.user.block(), latch));
    inside.sort_by_key(|it| it.is_write());
    let addresses = Vec::from_iter(inside.iter().map(|it| it.address()));
    for offsets in offsets_on_each_trip(module, slot, target, &addresses)? {
        inside.iter().zip(offsets).try_for_each(|(&access, offset)| mark(access, offset))?;
    }
    Some(bytes)
}
