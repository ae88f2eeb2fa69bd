//! Hides from libnvvm's older compiler a counter whose sign is extended, if its constants may pass 2^31.
//!
//! Having unrolled a loop, that compiler gets one copy's extension from another's, by the difference of their constants. It
//! extends each constant first. So the difference is off by 2^32 if their sum has wrapped, though the counter has not.

use rustc_hash::FxHashMap;

use super::loop_bounds::{may_be_inlined, opaque_copy};
use crate::analysis::{Counter, Flow, Origin, intrinsic_name, origin};
use crate::llvm::{Builder, Opcode, Type, Value};

/// Constants that add up to less cannot wrap.
const LARGE: u64 = 1 << 30;
/// More copies of a loop's body than libnvvm makes.
const COPIES: u64 = 1 << 10;

pub(crate) fn hide(function: Value) {
    let extends_word = |it: &Value| it.is(Opcode::SExt) && it.operand(0).ty() == Type::int(32);
    let extensions = Vec::from_iter(function.instructions().filter(extends_word));
    let Some(flow) = (!extensions.is_empty()).then(|| Flow::of(function)) else { return };
    let mut sums = Sums { flow: &flow, known: FxHashMap::default() };
    // The second round takes in what comes round a loop, as its second trip does.
    for instruction in flow.order.iter().chain(&flow.order).flat_map(|block| block.instructions()) {
        let sum = sums.work_out(instruction);
        sums.known.insert(instruction, sum);
    }
    for (number, extension) in extensions.into_iter().enumerate() {
        let sum = sums.of(extension.operand(0));
        if sum.has_counter && sum.constants >= LARGE {
            extension.set_operand(0, opaque_copy(&Builder::before(extension), extension.operand(0), number));
        }
    }
}

/// What a value may come to as a sum of terms, once libnvvm has inlined, unrolled and simplified.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// The most that its constants and steps can come to, of either sign.
    constants: u64,
    has_counter: bool,
}

impl Sum {
    const ANY: Self = Self { constants: LARGE, has_counter: true };

    fn plus(self, other: Self) -> Self {
        Self { constants: self.constants.saturating_add(other.constants), ..self.or(other) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            constants: self.constants.max(other.constants),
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
    fn of(&self, value: Value) -> Sum {
        if value.is_instruction() {
            self.known.get(&value).copied().unwrap_or_default()
        } else if value.param_index().is_some() && may_be_inlined(value.param_owner()) {
            Sum::ANY
        } else {
            Sum { constants: size(value).unwrap_or(0), has_counter: false }
        }
    }

    fn work_out(&self, value: Value) -> Sum {
        let operand = |index| self.of(value.operand(index));
        let widest = || value.operands().map(|it| self.of(it)).fold(Sum::default(), Sum::or);
        let product = || {
            let [left, right] = [0, 1].map(|index| value.operand(index));
            size(right).map_or_else(
                || self.of(left).times(self.of(right).constants.max(1)).or(self.of(right)),
                |factor| self.of(left).times(factor),
            )
        };
        match value.opcode() {
            Some(Opcode::Add | Opcode::Sub) => operand(0).plus(operand(1)),
            Some(Opcode::Or) if value.is_disjoint() => operand(0).plus(operand(1)),
            Some(Opcode::Xor) if matches!(size(value.operand(1)), Some(1 | 0x8000_0000)) => {
                operand(0).plus(operand(1))
            }
            Some(Opcode::Mul) => product(),
            Some(Opcode::Shl) if let Some(count @ ..32) = size(value.operand(1)) => {
                operand(0).times(1 << count)
            }
            Some(Opcode::Phi) if let Some(counter) = self.counter(value) => {
                let step = counter.next.operands().find(|&it| it != value).map_or(Sum::ANY, |it| self.of(it));
                Sum { has_counter: true, ..self.of(counter.start).plus(step.times(COPIES)) }
            }
            Some(Opcode::Phi | Opcode::Select | Opcode::InsertValue | Opcode::InsertElement) => widest(),
            Some(Opcode::ExtractElement) => operand(0),
            Some(Opcode::ICmp | Opcode::FCmp) => Sum::default(),
            Some(Opcode::Load) if origin(value.operand(0)) == Origin::Local => {
                Sum { constants: LARGE, has_counter: false }
            }
            Some(Opcode::Load) => Sum::default(),
            Some(Opcode::Call) => match intrinsic_name(value).as_deref() {
                Some("smul.with.overflow" | "umul.with.overflow") => product(),
                Some(name) if name.ends_with(".with.overflow") => operand(0).plus(operand(1)),
                _ if value.called_function().is_some_and(may_be_inlined) => Sum::ANY,
                _ => Sum::default(),
            },
            // It may turn out to pass an operand on, as `x & y` does once `y` is known.
            _ if value.operands().all(|it| !it.is_constant()) => widest(),
            _ => Sum::default(),
        }
    }

    fn counter(&self, phi: Value) -> Option<Counter> {
        Counter::of(self.flow.loop_of(phi.block())?, phi)
    }
}

/// The magnitude of a constant.
fn size(value: Value) -> Option<u64> {
    value.as_int().map(|it| u64::try_from(it.unsigned_abs()).unwrap_or(u64::MAX))
}
