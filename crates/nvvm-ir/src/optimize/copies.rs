//! Reads a constant where it lies. MIR copies all of a `const` table to the stack for each `TABLE[i]`; the frames and ptxas's
//! time then grow with the table's size times its uses. LLVM undoes that in release, but not for `for item in TABLE`, whose copy
//! lies behind the iterator's counters.
//!
//! A slot that only this copy writes, and whose address goes nowhere, always holds what the constant does.

use crate::analysis::{Slot, intrinsic_name, is_lifetime_mark};
use crate::llvm::{Builder, Module, Opcode, Type, Value, ValueKind};

pub(crate) fn read_in_place(module: &Module, function: Value) {
    for copy in function.instructions().filter(|&it| is_copy(it)).collect::<Vec<_>>() {
        let (target, mut uses) = (copy.operand(0), Vec::new());
        let slot = if target.is(Opcode::Gep) { target.operand(0) } else { target };
        let Some(table) = whole_variable(copy.operand(1)).filter(|_| slot.is(Opcode::Alloca)) else {
            continue;
        };
        let Some(offset) = offset_of_copy(module, slot, copy) else { continue };
        let fits =
            table.is_immutable() && table.align() >= slot.align() && offset % u64::from(slot.align()) == 0;
        if fits && is_only_read(slot, copy, &mut uses) {
            // The slot's start may now lie before the table's.
            uses.into_iter().for_each(|it| if it.is(Opcode::Gep) { it.drop_promises() } else { it.erase() });
            let start = table.const_cast(Type::ptr());
            slot.replace_with(Builder::before(slot).offset(start, Value::u64(offset.wrapping_neg())));
        }
    }
}

/// Where in a slot a copy lies, if nothing else in the slot is used.
fn offset_of_copy(module: &Module, slot: Value, copy: Value) -> Option<u64> {
    if copy.operand(0) == slot
        && copy.operand(2).as_uint() == Some(module.size_of(slot.allocated_type()).into())
    {
        return Some(0);
    }
    let Slot { fixed, computed, .. } = Slot::of(module, slot)?;
    let &(filler, start) = fixed.iter().find(|it| it.0.user == copy)?;
    let are_inside =
        fixed.iter().all(|&(access, offset)| offset >= start && offset + access.size <= start + filler.size);
    (are_inside && computed.iter().all(|it| it.user.is(Opcode::Load))).then_some(start)
}

fn is_copy(instruction: Value) -> bool {
    intrinsic_name(instruction).is_some_and(|name| name == "memcpy")
        && instruction.operand(3).as_uint() == Some(0)
}

fn whole_variable(address: Value) -> Option<Value> {
    let is_cast = address.kind() == ValueKind::Expr && address.is(Opcode::AddrSpaceCast);
    Some(if is_cast { address.operand(0) } else { address }).filter(|it| it.kind() == ValueKind::Global)
}

/// Lists the offsets from an address, the marks of its lifetime, and the copy that fills it.
fn is_only_read(address: Value, filler: Value, uses: &mut Vec<Value>) -> bool {
    address.users().all(|user| {
        let is_mark = is_lifetime_mark(user);
        uses.extend((user == filler || is_mark || user.is(Opcode::Gep)).then_some(user));
        match user.opcode() {
            Some(Opcode::Load) => user.is_simple(),
            Some(Opcode::Gep) => is_only_read(user, filler, uses),
            _ => user == filler || is_mark || (is_copy(user) && user.operand(0) != address),
        }
    })
}
