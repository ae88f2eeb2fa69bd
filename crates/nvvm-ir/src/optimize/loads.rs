//! Starts loads before a division, a square root or a libdevice call instead of after it.
//!
//! Each of those has a branch to a slow path in machine code, and ptxas moves no load across a branch.

use rustc_hash::FxHashSet;

use super::checks::can_speculate;
use crate::analysis::{Origin, intrinsic_name, origin};
use crate::intrinsics::libdevice;
use crate::llvm::{Block, Builder, Opcode, Value};

/// Each load that is moved holds a register for longer.
const MOST_MOVED: usize = 4;

pub(crate) fn start_early(function: Value) {
    function.blocks().for_each(start_early_in);
}

fn start_early_in(block: Block) {
    // The first slow operation since the last effect, and all that has stayed behind it.
    let (mut slow, mut behind, mut moved) = (None, FxHashSet::default(), 0);
    for instruction in block.instructions().collect::<Vec<_>>() {
        let is_load = instruction.is(Opcode::Load) && instruction.is_simple();
        if !is_load && !can_speculate(instruction) {
            slow = None;
            behind.clear();
            continue;
        }
        slow = slow.or(Some(instruction).filter(|&it| is_slow(it)));
        let Some(slow) = slow else { continue };
        let wanted = is_load && moved < MOST_MOVED && origin(instruction.operand(0)) == Origin::Global;
        let mut address = Vec::new();
        if wanted && collect(instruction.operand(0), &behind, &mut address) {
            let b = Builder::before(slow);
            for part in address.into_iter().chain([instruction]) {
                behind.remove(&part);
                b.insert(part.detach());
            }
            moved += 1;
        } else {
            behind.insert(instruction);
        }
    }
}

pub(super) fn is_slow(instruction: Value) -> bool {
    let callee = instruction.called_function().map(Value::name).unwrap_or_default();
    let is_long = |name: String| name == "sqrt" || libdevice::for_intrinsic(&name).is_some();
    instruction.is(Opcode::FDiv)
        || callee.starts_with(libdevice::PREFIX)
        || intrinsic_name(instruction).is_some_and(is_long)
}

/// Lists what must move for `value` to be ready, in order, and says whether that is a little integer arithmetic.
fn collect(value: Value, behind: &FxHashSet<Value>, parts: &mut Vec<Value>) -> bool {
    fn visit(value: Value, behind: &FxHashSet<Value>, parts: &mut Vec<Value>, depth: u32) -> bool {
        if !behind.contains(&value) || parts.contains(&value) {
            return true;
        }
        let is_cheap =
            value.ty().float_width().is_none() && !value.is(Opcode::Load) && !value.is(Opcode::Call);
        let can_move =
            depth < 6 && is_cheap && value.operands().all(|operand| visit(operand, behind, parts, depth + 1));
        parts.push(value);
        can_move
    }
    visit(value, behind, parts, 0)
}
