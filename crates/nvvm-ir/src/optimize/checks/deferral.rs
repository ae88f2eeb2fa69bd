//! Checks whose index comes from memory, in a counted loop that only reads.
//!
//! The loop runs to its end whatever they say, reading the last element in place of any that is out of bounds. If one
//! failed, the results are dropped and the original loop runs from its start. This needs every load to be from a
//! slice parameter of the kernel, or a constant table, which are safe to read whichever checks have failed, or from shared
//! memory, which is read only until one has: another thread may be writing the element that would be read instead.

use rustc_hash::FxHashMap;

use super::affine::Analysis;
use super::copy::Copies;
use super::{Check, can_speculate, comparison, without_flags};
use crate::analysis::{Flow, Loop, Slice, is_never_written, original_parameter, slices};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value, ValueKind};
use crate::space;

/// A longer loop keeps its checks, since one that fails early would otherwise be noticed only after all its trips.
const MOST_TRIPS: u64 = 1 << 14;
/// About the most instructions in a loop that libnvvm unrolls.
const LARGEST: usize = 120;

pub(super) struct Deferral {
    last_trip: Value,
    /// The addresses of elements whose index may be out of bounds, with the length of their slice or array.
    clamped: FxHashMap<Value, Value>,
    /// The lengths of those slices.
    lengths: Vec<Value>,
}

impl Deferral {
    /// Adds to `analysis` what the plan needs.
    pub(super) fn plan(
        module: &Module,
        flow: &Flow,
        target: &Loop,
        analysis: &mut Analysis<'_>,
    ) -> Option<Self> {
        let comes_after = |(index, block): (usize, &Block)| {
            block.predecessors().all(|it| target.blocks[..index].contains(&it))
        };
        // An innermost loop may still hold a cycle with two entries, which need not end after a failed check.
        if !target.blocks.iter().enumerate().skip(1).all(comes_after) {
            return None;
        }
        let plan =
            Self { last_trip: analysis.last_trip?, clamped: FxHashMap::default(), lengths: Vec::new() };
        let mut reads = Reads { module, target, slices: &slices(target.header.function()), analysis, plan };
        for instruction in target.instructions().filter(|it| it.next().is_some() && !it.is(Opcode::Phi)) {
            if can_speculate(instruction) || is_hint(instruction) {
                continue;
            }
            if !instruction.is(Opcode::Load) || !(instruction.is_simple() || instruction.is_cell_access()) {
                return None;
            }
            let load = Load {
                load: instruction,
                is_certain: flow.dominates(instruction.block(), target.latches[0]),
            };
            reads.room(instruction.operand(0), load).filter(|&it| it >= module.size_of(instruction.ty()))?;
        }
        let Reads { plan, .. } = reads;
        (plan.pays(flow, target)
            && !analysis.trusts_flags
            && plan.clamped.keys().all(|&it| is_only_loaded(it)))
        .then_some(plan)
    }

    /// The gain is that the loads of several trips are on their way together. With branches in the loop, the registers for
    /// its gathers cost more than that. A loop that only looks up tables must be small enough to be unrolled.
    fn pays(&self, flow: &Flow, target: &Loop) -> bool {
        let reads_slice = |it: Value| it.is(Opcode::Load) && is_never_written(it.operand(0));
        match self.gathers() {
            true => target.blocks.iter().all(|&it| flow.dominates(it, target.latches[0])),
            false => target.instructions().nth(LARGEST).is_none() && target.instructions().any(reads_slice),
        }
    }

    /// Whether the loop reads a slice at places that come from memory.
    pub(super) fn gathers(&self) -> bool {
        !self.lengths.is_empty()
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

    /// Copies an instruction so that it is harmless after a failed check. Gives what else must hold for the copy to be right.
    pub(super) fn copy(&self, b: &Builder, copies: &mut Copies, instruction: Value) -> Option<Value> {
        if is_hint(instruction) {
            return None;
        }
        let clamped = self.clamped.get(&instruction).map(|&length| {
            let (index, last) = narrowed(b, copies.get(instruction.operand(1)), length);
            let least = b.math("llvm.umin", &[without_flags(b, index), last]);
            // An index may rightly lead from one row of an array into another.
            (
                b.resize(least, length.ty(), false),
                length.is_constant().then(|| b.icmp(IntCmp::Ule, index, last)),
            )
        });
        let copy = copies.instruction(b, instruction);
        copy.drop_promises();
        let (index, is_inside) = clamped?;
        copy.set_operand(1, index);
        is_inside
    }
}

/// Copies a load behind the block `end`, to run only if all checks have `passed`. Gives the block in which the copy goes on.
pub(super) fn load_if(b: &Builder, copies: &mut Copies, load: Value, passed: Value, end: Block) -> Block {
    let arm = end.append_next();
    let rest = arm.append_next();
    b.cond_br(passed, arm, rest);
    b.move_to_end(arm);
    let loaded = copies.instruction(b, load);
    loaded.drop_promises();
    b.br(rest);
    b.move_to_end(rest);
    copies.0.insert(load, b.phi(load.ty(), &[(loaded, arm), (load.ty().zero(), end)]));
    rest
}

#[derive(Clone, Copy)]
struct Load {
    load: Value,
    /// Whether it runs on every trip.
    is_certain: bool,
}

/// Works out how a loop's loads stay inside their objects.
struct Reads<'a, 'b> {
    module: &'a Module,
    target: &'a Loop,
    slices: &'a [Slice],
    analysis: &'a mut Analysis<'b>,
    plan: Deferral,
}

impl Reads<'_, '_> {
    fn is_inside(&self, value: Value) -> bool {
        !self.target.is_outside(value)
    }

    /// How many bytes can be read at an address, once its indices are tested ahead or clamped.
    fn room(&mut self, address: Value, load: Load) -> Option<u64> {
        if address.kind() == ValueKind::Global {
            let is_shared = address.ty().address_space() == space::SHARED && load.load.is_cell_access();
            let is_readable = (is_shared || address.is_immutable()) && !address.is_declaration();
            return is_readable.then(|| self.module.size_of(address.value_type()));
        } else if address.is(Opcode::AddrSpaceCast) {
            return self.room(address.operand(0), load);
        } else if !address.is(Opcode::Gep) || address.operand_count() != 2 {
            return None;
        }
        let (base, index, size) =
            (address.operand(0), address.operand(1), self.module.size_of(address.gep_type()));
        if let Some(count) = index.as_uint() {
            return self.room(base, load)?.checked_sub(u64::try_from(count).ok()?.checked_mul(size)?);
        } else if index.ty() != Type::int(64) || size == 0 {
            return None;
        }
        let length = match self.length_of(base, size, load) {
            Some(length) => length,
            None => Value::u64(Some(self.room(base, load)? / size).filter(|&it| it > 1)?),
        };
        let is_tested = load.is_certain
            && self.analysis.attempt(|it| it.require_order((index, IntCmp::Ult, length))).is_some();
        if !is_tested {
            // Every element must be as aligned as the load expects. An index may rightly lead back from a subslice's start.
            let can_clamp = self.is_inside(address) && size.is_multiple_of(load.load.align().into());
            Some(()).filter(|()| can_clamp && !length.is_instruction())?;
            self.plan.clamped.insert(address, length);
            self.plan.lengths.extend(Some(length).filter(|it| !it.is_constant()));
        }
        Some(size)
    }

    /// How many elements of this size a slice parameter has from a start that is the same on every trip.
    fn length_of(&mut self, start: Value, size: u64, load: Load) -> Option<Value> {
        if let Some(slice) = self.slices.iter().find(|it| it.start == start) {
            return (slice.readable_size == size).then_some(slice.length);
        }
        let is_subslice = start.is_instruction() && start.is(Opcode::Gep) && start.operand_count() == 2;
        let first = (is_subslice && load.is_certain && !self.is_inside(start)).then(|| start.operand(1))?;
        let has_same_elements = first.ty() == Type::int(64) && self.module.size_of(start.gep_type()) == size;
        let whole = self.length_of(Some(start.operand(0)).filter(|_| has_same_elements)?, size, load)?;
        Some(self.analysis.builder().math("llvm.usub.sat", &[whole, first]))
    }
}

/// Whether an address serves only loads, and not the results or other checks.
fn is_only_loaded(address: Value) -> bool {
    address.users().all(|user| user.is(Opcode::Load) || (user.is(Opcode::Gep) && is_only_loaded(user)))
}

/// An index and the last valid one, in 32 bits if the index has no more: each operation on them is then one instruction.
pub(super) fn narrowed(b: &Builder, index: Value, length: Value) -> (Value, Value) {
    let is_narrow = index.is(Opcode::ZExt) && index.operand(0).ty() == Type::int(32);
    let index = if is_narrow { index.operand(0) } else { index };
    let most = b.resize(index.ty().all_ones(), length.ty(), false);
    (index, b.resize(b.math("llvm.umin", &[b.sub(length, Value::u64(1)), most]), index.ty(), false))
}

pub(super) fn is_hint(instruction: Value) -> bool {
    instruction.called_function().is_some_and(|callee| callee.name() == "llvm.assume")
}
