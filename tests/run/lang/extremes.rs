//! `min` and `max` pass over a NaN, so one operand's known sign says nothing of the result's.

//@ program
//@ arch: sm_90 sm_100

use std::hint::black_box as opaque;

unsafe extern "C" {
    safe fn fmaxf(x: f32, y: f32) -> f32;
    safe fn fminf(x: f32, y: f32) -> f32;
    safe fn fmax(x: f64, y: f64) -> f64;
    safe fn fmin(x: f64, y: f64) -> f64;
}

/// Prints how each function's result compares with zero, for an operand that is never NaN and one that has a sign.
macro_rules! signs {
    ($float:ty: $($pick:expr),*) => {$(
        signs!(@each $float, $pick, |y| y.abs(), |y| -y.abs(), |y| y * y, |y| y.abs().sqrt());
    )*};
    (@each $float:ty, $pick:expr, $(|$y:ident| $signed:expr),*) => {$({
        let tests: [fn(i8, $float) -> bool; 5] = [
            |x, $y| $pick(x.into(), $signed) < 0.0,
            |x, $y| $pick($signed, x.into()) < 0.0,
            |x, $y| $pick(x.into(), $signed) > 0.0,
            |x, $y| $pick($signed, x.into()) > 0.0,
            |x, $y| $pick(x.into(), $signed).abs() == 7.0,
        ];
        show(concat!(stringify!($pick), " with ", stringify!($signed)), &tests, [<$float>::NAN, 2.0]);
    })*};
}

#[inline(never)]
fn show<T: Copy>(name: &str, tests: &[fn(i8, T) -> bool], values: [T; 2]) {
    print!("{name}: ");
    for test in opaque(tests) {
        for (x, y) in [(-7, values[0]), (7, values[0]), (-7, values[1]), (7, values[1])] {
            print!("{}", u8::from(test(x, y)));
        }
    }
    println!();
}

fn main() {
    signs!(f32: f32::max, f32::min, fmaxf, fminf);
    signs!(f64: f64::max, f64::min, fmax, fmin);
}
