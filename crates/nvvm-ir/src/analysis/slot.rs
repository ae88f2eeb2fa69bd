//! The accesses of a stack slot.

use rustc_hash::FxHashSet;

use super::intrinsic_name;
use crate::llvm::{Module, Opcode, Value};

/// An instruction that reads or writes `size` bytes at one of its operands.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) user: Value,
    pub(crate) operand: u32,
    pub(crate) size: u64,
}

pub(crate) struct Slot {
    pub(crate) start: Value,
    pub(crate) size: u64,
    /// The accesses at a constant offset, with that.
    pub(crate) fixed: Vec<(Access, u64)>,
    pub(crate) computed: Vec<Access>,
}

impl Slot {
    /// A slot with computed addresses, all of whose uses are in sight.
    pub(crate) fn of(module: &Module, start: Value) -> Option<Self> {
        let size =
            Some(module.size_of(start.allocated_type())).filter(|_| start.operand(0).as_uint() == Some(1))?;
        let mut slot = Self { start, size, fixed: Vec::new(), computed: Vec::new() };
        let (mut pending, mut seen) = (vec![(start, Some(0u64))], FxHashSet::default());
        while let Some((address, offset)) = pending.pop() {
            for user in address.users().filter(|&user| seen.insert((user, address))) {
                let name = intrinsic_name(user).unwrap_or_default();
                let operand = (0..user.operand_count()).find(|&index| user.operand(index) == address)?;
                let size = match (user.opcode()?, &*name) {
                    (Opcode::Gep, _) => {
                        let count = user.operand(1).as_uint().filter(|_| user.operand_count() == 2);
                        let bytes = count.and_then(|it| {
                            u64::try_from(it).ok()?.checked_mul(module.size_of(user.gep_type()))
                        });
                        pending.push((
                            user,
                            offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes)),
                        ));
                        continue;
                    }
                    (Opcode::Phi | Opcode::Select, _) => {
                        pending.push((user, None));
                        continue;
                    }
                    (Opcode::ICmp, _) | (_, "lifetime.start" | "lifetime.end") => continue,
                    (Opcode::Load, _) if user.is_simple() => module.size_of(user.ty()),
                    (Opcode::Store, _) if operand == 1 && user.is_simple() => {
                        module.size_of(user.operand(0).ty())
                    }
                    (_, "memset" | "memcpy")
                        if user.operand(3) == Value::bool(false) && user.operand(0) != user.operand(1) =>
                    {
                        u64::try_from(user.operand(2).as_uint()?).ok()?
                    }
                    _ => return None,
                };
                let access = Access { user, operand, size };
                match offset {
                    Some(offset) => slot.fixed.push((
                        access,
                        offset.checked_add(size).filter(|&end| end <= slot.size).map(|_| offset)?,
                    )),
                    None => slot.computed.push(access),
                }
            }
        }
        let users = FxHashSet::from_iter(
            slot.fixed.iter().map(|it| it.0.user).chain(slot.computed.iter().map(|it| it.user)),
        );
        let copies_to_itself = users.len() < slot.fixed.len() + slot.computed.len();
        (!slot.computed.is_empty() && !copies_to_itself).then_some(slot)
    }

    pub(crate) fn accesses(&self) -> impl Iterator<Item = Access> {
        self.fixed.iter().map(|it| it.0).chain(self.computed.iter().copied())
    }
}

pub(crate) fn is_lifetime_mark(instruction: Value) -> bool {
    intrinsic_name(instruction).is_some_and(|name| name.starts_with("lifetime."))
}

impl Access {
    pub(crate) fn address(self) -> Value {
        self.user.operand(self.operand)
    }

    pub(crate) fn is_write(self) -> bool {
        self.user.is(Opcode::Store) || (self.user.is(Opcode::Call) && self.operand == 0)
    }
}
