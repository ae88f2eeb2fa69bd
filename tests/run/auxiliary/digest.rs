//! A program's results as short lines: one hash of many values for each named operation.

#![allow(dead_code)]

pub use std::hint::black_box as opaque;

pub struct Digest(u64);

impl Digest {
    #[inline(never)]
    pub fn add(&mut self, value: u128) {
        for half in [value as u64, (value >> 64) as u64] {
            self.0 = (self.0 ^ half).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        }
    }
}

#[inline(never)]
pub fn show(name: &str, fill: &dyn Fn(&mut Digest)) {
    let mut digest = Digest(1);
    fill(&mut digest);
    println!("{name} {:016x}", digest.0);
}
