//! Trial factoring of `2^p - 1`. A block gathers the candidates `2kp + 1` that survived its part of a sieve, and tests
//! each by a modular power.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;

const THREADS: usize = 256;
/// The step in `k` from one bit of the sieve to the next.
const CLASSES: u64 = 4620;

shared!(static SURVIVORS: [u16; 32 * THREADS]);

#[repr(C)]
pub struct Tally {
    /// One more than the last bit of the sieve that stands for a factor.
    found: DeviceCell<u32>,
    tested: DeviceCell<u32>,
    /// The sum of the residues' low words, as proof of the work.
    checksum: DeviceCell<u32>,
}

/// An odd modulus below `2^120`, for Montgomery's arithmetic with a radix of `2^128`.
struct Modulus {
    value: u128,
    negated_inverse: u64,
}

fn halves(x: u128) -> (u64, u64) {
    (x as u64, (x >> 64) as u64)
}

fn wide(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

impl Modulus {
    fn new(value: u128) -> Self {
        let low = value as u64;
        let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(low.wrapping_mul(x)));
        Self { value, negated_inverse: (0..4).fold(low.wrapping_mul(3) ^ 2, newton).wrapping_neg() }
    }

    /// `word / 2^64`, modulo this.
    fn shift_out(&self, word: u64) -> u128 {
        let (low, high) = halves(self.value);
        let multiple = word.wrapping_mul(self.negated_inverse);
        ((wide(multiple, low) + u128::from(word)) >> 64) + wide(multiple, high)
    }

    /// Takes a number below four times the modulus to one below twice it.
    fn square(&self, x: u128) -> u128 {
        let (low, high) = halves(x);
        let (bottom, carry) = halves(wide(low, low));
        let (middle, carry) = halves(wide(low, 2 * high) + u128::from(carry) + self.shift_out(bottom));
        wide(high, high) + u128::from(carry) + self.shift_out(middle)
    }

    /// `2^-exponent`, which needs no conversion to or from Montgomery's form.
    fn inverse_power_of_two(&self, exponent: u32) -> u128 {
        let bits = exponent + 127;
        let rest = bits.ilog2() - 6;
        let mut x = 1 << (127 - (bits >> rest));
        for bit in (0..rest).rev() {
            x = self.square(x);
            if (bits >> bit) & 1 == 0 {
                x *= 2;
            }
        }
        while x >= self.value {
            x -= self.value;
        }
        x
    }
}

#[kernel(block_dim(256))]
pub fn mersenne_factors(sieve: &[u32], tally: &[Tally], exponent: u32, first_low: u32, first_high: u32) {
    let t = thread::thread_idx_x() as usize;
    let mut word = sieve.get(thread::rank_in_grid()).copied().unwrap_or(0);
    let start = Block::exclusive_sum(word.count_ones()) as usize;
    let count = Block::sum(word.count_ones());
    for slot in &SURVIVORS[start..][..word.count_ones() as usize] {
        slot.store(32 * t as u16 + word.trailing_zeros() as u16);
        word &= word - 1;
    }
    thread::sync_threads();

    let tally = &tally[0];
    let first = u64::from(first_high) << 32 | u64::from(first_low);
    let mut checksum = 0u32;
    for survivor in SURVIVORS[..count as usize].iter().skip(t).step_by(THREADS) {
        let bit = thread::block_idx_x() * 32 * THREADS as u32 + u32::from(survivor.load());
        let k = first + CLASSES * u64::from(bit);
        let residue = Modulus::new(wide(k, 2 * u64::from(exponent)) + 1).inverse_power_of_two(exponent);
        if residue == 1 {
            tally.found.as_atomic().fetch_max(bit + 1, Relaxed);
        }
        checksum = checksum.wrapping_add(residue as u32);
    }
    let checksum = Warp::sum(checksum);
    if t.is_multiple_of(32) {
        tally.checksum.as_atomic().fetch_add(checksum, Relaxed);
    }
    if t == 0 {
        tally.tested.as_atomic().fetch_add(count, Relaxed);
    }
}
