//! The Legendre half of a spherical harmonic synthesis, as for a map of the microwave background. A thread sums one order's
//! harmonics on a ring of the sky and on its mirror image in the south.

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

/// Values too small for an `f64` are kept as multiples of a power of `2^-SCALE_BITS`.
const SCALE_BITS: u64 = 512;
const SCALE_DOWN: f64 = f64::from_bits((1023 - SCALE_BITS) << 52);

#[repr(C, align(16))]
pub struct Ring {
    cosine: f64,
    log2_sine: f64,
}

/// One degree's coefficient, and the recurrence from its function to the next degree's.
#[repr(C, align(16))]
pub struct Term {
    coefficient: [f64; 2],
    rise: f64,
    fall: f64,
}

#[repr(C, align(16))]
pub struct Order {
    /// Of its first function on the equator.
    log2_size: f64,
    first_pair: u32,
    pairs: u32,
}

struct Recurrence {
    cosine: f64,
    previous: f64,
    value: f64,
}

impl Recurrence {
    /// The present degree's function, before moving on.
    fn advance(&mut self, term: &Term) -> f64 {
        let next = term.rise * self.cosine * self.value - term.fall * self.previous;
        self.previous = core::mem::replace(&mut self.value, next);
        self.previous
    }
}

/// The terms come in pairs, of an even function and an odd one. A result is a complex number for each hemisphere.
#[kernel]
pub fn legendre_rings(rings: &[Ring], orders: &[Order], terms: &[[Term; 2]], phases: &[DeviceCell<F32x4>]) {
    let (index, m) = (thread::index_1d() as usize, thread::block_idx_y() as usize);
    let Some(ring) = rings.get(index) else { return };
    let order = &orders[m];
    let mut pairs = terms[order.first_pair as usize..][..order.pairs as usize].iter();

    let log2_start = order.log2_size + m as f64 * ring.log2_sine;
    let mut scale = (-log2_start / SCALE_BITS as f64) as u32;
    let size = (log2_start + f64::from(scale) * SCALE_BITS as f64).exp2();
    let value = if m % 2 == 0 { size } else { -size };
    let mut functions = Recurrence { cosine: ring.cosine, previous: 0.0, value };

    // Near the poles, the first degrees are too small to count.
    while scale > 0
        && let Some([even, odd]) = pairs.next()
    {
        functions.advance(even);
        functions.advance(odd);
        if functions.value.abs() > 1.0 {
            functions.previous *= SCALE_DOWN;
            functions.value *= SCALE_DOWN;
            scale -= 1;
        }
    }

    let mut sums = [[0.0; 2]; 2];
    for pair in pairs {
        for (sum, term) in sums.iter_mut().zip(pair) {
            let function = functions.advance(term);
            sum[0] += function * term.coefficient[0];
            sum[1] += function * term.coefficient[1];
        }
    }
    let [even, odd] = sums;
    let both = [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]];
    phases[m * rings.len() + index].store(both.map(|part| part as f32).into());
}
