//! Self-attention within the shifted 7 by 7 windows of a Swin transformer, with its relative position bias.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const THREADS: usize = 64;
const WINDOW: usize = 7;
const TOKENS: usize = WINDOW * WINDOW;
const SPAN: usize = 2 * WINDOW - 1;
/// A head's 32 features, in fours.
const QUADS: usize = 8;
const SCALE: f32 = 0.176_776_7;

type Features = [F32x4; QUADS];

shared! {
    static KEYS: [Features; TOKENS];
    static VALUES: [Features; TOKENS];
    static BIAS: [f32; SPAN * SPAN];
}

fn dot(a: F32x4, b: F32x4) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
}

/// A block takes one head of one window. `qkv` has a query, a key and a value for each head of each pixel.
#[kernel(block_dim(64))]
pub fn window_attention(
    qkv: &[[Features; 3]],
    biases: &[[f32; SPAN * SPAN]],
    output: &[DeviceCell<Features>],
    side: usize,
    shift: usize,
) {
    let t = thread::thread_idx_x() as usize;
    let (window, head) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let across = side / WINDOW;
    let image = window / (across * across);
    let (top, left) = (window / across % across * WINDOW + shift, window % across * WINDOW + shift);
    let wrap = |at: usize| if at < side { at } else { at - side };
    let place = |token: usize| {
        let (y, x) = (wrap(top + token / WINDOW), wrap(left + token % WINDOW));
        ((image * side + y) * side + x) * biases.len() + head
    };

    for i in (t..TOKENS * QUADS).step_by(THREADS) {
        let (token, quad) = (i / QUADS, i % QUADS);
        let [_, key, value] = &qkv[place(token)];
        KEYS[token][quad].store(key[quad]);
        VALUES[token][quad].store(value[quad]);
    }
    for i in (t..SPAN * SPAN).step_by(THREADS) {
        BIAS[i].store(biases[head][i]);
    }
    thread::sync_threads();
    if t >= TOKENS {
        return;
    }

    // Pixels that the shift brought together from opposite edges must not see each other.
    let region = |token: usize| (top + token / WINDOW >= side, left + token % WINDOW >= side);
    let query = qkv[place(t)][0];
    let scores: [f32; TOKENS] = array::from_fn(|other| {
        let product: f32 = query.iter().zip(KEYS[other].iter()).map(|(&q, k)| dot(q, k.load())).sum();
        let dy = t / WINDOW + WINDOW - 1 - other / WINDOW;
        let dx = t % WINDOW + WINDOW - 1 - other % WINDOW;
        let mask = if region(other) == region(t) { 0.0 } else { -100.0 };
        SCALE * product + BIAS[dy * SPAN + dx].load() + mask
    });
    let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);

    let mut total = 0.0;
    let mut mixed = [[0.0; 4]; QUADS];
    for (score, value) in scores.iter().zip(VALUES.iter()) {
        let weight = (score - highest).exp();
        total += weight;
        for (sums, quad) in mixed.iter_mut().zip(value.iter()) {
            for (sum, feature) in sums.iter_mut().zip(quad.load().to_array()) {
                *sum += weight * feature;
            }
        }
    }
    let share = 1.0 / total;
    output[place(t)].store(mixed.map(|sums| sums.map(|sum| sum * share).into()));
}
