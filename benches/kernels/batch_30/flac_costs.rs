//! The size of a FLAC subframe under each candidate predictor. A block finds one predictor's residuals, and then the
//! number of partitions for which their Rice codes are shortest.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const FRAME: usize = 4096;
const MAX_ORDER: usize = 12;
const THREADS: usize = 256;
const WARPS: usize = THREADS / 32;
/// The partitions at the finest level, each of 32 samples.
const LEAVES: usize = FRAME / 32;
const SAMPLE_BITS: u32 = 16;
const COEFFICIENT_BITS: u32 = 12;

#[repr(C)]
pub struct Predictor {
    order: u32,
    shift: u32,
    /// For the oldest sample first.
    coefficients: [i32; MAX_ORDER],
}

shared! {
    static SAMPLES: [i32; FRAME];
    static COEFFICIENTS: [i32; MAX_ORDER];
    // A binary heap of the partitions' sums, with its root at 1.
    static SUMS: [u32; 2 * LEAVES];
    static COSTS: [u32; WARPS];
}

fn zigzag(residual: i32) -> u32 {
    (residual << 1 ^ residual >> 31) as u32
}

/// About how many bits `count` numbers with this sum take, with their parameter.
fn rice_bits(sum: u32, count: u32) -> u32 {
    let parameter = (sum / count).checked_ilog2().unwrap_or(0).min(14);
    4 + count * (parameter + 1) + (sum >> parameter)
}

/// Each choice is the number of bits, above four bits for the level of partitions.
#[kernel(block_dim(256))]
pub fn flac_costs(frames: &[[i16; FRAME]], predictors: &[Predictor], choices: &[DeviceCell<u32>]) {
    let t = thread::thread_idx_x() as usize;
    let (warp, lane) = (t / 32, t % 32);
    let frame = thread::block_idx_y() as usize;
    let task = frame * thread::grid_dim_x() as usize + thread::block_idx_x() as usize;
    let predictor = &predictors[task];
    let order = predictor.order as usize;
    for (cell, &sample) in SAMPLES.iter().zip(&frames[frame]).skip(t).step_by(THREADS) {
        cell.store(sample.into());
    }
    if t < order {
        COEFFICIENTS[t].store(predictor.coefficients[t]);
    }
    thread::sync_threads();

    for leaf in (warp..LEAVES).step_by(WARPS) {
        let i = 32 * leaf + lane;
        let code = i.checked_sub(order).map_or(0, |oldest| {
            let taps = SAMPLES[oldest..i].iter().zip(COEFFICIENTS.iter());
            let prediction: i32 = taps.map(|(sample, coefficient)| sample.load() * coefficient.load()).sum();
            zigzag(SAMPLES[i].load() - (prediction >> predictor.shift))
        });
        let sum = Warp::sum(code);
        if lane == 0 {
            SUMS[LEAVES + leaf].store(sum);
        }
    }
    thread::sync_threads();
    for level in (0..LEAVES.ilog2()).rev() {
        if t < 1 << level {
            let node = (1 << level) + t;
            SUMS[node].store(SUMS[2 * node].load() + SUMS[2 * node + 1].load());
        }
        thread::sync_threads();
    }

    // Each warp prices one level. The first partition lacks the samples that start the predictor.
    let partitions = SUMS[1 << warp..2 << warp].iter().enumerate().skip(lane).step_by(32);
    let bits = partitions.map(|(i, sum)| {
        let count = (FRAME >> warp) - if i == 0 { order } else { 0 };
        rice_bits(sum.load(), count as u32)
    });
    let bits = Warp::sum(bits.sum::<u32>()) + predictor.order * (SAMPLE_BITS + COEFFICIENT_BITS);
    if lane == 0 {
        COSTS[warp].store(bits << 4 | warp as u32);
    }
    thread::sync_threads();
    if t == 0 {
        choices[task].store(COSTS.iter().map(DeviceCell::load).fold(u32::MAX, u32::min));
    }
}
