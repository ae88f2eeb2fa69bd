//! Loads a field of an element of a `&[T]` where that element is first read, and not where the field is needed.
//!
//! LLVM moves a load out of a loop only if every trip makes it, and ptxas moves none across a branch. That first read shows
//! that the whole element exists, and nothing writes it.

use indexmap::IndexMap;

use super::checks::is_convergent;
use super::fields::is_step;
use super::reloads::is_long;
use crate::analysis::{Flow, Loop, Slice, is_never_written, joins, slices};
use crate::llvm::{Block, Builder, Module, Opcode, Value};

/// The most registers that the fields may hold throughout a loop, and on the way to their uses.
pub(super) const MOST_KEPT: u64 = 16;
const MOST_EARLY: u64 = 4;
/// The most instructions that a load may cross otherwise than out of a loop.
const FURTHEST: usize = 120;
/// How many of an element's reads are looked at for the first.
const MOST_READS: usize = 32;
/// A field that is nearer than this to one that has been read is in the cache, and costs no second wait for memory.
const SECTOR: u64 = 32;

struct Field {
    load: Value,
    /// The instructions that make its address from the element's, in order.
    steps: Vec<Value>,
    /// The furthest into the element that it can end.
    end: u64,
}

pub(crate) fn load_early(module: &Module, kernel: Value) {
    let (flow, slices) = (Flow::of(kernel), slices(kernel));
    let mut elements = IndexMap::<_, Vec<_>>::new();
    for load in flow.order.iter().flat_map(|block| block.instructions()) {
        Field::of(module, &slices, load)
            .into_iter()
            .for_each(|(element, it)| elements.entry(element).or_default().push(it));
    }
    let joins = joins(&flow);
    let (mut kept, mut early) = (IndexMap::new(), IndexMap::<_, Vec<_>>::new());
    for fields in elements.values() {
        for field in fields {
            let block = field.load.block();
            let comes_first =
                |it: &&Field| it.load.block() != block && flow.dominates(it.load.block(), block);
            let Some(other) = fields.iter().take(MOST_READS).find(comes_first) else { continue };
            let first = other.load.block();
            let always_follows = || {
                std::iter::successors(Some(first), |it| *joins.get(it)?).take(FURTHEST).any(|it| it == block)
            };
            if let Some(around) = flow.loops.iter().find(|it| it.contains(block) && !it.contains(first)) {
                if let Some(before) =
                    flow.immediate_dominator(around.header).filter(|&it| field.is_ready(&flow, it))
                {
                    kept.entry(around.header).or_insert((around, before, Vec::new())).2.push(field);
                }
            } else if field.end.abs_diff(other.end) >= SECTOR
                && field.is_ready(&flow, first)
                && always_follows()
                && is_near(&flow, first, block)
            {
                early.entry(first).or_default().push(field);
            }
        }
    }
    let words =
        |fields: &[&Field]| fields.iter().map(|it| module.size_of(it.load.ty()).div_ceil(4)).sum::<u64>();
    let pays = |(around, _, fields): &(&Loop, _, Vec<&Field>)| {
        let loads = fields.iter().map(|it| flow.weight(it.load.block()) / flow.weight(around.header)).sum();
        words(fields) <= MOST_KEPT && !is_long(&flow, around, loads)
    };
    let kept = kept.into_values().filter(pays).map(|(_, before, fields)| (before, fields));
    for (block, fields) in kept.chain(early.into_iter().filter(|it| words(&it.1) <= MOST_EARLY)) {
        fields.into_iter().for_each(|field| field.move_to_end(block));
    }
}

impl Field {
    /// The element that an instruction loads a part of, and that part.
    fn of(module: &Module, slices: &[Slice], load: Value) -> Option<(Value, Self)> {
        let address = (load.is(Opcode::Load) && load.is_simple()).then(|| load.operand(0))?;
        let mut steps =
            Vec::from_iter(std::iter::successors(Some(address), |it| is_step(it).then(|| it.operand(0))));
        let start = steps.pop()?;
        let slice =
            slices.iter().find(|it| it.start == start && it.readable_size > 0 && is_never_written(start))?;
        let size = |step: &Value| module.size_of(step.gep_type());
        steps.reverse();
        let whole = steps.iter().take_while(|it| size(it).is_multiple_of(slice.readable_size)).count();
        let (element, steps) =
            (whole.checked_sub(1).map_or(start, |last| steps[last]), steps.split_off(whole));
        // The load's alignment may have been derived from a check.
        let (mut end, mut align) = (module.size_of(load.ty()), slice.align | slice.readable_size);
        for step in &steps {
            let (index, stride) = (step.operand(1), size(step));
            let bytes = u64::from(u32::try_from(greatest(index)?).ok()?).checked_mul(stride)?;
            (end, align) =
                (end.checked_add(bytes)?, align | if index.is_constant() { bytes } else { stride });
        }
        (end <= slice.readable_size && align.is_multiple_of(load.align().into()))
            .then_some((element, Self { load, steps, end }))
    }

    /// Whether its indices are known by the end of a block.
    fn is_ready(&self, flow: &Flow, block: Block) -> bool {
        let mut indices = self.steps.iter().map(|step| step.operand(1));
        indices.all(|it| !it.is_instruction() || flow.dominates(it.block(), block))
    }

    fn move_to_end(&self, block: Block) {
        let b = Builder::before(block.terminator());
        let element = self.steps.first().unwrap_or(&self.load).operand(0);
        let address = self
            .steps
            .iter()
            .fold(element, |base, it| b.inbounds_gep(it.gep_type(), base, &[it.operand(1)], true));
        b.insert(self.load.detach()).drop_promises();
        self.load.set_operand(0, address);
    }
}

/// Whether the ways from one block to another are short, and have no loop and no barrier.
fn is_near(flow: &Flow, from: Block, to: Block) -> bool {
    let level = |block: Block| flow.loop_of(block).map(|it| it.header);
    let (mut pending, mut seen, mut size) = (Vec::from_iter(to.predecessors()), vec![from], 0);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            size += block.instructions().take(FURTHEST + 1).count();
            if size > FURTHEST || level(block) != level(from) || block.instructions().any(is_convergent) {
                return false;
            }
            seen.push(block);
            pending.extend(block.predecessors());
        }
    }
    level(to) == level(from)
}

/// The most that an index can be, whatever checks have passed.
fn greatest(index: Value) -> Option<u128> {
    match index.opcode().filter(|_| index.is_instruction()) {
        Some(Opcode::ZExt) => greatest(index.operand(0)),
        Some(Opcode::And) => index.operand(1).as_uint(),
        _ => index.as_uint(),
    }
}
