//! The base extension of homomorphic key switching: each coefficient, given modulo eight primes, is found modulo others.
//! A polynomial has a row of coefficients for each prime.

use std::array;

use cuda_std::prelude::*;

const SOURCES: usize = 8;

/// A prime of the old base.
#[repr(C)]
pub struct Source {
    prime: u64,
    /// The inverse of the other primes' product.
    inverse: u64,
    /// `inverse * 2^64 / prime`.
    quotient: u64,
}

/// A prime of the new base.
#[repr(C)]
pub struct Target {
    prime: u64,
    /// `2^128 / prime`, low word first.
    ratio: [u64; 2],
    /// For each source, the product of the others.
    cofactors: [u64; SOURCES],
}

fn wide(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

fn high(x: u128) -> u64 {
    (x >> 64) as u64
}

/// Finishes a reduction whose quotient may be one too small.
fn remainder(x: u64, quotient: u64, prime: u64) -> u64 {
    let rest = x.wrapping_sub(quotient.wrapping_mul(prime));
    if rest >= prime { rest - prime } else { rest }
}

impl Source {
    /// Shoup's product with the inverse.
    fn scale(&self, x: u64) -> u64 {
        remainder(x.wrapping_mul(self.inverse), high(wide(x, self.quotient)), self.prime)
    }
}

impl Target {
    /// Barrett's reduction.
    fn reduce(&self, x: u128) -> u64 {
        let (low, top) = (x as u64, high(x));
        let middle = wide(low, self.ratio[1]) + wide(top, self.ratio[0]) + (wide(low, self.ratio[0]) >> 64);
        remainder(low, top.wrapping_mul(self.ratio[1]).wrapping_add(high(middle)), self.prime)
    }
}

#[kernel]
pub fn rns_extend(
    input: &[u64],
    sources: &[Source],
    targets: &[Target],
    output: &[DeviceCell<u64>],
    degree: usize,
) {
    let (n, polynomial) = (thread::index_1d() as usize, thread::block_idx_y() as usize);
    if n >= degree {
        return;
    }
    let digits: [u64; SOURCES] =
        array::from_fn(|i| sources[i].scale(input[(polynomial * SOURCES + i) * degree + n]));
    for (j, target) in targets.iter().enumerate() {
        let sum = digits.iter().zip(&target.cofactors).map(|(&digit, &cofactor)| wide(digit, cofactor)).sum();
        output[(polynomial * targets.len() + j) * degree + n].store(target.reduce(sum));
    }
}
