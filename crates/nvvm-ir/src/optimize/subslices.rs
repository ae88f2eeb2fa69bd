//! The start and the length of a part of a slice, as in `&all[first..end]`.

use super::fields::is_step;
use crate::analysis::{Flow, Origin, origin};
use crate::llvm::{Builder, Opcode, Type, Value};

/// Counts a start in elements again, where LLVM has made bytes of them to subtract two addresses.
///
/// As an index, the bytes would have to stay below 2^31 for the fast body, and take three instructions in place of one.
pub(crate) fn count_elements(function: Value) {
    let is_in_bytes = |it: &Value| is_step(it) && it.gep_type() == Type::int(8);
    for address in Vec::from_iter(function.instructions().filter(is_in_bytes)) {
        let bytes = address.operand(1);
        let Some(size) = constant_factor(bytes).filter(|_| origin(address) == Origin::Global) else {
            continue;
        };
        if address.is_inbounds() && bytes.is_nsw() {
            let (b, count) = (Builder::before(address), bytes.operand(0));
            let is_forwards = bytes.is_nuw();
            address.replace_with(b.inbounds_gep(
                Type::bytes(size),
                address.operand(0),
                &[count],
                is_forwards,
            ));
        }
    }
}

fn constant_factor(product: Value) -> Option<u64> {
    let constant = || u16::try_from(product.operand(1).as_uint()?).ok();
    let factor =
        match product.opcode().filter(|_| product.is_instruction() && product.ty() == Type::int(64))? {
            Opcode::Mul => constant()?,
            Opcode::Shl => 1u16.checked_shl(constant()?.into())?,
            _ => return None,
        };
    (factor > 1).then_some(factor.into())
}

/// Makes `size` of the length of `size..2 * size`, where that is a power of two and LLVM has made a shift of each end.
pub(crate) fn fold_lengths(function: Value) {
    let shift =
        |end: Value| (end.is_instruction() && end.is(Opcode::Shl)).then(|| (end.operand(0), end.operand(1)));
    for length in Vec::from_iter(function.instructions().filter(|it| it.is(Opcode::Sub))) {
        let Some(((high, count), (low, same))) = shift(length.operand(0)).zip(shift(length.operand(1)))
        else {
            continue;
        };
        if count == same && high.is_constant() && low.is_constant() {
            let b = Builder::before(length);
            let factor = b.sub(high, low);
            length.replace_with(if factor == low {
                length.operand(1)
            } else {
                b.binary(Opcode::Shl, factor, count)
            });
        }
    }
}

/// Gives a start that a loop indexes a type of its own. libnvvm would otherwise add the two indices, in 64 bits and on each trip.
pub(crate) fn keep_starts(function: Value) {
    let flow = Flow::of(function);
    let is_indexed = |it: &Value| is_step(it) && !it.operand(1).is_constant();
    let is_start = |start: &Value| {
        let repeats = |user: Value| flow.loop_of(user.block()).is_some_and(|it| !it.contains(start.block()));
        is_indexed(start) && start.users().filter(is_indexed).any(repeats) && origin(*start) == Origin::Global
    };
    for start in Vec::from_iter(function.instructions().filter(is_start).filter(|it| it.is_inbounds())) {
        let own = Type::structure(&[start.gep_type()], true);
        start.replace_with(Builder::before(start).inbounds_gep(
            own,
            start.operand(0),
            &[start.operand(1)],
            false,
        ));
    }
}
