//! Spells out a fill or a copy of a known size, in words that libnvvm can join into vectors.
//!
//! libnvvm itself makes a loop of more than 16 elements, with one element on each trip, even if that is a byte.

use std::cmp::Reverse;

use super::fields::base_of;
use super::precondition;
use crate::analysis::{Flow, intrinsic_name, returning_blocks};
use crate::llvm::{Attr, Builder, Module, Opcode, Slot, Type, Value};

/// The widest access of a GPU.
const WIDEST: u64 = 16;
/// libnvvm spells out this many elements by itself.
const FEWEST: u64 = 16;
/// With more accesses than this, a loop stays for all but the last bytes.
const MOST: u64 = 128;
/// The same for a whole function. libnvvm's time grows faster than their number.
const MOST_IN_ALL: u64 = 512;

pub(crate) fn spell_out(module: &Module, function: Value) {
    let is_range = |it: &Value| {
        intrinsic_name(*it).is_some_and(|name| name == "memset" || name == "memcpy")
            && it.operand(3) == Value::bool(false)
    };
    let mut ranges = Vec::from_iter(function.instructions().filter(is_range));
    if !ranges.is_empty() {
        let (flow, mut hot, mut room) = (Flow::of(function), returning_blocks(function), MOST_IN_ALL);
        precondition::spare_blocks(function).iter().for_each(|block| _ = hot.remove(block));
        ranges.retain(|it| hot.contains(&it.block()));
        ranges.sort_by_key(|it| Reverse(flow.weight(it.block())));
        ranges.into_iter().for_each(|it| _ = rewrite(module, it, &mut room));
    }
}

fn rewrite(module: &Module, call: Value, room: &mut u64) -> Option<()> {
    let size = u64::try_from(call.operand(2).as_uint()?).ok()?;
    let sides = if call.operand(1).ty().is_ptr() { 0..2 } else { 0..1 };
    let given = |side| call.attr(Slot::Param(side), "align").map_or(1, |it| it.int_value());
    if size <= FEWEST * sides.clone().map(given).fold(WIDEST, u64::min) {
        return None;
    }
    let aligns =
        Vec::from_iter(sides.map(|side| align_slot(module, call.operand(side as u32)).max(given(side))));
    let (b, common) = (Builder::before(call), aligns.iter().copied().fold(WIDEST, u64::min));
    let accesses = size / common.min(4);
    let mut start = if accesses <= MOST.min(*room) { 0 } else { size - size % common };
    *room -= if start == 0 { accesses } else { 0 };
    if start > 0 {
        call.set_operand(2, call.operand(2).ty().constant(start.into()));
        aligns
            .iter()
            .enumerate()
            .for_each(|(side, &it)| call.add_attr(Slot::Param(side), Attr::int("align", it)));
    }
    let is_replaced = start == 0;
    let place = |side: usize, offset: u64| {
        (
            b.offset(call.operand(side as u32), Value::u64(offset)),
            1 << (aligns[side] | offset).trailing_zeros(),
        )
    };
    // All loads of a vector come before its stores, which may be to the same bytes.
    while start < size {
        let mut words = Vec::new();
        while start < size && (words.is_empty() || !start.is_multiple_of(WIDEST)) {
            let bytes = common.min(4).min(1 << (size - start).ilog2());
            let ty = Type::int(8 * bytes as u32);
            let word = if aligns.len() == 2 {
                let (address, align) = place(1, start);
                b.load(ty, address, align)
            } else {
                b.mul(b.resize(call.operand(1), ty, false), ty.constant(0x0101_0101 >> (32 - 8 * bytes)))
            };
            words.push((word, start));
            start += bytes;
        }
        for (word, offset) in words {
            let (address, align) = place(0, offset);
            b.store(word, address, align);
        }
    }
    is_replaced.then(|| call.erase())
}

/// Aligns for vectors the stack slot that an address lies in, if that is known, and gives the address's alignment.
fn align_slot(module: &Module, address: Value) -> u64 {
    let Some((slot, offset)) = base_of(module, address).filter(|it| it.0.is(Opcode::Alloca)) else {
        return 1;
    };
    slot.set_align(slot.align().max(WIDEST as u32));
    1 << (WIDEST | offset).trailing_zeros()
}
