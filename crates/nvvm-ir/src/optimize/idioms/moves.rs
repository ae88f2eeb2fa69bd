//! Turns a small `memmove` of a constant size into two copies, which LLVM can break into registers.
//!
//! libnvvm would compare the two addresses at run time, and that keeps an array in local memory.

use crate::analysis::{Origin, intrinsic_name, origin};
use crate::llvm::{Builder, Slot, Type, Value};

/// As much as an array that is kept in registers may hold.
const LARGEST: u128 = 512;

pub(crate) fn split(function: Value) {
    let is_move = |call: &Value| intrinsic_name(*call).is_some_and(|name| name == "memmove");
    for call in function.instructions().filter(is_move).collect::<Vec<_>>() {
        let &[to, from, size, is_volatile] = &call.args()[..] else { continue };
        let Some(bytes) = size.as_uint().filter(|&bytes| bytes <= LARGEST) else { continue };
        if is_volatile == Value::bool(false) && origin(to) == Origin::Local {
            let align = |index| call.attr(Slot::Param(index), "align").map_or(1, |it| it.int_value() as u32);
            let (b, own_align) = (Builder::before(call), align(0).max(align(1)));
            let between = b.alloca(Type::bytes(bytes as u64), own_align);
            b.memcpy(between, own_align, from, align(1), size);
            b.memcpy(to, align(0), between, own_align, size);
            call.erase();
        }
    }
}
