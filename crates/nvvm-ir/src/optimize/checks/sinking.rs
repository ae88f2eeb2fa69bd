//! Moves what only a slow loop needs in front of that loop, so that it holds no register during the fast one.

use crate::analysis::{Flow, Loop};
use crate::llvm::{Block, Builder, Opcode, Value};

pub(crate) fn into_slow_loops(function: Value) {
    function.run("loop-simplify");
    let flow = Flow::of(function);
    for target in flow.loops.iter().filter(|it| it.must_stay_rolled()) {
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
