//! Checks whose index comes from memory, in a counted loop that only reads.
//!
//! The loop runs to its end whatever they say, reading the last element in place of any that is out of bounds. If one
//! failed, the results are dropped and the original loop runs from its start. This needs every load to be from a
//! slice parameter of the kernel, whose elements are safe to read whichever checks have failed before.

use rustc_hash::FxHashMap;

use super::affine::Analysis;
use super::copy::Copies;
use super::{Check, can_speculate, comparison, without_flags};
use crate::analysis::{Loop, original_parameter, slices};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};
use crate::optimize::fields::field_of;

/// A longer loop keeps its checks, since one that fails early would otherwise be noticed only after all its trips.
const MOST_TRIPS: u64 = 1 << 14;

pub(super) struct Deferral {
    last_trip: Value,
    /// The addresses of elements whose index may be out of bounds, with the length of their slice.
    clamped: FxHashMap<Value, Value>,
    lengths: Vec<Value>,
}

impl Deferral {
    /// Adds to `analysis` what the plan needs.
    pub(super) fn plan(module: &Module, target: &Loop, analysis: &mut Analysis<'_>) -> Option<Self> {
        let is_straight =
            |block: &Block| block.successors().filter(|&next| target.contains(next)).count() == 1;
        if !target.blocks.iter().all(is_straight) {
            return None;
        }
        let slices = slices(target.header.function());
        let mut plan =
            Self { last_trip: analysis.last_trip?, clamped: FxHashMap::default(), lengths: Vec::new() };
        for instruction in target.instructions().filter(|it| it.next().is_some() && !it.is(Opcode::Phi)) {
            if can_speculate(instruction) || is_hint(instruction) {
                continue;
            }
            if !instruction.is(Opcode::Load) || !instruction.is_simple() {
                return None;
            }
            let (element, offset) = field_of(module, instruction.operand(0))?;
            let (index, size) = (element.operand(1), module.size_of(element.gep_type()));
            let slice = slices
                .iter()
                .find(|slice| slice.start == element.operand(0) && slice.readable_size == size)?;
            if offset + module.size_of(instruction.ty()) > size
                || index.ty() != slice.length.ty()
                || !target.contains(element.block())
            {
                return None;
            }
            if analysis.attempt(|it| it.require_order((index, IntCmp::Ult, slice.length))).is_none() {
                // Every element must be as aligned as the load expects.
                Some(()).filter(|()| size.is_multiple_of(instruction.align().into()))?;
                plan.clamped.insert(element, slice.length);
                plan.lengths.push(slice.length);
            }
        }
        // A clamped address must serve only loads, and not the results or other checks.
        let only_loaded = |address: Value| {
            address.users().all(|user| {
                user.is(Opcode::Load) || (user.is(Opcode::Gep) && user.users().all(|it| it.is(Opcode::Load)))
            })
        };
        (!analysis.trusts_flags && plan.clamped.keys().all(|&address| only_loaded(address))).then_some(plan)
    }

    /// What must hold before the loop: it is short, and each of these slices has a last element.
    pub(super) fn assumptions(&self, b: &Builder) -> Vec<Value> {
        let have_elements = self.lengths.iter().map(|&length| b.icmp(IntCmp::Ne, length, length.ty().zero()));
        have_elements.chain([b.icmp(IntCmp::Ult, self.last_trip, Value::u64(MOST_TRIPS))]).collect()
    }

    /// Whether a check that is deferred passes.
    pub(super) fn passes(&self, b: &Builder, copies: &Copies, check: &Check) -> Value {
        match comparison((check.condition, check.expected)) {
            Some((index, IntCmp::Ult, length)) if self.lengths.contains(&original_parameter(length)) => {
                let (index, last) = narrowed(b, copies.get(index), original_parameter(length));
                b.icmp(IntCmp::Ule, index, last)
            }
            _ => b.icmp(IntCmp::Eq, copies.get(check.condition), Value::bool(check.expected)),
        }
    }

    /// Copies an instruction so that it is harmless after a failed check.
    pub(super) fn copy(&self, b: &Builder, copies: &mut Copies, instruction: Value) {
        if is_hint(instruction) {
            return;
        }
        let clamped = self.clamped.get(&instruction).map(|&length| {
            let (index, last) = narrowed(b, copies.get(instruction.operand(1)), length);
            b.resize(b.math("llvm.umin", &[without_flags(b, index), last]), length.ty(), false)
        });
        let copy = copies.instruction(b, instruction);
        copy.drop_promises();
        clamped.into_iter().for_each(|index| copy.set_operand(1, index));
    }
}

/// An index and the last valid one, in 32 bits if the index has no more: each operation on them is then one instruction.
pub(super) fn narrowed(b: &Builder, index: Value, length: Value) -> (Value, Value) {
    let is_narrow = index.is(Opcode::ZExt) && index.operand(0).ty() == Type::int(32);
    let index = if is_narrow { index.operand(0) } else { index };
    let most = b.resize(index.ty().all_ones(), length.ty(), false);
    (index, b.resize(b.math("llvm.umin", &[b.sub(length, Value::u64(1)), most]), index.ty(), false))
}

fn is_hint(instruction: Value) -> bool {
    instruction.called_function().is_some_and(|callee| callee.name() == "llvm.assume")
}
