//! What a branch's condition says.

use crate::llvm::{IntCmp, Opcode, Value};

/// A condition, and the value that it has.
pub(crate) type Term = (Value, bool);

/// The terms that all hold exactly when `term` does.
pub(crate) fn terms(term: Term) -> Vec<Term> {
    let (mut terms, mut pending) = (Vec::new(), vec![term]);
    while let Some((value, expected)) = pending.pop() {
        let is = |index, constant| value.operand(index) == Value::bool(constant);
        let parts = match (value.opcode(), expected) {
            _ if terms.len() + pending.len() > 64 => None,
            (Some(Opcode::And), true) | (Some(Opcode::Or), false) => Some([0, 1]),
            (Some(Opcode::Select), true) if is(2, false) => Some([0, 1]),
            (Some(Opcode::Select), false) if is(1, true) => Some([0, 2]),
            _ => None,
        };
        match parts {
            Some(parts) => pending.extend(parts.map(|index| (value.operand(index), expected))),
            None => terms.push((value, expected)),
        }
    }
    terms
}

/// A term as `left PREDICATE right`, turned so that it never says "greater".
pub(crate) fn comparison((term, expected): Term) -> Option<(Value, IntCmp, Value)> {
    let predicate = term.is(Opcode::ICmp).then(|| term.int_cmp())?;
    let predicate = if expected { predicate } else { predicate.inverse() };
    Some(match predicate {
        IntCmp::Ugt | IntCmp::Uge | IntCmp::Sgt | IntCmp::Sge => {
            (term.operand(1), predicate.swapped(), term.operand(0))
        }
        _ => (term.operand(0), predicate, term.operand(1)),
    })
}

/// The name of the LLVM intrinsic that an instruction calls, without `llvm.` and its types.
pub(crate) fn intrinsic_name(instruction: Value) -> Option<String> {
    let name = instruction.called_function()?.name();
    Some(crate::legalize::base_name(name.strip_prefix("llvm.")?).to_owned())
}
