//! Shows ptxas that the number of a thread's warp, and its row, are the same in all lanes.
//!
//! ptxas takes whatever comes from a thread's index to differ between lanes. In a kernel that has a warp for each item, every
//! loop and branch then gets code for lanes to part and meet, and every shuffle a second path. It knows that what is read
//! from one lane does not differ. A warp is an aligned run of 32 values of x, and has all its lanes where a body starts.

use indexmap::IndexMap;

use super::checks::copy::Copies;
use super::checks::is_convergent;
use super::{precondition, whole_warps};
use crate::analysis::{Flow, is_row, steps_from_x, uniform_blocks, whole_warp_blocks};
use crate::intrinsics;
use crate::llvm::{Block, Builder, Module, Opcode, Value};

pub(crate) fn broadcast(module: &Module, kernel: Value) {
    let flow = Flow::of(kernel);
    let start = match whole_warps::declares_whole_rows(kernel) {
        true => Some(kernel.entry_block()),
        false => precondition::start_of_whole_rows(&flow),
    };
    let Some(start) = start else { return };
    let body = Vec::from_iter(flow.order.iter().copied().filter(|&it| flow.dominates(start, it)));
    if gaining_blocks(&flow, &body).is_empty() {
        return;
    }
    let instructions = Vec::from_iter(body.iter().flat_map(|block| block.instructions()));
    let b = Builder::before(
        start.instructions().find(|it| !it.is(Opcode::Alloca) && !it.is(Opcode::Phi)).expect("it has an end"),
    );
    let mut firsts = IndexMap::new();
    // What the first lane has in the register that a call reads.
    let mut first = |read: Value, mask: u32| {
        *firsts.entry(read.callee()).or_insert_with(|| {
            let args = [Value::u32(u32::MAX), b.call(read.callee(), &[]), Value::u32(0), Value::u32(31)];
            b.and(intrinsics::call(module, &b, "shfl.sync.idx.i32", &args), Value::u32(mask))
        })
    };
    for value in instructions {
        if is_row(value) {
            value.replace_uses_with(first(value, 0x3ff));
        } else if let Some(steps) = steps_from_x(value) {
            let (b, mut copies) = (Builder::before(value), Copies::default());
            copies.0.insert(steps[0], first(steps[0], 0x3e0));
            steps[1..].iter().for_each(|&step| _ = copies.instruction(&b, step));
            value.replace_uses_with(copies.get(value));
        }
    }
    kernel.run("adce,early-cse");
}

/// The blocks in loops or with shuffles to which whole warps get, but not whole blocks.
pub(super) fn gaining_blocks(flow: &Flow, body: &[Block]) -> Vec<Block> {
    let kernel = body[0].function();
    let (by_warp, by_block) = (whole_warp_blocks(kernel, &[]), uniform_blocks(kernel));
    let own = body.iter().copied().filter(|it| by_warp.contains(it) && !by_block.contains(it));
    own.filter(|&block| flow.loop_of(block).is_some() || block.instructions().any(is_convergent)).collect()
}
