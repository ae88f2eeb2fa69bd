//! Makes a row of choices where their conditions are computed, and not behind a later branch.
//!
//! LLVM moves the choice of an index, as in `min_by_key`, down to the arm that needs it. A thread has seven predicates, and
//! ptxas spends two instructions on keeping each further condition until then. A select is harmless anywhere.

use indexmap::{IndexMap, IndexSet};

use super::raising::pin;
use crate::analysis::Flow;
use crate::llvm::{Block, Builder, Opcode, Value};

const PREDICATES: usize = 7;
/// The most instructions that are followed back from a choice.
const DEEPEST: u32 = 2;

pub(crate) fn choose_early(function: Value) {
    let flow = Flow::of(function);
    for &block in &flow.order {
        // The choices that could be made in each earlier block, with the comparisons that give them a first value.
        let mut rows = IndexMap::<_, IndexSet<Value>>::new();
        for choice in
            block.instructions().filter(|it| it.is(Opcode::Select) && it.operand(0).is_instruction())
        {
            let home = choice.operand(0).block();
            let is_last_use = choice.operand(0).users().all(|it| it == choice || it.block() == home);
            if home != block && flow.weight(home) <= flow.weight(block) && is_last_use {
                add(&flow, home, rows.entry(home).or_default(), choice, DEEPEST);
            }
        }
        for (home, row) in rows {
            if row.iter().filter(|it| it.is(Opcode::Select)).count() > PREDICATES {
                // Two rows may start with one value.
                let later = row.iter().filter(|it| !flow.dominates(it.block(), home));
                later.for_each(|it| _ = Builder::before(home.terminator()).insert(it.detach()));
                row.into_iter().for_each(pin);
            }
        }
    }
}

/// Adds an instruction to a row, behind those that it needs, if all can stand at the end of `home`.
fn add(flow: &Flow, home: Block, row: &mut IndexSet<Value>, value: Value, depth: u32) -> bool {
    let can_stand = value.operands().all(|it| {
        let is_there = !it.is_instruction() || row.contains(&it) || flow.dominates(it.block(), home);
        let is_light = || depth > 0 && (it.is(Opcode::ICmp) || it.is(Opcode::FCmp) || it.is(Opcode::ZExt));
        is_there || (is_light() && it.block() == value.block() && add(flow, home, row, it, depth - 1))
    });
    row.extend(can_stand.then_some(value));
    can_stand
}
