//! Gives each state of an iterator its own copy of a loop's body, where those states come round in a short cycle.
//!
//! A `for` over `flat_map(|x| [a, b])` takes the first item, then the second, then makes a new array. That is one trip of a loop
//! over `x`, with no array and no state. Each copy is the whole body, so the states decide only how many there are.

use rustc_hash::FxHashMap;

use crate::analysis::Loop;
use crate::llvm::{Block, Value};
use crate::optimize::checks::copy::{Copies, incoming_from, strand_edge};

/// Replaces a loop in closed form, with one entry and one latch, by `trips` copies. The last leads back to the copy `again`.
pub(super) fn spell_out(target: &Loop, entry: Block, (again, trips): (usize, usize)) {
    let (header, latch) = (target.header, target.latches[0]);
    let copies = Vec::from_iter((0..trips).map(|_| copy(target)));
    let link = |from: Block, before: &Copies, original: Block, (blocks, values): &Body| {
        let index = original.successors().position(|it| it == header).expect("it leads there");
        from.terminator().set_successor(index, blocks[&header]);
        header
            .phis()
            .for_each(|phi| values.get(phi).add_incoming(before.get(incoming_from(phi, original)), from));
    };
    for (trip, (blocks, values)) in copies.iter().enumerate() {
        link(blocks[&latch], values, latch, copies.get(trip + 1).unwrap_or(&copies[again]));
    }
    link(entry, &Copies::default(), entry, &copies[0]);
    strand_edge(header, entry);
}

type Body = (FxHashMap<Block, Block>, Copies);

/// A copy of one trip, which nothing leads into.
fn copy(target: &Loop) -> Body {
    let mut values = Copies::default();
    let blocks = values.blocks(&target.blocks);
    // References that do not overlap in one trip may well overlap those of the next.
    blocks.values().flat_map(|block| block.instructions()).for_each(Value::drop_scopes);
    for &block in &target.blocks {
        for (index, next) in block.successors().enumerate().filter(|it| it.1 != target.header) {
            blocks[&block].terminator().set_successor(index, blocks.get(&next).copied().unwrap_or(next));
            for phi in next.phis() {
                values.get(phi).add_incoming(values.get(incoming_from(phi, block)), blocks[&block]);
            }
        }
    }
    (blocks, values)
}
