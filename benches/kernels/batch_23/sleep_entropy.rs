//! The sample entropy of each epoch of a sleep recording, at several time scales. A block takes an epoch.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const LONGEST: usize = 1024;
const SCALES: usize = 4;

shared!(static SERIES: [i32; LONGEST]);

/// The pairs of stretches that stay close for two samples, and for three.
#[derive(Default)]
struct Matches {
    short: u32,
    long: u32,
}

/// The standard deviation of an epoch, rounded down.
fn deviation(epoch: &[i16]) -> u32 {
    let mine = epoch.iter().skip(thread::thread_idx_x() as usize).step_by(THREADS).map(|&x| i64::from(x));
    let (sum, squares) = mine.fold((0, 0), |(sum, squares), x| (sum + x, squares + x * x));
    let (sum, squares, n) = (Block::sum(sum), Block::sum(squares), epoch.len() as i64);
    (((n * squares - sum * sum) / (n * n)) as u32).isqrt()
}

/// Compares the series with itself `lag` samples later.
fn count(series: &[DeviceCell<i32>], lag: usize, tolerance: u32, matches: &mut Matches) {
    let (mut streak, mut was_pair) = (0, false);
    for (early, late) in series.iter().zip(&series[lag..]) {
        streak = if early.load().abs_diff(late.load()) <= tolerance { streak + 1 } else { 0 };
        // A short match counts only if a third sample follows it.
        matches.short += u32::from(was_pair);
        matches.long += u32::from(streak >= 3);
        was_pair = streak >= 2;
    }
}

#[kernel(block_dim(128))]
pub fn sleep_entropy(samples: &[i16], entropies: &[DeviceCell<[f32; SCALES]>], length: usize) {
    let (t, index) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let epoch = &samples[index * length..][..length];
    let deviation = deviation(epoch);
    for (scale, entropy) in (1..).zip(entropies[index].iter()) {
        // Sums stand for means, so the tolerance grows with the scale.
        let series = &SERIES[..length / scale];
        for (sum, group) in series.iter().zip(epoch.chunks_exact(scale)).skip(t).step_by(THREADS) {
            sum.store(group.iter().copied().map(i32::from).sum());
        }
        thread::sync_threads();
        let mut matches = Matches::default();
        for lag in (t + 1..series.len()).step_by(THREADS) {
            count(series, lag, deviation * scale as u32 / 5, &mut matches);
        }
        let (short, long) = (Block::sum(matches.short), Block::sum(matches.long));
        if t == 0 {
            entropy.store((short.max(1) as f32 / long.max(1) as f32).ln());
        }
    }
}
