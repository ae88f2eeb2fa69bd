//! Makes a plain load of each load of a cell whose value nothing trusts, so that libnvvm can move it and join it with others.
//!
//! A plain load of memory that races, or that nothing wrote, may give each of its uses another value. That is harmless
//! while the values only feed arithmetic, and end in memory where any bits are valid. It is not once one is checked and
//! another used. So the operands of every instruction are trusted, but for those of the few kinds listed here, which are
//! trusted only if their result is. A store hands its value to the plain loads of the same object, since libnvvm may.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::PLAIN_OUTPUTS;
use crate::intrinsics::libdevice;
use crate::llvm::{Opcode, Ordering, Value, ValueKind};
use crate::optimize::checks::can_speculate;

/// The functions of libdevice, without an `f` for `f32`, that index no table.
const TABLE_FREE: &[&str] = &[
    "dadd_rn", "exp", "exp2", "fabs", "fadd_rn", "fma", "fmax", "fmin", "log", "log2", "rsqrt", "sqrt",
    "tanh",
];

pub(crate) fn weaken(function: Value) {
    let is_cell_load = |it: &Value| it.is(Opcode::Load) && it.is_cell_access();
    let loads: Vec<_> = function.instructions().filter(is_cell_load).collect();
    if !loads.is_empty() {
        let trusted = trusted_values(function);
        loads
            .into_iter()
            .filter(|load| !trusted.contains(load))
            .for_each(|load| load.set_ordering(Ordering::NotAtomic));
    }
}

/// What is still to be followed back.
enum Trust {
    Value(Value),
    /// All that the function stores in the objects that this pointer may point into.
    Contents(Value),
}

fn trusted_values(function: Value) -> FxHashSet<Value> {
    let outputs = plain_outputs(function);
    let (mut pending, mut stored) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
    for instruction in function.instructions().filter(|&it| !only_computes(it)) {
        let mut operands: Vec<_> = instruction.operands().collect();
        if instruction.is(Opcode::Store) {
            let (value, objects) = (operands[0], objects(operands[1]));
            let takes_any_bits = |object: &Value| {
                outputs.contains(object) || (instruction.is_cell_access() && is_off_stack(*object))
            };
            if !value.ty().is_ptr() && objects.iter().all(takes_any_bits) {
                objects.into_iter().for_each(|object| stored.entry(object).or_default().push(value));
                operands.remove(0);
            }
        }
        pending.extend(operands.iter().copied().map(Trust::Value));
        // A pointer that goes where it cannot be followed may be loaded from there.
        let lost = match instruction.opcode() {
            Some(Opcode::Store) => &operands[..operands.len() - 1],
            Some(Opcode::Load) if !instruction.is_atomic() => &[],
            _ if is_derived_pointer(instruction) => &[],
            _ => &operands[..],
        };
        pending.extend(lost.iter().copied().filter(|it| it.ty().is_ptr()).map(Trust::Contents));
    }

    let mut trusted = FxHashSet::default();
    while let Some(next) = pending.pop() {
        match next {
            Trust::Contents(pointer) => {
                let values = objects(pointer).into_iter().filter_map(|object| stored.remove(&object));
                pending.extend(values.flatten().map(Trust::Value));
            }
            Trust::Value(value) if !value.is_instruction() || !trusted.insert(value) => {}
            Trust::Value(load) if load.is(Opcode::Load) && !load.is_cell_access() => {
                pending.push(Trust::Contents(load.operand(0)));
            }
            Trust::Value(value) if only_computes(value) => pending.extend(value.operands().map(Trust::Value)),
            Trust::Value(_) => {}
        }
    }
    trusted
}

/// Whether an instruction makes a number from numbers, and can do no harm whatever they are.
fn only_computes(instruction: Value) -> bool {
    let is_call = instruction.is(Opcode::Call);
    let inputs = if is_call { instruction.args() } else { instruction.operands().collect() };
    if instruction.is(Opcode::ICmp) {
        return true;
    } else if instruction.ty().is_ptr() || inputs.iter().any(|input| input.ty().is_ptr()) {
        return false;
    } else if !is_call {
        return instruction.is(Opcode::Phi) || instruction.is(Opcode::Freeze) || can_speculate(instruction);
    }
    let callee = instruction.callee();
    if callee.kind() == ValueKind::Asm {
        // With one operand, the mask is a constant.
        return can_speculate(instruction)
            || callee.asm_text().starts_with("/* rust_same_in_")
            || (callee.asm_text().starts_with("redux.sync.") && inputs.len() == 1);
    }
    match callee.name() {
        name if name.starts_with("nvvm.shfl.sync.") => inputs[0].is_constant(),
        name if name.starts_with("llvm.") => {
            let base = name.split('.').nth(1).unwrap_or_default();
            can_speculate(instruction)
                && (libdevice::for_intrinsic(base).is_none() || TABLE_FREE.contains(&base))
        }
        name => (name.strip_prefix(libdevice::PREFIX))
            .is_some_and(|name| TABLE_FREE.contains(&name.strip_suffix('f').unwrap_or(name))),
    }
}

fn is_derived_pointer(value: Value) -> bool {
    value.ty().is_ptr()
        && matches!(
            value.opcode(),
            Some(Opcode::Gep | Opcode::AddrSpaceCast | Opcode::Freeze | Opcode::Phi | Opcode::Select)
        )
}

/// The pointers that `pointer` is derived from.
fn objects(pointer: Value) -> Vec<Value> {
    let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        match (seen.insert(value), is_derived_pointer(value)) {
            (true, true) => pending.extend(value.operands().filter(|operand| operand.ty().is_ptr())),
            (true, false) => found.push(value),
            (false, _) => {}
        }
    }
    found
}

/// On the stack, a cell's atomic operations are plain loads, and a caller may have those.
fn is_off_stack(object: Value) -> bool {
    object.kind() == ValueKind::Global
        || (object.kind() == ValueKind::Argument && object.param_owner().is_kernel())
}

fn plain_outputs(function: Value) -> Vec<Value> {
    let list = function.string_attr(PLAIN_OUTPUTS).unwrap_or_default();
    list.split(',').filter_map(|index| Some(function.param(index.parse().ok()?))).collect()
}
