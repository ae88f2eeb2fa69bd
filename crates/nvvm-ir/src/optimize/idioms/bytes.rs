//! Tests the range of a byte in 32 bits, as in `is_ascii_digit` or a `match` on `b'a'..=b'z'`.
//!
//! A GPU has no arithmetic of 8 bits, and would mask the difference from the range's start, or extend the byte's sign.

use crate::analysis::plus_constant;
use crate::llvm::{Builder, IntCmp, Opcode, Type, Value};

pub(crate) fn widen_tests(function: Value) {
    let is_test = |it: &Value| it.is(Opcode::ICmp) && it.operand(0).ty() == Type::int(8);
    for test in Vec::from_iter(function.instructions().filter(is_test)) {
        let Some((byte, first, count, is_inside)) = range(test) else { continue };
        let b = Builder::before(test);
        let place = b.sub(b.resize(byte, Type::int(32), false), Value::u32(first));
        test.replace_with(b.icmp(
            if is_inside { IntCmp::Ult } else { IntCmp::Uge },
            place,
            Value::u32(count),
        ));
    }
}

/// A byte, a range of unsigned values that starts above 0, and whether the comparison holds inside that or outside.
fn range(test: Value) -> Option<(Value, u32, u32, bool)> {
    let (left, bound) = (test.operand(0), test.operand(1).as_uint()? as u8);
    let (byte, added) = plus_constant(left).map_or((left, 0), |(byte, added)| (byte, added as u8));
    let (least, is_below, extra) = match test.int_cmp() {
        IntCmp::Ult => (0u8, true, 0),
        IntCmp::Ugt => (0, false, 1),
        IntCmp::Slt => (128, true, 0),
        IntCmp::Sgt => (128, false, 1),
        _ => return None,
    };
    let (first, count) = (u32::from(least.wrapping_sub(added)), u32::from(bound.wrapping_sub(least)) + extra);
    // A range that goes round leaves one that does not.
    let end = first + count;
    let range =
        if end <= 256 { (byte, first, count, is_below) } else { (byte, end - 256, 256 - count, !is_below) };
    (first > 0).then_some(range)
}
