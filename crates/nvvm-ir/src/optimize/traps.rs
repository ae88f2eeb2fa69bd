//! Keeps the stores that come before a trap.
//!
//! To LLVM a trap reads no memory, so a store that only the trap's path leaves visible is dead. The host can see it.

use crate::llvm::{Builder, Module, Type};

pub(crate) fn keep_earlier_stores(module: &Module) {
    for trap in module.calls_of("llvm.trap") {
        Builder::before(trap).asm(Type::void(), "", "~{memory}", true, &[]);
    }
}
