//! Unrolling: where the user asks for it, and where it removes checks or frees an array from the stack.

mod cycles;
pub(crate) mod short;
mod states;

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::checks::{Check, is_convergent};
use super::elements::MOST_KEPT;
use super::fields::is_step;
use super::llvm_passes;
use crate::analysis::{
    Counter, Flow, Loop, Ranges, certain_trips, constant_trips, evaluate, intrinsic_name, is_never_written,
    is_tracked, returning_blocks, table_bytes, unextended,
};
use crate::intrinsics::UNROLL;
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};

/// How many levels of a nest of loops can be unrolled.
const ROUNDS: usize = 4;
/// A function with a deeper nest is left as it is. LLVM's time to count trips grows exponentially with the depth.
const DEEPEST_NEST: usize = 8;
/// The most trips that are unrolled without being asked for.
const MOST_TRIPS: u32 = 128;
/// The most of those that a thread's share of a tile may have.
const MOST_SHARES: usize = 16;
/// The most instructions that a loop may become for the sake of its checks, and of an array.
const CHECKED_BUDGET: usize = 1200;
const ARRAY_BUDGET: usize = 12_000;
/// The same with the loops in it that unrolling makes constant.
const NEST_BUDGET: usize = 2 * ARRAY_BUDGET;
/// The same for the sake of a table, or of a division, a `match` or a loop that only the counter decides.
const FOLDING_BUDGET: usize = 3000;
/// The most instructions in a loop that is unrolled without a constant count.
const LARGEST_BOUNDED: usize = 300;
/// A loop with more instructions than this for each access to an array loses next to nothing by leaving that in memory.
const SPARSEST: usize = 1000;
/// An array that needs more registers would take over half of a thread's. An element of less than a word has its own.
const LARGEST_ARRAY: u64 = 128;

/// Turns each [`UNROLL`] call into a hint on the loop around it.
pub(crate) fn apply_hints(module: &Module) {
    for call in module.calls_of(UNROLL) {
        let flow = Flow::of(call.block().function());
        if let (Some(around), Some(count)) = (flow.loop_of(call.block()), call.operand(0).as_uint()) {
            around.request_unrolling(count as u32);
        }
        call.erase();
    }
}

/// Unrolls the constant loops that are worth it.
pub(crate) fn worthwhile(module: &Module, function: Value) {
    let loops = Flow::of(function).loops;
    if loops
        .iter()
        .any(|inner| loops.iter().filter(|outer| outer.contains(inner.header)).count() > DEEPEST_NEST)
    {
        return;
    }
    for _ in 0..ROUNDS {
        if fold_constant_loops(function) {
            llvm_passes::after_unrolling(function);
        }
        let has_constant_loops = request_worthwhile(module, function) || request_strided(function);
        if has_constant_loops {
            llvm_passes::unroll_requested(function);
        } else if states::request_walked(module, function) {
            llvm_passes::unroll_requested(function);
            llvm_passes::fold_states(function);
        } else if states::spell_out_cycles(module, function) {
            llvm_passes::fold_states(function);
        } else if !unroll_bounded(module, function) {
            break;
        }
        llvm_passes::after_unrolling(function);
    }
}

/// Puts its results in place of each loop that has only constants to work on, as that of `pow` may once its caller's is
/// unrolled. The last trip then is the only one. Says whether there were any.
fn fold_constant_loops(function: Value) -> bool {
    let flow = Flow::of(function);
    let innermost = flow.loops.iter().filter(|it| flow.is_innermost(it));
    let results: Vec<_> = innermost.filter_map(|target| evaluate(target, MOST_TRIPS)).flatten().collect();
    results.iter().for_each(|&(instruction, value)| instruction.replace_uses_with(value));
    !results.is_empty()
}

/// Asks for the loops to be unrolled in which each thread takes the same share of a tile, and says whether there are any.
fn request_strided(function: Value) -> bool {
    let flow = Flow::of(function);
    let strides = |target: &&Loop| {
        flow.is_innermost(target)
            && !target.has_unrolling_request()
            && target.header.phis().any(|it| Counter::of(target, it).is_some_and(|it| it.step > Some(1)))
            && constant_trips(&flow, target, MOST_TRIPS).is_none()
    };
    let loops: Vec<_> = flow.loops.iter().filter(strides).collect();
    let Some(ranges) = (!loops.is_empty()).then(|| Ranges::of(&flow)).flatten() else { return false };
    let affordable =
        |target: &Loop| (CHECKED_BUDGET / target.instructions().count()).clamp(1, MOST_SHARES) as u32;
    let counted: Vec<_> =
        loops.into_iter().filter_map(|it| Some((it, certain_trips(&ranges, it, affordable(it))?))).collect();
    for &(target, trips) in &counted {
        let (latch, count) = (target.latches[0], count_trips(target));
        let b = Builder::before(latch.terminator());
        let predicate =
            if latch.successors().next() == Some(target.header) { IntCmp::Ne } else { IntCmp::Eq };
        latch.terminator().set_operand(0, b.icmp(predicate, count, Value::u32(trips)));
        target.request_unrolling(0);
    }
    !counted.is_empty()
}

/// Gives a loop with one latch a counter of its trips, from one.
fn count_trips(target: &Loop) -> Value {
    let (latch, b) = (target.latches[0], Builder::before(target.header.start()));
    let entries = target.header.predecessors().filter(|&it| it != latch);
    let count = b.phi(Type::int(32), &entries.map(|from| (Value::u32(1), from)).collect::<Vec<_>>());
    count.add_incoming(b.add(count, Value::u32(1)), latch);
    count
}

/// Unrolls the loops whose trips vary but are always few, and says whether there were any. Only LLVM can tell which they are.
fn unroll_bounded(module: &Module, function: Value) -> bool {
    let flow = Flow::of(function);
    let ranges = LazyCell::new(|| Ranges::of(&flow));
    let is_candidate = |target: &&Loop| {
        flow.is_innermost(target)
            && !target.has_unrolling_request()
            && target.instructions().count() <= LARGEST_BOUNDED
            && (target.instructions().any(|it| indexes_small_array(module, it) && is_only_counted(&flow, it))
                || rereads_few(&flow, target, || ranges.as_ref()) == Some(true))
            && !target.instructions().any(is_convergent)
    };
    if flow.loops.iter().filter(is_candidate).inspect(|it| it.allow_unrolling()).count() == 0 {
        return false;
    }
    llvm_passes::unroll_requested(function);
    let left = Flow::of(function).loops;
    left.iter().for_each(Loop::withdraw_allowance);
    left.len() < flow.loops.len()
}

/// Whether a loop loads the same few values on each trip of the loop around it. Unrolled, it can keep them in registers.
fn rereads_few<'a>(flow: &Flow, target: &Loop, ranges: impl Fn() -> Option<&'a Ranges<'a>>) -> Option<bool> {
    let (entry, test) = (target.entry()?, target.latches[0].terminator().condition()?);
    let outer = flow.loop_of(entry).filter(|it| it.contains(target.header))?;
    let is_fixed = |value: Value| outer.is_outside(value);
    let is_counter =
        |index| Counter::of(target, index).is_some_and(|it| it.start.is_constant() && it.step == Some(1));
    let is_same_each_time = |mut address: Value| {
        while !is_fixed(address)
            && is_step(&address)
            && (address.operand(1).is_constant() || is_counter(address.operand(1)))
        {
            address = address.operand(0);
        }
        is_fixed(address) && is_never_written(address)
    };
    let loads = target.instructions().filter(|it| it.is(Opcode::Load) && !is_fixed(it.operand(0)));
    let loads = loads.filter(|it| is_same_each_time(it.operand(0))).count() as u64;
    let count = (loads > 0 && test.is(Opcode::ICmp)).then(|| test.operands().find(|&it| is_fixed(it)))??;
    let count = unextended(count);
    Some(is_tracked(count) && ranges()?.at(count, entry)?.high <= MOST_KEPT / loads)
}

/// Asks for the constant loops that are worth it to be unrolled fully, and says whether there are any.
fn request_worthwhile(module: &Module, function: Value) -> bool {
    let (flow, returning) = (Flow::of(function), returning_blocks(function));
    let mut any = false;
    for target in flow.loops.iter().filter(|it| !it.has_unrolling_request()) {
        let accesses =
            target.instructions().filter(|&it| indexes_small_array(module, it) && !reads_table(it));
        let budget = if accesses.count() * SPARSEST >= target.instructions().count() {
            ARRAY_BUDGET
        } else if target
            .instructions()
            .any(|it| indexes_small_array(module, it) || would_fold(&flow, target, it))
        {
            FOLDING_BUDGET
        } else if target.blocks.iter().any(|&block| Check::at(block).is_some()) {
            CHECKED_BUDGET
        } else {
            continue;
        };
        // Inner loops go first, so that the size of this one is known.
        let is_inner = |inner: &&Loop| inner.header != target.header && target.contains(inner.header);
        if flow.loops.iter().filter(is_inner).any(|inner| constant_trips(&flow, inner, MOST_TRIPS).is_some())
        {
            continue;
        }
        let affordable = (budget / target.instructions().count()).min(MOST_TRIPS as usize) as u32;
        // An outer loop is unrolled only if that makes the loops in it constant too.
        let is_counted = |inner: &Loop| {
            inner.exits().any(|(from, _)| {
                from.terminator().condition().is_some_and(|test| ingredients(test).is_some())
            })
        };
        let helps = || {
            flow.loops.iter().filter(is_inner).all(is_counted)
                || target.instructions().any(|it| indexes_by(it, target))
        };
        // If the constant is only the length of an array that stays in memory, most copies would never run.
        let may_end_early = || {
            let is_open = |(from, to): (Block, Block)| {
                returning.contains(&to)
                    && from.terminator().condition().is_some_and(|it| ingredients(it).is_none())
            };
            let accesses = || target.instructions().filter(|&it| indexes_small_array(module, it));
            target.exits().any(is_open)
                && accesses().next().is_some()
                && accesses().all(|it| !is_only_counted(&flow, it))
        };
        // A loop in it that goes over an array up to this one's counter is unrolled in turn, to half as many trips on average.
        let goes_over_array = |inner: &&Loop| inner.instructions().any(|it| indexes_by(it, inner));
        let triangles = Vec::from_iter(flow.loops.iter().filter(is_inner).filter(goes_over_array));
        let is_affordable = |&trips: &u32| {
            let copies = |block: Block| {
                let depth = triangles.iter().filter(|it| it.contains(block)).count();
                (2..depth + 2)
                    .fold(trips as usize, |copies, level| copies.saturating_mul(trips as usize) / level)
            };
            target
                .blocks
                .iter()
                .map(|&it| copies(it).saturating_mul(it.instructions().count()))
                .fold(0, usize::saturating_add)
                <= NEST_BUDGET
        };
        if constant_trips(&flow, target, affordable).filter(is_affordable).is_some()
            && helps()
            && !may_end_early()
        {
            target.request_unrolling(0);
            any = true;
        }
    }
    any
}

/// The instructions that a value is computed from, if it needs only arithmetic, constants and stack slots.
fn ingredients(value: Value) -> Option<FxHashSet<Value>> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
    while let Some(value) = pending.pop() {
        let opcode = match value.opcode() {
            _ if value.is_constant() || !seen.insert(value) => continue,
            opcode => opcode.filter(|_| seen.len() < 64)?,
        };
        if opcode.is_binary()
            || opcode.is_cast()
            || matches!(opcode, Opcode::Gep | Opcode::Phi | Opcode::Select | Opcode::ICmp)
        {
            pending.extend(value.operands());
        } else if opcode != Opcode::Alloca {
            return None;
        }
    }
    Some(seen)
}

/// What the address of a load or store is computed from, if that is only counters and a stack slot.
fn counted_access(instruction: Value) -> Option<FxHashSet<Value>> {
    let address = match instruction.opcode()? {
        Opcode::Load => instruction.operand(0),
        Opcode::Store => instruction.operand(1),
        _ => return None,
    };
    ingredients(address).filter(|parts| {
        parts.iter().any(|it| it.is(Opcode::Phi)) && parts.iter().any(|it| it.is(Opcode::Alloca))
    })
}

fn indexes_small_array(module: &Module, instruction: Value) -> bool {
    let is_small = |slot: Value| {
        let element = if instruction.is(Opcode::Store) { instruction.operand(0) } else { instruction };
        module.size_of(slot.allocated_type()) <= LARGEST_ARRAY * module.size_of(element.ty()).min(4)
    };
    counted_access(instruction)
        .is_some_and(|parts| parts.into_iter().filter(|it| it.is(Opcode::Alloca)).all(is_small))
}

/// Whether a counted access is a load from the copy of a constant.
fn reads_table(access: Value) -> bool {
    let copies_constant =
        |user: Value| intrinsic_name(user).is_some_and(|it| it == "memcpy") && user.operand(1).is_constant();
    let mut slots = counted_access(access).into_iter().flatten().filter(|it| it.is(Opcode::Alloca));
    access.is(Opcode::Load)
        && slots.all(|slot| slot.users().any(|it| copies_constant(it) || it.users().any(copies_constant)))
}

/// Whether an instruction is dear, and would be cheap if the counter of `target` were a constant.
fn would_fold(flow: &Flow, target: &Loop, instruction: Value) -> bool {
    let is_in_inner_loop = || flow.loop_of(instruction.block()).is_some_and(|it| it.header != target.header);
    let decider = match instruction.opcode() {
        Some(opcode) if opcode.is_division() => Some(instruction.operand(1)),
        Some(Opcode::Switch) => Some(instruction.operand(0)),
        Some(Opcode::Load) if instruction.is_simple() => {
            Some(instruction.operand(0)).filter(|&it| is_in_table(it))
        }
        Some(Opcode::Br) => instruction.condition().filter(|_| is_in_inner_loop()),
        Some(Opcode::Select) if instruction.ty() == Type::bool() => Some(instruction.operand(0)),
        _ => None,
    };
    let is_counter = |part: &Value| part.is(Opcode::Phi) && part.block() == target.header;
    decider.and_then(ingredients).is_some_and(|parts| parts.iter().any(is_counter))
}

/// Whether an address is made from that of a constant.
fn is_in_table(address: Value) -> bool {
    let mut pointers = ingredients(address).into_iter().flatten().flat_map(Value::operands);
    pointers.any(|it| it.ty().is_ptr() && it.is_constant() && table_bytes(start_of(it), usize::MAX).is_some())
}

fn start_of(address: Value) -> Value {
    if address.is(Opcode::Gep) { start_of(address.operand(0)) } else { address }
}

fn indexes_by(instruction: Value, target: &Loop) -> bool {
    counted_access(instruction)
        .is_some_and(|parts| parts.iter().any(|it| it.is(Opcode::Phi) && it.block() == target.header))
}

/// Whether every access to the slots behind a counted one is counted too, and by no counter that steps only at times.
fn is_only_counted(flow: &Flow, access: Value) -> bool {
    let is_steady = |part: &Value| match part.opcode() {
        Some(Opcode::Phi) => flow.loop_of(part.block()).is_some_and(|it| it.header == part.block()),
        _ => true,
    };
    let mut slots = counted_access(access).into_iter().flatten().filter(|it| it.is(Opcode::Alloca));
    slots.all(|slot| {
        let mut addresses = slot.users().filter(|user| user.is(Opcode::Gep));
        addresses.all(|address| ingredients(address).is_some_and(|parts| parts.iter().all(is_steady)))
    })
}
