//! Cuts very long chains of integer arithmetic, such as the carries of a product of large numbers.
//!
//! libnvvm builds a formula for each integer from all that it is made of, and takes minutes where that is thousands of steps.
//! It learns nothing from so long a one. A `mov` in inline PTX ends the formula, and ptxas removes it.

use rustc_hash::FxHashMap;

use super::loop_bounds::opaque_copy;
use crate::analysis::Flow;
use crate::llvm::{Builder, Opcode, Value};

/// The steps after which a chain is cut at a word. A wider value gets twice as many, as its high half may be known.
const LONGEST: u32 = 48;

pub(crate) fn cut(function: Value) {
    let (mut lengths, mut cuts) = (FxHashMap::<Value, u32>::default(), 0);
    let instructions = Flow::of(function).order.into_iter().flat_map(|block| block.instructions());
    for value in instructions.filter(|&it| is_step(it)).collect::<Vec<_>>() {
        let length = 1 + value.operands().filter_map(|it| lengths.get(&it)).max().unwrap_or(&0);
        if length < LONGEST * value.ty().bits().div_ceil(32) {
            lengths.insert(value, length);
            continue;
        }
        let users: Vec<_> = value.users().collect();
        cuts += 1;
        let copy = opaque_copy(&Builder::before(value.next().expect("it is no terminator")), value, cuts);
        users.into_iter().for_each(|user| user.replace_operand(value, copy));
    }
}

fn is_step(value: Value) -> bool {
    value.ty().is_int()
        && value.ty().bits() >= 32
        && match value.opcode() {
            Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Trunc | Opcode::ZExt | Opcode::SExt) => {
                true
            }
            Some(Opcode::Shl | Opcode::LShr | Opcode::And) => value.operand(1).is_constant(),
            _ => false,
        }
}
