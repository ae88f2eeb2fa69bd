//! Asks of a launch that a buffer be aligned for vectors, where that lets libnvvm join neighbouring loads or stores.
//!
//! Every allocation of the driver's is aligned so. A C++ kernel says as much by a cast to `float4`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::analysis::intrinsic_name;
use crate::analysis::symbolic::{Model, Needs};
use crate::llvm::{Attr, Block, Opcode, Slot, Value};
use crate::optimize::checks::Check;

/// The widest access of a GPU.
const WIDEST: i128 = 16;

#[derive(Default)]
pub(super) struct Alignments {
    /// What each of some parameters must be a multiple of.
    pub(super) parameters: BTreeMap<usize, u32>,
    /// The accesses that then have a neighbour, with their alignment.
    pub(super) accesses: Vec<(Value, u32)>,
    /// The same for the operands of copies and fills.
    pub(super) ranges: Vec<(Value, usize, u32)>,
}

impl Alignments {
    pub(super) fn apply(&self) {
        self.accesses.iter().for_each(|&(access, align)| access.set_align(align));
        for &(call, operand, align) in &self.ranges {
            call.add_attr(Slot::Param(operand), Attr::int("align", align.into()));
            // A stack slot on the other side can have any alignment.
            let other = call.operand(1 - operand as u32);
            if other.is(Opcode::Alloca) {
                other.set_align(align.max(other.align()));
                call.add_attr(Slot::Param(1 - operand), Attr::int("align", other.align().into()));
            }
        }
    }

    fn require(&mut self, kernel: Value, parameter: usize, align: u32) {
        if kernel.attr(Slot::Param(parameter), "align").map_or(1, |it| it.int_value()) < align.into() {
            let required = self.parameters.entry(parameter).or_default();
            *required = align.max(*required);
        }
    }

    /// Aligns the sides of a copy or a fill that lie in buffers, if it is of whole vectors.
    fn add_range(&mut self, model: &mut Model<'_>, call: Value, needs: &mut Needs) -> Option<()> {
        intrinsic_name(call).filter(|name| name == "memcpy" || name == "memset")?;
        let bytes = call.operand(2).as_int().filter(|_| call.operand(3) == Value::bool(false))?;
        for operand in (0..2).filter(|&it| call.operand(it).ty().is_ptr()) {
            let Some((parameter, offset, own)) = model.in_buffer(call.operand(operand)) else { continue };
            let align = 1 << offset.terms().fold(WIDEST | bytes, |bits, term| bits | term.1).trailing_zeros();
            let given = call.attr(Slot::Param(operand as usize), "align").map_or(1, |it| it.int_value());
            if u64::from(align) > given {
                self.require(call.block().function(), parameter, align);
                needs.add(&own);
                self.ranges.push((call, operand as usize, align));
            }
        }
        Some(())
    }
}

pub(super) fn plan(model: &mut Model<'_>, blocks: &[Block], needs: &mut Needs) -> Alignments {
    // Blocks that only checks part are likely to become one.
    let mut first_of = FxHashMap::default();
    for &block in blocks {
        let before = block
            .predecessors()
            .next()
            .filter(|&it| block.predecessors().count() == 1 && Check::at(it).is_some());
        first_of.insert(block, before.and_then(|it| first_of.get(&it).copied()).unwrap_or(block));
    }
    // The accesses of one kind that such blocks make to one aligned run of bytes.
    let mut runs = IndexMap::<_, Vec<_>>::new();
    for access in blocks.iter().flat_map(|block| block.instructions()) {
        let Some(operand) = [Opcode::Load, Opcode::Store].iter().position(|&it| access.is(it)) else {
            continue;
        };
        let address = access.is_simple().then(|| model.in_buffer(access.operand(operand as u32))).flatten();
        let Some((parameter, offset, own)) = address else { continue };
        let (constant, moving) = (offset.constant_term(), offset.plus(-offset.constant_term()));
        let size = 1 << moving.terms().fold(WIDEST, |bits, term| bits | term.1).trailing_zeros();
        let run = (first_of[&access.block()], operand, parameter, size, moving, constant.div_euclid(size));
        runs.entry(run).or_default().push((access, constant.rem_euclid(size), own));
    }
    let mut plan = Alignments::default();
    blocks.iter().flat_map(|block| block.instructions()).for_each(|it| _ = plan.add_range(model, it, needs));
    for ((block, _, parameter, size, ..), run) in runs {
        let width = |access: Value| {
            if access.is(Opcode::Load) { access.ty() } else { access.operand(0).ty() }.bits() / 8
        };
        let is_used =
            |byte: i128| run.iter().any(|it| (it.1..it.1 + i128::from(width(it.0))).contains(&byte));
        // libnvvm would load all that an alignment allows, which may lie past the slice's end.
        let align = |place: i128| {
            let used = (place..size).take_while(|&byte| is_used(byte)).count().max(1);
            1u32 << (size | place).trailing_zeros().min(used.ilog2())
        };
        let has_follower = |place: i128| {
            run.iter().any(|other| other.1 > place && other.1 < place + i128::from(align(place)))
        };
        // An array of bytes that LLVM loads as one word would otherwise be taken apart again.
        let gains = |access: Value, place| has_follower(place) || access.align() < width(access);
        let leaders = run.iter().filter(|it| align(it.1) > it.0.align() && gains(it.0, it.1));
        if leaders.count() == 0 {
            continue;
        }
        plan.require(block.function(), parameter, size as u32);
        for (access, place, own) in &run {
            needs.add(own);
            plan.accesses.push((*access, align(*place).max(access.align())));
        }
    }
    plan
}
