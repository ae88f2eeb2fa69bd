//! Lets ptxas spend registers on a loop whose checks were deferred.
//!
//! Such a loop gathers, so its speed is the number of loads in flight. Unless it is given a limit, ptxas keeps a light
//! kernel to 32 registers, and makes room for the clamps by waiting for each gather before it starts the next.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ANNOTATIONS;
use crate::llvm::{Attr, Module, Opcode, Slot, Value, ValueKind};

/// A block of any size can launch with this many.
const LIMIT: u64 = 48;
/// The limit is also a cap, so it is only for kernels that hold no more than this from one block to the next.
const MOST_LIVE: u64 = 28;

pub(super) fn allow_more(module: &Module, kernel: Value) {
    let is_bounded = ANNOTATIONS.iter().any(|name| kernel.string_attr(name).is_some());
    let has_unknown_needs = |instruction: Value| {
        let callee = instruction.called_function();
        instruction.is(Opcode::Call)
            && instruction.callee().kind() != ValueKind::Asm
            && !callee.is_some_and(|it| it.is_declaration())
    };
    if !is_bounded && !kernel.instructions().any(has_unknown_needs) && most_live(module, kernel) <= MOST_LIVE
    {
        kernel.add_attr(Slot::Function, Attr::string("maxnreg", &LIMIT.to_string()));
    }
}

/// The most registers that computed values hold at the start of any block.
fn most_live(module: &Module, function: Value) -> u64 {
    let mut registers = FxHashMap::<_, u64>::default();
    for value in function.instructions().filter(|it| it.is_used() && it.ty().bits() != 1) {
        let mut pending = Vec::new();
        for user in value.users() {
            if user.is(Opcode::Phi) {
                pending.extend(user.incoming().into_iter().filter(|it| it.0 == value).map(|it| it.1));
            } else {
                pending.push(user.block());
            }
        }
        let mut live = FxHashSet::from_iter(value.is(Opcode::Phi).then(|| value.block()));
        while let Some(block) = pending.pop() {
            if block != value.block() && live.insert(block) {
                pending.extend(block.predecessors());
            }
        }
        for block in live {
            *registers.entry(block).or_default() += module.size_of(value.ty()).div_ceil(4);
        }
    }
    registers.into_values().max().unwrap_or(0)
}
