//! The eye diagram of each lane of a serial link, from an oscilloscope's capture after equalisation.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const THREADS: usize = 256;
const BURST: usize = 16;
const TAPS: usize = 7;
const LEVELS: usize = 64;
const PHASES: usize = 64;

#[repr(C, align(16))]
pub struct Burst([i8; BURST]);

#[repr(C)]
pub struct Receiver {
    /// The feed-forward equaliser, in 256ths.
    taps: [i32; TAPS],
    /// The recovered clock at the first sample, and its advance with each. It wraps once a symbol.
    phase: u32,
    advance: u32,
}

shared!(static HITS: [u32; LEVELS * PHASES]);

#[kernel(block_dim(256))]
pub fn eye_diagrams(
    captures: &[Burst],
    receivers: &[Receiver],
    eyes: &[DeviceCell<[u32; LEVELS * PHASES]>],
    bursts: usize,
) {
    let (lane, t) = (thread::block_idx_y() as usize, thread::thread_idx_x() as usize);
    let (capture, receiver) = (&captures[lane * bursts..][..bursts], &receivers[lane]);
    for hits in HITS.iter().skip(t).step_by(THREADS) {
        hits.store(0);
    }
    thread::sync_threads();

    let (first, stride) =
        (thread::block_idx_x() as usize * THREADS + t, thread::grid_dim_x() as usize * THREADS);
    for burst in (first..bursts - 1).step_by(stride) {
        let samples = [capture[burst].0, capture[burst + 1].0];
        let mut clock = receiver.phase.wrapping_add(receiver.advance.wrapping_mul((burst * BURST) as u32));
        for window in samples.as_flattened().windows(TAPS).take(BURST) {
            let voltage: i32 =
                window.iter().zip(receiver.taps).map(|(&sample, tap)| i32::from(sample) * tap).sum();
            let level = ((voltage >> 10) + LEVELS as i32 / 2).clamp(0, LEVELS as i32 - 1) as usize;
            HITS[level * PHASES + (clock >> 26) as usize].as_atomic().fetch_add(1, Relaxed);
            clock = clock.wrapping_add(receiver.advance);
        }
    }
    thread::sync_threads();

    for bin in (t..LEVELS * PHASES).step_by(THREADS) {
        let hits = HITS[bin].load();
        if hits > 0 {
            eyes[lane][bin].as_atomic().fetch_add(hits, Relaxed);
        }
    }
}
