//! A box least-squares search of a light curve for transiting planets, with a block for each trial frequency.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const BINS: usize = 512;

/// The weights sum to one, and the weighted fluxes to zero.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Observation {
    time: f64,
    flux: f32,
    weight: f32,
}

shared! {
    static FLUX: [f32; BINS];
    static WEIGHT: [f32; BINS];
}

/// The power of the best dip that starts at a bin and lasts at most `widest`.
fn best_dip(start: usize, widest: usize, least_weight: f32) -> f32 {
    let (mut flux, mut weight, mut best) = (0.0, 0.0, 0.0_f32);
    for bin in (start..start + widest).map(|bin| bin % BINS) {
        flux += FLUX[bin].load();
        weight += WEIGHT[bin].load();
        if flux < 0.0 && weight > least_weight {
            best = best.max(flux * flux / (weight * (1.0 - weight)));
        }
    }
    best
}

#[kernel(block_dim(128))]
pub fn transit_search(
    curve: &[Observation],
    frequencies: &[f64],
    powers: &[DeviceCell<f32>],
    duty_at_one_day: f32,
    least_weight: f32,
) {
    let (trial, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let frequency = frequencies[trial];
    for bin in (t..BINS).step_by(THREADS) {
        FLUX[bin].store(0.0);
        WEIGHT[bin].store(0.0);
    }
    thread::sync_threads();

    // Years of phase need double precision.
    for seen in curve.iter().skip(t).step_by(THREADS) {
        let bin = ((seen.time * frequency).fract() * BINS as f64) as usize % BINS;
        FLUX[bin].as_atomic().fetch_add(seen.weight * seen.flux, Relaxed);
        WEIGHT[bin].as_atomic().fetch_add(seen.weight, Relaxed);
    }
    thread::sync_threads();

    // By Kepler's third law, a transit's share of the orbit goes as the frequency to the power 2/3.
    let duty = duty_at_one_day * ((frequency * frequency) as f32).cbrt();
    let widest = ((duty * BINS as f32) as usize).clamp(2, BINS / 4);
    let best =
        (t..BINS).step_by(THREADS).map(|start| best_dip(start, widest, least_weight)).fold(0.0, f32::max);
    let power = Block::max(best);
    if t == 0 {
        powers[trial].store(power.sqrt());
    }
}
