//! Rewrites LLVM 22's IR into the subset that libnvvm compiles correctly.

pub(crate) mod atomics;
pub(crate) mod cells;
pub(crate) mod chains;
pub(crate) mod control;
pub(crate) mod expressions;
pub(crate) mod extensions;
mod floats;
pub(crate) mod instructions;
mod integers;
pub(crate) mod intrinsics;
pub(crate) mod loop_bounds;
pub(crate) mod memory;
pub(crate) mod negation;
pub(crate) mod preconditions;
pub(crate) mod shifts;
pub(crate) mod stack;
pub(crate) mod unrolling;
pub(crate) mod wrapping;

pub(crate) use intrinsics::base_name;

use crate::llvm::{Attr, Builder, Memory, Module, Slot, Type, Value};

pub(crate) fn drop_declarations(module: &Module) {
    for function in module.functions() {
        if function.is_declaration() && !function.is_used() {
            function.erase_function();
        }
    }
}

/// Inline PTX that only computes a value, so that libnvvm may move, merge and remove it.
pub(crate) fn pure_asm(b: &Builder, result: Type, text: &str, constraints: &str, args: &[Value]) -> Value {
    let value = b.asm(result, text, constraints, false, args);
    value.add_attr(Slot::Function, Attr::memory(Memory::None));
    value
}
