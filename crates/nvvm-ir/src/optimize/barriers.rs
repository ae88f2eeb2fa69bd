//! Makes a kernel's barriers the aligned kind, as CUDA's `__syncthreads` is, if all threads reach each together.
//!
//! Behind any branch that depends on the thread, a check too, ptxas gives a barrier that is not aligned a second path.
//! Ahead of an aligned one it makes the warp wait for all its threads, and may do so many instructions early. A thread that
//! holds a lock would then wait for those that spin on it, so a kernel in which threads may spin is left as it is.

use rustc_hash::FxHashSet;

use super::checks::is_convergent;
use crate::analysis::{Flow, intrinsic_name, returning_blocks, uniform_blocks};
use crate::intrinsics;
use crate::llvm::{Builder, Module, Opcode, Value, ValueKind};

pub(crate) fn align(module: &Module, kernel: Value) {
    let is_barrier =
        |call: &Value| call.called_function().is_some_and(|callee| callee.name() == "nvvm.barrier.sync");
    let barriers: Vec<_> = kernel.instructions().filter(is_barrier).collect();
    if barriers.is_empty() || !kernel.is_kernel() || may_spin(kernel) {
        return;
    }
    // One barrier that only some threads pass would pair each later one with another.
    let uniform = uniform_blocks(kernel);
    let is_in_step =
        |it: Value| uniform.contains(&it.block()) && (!is_barrier(&it) || it.operand(0).as_uint() == Some(0));
    if kernel.instructions().filter(|&it| may_reach_barrier(it)).all(|it| is_barrier(&it) && is_in_step(it)) {
        for barrier in barriers {
            barrier.replace_with(intrinsics::call(
                module,
                &Builder::before(barrier),
                "barrier.n",
                &barrier.args(),
            ));
        }
    }
}

/// Whether a thread that does not panic may wait in a loop for what another does.
fn may_spin(kernel: Value) -> bool {
    let flow = Flow::of(kernel);
    let is_reducible = flow.is_reducible();
    returning_blocks(kernel).into_iter().any(|block| {
        let repeats = !is_reducible || flow.loop_of(block).is_some();
        block.instructions().any(|it| hides_loop(it) || (repeats && sees_other_threads(it)))
    })
}

fn hides_loop(instruction: Value) -> bool {
    let callee = instruction.is(Opcode::Call).then(|| instruction.callee());
    callee.is_some_and(|callee| match callee.kind() {
        ValueKind::Asm => callee.asm_text().contains("bra"),
        _ => !intrinsics::is_built_in(&callee.name()),
    })
}

fn sees_other_threads(instruction: Value) -> bool {
    // Assembly that touches memory names an address in brackets.
    let reads_memory = |callee: Value| callee.kind() == ValueKind::Asm && callee.asm_text().contains('[');
    let reads = instruction.is_atomic()
        || (instruction.is(Opcode::Load) && instruction.is_volatile())
        || (instruction.is(Opcode::Call) && reads_memory(instruction.callee()));
    (reads && instruction.is_used()) || is_volatile_copy(instruction)
}

/// That is what a volatile read of an aggregate may be.
pub(super) fn is_volatile_copy(instruction: Value) -> bool {
    intrinsic_name(instruction).is_some_and(|name| matches!(&*name, "memcpy" | "memmove"))
        && instruction.operand(3) != Value::bool(false)
}

pub(super) fn may_reach_barrier(instruction: Value) -> bool {
    if !is_convergent(instruction) {
        return false;
    }
    let callee = instruction.callee();
    let is_function = callee.kind() != ValueKind::Asm && !callee.name().starts_with("nvvm.");
    match (is_function, instruction.has_flag("noreturn")) {
        (true, true) => calls_barrier(callee),
        (true, false) => true,
        (false, _) => may_be_barrier(callee),
    }
}

/// Whether direct calls lead to a barrier. A panic's indirect ones only format its message.
fn calls_barrier(function: Value) -> bool {
    let (mut pending, mut seen) = (vec![function], FxHashSet::default());
    while let Some(callee) = pending.pop() {
        if may_be_barrier(callee) {
            return true;
        }
        if callee.kind() == ValueKind::Function && seen.insert(callee) {
            pending.extend(callee.instructions().filter(|&it| is_convergent(it)).map(Value::callee));
        }
    }
    false
}

fn may_be_barrier(callee: Value) -> bool {
    match callee.kind() {
        ValueKind::Asm => ["bar.", "barrier.", "call"].iter().any(|it| callee.asm_text().contains(it)),
        _ => callee.name().starts_with("nvvm.barrier"),
    }
}
