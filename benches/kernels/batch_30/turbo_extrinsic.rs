//! Half an iteration of LTE's turbo decoder, by max-log-MAP. A thread decodes one window of one frame, after a run-up on
//! each side, and writes what it learns in the other decoder's order. The frames lie side by side.

use core::array;

use cuda_std::prelude::*;

const STATES: usize = 8;
const WINDOW: usize = 32;
const RUN_UP: usize = 16;
const IMPOSSIBLE: i32 = -8192;

type Metrics = [i32; STATES];

/// Log-likelihood ratios, positive for a one.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Soft {
    systematic: i8,
    parity: i8,
    prior: i16,
}

/// A step of the encoder, whose feedback is 1 + D^2 + D^3 and whose output is 1 + D + D^3.
struct Branch {
    next: usize,
    bit: bool,
    parity: bool,
}

impl Branch {
    fn new(state: usize, feedback: usize) -> Self {
        Self {
            next: feedback << 2 | state >> 1,
            bit: (feedback ^ state >> 1 ^ state) & 1 == 1,
            parity: (feedback ^ state >> 2 ^ state) & 1 == 1,
        }
    }
}

impl Soft {
    fn known(self) -> i32 {
        i32::from(self.systematic) + i32::from(self.prior)
    }

    fn gain(self, branch: &Branch) -> i32 {
        (if branch.bit { self.known() } else { 0 }) + if branch.parity { self.parity.into() } else { 0 }
    }

    fn forward(self, alpha: Metrics) -> Metrics {
        normalised(array::from_fn(|next| {
            let from = |state: usize| alpha[state] + self.gain(&Branch::new(state, next >> 2));
            from(2 * next % STATES).max(from(2 * next % STATES + 1))
        }))
    }

    fn backward(self, beta: Metrics) -> Metrics {
        normalised(array::from_fn(|state| {
            let along = |branch: Branch| beta[branch.next] + self.gain(&branch);
            along(Branch::new(state, 0)).max(along(Branch::new(state, 1)))
        }))
    }
}

fn normalised(metrics: Metrics) -> Metrics {
    metrics.map(|metric| metric - metrics[0])
}

/// Bit `k` goes to place `(f1 * k + f2 * k^2) % length`. The length is a multiple of the window.
#[kernel]
pub fn turbo_extrinsic(
    received: &[Soft],
    extrinsic: &[DeviceCell<i16>],
    frames: usize,
    length: usize,
    f1: usize,
    f2: usize,
) {
    let frame = thread::index_1d() as usize;
    if frame >= frames {
        return;
    }
    let start = thread::block_idx_y() as usize * WINDOW;
    let end = start + WINDOW;
    let soft = |k: usize| received[k * frames + frame];

    let mut alpha = [0; STATES];
    if start == 0 {
        alpha[1..].fill(IMPOSSIBLE);
    }
    alpha = (start.saturating_sub(RUN_UP)..start).map(soft).fold(alpha, |alpha, soft| soft.forward(alpha));
    let mut history = [[0i16; STATES]; WINDOW];
    for (k, saved) in (start..).zip(&mut history) {
        *saved = alpha.map(|metric| metric as i16);
        alpha = soft(k).forward(alpha);
    }

    let ahead = (end..length.min(end + RUN_UP)).rev().map(soft);
    let mut beta = ahead.fold([0; STATES], |beta, soft| soft.backward(beta));
    for (k, alpha) in (start..end).zip(&history).rev() {
        let soft = soft(k);
        let mut best = [i32::MIN; 2];
        for (state, &metric) in alpha.iter().enumerate() {
            for branch in [Branch::new(state, 0), Branch::new(state, 1)] {
                let best = &mut best[usize::from(branch.bit)];
                *best = (*best).max(i32::from(metric) + soft.gain(&branch) + beta[branch.next]);
            }
        }
        let learnt = (3 * (best[1] - best[0] - soft.known())) >> 2;
        let place = (f1 + f2 * k) % length * k % length;
        extrinsic[place * frames + frame].store(learnt.clamp(-511, 511) as i16);
        beta = soft.backward(beta);
    }
}
