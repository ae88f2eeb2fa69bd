//! Asks of a launch that a buffer be aligned for vectors, where that lets libnvvm join neighbouring loads or stores.
//!
//! Every allocation of the driver's is aligned so. A C++ kernel says as much by a cast to `float4`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::accesses::{Access, WIDEST, accesses, row_lengths};
use crate::analysis::symbolic::{Model, Needs};
use crate::analysis::{intrinsic_name, slices};
use crate::llvm::{Attr, Block, Opcode, Slot, Value};

/// With a parameter's number behind it, a string attribute of a kernel: what that is a multiple of in the fast body.
const ALIGNED: &str = "fast-multiple-";

/// The alignment that the fast body has asked of a buffer.
pub(crate) fn fast_alignment(buffer: Value) -> Option<u64> {
    buffer.param_owner().string_attr(&format!("{ALIGNED}{}", buffer.param_index()?))?.parse().ok()
}

#[derive(Default)]
pub(super) struct Alignments {
    /// What each of some parameters must be a multiple of.
    pub(super) parameters: BTreeMap<usize, u32>,
    /// The accesses that then have a neighbour, with their alignment.
    pub(super) accesses: Vec<(Value, u32)>,
    /// The same for the operands of copies and fills.
    pub(super) ranges: Vec<(Value, usize, u32)>,
    /// The loads that can then be joined with one in another block.
    pub(super) fields: Vec<Value>,
}

impl Alignments {
    pub(super) fn apply(&self, kernel: Value) {
        for (parameter, align) in &self.parameters {
            kernel
                .add_attr(Slot::Function, Attr::string(&format!("{ALIGNED}{parameter}"), &align.to_string()));
        }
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

    /// Aligns the elements of each `&[T]` of which different regions load neighbouring fields, for `fields` to join those.
    fn add_elements(&mut self, accesses: &[Access]) {
        let Some(kernel) = accesses.first().map(|it| it.region.function()) else { return };
        let (slices, mut firsts) = (slices(kernel), FxHashMap::default());
        for access in accesses {
            let slice =
                slices.iter().find(|it| it.start == kernel.param(access.parameter) && it.readable_size > 0);
            let Some(slice) = slice else { continue };
            let (size, start) = (
                1 << (WIDEST | i128::from(slice.readable_size)).trailing_zeros(),
                access.offset.constant_term(),
            );
            let first =
                *firsts.entry((access.parameter, access.moving(), start.div_euclid(size))).or_insert(access);
            if size >= 4
                && size > slice.align.into()
                && first.region != access.region
                && first.offset != access.offset
            {
                self.require(kernel, access.parameter, size as u32);
                self.fields.push(access.instruction);
            }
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
    let accesses = accesses(model, blocks);
    let lengths = row_lengths(model, &accesses);
    // The accesses of one kind that a region makes to one aligned run of bytes.
    let mut runs = IndexMap::<_, Vec<_>>::new();
    for it in &accesses {
        let (size, constant) = (it.vector(model, &lengths), it.offset.constant_term());
        let run = (it.region, it.is_load(), it.parameter, size, it.moving(), constant.div_euclid(size));
        runs.entry(run).or_default().push((it, constant.rem_euclid(size)));
    }
    let mut plan = Alignments { parameters: lengths, ..Alignments::default() };
    plan.add_elements(&accesses);
    blocks.iter().flat_map(|block| block.instructions()).for_each(|it| _ = plan.add_range(model, it, needs));
    for ((block, _, parameter, size, ..), run) in runs {
        let is_used =
            |byte: i128| run.iter().any(|it| (it.1..it.1 + i128::from(it.0.width())).contains(&byte));
        // libnvvm would load all that an alignment allows, which may lie past the slice's end.
        let align = |place: i128| {
            let used = (place..size).take_while(|&byte| is_used(byte)).count().max(1);
            1u32 << (size | place).trailing_zeros().min(used.ilog2())
        };
        let has_follower = |place: i128| {
            run.iter().any(|other| other.1 > place && other.1 < place + i128::from(align(place)))
        };
        // An array of bytes that LLVM loads as one word would otherwise be taken apart again.
        let gains = |it: &Access, place| has_follower(place) || it.instruction.align() < it.width();
        let leaders = run.iter().filter(|it| align(it.1) > it.0.instruction.align() && gains(it.0, it.1));
        if leaders.count() == 0 {
            continue;
        }
        plan.require(block.function(), parameter, size as u32);
        for &(access, place) in &run {
            needs.add(&access.needs);
            plan.accesses.push((access.instruction, align(place).max(access.instruction.align())));
        }
    }
    plan
}
