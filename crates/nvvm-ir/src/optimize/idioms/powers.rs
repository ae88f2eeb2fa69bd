//! Multiplies `powi` out if its exponent is a constant. libdevice's loop would stay a loop.

use crate::analysis::intrinsic_name;
use crate::llvm::{Builder, Opcode, Value};

pub(crate) fn expand(function: Value) {
    let is_power = |call: &Value| intrinsic_name(*call).is_some_and(|name| name == "powi");
    for call in function.instructions().filter(is_power).collect::<Vec<_>>() {
        let Some(exponent) = call.operand(1).as_int().filter(|_| call.ty().bits() >= 32) else { continue };
        // The same products as in libdevice and on the host: the squares that the exponent's bits pick, from the least.
        let (b, one) = (Builder::before(call), call.ty().real(1.0));
        let (mut square, mut product, mut bits) = (call.operand(0), None, exponent.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                product = Some(product.map_or(square, |product| b.binary(Opcode::FMul, product, square)));
            }
            (square, bits) = (b.binary(Opcode::FMul, square, square), bits >> 1);
        }
        let product = product.unwrap_or(one);
        call.replace_with(if exponent < 0 { b.binary(Opcode::FDiv, one, product) } else { product });
    }
}
