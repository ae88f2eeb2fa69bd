//! Keeps LLVM from leading an arm past the place where the source has it join the others.
//!
//! LLVM copies the code behind a join into each arm that decides a later branch. On a CPU that saves a jump. A warp runs all
//! the copies, and its lanes may not meet again for long. A join that only picks a variant is still left to LLVM, as are
//! those of `core`, whose iterators rely on it.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::analysis::{Flow, joins, returning_blocks, uniform_blocks};
use crate::llvm::{Block, Builder, Module, Opcode, Slot, Type, Value};

/// LLVM's other passes look through a probe, and its jump threading copies no block with a convergent call.
const PROBE: &str = "llvm.pseudoprobe";
/// The instructions that cost more to run twice than a branch does.
const LEAST_WORK: usize = 32;

/// Runs `optimize` with the joins of `functions` kept.
pub(crate) fn keeping(module: &Module, functions: impl Iterator<Item = Value>, optimize: impl FnOnce()) {
    for join in functions.flat_map(plain_joins) {
        let none = [Value::u64(0), Value::u64(0), Value::u32(0), Value::u64(0)];
        Builder::before(join.start()).intrinsic(PROBE, &[], &none).add_flags(&["convergent"]);
    }
    optimize();
    module.calls_of(PROBE).into_iter().for_each(Value::erase);
}

/// Hides from libnvvm, which would do the same, the flags that arms set for the branch at their join.
///
/// That is for a join with long work behind it, or with another such join. A row of them would leave no place to meet.
pub(crate) fn hide_flags(function: Value) {
    let flow = Flow::of(function);
    let flagged =
        |block: Block| flag(block).filter(|_| flow.loop_of(block).is_none_or(|it| it.header != block));
    if flow.order.iter().all(|&it| flagged(it).is_none()) {
        return;
    }
    let (joins, returning) = (joins(&flow), returning_blocks(function));
    let uniform = if function.is_kernel() { uniform_blocks(function) } else { FxHashSet::default() };
    let end = |block: Block| joins.get(&block).copied().flatten();
    let is_kept = |&block: &Block| {
        let has_more_work = || {
            let (mut behind, mut seen, mut work) = (IndexSet::from([block]), 0, 0);
            while let Some(&next) = behind.get_index(seen).filter(|_| work < LEAST_WORK) {
                behind
                    .extend(next.successors().filter(|it| Some(*it) != end(block) && returning.contains(it)));
                (seen, work) =
                    (seen + 1, work + next.instructions().filter(|it| !it.is(Opcode::Phi)).count());
            }
            work >= LEAST_WORK
        };
        flagged(block).is_some()
            && flow.immediate_dominator(block).and_then(end) == Some(block)
            && block.predecessors().any(|it| !uniform.contains(&it))
            && block.successors().all(|it| returning.contains(&it))
            && (end(block).and_then(flagged).is_some() || has_more_work())
    };
    for block in Vec::from_iter(flow.order.iter().copied().filter(is_kept)) {
        let branch = block.terminator();
        let hidden =
            Builder::before(branch).asm(Type::bool(), "mov.pred $0, $1;", "=b,b", true, &[branch.operand(0)]);
        branch.set_operand(0, hidden);
    }
}

/// The phi that a block's branch tests, if some arm gives it a constant.
fn flag(block: Block) -> Option<Value> {
    let mut test = block.terminator().condition()?;
    if test.is(Opcode::Trunc) || (test.is(Opcode::ICmp) && test.operand(1).is_constant()) {
        test = test.operand(0);
    }
    (test.is(Opcode::Phi) && test.block() == block && test.operands().any(Value::is_constant)).then_some(test)
}

fn is_library(function: Value) -> bool {
    ["core$", "alloc$", "std$", "cuda_std$"].iter().any(|start| function.name().starts_with(start))
}

fn plain_joins(function: Value) -> Vec<Block> {
    let (flow, returning) = (Flow::of(function), returning_blocks(function));
    let mut ends = FxHashSet::<Block>::default();
    for target in &flow.loops {
        let exits = FxHashSet::from_iter(target.exits().map(|it| it.1).filter(|it| returning.contains(it)));
        ends.extend(exits.iter().filter(|_| exits.len() == 1));
    }
    let is_join = |block: &Block| {
        (ends.contains(block) || (!is_library(function) && block.predecessors().nth(1).is_some()))
            && returning.contains(block)
            && flow.loop_of(*block).is_none_or(|it| it.header != *block && !it.latches.contains(block))
    };
    let has_arms = |block: Block| block.predecessors().nth(1).is_some();
    flow.order.iter().copied().filter(is_join).filter(|&it| !(has_arms(it) && picks_variant(it))).collect()
}

/// Whether the arms give constants that may be the tag of an enum, or the result of `&&` or `||`.
fn picks_variant(join: Block) -> bool {
    let is_tag = |phi: Value| {
        let mut constants = phi.operands().map(Value::is_constant);
        let is_niche = phi.ty().is_ptr() || (phi.ty().is_int() && phi.ty().bits() <= 8);
        if is_niche { constants.any(|it| it) } else { constants.all(|it| it) }
    };
    let stores_tag =
        |it: Value| it.is(Opcode::Store) && it.operand(0).is_constant() && is_result(it.operand(1));
    let tests_tag =
        |it: Value| it.is(Opcode::Load) && it.metadata("range").is_some() && is_result(it.operand(0));
    join.phis().any(is_tag)
        || join.instructions().any(tests_tag)
        || join.predecessors().flat_map(Block::instructions).any(stores_tag)
}

/// Whether an address lies in a local, or where a function puts its result.
fn is_result(address: Value) -> bool {
    match address.opcode() {
        Some(Opcode::Gep) => is_result(address.operand(0)),
        Some(opcode) => opcode == Opcode::Alloca,
        None => {
            address.param_index() == Some(0)
                && address.param_owner().attr(Slot::Param(0), "noalias").is_some()
        }
    }
}
