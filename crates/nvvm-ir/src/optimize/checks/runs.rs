//! Merges the checks of straight-line code into one test at its first check.
//!
//! The test fails exactly when one of the checks would. It then branches to a copy of the original code, stores
//! included, which is certain to panic and so never rejoins.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::copy::{Copies, rename_edge};
use super::hoisting::Hoisting;
use super::{Check, all, can_speculate, comparison, is_convergent};
use crate::analysis::{Flow, original_parameter, slices};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Value, ValueKind};

/// The most instructions in one run. It bounds the size of the copy.
const LONGEST_RUN: usize = 4000;
/// The most indices of 64 bits that it may have, but for constant offsets. Each holds registers from the test to its use.
const MOST_WIDE: usize = 16;
/// Indices further apart than this are tested separately.
const WIDEST_SPAN: i128 = 1 << 24;
/// How many additions of an index are looked through.
const DEEPEST_SUM: u32 = 4;

pub(crate) fn merge_all(module: &Module, function: Value, slow: &FxHashSet<Block>) {
    // Copies may at most double the function.
    let mut budget = function.instructions().count() + LONGEST_RUN;
    let (flow, mut merged) = (Flow::of(function), FxHashSet::default());
    let mut hoisting = Hoisting::new(module, &flow);
    for &block in &flow.order {
        if let Some(first) = Check::at(block).filter(|_| !slow.contains(&block) && !merged.contains(&block)) {
            hoisting.pull_above(&first);
            let run = Run::starting_at(first, &merged, budget.min(LONGEST_RUN));
            if run.hoisted.len() > 1 {
                budget -= run.size;
                merged.extend(run.hoisted.iter().map(|check| check.block));
                run.hoisted.iter().for_each(|check| hoisting.note(check, first.next));
                run.merge();
            }
        }
    }
}

struct Run {
    /// The blocks after the first check, up to the last hoisted one. Each is entered only from the one before.
    blocks: Vec<Block>,
    /// The checks whose conditions can be computed at the first of them.
    hoisted: Vec<Check>,
    size: usize,
}

impl Run {
    fn starting_at(first: Check, merged: &FxHashSet<Block>, limit: usize) -> Self {
        let mut run = Self { blocks: Vec::new(), hoisted: vec![first], size: 0 };
        // The values that exist only once the run has begun.
        let mut late = FxHashSet::default();
        let (mut pending, mut waiting, mut size, mut has_stored) = (Vec::new(), Vec::new(), 0, false);
        let (mut block, mut wide) = (first.next, FxHashSet::default());
        while block.predecessors().count() == 1 && block != first.block {
            for instruction in block.instructions() {
                size += 1;
                if size > limit || is_convergent(instruction) {
                    return run;
                }
                has_stored |= instruction.is(Opcode::Store) || instruction.is_atomic();
                if !can_speculate(instruction)
                    || instruction.operands().any(|operand| late.contains(&operand))
                {
                    late.insert(instruction);
                }
            }
            let check = Check::at(block);
            let indices = check.iter().flat_map(Check::terms).filter_map(comparison).map(|it| it.0);
            wide.extend(
                indices
                    .filter(|it| it.ty().bits() == 64 && !late.contains(it))
                    .map(|it| split_offset(it, DEEPEST_SUM).0),
            );
            if wide.len() > MOST_WIDE {
                break;
            }
            pending.push(block);
            waiting.extend(check.filter(|it| !late.contains(&it.condition) && !merged.contains(&block)));
            // Copying stores and what feeds them is worth it only if a load then gets ahead of them.
            let pays = |check: &Check| !has_stored || check.next.instructions().any(|it| it.is(Opcode::Load));
            if waiting.last().is_some_and(|check| check.block == block && pays(check)) {
                run.blocks.append(&mut pending);
                run.hoisted.append(&mut waiting);
                run.size = size;
            }
            block = match (check, &block.successors().collect::<Vec<_>>()[..]) {
                (Some(check), _) => check.next,
                (None, &[only]) => only,
                (None, _) => break,
            };
        }
        run
    }

    fn merge(self) {
        let first = self.hoisted[0];
        let branch = first.block.terminator();
        let test = self.test(&Builder::before(branch));
        let cold = self.failing_copy();
        // The old failure keeps its edge, from a block that nothing reaches, until LLVM tidies up.
        let unreached = first.block.function().append_block();
        Builder::at_end(unreached).br(first.failure);
        rename_edge(first.failure, first.block, unreached);
        Builder::before(branch).cond_br(test, first.next, cold);
        branch.erase();
        for check in &self.hoisted[1..] {
            check.block.terminator().set_operand(0, Value::bool(check.expected));
        }
    }

    fn failing_copy(&self) -> Block {
        let first = self.hoisted[0];
        let (start, mut copies, mut from) =
            (first.block.function().append_block(), Copies::default(), first.block);
        let b = Builder::at_end(start);
        for &block in [first.block].iter().chain(&self.blocks) {
            if block != first.block {
                copies.straight(&b, from, block);
            }
            if let Some(check) = Check::at(block) {
                let (failure, next) = (copies.failure(&check), b.block().function().append_block());
                let (then, otherwise) = if check.expected { (next, failure) } else { (failure, next) };
                b.set_location(block.terminator().location());
                b.cond_br(copies.get(check.condition), then, otherwise);
                b.move_to_end(next);
            }
            from = block;
        }
        b.unreachable();
        start
    }

    /// Whether all hoisted checks pass.
    fn test(&self, b: &Builder) -> Value {
        let mut early = Early { b, inside: self.blocks.iter().copied().collect(), copies: Copies::default() };
        // The least and greatest offset from each base that is compared with each length.
        let mut spans: IndexMap<(Vec<usize>, Value), (i128, i128)> = IndexMap::new();
        // A base is a sum of these, by their numbers.
        let mut summands = IndexSet::new();
        // The other terms, grouped by an operand so that LLVM can fold neighbours into ranges.
        let mut others: IndexMap<Value, Vec<Value>> = IndexMap::new();
        for term in self.hoisted.iter().flat_map(Check::terms) {
            // Once `0 < length` is known, LLVM writes `1 < length` as `length != 1`, and so on.
            let constant =
                |(length, predicate, index): (Value, _, Value)| Some((length, predicate, index.as_int()?));
            if let Some((length, IntCmp::Ne, index)) = comparison(term).and_then(constant) {
                let known = spans.get(&(Vec::new(), length)).map_or(-1, |span| span.1);
                if index == known + 1 && is_length(length, 4) {
                    spans.entry((Vec::new(), length)).or_insert((0, 0)).1 = index;
                    continue;
                }
            }
            if let Some((index, IntCmp::Ult, length)) =
                comparison(term).filter(|it| it.0.ty().bits() >= 32 && is_length(it.2, 4))
            {
                let (parts, offset) = split_offset(index, DEEPEST_SUM);
                let mut base = Vec::from_iter(parts.into_iter().map(|it| summands.insert_full(it).0));
                base.sort_unstable();
                if offset.abs() < WIDEST_SPAN {
                    let span = spans.entry((base, length)).or_insert((offset, offset));
                    *span = (span.0.min(offset), span.1.max(offset));
                    continue;
                }
            }
            let value = early.get(term.0);
            let group = if term.0.is(Opcode::ICmp) { term.0.operand(0) } else { term.0 };
            others.entry(group).or_default().push(if term.1 { value } else { b.not(value) });
        }
        // An index below a length is below half the range, so adding the span to it cannot wrap.
        let in_bounds = spans.into_iter().map(|((base, length), (least, greatest))| {
            let constant = |number: i128| length.ty().constant(number as u128);
            let sum = base.into_iter().map(|it| early.get(summands[it])).reduce(|sum, it| b.add(sum, it));
            let first = b.add(sum.unwrap_or(constant(0)), constant(least));
            b.icmp(
                IntCmp::Ult,
                first,
                b.math("llvm.usub.sat", &[early.get(length), constant(greatest - least)]),
            )
        });
        all(b, in_bounds.chain(others.into_values().flatten()))
    }
}

/// Computes values of a run before it.
struct Early<'a> {
    b: &'a Builder,
    inside: FxHashSet<Block>,
    copies: Copies,
}

impl Early<'_> {
    fn get(&mut self, value: Value) -> Value {
        if value.is_instruction()
            && self.inside.contains(&value.block())
            && !self.copies.0.contains_key(&value)
        {
            value.operands().for_each(|operand| _ = self.get(operand));
            self.copies.instruction(self.b, value).drop_promises();
        }
        self.copies.get(value)
    }
}

/// An index as a sum of values and a constant.
fn split_offset(index: Value, depth: u32) -> (Vec<Value>, i128) {
    if let Some(constant) = index.as_int().filter(|it| it.unsigned_abs() < WIDEST_SPAN as u128) {
        return (Vec::new(), constant);
    } else if depth == 0 || !(index.is(Opcode::Add) || index.is_disjoint()) {
        return (vec![index], 0);
    }
    let [(left, first), (right, second)] = [0, 1].map(|side| split_offset(index.operand(side), depth - 1));
    ([left, right].concat(), first + second)
}

/// Whether an integer is known to have its top bit clear, as the length of any slice that takes up memory does.
fn is_length(value: Value, depth: u32) -> bool {
    let either = |a, b| {
        depth > 0 && (is_length(value.operand(a), depth - 1) || is_length(value.operand(b), depth - 1))
    };
    match value.opcode() {
        _ if !value.ty().is_int() => false,
        Some(Opcode::ZExt) => true,
        _ if original_parameter(value) != value => true,
        Some(Opcode::LShr) => value.operand(1).as_uint().is_some_and(|count| count > 0),
        Some(Opcode::And) => either(0, 1),
        Some(Opcode::Call) => value.callee().name().starts_with("llvm.umin.") && either(0, 1),
        None if value.kind() == ValueKind::Argument => {
            slices(value.param_owner()).iter().any(|it| it.length == value)
        }
        _ => value.as_int().is_some_and(|constant| constant >= 0),
    }
}
