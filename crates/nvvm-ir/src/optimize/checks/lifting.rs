//! Lifts the checks out of a row of short arms that each load an element, as in a bilinear sample at an edge.
//!
//! ptxas makes predicated instructions only of an arm without a check, and only then are the loads on their way together. A
//! lifted check fails if its arm would be taken and it would fail there. It passes no effect and no other check on its way.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{Copies, rename_edge, strand_edge};
use super::deferral::is_hint;
use super::{Check, all, can_speculate, without_flags};
use crate::analysis::{Flow, Term, is_never_written, returning_blocks};
use crate::llvm::{Block, Builder, Opcode, Value};
use crate::optimize::precondition;

/// Fewer arms in a loop gain less than it costs to compute their indices on every trip.
const FEWEST_ARMS: usize = 3;
/// The most blocks with loads that a check passes. The index of each holds registers from its check on.
const MOST_PASSED: usize = 3;
/// The most instructions in an `if` that a check leaves or passes.
const LONGEST_IF: usize = 100;

pub(crate) fn lift_all(function: Value, slow: &FxHashSet<Block>) {
    let flow = Flow::of(function);
    let (spare, returning) =
        (FxHashSet::from_iter(precondition::spare_blocks(function)), returning_blocks(function));
    let mut ifs = Ifs { flow: &flow, returning: &returning, ends: FxHashMap::default() };
    let mut by_loop = IndexMap::<_, Vec<_>>::new();
    let blocks =
        flow.order.iter().filter(|it| flow.is_reducible() && !slow.contains(it) && !spare.contains(it));
    for check in blocks.filter_map(|&it| Check::at(it)) {
        if reads_slice(check.next) && ifs.is_in_arm(check.block) {
            by_loop.entry(flow.loop_of(check.block).map(|it| it.header)).or_default().push(check.block);
        }
    }
    by_loop.retain(|_, row| row.len() >= FEWEST_ARMS);
    for &block in by_loop.values().flatten() {
        ifs.lift(Check::at(ifs.end_of(block)).expect("it was found before"));
    }
    if !by_loop.is_empty() {
        function.run("unreachableblockelim");
    }
}

struct Ifs<'a> {
    flow: &'a Flow,
    returning: &'a FxHashSet<Block>,
    /// Where a block's branch has gone, now that checks stand before it.
    ends: FxHashMap<Block, Block>,
}

/// The way of a check up to the branch of a block.
#[derive(Clone)]
struct Way {
    top: Block,
    passed: FxHashSet<Block>,
    /// What must hold there for the check to be reached.
    guards: Vec<Term>,
}

impl Ifs<'_> {
    fn end_of(&self, block: Block) -> Block {
        self.ends.get(&block).map_or(block, |&it| self.end_of(it))
    }

    /// The block that opens a short `if` without effects, whose arms all come to `join`, and the blocks of the arms.
    fn closed_by(&self, join: Block) -> Option<(Block, IndexSet<Block>)> {
        let head = self.end_of(self.flow.immediate_dominator(join)?);
        let (mut arms, mut pending, mut size) = (IndexSet::new(), Vec::from_iter(join.predecessors()), 0);
        while let Some(block) = pending.pop() {
            if block != head && arms.insert(block) {
                size += block.instructions().count();
                let is_header = self.flow.loop_of(block).is_some_and(|it| it.header == block);
                Some(()).filter(|()| {
                    size <= LONGEST_IF && !is_header && block.instructions().all(has_no_effect)
                })?;
                pending.extend(block.predecessors());
            }
        }
        let is_inside = |next: Block| next == join || arms.contains(&next);
        let stays = |&block: &Block| {
            Check::at(block).map_or(block.successors().all(is_inside), |it| is_inside(it.next))
        };
        (!arms.contains(&join) && arms.iter().chain([&head]).all(stays)).then_some((head, arms))
    }

    fn is_in_arm(&self, block: Block) -> bool {
        let onward = |&it: &Block| Check::at(it).map(|it| it.next).or(it.successors().next());
        let mut way =
            std::iter::successors(onward(&block), onward).take(4).filter(|it| self.returning.contains(it));
        let join = way.find(|it| it.predecessors().count() > 1);
        join.and_then(|it| self.closed_by(it)).is_some_and(|it| it.1.contains(&block))
    }

    /// The same way, one block or one `if` longer.
    fn longer(&self, way: &Way) -> Option<Way> {
        let mut way = Some(way.clone()).filter(|it| it.top.instructions().all(has_no_effect))?;
        way.passed.insert(way.top);
        let above = Vec::from_iter(way.top.predecessors());
        if let [only] = above[..] {
            let branch =
                Some(only.terminator()).filter(|it| it.is(Opcode::Br) && Check::at(only).is_none())?;
            let other = only.successors().find(|&it| it != way.top);
            // The way out of an arm, and not out of a loop or past a `return`.
            let joins = |other: Block| [other].into_iter().chain(other.successors());
            let opens = |join: Block| {
                join.predecessors().count() > 1
                    && self.closed_by(join).is_some_and(|it| it.1.contains(&way.top))
            };
            Some(()).filter(|()| other.is_none_or(|it| joins(it).any(opens)))?;
            way.guards.extend(branch.condition().map(|it| (it, only.successors().next() == Some(way.top))));
            way.top = only;
        } else {
            let (head, arms) = self.closed_by(way.top)?;
            Some(()).filter(|()| arms.iter().chain([&head]).all(|&it| Check::at(it).is_none()))?;
            way.passed.extend(arms);
            way.top = head;
        }
        Some(way)
    }

    fn lift(&mut self, check: Check) {
        let failure = Copies::default().failure(&check);
        let reported =
            Vec::from_iter(failure.instructions().flat_map(Value::operands).chain([check.condition]));
        let start = Way { top: check.block, passed: FxHashSet::default(), guards: Vec::new() };
        let loads = |way: &Way| way.passed.iter().filter(|&&it| reads_slice(it)).count();
        let ways = std::iter::successors(Some(start), |it| self.longer(it))
            .take_while(|it| loads(it) <= MOST_PASSED);
        let ways = ways.map_while(|way| {
            let mut moved = IndexSet::new();
            let mut needed = reported.iter().copied().chain(way.guards.iter().map(|it| it.0));
            needed.all(|it| collect(it, &way.passed, &mut moved)).then_some((way, moved))
        });
        // It joins the check before it, or else goes no further than out of its arms.
        let ways = Vec::from_iter(ways);
        let follows_lifted = |way: &Way| self.ends.values().any(|&it| it == way.top);
        let last = ways.last().expect("it can stay where it is");
        let shortest = ways
            .iter()
            .find(|it| it.0.guards.len() == last.0.guards.len())
            .filter(|_| !follows_lifted(&last.0));
        let (Way { top, guards, .. }, moved) = shortest.unwrap_or(last);
        if guards.is_empty() {
            return;
        }

        let (branch, old) = (top.terminator(), check.block.terminator());
        let b = Builder::before(branch);
        for &value in moved {
            b.set_location(value.location());
            b.insert(value.detach()).drop_promises();
        }
        b.set_location(old.location());
        let holds = |(value, expected): Term| {
            let value = without_flags(&b, value);
            if expected { value } else { b.not(value) }
        };
        let fails = all(&b, guards.iter().copied().chain([(check.condition, !check.expected)]).map(holds));
        let rest = top.append_next();
        b.cond_br(fails, failure, rest);
        Builder::at_end(rest).insert(branch.detach());
        branch.successors().for_each(|next| rename_edge(next, *top, rest));
        self.ends.insert(*top, rest);
        strand_edge(check.failure, check.block);
        Builder::before(old).br(check.next);
        old.erase();
    }
}

fn reads_slice(block: Block) -> bool {
    block.instructions().any(|it| it.is(Opcode::Load) && is_never_written(it.operand(0)))
}

fn has_no_effect(instruction: Value) -> bool {
    let is_load = instruction.is(Opcode::Load) && (instruction.is_simple() || instruction.is_cell_access());
    matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::Freeze | Opcode::Br))
        || is_load
        || can_speculate(instruction)
        || is_hint(instruction)
}

/// Lists what must move out of the `passed` blocks for `value` to be ready, in order, and says whether it can.
fn collect(value: Value, passed: &FxHashSet<Block>, moved: &mut IndexSet<Value>) -> bool {
    if !value.is_instruction() || !passed.contains(&value.block()) || moved.contains(&value) {
        return true;
    }
    let can_move = (can_speculate(value) || value.is(Opcode::Freeze))
        && value.operands().all(|it| collect(it, passed, moved));
    moved.insert(value);
    can_move
}
