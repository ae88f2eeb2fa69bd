//! The greatest sagging and hogging moments that each weighed lorry causes at each section of a bridge.

use cuda_std::prelude::*;

const THREADS: usize = 128;
const INTERVALS: usize = 256;
const MAX_AXLES: usize = 7;
/// The metres that a lorry moves between trials.
const STRIDE: f32 = 0.5;

#[repr(C)]
pub struct Axle {
    /// Metres behind the first.
    offset: f32,
    load: f32,
}

#[repr(C)]
pub struct Lorry {
    axle_count: u32,
    speed: f32,
    axles: [Axle; MAX_AXLES],
}

shared!(static INFLUENCE: [f32; INTERVALS + 1]);

/// The moment from a unit load so many intervals along the deck.
fn ordinate(at: f32) -> f32 {
    if !(0.0..INTERVALS as f32).contains(&at) {
        return 0.0;
    }
    let node = at as usize;
    let (left, right) = (INFLUENCE[node].load(), INFLUENCE[node + 1].load());
    left + (right - left) * (at - node as f32)
}

#[kernel(block_dim(128))]
pub fn bridge_envelopes(
    lines: &[[f32; INTERVALS + 1]],
    lorries: &[Lorry],
    envelopes: &[DeviceCell<[f32; 2]>],
    deck: f32,
    positions: usize,
) {
    let (section, t) = (thread::block_idx_y() as usize, thread::thread_idx_x() as usize);
    for (cell, &value) in INFLUENCE.iter().zip(&lines[section]).skip(t).step_by(THREADS) {
        cell.store(value);
    }
    thread::sync_threads();

    let index = thread::block_idx_x() as usize * THREADS + t;
    let Some(lorry) = lorries.get(index) else { return };
    let axles = &lorry.axles[..lorry.axle_count as usize];
    let scale = INTERVALS as f32 / deck;
    let (sagging, hogging) = (0..positions)
        .map(|position| {
            let front = position as f32 * STRIDE;
            axles.iter().map(|axle| axle.load * ordinate((front - axle.offset) * scale)).sum::<f32>()
        })
        .fold((0.0f32, 0.0f32), |(most, least), moment| (most.max(moment), least.min(moment)));

    let impact = 1.0 + 0.6 * lorry.speed / (deck + 38.0);
    envelopes[section * lorries.len() + index].store([impact * sagging, impact * hogging]);
}
