//! Gives each kernel one inlined copy of the panic path.
//!
//! A call that never returns still costs the passing path: ptxas sets registers aside for the callee, often
//! enough to lower occupancy. Branches into one cold block of the kernel itself cost nothing.

use indexmap::IndexMap;

use super::checks::copy::rename_edge;
use crate::analysis::returning_blocks;
use crate::llvm::{Block, Builder, Module, Opcode, Type, Value};

/// A function with more instructions than this formats a message, and stays a call.
const LARGEST_INLINED: usize = 300;
/// How deep the chain of functions behind a panic may be.
const DEEPEST: usize = 8;

/// Waits for nothing, but ptxas cannot make predicated instructions of a loop.
const DETOUR: &str = "{ .reg .pred %p; .reg .b32 %now; $$again: .pragma \"nounroll\"; mov.u32 %now, %clock; \
                      setp.eq.u32 %p, %now, 0; @%p bra $$again; }";

/// Gives each branch to a panic a block of its own, for the instructions that gather the panic's operands. Without one
/// they stand in front of the branch, and always run.
pub(crate) fn isolate(function: Value) {
    let returning = returning_blocks(function);
    let takes_operands = |start: Block| {
        let mut path = std::iter::successors(Some(start), |block| block.successors().next()).take(8);
        path.any(|block| {
            block.phis().next().is_some()
                || block.instructions().any(|it| it.is(Opcode::Call) && !it.args().is_empty())
        })
    };
    for block in function.blocks().filter(|block| returning.contains(block)).collect::<Vec<_>>() {
        for (index, next) in block.successors().enumerate().collect::<Vec<_>>() {
            if !returning.contains(&next) && takes_operands(next) {
                let own = function.append_block();
                let b = Builder::at_end(own);
                b.set_location(block.terminator().location());
                b.asm(Type::void(), DETOUR, "", true, &[]);
                b.br(next);
                block.terminator().set_successor(index, own);
                rename_edge(next, block, own);
            }
        }
    }
}

pub(crate) fn inline_once_per_kernel(module: &Module) {
    let kernels: Vec<_> = module.definitions().into_iter().filter(|function| function.is_kernel()).collect();
    for _ in 0..DEEPEST {
        let mut any = false;
        for &kernel in &kernels {
            let groups = final_calls(kernel);
            for (&callee, calls) in &groups {
                // Wait for the calls that inlining the others will bring.
                if groups.keys().all(|&other| !leads_to(other, callee, DEEPEST)) {
                    join(calls)
                        .add_flags(&["alwaysinline"])
                        .remove_attr(crate::llvm::Slot::Function, "noinline");
                    any = true;
                }
            }
        }
        if !any {
            break;
        }
        module.run("always-inline");
    }
}

/// The calls in `function` of small functions that never return, by callee.
fn final_calls(function: Value) -> IndexMap<Value, Vec<Value>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    let ends = function.blocks().map(|block| block.terminator()).filter(|end| end.is(Opcode::Unreachable));
    for call in ends.filter_map(Value::previous) {
        let callee = call
            .called_function()
            .filter(|it| it.value_type() == call.call_type() && it.has_flag("noreturn"));
        if let Some(callee) = callee.filter(|it| !it.is_declaration()) {
            groups.entry(callee).or_default().push(call);
        }
    }
    groups.retain(|callee, _| callee.instructions().nth(LARGEST_INLINED).is_none());
    groups
}

fn leads_to(function: Value, target: Value, depth: usize) -> bool {
    depth > 0
        && final_calls(function).keys().any(|&callee| callee == target || leads_to(callee, target, depth - 1))
}

/// Replaces calls of one function by branches to a single call.
fn join(calls: &[Value]) -> Value {
    let &[first, _, ..] = calls else { return calls[0] };
    let block = first.block().function().append_block();
    let b = Builder::at_end(block);
    let merged = |(index, arg): (u32, Value)| {
        b.phi(arg.ty(), &calls.iter().map(|call| (call.operand(index), call.block())).collect::<Vec<_>>())
    };
    let args: Vec<_> = (0..).zip(first.args()).map(merged).collect();
    b.set_location(first.location());
    let joined = b.call(first.callee(), &args);
    b.unreachable();
    for &call in calls {
        let end = call.block().terminator();
        Builder::before(call).br(block);
        end.erase();
        call.replace_with(call.ty().poison());
    }
    joined
}
