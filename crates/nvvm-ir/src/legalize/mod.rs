//! Rewrites LLVM 22's IR into the subset that libnvvm compiles correctly.
//!
//! Nothing may optimise the module afterwards: InstCombine would bring back what was removed.

mod atomics;
mod control;
mod floats;
mod instructions;
mod integers;
mod intrinsics;
mod loop_bounds;
mod memory;
mod negation;
mod shifts;
mod stack;

pub(crate) use intrinsics::base_name;

use crate::Config;
use crate::llvm::{Attr, Builder, Memory, Module, Slot, Type, Value};

/// Runs every rewrite. What none of them can express is left for [`validate`](crate::validate) to report.
pub fn legalize(module: &Module, config: &Config) {
    for function in module.definitions() {
        instructions::rewrite(function, config);
    }
    atomics::rewrite(module, config);
    intrinsics::rewrite(module, config);
    for function in module.definitions() {
        shifts::rewrite(function);
        if config.lto_ir {
            negation::rewrite(function);
        }
        control::rewrite(function);
        memory::rewrite(function);
        if !config.at_least(100) {
            loop_bounds::hide(function);
        }
    }
    stack::export_estimate(module);
    for function in module.functions() {
        if function.is_declaration() && !function.is_used() {
            function.erase_function();
        }
    }
}

/// Inline PTX that only computes a value, so that libnvvm may move, merge and remove it.
fn pure_asm(b: &Builder, result: Type, text: &str, constraints: &str, args: &[Value]) -> Value {
    let value = b.asm(result, text, constraints, false, args);
    value.add_attr(Slot::Function, Attr::memory(Memory::None));
    value
}
