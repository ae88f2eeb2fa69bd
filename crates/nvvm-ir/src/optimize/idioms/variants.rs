//! Asks the conditions that picked an enum's variant, and not the variant's number, where one `match` follows another.

use crate::llvm::{Builder, IntCmp, Opcode, Value};

/// The most selects that may pick a number.
const DEEPEST: u32 = 6;

pub(crate) fn test_conditions(function: Value) {
    let is_test = |it: &Value| {
        it.is(Opcode::ICmp)
            && matches!(it.int_cmp(), IntCmp::Eq | IntCmp::Ne)
            && it.operand(1).as_uint().is_some()
            && is_picked(it.operand(0), DEEPEST)
    };
    for test in function.instructions().filter(is_test).collect::<Vec<_>>() {
        test.replace_with(result(&Builder::before(test), test, test.operand(0)));
    }
}

/// Whether a value is a constant, or a chain of selects among constants.
fn is_picked(value: Value, depth: u32) -> bool {
    let is_select = depth > 0 && value.is_instruction() && value.is(Opcode::Select);
    let has_constant =
        |arm| value.operand(arm).as_uint().is_some() && is_picked(value.operand(3 - arm), depth - 1);
    value.as_uint().is_some() || (is_select && (1..3).any(has_constant))
}

fn result(b: &Builder, test: Value, number: Value) -> Value {
    match number.as_uint() {
        Some(_) => b.icmp(test.int_cmp(), number, test.operand(1)),
        None => b.select(
            number.operand(0),
            result(b, test, number.operand(1)),
            result(b, test, number.operand(2)),
        ),
    }
}
