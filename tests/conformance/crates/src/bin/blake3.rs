//! BLAKE3 over one chunk and over a tree of them, plain and keyed.

use std::hint::black_box;

fn main() {
    let message: Vec<u8> = (0..5000).map(|i| (i % 251) as u8).collect();
    for length in [0, 65, 5000] {
        println!("{}", blake3::hash(black_box(&message[..length])));
    }
    println!("{}", blake3::keyed_hash(black_box(&[7; 32]), &message));
}
