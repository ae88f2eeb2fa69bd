//! [`FloatExt`]: the functions of libdevice that `std` lacks, as methods.

use cuda_std_macros::family;

use crate::intrinsics;

family! {
    UNARY in [[
        (cospi, cospi, "The cosine of `self * π`."),
        (sinpi, sinpi, "The sine of `self * π`."),
        (error_function, erf, "The error function, erf."),
        (inv_error_function, erfinv, "The inverse of erf."),
        (complementary_error_function, erfc, "`1 - erf(self)`, erfc."),
        (inv_complementary_error_function, erfcinv, "The inverse of erfc."),
        (scaled_complementary_error_function, erfcx, "`exp(self²) * erfc(self)`."),
        (j0, j0, "The Bessel function of the first kind, of order 0."),
        (j1, j1, "The Bessel function of the first kind, of order 1."),
        (y0, y0, "The Bessel function of the second kind, of order 0."),
        (y1, y1, "The Bessel function of the second kind, of order 1."),
        (log_gamma, lgamma, "The natural logarithm of the gamma function's absolute value."),
        (gamma, tgamma, "The gamma function."),
        (log1p, log1p, "`ln(1 + self)`, accurate near zero."),
        (norm_cdf, normcdf, "The standard normal distribution function."),
        (inv_norm_cdf, normcdfinv, "The inverse of the standard normal distribution function."),
        (rcbrt, rcbrt, "One over the cube root."),
        (rsqrt, rsqrt, "One over the square root."),
    ]],
    WITH_INTEGER in [[
        (jn, jn, (n, self), "The Bessel function of the first kind, of order `n`."),
        (yn, yn, (n, self), "The Bessel function of the second kind, of order `n`."),
        (ldexp, ldexp, (self, n), "`self * 2ⁿ`."),
        (scale_by_n, scalbn, (self, n), "`self * 2ⁿ`."),
    ]] =>

    /// Special functions of `f32` and `f64`, from libdevice. They run only on the GPU.
    pub trait FloatExt: Sized + crate::device::Sealed {
        each! { (NAME, C, DOC) in UNARY =>
            #[doc = DOC]
            fn NAME(self) -> Self;
        }
        each! { (NAME, C, ARGS, DOC) in WITH_INTEGER =>
            #[doc = DOC]
            fn NAME(self, n: i32) -> Self;
        }
        /// `self` clamped to `0.0..=1.0`. NaN gives 0.
        fn saturate(self) -> Self;
        /// A fraction of magnitude in `0.5..1.0`, and the power of two that scales it to `self`.
        fn frexp(self) -> (Self, i32);
        /// The exponent of the greatest power of two that is no more than `self`'s magnitude.
        fn unbiased_exp(self) -> i32;
        /// The sine and the cosine of `self * π`.
        fn sincospi(self) -> (Self, Self);
    }

    each! { (T, SUFFIX) in [(f32, "f"), (f64, "")] =>
        impl FloatExt for T {
            each! { (NAME, C, DOC) in UNARY =>
                #[inline(always)]
                fn NAME(self) -> Self {
                    // SAFETY: it takes no pointer.
                    unsafe { intrinsics::[<C SUFFIX>](self) }
                }
            }
            each! { (NAME, C, ARGS, DOC) in WITH_INTEGER =>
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
