//! Shapes the ways to a panic so that they cost the passing path nothing.
//!
//! ptxas ignores a branch to code that only that branch leads to, and that ends in a trap. A block that several checks
//! share is to it a place where threads meet. It may then no longer have a warp meet behind a loop that has such a check,
//! and the lanes run the rest of the kernel one after another.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::copy::{Copies, rename_edge, strand_edge};
use super::checks::is_convergent;
use super::precondition;
use crate::Config;
use crate::analysis::{Flow, returning_blocks};
use crate::llvm::{Block, Builder, Module, Opcode, Slot, Type, Value};

/// The most instructions that are copied for one branch.
const LONGEST_COPIED: usize = 200;

/// Waits for nothing, but ptxas makes no predicated instructions of a block that has it. A loop would do that too, but behind
/// a branch at the start of an arm, it keeps a warp from meeting again.
const DETOUR: &str = "nanosleep.u32 0;";
/// For the architectures that cannot sleep, whose warps meet again in any case.
const LOOP_DETOUR: &str = "{ .reg .pred %p; .reg .b32 %now; $$again: .pragma \"nounroll\"; mov.u32 %now, %clock; \
                           setp.eq.u32 %p, %now, 0; @%p bra $$again; }";

/// Gives a branch to a panic its own copy of what follows if lanes are to meet behind it, and the others one call together.
/// Each starts with a detour, without which what gathers the panic's operands would stand in front of the branch.
pub(crate) fn isolate(function: Value, config: &Config) {
    let detour = if config.at_least(70) { DETOUR } else { LOOP_DETOUR };
    let (returning, mut stubs) = (returning_blocks(function), Vec::new());
    let (rejoining, originals) =
        (rejoining_blocks(function, &returning), FxHashSet::from_iter(function.blocks()));
    let takes_operands = |start: Block| {
        let mut path = std::iter::successors(Some(start), |block| block.successors().next()).take(8);
        path.any(|block| {
            block.phis().next().is_some()
                || block.instructions().any(|it| it.is(Opcode::Call) && !it.args().is_empty())
        })
    };
    for block in function.blocks().filter(|block| returning.contains(block)).collect::<Vec<_>>() {
        for (index, next) in block.successors().enumerate().collect::<Vec<_>>() {
            if returning.contains(&next) {
                continue;
            }
            let stub = function.append_block();
            let b = Builder::at_end(stub);
            b.set_location(block.terminator().location());
            let is_copied = rejoining.contains(&block) && is_short(next, &mut { LONGEST_COPIED });
            if is_copied || takes_operands(next) {
                b.asm(Type::void(), detour, "", true, &[]);
            }
            if is_copied {
                copy_tree(Copies::default(), &b, block, next);
            } else {
                b.br(next);
            }
            stubs.push((block, index, next, stub));
        }
    }
    for &(block, index, next, stub) in &stubs {
        let is_copy = stub.successors().all(|it| it != next);
        block.terminator().set_successor(index, stub);
        if is_copy { strand_edge(next, block) } else { rename_edge(next, block, stub) }
    }
    if !stubs.is_empty() {
        function.run("unreachableblockelim");
    }
    let mut shared = IndexMap::<_, Vec<_>>::new();
    for (call, callee) in function.blocks().filter(|it| originals.contains(it)).filter_map(final_call) {
        shared.entry(callee).or_default().push(call);
    }
    shared.values().filter(|calls| calls.len() > 1).for_each(|calls| join(calls));
}

/// The call with which a block ends, and its function, if that is defined and never returns.
fn final_call(block: Block) -> Option<(Value, Value)> {
    let call = Some(block.terminator()).filter(|it| it.is(Opcode::Unreachable))?.previous()?;
    let is_panic =
        |it: &Value| it.value_type() == call.call_type() && it.has_flag("noreturn") && !it.is_declaration();
    Some((call, call.called_function().filter(is_panic)?))
}

/// Replaces calls of one function by branches to a single call, for each of which ptxas sets registers aside.
fn join(calls: &[Value]) {
    let block = calls[0].block().function().append_block();
    let b = Builder::at_end(block);
    let merged = |(index, arg): (u32, Value)| {
        b.phi(arg.ty(), &calls.iter().map(|call| (call.operand(index), call.block())).collect::<Vec<_>>())
    };
    let args: Vec<_> = (0..).zip(calls[0].args()).map(merged).collect();
    b.set_location(calls[0].location());
    b.call(calls[0].callee(), &args);
    b.unreachable();
    for &call in calls {
        let end = call.block().terminator();
        Builder::before(call).br(block);
        end.erase();
        call.replace_with(call.ty().poison());
    }
}

/// The blocks behind which lanes meet others again. Elsewhere a copy would only cost registers, as it would in a body that
/// launches are not meant to run.
fn rejoining_blocks(function: Value, returning: &FxHashSet<Block>) -> FxHashSet<Block> {
    let (flow, mut found) = (Flow::of(function), FxHashSet::default());
    let goes_on =
        |join: &Block| returning.contains(join) && !(function.is_kernel() && join.start().is(Opcode::Ret));
    for join in flow.order.iter().copied().filter(goes_on) {
        for from in join.predecessors().filter(|&it| flow.is_reachable(it)) {
            let above = std::iter::successors(Some(from), |&it| flow.immediate_dominator(it));
            found.extend(above.take_while(|&it| Some(it) != flow.immediate_dominator(join)));
        }
    }
    for block in precondition::spare_blocks(function) {
        found.remove(&block);
    }
    found
}

/// Whether all paths from a block on, each counted in full, have no more instructions than are `left`, and can be copied.
fn is_short(block: Block, left: &mut usize) -> bool {
    let rest = left.checked_sub(block.instructions().take(*left + 1).count());
    *left = rest.unwrap_or(0);
    rest.is_some()
        && !block.instructions().any(must_stand_once)
        && block.successors().all(|next| is_short(next, left))
}

fn must_stand_once(instruction: Value) -> bool {
    instruction.calls_asm()
        || (is_convergent(instruction) && !instruction.next().is_some_and(|it| it.is(Opcode::Unreachable)))
}

/// Adds all that runs once `block` is entered from `from`, with no two paths that meet.
fn copy_tree(mut copies: Copies, b: &Builder, from: Block, block: Block) {
    copies.straight(b, from, block);
    let end = copies.instruction(b, block.terminator());
    for (index, next) in block.successors().enumerate() {
        let own = block.function().append_block();
        end.set_successor(index, own);
        copy_tree(copies.clone(), &Builder::at_end(own), block, next);
    }
}

/// What a call passes for one parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    Constant(Value),
    /// A value of this type, extended if the parameter is wider.
    Passed(Type),
}

/// Has each call that never returns pass only what varies, and that in 32 bits if it can. ptxas would compute the
/// constants and extensions that several calls have in common ahead of them all, and keep them in registers.
pub(crate) fn outline(module: &Module, functions: impl Iterator<Item = Value>) {
    let (mut made, mut has_traps) = (FxHashMap::default(), false);
    for (call, callee) in functions.flat_map(Value::blocks).filter_map(final_call).collect::<Vec<_>>() {
        if is_bare_trap(callee) {
            call.add_flags(&["alwaysinline"]).remove_attr(Slot::Function, "noinline");
            has_traps = true;
            continue;
        }
        let narrow = |it: Value| {
            let source = (it.is_instruction() && it.is(Opcode::ZExt)).then(|| it.operand(0));
            source.filter(|it| it.ty() == Type::int(32) && !it.is_constant()).unwrap_or(it)
        };
        let args: Vec<_> = call.args().into_iter().map(narrow).collect();
        let kind =
            |&it: &Value| if it.is_constant() { Operand::Constant(it) } else { Operand::Passed(it.ty()) };
        let (operands, passed) = (
            args.iter().map(kind).collect(),
            Vec::from_iter(args.into_iter().filter(|it| !it.is_constant())),
        );
        if passed != call.args() && callee.params().iter().all(|it| it.ty().is_int() || it.ty().is_ptr()) {
            let caller = made
                .entry((callee, operands))
                .or_insert_with_key(|(_, it): &(_, Vec<_>)| caller(module, callee, it));
            Builder::before(call).call(*caller, &passed);
            call.replace_with(call.ty().poison());
        }
    }
    if has_traps {
        module.run("always-inline");
    }
}

/// A call of such a function would only keep ptxas from overlapping tensor-core products.
fn is_bare_trap(function: Value) -> bool {
    let callees = Vec::from_iter(function.instructions().take(3).filter_map(Value::called_function));
    function.instructions().nth(3).is_none() && matches!(callees[..], [only] if only.name() == "llvm.trap")
}

fn caller(module: &Module, callee: Value, operands: &[Operand]) -> Value {
    let types = operands.iter().filter_map(|it| if let Operand::Passed(ty) = *it { Some(ty) } else { None });
    let function = module.add_function("rust$panic", Type::function(Type::void(), &Vec::from_iter(types)));
    function.add_flags(&["cold", "noinline", "noreturn", "nounwind"]).set_external(false);
    let (b, mut passed) = (Builder::at_end(function.append_block()), function.params().into_iter());
    let argument = |(operand, parameter): (&Operand, Value)| match *operand {
        Operand::Constant(value) => value,
        Operand::Passed(ty) => {
            let value = passed.next().expect("each has a parameter");
            if ty == parameter.ty() { value } else { b.resize(value, parameter.ty(), false) }
        }
    };
    b.call(callee, &Vec::from_iter(operands.iter().zip(callee.params()).map(argument)));
    b.unreachable();
    function
}
