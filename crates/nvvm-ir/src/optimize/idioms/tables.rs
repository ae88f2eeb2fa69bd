//! Takes the entry of a tiny constant table out of one number that holds them all, and not from memory.

use crate::analysis::{Origin, origin, table_bytes};
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::optimize::fields::is_step;

pub(crate) fn to_shifts(module: &Module, function: Value) {
    let is_load = |it: &Value| it.is(Opcode::Load) && it.is_simple() && it.ty().is_int();
    Vec::from_iter(function.instructions().filter(is_load)).into_iter().for_each(|it| _ = shift(module, it));
}

fn shift(module: &Module, load: Value) -> Option<()> {
    let (address, size) = (load.operand(0), module.size_of(load.ty()) as usize);
    if !is_step(&address)
        || size > 8
        || load.ty().bits() as usize != 8 * size
        || module.size_of(address.gep_type()) != size as u64
    {
        return None;
    }
    // A table that the user has put in constant memory stays there.
    let bytes = table_bytes(address.operand(0), 32 * size).filter(|_| origin(address) == Origin::Global)?;
    let entry = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    let entries = Vec::from_iter(bytes.chunks_exact(size).map(entry));
    let width = entries.iter().max()?.checked_ilog2()? + 1;
    let bits = Some(width * entries.len() as u32).filter(|&it| it <= 64 && width <= 32)?;
    let (b, ty) = (Builder::before(load), Type::int(bits.next_multiple_of(32)));
    let all = entries.iter().rfold(0, |high, &entry| high << width | u128::from(entry));
    let count = b.mul(b.resize(address.operand(1), Type::int(32), false), Value::u32(width));
    let low = b.resize(b.lshr(ty.constant(all), b.resize(count, ty, false)), Type::int(32), false);
    load.replace_with(b.resize(b.and(low, Value::u32(u32::MAX >> (32 - width))), load.ty(), false));
    Some(())
}
