//! Unrolling: where the user asks for it, and where it removes checks or frees an array from the stack.

use rustc_hash::FxHashSet;

use super::checks::{Check, is_convergent};
use super::llvm_passes;
use crate::analysis::{Flow, Loop, constant_trips};
use crate::intrinsics::UNROLL;
use crate::llvm::{Module, Opcode, Value};

/// How many levels of a nest of loops can be unrolled.
const ROUNDS: usize = 4;
/// The most trips that are unrolled without being asked for.
const MOST_TRIPS: u32 = 128;
/// The most instructions that a loop may become for the sake of its checks, and of an array.
const CHECKED_BUDGET: usize = 1200;
const ARRAY_BUDGET: usize = 12_000;
/// The most instructions in a loop that is unrolled without a constant count.
const LARGEST_BOUNDED: usize = 300;
/// A larger array would take more than half of a thread's registers.
const LARGEST_ARRAY: u64 = 512;

/// Turns each [`UNROLL`] call into a hint on the loop around it.
pub(crate) fn apply_hints(module: &Module) {
    for call in module.calls_of(UNROLL) {
        let flow = Flow::of(call.block().function());
        if let (Some(around), Some(count)) = (flow.loop_of(call.block()), call.operand(0).as_uint()) {
            around.request_unrolling(count as u32);
        }
        call.erase();
    }
}

/// Unrolls the constant loops that are worth it.
pub(crate) fn worthwhile(module: &Module, function: Value) {
    for _ in 0..ROUNDS {
        let has_constant_loops = request_worthwhile(module, function);
        if has_constant_loops {
            llvm_passes::unroll_requested(function);
        } else if !unroll_bounded(module, function) {
            break;
        }
        llvm_passes::after_unrolling(function);
    }
}

/// Unrolls the loops whose trips vary but are always few, and says whether there were any. Only LLVM can tell which they are.
fn unroll_bounded(module: &Module, function: Value) -> bool {
    let flow = Flow::of(function);
    let is_candidate = |target: &&Loop| {
        flow.is_innermost(target)
            && !target.has_unrolling_request()
            && target.instructions().count() <= LARGEST_BOUNDED
            && target.instructions().any(|it| indexes_small_array(module, it))
            && !target.instructions().any(is_convergent)
    };
    if flow.loops.iter().filter(is_candidate).inspect(|it| it.allow_unrolling()).count() == 0 {
        return false;
    }
    llvm_passes::unroll_requested(function);
    let left = Flow::of(function).loops;
    left.iter().for_each(Loop::withdraw_allowance);
    left.len() < flow.loops.len()
}

/// Asks for the constant loops that are worth it to be unrolled fully, and says whether there are any.
fn request_worthwhile(module: &Module, function: Value) -> bool {
    let flow = Flow::of(function);
    let mut any = false;
    for target in flow.loops.iter().filter(|it| !it.has_unrolling_request()) {
        let budget = if target.instructions().any(|it| indexes_small_array(module, it)) {
            ARRAY_BUDGET
        } else if target.blocks.iter().any(|&block| Check::at(block).is_some()) {
            CHECKED_BUDGET
        } else {
            continue;
        };
        // Inner loops go first, so that the size of this one is known.
        let is_inner = |inner: &&Loop| inner.header != target.header && target.contains(inner.header);
        if flow.loops.iter().filter(is_inner).any(|inner| constant_trips(&flow, inner, MOST_TRIPS).is_some())
        {
            continue;
        }
        let affordable = (budget / target.instructions().count()).min(MOST_TRIPS as usize) as u32;
        // An outer loop is unrolled only if that makes the loops in it constant too.
        let is_counted = |inner: &Loop| {
            inner.exits().any(|(from, _)| {
                from.terminator().condition().is_some_and(|test| ingredients(test).is_some())
            })
        };
        let helps = || {
            flow.loops.iter().filter(is_inner).all(is_counted)
                || target.instructions().any(|it| indexes_by(it, target))
        };
        if constant_trips(&flow, target, affordable).is_some() && helps() {
            target.request_unrolling(0);
            any = true;
        }
    }
    any
}

/// The instructions that a value is computed from, if it needs only arithmetic, constants and stack slots.
fn ingredients(value: Value) -> Option<FxHashSet<Value>> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
    while let Some(value) = pending.pop() {
        let opcode = match value.opcode() {
            _ if value.is_constant() || !seen.insert(value) => continue,
            opcode => opcode.filter(|_| seen.len() < 64)?,
        };
        if opcode.is_binary()
            || opcode.is_cast()
            || matches!(opcode, Opcode::Gep | Opcode::Phi | Opcode::Select | Opcode::ICmp)
        {
            pending.extend(value.operands());
        } else if opcode != Opcode::Alloca {
            return None;
        }
    }
    Some(seen)
}

/// What the address of a load or store is computed from, if that is only counters and a stack slot.
fn counted_access(instruction: Value) -> Option<FxHashSet<Value>> {
    let address = match instruction.opcode()? {
        Opcode::Load => instruction.operand(0),
        Opcode::Store => instruction.operand(1),
        _ => return None,
    };
    ingredients(address).filter(|parts| {
        parts.iter().any(|it| it.is(Opcode::Phi)) && parts.iter().any(|it| it.is(Opcode::Alloca))
    })
}

fn indexes_small_array(module: &Module, instruction: Value) -> bool {
    let is_small =
        |slot: &Value| !slot.is(Opcode::Alloca) || module.size_of(slot.allocated_type()) <= LARGEST_ARRAY;
    counted_access(instruction).is_some_and(|parts| parts.iter().all(is_small))
}

fn indexes_by(instruction: Value, target: &Loop) -> bool {
    counted_access(instruction)
        .is_some_and(|parts| parts.iter().any(|it| it.is(Opcode::Phi) && it.block() == target.header))
}
