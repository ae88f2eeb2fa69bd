//! Arithmetic, comparisons, rounding and casts of every float type have the CPU's bits.

//@ program

#![allow(clippy::excessive_precision, reason = "macros write the same code for every type")]
#![feature(f16, f128, float_minimum_maximum)]

#[path = "../auxiliary/digest.rs"]
mod digest;

use digest::*;

const VALUES: [f64; 26] = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    1.0,
    -1.0,
    1.5,
    2.5,
    -2.5,
    0.1,
    0.499_999_97,
    300.0,
    65504.0,
    6e-8,
    1e-40,
    5e-324,
    2_147_483_648.0,
    4_294_967_296.0,
    -9.223_372_036_854_775_808e18,
    1.844_674_407_370_955_2e19,
    1.267_650_600_228_229_4e30,
    1e40,
    -1e300,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

macro_rules! operations {
    ($($float:ident)*) => {$({
        let values = opaque(VALUES).map(|value| value as $float);
        // The bits of a NaN that arithmetic makes are unspecified.
        fn bits(x: $float) -> u128 {
            if x.is_nan() { 1 } else { u128::from(x.to_bits()) << 1 | u128::from(x.is_sign_negative()) }
        }
        let unary = |name: &str, f: fn($float) -> u128| {
            show(&format!("{} {name}", stringify!($float)), &|digest| values.iter().for_each(|&a| digest.add(f(a))));
        };
        let binary = |name: &str, f: fn($float, $float) -> $float| {
            show(&format!("{} {name}", stringify!($float)), &|digest| {
                values.iter().for_each(|&a| values.iter().for_each(|&b| digest.add(bits(f(a, b)))));
            });
        };
        unary("floor", |a| bits(a.floor()));
        unary("ceil", |a| bits(a.ceil()));
        unary("trunc", |a| bits(a.trunc()));
        unary("round", |a| bits(a.round()));
        unary("round_ties_even", |a| bits(a.round_ties_even()));
        unary("sqrt", |a| bits(a.sqrt()));
        unary("rem by powers of two", |a| bits(a % 1.0) ^ bits(a % 8.0) << 1 ^ bits(a.rem_euclid(2.0)) << 2);
        unary("classes", |a| {
            let classes = [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_subnormal(), a == 0.0];
            classes.iter().fold(a.classify() as u128, |all, &class| all << 1 | u128::from(class))
        });
        unary("sign of NaN", |_| {
            let nan = opaque(<$float>::from_bits(<$float>::NAN.to_bits() | 5));
            u128::from((-nan).to_bits() ^ (-nan).abs().to_bits() >> 1 ^ nan.copysign(-1.0).to_bits() >> 2)
        });
        unary("to narrow integers", |a| u128::from(a as u8) << 48 | u128::from(a as i8 as u8) << 32 | u128::from(a as u16) << 16 | u128::from(a as i16 as u16));
        unary("to 32 bits", |a| u128::from(a as u32) << 32 | u128::from(a as i32 as u32));
        unary("to 64 bits", |a| u128::from(a as u64) << 64 | u128::from(a as i64 as u64));
        unary("to u128", |a| a as u128);
        unary("to i128", |a| a as i128 as u128);
        unary("through integers", |a| bits(a as i128 as $float) ^ bits(a as u64 as $float) >> 1 ^ bits(a as i32 as $float) >> 2);
        unary("through floats", |a| bits(a as f16 as $float) ^ bits(a as f32 as $float) >> 1 ^ bits(a as f128 as $float) >> 2);
        binary("add", |a, b| a + b);
        binary("sub", |a, b| a - b);
        binary("mul", |a, b| a * b);
        binary("div", |a, b| a / b);
        binary("rem", |a, b| a % b);
        binary("unfused", |a, b| a * b + 0.1);
        binary("fused", |a, b| a.mul_add(b, 0.25));
        binary("min and max", |a, b| a.min(b) * 3.0 + a.max(b) + 1.0);
        binary("minimum", <$float>::minimum);
        binary("maximum", <$float>::maximum);
        binary("comparisons", |a, b| {
            [a < b, a <= b, a == b, a != b, a > b, a >= b].iter().fold(0, |all, &holds| all * 2 + i32::from(holds)) as $float
        });
    })*};
}

fn main() {
    operations!(f16 f32 f64 f128);
    println!("{} {} {}", opaque(300.0f32) as u8, opaque(-1.0f64) as u32, opaque(1e40f64) as i128);
    let rounded = (opaque(2.675f64) * 100.0).round() / 100.0;
    println!(
        "{rounded} {} {:e} {}",
        opaque(1.5f32).powi(opaque(3)),
        opaque(u128::MAX) as f32,
        opaque(7.5f64) % 2.0
    );
    println!("{:.4} {:.4} {:.4}", opaque(1.0f32).exp(), opaque(8.0f64).log2(), opaque(0.5f64).sin());
}
