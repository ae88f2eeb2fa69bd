//! The time-warped distance from a template heartbeat to every window of an electrocardiogram.

use cuda_std::prelude::*;

const THREADS: usize = 256;
const LENGTH: usize = 96;
/// How far the warping path may stray from the diagonal.
const RADIUS: usize = 8;
const BAND: usize = 2 * RADIUS + 1;

shared! {
    static TEMPLATE: [f32; LENGTH];
    static SIGNAL: [f32; THREADS + LENGTH - 1];
}

/// The mean, and one over the standard deviation.
fn statistics(window: &[DeviceCell<f32>]) -> (f32, f32) {
    let count = window.len() as f32;
    let mean = window.iter().map(DeviceCell::load).sum::<f32>() / count;
    let variance = window.iter().map(|x| (x.load() - mean).powi(2)).sum::<f32>() / count;
    (mean, (variance + 1e-6).sqrt().recip())
}

#[kernel(block_dim(256))]
pub fn ecg_match(signal: &[f32], template: &[f32], mut distances: OutSlice<f32>) {
    let t = thread::thread_idx_x() as usize;
    let first = thread::block_idx_x() as usize * THREADS;
    for (slot, &sample) in SIGNAL.iter().zip(&signal[first..]).skip(t).step_by(THREADS) {
        slot.store(sample);
    }
    if t < LENGTH {
        TEMPLATE[t].store(template[t]);
    }
    thread::sync_threads();

    let Some((_, distance)) = distances.get_mut() else { return };
    let window = &SIGNAL[t..t + LENGTH];
    let (mean, scale) = statistics(window);
    // Entry `k` of row `i` pairs sample `i` with the template's `i + k - RADIUS`.
    let mut costs = [f32::INFINITY; BAND];
    costs[RADIUS] = 0.0;
    for (i, sample) in window.iter().enumerate() {
        let sample = (sample.load() - mean) * scale;
        let mut left = f32::INFINITY;
        for k in 0..BAND {
            let above = costs.get(k + 1).copied().unwrap_or(f32::INFINITY);
            left = match (i + k).checked_sub(RADIUS).and_then(|j| TEMPLATE.get(j)) {
                Some(wanted) => (sample - wanted.load()).powi(2) + left.min(costs[k].min(above)),
                None => f32::INFINITY,
            };
            costs[k] = left;
        }
    }
    *distance = costs[RADIUS].sqrt();
}
