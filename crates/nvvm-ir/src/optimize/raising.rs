//! Moves arithmetic back up to the loads that feed it, where that frees many registers.
//!
//! LLVM moves arithmetic past each check, down to the store that needs it. All that was loaded then waits in registers until
//! the end, even once the checks are gone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::{Check, can_speculate};
use crate::analysis::returning_blocks;
use crate::llvm::{Block, Builder, Module, Opcode, Type, Value};

/// The registers that it must free. Loads that are all started ahead are worth a good many.
const LEAST_FREED: i64 = 40;

pub(crate) fn raise(module: &Module, function: Value) {
    let returning = returning_blocks(function);
    let next = |block: &Block| {
        let mut onward = block.successors().filter(|it| returning.contains(it));
        let goes_straight = block.successors().count() == 1 || Check::at(*block).is_some();
        onward.next().filter(|it| goes_straight && it.predecessors().count() == 1 && it != block)
    };
    let later = FxHashSet::from_iter(function.blocks().filter_map(|it| next(&it)));
    for first in function.blocks().filter(|it| returning.contains(it) && !later.contains(it)) {
        let run = Vec::from_iter(std::iter::successors(Some(first), next).flat_map(Block::instructions));
        if run.iter().filter(|it| it.is(Opcode::Load)).count() as i64 * 4 < LEAST_FREED {
            continue;
        }
        let (raised, places) = earliest_order(&run);
        let most_live = |order: &[Value]| most_live(module, order, &returning);
        if most_live(&run) - most_live(&raised) >= LEAST_FREED {
            reorder(&raised, &places);
        }
    }
}

/// The same instructions, with the arithmetic on what is loaded right behind its last operand; and that arithmetic.
fn earliest_order(run: &[Value]) -> (Vec<Value>, FxHashSet<Value>) {
    let (mut places, mut loaded, mut moved) =
        (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    for (index, &value) in run.iter().enumerate() {
        let can_move = can_speculate(value) && value.operands().any(|it| loaded.contains(&it));
        let latest = value.operands().filter_map(|it| places.get(&it).copied()).max();
        // Nothing may come between phis.
        let own = index + run[index..].iter().take_while(|it| it.is(Opcode::Phi)).count().saturating_sub(1);
        places.insert(value, latest.filter(|_| can_move).unwrap_or(own));
        loaded.extend((can_move || value.is(Opcode::Load)).then_some(value));
        moved.extend(can_move.then_some(value));
    }
    let mut order = run.to_vec();
    order.sort_by_key(|value| places[value]);
    (order, moved)
}

/// The most registers that the values of straight-line code hold at once. What only a panic needs is not counted.
fn most_live(module: &Module, order: &[Value], returning: &FxHashSet<Block>) -> i64 {
    let position: FxHashMap<Value, usize> = order.iter().copied().zip(0..).collect();
    let mut changes = vec![0; order.len() + 1];
    for (start, value) in order.iter().enumerate().filter(|it| it.1.is_used() && it.1.ty().bits() != 1) {
        let users = value.users().filter(|user| returning.contains(&user.block()));
        let place =
            |user: Value| position.get(&user).copied().filter(|&it| it > start).unwrap_or(order.len());
        let registers = module.size_of(value.ty()).div_ceil(4) as i64;
        changes[start] += registers;
        changes[users.map(place).max().unwrap_or(start)] -= registers;
    }
    let running = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live)
    });
    running.max().unwrap_or(0)
}

fn reorder(order: &[Value], moved: &FxHashSet<Value>) {
    for pair in order.windows(2).filter(|pair| moved.contains(&pair[1])) {
        let place = pair[0].next().expect("no operand is a terminator");
        if place != pair[1] {
            Builder::before(place).insert(pair[1].detach());
        }
    }
    order.iter().copied().filter(|it| moved.contains(it)).for_each(pin);
}

/// Gives a value a use in its own block, which keeps libnvvm from moving it down again.
pub(super) fn pin(value: Value) {
    let constraint = match value.ty() {
        _ if value.users().any(|user| user.block() == value.block()) => return,
        ty if ty == Type::f32() => "f",
        ty if ty == Type::f64() => "d",
        ty if ty == Type::int(32) => "r",
        _ => return,
    };
    Builder::before(value.block().terminator()).asm(Type::void(), "", constraint, true, &[value]);
}
