//! Takes Rust's checks off the fast path without changing what a failing one does.
//!
//! A compare is cheap. The branch behind it is not: loads cannot move across it, and libnvvm will not unroll a
//! loop that has it. Both rewrites test ahead of time that a run of checks will pass, and otherwise run a copy
//! of the original code, so a panic has the same operands and the same effects before it.

mod affine;
mod copy;
mod deferral;
pub(crate) mod loops;
pub(crate) mod runs;
pub(crate) mod sinking;
pub(crate) mod switches;

use crate::llvm::{Block, Builder, IntCmp, Opcode, Type, Value, ValueKind};

/// Whether a function has checks. If so, its loops are put into LLVM's simplified and loop-closed form.
pub(crate) fn prepare(function: Value) -> bool {
    let has_checks = function.blocks().any(|block| Check::at(block).is_some());
    if has_checks {
        function.run("loop-simplify,lcssa");
    }
    has_checks
}

/// A branch of which one side only panics.
#[derive(Clone, Copy)]
pub(super) struct Check {
    block: Block,
    condition: Value,
    /// The value of the condition with which the check passes.
    expected: bool,
    next: Block,
    failure: Block,
}

impl Check {
    pub(super) fn at(block: Block) -> Option<Self> {
        let condition = block.terminator().condition()?;
        let mut targets = block.successors();
        let (then, otherwise) = (targets.next()?, targets.next()?);
        match (panic_path(then).is_some(), panic_path(otherwise).is_some()) {
            (false, true) => Some(Self { block, condition, expected: true, next: then, failure: otherwise }),
            (true, false) => Some(Self { block, condition, expected: false, next: otherwise, failure: then }),
            _ => None,
        }
    }

    /// The conditions that must all hold for the check to pass, each with the value that it must have.
    fn terms(&self) -> Vec<(Value, bool)> {
        let (mut terms, mut pending) = (Vec::new(), vec![(self.condition, self.expected)]);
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
}

/// A term as `left PREDICATE right`, turned so that it never says "greater".
fn comparison((term, expected): (Value, bool)) -> Option<(Value, IntCmp, Value)> {
    let predicate = term.is(Opcode::ICmp).then(|| term.int_cmp())?;
    let predicate = if expected { predicate } else { predicate.inverse() };
    Some(match predicate {
        IntCmp::Ugt | IntCmp::Uge | IntCmp::Sgt | IntCmp::Sge => {
            (term.operand(1), predicate.swapped(), term.operand(0))
        }
        _ => (term.operand(0), predicate, term.operand(1)),
    })
}

/// The few blocks that run straight from `start` into a call that never returns.
fn panic_path(start: Block) -> Option<Vec<Block>> {
    let mut path = vec![start];
    while path.len() <= 4 {
        let end = path[path.len() - 1].terminator();
        match end.opcode()? {
            Opcode::Unreachable => {
                return end.previous().is_some_and(|last| last.is(Opcode::Call)).then_some(path);
            }
            Opcode::Br if end.condition().is_none() => path.extend(end.successors()),
            _ => return None,
        }
    }
    None
}

/// Whether an instruction only computes a value, and is harmless on any operands once its flags are dropped.
pub(super) fn can_speculate(instruction: Value) -> bool {
    match instruction.opcode().unwrap_or(Opcode::Other) {
        opcode if opcode.is_division() => instruction.operand(1).as_int().is_some_and(|divisor| divisor > 0),
        Opcode::Call => instruction.has_flag("speculatable") && instruction.touches_no_memory(),
        Opcode::ICmp | Opcode::FCmp | Opcode::FNeg | Opcode::Select | Opcode::Gep => true,
        Opcode::ExtractValue | Opcode::InsertValue => true,
        opcode => opcode.is_binary() || opcode.is_cast(),
    }
}

/// Whether an instruction may wait for other threads, which must then all run the same copy of it.
fn is_convergent(instruction: Value) -> bool {
    instruction.is(Opcode::Call)
        && match instruction.callee() {
            callee if callee.kind() == ValueKind::Function => callee.has_flag("convergent"),
            _ => instruction.has_flag("convergent"),
        }
}

/// The conjunction of conditions, which may be computed ahead of the checks that guard them.
fn all(b: &Builder, conditions: impl IntoIterator<Item = Value>) -> Value {
    let conditions = conditions.into_iter().map(|condition| without_flags(b, condition));
    conditions.reduce(|all, next| b.and(all, next)).unwrap_or(Type::bool().all_ones())
}

/// A value from which nothing follows about other values.
///
/// LLVM learns from `i < len` that `i + 1` does not wrap, and keeps that flag when it hoists the sum above the check.
/// It would then take `i + 1 < len` to imply `i < len`. Freezing prevents that, but the older libnvvm has no `freeze`,
/// so the flags go too, as far down as LLVM's analyses look.
fn without_flags(b: &Builder, value: Value) -> Value {
    fn drop_promises(value: Value, depth: u32) {
        if depth > 0 && value.is_instruction() && can_speculate(value) {
            value.drop_promises();
            value.operands().for_each(|operand| drop_promises(operand, depth - 1));
        }
    }
    drop_promises(value, 7);
    b.freeze(value)
}
