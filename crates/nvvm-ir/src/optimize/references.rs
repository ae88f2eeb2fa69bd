//! Turns a choice among the elements of a local array into an index, so that the array can stay in registers.
//!
//! `iter_mut().find(..)` leaves such a choice once its loop is unrolled, with a null pointer for `None`.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::fields::base_of;
use crate::llvm::{Builder, IntCmp, Module, Opcode, Type, Value};

/// The most phis and selects that one choice is made by.
const MOST_STEPS: usize = 16;
const NONE: u64 = u64::MAX;

pub(super) fn to_indices(module: &Module, function: Value) {
    let is_last = |it: &Value| is_choice(*it) && it.users().any(|user| !is_choice(user));
    let pointers: Vec<_> = function.instructions().filter(is_last).collect();
    if pointers.into_iter().filter_map(|it| Choice::of(module, it)).map(Choice::rewrite).count() > 0 {
        // The old choices would count as uses of the array.
        function.run("adce");
    }
}

fn is_choice(value: Value) -> bool {
    value.is_instruction() && value.ty() == Type::ptr() && (value.is(Opcode::Phi) || value.is(Opcode::Select))
}

struct Choice {
    /// The phis and selects, the last first.
    steps: IndexSet<Value>,
    slot: Value,
    /// Where each pointer that is chosen from lies in the slot, but for the null pointer.
    offsets: FxHashMap<Value, u64>,
}

impl Choice {
    fn of(module: &Module, pointer: Value) -> Option<Self> {
        let (mut steps, mut offsets, mut slots) =
            (IndexSet::from([pointer]), FxHashMap::default(), IndexSet::new());
        let mut next = 0;
        while let Some(&step) = steps.get_index(next) {
            for arm in step.operands().filter(|&it| it.ty().is_ptr() && it != Type::ptr().zero()) {
                if is_choice(arm) {
                    steps.insert(arm);
                    continue;
                }
                let (slot, offset) = base_of(module, arm)?;
                slots.insert(Some(slot).filter(|it| it.is(Opcode::Alloca))?);
                offsets.insert(arm, offset);
            }
            next = Some(next + 1).filter(|&it| it <= MOST_STEPS)?;
        }
        (slots.len() == 1).then(|| Self { steps, slot: slots[0], offsets })
    }

    fn rewrite(self) {
        let first = self.offsets.values().copied().min().expect("some pointer leads into the slot");
        let stride = self.offsets.values().fold(0, |so_far, it| greatest_divisor(so_far, it - first)).max(1);
        let number = |(&arm, offset): (&Value, &u64)| (arm, Value::u64((offset - first) / stride));
        let mut indices: FxHashMap<_, _> = self.offsets.iter().map(number).collect();
        indices.insert(Type::ptr().zero(), Value::u64(NONE));

        // The steps may form a cycle, so each is made before any has its arms.
        for &step in &self.steps {
            let b = Builder::before(step);
            let index = match step.is(Opcode::Phi) {
                true => b.phi(Type::int(64), &[]),
                false => b.select(b.freeze(step.operand(0)), Value::u64(0), Value::u64(1)),
            };
            indices.insert(step, index);
        }
        for step in &self.steps {
            match step.is(Opcode::Phi) {
                true => step
                    .incoming()
                    .iter()
                    .for_each(|(arm, from)| indices[step].add_incoming(indices[arm], *from)),
                false => [1, 2]
                    .into_iter()
                    .for_each(|side| indices[step].set_operand(side, indices[&step.operand(side)])),
            }
        }

        let (pointer, index) = (self.steps[0], indices[&self.steps[0]]);
        for user in pointer.users().collect::<Vec<_>>() {
            let b = Builder::before(user);
            let element = || b.gep(Type::bytes(stride), b.offset(self.slot, Value::u64(first)), &[index]);
            // The others could tell the null pointer from what stands for it.
            match user.opcode() {
                Some(Opcode::Load) => user.set_operand(0, element()),
                Some(Opcode::Gep) if user.is_inbounds() && user.operand(1).as_uint() > Some(0) => {
                    user.set_operand(0, element())
                }
                Some(Opcode::Store) if user.operand(1) == pointer => user.set_operand(1, element()),
                Some(Opcode::ICmp)
                    if user.operand(1) == Type::ptr().zero()
                        && matches!(user.int_cmp(), IntCmp::Eq | IntCmp::Ne) =>
                {
                    user.replace_uses_with(b.icmp(user.int_cmp(), index, Value::u64(NONE)));
                }
                _ => {}
            }
        }
    }
}

fn greatest_divisor(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { greatest_divisor(other, one % other) }
}
