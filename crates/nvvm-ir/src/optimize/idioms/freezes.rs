//! Removes the freezes that LLVM adds as a precaution, and that hide from every analysis what a value is.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::analysis::{Flow, intrinsic_name, special_register};
use crate::llvm::{Builder, Opcode, Slot, TypeKind, Value};

/// The most instructions that are followed back from a freeze.
const MOST_STEPS: usize = 48;

pub(crate) fn thaw(function: Value) {
    let freezes = Vec::from_iter(function.instructions().filter(|it| it.is(Opcode::Freeze)));
    let Some(flow) = (!freezes.is_empty()).then(|| Flow::of(function)) else { return };
    for freeze in freezes {
        if freeze.ty().kind() == TypeKind::Struct {
            split(freeze);
        } else if let Some(steps) = steps_to(&flow, freeze.operand(0)) {
            steps.into_iter().for_each(Value::drop_promises);
            freeze.replace_with(freeze.operand(0));
        }
    }
}

/// Freezes the parts of a pair in its place, such as an iterator's `Option`.
fn split(whole: Value) {
    if whole.users().all(|user| user.is(Opcode::ExtractValue) && user.indices().len() == 1) {
        let (b, mut parts) = (Builder::before(whole), FxHashMap::default());
        for user in Vec::from_iter(whole.users()) {
            let index = u64::from(user.indices()[0]);
            user.replace_with(
                *parts.entry(index).or_insert_with(|| b.freeze(b.extract(whole.operand(0), index))),
            );
        }
        whole.erase();
    }
}

/// The arithmetic that makes a number, such as the `i` of `i / n * n`, if only its flags could make poison of it.
fn steps_to(flow: &Flow, number: Value) -> Option<IndexSet<Value>> {
    let (mut steps, mut pending) = (IndexSet::new(), vec![number]);
    while let Some(value) = pending.pop() {
        let is_defined = match value.param_index() {
            Some(index) => value.param_owner().attr(Slot::Param(index), "noundef").is_some(),
            None if value.is_instruction() => value.is(Opcode::Call) && special_register(value).is_some(),
            None => value.as_uint().is_some(),
        };
        if is_defined || !steps.insert(value) {
            continue;
        }
        let is_safe = match value.opcode().filter(|_| value.is_instruction() && value.ty().is_int())? {
            Opcode::Shl | Opcode::LShr | Opcode::AShr => {
                value.operand(1).as_uint()? < value.ty().bits().into()
            }
            // A counter needs its flags.
            Opcode::Phi => flow.loop_of(value.block()).is_none_or(|it| it.header != value.block()),
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc => true,
            Opcode::Call => matches!(&*intrinsic_name(value)?, "umin" | "umax"),
            opcode => opcode.is_binary(),
        };
        Some(()).filter(|()| is_safe && steps.len() <= MOST_STEPS)?;
        pending.extend(value.operands().filter(|it| it.ty().is_int()));
    }
    Some(steps)
}
