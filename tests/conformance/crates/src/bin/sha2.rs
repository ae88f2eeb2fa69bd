//! SHA-256 and SHA-512 of messages shorter and longer than a block.

use std::hint::black_box;

use sha2::{Digest, Sha256, Sha512};

fn main() {
    let long: [u8; 200] = core::array::from_fn(|i| i as u8);
    for message in [&b"abc"[..], &long] {
        println!("{:x}", Sha256::digest(black_box(message)));
        println!("{:x}", Sha512::digest(black_box(message)));
    }
}
