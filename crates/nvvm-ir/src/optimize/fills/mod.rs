//! The first values of an array in local memory.
//!
//! Safe Rust must give an array values, where C++ leaves it uninitialised. Writing them can cost more than all else that a
//! thread does with it.

pub(crate) mod overwritten;
pub(crate) mod prefixes;
pub(crate) mod pushed;

use crate::analysis::{Access, Flow, Loop, Slot, comparison, on_each_trip, terms};
use crate::llvm::{Block, Module, Opcode, Type, Value};

/// The most trips that are followed, and the most bytes.
const MOST_TRIPS: u32 = 1024;
const LARGEST: u64 = 1 << 14;
/// The numbers that are tried as the count of the elements in use.
const MOST_COUNTS: usize = 8;

/// A function's arrays. Each is looked at only when its turn comes.
fn slots(module: &Module, function: Value) -> impl Iterator<Item = Slot> {
    let starts = Vec::from_iter(function.entry_block().instructions().filter(|it| it.is(Opcode::Alloca)));
    starts.into_iter().filter_map(|it| Slot::of(module, it)).filter(|it| it.size <= LARGEST)
}

/// An address's offset in a slot, as indices and the sizes that they count.
fn terms_of(module: &Module, slot: &Slot, mut address: Value) -> Option<Vec<(Value, u32)>> {
    let mut terms = Vec::new();
    while address != slot.start {
        let is_step = address.is(Opcode::Gep)
            && address.operand_count() == 2
            && address.operand(1).ty() == Type::int(64);
        terms
            .push(is_step.then(|| {
                Some((address.operand(1), module.size_of(address.gep_type()).try_into().ok()?))
            })??);
        address = address.operand(0);
    }
    Some(terms)
}

/// The offsets in a slot that some addresses have on each trip of a loop, if constants alone decide that.
fn offsets_on_each_trip(
    module: &Module,
    slot: &Slot,
    target: &Loop,
    addresses: &[Value],
) -> Option<Vec<Vec<i128>>> {
    let terms: Vec<_> = addresses.iter().map(|&it| terms_of(module, slot, it)).collect::<Option<_>>()?;
    let indices = Vec::from_iter(terms.iter().flatten().map(|term| term.0));
    let offsets = |trip: Vec<i128>| {
        let mut indices = trip.into_iter();
        let offset = |terms: &Vec<(Value, u32)>| {
            terms.iter().zip(&mut indices).map(|(term, index)| index * i128::from(term.1)).sum()
        };
        terms.iter().map(offset).collect()
    };
    Some(on_each_trip(target, &indices, MOST_TRIPS)?.into_iter().map(offsets).collect())
}

/// The size of the elements that an access counts.
fn stride(module: &Module, slot: &Slot, access: Access) -> Option<u64> {
    let steps = terms_of(module, slot, access.address())?.into_iter().filter(|it| !it.0.is_constant());
    steps.map(|it| u64::from(it.1)).max().filter(|&it| it > 0)
}

/// The numbers that the tests around a block compare, the nearest first, and those that they are made from.
fn counts(flow: &Flow, block: Block) -> Vec<Value> {
    let latches = flow.loops.iter().filter(|it| it.contains(block)).flat_map(|it| it.latches.clone());
    let above = std::iter::successors(flow.immediate_dominator(block), |&it| flow.immediate_dominator(it));
    let tests = latches.chain(above).filter_map(|it| it.terminator().condition());
    let sides =
        tests.flat_map(|it| [true, false].map(|holds| terms((it, holds)))).flatten().filter_map(comparison);
    let source = |it: &Value| {
        let has_constant = it.is_instruction() && it.operand_count() == 2 && it.operand(1).is_constant();
        (has_constant && matches!(it.opcode(), Some(Opcode::Add | Opcode::Mul | Opcode::Shl)))
            .then(|| it.operand(0))
    };
    let numbers =
        sides.flat_map(|it| [it.0, it.2]).flat_map(|it| std::iter::successors(Some(it), source).take(3));
    let is_fixed = |it: Value| {
        flow.loop_of(block).is_none_or(|target| target.is_outside(it))
            && (!it.is_instruction() || flow.dominates(it.block(), block))
    };
    let mut counts = Vec::new();
    for number in
        numbers.filter(|&it| it.ty().is_int() && it.ty().bits() <= 64 && !it.is_constant() && is_fixed(it))
    {
        counts.extend((!counts.contains(&number)).then_some(number));
        if counts.len() == MOST_COUNTS {
            break;
        }
    }
    counts
}
