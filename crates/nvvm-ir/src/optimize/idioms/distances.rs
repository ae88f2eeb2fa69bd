//! Makes one instruction of `abs_diff` on 32 bits, where its comparison, two differences and select take three.

use crate::analysis::comparison;
use crate::legalize::pure_asm;
use crate::llvm::{Builder, IntCmp, Opcode, Type, Value};

pub(crate) fn shorten(function: Value) {
    let is_candidate = |it: &Value| it.is(Opcode::Select) && it.ty() == Type::int(32);
    for select in Vec::from_iter(function.instructions().filter(is_candidate)) {
        let Some((low, predicate, high)) = comparison((select.operand(0), true)) else { continue };
        let is_difference = |arm, operands: [Value; 2]| {
            let arm = select.operand(arm);
            arm.is_instruction() && arm.is(Opcode::Sub) && arm.operands().eq(operands)
        };
        let kind = match predicate {
            IntCmp::Ult | IntCmp::Ule => "u32",
            IntCmp::Slt | IntCmp::Sle => "s32",
            _ => continue,
        };
        if is_difference(1, [high, low]) && is_difference(2, [low, high]) {
            let text = format!("sad.{kind} $0, $1, $2, 0;");
            select.replace_with(pure_asm(
                &Builder::before(select),
                select.ty(),
                &text,
                "=r,r,r",
                &[low, high],
            ));
        }
    }
}
