//! A language model's logits for four tokens, from weights stored as 4-bit normal floats with a scale for every 64.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const TOKENS: usize = 4;
/// Rows of the weights for each warp.
const ROWS: usize = 4;
const CODES_PER_WORD: usize = 8;
const WORDS_PER_SCALE: usize = 8;

shared!(static LEVELS: [f32; 16]);

fn dequantise(word: u32, scale: f32) -> [f32; CODES_PER_WORD] {
    array::from_fn(|k| scale * LEVELS[(word >> (4 * k)) as usize & 15].load())
}

#[kernel(block_dim(128))]
pub fn nf4_logits(
    codes: &[u32],
    scales: &[f32],
    levels: &[f32],
    hidden: &[f32],
    logits: &[DeviceCell<f32>],
    width: usize,
    vocabulary: usize,
) {
    let t = thread::thread_idx_x() as usize;
    if let Some(level) = LEVELS.get(t) {
        level.store(levels[t]);
    }
    thread::sync_threads();
    let (first_row, lane) = (thread::rank_in_grid() / 32 * ROWS, t % 32);
    if first_row >= vocabulary {
        return;
    }

    let words = width / CODES_PER_WORD;
    let mut sums = [[0.0; ROWS]; TOKENS];
    for word in (lane..words).step_by(32) {
        let weights: [_; ROWS] = array::from_fn(|row| {
            let at = (first_row + row) * words + word;
            dequantise(codes[at], scales[at / WORDS_PER_SCALE])
        });
        for (token, sums) in sums.iter_mut().enumerate() {
            let inputs = &hidden[token * width + word * CODES_PER_WORD..][..CODES_PER_WORD];
            for (sum, weights) in sums.iter_mut().zip(&weights) {
                *sum = weights.iter().zip(inputs).fold(*sum, |sum, (w, x)| sum + w * x);
            }
        }
    }

    for (token, sums) in sums.into_iter().enumerate() {
        for (row, sum) in sums.into_iter().enumerate() {
            let logit = Warp::sum(sum);
            if lane == 0 {
                logits[token * vocabulary + first_row + row].store(logit);
            }
        }
    }
}
