//! Takes Rust's checks off the fast path without changing what a failing one does.
//!
//! A compare is cheap. The branch behind it is not: loads cannot move across it, and libnvvm will not unroll a
//! loop that has it. Both rewrites test ahead of time that a run of checks will pass, and otherwise run a copy
//! of the original code, so a panic has the same operands and the same effects before it.

mod affine;
pub(super) mod copy;
mod deferral;
mod hoisting;
pub(crate) mod lifting;
pub(crate) mod loops;
pub(crate) mod runs;
pub(crate) mod sinking;
pub(crate) mod switches;

use crate::analysis::{Term, comparison, terms};
use crate::llvm::{Block, Builder, Opcode, Type, Value, ValueKind};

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
    pub(super) block: Block,
    condition: Value,
    /// The value of the condition with which the check passes.
    pub(super) expected: bool,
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
    pub(super) fn terms(&self) -> Vec<Term> {
        terms((self.condition, self.expected))
    }
}

/// The few blocks that run straight from `start` into a call that never returns, if they may be copied.
fn panic_path(start: Block) -> Option<Vec<Block>> {
    let mut path = vec![start];
    while path.len() <= 4 {
        let end = path[path.len() - 1].terminator();
        match end.opcode()? {
            Opcode::Unreachable => {
                let can_copy = || !path.iter().flat_map(|it| it.instructions()).any(copy::declares_name);
                return (end.previous().is_some_and(|last| last.is(Opcode::Call)) && can_copy())
                    .then_some(path);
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
        Opcode::Call if instruction.callee().kind() == ValueKind::Asm => {
            instruction.touches_no_memory()
                && !instruction.callee().asm_has_side_effects()
                && !is_convergent(instruction)
        }
        Opcode::Call => instruction.has_flag("speculatable") && instruction.touches_no_memory(),
        Opcode::ICmp | Opcode::FCmp | Opcode::FNeg | Opcode::Select | Opcode::Gep => true,
        Opcode::ExtractValue | Opcode::InsertValue => true,
        opcode => opcode.is_binary() || opcode.is_cast(),
    }
}

/// Whether an instruction may wait for other threads, which must then all run the same copy of it.
pub(super) fn is_convergent(instruction: Value) -> bool {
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
