//! Variable shifts of more than 64 bits, as shifts of halves.
//!
//! libnvvm's own halves are shifted by the whole count. PTX allows that, but libnvvm's later rewrites assume a count
//! below 64: they turn the low half of `!(1 << n)` into a rotation.

use crate::llvm::{Builder, IntCmp, Opcode, Type, Value};

pub(crate) fn rewrite(function: Value) {
    for instruction in function.instructions().collect::<Vec<_>>() {
        let (Some(opcode @ (Opcode::Shl | Opcode::LShr | Opcode::AShr)), ty) =
            (instruction.opcode(), instruction.ty())
        else {
            continue;
        };
        if ty.is_int() && ty.bits() > 64 && !instruction.operand(1).is_constant() {
            let b = Builder::before(instruction);
            let whole = Type::int(ty.bits().next_power_of_two());
            let value = b.resize(instruction.operand(0), whole, opcode == Opcode::AShr);
            let count = b.resize(instruction.operand(1), Type::int(32), false);
            instruction.replace_with(b.resize(shift(&b, opcode, value, count), ty, false));
        }
    }
}

/// `count` is an `i32` below the width, which is a power of two.
fn shift(b: &Builder, opcode: Opcode, value: Value, count: Value) -> Value {
    let ty = value.ty();
    if ty.bits() <= 64 {
        return b.binary(opcode, value, b.resize(count, ty, false));
    }
    let bits = ty.bits() / 2;
    let (half, middle, last) = (Type::int(bits), ty.constant(bits.into()), Value::u32(bits - 1));
    let (low, high) = (b.resize(value, half, false), b.resize(b.lshr(value, middle), half, false));
    let is_far = b.icmp(IntCmp::Ugt, count, last);
    let count = b.and(count, last);

    // Bits move from one half into the other. Two shifts back keep each count below the width.
    let (from, into, forth, back) = match opcode {
        Opcode::Shl => (low, high, Opcode::Shl, Opcode::LShr),
        _ => (high, low, Opcode::LShr, Opcode::Shl),
    };
    let crossing = shift(b, back, b.binary(back, from, half.constant(1)), b.xor(count, last));
    let moved = shift(b, opcode, from, count);
    let into = b.select(is_far, moved, b.or(shift(b, forth, into, count), crossing));
    let fill = match opcode {
        Opcode::AShr => b.binary(opcode, high, half.constant((bits - 1).into())),
        _ => half.zero(),
    };
    let from = b.select(is_far, fill, moved);
    let (low, high) = if opcode == Opcode::Shl { (from, into) } else { (into, from) };
    b.or(b.shl(b.resize(high, ty, false), middle), b.resize(low, ty, false))
}
