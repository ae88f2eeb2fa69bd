//! Drops the test of `checked_add_signed` where its sum is then compared with a length.
//!
//! From a start below 2^63, a sum can only wrap below zero, and is then no less than 2^63.

use std::cell::LazyCell;

use crate::analysis::{Flow, Ranges, Term, comparison, original_parameter, terms};
use crate::llvm::{IntCmp, Opcode, Type, Value};

pub(crate) fn drop_tests(function: Value) {
    let flow = LazyCell::new(|| Flow::of(function));
    let ranges = LazyCell::new(|| Ranges::of(&flow));
    for test in function.instructions().filter(|it| it.is(Opcode::Xor) && it.ty() == Type::bool()) {
        let Some((start, sum, if_exact)) = signed_sum(test) else { continue };
        for both in Vec::from_iter(test.users()) {
            let is_positive = |value: Value| {
                ranges.as_ref().and_then(|it| it.at(value, both.block())).is_some_and(|it| it.fits(63))
            };
            // Behind a select, a length may be poison where the test fails.
            let is_defined =
                |length: Value| !both.is(Opcode::Select) || !original_parameter(length).is_instruction();
            let is_bound = |term: &Term| {
                comparison(*term).is_some_and(|it| {
                    it.0 == sum && it.1 == IntCmp::Ult && is_positive(it.2) && is_defined(it.2)
                })
            };
            let all = terms((both, if_exact));
            if all.len() == 2
                && all.contains(&(test, if_exact))
                && let Some((bound, _)) = all.into_iter().find(is_bound)
                && is_positive(start)
            {
                // They may now be used where the sum has wrapped.
                [sum, bound].into_iter().for_each(Value::drop_promises);
                both.replace_operand(test, Value::bool(if_exact));
            }
        }
    }
}

/// The start and the sum in a test that an offset is negative just if the sum has carried, and its value if that is so.
fn signed_sum(test: Value) -> Option<(Value, Value, bool)> {
    let orders = [(0, 1, true), (0, 1, false), (1, 0, true), (1, 0, false)];
    orders.into_iter().find_map(|(sign, carry, if_carried)| {
        let (offset, IntCmp::Slt, zero) = comparison((test.operand(sign), true))? else { return None };
        let (sum, IntCmp::Ult, start) = comparison((test.operand(carry), if_carried))? else { return None };
        let is_sum = sum.is_instruction()
            && sum.is(Opcode::Add)
            && (sum.operands().eq([start, offset]) || sum.operands().eq([offset, start]));
        (is_sum && zero == Value::u64(0)).then_some((start, sum, !if_carried))
    })
}
