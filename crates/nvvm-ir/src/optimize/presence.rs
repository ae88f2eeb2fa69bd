//! Asks only once in straight-line code which lanes of a warp have not exited.
//!
//! Each safe reduction asks, and works out from the answer which lanes to read. Lanes that reach one of them all reach the
//! same, and where no path leads out of the kernel but by a panic, they all reach the next too.

use rustc_hash::FxHashMap;

use super::checks::Check;
use super::llvm_passes;
use crate::analysis::{Flow, returning_blocks};
use crate::intrinsics::{SYSTEM_CALLS, is_built_in};
use crate::llvm::{Opcode, Value};

/// It stands in the text of `cuda_std`'s question.
const MARK: &str = "%rust_present";
const BLOCK_MARK: &str = "rust_whole_block";

pub(crate) fn ask_once(function: Value) {
    // No later pass learns more about the block.
    let open: Vec<_> = function.instructions().filter(|&it| is_block_question(it)).collect();
    if open.into_iter().map(|it| it.replace_with(Value::u32(0))).count() > 0 {
        llvm_passes::remove_dead_paths(function);
    }
    if function.instructions().filter(|&it| is_question(it)).nth(1).is_none() {
        return;
    }
    let (returning, mut at_start) = (returning_blocks(function), FxHashMap::default());
    for block in Flow::of(function).order {
        let mut answer = at_start.remove(&block);
        for instruction in block.instructions().collect::<Vec<_>>() {
            match (is_question(instruction), answer) {
                (true, Some(answer)) => instruction.replace_with(answer),
                (true, None) => answer = Some(instruction),
                (false, _) => {
                    answer = answer.filter(|_| !may_exit(instruction) && !runs_other_code(instruction))
                }
            }
        }
        let onward: Vec<_> = block.successors().filter(|next| returning.contains(next)).collect();
        if let (Some(answer), &[next]) = (answer, &onward[..])
            && next.predecessors().count() == 1
            && (block.successors().count() == 1 || Check::at(block).is_some())
        {
            at_start.insert(next, answer);
        }
    }
}

pub(super) fn is_question(instruction: Value) -> bool {
    instruction.calls_asm() && instruction.callee().asm_text().contains(MARK)
}

/// Whether an instruction asks if all threads of the block are known to get there together, in whole warps.
pub(super) fn is_block_question(instruction: Value) -> bool {
    instruction.calls_asm() && instruction.callee().asm_text().contains(BLOCK_MARK)
}

/// Whether an instruction itself may end its thread, other than with the whole launch.
pub(super) fn may_exit(instruction: Value) -> bool {
    let text = if instruction.calls_asm() { instruction.callee().asm_text() } else { String::new() };
    let is_known = |name: String| {
        (is_built_in(&name) && name != "nvvm.exit") || SYSTEM_CALLS.iter().any(|call| call.0 == name)
    };
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| ["exit", "ret", "call"].contains(&word))
        || instruction
            .called_function()
            .is_some_and(|callee| callee.is_declaration() && !is_known(callee.name()))
}

fn runs_other_code(instruction: Value) -> bool {
    instruction.is(Opcode::Call)
        && !instruction.calls_asm()
        && !instruction.called_function().is_some_and(Value::is_declaration)
}
