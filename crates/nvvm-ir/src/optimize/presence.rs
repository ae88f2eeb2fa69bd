//! Asks only once in straight-line code which lanes of a warp have not exited.
//!
//! Each safe reduction asks, and works out from the answer which lanes to read. Lanes that reach one of them all reach the
//! same, and where no path leads out of the kernel but by a panic, they all reach the next too.

use rustc_hash::FxHashMap;

use super::checks::Check;
use crate::analysis::{Flow, returning_blocks};
use crate::intrinsics::libdevice;
use crate::llvm::{Opcode, Value, ValueKind};

/// It stands in the text of `cuda_std`'s question.
const MARK: &str = "%rust_present";

pub(crate) fn ask_once(function: Value) {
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
                (false, _) => answer = answer.filter(|_| !may_exit(instruction)),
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

fn may_exit(instruction: Value) -> bool {
    let callee = instruction.is(Opcode::Call).then(|| instruction.callee());
    callee.is_some_and(|callee| match callee.kind() {
        ValueKind::Asm => callee.asm_text().contains("exit") || callee.asm_text().contains("ret"),
        _ => !["llvm.", "nvvm.", libdevice::PREFIX].iter().any(|prefix| callee.name().starts_with(prefix)),
    })
}
