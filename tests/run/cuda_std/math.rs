//! All of libdevice, and the float methods built on it. The inexact values come from mpmath, at 40 digits.
//@ options: --panics brief

#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::FloatExt;
use cuda_std::intrinsics::{self as c, *};
use cuda_std::prelude::*;

//> functions_f32
//> functions_f64
family! { (T, F, ERROR) in [(f32, "f", 2e-6), (f64, "", 1e-14)] =>
    #[kernel]
    pub unsafe fn [<functions_ T>](_: *mut [u64]) {
        let n = |value: T| opaque(value);
        // SAFETY: every pointer is to a local.
        unsafe {
            each! { (NAME, AT, WANTED, METHODS) in [
                (sqrt, 0.625, 0.7905694150420949, [GpuFloat::sqrt]),
                (rsqrt, 0.625, 1.2649110640673518, [FloatExt::rsqrt]),
                (cbrt, 0.625, 0.8549879733383485, [GpuFloat::cbrt]),
                (rcbrt, 0.625, 1.1696070952851465, [FloatExt::rcbrt]),
                (exp, 0.625, 1.8682459574322223, [GpuFloat::exp]),
                (exp2, 0.625, 1.5422108254079407, [GpuFloat::exp2]),
                (exp10, 0.625, 4.216965034285822, []),
                (expm1, 0.625, 0.8682459574322224, [GpuFloat::exp_m1]),
                (log, 0.625, -0.4700036292457356, [GpuFloat::ln]),
                (log2, 0.625, -0.6780719051126377, [GpuFloat::log2]),
                (log10, 0.625, -0.2041199826559248, [GpuFloat::log10]),
                (log1p, 0.625, 0.4855078157817008, [GpuFloat::ln_1p, FloatExt::log1p]),
                (sin, 0.625, 0.5850972729404622, [GpuFloat::sin]),
                (cos, 0.625, 0.8109631195052179, [GpuFloat::cos]),
                (tan, 0.625, 0.7214844409909045, [GpuFloat::tan]),
                (sinpi, 0.625, 0.9238795325112867, [FloatExt::sinpi]),
                (cospi, 0.625, -0.3826834323650898, [FloatExt::cospi]),
                (asin, 0.625, 0.6751315329370317, [GpuFloat::asin]),
                (acos, 0.625, 0.895664793857865, [GpuFloat::acos]),
                (atan, 0.625, 0.5585993153435624, [GpuFloat::atan]),
                (sinh, 0.625, 0.6664922644566161, [GpuFloat::sinh]),
                (cosh, 0.625, 1.2017536929756063, [GpuFloat::cosh]),
                (tanh, 0.625, 0.5545997223493823, [GpuFloat::tanh]),
                (asinh, 0.625, 0.590143685781959, [GpuFloat::asinh]),
                (atanh, 0.625, 0.7331685343967135, [GpuFloat::atanh]),
                (j0, 0.625, 0.9047022230027635, [FloatExt::j0]),
                (j1, 0.625, 0.297487552361326, [FloatExt::j1]),
                (y0, 0.625, -0.277546966762135, [FloatExt::y0]),
                (y1, 0.625, -1.2171501026500124, [FloatExt::y1]),
                (cyl_bessel_i0, 0.625, 1.1000664643793856, []),
                (cyl_bessel_i1, 0.625, 0.32800917274924984, []),
                (erf, 0.625, 0.623240882188418, [FloatExt::error_function]),
                (erfinv, 0.625, 0.627307347788559, [FloatExt::inv_error_function]),
                (erfc, 0.625, 0.376759117811582, [FloatExt::complementary_error_function]),
                (erfcinv, 0.625, 0.3456171147832066, [FloatExt::inv_complementary_error_function]),
                (erfcx, 0.625, 0.5568138808733625, [FloatExt::scaled_complementary_error_function]),
                (normcdf, 0.625, 0.7340144709512995, [FloatExt::norm_cdf]),
                (normcdfinv, 0.625, 0.31863936396437514, [FloatExt::inv_norm_cdf]),
                (tgamma, 0.625, 1.4345188480905569, [FloatExt::gamma]),
                (lgamma, 0.625, 0.36082949548894017, [FloatExt::log_gamma]),
                (acosh, 1.625, 1.0667324319014355, [GpuFloat::acosh]),
            ] =>
                close!(c::[<NAME F>](n(AT)), WANTED, ERROR);
                each! { METHOD in METHODS => close!(METHOD(n(AT)), WANTED, ERROR); }
            }
            let (x, y) = (n(0.625), n(2.5));
            for found in [[<pow F>](x, y), GpuFloat::powf(x, y)] {
                close!(found, 0.3088161777508183, ERROR);
            }
            for found in [[<atan2 F>](x, -y), GpuFloat::atan2(x, -y)] {
                close!(found, 2.896613990462929, ERROR);
            }
            for found in [[<jn F>](3, y), FloatExt::jn(y, 3)] {
                close!(found, 0.21660039103911352, 10.0 * ERROR);
            }
            for found in [[<yn F>](3, y), FloatExt::yn(y, 3)] {
                close!(found, -0.756055496753671, 10.0 * ERROR);
            }
            close!(GpuFloat::log(n(81.0), n(3.0)), 4.0, ERROR);
            let (mut sin, mut cos) = (0.0, 0.0);
            [<sincos F>](x, &mut sin, &mut cos);
            for (sin, cos) in [(sin, cos), GpuFloat::sin_cos(x)] {
                close!(sin, 0.5850972729404622, ERROR);
                close!(cos, 0.8109631195052179, ERROR);
            }
            [<sincospi F>](x, &mut sin, &mut cos);
            for (sin, cos) in [(sin, cos), FloatExt::sincospi(x)] {
                close!(sin, 0.9238795325112867, ERROR);
                close!(cos, -0.3826834323650898, ERROR);
            }

            let v = [n(2.0), n(-3.0), n(6.0), n(24.0)];
            close!(GpuFloat::hypot(n(3.0), n(-4.0)), 5.0, ERROR);
            each! { (R, POWER) in [("", 1), ("r", -1)] =>
                close!([<R hypot F>](n(3.0), n(-4.0)), GpuFloat::powi(5.0f64, POWER), ERROR);
                close!([<R norm3d F>](v[0], v[1], v[2]), GpuFloat::powi(7.0f64, POWER), ERROR);
                close!([<R norm4d F>](v[0], v[1], v[2], v[3]), GpuFloat::powi(25.0f64, POWER), ERROR);
                close!([<R norm F>](4, v.as_ptr()), GpuFloat::powi(25.0f64, POWER), ERROR);
            }

            let samples = [n(-2.5), n(-0.25), n(0.5), n(3.5)];
            each! { (NAME, METHOD, WANTED) in [
                (floor, floor, [-3.0, -1.0, 0.0, 3.0]), (ceil, ceil, [-2.0, -0.0, 1.0, 4.0]),
                (trunc, trunc, [-2.0, -0.0, 0.0, 3.0]), (round, round, [-3.0, -0.0, 1.0, 4.0]),
                (rint, round_ties_even, [-2.0, -0.0, 0.0, 4.0]), (nearbyint, round_ties_even, [-2.0, -0.0, 0.0, 4.0]),
                (fabs, abs, [2.5, 0.25, 0.5, 3.5]),
            ] =>
                check!((samples.map(|x| [<NAME F>](x)), samples.map(GpuFloat::METHOD)), (WANTED, WANTED));
            }
            check!(samples.map(GpuFloat::fract), [-0.5, -0.25, 0.5, 0.5]);
            check!(samples.map(GpuFloat::signum), [-1.0, -1.0, 1.0, 1.0]);
            check!([n(-2.5), n(0.5), n(3.5), n(T::NAN)].map(FloatExt::saturate), [0.0, 0.5, 1.0, 0.0]);
            check!([[<llrint F>](n(-2.5)), [<llround F>](n(-2.5))], [-2, -3]);
            check!([[<fmin F>](x, y), [<fmax F>](x, y), [<fmin F>](n(T::NAN), y)], [0.625, 2.5, 2.5]);
            check!([[<fdim F>](x, y), [<fdim F>](y, x), [<nextafter F>](y, x)], [0.0, 1.875, T::next_down(2.5)]);
            check!([[<copysign F>](x, -y), GpuFloat::copysign(x, -y)], [-0.625; 2]);
            check!([[<fmod F>](n(-7.0), y), [<remainder F>](n(-7.0), y)], [-2.0, 0.5]);
            check!([GpuFloat::div_euclid(n(-7.0), y), GpuFloat::rem_euclid(n(-7.0), y)], [-3.0, 0.5]);
            check!([[<powi F>](y, 3), GpuFloat::powi(n(2.0), opaque(-3))], [15.625, 0.125]);
            check!([[<ldexp F>](x, 4), [<scalbn F>](x, 4), FloatExt::ldexp(x, 4), FloatExt::scale_by_n(x, 4)], [10.0; 4]);
            check!(([<logb F>](n(-10.0)), [[<ilogb F>](x), FloatExt::unbiased_exp(x)]), (3.0, [-1; 2]));
            // Unfused, the product would round to 1.
            let (above, below) = (n(1.0 + T::EPSILON), n(1.0 - T::EPSILON));
            check!([[<fma F>](above, below, -1.0), GpuFloat::mul_add(above, below, -1.0)], [-T::EPSILON * T::EPSILON; 2]);
            let (mut integer, mut whole) = (0, 0.0);
            check!([([<frexp F>](n(10.0), &mut integer), integer), FloatExt::frexp(n(10.0))], [(0.625, 4); 2]);
            check!(([<modf F>](-y, &mut whole), whole), (-0.5, -2.0));
            check!(([<remquo F>](n(7.0), y, &mut integer), integer), (-0.5, 3));
            check!([<nan F>](c"".as_ptr()).is_nan());
        }
    }
}

// Each result lies between two floats, and is checked with both signs where it can have them.
//> rounding
#[kernel]
pub unsafe fn rounding(_: *mut [u64]) {
    family! { (MODE, INDEX) in [(_rn, 0), (_rz, 1), (_rd, 2), (_ru, 3)] =>
        // SAFETY: none takes a pointer.
        unsafe {
            each! { (T, P, FMAS, THIRD, ROOT) in [
                (f32, f, [fmaf, fmaf_ieee], (f32::from_bits(0x3eaa_aaaa), true), (f32::from_bits(0x3fb5_04f3), false)),
                (f64, d, [fma], (f64::from_bits(0x3fd5_5555_5555_5555), false), (f64::from_bits(0x3ff6_a09e_667f_3bcc), true)),
            ] =>
                // The results for a magnitude just above `low`, and for its negation. `up` says which is nearer.
                let pair = |(low, up): (T, bool)| {
                    let away = [[up, up], [false, false], [false, true], [true, false]][INDEX];
                    [if away[0] { low.next_up() } else { low }, -if away[1] { low.next_up() } else { low }]
                };
                let (signs, small, above) = (opaque([1.0 as T, -1.0]), T::EPSILON * 0.75, 1.0 + T::EPSILON);
                check!(signs.map(|s| [<P add MODE>](s, s * small)), pair((1.0, true)));
                check!(signs.map(|s| [<P sub MODE>](s, -s * small)), pair((1.0, true)));
                check!(signs.map(|s| [<P mul MODE>](s * above, above)), pair((1.0 + 2.0 * T::EPSILON, false)));
                check!(signs.map(|s| [<P div MODE>](s, 3.0)), pair(THIRD));
                check!(signs.map(|s| [<P rcp MODE>](s * 3.0)), pair(THIRD));
                check!([<P sqrt MODE>](opaque(2.0)), pair(ROOT)[0]);
                each! { FMA in FMAS => check!(signs.map(|s| [<FMA MODE>](s, small, s)), pair((1.0, true))); }
            }
            each! { (C, T) in [(float, f32), (double, f64)] =>
                each! { INT in [int, ll] =>
                    check!(opaque([2.75 as T, -2.75]).map(|x| [<C 2 INT MODE>](x)), [[3, -3], [2, -2], [2, -3], [3, -2]][INDEX]);
                }
                each! { INT in [uint, ull] =>
                    check!(opaque([2.75 as T, -2.75]).map(|x| [<C 2 INT MODE>](x)), [[3, 2, 2, 3][INDEX], 0]);
                }
            }
            // `BIG + 3` is halfway between neighbours, of which the upper is even.
            let (above, below) = ([4.0, 2.0, 2.0, 4.0][INDEX], [4.0, 2.0, 4.0, 2.0][INDEX]);
            each! { (NAME, FROM, TO, BIG) in [
                (int2float, i32, f32, 16_777_216), (ll2float, i64, f32, 16_777_216), (double2float, f64, f32, 16_777_216),
                (ll2double, i64, f64, 9_007_199_254_740_992),
            ] =>
                let (from, big) = (opaque(BIG as i64 + 3) as FROM, BIG as i64 as TO);
                check!([[<NAME MODE>](from), [<NAME MODE>](-from)], [big + above as TO, -big - below as TO]);
            }
            check!([[<uint2float MODE>](opaque(16_777_219)), [<ull2float MODE>](opaque(16_777_219))], [16_777_216.0 + above as f32; 2]);
            check!([<ull2double MODE>](opaque((1 << 53) + 3)), (1u64 << 53) as f64 + above as f64);
        }
    }
}

//> integers_and_bits
#[kernel]
pub unsafe fn integers_and_bits(_: *mut [u64]) {
    family! {
        (NAME, ARGUMENTS, WANTED) in [
            (clz, [0x1000], 19), (clzll, [0x1000], 51), (popc, [-0x0fff_ffff], 5), (popcll, [-1 << 56], 8),
            (ffs, [0x50], 5), (ffsll, [1 << 40], 41), (brev, [6], 0x6000_0000), (brevll, [6], 6 << 60),
            (abs, [-5], 5), (llabs, [-5 << 40], 5 << 40),
            (min, [-1, 2], -1), (max, [-1, 2], 2), (umin, [-1, 2], 2), (umax, [-1, 2], -1),
            (llmin, [-1, 2], -1), (llmax, [-1, 2], 2), (ullmin, [-1, 2], 2), (ullmax, [-1, 2], -1),
            (mulhi, [i32::MIN, 6], -3), (umulhi, [i32::MIN, 6], 3), (mul64hi, [i64::MIN, 6], -3), (umul64hi, [i64::MIN, 6], 3),
            (mul24, [0x01ff_ffff, 5], -5), (umul24, [0x0100_0003, 5], 15),
            (hadd, [-7, 2], -3), (rhadd, [-7, 2], -2), (uhadd, [-1, 2], i32::MIN), (urhadd, [-1, 2], i32::MIN + 1),
            (sad, [-3, 4, 10], 17), (usad, [3, -1, 1], -3),
            (byte_perm, [0x3322_1100, 0x7766_5544, 0x7250], 0x7722_5500),
            (int2double_rn, [-7], -7.0), (uint2double_rn, [-1], 4_294_967_295.0),
            (float2half_rn, [1.5], 0x3e00), (half2float, [-0x3f00], -2.5),
            (int_as_float, [0x3fc0_0000], 1.5), (float_as_int, [-0.0], i32::MIN),
            (uint_as_float, [-0x4040_0000], -1.5), (float_as_uint, [1.5], 0x3fc0_0000),
            (longlong_as_double, [0x3ff8 << 48], 1.5), (double_as_longlong, [1.5], 0x3ff8 << 48),
            (hiloint2double, [0x3ff0_0000, 1], 1.0 + f64::EPSILON), (double2hiint, [1.5], 0x3ff8_0000),
            (double2loint, [1.0 + f64::EPSILON], 1), (saturatef, [1.5], 1.0), (frsqrt_rn, [0.25], 2.0), (rcp64h, [4.0], 0.25),
        ] =>
        // SAFETY: none takes a pointer.
        check!(unsafe { NAME(each!(ARGUMENT in ARGUMENTS => opaque(ARGUMENT),)) }, WANTED);
    }
    family! { (T, IS_NAN, INFINITE, FINITE, SIGN) in [(f32, isnanf, isinff, finitef, signbitf), (f64, isnand, isinfd, isfinited, signbitd)] =>
        // SAFETY: as above.
        let classes = opaque([T::NAN, T::NEG_INFINITY, -0.0, 1.0]).map(|x| unsafe { [IS_NAN(x), INFINITE(x), FINITE(x), SIGN(x)] });
        check!(classes.map(|class| class.map(|flag| u8::from(flag != 0))), [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 1, 0]]);
    }
}

//> approximations
#[kernel]
pub unsafe fn approximations(_: *mut [u64]) {
    let (x, mut sin, mut cos) = (opaque(0.625), 0.0, 0.0);
    // SAFETY: the pointers are to locals.
    unsafe {
        family! { (NAME, WANTED) in [
            (sin, 0.5850972729404622), (cos, 0.8109631195052179), (tan, 0.7214844409909045), (tanh, 0.5545997223493823),
            (exp, 1.8682459574322223), (exp10, 4.216965034285822), (log, -0.4700036292457356), (log2, -0.6780719051126377),
            (log10, -0.2041199826559248),
        ] =>
            close!([<fast_ NAME f>](x), WANTED, 5e-4);
        }
        fast_sincosf(x, &mut sin, &mut cos);
        close!(sin, 0.5850972729404622, 1e-5);
        close!(cos, 0.8109631195052179, 1e-5);
        close!(fast_powf(x, 2.5), 0.3088161777508183, 1e-5);
        close!(fast_fdividef(x, 2.5), 0.25, 1e-6);
    }
}
