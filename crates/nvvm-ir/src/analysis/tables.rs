//! What a load from a constant table can give.

use super::Interval;
use crate::llvm::{Opcode, Type, TypeKind, Value, ValueKind};

/// The most bytes that are looked through.
const LARGEST: usize = 1024;

/// The interval of all the entries that an address can reach, or of one field of them.
pub(super) fn entries(load: Value) -> Option<Interval> {
    let width = Some(load.ty().bits() as usize / 8)
        .filter(|it| load.is_simple() && it * 8 == load.ty().bits() as usize)?;
    // The address is `offset` modulo `stride`. That is a power of two, so it holds even if a product wraps.
    let (mut address, mut offset, mut stride) = (load.operand(0), 0usize, LARGEST);
    while address.kind() != ValueKind::Global {
        match address.opcode()? {
            Opcode::AddrSpaceCast => {}
            Opcode::Gep if address.operand_count() == 2 => {
                let size = size_of(address.gep_type()).filter(|&it| it > 0)?;
                match address.operand(1).as_int() {
                    Some(index) => offset = offset.wrapping_add((index as usize).wrapping_mul(size)),
                    None => stride = stride.min(1 << size.trailing_zeros()),
                }
            }
            _ => return None,
        }
        address = address.operand(0);
    }
    let bytes = table_bytes(address, LARGEST)?;
    let numbers = bytes.windows(width).skip(offset % stride).step_by(stride);
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    numbers.map(number).map(|it| Interval::new(it, it)).reduce(Interval::join)
}

/// The bytes of the constant that starts at an address, if it has no more than so many.
pub(crate) fn table_bytes(mut address: Value, most: usize) -> Option<Vec<u8>> {
    while address.is(Opcode::AddrSpaceCast) {
        address = address.operand(0);
    }
    let is_fixed = address.kind() == ValueKind::Global && address.is_immutable() && !address.is_set_by_host();
    let contents = is_fixed.then(|| address.initializer())??;
    contents.as_bytes().filter(|it| it.len() <= most).map(|it| it.to_vec())
}

/// The size of the types that address a table of integers.
fn size_of(ty: Type) -> Option<usize> {
    match ty.kind() {
        TypeKind::Array => size_of(ty.element())?.checked_mul(ty.count() as usize),
        _ => (ty.is_int() && matches!(ty.bits(), 8 | 16 | 32 | 64)).then(|| ty.bits() as usize / 8),
    }
}
