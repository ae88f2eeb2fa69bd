//! 16-bit subtractions in LTO IR, as inline PTX of 32 bits.
//!
//! ptxas 13.0 does not wrap a 16-bit negation. [`nvvm_sys::ptx::widen_negations`] deals with that, but never sees the PTX that
//! another linker makes of LTO IR.

use super::pure_asm;
use crate::llvm::{Builder, Opcode, Type, Value};

const SUBTRACT: &str = "{ .reg .b32 %wide<2>; cvt.s32.s16 %wide0, $1; cvt.s32.s16 %wide1, $2; \
                        sub.s32 %wide0, %wide0, %wide1; cvt.u16.u32 $0, %wide0; }";

pub(crate) fn rewrite(function: Value) {
    let ty = Type::int(16);
    for instruction in function.instructions().filter(|it| it.ty() == ty).collect::<Vec<_>>() {
        if instruction.opcode() == Some(Opcode::Sub) && !instruction.operand(1).is_constant() {
            let operands = [instruction.operand(0), instruction.operand(1)];
            instruction.replace_with(pure_asm(
                &Builder::before(instruction),
                ty,
                SUBTRACT,
                "=h,h,h",
                &operands,
            ));
        }
    }
}
