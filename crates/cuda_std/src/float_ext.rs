//! [`FloatExt`]: the functions of libdevice that `std` lacks, as methods.

use cuda_std_macros::family;

use crate::intrinsics;

family! {
    UNARY in [[
        (cospi, cospi, ["cospif"], "The cosine of `self * π`."),
        (sinpi, sinpi, ["sinpif"], "The sine of `self * π`."),
        (error_function, erf, ["erf", "erff"], "The error function, erf."),
        (inv_error_function, erfinv, ["erfinv", "erfinvf"], "The inverse of erf."),
        (complementary_error_function, erfc, ["erfc", "erfcf"], "`1 - erf(self)`, erfc."),
        (inv_complementary_error_function, erfcinv, ["erfcinv", "erfcinvf"], "The inverse of erfc."),
        (scaled_complementary_error_function, erfcx, ["erfcx", "erfcxf"], "`exp(self²) * erfc(self)`."),
        (j0, j0, ["j0f"], "The Bessel function of the first kind, of order 0."),
        (j1, j1, ["j1f"], "The Bessel function of the first kind, of order 1."),
        (y0, y0, ["y0f"], "The Bessel function of the second kind, of order 0."),
        (y1, y1, ["y1f"], "The Bessel function of the second kind, of order 1."),
        (log_gamma, lgamma, ["lgamma", "lgammaf"], "The natural logarithm of the gamma function's absolute value."),
        (gamma, tgamma, ["tgamma", "tgammaf"], "The gamma function."),
        (log1p, log1p, ["log1pf"], "`ln(1 + self)`, accurate near zero."),
        (norm_cdf, normcdf, ["normcdf", "normcdff"], "The standard normal distribution function."),
        (inv_norm_cdf, normcdfinv, ["normcdfinv", "normcdfinvf"], "The inverse of the standard normal distribution function."),
        (rcbrt, rcbrt, ["rcbrtf"], "One over the cube root."),
        (rsqrt, rsqrt, ["rsqrtf"], "One over the square root."),
    ]],
    WITH_INTEGER in [[
        (jn, jn, (n, self), ["jnf"], "The Bessel function of the first kind, of order `n`."),
        (yn, yn, (n, self), ["ynf"], "The Bessel function of the second kind, of order `n`."),
        (ldexp, ldexp, (self, n), ["ldexpf"], "`self * 2ⁿ`."),
        (scale_by_n, scalbn, (self, n), ["scalbn", "scalbnf"], "`self * 2ⁿ`."),
    ]] =>

    /// Special functions of `f32` and `f64`, from libdevice. They run only on the GPU.
    pub trait FloatExt: Sized + crate::device::Sealed {
        each! { (NAME, C, CUDA, DOC) in UNARY =>
            #[doc = DOC]
            each!(ALIAS in CUDA => #[doc(alias = ALIAS)])
            fn NAME(self) -> Self;
        }
        each! { (NAME, C, ARGS, CUDA, DOC) in WITH_INTEGER =>
            #[doc = DOC]
            each!(ALIAS in CUDA => #[doc(alias = ALIAS)])
            fn NAME(self, n: i32) -> Self;
        }
        /// `self` clamped to `0.0..=1.0`. NaN gives 0.
        #[doc(alias = "__saturatef")]
        fn saturate(self) -> Self;
        /// A fraction of magnitude in `0.5..1.0`, and the power of two that scales it to `self`.
        #[doc(alias = "frexpf")]
        fn frexp(self) -> (Self, i32);
        /// The exponent of the greatest power of two that is no more than `self`'s magnitude.
        #[doc(alias("ilogb", "ilogbf"))]
        fn unbiased_exp(self) -> i32;
        /// The sine and the cosine of `self * π`.
        #[doc(alias = "sincospif")]
        fn sincospi(self) -> (Self, Self);
    }

    each! { (T, SUFFIX) in [(f32, "f"), (f64, "")] =>
        impl FloatExt for T {
            each! { (NAME, C) in UNARY =>
                #[inline(always)]
                fn NAME(self) -> Self {
                    // SAFETY: it takes no pointer.
                    unsafe { intrinsics::[<C SUFFIX>](self) }
                }
            }
            each! { (NAME, C, ARGS) in WITH_INTEGER =>
                #[inline(always)]
                fn NAME(self, n: i32) -> Self {
                    // SAFETY: it takes no pointer.
                    unsafe { intrinsics::[<C SUFFIX>] ARGS }
                }
            }

            #[inline(always)]
            fn saturate(self) -> Self {
                if self > 0.0 { self.min(1.0) } else { 0.0 }
            }

            #[inline(always)]
            fn frexp(self) -> (Self, i32) {
                let mut exponent = 0;
                // SAFETY: the pointer is to a local.
                (unsafe { intrinsics::[<frexp SUFFIX>](self, &mut exponent) }, exponent)
            }

            #[inline(always)]
            fn unbiased_exp(self) -> i32 {
                // SAFETY: it takes no pointer.
                unsafe { intrinsics::[<ilogb SUFFIX>](self) }
            }

            #[inline(always)]
            fn sincospi(self) -> (Self, Self) {
                let (mut sin, mut cos) = (0.0, 0.0);
                // SAFETY: both pointers are to locals.
                unsafe { intrinsics::[<sincospi SUFFIX>](self, &mut sin, &mut cos) };
                (sin, cos)
            }
        }
    }
}
