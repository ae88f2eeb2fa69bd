//! Which blocks of a kernel all threads of a CUDA block, or of a warp, reach together.
//!
//! A thread that panics ends the launch, so a branch of which one side never returns parts no threads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{immediate_dominators, reverse_postorder};
use super::lanes::{ignored_lane, is_row};
use super::{Flow, register_name};
use crate::llvm::{Block, Opcode, Slot, Value};

/// An address that passes through more is of unknown origin.
const MOST_PHIS: usize = 8;

/// `cuda_std` puts these in assembly whose result is the same for all threads that get there together.
const SAME_IN_WARP: &str = "rust_same_in_warp";
const SAME_IN_BLOCK: &str = "rust_same_in_block";

/// Whether an instruction is assembly with a word in its text.
pub(crate) fn has_mark(instruction: Value, mark: &str) -> bool {
    instruction.calls_asm() && instruction.callee().asm_text().contains(mark)
}

/// The blocks from which a function can return.
pub(crate) fn returning_blocks(function: Value) -> FxHashSet<Block> {
    let mut pending: Vec<_> = function.blocks().filter(|block| block.terminator().is(Opcode::Ret)).collect();
    let mut found = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(block.predecessors());
        }
    }
    found
}

/// The blocks that every thread runs equally often, in the same order.
pub(crate) fn uniform_blocks(kernel: Value) -> FxHashSet<Block> {
    let may_differ = |it: &Value| !has_mark(*it, SAME_IN_BLOCK);
    undivided(
        kernel,
        |it| differs_by_thread(it) && may_differ(&it),
        |value| value.users().filter(may_differ).collect(),
    )
}

/// The same for the lanes of each warp, if a block's side along x is a multiple of 32, as the `multiples` are.
pub(crate) fn whole_warp_blocks(kernel: Value, multiples: &[Value]) -> FxHashSet<Block> {
    // The operand that each user takes no note of. One that ignores the lane in a sum depends on the other terms instead.
    let (mut ignored, mut dependents) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for (user, (operand, terms)) in
        kernel.instructions().filter_map(|it| Some((it, ignored_lane(it, multiples)?)))
    {
        ignored.insert(user, operand);
        terms.into_iter().for_each(|term| dependents.entry(term).or_default().push(user));
    }
    let may_differ = |it: &Value| !has_mark(*it, SAME_IN_WARP) && !has_mark(*it, SAME_IN_BLOCK);
    let differs_by_lane =
        |it: Value| differs_by_thread(it) && !ignored.contains_key(&it) && !is_row(it) && may_differ(&it);
    undivided(kernel, differs_by_lane, |value| {
        let users = value.users().filter(|user| ignored.get(user) != Some(&value)).filter(may_differ);
        users.chain(dependents.get(&value).into_iter().flatten().copied()).collect()
    })
}

/// The blocks behind no branch on a value that `differs`, or on what `depends` on one.
fn undivided(
    kernel: Value,
    differs: impl Fn(Value) -> bool,
    depends: impl Fn(Value) -> Vec<Value>,
) -> FxHashSet<Block> {
    let (flow, mut returning) = (Flow::of(kernel), returning_blocks(kernel));
    returning.retain(|&block| flow.is_reachable(block));
    let returning = &returning;
    let onward = |block: Block| block.successors().filter(move |next| returning.contains(next));
    let joins = joins(&flow);

    let mut uniform = returning.clone();
    let mut pending: Vec<_> = kernel.instructions().filter(|&it| differs(it)).collect();
    let mut divergent = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !divergent.insert(value) {
            continue;
        }
        pending.extend(depends(value));
        let block = value.block();
        if value.next().is_some() || !returning.contains(&block) || onward(block).count() < 2 {
            continue;
        }
        // Threads part here, and meet again at the block through which all paths go.
        let join = joins[&block];
        pending.extend(join.into_iter().flat_map(Block::phis));
        let (mut region, mut seen) = (Vec::from_iter(onward(block)), FxHashSet::default());
        while let Some(inside) = region.pop() {
            if Some(inside) != join && seen.insert(inside) {
                region.extend(onward(inside));
                if uniform.remove(&inside) {
                    pending.extend(inside.instructions());
                }
            }
        }
    }
    uniform
}

/// The first block that all paths from each block to a return pass, if there is one.
pub(crate) fn joins(flow: &Flow) -> FxHashMap<Block, Option<Block>> {
    let is_last = |block: &Block| block.terminator().is(Opcode::Ret);
    let earlier = |node: Option<Block>| -> Vec<Option<Block>> {
        match node {
            None => flow.order.iter().copied().filter(is_last).map(Some).collect(),
            Some(block) => block.predecessors().filter(|&it| flow.is_reachable(it)).map(Some).collect(),
        }
    };
    let order = reverse_postorder(None, |node| earlier(node).into_iter());
    let later = |node: Option<Block>| {
        node.into_iter().flat_map(|it| it.successors().map(Some).chain(is_last(&it).then_some(None)))
    };
    let dominators = immediate_dominators(&order, later);
    order.iter().zip(dominators).filter_map(|(node, dominator)| Some(((*node)?, order[dominator]))).collect()
}

/// Whether an instruction may give threads different values from the same operands.
fn differs_by_thread(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Load) => !instruction.is_simple() || !is_never_written(instruction.operand(0)),
        Some(Opcode::Call) => match register_name(instruction) {
            Some(name) => !["ctaid.", "nctaid.", "ntid."].iter().any(|start| name.starts_with(start)),
            None => {
                let is_arithmetic =
                    ["llvm.", "rust.", "__nv_"].iter().any(|it| instruction.callee().name().starts_with(it));
                !(is_arithmetic && instruction.touches_no_memory())
            }
        },
        Some(Opcode::Alloca | Opcode::AtomicRmw | Opcode::CmpXchg) => true,
        _ => false,
    }
}

/// Whether an address lies in a kernel's `&T` or `&[T]` of plain data.
pub(crate) fn is_never_written(address: Value) -> bool {
    let is_read_only = |parameter: Value| {
        let Some(slot) = parameter.param_index().map(Slot::Param) else { return false };
        let function = parameter.param_owner();
        function.is_kernel() && ["noalias", "readonly"].iter().all(|name| function.attr(slot, name).is_some())
    };
    // An iterator's pointer goes round a loop.
    let (mut pending, mut seen) = (vec![address], Vec::new());
    while let Some(address) = pending.pop() {
        match address.opcode() {
            Some(Opcode::Gep) => pending.push(address.operand(0)),
            Some(Opcode::Phi) if seen.contains(&address) => {}
            Some(Opcode::Phi) if seen.len() < MOST_PHIS => {
                seen.push(address);
                pending.extend(address.operands());
            }
            _ if is_read_only(address) => {}
            _ => return false,
        }
    }
    true
}
