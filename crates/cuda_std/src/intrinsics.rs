//! All of libdevice, NVIDIA's math library, under its names without `__nv_`.
//!
//! [`GpuFloat`](crate::GpuFloat) and [`FloatExt`](crate::FloatExt) are the safe way to most of it. NVIDIA's
//! libdevice User's Guide gives each function's error bound. A name ending in `f` is for `f32`. The suffixes
//! `_rn`, `_rz`, `_rd` and `_ru` round to nearest, towards zero, down and up. Every integer is signed, as in
//! Rust-CUDA: a function on unsigned numbers, such as `umulhi`, takes and returns their bits.
//!
//! # Safety
//! A pointer argument must be valid for the values that the function reads or writes. The functions without
//! one have no conditions, and are `unsafe` only as foreign functions.

use cuda_std_macros::family;

macro_rules! libdevice {
    ($name:ident($($arg:ident: $ty:ty),*) $(-> $ret:ty)?: $($doc:literal),+) => {
        import! {
            #[doc = concat!($($doc),+, ".")]
            pub fn $name($($arg: $ty),*) $(-> $ret)? = concat!("__nv_", stringify!($name));
        }
    };
}

family! { (T, F) in [(f32, "f"), (f64, "")] =>
    each! {
        (NAME, DOC) in [
            (floor, "Rounds down"), (ceil, "Rounds up"), (trunc, "Rounds towards zero"),
            (round, "Rounds halves away from zero"), (rint, "Rounds halves to even"),
            (nearbyint, "Rounds halves to even"), (fabs, "The absolute value"),
            (sqrt, "The square root"), (rsqrt, "One over the square root"),
            (cbrt, "The cube root"), (rcbrt, "One over the cube root"),
            (exp, "e to the power `x`"), (exp2, "2 to the power `x`"), (exp10, "10 to the power `x`"),
            (expm1, "`exp(x) - 1`"), (log, "The natural logarithm"), (log2, "The logarithm to base 2"),
            (log10, "The logarithm to base 10"), (log1p, "`log(1 + x)`"), (logb, "The unbiased exponent"),
            (sin, "The sine"), (cos, "The cosine"), (tan, "The tangent"),
            (sinpi, "The sine of `x * π`"), (cospi, "The cosine of `x * π`"),
            (asin, "The arcsine"), (acos, "The arccosine"), (atan, "The arctangent"),
            (sinh, "The hyperbolic sine"), (cosh, "The hyperbolic cosine"), (tanh, "The hyperbolic tangent"),
            (asinh, "The inverse of `sinh`"), (acosh, "The inverse of `cosh`"), (atanh, "The inverse of `tanh`"),
            (j0, "Bessel's J of order 0"), (j1, "Bessel's J of order 1"),
            (y0, "Bessel's Y of order 0"), (y1, "Bessel's Y of order 1"),
            (cyl_bessel_i0, "Bessel's I of order 0"), (cyl_bessel_i1, "Bessel's I of order 1"),
            (erf, "The error function"), (erfinv, "The inverse of `erf`"), (erfc, "`1 - erf(x)`"),
            (erfcinv, "The inverse of `erfc`"), (erfcx, "`exp(x²) * erfc(x)`"),
            (normcdf, "The standard normal distribution function"), (normcdfinv, "The inverse of `normcdf`"),
            (tgamma, "The gamma function"), (lgamma, "`log(fabs(tgamma(x)))`"),
        ] =>
        libdevice!([<NAME F>](x: T) -> T: DOC);
    }
    each! {
        (NAME, DOC) in [
            (fmin, "The lesser, ignoring a NaN"), (fmax, "The greater, ignoring a NaN"),
            (fdim, "`x - y`, or 0 if that is negative"), (copysign, "`x` with the sign of `y`"),
            (nextafter, "The neighbour of `x` towards `y`"), (atan2, "The angle of the point `(y, x)`"),
            (pow, "`x` to the power `y`"), (hypot, "The length of `(x, y)`"), (rhypot, "One over `hypot`"),
            (fmod, "`x % y`"), (remainder, "`x` less the nearest multiple of `y`"),
        ] =>
        libdevice!([<NAME F>](x: T, y: T) -> T: DOC);
    }
    each! { (R, DOC) in [("", "The length of "), ("r", "One over the length of ")] =>
        libdevice!([<R norm3d F>](x: T, y: T, z: T) -> T: DOC, "`(x, y, z)`");
        libdevice!([<R norm4d F>](x: T, y: T, z: T, w: T) -> T: DOC, "`(x, y, z, w)`");
        libdevice!([<R norm F>](count: i32, values: *const T) -> T: DOC, "a vector of `count` values");
    }
    libdevice!([<fma F>](x: T, y: T, z: T) -> T: "`x * y + z`, rounded once");
    libdevice!([<powi F>](x: T, n: i32) -> T: "`x` to the power `n`");
    libdevice!([<ldexp F>](x: T, n: i32) -> T: "`x * 2ⁿ`");
    libdevice!([<scalbn F>](x: T, n: i32) -> T: "`x * 2ⁿ`");
    libdevice!([<jn F>](n: i32, x: T) -> T: "Bessel's J of order `n`");
    libdevice!([<yn F>](n: i32, x: T) -> T: "Bessel's Y of order `n`");
    libdevice!([<ilogb F>](x: T) -> i32: "The unbiased exponent");
    libdevice!([<llrint F>](x: T) -> i64: "Rounds halves to even");
    libdevice!([<llround F>](x: T) -> i64: "Rounds halves away from zero");
    libdevice!([<nan F>](tag: *const core::ffi::c_char) -> T: "A quiet NaN. `tag` is a C string");
    libdevice!([<sincos F>](x: T, sin: *mut T, cos: *mut T): "The sine and the cosine");
    libdevice!([<sincospi F>](x: T, sin: *mut T, cos: *mut T): "The sine and the cosine of `x * π`");
    libdevice!([<frexp F>](x: T, exponent: *mut i32) -> T: "Splits into a fraction and a power of two");
    libdevice!([<modf F>](x: T, integer: *mut T) -> T: "Splits into a fraction and an integer");
    libdevice!([<remquo F>](x: T, y: T, quotient: *mut i32) -> T: "`remainder`, with the quotient's low bits");
}

family! { (MODE, HOW) in [(_rn, "to nearest"), (_rz, "towards zero"), (_rd, "down"), (_ru, "up")] =>
    each! { (T, P) in [(f32, f), (f64, d)] =>
        each! { (NAME, DOC) in [(add, "`x + y`"), (sub, "`x - y`"), (mul, "`x * y`"), (div, "`x / y`")] =>
            libdevice!([<P NAME MODE>](x: T, y: T) -> T: DOC, ", rounded ", HOW, " and never fused");
        }
        libdevice!([<P rcp MODE>](x: T) -> T: "`1 / x`, rounded ", HOW);
        libdevice!([<P sqrt MODE>](x: T) -> T: "The square root, rounded ", HOW);
    }
    libdevice!([<fma MODE>](x: f64, y: f64, z: f64) -> f64: "`x * y + z`, rounded once, ", HOW);
    libdevice!([<fmaf MODE>](x: f32, y: f32, z: f32) -> f32: "`x * y + z`, rounded once, ", HOW);
    libdevice!([<fmaf_ieee MODE>](x: f32, y: f32, z: f32) -> f32: "`x * y + z`, never flushed, rounded ", HOW);
    each! { (C, T) in [(float, f32), (double, f64)], (INT, I) in [(int, i32), (uint, i32), (ll, i64), (ull, i64)] =>
        libdevice!([<C 2 INT MODE>](x: T) -> I: "Converts, saturating and rounding ", HOW);
    }
    each! {
        (NAME, FROM, TO) in [
            (int2float, i32, f32), (uint2float, i32, f32), (ll2float, i64, f32), (ull2float, i64, f32),
            (ll2double, i64, f64), (ull2double, i64, f64), (double2float, f64, f32),
        ] =>
        libdevice!([<NAME MODE>](x: FROM) -> TO: "Converts, rounding ", HOW);
    }
}

family! {
    (NAME, FROM, TO, DOC) in [
        (clz, i32, i32, "The leading zeros"), (clzll, i64, i32, "The leading zeros"),
        (popc, i32, i32, "The bits set"), (popcll, i64, i32, "The bits set"),
        (ffs, i32, i32, "The lowest set bit's place, from 1; else 0"),
        (ffsll, i64, i32, "The lowest set bit's place, from 1; else 0"),
        (brev, i32, i32, "Reverses the bits"), (brevll, i64, i64, "Reverses the bits"),
        (abs, i32, i32, "The absolute value"), (llabs, i64, i64, "The absolute value"),
        (int2double_rn, i32, f64, "Converts exactly"), (uint2double_rn, i32, f64, "Converts exactly"),
        (float2half_rn, f32, i16, "The bits of the nearest `f16`"), (half2float, i16, f32, "Widens an `f16`'s bits"),
        (int_as_float, i32, f32, "The same bits"), (float_as_int, f32, i32, "The same bits"),
        (uint_as_float, i32, f32, "The same bits"), (float_as_uint, f32, i32, "The same bits"),
        (longlong_as_double, i64, f64, "The same bits"), (double_as_longlong, f64, i64, "The same bits"),
        (double2loint, f64, i32, "The low 32 bits"), (double2hiint, f64, i32, "The high 32 bits"),
        (isnanf, f32, i32, "Not zero for a NaN"), (isnand, f64, i32, "Not zero for a NaN"),
        (isinff, f32, i32, "Not zero for an infinity"), (isinfd, f64, i32, "Not zero for an infinity"),
        (finitef, f32, i32, "Not zero if finite"), (isfinited, f64, i32, "Not zero if finite"),
        (signbitf, f32, i32, "Not zero if the sign bit is set"), (signbitd, f64, i32, "Not zero if the sign bit is set"),
        (saturatef, f32, f32, "Clamps to `0.0..=1.0`"), (frsqrt_rn, f32, f32, "One over the square root, to nearest"),
        (rcp64h, f64, f64, "A rough `1 / x`, from the high 32 bits"),
        (fast_sinf, f32, f32, "A rough sine"), (fast_cosf, f32, f32, "A rough cosine"),
        (fast_tanf, f32, f32, "A rough tangent"), (fast_tanhf, f32, f32, "A rough hyperbolic tangent"),
        (fast_expf, f32, f32, "A rough `exp`"), (fast_exp10f, f32, f32, "A rough `exp10`"),
        (fast_logf, f32, f32, "A rough `log`"), (fast_log2f, f32, f32, "A rough `log2`"),
        (fast_log10f, f32, f32, "A rough `log10`"),
    ] =>
    libdevice!(NAME(x: FROM) -> TO: DOC);
}

family! {
    (NAME, T, DOC) in [
        (min, i32, "The lesser"), (umin, i32, "The lesser"), (llmin, i64, "The lesser"), (ullmin, i64, "The lesser"),
        (max, i32, "The greater"), (umax, i32, "The greater"), (llmax, i64, "The greater"), (ullmax, i64, "The greater"),
        (mulhi, i32, "The product's high half"), (umulhi, i32, "The product's high half"),
        (mul64hi, i64, "The product's high half"), (umul64hi, i64, "The product's high half"),
        (mul24, i32, "The product of the low 24 bits"), (umul24, i32, "The product of the low 24 bits"),
        (hadd, i32, "The mean, rounded down"), (uhadd, i32, "The mean, rounded down"),
        (rhadd, i32, "The mean, rounded up"), (urhadd, i32, "The mean, rounded up"),
        (fast_fdividef, f32, "A rough `x / y`"), (fast_powf, f32, "A rough `x` to the power `y`"),
    ] =>
    libdevice!(NAME(x: T, y: T) -> T: DOC);
}

libdevice!(sad(x: i32, y: i32, z: i32) -> i32: "`|x - y| + z`");
libdevice!(usad(x: i32, y: i32, z: i32) -> i32: "`|x - y| + z`");
libdevice!(byte_perm(x: i32, y: i32, selector: i32) -> i32: "Four of the eight bytes, one for each low nibble");
libdevice!(hiloint2double(high: i32, low: i32) -> f64: "The `f64` with these two halves");
libdevice!(fast_sincosf(x: f32, sin: *mut f32, cos: *mut f32): "A rough sine and cosine");
