//! Has the lanes of a warp meet ahead of long work, though some of them leave by `?`, `break` or `return` before it.
//!
//! ptxas is certain to have lanes wait for each other only in a block that all paths pass. With an early way out, that is the
//! block behind the work, and lanes that took different arms or trips do the work one after another. So the ways out are led
//! through the place where the others meet, with a number that says where each lane goes on.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::barriers::{is_volatile_copy, may_reach_barrier};
use super::checks::{can_speculate, is_convergent};
use super::precondition;
use crate::analysis::{Flow, Loop, returning_blocks, uniform_blocks};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};

/// The instructions behind a meeting that pay for it, which costs about five.
const LEAST_WORK: usize = 48;
/// The most places that the ways out may lead to.
const MOST_WAYS_OUT: usize = 3;
/// Each takes a new look at the function, so there is a limit to both.
const MOST_MEETINGS: usize = 32;
const MOST_BLOCKS: usize = 2000;

pub(crate) fn arrange(module: &Module, function: Value) {
    let mut flow = Flow::of(function);
    if flow.order.len() > MOST_BLOCKS || !flow.is_reducible() {
        return;
    }
    let mut idle = if function.is_kernel() { uniform_blocks(function) } else { FxHashSet::default() };
    idle.extend(precondition::spare_blocks(function));
    let (mut returning, mut made) = (returning_blocks(function), 0);
    let mut work = work_behind(&flow, &returning);
    for place in flow.order.clone().into_iter().filter(|it| !idle.contains(it)) {
        let is_worthwhile =
            made < MOST_MEETINGS && work.get(&place).is_some_and(|&it| it >= LEAST_WORK * flow.weight(place));
        if let Some(meeting) = is_worthwhile.then(|| Meeting::at(&flow, &returning, place)).flatten() {
            meeting.arrange(module);
            (flow, returning, made) = (Flow::of(function), returning_blocks(function), made + 1);
            work = work_behind(&flow, &returning);
        }
    }
    // All are found first, since the wait behind one loop is no hindrance to that behind a loop around it.
    let outers = flow.loops.iter().filter(|it| !idle.contains(&it.header));
    for (jump, end) in Vec::from_iter(outers.filter_map(|it| first_inner_loop(&flow, &returning, it))) {
        let lanes = Builder::before(jump)
            .asm(Type::int(32), "activemask.b32 $0;", "=r", true, &[])
            .add_flags(&["convergent"]);
        Builder::before(end.start())
            .asm(Type::void(), "bar.warp.sync $0;", "r", true, &[lanes])
            .add_flags(&["convergent"]);
    }
    if made > 0 {
        function.run("mem2reg");
    }
}

/// The way into a loop that is the first thing in another, as in rejection sampling, and the block behind it where lanes can
/// wait for each other. Unless they do, ptxas makes one loop of the two.
fn first_inner_loop(flow: &Flow, returning: &FxHashSet<Block>, outer: &Loop) -> Option<(Value, Block)> {
    let jump = Some(outer.header.start()).filter(|it| it.is(Opcode::Br) && it.condition().is_none())?;
    let inner = flow
        .loop_of(jump.successors().next()?)
        .filter(|it| it.entry() == Some(outer.header) && it.header != outer.header)?;
    let (exits, failures): (IndexSet<_>, IndexSet<_>) =
        inner.exits().map(|edge| edge.1).partition(|it| returning.contains(it));
    let is_own = |block: Block| block.predecessors().all(|it| inner.contains(it));
    // Each of several exits may lead through a block of its own.
    let is_passage = |block: Block| {
        exits.len() > 1 && exits.contains(&block) && is_own(block) && block.successors().count() == 1
    };
    let ends: IndexSet<_> =
        exits.iter().map(|&it| it.successors().next().filter(|_| is_passage(it)).unwrap_or(it)).collect();
    let &end = ends.first().filter(|_| ends.len() == 1)?;
    let passages = exits.iter().filter(|&&it| is_passage(it)).flat_map(|it| it.instructions());
    let all_arrive = end.predecessors().all(|it| inner.contains(it) || is_passage(it))
        && !inner.instructions().chain(passages).any(may_wait)
        && all_end_at_once(failures);
    all_arrive.then_some((jump, end))
}

/// Whether the lanes that take ways with no return panic or exit, and wait for no other before that.
fn all_end_at_once(mut blocks: IndexSet<Block>) -> bool {
    let is_end = |call: Value| {
        let is_panic = |callee: Value| callee.is_declaration() || callee.has_flag("cold");
        call.next().is_some_and(|it| it.is(Opcode::Unreachable))
            && call.is(Opcode::Call)
            && call.called_function().is_none_or(is_panic)
            && !may_reach_barrier(call)
    };
    let mut seen = 0;
    while let Some(&block) = blocks.get_index(seen) {
        blocks.extend(block.successors());
        seen += 1;
    }
    blocks.into_iter().flat_map(Block::instructions).all(|it| is_end(it) || !may_wait(it))
}

/// Whether an instruction may be part of a wait for another lane, which must then not wait for this one.
fn may_wait(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Load) => !instruction.is_simple() && !instruction.is_cell_access(),
        Some(Opcode::CmpXchg | Opcode::AtomicRmw) => instruction.is_used(),
        Some(Opcode::Call) => {
            let learns_nothing =
                instruction.touches_no_memory() || !(instruction.is_used() || is_volatile_copy(instruction));
            let is_known = instruction.called_function().is_some_and(Value::is_declaration);
            !((is_known && learns_nothing) || can_speculate(instruction)) || is_convergent(instruction)
        }
        _ => false,
    }
}

/// About how many instructions run in the blocks that each block dominates.
fn work_behind(flow: &Flow, returning: &FxHashSet<Block>) -> FxHashMap<Block, usize> {
    let mut work = FxHashMap::default();
    for &block in flow.order.iter().rev().filter(|it| returning.contains(it)) {
        let total = work.entry(block).or_insert(0);
        *total += flow.weight(block) * block.instructions().filter(|it| !it.is(Opcode::Phi)).count();
        // What follows a loop is no part of a trip's work.
        let is_in_step = |above: &Block| flow.loop_of(*above).is_none_or(|it| it.contains(block));
        let total = *total;
        let mut above =
            std::iter::successors(flow.immediate_dominator(block), |&it| flow.immediate_dominator(it));
        above.find(is_in_step).into_iter().for_each(|it| *work.entry(it).or_insert(0) += total);
    }
    work
}

struct Meeting {
    place: Block,
    /// The blocks from where the lanes part up to the place.
    region: IndexSet<Block>,
    ways_out: IndexSet<Block>,
}

impl Meeting {
    fn at(flow: &Flow, returning: &FxHashSet<Block>, place: Block) -> Option<Self> {
        let entries = Vec::from_iter(
            place.predecessors().filter(|&it| flow.is_reachable(it) && !flow.dominates(place, it)),
        );
        let above = flow.immediate_dominator(place)?;
        // Lanes come out of a loop at different times, even by one edge.
        let start = match flow.loops.iter().find(|it| it.contains(above) && !it.contains(place)) {
            Some(left) => left.header,
            None => Some(above).filter(|&above| entries.iter().any(|&it| it != above))?,
        };
        let is_left =
            |header: Block| flow.loop_of(header).is_some_and(|it| it.header == header && !it.contains(place));
        let (mut region, mut pending) = (IndexSet::new(), entries);
        while let Some(block) = pending.pop() {
            if region.insert(block) && (block != start || is_left(start)) {
                pending.extend(block.predecessors().filter(|&it| flow.dominates(start, it)));
            }
        }
        // ptxas takes no note of a way that ends a thread at once.
        let ends = |block: Block| block.function().is_kernel() && block.start().is(Opcode::Ret);
        let is_way_out = |to: &Block| {
            *to != place
                && returning.contains(to)
                && !ends(*to)
                && (!region.contains(to) || (*to == start && !is_left(start)))
        };
        let ways_out: IndexSet<_> =
            region.iter().flat_map(|block| block.successors()).filter(is_way_out).collect();
        let is_plain = !region.iter().flat_map(|block| block.instructions()).any(may_wait)
            && ways_out.iter().all(|&it| !flow.dominates(it, start));
        (is_plain && (1..=MOST_WAYS_OUT).contains(&ways_out.len())).then_some(Self {
            place,
            region,
            ways_out,
        })
    }

    fn arrange(self, module: &Module) {
        let targets: IndexSet<_> = [self.place].into_iter().chain(self.ways_out).collect();
        let (function, word) = (self.place.function(), Type::int(32));
        // Values cross the meeting in stack slots, of which LLVM then makes phis.
        let slot = |ty: Type| Builder::before(function.entry_block().start()).alloca(ty, module.align_of(ty));
        for phi in targets.iter().flat_map(|block| block.phis()).collect::<Vec<_>>() {
            let slot = slot(phi.ty());
            for (value, from) in phi.incoming() {
                Builder::before(from.terminator()).store(value, slot, slot.align());
            }
            phi.replace_with(Builder::before(phi.block().start()).load(phi.ty(), slot, slot.align()));
        }
        // The head of a loop may also have a phi that takes a value by way of a block outside.
        let is_far = |user: &Value| {
            let is_outside = |block: Block| !self.region.contains(&block);
            is_outside(user.block())
                || (user.is(Opcode::Phi) && user.incoming().into_iter().any(|it| is_outside(it.1)))
        };
        let values =
            self.region.iter().flat_map(|block| block.instructions()).filter(|it| !it.is(Opcode::Alloca));
        for value in values.filter(|it| it.users().any(|user| is_far(&user))).collect::<Vec<_>>() {
            let (slot, users) =
                (slot(value.ty()), IndexSet::<Value>::from_iter(value.users().filter(is_far)));
            let after = if value.is(Opcode::Phi) {
                value.block().start()
            } else {
                value.next().expect("it has a value")
            };
            Builder::before(after).store(value, slot, slot.align());
            let load = |before: Value| Builder::before(before).load(value.ty(), slot, slot.align());
            for user in users {
                if !user.is(Opcode::Phi) {
                    user.replace_operand(value, load(user));
                    continue;
                }
                let mut loads = FxHashMap::default();
                for (index, (_, from)) in (0..).zip(user.incoming()).filter(|(_, edge)| edge.0 == value) {
                    user.set_operand(index, *loads.entry(from).or_insert_with(|| load(from.terminator())));
                }
            }
        }

        let b = Builder::at_end(function.append_block());
        b.set_location(self.place.start().location());
        let (hub, way) = (b.block(), b.phi(word, &[]));
        for &block in &self.region {
            for (index, next) in block.successors().enumerate().collect::<Vec<_>>() {
                let Some(number) = targets.get_index_of(&next) else { continue };
                let edge = block.append_next();
                Builder::at_end(edge).br(hub);
                block.terminator().set_successor(index, edge);
                way.add_incoming(Value::u32(number as u32), edge);
            }
        }
        // libnvvm would otherwise lead each edge straight to its target again.
        let way = b.asm(word, "mov.b32 $0, $1;", "=r,r", true, &[way]);
        for (number, &target) in (0..).zip(&targets).take(targets.len() - 1) {
            let other =
                if number + 2 == targets.len() { targets[number + 1] } else { b.block().append_next() };
            b.cond_br(b.icmp(IntCmp::Eq, way, Value::u32(number as u32)), target, other);
            b.move_to_end(other);
        }
    }
}
