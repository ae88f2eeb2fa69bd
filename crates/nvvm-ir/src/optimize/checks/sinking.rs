//! Moves what only a slow loop needs in front of that loop, so that it holds no register during the fast one.

use crate::analysis::{Flow, Loop};
use crate::llvm::{Block, Builder, Opcode, Value};
use crate::optimize::unroll;

/// The function must be in LLVM's simplified form.
pub(super) fn into_slow_loops(function: Value) {
    let flow = Flow::of(function);
    for target in flow.loops.iter().filter(|it| unroll::hints(it).iter().any(|hint| hint == unroll::DISABLE))
    {
        let Some(preheader) = target.header.predecessors().find(|&from| !target.contains(from)) else {
            continue;
        };
        let mut pending: Vec<_> = target.instructions().flat_map(Value::operands).collect();
        while let Some(value) = pending.pop() {
            if can_move(&flow, target, preheader, value) {
                Builder::before(preheader.start()).insert(value.detach());
                pending.extend(value.operands());
            }
        }
    }
}

fn can_move(flow: &Flow, target: &Loop, preheader: Block, value: Value) -> bool {
    let is_below = |user: Value| match user.opcode() {
        Some(Opcode::Phi) => {
            user.incoming().iter().all(|&(used, from)| used != value || flow.dominates(preheader, from))
        }
        _ => flow.dominates(preheader, user.block()),
    };
    let around = |block| flow.loop_of(block).map(|it| it.header);
    value.is_instruction()
        && value.block() != preheader
        && !target.contains(value.block())
        && around(value.block()) == around(preheader)
        && super::can_speculate(value)
        && value.users().all(is_below)
}
