//! Tests ahead of an innermost loop that its checks will pass on every trip, and then runs a copy without them.
//!
//! If the test fails, which it may also do needlessly, the original loop runs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::Analysis;
use super::copy::{Copies, incoming_from, rename_edge};
use super::deferral::{Deferral, load_if};
use super::{Check, all, can_speculate, is_convergent, without_flags};
use crate::DEFERS_CHECKS;
use crate::analysis::{Flow, Loop, original_parameter};
use crate::llvm::{Attr, Block, Builder, IntCmp, Module, Opcode, Slot, Type, Value};
use crate::optimize::precondition::is_fast;

/// A loop with more instructions than this is not copied.
const LARGEST_LOOP: usize = 1500;

/// What becomes of the checks that cannot be tested ahead.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Deferred,
    Kept,
}

/// Guards the loops in which all other checks can be deferred. The original loops are added to `slow`.
pub(crate) fn defer_all(module: &Module, function: Value, slow: &mut FxHashSet<Block>) {
    guard_each(module, function, slow, Rest::Deferred);
}

/// Guards the loops that are not `slow`, and adds the original ones to that.
pub(crate) fn guard_all(module: &Module, function: Value, slow: &mut FxHashSet<Block>) {
    guard_each(module, function, slow, Rest::Kept);
}

fn guard_each(module: &Module, function: Value, slow: &mut FxHashSet<Block>, rest: Rest) {
    // Guarding a loop leaves the blocks of the other innermost loops, and their dominance, as they were.
    let flow = Flow::of(function);
    for target in flow.loops.iter().filter(|it| flow.is_innermost(it)) {
        if !slow.contains(&target.header) && guard(module, &flow, target, rest).is_some() {
            target.request_unrolling(1);
            slow.extend(&target.blocks);
        }
    }
}

fn guard(module: &Module, flow: &Flow, target: &Loop, rest: Rest) -> Option<()> {
    let &[latch] = &target.latches[..] else { return None };
    let preheader = target.entry()?;
    let on_every_trip = || target.blocks.iter().copied().filter(|&block| flow.dominates(block, latch));
    // A check on the kernel's parameters alone is as good as certain to pass, even where few trips get to it.
    let is_due = |check: &Check| {
        flow.dominates(check.block, latch)
            || (is_of_parameters(check.condition, 4)
                && !target.instructions().any(|it| it == check.condition))
    };
    let checks: Vec<_> = target.blocks.iter().filter_map(|&it| Check::at(it)).collect();
    let can_copy = target.instructions().count() <= LARGEST_LOOP && !target.instructions().any(is_convergent);
    if checks.is_empty() || !can_copy || preheader.successors().count() != 1 {
        return None;
    }

    let (b, untouched) = (Builder::before(preheader.terminator()), preheader.instructions().count() - 1);
    let mut analysis = Analysis::new(module, target, preheader, &b);
    let counted = on_every_trip().rev().filter(|&block| Check::at(block).is_none()).find(|&block| {
        let stays: Vec<_> = block.successors().map(|next| target.contains(next)).collect();
        let test = block.terminator().condition().filter(|_| stays[0] != stays[1]);
        test.is_some_and(|test| analysis.attempt(|it| it.count_trips((test, stays[0]))).is_some())
    });
    let last_trip = analysis.last_trip;
    let mut removed = FxHashSet::default();
    for check in checks.iter().filter(|it| is_due(it)) {
        // Code behind the loop's test does not run on the last trip.
        let is_behind = counted.is_some_and(|test| flow.dominates(test, check.block));
        let proved = analysis.attempt(|it| {
            if is_behind {
                it.last_trip = Some(b.math("llvm.usub.sat", &[last_trip?, Value::u64(1)]));
            }
            check.terms().into_iter().try_for_each(|term| it.require(term))
        });
        removed.extend(proved.map(|()| check.block));
    }
    let ends_at_latch = counted == Some(latch)
        && target.exits().all(|(from, _)| from == latch || checks.iter().any(|check| check.block == from));
    let can_defer = rest == Rest::Deferred && ends_at_latch && removed.len() < checks.len();
    let deferral =
        can_defer.then(|| analysis.attempt(|it| Deferral::plan(module, flow, target, it))).flatten();
    // A loop that keeps a check is not unrolled, and a 32-bit check costs less than the copy's registers.
    let keeps_check = target.exits().any(|(from, _)| Check::at(from).is_some() && !removed.contains(&from));
    let is_futile = removed.is_empty() || (keeps_check && is_fast(flow, target.header));
    if deferral.is_none() && (rest == Rest::Deferred || is_futile) {
        let unused: Vec<_> =
            preheader.instructions().skip(untouched).filter(|it| it.next().is_some()).collect();
        unused.into_iter().rev().for_each(Value::erase);
        return None;
    }

    if deferral.as_ref().is_some_and(Deferral::gathers) {
        preheader.function().add_attr(Slot::Function, Attr::string(DEFERS_CHECKS, ""));
    }
    let needs = deferral.iter().flat_map(|deferral| deferral.assumptions(&b));
    let test = all(&b, analysis.assumptions.iter().copied().chain(needs));
    let trips = last_trip
        .filter(|_| counted == Some(latch))
        .map(|last| b.add(b.resize(last, Type::int(32), false), Value::u32(1)));
    let (fast_entry, slow_entry) = (preheader.append_next(), preheader.function().append_block());
    FastLoop { target, preheader, slow_entry, removed, trips, deferral }.build(fast_entry);
    let old_branch = preheader.terminator();
    b.cond_br(test, fast_entry, slow_entry);
    old_branch.erase();
    Builder::at_end(slow_entry).br(target.header);
    rename_edge(target.header, preheader, slow_entry);
    Some(())
}

fn is_of_parameters(value: Value, depth: u32) -> bool {
    let is_step = depth > 0 && value.is_instruction() && !value.is(Opcode::Call) && can_speculate(value);
    !original_parameter(value).is_instruction()
        || (is_step && value.operands().all(|it| is_of_parameters(it, depth - 1)))
}

struct FastLoop<'a> {
    target: &'a Loop,
    preheader: Block,
    slow_entry: Block,
    /// The blocks whose checks are known to pass.
    removed: FxHashSet<Block>,
    /// How often the loop runs, if its latch decides that. A 32-bit countdown then replaces the latch's test.
    trips: Option<Value>,
    deferral: Option<Deferral>,
}

impl FastLoop<'_> {
    fn build(&self, entry: Block) {
        let (target, latch) = (self.target, self.target.latches[0]);
        let mut last = entry;
        let mut next_block = |&original: &Block| {
            last = last.append_next();
            (original, last)
        };
        let blocks: FxHashMap<_, _> = target.blocks.iter().map(&mut next_block).collect();
        let (b, mut copies) = (Builder::at_end(entry), Copies::default());
        b.br(blocks[&target.header]);
        b.move_to_end(blocks[&target.header]);
        let countdown = self.trips.map(|trips| b.phi(Type::int(32), &[(trips, entry)]));
        let passed_before =
            self.deferral.as_ref().map(|_| b.phi(Type::bool(), &[(Value::bool(true), entry)]));
        // Whether all deferred checks have passed, up to the end of each block.
        let mut passed_in = FxHashMap::default();
        // The last block of each one's copy.
        let mut ends = blocks.clone();

        for &block in &target.blocks {
            b.move_to_end(blocks[&block]);
            let mut passed = passed_before.map(|before| match block == target.header {
                true => before,
                false => b.phi(
                    Type::bool(),
                    &Vec::from_iter(block.predecessors().map(|it| (passed_in[&it], ends[&it]))),
                ),
            });
            let and =
                |passed: Option<Value>, holds: Value| passed.map(|it| b.and(it, without_flags(&b, holds)));
            for instruction in block.instructions().filter(|it| it.next().is_some()) {
                match self.deferral.as_ref().zip(passed) {
                    _ if instruction.is(Opcode::Phi) => {
                        _ = copies.0.insert(instruction, b.phi(instruction.ty(), &[]))
                    }
                    Some((_, passed)) if instruction.is_cell_access() => {
                        _ = ends.insert(block, load_if(&b, &mut copies, instruction, passed, ends[&block]))
                    }
                    Some((deferral, _)) => {
                        passed = deferral.copy(&b, &mut copies, instruction).into_iter().fold(passed, and)
                    }
                    None => _ = copies.instruction(&b, instruction),
                }
            }
            b.set_location(block.terminator().location());
            let is_removed = self.removed.contains(&block);
            let check = Check::at(block).filter(|_| is_removed || self.deferral.is_some());
            if let Some((deferral, check)) = self.deferral.as_ref().zip(check).filter(|_| !is_removed) {
                passed = and(passed, deferral.passes(&b, &copies, &check));
            }
            passed_in.extend(passed.map(|it| (block, it)));
            if let Some(check) = check {
                b.br(blocks[&check.next]);
                continue;
            }
            let left = countdown.filter(|_| block == latch).map(|countdown| {
                let left = b.sub(countdown, Value::u32(1));
                countdown.add_incoming(left, ends[&latch]);
                let stays_if_true = block.successors().next() == Some(target.header);
                b.icmp(if stays_if_true { IntCmp::Ne } else { IntCmp::Eq }, left, Value::u32(0))
            });
            let branch = copies.instruction(&b, block.terminator());
            left.into_iter().for_each(|test| branch.set_operand(0, test));
            // After a failed check, a branch may be on a value that was never set.
            if self.deferral.is_some() && left.is_none() && block.successors().count() > 1 {
                branch.set_operand(0, Builder::before(branch).freeze(branch.operand(0)));
            }
            for (index, next) in block.successors().enumerate() {
                branch.set_successor(
                    index,
                    blocks.get(&next).copied().unwrap_or_else(|| self.exit(&copies, block, next, passed)),
                );
            }
        }

        for phi in target.blocks.iter().flat_map(|block| block.phis()) {
            for (value, from) in phi.incoming() {
                copies.get(phi).add_incoming(
                    copies.get(value),
                    if from == self.preheader { entry } else { ends[&from] },
                );
            }
        }
        passed_before.into_iter().for_each(|phi| phi.add_incoming(passed_in[&latch], ends[&latch]));
    }

    /// The block through which the copy leaves where the original goes `from` a block `to` one outside.
    fn exit(&self, copies: &Copies, from: Block, to: Block, passed: Option<Value>) -> Block {
        let block = from.function().append_block();
        match passed {
            Some(passed) => Builder::at_end(block).cond_br(passed, to, self.slow_entry),
            None => Builder::at_end(block).br(to),
        };
        for phi in to.phis() {
            phi.add_incoming(copies.get(incoming_from(phi, from)), block);
        }
        block
    }
}
