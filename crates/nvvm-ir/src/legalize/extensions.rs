//! Hides from libnvvm's older compiler a counter whose sign is extended, if its constants may pass 2^31.
//!
//! Having unrolled a loop, that compiler gets one copy's extension from another's, by the difference of their constants. It
//! extends each constant first. So the difference is off by 2^32 if their sum has wrapped, though the counter has not.

use rustc_hash::FxHashMap;

use super::loop_bounds::opaque_copy;
use crate::analysis::{Counter, Flow};
use crate::llvm::{Builder, Opcode, Type, Value};

/// Constants that add up to less cannot wrap.
const LARGE: u64 = 1 << 30;
/// More copies of a loop's body than libnvvm makes.
const COPIES: u64 = 1 << 10;
/// Longer sums are taken to have large constants.
const DEEPEST: u32 = 64;

pub(crate) fn hide(function: Value) {
    let extends_word = |it: &Value| it.is(Opcode::SExt) && it.operand(0).ty() == Type::int(32);
    let extensions = Vec::from_iter(function.instructions().filter(extends_word));
    let Some(flow) = (!extensions.is_empty()).then(|| Flow::of(function)) else { return };
    let mut sums = Sums { flow: &flow, known: FxHashMap::default() };
    for (number, extension) in extensions.into_iter().enumerate() {
        let sum = sums.of(extension.operand(0), DEEPEST);
        if sum.has_counter && sum.constants >= LARGE {
            extension.set_operand(0, opaque_copy(&Builder::before(extension), extension.operand(0), number));
        }
    }
}

/// What is known of a value as a sum of terms.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// The most that its constants and steps can come to, of either sign.
    constants: u64,
    has_counter: bool,
}

impl Sum {
    fn plus(self, other: Self) -> Self {
        Self {
            constants: self.constants.saturating_add(other.constants),
            has_counter: self.has_counter || other.has_counter,
        }
    }

    fn times(self, factor: u64) -> Self {
        Self { constants: self.constants.saturating_mul(factor), ..self }
    }
}

struct Sums<'a> {
    flow: &'a Flow,
    known: FxHashMap<Value, Sum>,
}

impl Sums<'_> {
    fn of(&mut self, value: Value, depth: u32) -> Sum {
        let constants = |constants| Sum { constants, has_counter: false };
        if !value.is_instruction() {
            // Inlining may put any sum in place of a parameter.
            let is_open = |it: Value| !it.is_kernel() && !it.has_flag("noinline");
            let by_caller = value.param_index().is_some() && is_open(value.param_owner());
            return constants(if by_caller { LARGE } else { size(value).unwrap_or(0) });
        } else if let Some(&sum) = self.known.get(&value) {
            return sum;
        }
        let Some(depth) = depth.checked_sub(1) else { return Sum { constants: LARGE, has_counter: true } };
        let counter = self.flow.loop_of(value.block()).filter(|_| value.is(Opcode::Phi));
        let counter = counter.and_then(|it| Counter::of(it, value));
        let mut operand = |index| self.of(value.operand(index), depth);
        let sum = match value.opcode() {
            Some(Opcode::Add | Opcode::Sub) => operand(0).plus(operand(1)),
            Some(Opcode::Or) if value.is_disjoint() => operand(0).plus(operand(1)),
            Some(Opcode::Xor) if matches!(size(value.operand(1)), Some(1 | 0x8000_0000)) => {
                operand(0).plus(operand(1))
            }
            Some(Opcode::Mul) if let Some(factor) = size(value.operand(1)) => operand(0).times(factor),
            Some(Opcode::Shl) if let Some(count @ ..32) = size(value.operand(1)) => {
                operand(0).times(1 << count)
            }
            Some(Opcode::Trunc | Opcode::Freeze) => operand(0),
            Some(Opcode::Phi) if let Some(counter) = counter => {
                let step = counter.step.map_or(0, |it| u64::try_from(it.unsigned_abs()).unwrap_or(u64::MAX));
                self.of(counter.start, depth)
                    .plus(Sum { constants: step.saturating_mul(COPIES), has_counter: true })
            }
            _ => Sum::default(),
        };
        self.known.insert(value, sum);
        sum
    }
}

/// The magnitude of a constant.
fn size(value: Value) -> Option<u64> {
    value.as_int().map(|it| u64::try_from(it.unsigned_abs()).unwrap_or(u64::MAX))
}
