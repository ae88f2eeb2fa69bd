//! Control flow that libnvvm or ptxas would misread.

use crate::analysis::Flow;
use crate::llvm::{Block, Builder, Opcode, Type, Value};
use crate::optimize::selects::has_slow_way;

/// libnvvm leaves a longer arm behind its branch.
const LONGEST_ARM: usize = 10;

/// libnvvm emits nothing for `unreachable`, so in PTX the block would fall into the next one. ptxas then sees a
/// false edge, and with it a barrier that only some threads reach.
pub(crate) fn end_calls_that_never_return(function: Value) {
    for end in function.blocks().map(|block| block.terminator()).filter(|end| end.is(Opcode::Unreachable)) {
        let ends_thread = |call: Value| {
            call.called_function().is_some_and(|callee| matches!(&*callee.name(), "llvm.trap" | "nvvm.exit"))
        };
        if end.previous().is_some_and(|last| !ends_thread(last)) {
            Builder::before(end).intrinsic("llvm.trap", &[], &[]);
        }
    }
}

/// With its optimiser off, the older compiler in libnvvm may give a function that has such a block an empty body.
pub(crate) fn drop_dead_blocks(function: Value) {
    if function.blocks().skip(1).any(|block| block.predecessors().next().is_none()) {
        function.run("unreachableblockelim");
    }
}

/// The older compiler in libnvvm takes C++'s view that a loop without effects ends, and deletes calls of
/// functions that hold one.
pub(crate) fn keep_endless_loops(function: Value) {
    if function.has_flag("willreturn") {
        return;
    }
    let flow = Flow::of(function);
    let mut places: Vec<_> =
        flow.loops.iter().filter(|it| it.exits().next().is_none()).map(|it| it.header).collect();
    let recurses =
        || function.instructions().any(|instruction| instruction.called_function() == Some(function));
    if !function.is_kernel() && (!flow.loops.is_empty() || recurses()) {
        places.push(function.entry_block());
    }
    for block in places {
        Builder::before(block.terminator()).intrinsic("llvm.sideeffect", &[], &[]);
    }
}

/// ptxas keeps only a predicate of a register that has several definitions and is otherwise just compared with zero. It
/// overlooks a call through that register, which then jumps anywhere. A maximum with 1 is a use that it sees.
pub(crate) fn keep_call_targets(function: Value) {
    let is_indirect = |it: &Value| it.is(Opcode::Call) && !it.callee().is_constant() && !it.calls_asm();
    for call in function.instructions().filter(is_indirect).collect::<Vec<_>>() {
        let target = call.callee();
        let same = Builder::before(call).asm(target.ty(), "max.u64 $0, $1, 1;", "=l,l", true, &[target]);
        call.set_operand(call.operand_count() - 1, same);
    }
}

/// libnvvm takes a division or a square root for cheap, and would run a short arm with one in all lanes.
pub(crate) fn keep_guards(function: Value) {
    let is_arm = |block: &Block| {
        block.successors().count() == 1
            && block.instructions().nth(LONGEST_ARM).is_none()
            && !block.instructions().any(|it| it.is(Opcode::Load) || it.is(Opcode::Store))
            && matches!(Vec::from_iter(block.predecessors())[..], [head] if head.successors().count() > 1)
    };
    for slow in
        function.blocks().filter(is_arm).filter_map(|arm| arm.instructions().find(|&it| has_slow_way(it)))
    {
        Builder::before(slow.block().terminator()).asm(Type::void(), "", "", true, &[]);
    }
}
