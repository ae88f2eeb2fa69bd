//! The pitch of speech by the YIN method, a block to each frame and a thread to each lag.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const RATE: f32 = 16_000.0;
const HOP: usize = 160;
const WINDOW: usize = 400;
const LAGS: usize = 256;
/// The period of the highest voice.
const SHORTEST: usize = 32;
/// A dip counts if it is below this percentage of the mean difference so far.
const THRESHOLD: u64 = 15;

shared! {
    static FRAME: [i32; WINDOW + LAGS];
    static DIFFERENCES: [u32; LAGS];
}

/// Where the parabola through three neighbours is least, from the middle one.
fn vertex(before: u32, middle: u32, after: u32) -> f32 {
    let (fall, rise) = ((before - middle) as f32, (after - middle) as f32);
    0.5 * (fall - rise) / (fall + rise)
}

/// Gives each frame its pitch in hertz and its clarity in percent, or zeros if it has no voice.
#[kernel(block_dim(256))]
pub fn voice_pitch(samples: &[i16], pitches: &[DeviceCell<[f32; 2]>]) {
    let (frame, lag) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let sound = &samples[frame * HOP..][..WINDOW + LAGS];
    for (cell, &sample) in FRAME.iter().zip(sound).skip(lag).step_by(LAGS) {
        // With 11 bits, a window's squares fit in a word.
        cell.store(i32::from(sample) >> 5);
    }
    thread::sync_threads();

    let pairs = FRAME[..WINDOW].iter().zip(&FRAME[lag..]);
    let difference: u32 = pairs.map(|(now, later)| (now.load() - later.load()).pow(2) as u32).sum();
    DIFFERENCES[lag].store(difference);
    let running = Block::inclusive_sum(u64::from(difference));
    thread::sync_threads();

    let weighted = u64::from(difference) * lag as u64;
    let dip = (SHORTEST..LAGS - 1)
        .contains(&lag)
        .then(|| (DIFFERENCES[lag - 1].load(), DIFFERENCES[lag + 1].load()))
        .filter(|&(before, after)| before > difference && after >= difference)
        .filter(|_| 100 * weighted < THRESHOLD * running);
    let period = Block::min(if dip.is_some() { lag } else { LAGS } as u32) as usize;

    match dip {
        Some((before, after)) if lag == period => {
            let clarity = 100.0 * (1.0 - weighted as f32 / running as f32);
            pitches[frame].store([RATE / (lag as f32 + vertex(before, difference, after)), clarity]);
        }
        None if lag == 0 && period == LAGS => pitches[frame].store([0.0; 2]),
        _ => {}
    }
}
