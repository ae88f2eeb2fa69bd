//! The crate's own code for single and double precision, which gives the same bits everywhere.

use std::hint::black_box;

use libm::*;

fn main() {
    let singles: [fn(f32) -> f32; 10] = [sinf, cosf, tanf, expf, logf, cbrtf, erff, tgammaf, asinhf, sqrtf];
    let doubles: [fn(f64) -> f64; 10] = [sin, cos, tan, exp, log, cbrt, erf, tgamma, asinh, sqrt];
    for x in black_box([0.001, 0.75, 12.5, 1e22]) {
        println!("{:x?}", singles.map(|function| function(x as f32).to_bits()));
        println!("{:x?}", doubles.map(|function| function(x).to_bits()));
        println!("{:x?}", [pow(x, 1.5), fmod(x, 0.3), atan2(x, 2.0), fma(x, x, -1.0)].map(f64::to_bits));
    }
}
