//! Rounding to both half types, with ties, subnormals and overflow.

use std::hint::black_box;

use half::{bf16, f16};

fn main() {
    for x in black_box([0.1, -1.000_488_3, 6e-8, 3e-5, 65520.0, 1.003_906_2, f32::INFINITY]) {
        let (h, b) = (f16::from_f32(x), bf16::from_f32(x));
        println!("{:04x} {:04x} {} {}", h.to_bits(), b.to_bits(), h * h + f16::ONE, b.to_f64());
    }
    println!("{}", f16::from_f32(black_box(f32::NAN)).is_nan());
}
