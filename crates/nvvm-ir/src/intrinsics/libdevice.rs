//! The part of libdevice that stands in for C's maths library.

use crate::llvm::{Type, TypeKind};

/// The start of every libdevice name.
pub const PREFIX: &str = "__nv_";

const UNARY: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
    j0 j1 lgamma log log10 log1p log2 rint round sin sinh sqrt tan tanh tgamma trunc y0 y1";
const BINARY: &str = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder";

/// libdevice's name for the C function `name` (`sin`, `sinf`), if it has one with this signature.
pub fn for_c_function(name: &str, signature: Type) -> Option<String> {
    let (float, params) = (signature.result(), signature.params());
    let base = match float.kind() {
        TypeKind::Float => name.strip_suffix('f')?,
        TypeKind::Double => name,
        _ => return None,
    };
    let known = match params.len() {
        1 => UNARY,
        2 => BINARY,
        3 => "fma",
        _ => return None,
    };
    let matches = params.iter().all(|&param| param == float) && known.split(' ').any(|known| known == base);
    matches.then(|| format!("{PREFIX}{name}"))
}

/// The `f64` function behind LLVM's intrinsic `llvm.{name}`, if only libdevice can compute it.
pub fn for_intrinsic(name: &str) -> Option<&str> {
    let needs_it =
        "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow powi ldexp round";
    needs_it.split(' ').any(|known| known == name).then_some(name)
}
