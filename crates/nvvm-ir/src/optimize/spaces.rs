//! Names the state space in an `atom` that is inline assembly, as `cuda_std`'s are, where its pointer's origin is known.
//!
//! With a generic address ptxas makes no reduction of an atomic whose result is unused, and the thread waits for it.

use crate::analysis::{Origin, origin};
use crate::llvm::{Builder, Type, Value};
use crate::space;

pub(crate) fn name_in_atomics(function: Value) {
    for call in function.instructions().filter(|it| it.calls_asm()).collect::<Vec<_>>() {
        let (text, mut args) = (call.callee().asm_text(), call.args());
        let Some((opcode, operands)) = text.split_once(' ') else { continue };
        let is_generic =
            opcode.starts_with("atom.") && !opcode.contains(".global") && !opcode.contains(".shared");
        let is_alone = ["${0}, [${1}], ${2};", "${0}, [${1}], ${2}, ${3};"].contains(&operands);
        let Some(&pointer) = args.first().filter(|it| is_generic && is_alone && it.ty() == Type::ptr())
        else {
            continue;
        };
        let (name, space) = match origin(pointer) {
            Origin::Global => ("global", space::GLOBAL),
            Origin::Shared => ("shared", space::SHARED),
            _ => continue,
        };
        let Some((start, _)) = opcode.rmatch_indices('.').nth(1) else { continue };
        let (b, text) = (Builder::before(call), format!("{}.{name}{}", &text[..start], &text[start..]));
        args[0] = b.reinterpret(pointer, Type::ptr_in(space));
        // The address is the first input, and every output starts with a sign.
        let constraints =
            call.callee().asm_constraints().replacen(",l", &format!(",{}", space::address_class(args[0])), 1);
        call.replace_with(b.asm(call.ty(), &text, &constraints, true, &args).add_flags(&["convergent"]));
    }
}
