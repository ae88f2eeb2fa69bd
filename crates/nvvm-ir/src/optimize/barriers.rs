//! Makes a kernel's barriers the aligned kind, as CUDA's `__syncthreads` is, if all threads reach each together.
//!
//! Behind any branch that depends on the thread, a check too, ptxas gives a barrier that is not aligned a second path.

use rustc_hash::FxHashSet;

use super::checks::is_convergent;
use crate::analysis::uniform_blocks;
use crate::intrinsics;
use crate::llvm::{Builder, Module, Value, ValueKind};

pub(crate) fn align(module: &Module, kernel: Value) {
    let is_barrier =
        |call: &Value| call.called_function().is_some_and(|callee| callee.name() == "nvvm.barrier.sync");
    let barriers: Vec<_> = kernel.instructions().filter(is_barrier).collect();
    if barriers.is_empty() || !kernel.is_kernel() {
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

fn may_reach_barrier(instruction: Value) -> bool {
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
