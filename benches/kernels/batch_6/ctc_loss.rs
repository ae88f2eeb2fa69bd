//! Speech recognition: the CTC loss of each utterance, a block for each and a thread for each state.
#![forbid(unsafe_code)]

use core::mem;

use cuda_std::prelude::*;

const ALPHABET: usize = 32;
const MAX_STATES: usize = 256;
const BLANK: u8 = 0;
const IMPOSSIBLE: f32 = f32::NEG_INFINITY;

shared!(static ALPHA: [[f32; MAX_STATES]; 2]);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Utterance {
    first_frame: u32,
    frames: u32,
    first_label: u32,
    labels: u32,
}

fn log_sum_exp<const N: usize>(terms: [f32; N]) -> f32 {
    let peak = terms.into_iter().fold(IMPOSSIBLE, f32::max);
    if peak == IMPOSSIBLE {
        return IMPOSSIBLE;
    }
    peak + terms.iter().map(|term| (term - peak).exp()).sum::<f32>().ln()
}

/// Odd states are the transcript's labels, and even ones the blanks around them.
#[kernel(block_dim(256))]
pub fn ctc_loss(
    utterances: &[Utterance],
    log_probabilities: &[[f32; ALPHABET]],
    transcripts: &[u8],
    losses: &[DeviceCell<f32>],
) {
    let (state, index) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let utterance = utterances[index];
    let frames = &log_probabilities[utterance.first_frame as usize..][..utterance.frames as usize];
    let labels = &transcripts[utterance.first_label as usize..][..utterance.labels as usize];
    let states = 2 * labels.len() + 1;
    let is_live = state < states;
    let is_label = is_live && state % 2 == 1;
    let symbol = if is_label { labels[state / 2] } else { BLANK };
    let can_skip = is_label && state >= 3 && labels[state / 2 - 1] != symbol;

    let (mut previous, mut current) = (&ALPHA[0], &ALPHA[1]);
    let mut alpha = if state == 0 { 0.0 } else { IMPOSSIBLE };
    previous[state].store(alpha);
    thread::sync_threads();
    for frame in frames {
        if is_live {
            let step = state.checked_sub(1).map_or(IMPOSSIBLE, |before| previous[before].load());
            let skip = if can_skip { previous[state - 2].load() } else { IMPOSSIBLE };
            alpha = log_sum_exp([alpha, step, skip]) + frame[usize::from(symbol)];
            current[state].store(alpha);
        }
        thread::sync_threads();
        mem::swap(&mut previous, &mut current);
    }
    if state == states - 1 {
        let last_label = state.checked_sub(1).map_or(IMPOSSIBLE, |before| previous[before].load());
        losses[index].store(-log_sum_exp([alpha, last_label]));
    }
}
