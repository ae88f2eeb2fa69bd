//! Pointers that may have left shared memory, as `wrapping_add` allows.
//!
//! libnvvm computes an address in 32 bits wherever it can follow it back to a shared variable. That is right for an
//! access, but a pointer that is compared or passed on must keep all 64, so its base is hidden from libnvvm.

use rustc_hash::FxHashSet;

use super::pure_asm;
use crate::analysis::{Origin, origin};
use crate::llvm::{Builder, Opcode, Type, Value};

pub(crate) fn keep_wide(function: Value) {
    if !function.instructions().any(may_leave) {
        return;
    }
    let observed = observed(function);
    for offset in Vec::from_iter(function.instructions().filter(|it| observed.contains(it) && may_leave(*it)))
    {
        let base =
            pure_asm(&Builder::before(offset), Type::ptr(), "mov.b64 $0, $1;", "=l,l", &[offset.operand(0)]);
        offset.set_operand(0, base);
    }
}

/// libnvvm also follows pointers through calls and through memory.
pub(super) fn may_leave(value: Value) -> bool {
    value.is(Opcode::Gep)
        && value.ty() == Type::ptr()
        && !value.is_inbounds()
        && matches!(origin(value), Origin::Shared | Origin::Unknown)
}

/// The pointers that serve for more than accesses, and those that they are derived from.
fn observed(function: Value) -> FxHashSet<Value> {
    let derives = |it: Value| {
        it.is_instruction()
            && matches!(it.opcode(), Some(Opcode::Gep | Opcode::Phi | Opcode::Select | Opcode::Freeze))
    };
    let only_accesses = |user: Value, index: usize| match user.opcode() {
        Some(Opcode::Load | Opcode::AddrSpaceCast) => true,
        Some(Opcode::Store) => index == 1,
        _ => derives(user),
    };
    let shown = |user: Value| user.operands().enumerate().filter(move |it| !only_accesses(user, it.0));
    let mut pending = Vec::from_iter(function.instructions().flat_map(shown).map(|it| it.1));
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if value.ty().is_ptr() && derives(value) && found.insert(value) {
            pending.extend(value.operands());
        }
    }
    found
}
