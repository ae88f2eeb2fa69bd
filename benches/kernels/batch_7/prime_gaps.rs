//! The distance from each 64-bit number to the next prime, by trial division and Miller-Rabin tests.

use cuda_std::prelude::*;

/// With 2, these decide every 64-bit number.
const WITNESSES: [u64; 6] = [325, 9375, 28178, 450_775, 9_780_504, 1_795_265_022];

/// An odd prime, as its inverse modulo 2^64 and the greatest quotient of a division by it.
#[repr(C, align(16))]
pub struct Divisor {
    inverse: u64,
    limit: u64,
}

impl Divisor {
    fn divides(&self, n: u64) -> bool {
        n.wrapping_mul(self.inverse) <= self.limit
    }
}

/// Arithmetic in Montgomery's form, modulo an odd number below 2^63.
struct Montgomery {
    modulus: u64,
    inverse: u64,
    one: u64,
}

impl Montgomery {
    fn new(modulus: u64) -> Self {
        let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(modulus.wrapping_mul(x)));
        let inverse = (0..4).fold(modulus.wrapping_mul(3) ^ 2, refine);
        Self { modulus, inverse, one: modulus.wrapping_neg() % modulus }
    }

    fn double(&self, a: u64) -> u64 {
        if 2 * a >= self.modulus { 2 * a - self.modulus } else { 2 * a }
    }

    fn multiply(&self, a: u64, b: u64) -> u64 {
        let product = u128::from(a) * u128::from(b);
        let factor = (product as u64).wrapping_mul(self.inverse);
        let excess = (u128::from(factor) * u128::from(self.modulus)) >> 64;
        let (difference, borrowed) = ((product >> 64) as u64).overflowing_sub(excess as u64);
        if borrowed { difference.wrapping_add(self.modulus) } else { difference }
    }

    /// The strong test, to the base that `times_base` multiplies by.
    fn passes(&self, times_base: impl Fn(u64) -> u64) -> bool {
        let twos = (self.modulus - 1).trailing_zeros();
        let odd = (self.modulus - 1) >> twos;
        let mut x = self.one;
        for bit in (0..=odd.ilog2()).rev() {
            x = self.multiply(x, x);
            if (odd >> bit) & 1 == 1 {
                x = times_base(x);
            }
        }
        let minus_one = self.modulus - self.one;
        if x == self.one || x == minus_one {
            return true;
        }
        (1..twos).any(|_| {
            x = self.multiply(x, x);
            x == minus_one
        })
    }
}

#[kernel]
pub fn prime_gaps(starts: &[u64], divisors: &[Divisor], mut gaps: OutSlice<u32>) {
    let Some((i, gap)) = gaps.get_mut() else { return };
    let start = starts[i];
    let mut candidate = (start + 1) | 1;
    loop {
        // The cheap tests come first, so that a warp runs the dear ones together.
        let field = loop {
            while divisors.iter().any(|divisor| divisor.divides(candidate)) {
                candidate += 2;
            }
            let field = Montgomery::new(candidate);
            if field.passes(|x| field.double(x)) {
                break field;
            }
            candidate += 2;
        };
        let radix = (0..6).fold(field.double(field.one), |x, _| field.multiply(x, x));
        let is_prime = WITNESSES.iter().all(|&witness| {
            let base = field.multiply(witness, radix);
            field.passes(|x| field.multiply(x, base))
        });
        if is_prime {
            break;
        }
        candidate += 2;
    }
    *gap = (candidate - start) as u32;
}
