//! The commitment of an ML-DSA-44 signature: a key's matrix of polynomials times a masking vector, by the NTT.

use core::array;

use cuda_std::prelude::*;

const Q: i32 = 8_380_417;
/// The inverse of `Q` modulo 2^32.
const Q_INVERSE: i32 = 58_728_449;
/// 2^64 / 256 modulo `Q`.
const SCALE: i32 = 41_978;
const DEGREE: usize = 256;
const RANK: usize = 4;
const THREADS: usize = DEGREE / 2;

type Vector = [[i32; DEGREE]; RANK];

shared!(static WORK: Vector);

/// `a * b / 2^32` modulo `Q`, between `-Q` and `Q`.
fn montgomery(a: i32, b: i32) -> i32 {
    let product = i64::from(a) * i64::from(b);
    let multiple = (product as i32).wrapping_mul(Q_INVERSE);
    ((product - i64::from(multiple) * i64::from(Q)) >> 32) as i32
}

/// One layer of butterflies, `1 << level` apart, in every polynomial.
fn layer(level: u32, t: usize, butterfly: impl Fn(i32, i32) -> (i32, i32)) {
    let gap = 1 << level;
    let low = t + (t >> level) * gap;
    for polynomial in WORK.iter() {
        let (a, b) = butterfly(polynomial[low].load(), polynomial[low + gap].load());
        polynomial[low].store(a);
        polynomial[low + gap].store(b);
    }
    thread::sync_threads();
}

#[kernel(block_dim(128))]
pub fn lattice_commit(
    matrices: &[[Vector; RANK]],
    keys: &[u32],
    masks: &[Vector],
    roots: &[i32],
    commitments: &[DeviceCell<Vector>],
) {
    let (signature, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let own = [t, t + THREADS];
    for (polynomial, mask) in WORK.iter().zip(&masks[signature]) {
        for i in own {
            polynomial[i].store(mask[i]);
        }
    }
    thread::sync_threads();

    for level in (0..8).rev() {
        let root = roots[(THREADS + t) >> level];
        layer(level, t, |a, b| {
            let twisted = montgomery(root, b);
            (a + twisted, a - twisted)
        });
    }

    let matrix = &matrices[keys[signature] as usize];
    for i in own {
        let mask: [i32; RANK] = array::from_fn(|column| WORK[column][i].load());
        for (polynomial, row) in WORK.iter().zip(matrix) {
            let sum: i32 = row.iter().zip(mask).map(|(entry, y)| montgomery(entry[i], y)).sum();
            polynomial[i].store(sum - ((sum + (1 << 22)) >> 23) * Q);
        }
    }
    thread::sync_threads();

    for level in 0..8 {
        let root = -roots[(DEGREE - 1 - t) >> level];
        layer(level, t, |a, b| (a + b, montgomery(root, a - b)));
    }

    for (out, polynomial) in commitments[signature].iter().zip(WORK.iter()) {
        for i in own {
            let value = montgomery(SCALE, polynomial[i].load());
            out[i].store(if value < 0 { value + Q } else { value });
        }
    }
}
