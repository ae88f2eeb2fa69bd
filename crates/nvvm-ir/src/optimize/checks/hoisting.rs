//! Starts a load before the checks that stand in its way, if its element of a `&[T]` is already known to exist.
//!
//! Each of those checks would otherwise wait for memory in turn. The checks on what is loaded can then be merged too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::deferral::narrowed;
use super::{Check, can_speculate, comparison, is_convergent, without_flags};
use crate::analysis::{Flow, Slice, original_parameter, slices, unextended};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Value};
use crate::optimize::fields::readable_element;

/// Each load that is moved holds a register for longer.
const MOST_MOVED: usize = 8;
/// The same for indices, each of which needs its register only until its own load.
const FEWEST_INDICES: usize = 3;
const MOST_INDICES: usize = 16;
/// How many instructions past a check are looked at.
const FURTHEST: usize = 200;

pub(super) struct Hoisting<'a> {
    module: &'a Module,
    flow: &'a Flow,
    slices: Vec<Slice>,
    /// For an index and a length, the blocks from which on a merged test has shown that the one is below the other.
    tested: FxHashMap<(Value, Value), Vec<Block>>,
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
        let code = Vec::from_iter(code);
        // A clamp costs an instruction, which is worth it only for the indices of a gather.
        let before_effects = code.iter().take_while(|&&it| !it.is(Opcode::Store) && !it.is_atomic());
        let indices =
            Vec::from_iter(before_effects.filter(|&&it| self.can_clamp(it, check.block)).take(MOST_INDICES));
        for &instruction in &code {
            let mut address = Vec::new();
            let is_safe = self.can_read(instruction, check.block);
            let is_wanted = match is_safe {
                true => moved < MOST_MOVED,
                false => indices.len() >= FEWEST_INDICES && indices.contains(&&instruction),
            };
            if !is_wanted || !collect(instruction.operand(0), &behind, &mut address, 0) {
                behind.insert(instruction);
                continue;
            }
            for part in address.into_iter().chain([instruction]) {
                behind.remove(&part);
                b.set_location(part.location());
                b.insert(part.detach()).drop_promises();
            }
            if !is_safe {
                self.clamp(instruction);
            }
            moved += 1;
        }
    }

    /// Whether an instruction loads a number that a check waits for, from a slice that is known not to be empty.
    fn can_clamp(&self, load: Value, block: Block) -> bool {
        let Some((element, slice)) = self.element_of(load).filter(|_| is_checked(load, 3)) else {
            return false;
        };
        let mut reads = slice.start.users().flat_map(Value::users).filter(|it| it.is_instruction());
        element == load.operand(0)
            && is_word(element.operand(1))
            && reads.any(|it| {
                it != load
                    && self.flow.dominates(it.block(), block)
                    && self.element_of(it).is_some_and(|it| it.1.start == slice.start)
            })
    }

    /// Has such a load read the last element in place of any past it. What it then gives is never used.
    fn clamp(&self, load: Value) {
        let (element, slice) = self.element_of(load).expect("it was found before");
        let b = Builder::before(load);
        let (index, last) = narrowed(&b, element.operand(1), slice.length);
        let index =
            b.resize(b.math("llvm.umin", &[without_flags(&b, index), last]), slice.length.ty(), false);
        load.set_operand(0, b.inbounds_gep(element.gep_type(), slice.start, &[index], true));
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

    fn element_of(&self, load: Value) -> Option<(Value, &Slice)> {
        readable_element(self.module, &self.slices, load)
    }
}

fn is_word(index: Value) -> bool {
    unextended(index).ty().bits() == 32
}

/// Whether a check tests a value, or what is a few steps from it.
fn is_checked(value: Value, depth: u32) -> bool {
    value.users().any(|user| match user.opcode() {
        Some(Opcode::Br) => Check::at(user.block()).is_some(),
        _ => depth > 0 && can_speculate(user) && is_checked(user, depth - 1),
    })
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
