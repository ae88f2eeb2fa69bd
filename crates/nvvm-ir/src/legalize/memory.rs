//! Stack slots and accesses that libnvvm lays out wrongly.

use crate::llvm::{Builder, Opcode, Slot, Type, Value};

pub(crate) fn split_unaligned(function: Value) {
    for access in function.instructions().collect::<Vec<_>>() {
        split_if_unaligned(access);
    }
}

/// libnvvm joins stack slots that are used at different times, and keeps the lifetime of only one. A later pass
/// believes that, and lays the joined slot over a live one. So no slot may have a lifetime: ours are dropped, and
/// libnvvm's inliner must not add any.
pub(crate) fn keep_slots_apart(function: Value) {
    if !function.is_kernel() && function.entry_block().instructions().any(|it| it.is(Opcode::Alloca)) {
        function.remove_attr(Slot::Function, "alwaysinline");
        function.add_flags(&["noinline"]);
    }
}

/// When libnvvm splits two such accesses to one address, it can take a part for more aligned than it is.
fn split_if_unaligned(access: Value) {
    let (ty, address) = match access.opcode() {
        Some(Opcode::Load) => (access.ty(), access.operand(0)),
        Some(Opcode::Store) => (access.operand(0).ty(), access.operand(1)),
        _ => return,
    };
    let (size, align) = (ty.bits().div_ceil(8), access.align());
    if align >= size.min(8) || access.is_atomic() {
        return;
    }
    let (b, bits) = (Builder::before(access), Type::int(ty.bits()));
    let stored = access.is(Opcode::Store).then(|| b.reinterpret(access.operand(0), bits));
    let (mut loaded, mut offset) = (None, 0);
    while offset < size {
        let width = align.min(1 << (size - offset).ilog2());
        let (part, shift) = (Type::int(8 * width), bits.constant((8 * offset).into()));
        let at = b.offset(address, Value::u64(offset.into()));
        let piece = match stored {
            Some(value) => b.store(b.resize(b.lshr(value, shift), part, false), at, width),
            None => b.load(part, at, width),
        };
        piece.set_volatile(access.is_volatile());
        if stored.is_none() {
            let placed = b.shl(b.resize(piece, bits, false), shift);
            loaded = Some(loaded.map_or(placed, |below| b.or(below, placed)));
        }
        offset += width;
    }
    match loaded {
        Some(value) => access.replace_with(b.reinterpret(value, ty)),
        None => access.erase(),
    }
}
