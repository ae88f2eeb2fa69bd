//! Integer intrinsics as plain instructions.

use super::pure_asm;
use crate::Config;
use crate::llvm::{Builder, IntCmp, Opcode, Type, Value};

/// The value of `llvm.{name}`, or `None` if libnvvm has it or we do not.
pub(super) fn expand(
    config: &Config,
    b: &Builder,
    name: &str,
    args: &[Value],
    result: Type,
) -> Option<Value> {
    let (x, ty) = (args[0], args[0].ty());
    let bits = ty.bits();
    let is_usual = bits.is_power_of_two() && (8..=128).contains(&bits);
    // With overflow, libnvvm crashes at 128 bits, and 13.5's newer compiler refuses fewer than 64 unless it optimises.
    let cannot_multiply = bits == 128 || (bits < 64 && config.at_least(100));
    // A subtraction that may be a 16-bit negation must be in sight of `negation`.
    let must_expand = |operation: &str| match operation {
        "mul" => cannot_multiply,
        "sub" => config.lto_ir && bits == 16,
        _ => false,
    };
    let pick = |predicate| b.select(b.icmp(predicate, x, args[1]), x, args[1]);
    let three_way = |greater, less| {
        let as_number = |predicate| b.resize(b.icmp(predicate, x, args[1]), result, false);
        b.sub(as_number(greater), as_number(less))
    };
    Some(match name {
        // libnvvm would turn the comparison into one with a constant, and then no longer see a minimum.
        "smax" | "smin" | "umax" | "umin" if ty == Type::int(32) && are_offset(args[0], args[1]) => {
            pure_asm(b, ty, &format!("{}.{}32 $0, $1, $2;", &name[1..], &name[..1]), "=r,r,r", args)
        }
        "smax" => pick(IntCmp::Sgt),
        "smin" => pick(IntCmp::Slt),
        "umax" => pick(IntCmp::Ugt),
        "umin" => pick(IntCmp::Ult),
        "abs" => b.select(is_negative(b, x), b.neg(x), x),
        "scmp" => three_way(IntCmp::Sgt, IntCmp::Slt),
        "ucmp" => three_way(IntCmp::Ugt, IntCmp::Ult),
        "uadd.sat" => {
            let sum = b.add(x, args[1]);
            b.select(b.icmp(IntCmp::Ult, sum, x), ty.all_ones(), sum)
        }
        "usub.sat" => b.select(b.icmp(IntCmp::Ugt, x, args[1]), b.sub(x, args[1]), ty.zero()),
        "sadd.sat" | "ssub.sat" => {
            let (value, overflowed) = with_overflow(b, &name[..4], x, args[1]);
            let max = b.lshr(ty.all_ones(), ty.constant(1));
            b.select(overflowed, b.select(is_negative(b, x), b.not(max), max), value)
        }
        // libnvvm makes the same of it, but behind a needless test for zero.
        "cttz" if matches!(bits, 32 | 64) && args[1] == Value::bool(false) => {
            b.math("llvm.ctpop", &[b.and(b.not(x), b.sub(x, ty.constant(1)))])
        }
        "fshl" | "fshr" => funnel_shift(b, name == "fshl", x, args[1], args[2]),
        "bswap" | "bitreverse" if !is_usual && bits < 128 => {
            let wide = Type::int(bits.next_power_of_two().max(16));
            let reversed = b.math(&format!("llvm.{name}"), &[b.resize(x, wide, false)]);
            b.resize(b.lshr(reversed, wide.constant((wide.bits() - bits).into())), ty, false)
        }
        _ if name.ends_with(".with.overflow") && (!is_usual || must_expand(&name[1..4])) => {
            let (value, overflowed) = with_overflow(b, &name[..4], x, args[1]);
            b.pack(result, &[value, overflowed])
        }
        _ => return None,
    })
}

fn is_negative(b: &Builder, value: Value) -> Value {
    b.icmp(IntCmp::Slt, value, value.ty().zero())
}

/// The wrapped result of `operation` (`uadd`, `smul`, ..), and whether it wrapped.
fn with_overflow(b: &Builder, operation: &str, x: Value, y: Value) -> (Value, Value) {
    let ty = x.ty();
    match operation {
        "uadd" => {
            let sum = b.add(x, y);
            (sum, b.icmp(IntCmp::Ult, sum, x))
        }
        "usub" => (b.sub(x, y), b.icmp(IntCmp::Ult, x, y)),
        "sadd" => {
            let sum = b.add(x, y);
            (sum, is_negative(b, b.and(b.xor(sum, x), b.xor(sum, y))))
        }
        "ssub" => {
            let difference = b.sub(x, y);
            (difference, is_negative(b, b.and(b.xor(x, y), b.xor(difference, x))))
        }
        "umul" => unsigned_product(b, x, y),
        _ => {
            let magnitude = |value| b.select(is_negative(b, value), b.neg(value), value);
            let (product, overflowed) = unsigned_product(b, magnitude(x), magnitude(y));
            let max = b.lshr(ty.all_ones(), ty.constant(1));
            let limit = b.add(max, b.resize(is_negative(b, b.xor(x, y)), ty, false));
            (b.mul(x, y), b.or(overflowed, b.icmp(IntCmp::Ugt, product, limit)))
        }
    }
}

/// Long multiplication of two halves each, so that no wider type is needed.
fn unsigned_product(b: &Builder, x: Value, y: Value) -> (Value, Value) {
    let bits = x.ty().bits();
    let ty = Type::int(bits.next_power_of_two().max(32));
    let half = ty.constant((ty.bits() / 2).into());
    let split = |value| {
        let value = b.resize(value, ty, false);
        (b.lshr(value, half), b.and(value, b.lshr(ty.all_ones(), half)))
    };
    let is_set = |value| b.icmp(IntCmp::Ne, value, ty.zero());
    let ((x_high, x_low), (y_high, y_low)) = (split(x), split(y));
    // Unless both high halves are set, one of these two terms is 0, so their sum does not wrap.
    let cross = b.add(b.mul(x_high, y_low), b.mul(x_low, y_high));
    let (product, carried) = with_overflow(b, "uadd", b.mul(x_low, y_low), b.shl(cross, half));
    let mut overflowed =
        b.or(b.or(b.and(is_set(x_high), is_set(y_high)), is_set(b.lshr(cross, half))), carried);
    if bits < ty.bits() {
        overflowed = b.or(overflowed, is_set(b.lshr(product, ty.constant(bits.into()))));
    }
    (b.resize(product, x.ty(), false), overflowed)
}

/// libnvvm's own funnel shifts are wrong for 24 and 64 bits, crash for 128, and miss `shf` for 32.
fn funnel_shift(b: &Builder, left: bool, high: Value, low: Value, count: Value) -> Value {
    let ty = high.ty();
    let (bits, one) = (ty.constant(ty.bits().into()), ty.constant(1));
    if ty.bits() == 32 {
        let text = format!("shf.{}.wrap.b32 $0, $1, $2, $3;", if left { 'l' } else { 'r' });
        return pure_asm(b, ty, &text, "=r,r,r,r", &[low, high, count]);
    }
    let count = if ty.bits().is_power_of_two() {
        b.and(count, b.sub(bits, one))
    } else {
        b.binary(crate::llvm::Opcode::URem, count, bits)
    };
    match count.as_uint() {
        Some(0) if left => high,
        Some(0) => low,
        Some(_) if left => b.or(b.shl(high, count), b.lshr(low, b.sub(bits, count))),
        Some(_) => b.or(b.shl(high, b.sub(bits, count)), b.lshr(low, count)),
        // Two shifts keep each count below the width.
        None if left => b.or(b.shl(high, count), b.lshr(b.lshr(low, one), b.sub(b.sub(bits, one), count))),
        None => b.or(b.shl(b.shl(high, one), b.sub(b.sub(bits, one), count)), b.lshr(low, count)),
    }
}

/// Whether one value is the other plus a constant, as in the reduction of a sum by a modulus.
fn are_offset(x: Value, y: Value) -> bool {
    let is_sum_of = |sum: Value, part: Value| {
        sum.is_instruction() && sum.is(Opcode::Add) && sum.operand(0) == part && sum.operand(1).is_constant()
    };
    is_sum_of(x, y) || is_sum_of(y, x)
}
