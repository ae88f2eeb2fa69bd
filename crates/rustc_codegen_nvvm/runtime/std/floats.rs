//! The float methods that std adds to core's.

use core::intrinsics as i;

/// Adds methods, each given as its signature and the expression that it stands for.
macro_rules! methods {
    ($float:ident: $($(@$const:tt)? $name:ident($this:ident $(, $arg:ident: $ty:ty)*) $(-> $result:ty)? = $body:expr;)*) => {
        impl $float {$(
            #[inline]
            #[rustc_allow_incoherent_impl]
            pub $($const)? fn $name($this $(, $arg: $ty)*) -> methods!(@result $($result)?) {
                $body
            }
        )*}
    };
    (@result) => { Self };
    (@result $result:ty) => { $result };
}

/// Adds methods that libdevice has under another name.
macro_rules! from_libdevice {
    ($float:ident, $suffix:literal: $($name:ident($($arg:ident)?) = $function:literal;)*) => {
        methods!($float: $($name(self $(, $arg: $float)?) = {
            unsafe extern "C" {
                #[link_name = concat!("__nv_", $function, $suffix)]
                safe fn function(x: $float $(, $arg: $float)?) -> $float;
            }
            function(self $(, $arg)?)
        };)*);
    };
}

macro_rules! single_and_double {
    ($float:ident, $suffix:literal, $pow:ident $exp:ident $exp2:ident $ln:ident $log2:ident $log10:ident $sin:ident $cos:ident) => {
        methods! { $float:
            @const floor(self) = core::$float::math::floor(self);
            @const ceil(self) = core::$float::math::ceil(self);
            @const round(self) = core::$float::math::round(self);
            @const round_ties_even(self) = core::$float::math::round_ties_even(self);
            @const trunc(self) = core::$float::math::trunc(self);
            @const fract(self) = core::$float::math::fract(self);
            @const mul_add(self, a: Self, b: Self) = core::$float::math::mul_add(self, a, b);
            div_euclid(self, divisor: Self) = core::$float::math::div_euclid(self, divisor);
            rem_euclid(self, divisor: Self) = core::$float::math::rem_euclid(self, divisor);
            powi(self, n: i32) = core::$float::math::powi(self, n);
            sqrt(self) = core::$float::math::sqrt(self);
            powf(self, n: Self) = i::$pow(self, n);
            exp(self) = i::$exp(self);
            exp2(self) = i::$exp2(self);
            ln(self) = i::$ln(self);
            log2(self) = i::$log2(self);
            log10(self) = i::$log10(self);
            sin(self) = i::$sin(self);
            cos(self) = i::$cos(self);
            log(self, base: Self) = self.ln() / base.ln();
            sin_cos(self) -> (Self, Self) = (self.sin(), self.cos());
        }
        from_libdevice! { $float, $suffix:
            abs_sub(other) = "fdim"; cbrt() = "cbrt"; hypot(other) = "hypot"; tan() = "tan"; asin() = "asin";
            acos() = "acos"; atan() = "atan"; atan2(other) = "atan2"; exp_m1() = "expm1"; ln_1p() = "log1p";
            sinh() = "sinh"; cosh() = "cosh"; tanh() = "tanh"; asinh() = "asinh"; acosh() = "acosh";
            atanh() = "atanh"; gamma() = "tgamma"; erf() = "erf"; erfc() = "erfc";
        }
    };
}

single_and_double!(f32, "f", powf32 expf32 exp2f32 logf32 log2f32 log10f32 sinf32 cosf32);
single_and_double!(f64, "", powf64 expf64 exp2f64 logf64 log2f64 log10f64 sinf64 cosf64);

macro_rules! through_f32 {
    ($($name:ident($($arg:ident)?))*) => {
        methods!(f16: $($name(self $(, $arg: f16)?) = (self as f32).$name($($arg as f32)?) as f16;)*);
    };
}

through_f32! {
    powf(n) exp() exp2() ln() log(base) log2() log10() hypot(other) sin() cos() tan() asin() acos() atan()
    atan2(other) exp_m1() ln_1p() sinh() cosh() tanh() asinh() acosh() atanh() gamma() erf() erfc()
}
methods!(f16: sin_cos(self) -> (Self, Self) = (self.sin(), self.cos()););
