//! Gives a kernel a second, fast body, for the launches that meet one condition on its parameters and shape.
//!
//! The condition says that sizes and indices fit 31 bits, and that the checks on indices whose extremes are known ahead
//! will pass. The fast body computes those indices in 32 bits and lacks those checks. Any other launch runs the general
//! body, which is the kernel as it was, and so panics exactly. The whole grid takes one of the two, so barriers and warp
//! operations may be in both.

mod accesses;
mod alignment;
mod countdown;
mod indices;
mod program;
mod shape;

pub(super) use alignment::fast_alignment;
use countdown::Countdown;
use program::Program;

use super::checks::copy::{Copies, declares_name, rename_edge};
use super::checks::{Check, is_convergent};
use super::{llvm_passes, narrowing, whole_warps};
use crate::analysis::Flow;
use crate::analysis::symbolic::{Input, Model, Needs, Precondition, Uniform};
use crate::intrinsics::{PRECONDITION, SMALL_PARAMETER, mark_pure};
use crate::llvm::{Attr, Block, Builder, Module, Opcode, Slot, Type, Value};

/// A kernel with more instructions than this keeps one body.
const LARGEST: usize = 12_000;
/// So does one that would save less than one instruction in this many, and no guard of a loop.
const LEAST_SHARE: usize = 100;

/// A string attribute of a kernel: the stored form of its precondition.
const STORED: &str = "precondition";
/// A string attribute of a kernel whose own entry tests the precondition.
const PAYS: &str = "precondition-pays";
/// A string attribute of a kernel whose precondition says that a block's rows are whole warps.
const WHOLE_ROWS: &str = "precondition-whole-rows";

pub(crate) fn add(module: &Module, kernel: Value) {
    let flow = Flow::of(kernel);
    let can_copy = kernel.instructions().nth(LARGEST).is_none()
        && flow.is_reducible()
        && kernel.blocks().all(|block| flow.is_reachable(block))
        && !kernel.instructions().any(declares_name);
    if !can_copy {
        return;
    }
    let choice = fork(kernel);
    let mut flow = Flow::of(kernel);
    let is_linear = shape::assume_linear(&fast_blocks(&flow));
    if is_linear {
        llvm_passes::remove_dead_paths(kernel);
        flow = Flow::of(kernel);
    }
    let blocks = fast_blocks(&flow);
    let Some(&start) = blocks.first() else { return keep_general_body(kernel) };
    let mut model = Model::new(module, &flow, start);
    let (checks, mut needs) = prove_checks(&mut model, &blocks);
    let proved = checks.iter().map(|check| check.block).collect();
    let plan = indices::plan(&mut model, &flow, &blocks, &mut needs);
    let mut conversions = indices::conversions(&mut model, &blocks, &mut needs);
    conversions
        .extend(plan.iter().filter_map(|&(user, _)| Some((indices::clamped_conversion(user)?.0, user))));
    let countdowns = countdown::plan(&mut model, &flow, start, &proved, &mut needs);
    let alignments = alignment::plan(&mut model, &blocks, &mut needs);
    let precondition = model.precondition(&needs);
    let (warps, weight) = (whole_warps::Plan::if_likely(kernel, &blocks), |block| flow.weight(block));
    let program = Program::new(kernel, &precondition, is_linear, &warps, &alignments.parameters);

    // What the fast body saves a thread, and what the thread does in all.
    let wide = plan.iter().filter(|it| it.0.ty() != Type::int(32)).map(|it| weight(it.0.block()));
    let narrower =
        blocks.iter().filter(|&&it| !plan.is_empty() && Check::at(it).is_some()).map(|&it| weight(it));
    let removed = checks.iter().map(|it| 2 * weight(it.block));
    let joined = alignments.accesses.iter().map(|it| weight(it.0.block()));
    let joined = joined.chain(alignments.ranges.iter().map(|it| 4 * weight(it.0.block())));
    let joined = joined.chain(alignments.fields.iter().map(|it| weight(it.block())));
    let by_shape = 8 * usize::from(is_linear) + warps.saving(weight);
    let joined = joined.chain(countdowns.iter().map(|it| it.saving(weight)));
    let saved = removed.chain(joined).chain(narrower).chain(wide).sum::<usize>() + by_shape;
    let work: usize = blocks.iter().map(|&block| weight(block) * block.instructions().count()).sum();

    let would_be_guarded = |check: &Check| {
        flow.loop_of(check.block)
            .is_some_and(|it| flow.is_innermost(it) && !it.instructions().any(is_convergent))
    };
    if saved * LEAST_SHARE < work && !checks.iter().any(would_be_guarded) {
        return keep_general_body(kernel);
    }
    for check in checks {
        check.block.terminator().set_operand(0, Value::bool(check.expected));
    }
    alignments.apply(kernel);
    narrowing::convert_to_words(conversions);
    countdowns.iter().for_each(Countdown::apply);
    let (narrow, wide): (Vec<_>, Vec<_>) = plan.into_iter().partition(|it| it.0.ty() == Type::int(32));
    for (value, form) in narrow {
        value.no_wrap(value.is_nuw() || form.is_exact[0], value.is_nsw() || form.is_exact[1]);
    }
    shrink_parameters(&flow, &blocks, &precondition);
    narrowing::rebuild(&flow, &wide);
    if !warps.is_empty() {
        kernel.add_attr(Slot::Function, Attr::string(WHOLE_ROWS, ""));
    }
    warps.apply();
    if program.cost() == 0 {
        choice.replace_with(Value::bool(true));
        return llvm_passes::after_unrolling(kernel);
    }
    choice.set_operand(0, program.emit(module, &Builder::before(choice)));
    kernel.add_attr(Slot::Function, Attr::string(STORED, &program.stored()));
    if saved > 2 * program.cost() {
        kernel.add_attr(Slot::Function, Attr::string(PAYS, ""));
    }
    llvm_passes::after_unrolling(kernel);
}

/// LLVM may have removed the choice already, if neither body does anything.
fn keep_general_body(kernel: Value) {
    let is_choice = |it: &Value| it.called_function().is_some_and(|callee| callee.name() == PRECONDITION);
    kernel
        .instructions()
        .find(is_choice)
        .into_iter()
        .for_each(|choice| choice.replace_with(Value::bool(false)));
    llvm_passes::remove_dead_paths(kernel);
}

/// Whether a kernel's own entry is to test its precondition, if it has one.
pub(crate) fn pays_on_device(kernel: Value) -> Option<bool> {
    kernel.string_attr(STORED).map(|_| kernel.string_attr(PAYS).is_some())
}

/// The steps of a kernel's precondition, as the host gets them.
pub(crate) fn stored(kernel: Value) -> Option<String> {
    kernel.string_attr(STORED)
}

/// Puts the kernel's body and a copy of it behind a branch, and returns the call that is to decide that.
fn fork(kernel: Value) -> Value {
    let (entry, body) = (kernel.entry_block(), kernel.entry_block().append_next());
    let b = Builder::at_end(body);
    for instruction in entry.instructions().filter(|it| !it.is(Opcode::Alloca)).collect::<Vec<_>>() {
        b.set_location(instruction.location());
        b.insert(instruction.detach());
    }
    body.successors().for_each(|next| rename_edge(next, entry, body));
    let b = Builder::at_end(entry);
    b.set_location(body.instructions().find_map(Value::location));
    let choice = b.call_named(PRECONDITION, Type::bool(), &[Value::bool(true)]);
    mark_pure(choice.callee());
    let branch = b.cond_br(choice, body, body);
    branch.set_successor(1, Copies::default().region(&Flow::of(kernel).order[1..]));
    choice
}

/// The first block of one of a kernel's two bodies, if it has two.
fn start_of_body(flow: &Flow, side: usize) -> Option<Block> {
    let callee = flow.order[0].terminator().condition()?.called_function();
    let start = flow.order[0].successors().nth(side).filter(|it| it.predecessors().count() == 1);
    start.filter(|_| callee.is_some_and(|it| it.name() == PRECONDITION))
}

fn body(flow: &Flow, side: usize) -> Vec<Block> {
    let start = start_of_body(flow, side);
    flow.order.iter().copied().filter(|&block| start.is_some_and(|it| flow.dominates(it, block))).collect()
}

/// Whether a block is in a kernel's fast body.
pub(super) fn is_fast(flow: &Flow, block: Block) -> bool {
    start_of_body(flow, 0).is_some_and(|start| flow.dominates(start, block))
}

/// The first block of a kernel's fast body, if a block's rows are whole warps in that.
pub(super) fn start_of_whole_rows(flow: &Flow) -> Option<Block> {
    start_of_body(flow, 0).filter(|it| it.function().string_attr(WHOLE_ROWS).is_some())
}

fn fast_blocks(flow: &Flow) -> Vec<Block> {
    body(flow, 0)
}

/// The blocks that no launch runs if it meets the precondition, whichever entry it uses.
pub(crate) fn spare_blocks(kernel: Value) -> Vec<Block> {
    if kernel.string_attr(PAYS).is_some() { body(&Flow::of(kernel), 1) } else { Vec::new() }
}

/// The checks that pass if some needs are met, and those needs.
fn prove_checks(model: &mut Model<'_>, blocks: &[Block]) -> (Vec<Check>, Needs) {
    let (mut proved, mut needs, mut doubtful) = (Vec::new(), Needs::default(), Vec::new());
    for check in blocks.iter().filter_map(|&block| Check::at(block)) {
        let verdicts = check.terms().into_iter().map(|term| model.verdict(term, check.block));
        let Some(verdicts) = verdicts.collect::<Option<Vec<_>>>() else { continue };
        let mut own = Needs::default();
        verdicts.iter().for_each(|verdict| own.add(&verdict.needs));
        if verdicts.iter().any(|verdict| verdict.is_doubtful) {
            doubtful.push((check, own));
        } else {
            model.forget_check(check.block);
            proved.push(check);
            needs.add(&own);
        }
    }
    let certain = model.precondition(&needs);
    for (check, own) in doubtful.into_iter().filter(|(_, own)| model.follows(own, &certain)) {
        proved.push(check);
        needs.add(&own);
    }
    (proved, needs)
}

/// Lets the fast body know which parameters are small.
fn shrink_parameters(flow: &Flow, blocks: &[Block], precondition: &Precondition) {
    let (kernel, b) = (blocks[0].function(), Builder::before(blocks[0].start()));
    for (_, atom) in &precondition.atoms {
        let &Uniform::Input(Input::Parameter { index, offset: None, bits: bits @ 32.. }) = atom else {
            continue;
        };
        let parameter = kernel.param(index);
        let users: Vec<_> =
            parameter.users().filter(|user| flow.dominates(blocks[0], user.block())).collect();
        let small = b.call_named(&format!("{SMALL_PARAMETER}.i{bits}"), Type::int(32), &[parameter]);
        mark_pure(small.callee());
        small.callee().add_attr(Slot::Result, Attr::range(32, 0, 1 << 31));
        small.callee().add_attr(Slot::Result, Attr::flag("noundef"));
        let same = b.resize(small, parameter.ty(), false);
        users.into_iter().for_each(|user| user.replace_operand(parameter, same));
    }
}
