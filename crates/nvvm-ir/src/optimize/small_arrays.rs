//! Keeps a small array in registers though an index into it varies, by selecting among its elements.
//!
//! One such index sends every access of the array to local memory. An index past the array is undefined behaviour, so
//! the elements are all that it can reach.

use super::{llvm_passes, references};
use crate::analysis::{Flow, intrinsic_name};
use crate::llvm::{Builder, IntCmp, Module, Opcode, Type, Value};

/// The most elements that an index may choose among.
const MOST_ELEMENTS: u64 = 16;
/// What an access to local memory costs, in instructions.
const MEMORY_COST: usize = 6;

pub(crate) fn select_elements(module: &Module, function: Value) {
    references::to_indices(module, function);
    let slots: Vec<_> = function.entry_block().instructions().filter(|it| it.is(Opcode::Alloca)).collect();
    let Some(flow) = (!slots.is_empty()).then(|| Flow::of(function)) else { return };
    let worthwhile: Vec<_> =
        slots.into_iter().filter_map(|slot| indexed_accesses(module, &flow, slot)).flatten().collect();
    if !worthwhile.is_empty() {
        // One access may load the index of another, so none goes until all are rewritten.
        let loaded: Vec<_> = worthwhile.iter().map(Indexed::rewrite).collect();
        for (Indexed { access, .. }, value) in worthwhile.iter().zip(loaded) {
            value.into_iter().for_each(|value| access.replace_uses_with(value));
            access.erase();
        }
        llvm_passes::after_splitting(function);
    }
}

/// A place in a slot: an offset, and perhaps an index with the size of its steps.
#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    index: Option<(Value, u64)>,
}

/// A load or store at an index.
struct Indexed {
    access: Value,
    slot: Value,
    index: Value,
    /// Each value that the index can have, with the offset that it leads to.
    choices: Vec<(i128, u64)>,
}

/// The accesses at an index, if all uses of a slot are in sight and selects cost less than memory does.
fn indexed_accesses(module: &Module, flow: &Flow, slot: Value) -> Option<Vec<Indexed>> {
    let size =
        Some(module.size_of(slot.allocated_type())).filter(|_| slot.operand(0).as_uint() == Some(1))?;
    let (mut pending, mut found) = (vec![(slot, Place { offset: 0, index: None })], Vec::new());
    // The bytes that stores may reach. What a load finds anywhere else is undefined.
    let (mut in_memory, mut written) = (0, Vec::new());
    while let Some((address, place)) = pending.pop() {
        for user in address.users() {
            let weight = flow.weight(user.block());
            let ty = match (user.opcode()?, intrinsic_name(user).as_deref()) {
                (Opcode::Gep, _) if user.operand_count() == 2 => {
                    pending.push((user, place.moved(user.operand(1), module.size_of(user.gep_type()))?));
                    continue;
                }
                (_, Some("lifetime.start" | "lifetime.end")) => continue,
                (_, Some("memset" | "memcpy"))
                    if place.index.is_none() && user.operand(3) == Value::bool(false) =>
                {
                    in_memory += weight
                        * MEMORY_COST
                        * user.operand(2).as_uint()?.min(size.into()).div_ceil(16) as usize;
                    written.push(0..size);
                    continue;
                }
                (Opcode::Load, _) => user.ty(),
                (Opcode::Store, _) if user.operand(0) != address => user.operand(0).ty(),
                _ => return None,
            };
            let bytes = Some(module.size_of(ty)).filter(|_| user.is_simple())?;
            in_memory += weight * if place.index.is_some() { MEMORY_COST } else { MEMORY_COST / 2 };
            if user.is(Opcode::Store) {
                written.push(if place.index.is_some() {
                    0..size
                } else {
                    place.offset..place.offset.checked_add(bytes)?
                });
            }
            if let Some((index, step)) = place.index {
                let (first, last) = (place.offset % step, size.checked_sub(bytes)?);
                let count = Some(last.checked_sub(first)? / step + 1).filter(|&it| it <= MOST_ELEMENTS)?;
                let choice = |number: u64| {
                    (i128::from(number) - i128::from(place.offset / step), first + number * step)
                };
                found.push((
                    Indexed { access: user, slot, index, choices: (0..count).map(choice).collect() },
                    bytes,
                ));
            }
        }
    }
    let mut by_selects = 0;
    for (Indexed { access, choices, .. }, bytes) in &mut found {
        choices.retain(|&(_, offset)| written.iter().any(|it| it.start < offset + *bytes && offset < it.end));
        by_selects += flow.weight(access.block()) * choices.len() * (1 + bytes.div_ceil(4) as usize);
    }
    let is_worthwhile = by_selects <= in_memory && found.iter().all(|it| !it.0.choices.is_empty());
    is_worthwhile.then(|| found.into_iter().map(|it| it.0).collect())
}

impl Place {
    fn moved(self, count: Value, step: u64) -> Option<Self> {
        let Some(count) = count.as_int() else {
            let is_plain = self.index.is_none() && step > 0 && count.ty() == Type::int(64);
            return is_plain.then_some(Self { index: Some((count, step)), ..self });
        };
        Some(Self { offset: self.offset.checked_add(u64::try_from(count).ok()?.checked_mul(step)?)?, ..self })
    }
}

impl Indexed {
    /// Adds what is to replace the access, and gives the value of a load.
    fn rewrite(&self) -> Option<Value> {
        let (b, word) = (Builder::before(self.access), Type::int(32));
        let stored = self.access.is(Opcode::Store).then(|| self.access.operand(0));
        let (index, mut loaded) = (b.resize(self.index, word, false), None);
        for &(number, offset) in &self.choices {
            let (is_chosen, address) = (
                b.icmp(IntCmp::Eq, index, Value::u32(number as u32)),
                b.offset(self.slot, Value::u64(offset)),
            );
            let align = 1 << (u64::from(self.slot.align()) | offset).trailing_zeros();
            let element = b.load(stored.unwrap_or(self.access).ty(), address, align);
            match stored {
                Some(value) => _ = b.store(b.select(is_chosen, value, element), address, align),
                None => loaded = Some(loaded.map_or(element, |others| b.select(is_chosen, element, others))),
            }
        }
        loaded
    }
}
