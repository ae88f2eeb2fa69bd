//! Starts a load before the checks that stand in its way, if its element of a `&[T]` is already known to exist.
//!
//! Each of those checks would otherwise wait for memory in turn. The checks on what is loaded can then be merged too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, can_speculate, comparison, is_convergent};
use crate::analysis::{Flow, Slice, is_never_written, original_parameter, slices};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Value};
use crate::optimize::fields::field_of;

/// Each load that is moved holds a register for longer.
const MOST_MOVED: usize = 8;
/// How many instructions past a check are looked at.
const FURTHEST: usize = 200;

pub(super) struct Hoisting<'a> {
    module: &'a Module,
    flow: &'a Flow,
    slices: Vec<Slice>,
    /// For an index and a length, the blocks from which on a merged test has shown that the one is below the other.
    tested: FxHashMap<(Value, Value), Vec<Block>>,
}

fn unextended(index: Value) -> Value {
    if index.is_instruction() && index.is(Opcode::ZExt) { index.operand(0) } else { index }
}

impl<'a> Hoisting<'a> {
    pub(super) fn new(module: &'a Module, flow: &'a Flow) -> Self {
        Self { module, flow, slices: slices(flow.order[0].function()), tested: FxHashMap::default() }
    }

    /// Notes that a check is known to pass in the blocks that `from` dominates.
    pub(super) fn note(&mut self, check: &Check, from: Block) {
        for (index, predicate, length) in check.terms().into_iter().filter_map(comparison) {
            if predicate == IntCmp::Ult {
                self.tested.entry((unextended(index), original_parameter(length))).or_default().push(from);
            }
        }
    }

    /// Moves such loads from the straight code behind a check to before it.
    pub(super) fn pull_above(&self, check: &Check) {
        let onward = |block: &Block| match (Check::at(*block), &block.successors().collect::<Vec<_>>()[..]) {
            (Some(check), _) => Some(check.next),
            (None, &[only]) => Some(only),
            _ => None,
        };
        let blocks = std::iter::successors(Some(check.next), onward)
            .take_while(|&block| block.predecessors().count() == 1 && block != check.block);
        let code = blocks.flat_map(Block::instructions).take(FURTHEST).take_while(|&it| !is_convergent(it));
        let (b, mut behind, mut moved) = (Builder::before(check.block.terminator()), FxHashSet::default(), 0);
        for instruction in code.collect::<Vec<_>>() {
            let mut address = Vec::new();
            let is_wanted = moved < MOST_MOVED && self.can_read(instruction, check.block);
            if !is_wanted || !collect(instruction.operand(0), &behind, &mut address, 0) {
                behind.insert(instruction);
                continue;
            }
            for part in address.into_iter().chain([instruction]) {
                behind.remove(&part);
                b.set_location(part.location());
                b.insert(part.detach()).drop_promises();
            }
            moved += 1;
        }
    }

    /// Whether an instruction is a load that gives the same, and no fault, at the end of `block`.
    fn can_read(&self, load: Value, block: Block) -> bool {
        let Some((element, slice)) = self.element_of(load) else { return false };
        let dominates = |above: &Block| self.flow.dominates(*above, block);
        let tests = self.tested.get(&(unextended(element.operand(1)), slice.length));
        let mut reads = element.users().flat_map(|user| user.users().chain([user]));
        tests.is_some_and(|blocks| blocks.iter().any(dominates))
            || reads.any(|it| dominates(&it.block()) && self.element_of(it).is_some_and(|it| it.0 == element))
    }

    /// The element of a `&[T]` that an instruction loads a part of.
    fn element_of(&self, load: Value) -> Option<(Value, &Slice)> {
        let address = (load.is(Opcode::Load) && load.is_simple()).then(|| load.operand(0))?;
        let (element, offset) = field_of(self.module, address)?;
        let size = self.module.size_of(element.gep_type());
        let slice =
            self.slices.iter().find(|it| it.start == element.operand(0) && it.readable_size == size)?;
        // The load's alignment may have been derived from a check.
        let is_aligned = [slice.align, size, offset].iter().all(|it| it.is_multiple_of(load.align().into()));
        let is_inside =
            offset + self.module.size_of(load.ty()) <= size && element.operand(1).ty().bits() == 64;
        (is_aligned && is_inside && is_never_written(element)).then_some((element, slice))
    }
}

/// Lists what must move for `value` to be ready, in order, and says whether that is a little arithmetic.
fn collect(value: Value, behind: &FxHashSet<Value>, parts: &mut Vec<Value>, depth: u32) -> bool {
    if !behind.contains(&value) || parts.contains(&value) {
        return true;
    }
    let can_move =
        depth < 6 && can_speculate(value) && value.operands().all(|it| collect(it, behind, parts, depth + 1));
    parts.push(value);
    can_move
}
