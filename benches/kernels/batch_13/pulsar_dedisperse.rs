//! Sums a radio telescope's frequency channels along the delay curve of each trial dispersion measure.

use cuda_std::prelude::*;

const LANES: usize = 64;
const TRIALS: usize = 4;
const PER_THREAD: usize = 4;

shared!(static SHIFTS: [[u32; LANES]; TRIALS]);

/// `spectra` has a row for each channel, longer than `duration` by the greatest delay.
#[kernel(block_dim(64, 4))]
pub fn pulsar_dedisperse(
    spectra: &[u8],
    delays: &[f32],
    measures: &[f32],
    series: &[DeviceCell<u32>],
    row_length: usize,
    duration: usize,
) {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let trial = thread::block_idx_y() as usize * TRIALS + ty;
    let first = thread::block_idx_x() as usize * LANES * PER_THREAD + tx;
    let measure = measures[trial];

    let mut sums = [0u32; PER_THREAD];
    for (band, delays) in delays.chunks(LANES).enumerate() {
        if let Some(delay) = delays.get(tx) {
            SHIFTS[ty][tx].store((measure * delay).round_ties_even() as u32);
        }
        thread::sync_threads();
        for (channel, shift) in SHIFTS[ty].iter().take(delays.len()).enumerate() {
            let start = (band * LANES + channel) * row_length + first + shift.load() as usize;
            for (k, sum) in sums.iter_mut().enumerate() {
                *sum += u32::from(spectra[start + k * LANES]);
            }
        }
        thread::sync_threads();
    }

    for (k, sum) in sums.into_iter().enumerate() {
        let time = first + k * LANES;
        if time < duration {
            series[trial * duration + time].store(sum);
        }
    }
}
