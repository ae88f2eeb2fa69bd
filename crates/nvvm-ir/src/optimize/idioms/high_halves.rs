//! Makes one instruction of the high half of a product of two words, which C++ writes as `__umulhi`.
//!
//! ptxas would compute both halves, and take the high one by a shift of 64 bits that it does not always remove.

use crate::intrinsics;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

pub(crate) fn shorten(module: &Module, function: Value) {
    let is_shift = |it: &Value| it.is(Opcode::LShr) && it.operand(1) == Value::u64(32);
    for shift in Vec::from_iter(function.instructions().filter(is_shift)) {
        let product = shift.operand(0);
        let is_own = product.is_instruction() && product.is(Opcode::Mul) && product.users().count() == 1;
        let Some([Some(left), Some(right)]) =
            is_own.then(|| [0, 1].map(|index| word(product.operand(index))))
        else {
            continue;
        };
        let b = Builder::before(shift);
        let high = intrinsics::call(module, &b, "mulhi.ui", &[left, right]);
        shift.replace_with(b.resize(high, Type::int(64), false));
        product.erase();
    }
}

/// The word that a 64-bit value is an extension of.
fn word(value: Value) -> Option<Value> {
    if value.is_instruction() && value.is(Opcode::ZExt) {
        return Some(value.operand(0)).filter(|it| it.ty() == Type::int(32));
    }
    u32::try_from(value.as_uint()?).ok().map(Value::u32)
}
