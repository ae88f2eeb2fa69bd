//! Control flow that libnvvm or ptxas would misread.

use crate::analysis::Flow;
use crate::llvm::{Builder, Opcode, Type, Value};

pub(super) fn rewrite(function: Value) {
    end_calls_that_never_return(function);
    keep_endless_loops(function);
}

/// libnvvm emits nothing for `unreachable`, so in PTX the block would fall into the next one. ptxas then sees a
/// false edge: it keeps registers alive across the call, and takes every later barrier to be divergent.
///
/// So each such block ends in a trap. libnvvm would remove that after a function which it can see never
/// returns, so those trap where it cannot see it, and then seem to return.
fn end_calls_that_never_return(function: Value) {
    let hides_its_end = function.has_flag("noreturn") && !function.is_kernel();
    let ends: Vec<_> = function.blocks().map(|block| block.terminator()).filter(|end| end.is(Opcode::Unreachable)).collect();
    for end in ends {
        let Some(last) = end.previous() else { continue };
        let (b, callee) = (Builder::before(end), last.called_function().map(Value::name).unwrap_or_default());
        let ends_thread = matches!(&*callee, "llvm.trap" | "nvvm.exit");
        if hides_its_end {
            b.asm(Type::void(), if callee == "nvvm.exit" { "exit;" } else { "trap;" }, "~{memory}", true, &[]);
            b.ret(Some(function.value_type().result()).filter(|ty| !ty.is_void()).map(Type::undef));
            end.erase();
            if ends_thread {
                last.erase();
            }
        } else if !ends_thread {
            b.intrinsic("llvm.trap", &[], &[]);
        }
    }
}

/// The older compiler in libnvvm takes C++'s view that a loop without effects ends, and deletes calls of
/// functions that hold one.
fn keep_endless_loops(function: Value) {
    if function.has_flag("willreturn") {
        return;
    }
    let flow = Flow::of(function);
    let mut places: Vec<_> =
        flow.loops.iter().filter(|it| it.exits().next().is_none()).map(|it| it.header).collect();
    let recurses =
        || function.instructions().any(|instruction| instruction.called_function() == Some(function));
    if !function.is_kernel() && (!flow.loops.is_empty() || recurses()) {
        places.push(function.entry_block());
    }
    for block in places {
        Builder::before(block.terminator()).intrinsic("llvm.sideeffect", &[], &[]);
    }
}
