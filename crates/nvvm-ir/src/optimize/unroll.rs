//! Loop unrolling that the user asked for.

use crate::analysis::{Flow, Loop};
use crate::intrinsics::UNROLL;
use crate::llvm::{Metadata, Module, Value};

/// Turns each [`UNROLL`] call into a hint on the loop around it.
pub(super) fn apply_hints(module: &Module) {
    for call in module.calls_of(UNROLL) {
        let flow = Flow::of(call.block().function());
        if let (Some(around), Some(count)) = (flow.loop_of(call.block()), call.operand(0).as_uint()) {
            request(around, count as u32);
        }
        call.erase();
    }
}

/// Asks for `count` copies of a loop's body, or for all of them with 0.
pub(super) fn request(target: &Loop, count: u32) {
    let property = match count {
        0 => vec![Metadata::string("llvm.loop.unroll.full")],
        1 => vec![Metadata::string("llvm.loop.unroll.disable")],
        _ => vec![Metadata::string("llvm.loop.unroll.count"), Metadata::constant(Value::u32(count))],
    };
    let id = Metadata::loop_id(&[Metadata::node(&property)]);
    for latch in &target.latches {
        latch.terminator().set_metadata("llvm.loop", Some(id));
    }
}
