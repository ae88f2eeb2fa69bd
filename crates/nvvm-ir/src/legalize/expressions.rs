//! Large constant expressions, as instructions.
//!
//! LLVM folds arithmetic on an address into one constant, whose parts are shared. NVVM IR is text, in which a part is
//! written wherever it is used, so each step of an unrolled loop could double it. An offset that may lead out of
//! shared memory becomes an instruction too, for `wrapping` to work on.

use rustc_hash::FxHashMap;

use super::wrapping::may_leave;
use crate::llvm::{Builder, Opcode, Value, ValueKind};

/// The most operations that one constant keeps.
const MOST_OPERATIONS: usize = 32;

struct Unfolder {
    builder: Builder,
    /// For each expression, what stands for it, and how many operations that takes to write.
    done: FxHashMap<Value, (Value, usize)>,
}

pub(crate) fn unfold(function: Value) {
    let instructions: Vec<_> = function.instructions().collect();
    let Some(&first) = instructions.first() else { return };
    let mut unfolder = Unfolder { builder: Builder::before(first), done: FxHashMap::default() };
    for instruction in instructions {
        for index in 0..instruction.operand_count() {
            let (operand, _) = unfolder.visit(instruction.operand(index));
            if operand != instruction.operand(index) {
                instruction.set_operand(index, operand);
            }
        }
    }
}

impl Unfolder {
    fn visit(&mut self, value: Value) -> (Value, usize) {
        let can_unfold =
            |it: &Opcode| it.is_cast() || matches!(it, Opcode::Gep | Opcode::Add | Opcode::Sub | Opcode::Xor);
        let opcode = (value.kind() == ValueKind::Expr).then(|| value.opcode()).flatten();
        let Some(opcode) = opcode.filter(can_unfold) else { return (value, 0) };
        if let Some(&done) = self.done.get(&value) {
            return done;
        }
        let (operands, sizes): (Vec<_>, Vec<_>) = value.operands().map(|it| self.visit(it)).unzip();
        let size = 1 + sizes.iter().sum::<usize>();
        let result =
            if size <= MOST_OPERATIONS && operands.iter().all(|it| it.is_constant()) && !may_leave(value) {
                (value, size)
            } else {
                // The builder would fold constant operands again.
                let (b, rest) = (&self.builder, &operands[1..]);
                let first = if operands[0].is_constant() { b.freeze(operands[0]) } else { operands[0] };
                let instruction = match opcode {
                    Opcode::Gep => b.gep(value.gep_type(), first, rest),
                    _ if opcode.is_cast() => b.cast(opcode, first, value.ty()),
                    _ => b.binary(opcode, first, rest[0]),
                };
                (instruction, 0)
            };
        self.done.insert(value, result);
        result
    }
}
